//! `lifebench sweep` and `lifebench census`, and what they share: their outputs, and the file that
//! they resume from.

pub mod census;
pub mod objects;
pub mod sweep;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lifebench::ensemble::Shard;
use lifebench::{MemoryLimit, Options};

use crate::args::Processor;
use crate::destination::Destination;
use crate::job::Job;
use crate::output;

/// The flags that split the work and limit it.
#[derive(clap::Args)]
#[group(skip)]
struct Resources {
    /// Do only part I of N, for one task of a job array
    ///
    /// The tasks may be numbered from 1 to N, or from 0 to N - 1. Give each its own --out, and add
    /// up those files with --merge.
    #[arg(long, value_name = "I/N", conflicts_with = "merge")]
    shard: Option<Shard>,

    /// The most memory to use, such as 500M or 2G [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    #[command(flatten)]
    processor: Processor,
}

impl Resources {
    fn options(&self) -> Result<Options> {
        self.processor.options(self.memory.unwrap_or_default())
    }
}

/// The destinations of `--out`.
struct Outputs {
    table: Option<Destination>,
    /// Plots or pages, which are made from the final result.
    pictures: Vec<Destination>,
}

impl Outputs {
    /// `extensions` are those of the pictures. No output may replace one of the `inputs`.
    fn new(
        paths: &[PathBuf],
        extensions: &[&str],
        inputs: &[PathBuf],
        prints_json: bool,
    ) -> Result<Self> {
        let mut outputs = Self { table: None, pictures: Vec::new() };
        for path in paths {
            let out = Destination::new("--out", path)?;
            out.refuse_json(prints_json)?;
            out.refuse_inputs("the input", inputs)?;
            outputs.all().try_for_each(|other| out.refuse_sharing(other))?;
            if extensions.iter().any(|extension| out.ends_in(extension)) {
                outputs.pictures.push(out);
            } else if out.ends_in(".csv") || out.is_plain_stream() {
                ensure!(
                    outputs.table.replace(out).is_none(),
                    "--out names two CSV files; give one"
                );
            } else {
                bail!("--out: {path:?} must end in .csv or {}", extensions.join(" or "));
            }
        }
        Ok(outputs)
    }

    fn all(&self) -> impl Iterator<Item = &Destination> {
        self.table.iter().chain(&self.pictures)
    }

    /// Saves the bytes that `draw` gives for each picture. Returns whether all were saved.
    fn save_pictures(
        &self,
        job: &Job,
        draw: impl Fn(&Destination) -> lifebench::Result<Vec<u8>>,
    ) -> bool {
        let save = |out: &&Destination| {
            job.attempt(out.save(|file| Ok(file.write_all(&draw(out)?)?))).is_some()
        };
        self.pictures.iter().filter(save).count() == self.pictures.len()
    }

    /// The file that keeps the work. If only pictures were asked for, it lies beside the first.
    fn work_file(&self) -> Option<PathBuf> {
        if let Some(table) = &self.table {
            return table.is_file().then(|| table.path().to_owned());
        }
        let picture = self.pictures.iter().find(|picture| picture.is_file())?;
        Some(picture.path().with_added_extension("unfinished.csv"))
    }

    /// Says how to go on with work that is not complete. Once it is complete and `is_saved`, this
    /// removes a work file that nobody asked for.
    fn end(&self, is_complete: bool, is_saved: bool) {
        match self.work_file() {
            Some(path) if !is_complete => {
                output::note(format_args!(
                    "the work so far is in {path:?}; the same command resumes"
                ));
            }
            None if !is_complete => {
                output::note("interrupted; work that has an --out file can be resumed")
            }
            // A file that stays only makes the next run shorter.
            Some(path) if is_saved && self.table.is_none() => _ = std::fs::remove_file(path),
            _ => {}
        }
    }
}
