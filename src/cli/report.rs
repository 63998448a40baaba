//! `lifebench report`: turn stored results into a page or a table.

use std::path::PathBuf;

use anyhow::{Result, bail};
use lifebench::bench::Report;

use crate::destination::Destination;
use crate::exit::Exit;
use crate::job::Job;

#[derive(clap::Args)]
pub struct Args {
    /// What `lifebench bench --out` saved
    #[arg(value_name = "RESULTS.json")]
    results: PathBuf,

    /// Write one page (.html), Markdown with SVG plots beside it (.md), or a table (.csv); it can
    /// be repeated [default: print the tables]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let mut writers = Vec::new();
    for path in &args.out {
        let out = Destination::new("--out", path)?;
        out.refuse_inputs("the results", [&args.results])?;
        if out.is_stdout() && out.is_plain_stream() {
            continue;
        }
        let save = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "html" | "htm" => Report::save_html,
            "md" | "markdown" => Report::save_markdown,
            "csv" => Report::save_csv,
            _ => bail!("{path:?} does not end in .html, .md or .csv"),
        };
        writers.push((save, path));
    }
    let report = Report::read(&args.results)?;
    job.begin_work();
    if writers.is_empty() || writers.len() < args.out.len() {
        job.print(&report);
    }
    for (save, path) in writers {
        job.attempt(save(&report, path));
    }
    Ok(Exit::Done)
}
