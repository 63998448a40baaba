//! Where a command's output goes. Every `--out` and `--history` is checked and written here.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lifebench::Error;
use lifebench::files::{self, Target};
use same_file::Handle;

use crate::job::Job;
use crate::output;

/// A file, a stream or standard output, which has been checked to accept output.
#[derive(Clone)]
pub struct Destination {
    flag: &'static str,
    path: PathBuf,
    target: Target,
}

impl Destination {
    /// Checks the `path` that was given to `flag`, so that long work does not end in a refusal.
    pub fn new(flag: &'static str, path: &Path) -> Result<Self> {
        let target = if is_dash(path) { Target::Stdout } else { files::check_writable(path)? };
        if let Target::File(file) = &target {
            ensure!(
                !lifebench::soak::is_part_of_a_soak(file),
                "{flag} would overwrite {path:?}, which is part of a soak"
            );
        }
        Ok(Self { flag, path: path.to_owned(), target })
    }

    /// Fails if this would replace any of `inputs`, even through a link or another path. `what`
    /// names them in the message, as in "the pattern".
    pub fn refuse_inputs(
        &self,
        what: &str,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        if !self.is_file() {
            return Ok(());
        }
        let Ok(own) = Handle::from_path(&self.path) else { return Ok(()) };
        for input in inputs {
            let input = match input.as_ref() {
                path if is_dash(path) => Handle::stdin(),
                // Opening a pipe would wait for its writer.
                path if !path.is_file() => continue,
                path => Handle::from_path(path),
            };
            let is_same = input.is_ok_and(|input| input == own);
            ensure!(!is_same, "{} would overwrite {what} {:?}", self.flag, self.path);
        }
        Ok(())
    }

    /// Fails if this and `other` are the same file, or are both standard output.
    pub fn refuse_sharing(&self, other: &Self) -> Result<()> {
        let is_shared = self.target == other.target && (self.is_file() || self.is_stdout());
        ensure!(!is_shared, "{} and {} both name {:?}", self.flag, other.flag, self.path);
        Ok(())
    }

    /// Fails if this is `-` and the command also prints JSON to standard output.
    pub fn refuse_json(&self, prints_json: bool) -> Result<()> {
        let flag = self.flag;
        ensure!(
            !(prints_json && is_dash(&self.path)),
            "--json and `{flag} -` both need standard output; give {flag} a file"
        );
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_stdout(&self) -> bool {
        self.target == Target::Stdout
    }

    /// Whether this is a regular file, which unlike a stream can be saved more than once.
    pub fn is_file(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    /// Whether this is standard output or another stream, and has no extension to choose a format
    /// by.
    pub fn is_plain_stream(&self) -> bool {
        !self.is_file() && self.path.extension().is_none()
    }

    /// Whether the name ends in `extension`, such as `.csv`, or in that and `.gz`.
    pub fn ends_in(&self, extension: &str) -> bool {
        ends_in(&self.path, extension)
    }

    /// Saves the bytes that `fill` writes, and returns its result. A file is written whole or not
    /// at all. The result is `None` if the reader of a pipe has left.
    pub fn save<T>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> lifebench::Result<T>,
    ) -> Result<Option<T>> {
        output::unless_closed(match is_dash(&self.path) {
            true => fill(&mut io::stdout().lock()),
            false => files::save(&self.path, fill),
        })
    }

    /// Opens this destination for rows that are written as they come. A file is emptied at once.
    pub fn open_log<'a>(&'a self, job: &'a Job) -> lifebench::Result<Log<'a>> {
        let output = match is_dash(&self.path) {
            true => Box::new(io::stdout()),
            false => files::open_log(&self.path)?,
        };
        Ok(Log { output: Some(output), path: &self.path, job })
    }

    /// The destination for a result that may be partial. A partial result never replaces a file
    /// that has contents. It goes beside that file instead, so `ash.rle` gives `ash.partial.rle`.
    pub fn for_result(&self, is_complete: bool) -> Self {
        let is_taken = self.is_file() && self.path.metadata().is_ok_and(|file| file.len() > 0);
        if is_complete || !is_taken {
            return self.clone();
        }
        self.beside(".partial", &split_name(&self.path).1)
    }

    /// A new file in the same folder. Its name is the stem of this one, then `tag`, then
    /// `extensions`. If that name is taken, a number is added after `tag`, as in
    /// `ash.partial-2.rle`.
    pub fn beside(&self, tag: &str, extensions: &OsStr) -> Self {
        let numbers = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
        let mut paths = numbers.map(|number| {
            let mut name = split_name(&self.path).0;
            name.extend([tag.as_ref(), number.as_ref(), extensions]);
            self.path.with_file_name(name)
        });
        let path = paths.find(|path| path.symlink_metadata().is_err()).expect("a folder is finite");
        Self { flag: self.flag, target: Target::File(path.clone()), path }
    }

    /// Tells the user where the result is, if this is not the destination that they `asked` for.
    pub fn explain_move_from(&self, asked: &Self) {
        if self.path != asked.path {
            let (asked, path) = (&asked.path, &self.path);
            output::note(format_args!("{asked:?} is left as it was; the result is in {path:?}"));
        }
    }
}

/// Prints a command's `report`. If one of its `destinations` is standard output, a report in text
/// goes to standard error instead.
pub fn print_report<'a>(
    job: &Job,
    destinations: impl IntoIterator<Item = &'a Destination>,
    is_json: bool,
    report: impl Display,
) {
    if !is_json && destinations.into_iter().any(Destination::is_stdout) {
        output::note(report);
    } else {
        job.print(report);
    }
}

/// An output that grows while the work goes on. Writing to it never fails: the first error is
/// reported to the job, and all later output is dropped.
pub struct Log<'a> {
    output: Option<Box<dyn Write + Send>>,
    path: &'a Path,
    job: &'a Job,
}

impl Log<'_> {
    fn attempt(&mut self, step: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if let Some(Err(error)) = self.output.as_mut().map(|output| step(output)) {
            self.output = None;
            let name = if is_dash(self.path) { Path::new("standard output") } else { self.path };
            let error = Error::from(error).in_file(name.display());
            self.job.attempt(output::unless_closed::<()>(Err(error)));
        }
    }
}

impl Write for Log<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|output| output.write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|output| output.flush());
        Ok(())
    }
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether `path` ends in `extension`, such as `.csv`, or in that and `.gz`.
pub fn ends_in(path: &Path, extension: &str) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(extension)
}

/// Splits `a.b.rle.gz` into `a.b` and `.rle.gz`.
fn split_name(path: &Path) -> (OsString, OsString) {
    let stem = path.file_stem().unwrap_or_default();
    let Some(extension) = path.extension() else { return (stem.into(), OsString::new()) };
    let (stem, mut extensions) = match extension.eq_ignore_ascii_case("gz") {
        true => split_name(stem.as_ref()),
        false => (stem.into(), OsString::new()),
    };
    extensions.extend([".".as_ref(), extension]);
    (stem, extensions)
}
