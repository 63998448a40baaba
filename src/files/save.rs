//! Writing files: whole or not at all, or as a log that grows. Either is gzipped if its name ends
//! in `.gz`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::Target;
use super::temporary::Temporary;
use crate::common::error::{Error, Result};

/// Saves what `fill` writes. A file that is there already stays as it is unless all goes well.
///
/// A symbolic link is followed, a pipe or a device is appended to, and a read-only file is refused.
pub fn save<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let fill = |output: &mut dyn Write| {
        if !is_gzipped(path) {
            let result = fill(output)?;
            output.flush()?;
            return Ok(result);
        }
        let mut encoder = GzEncoder::new(output, Compression::default());
        let result = fill(&mut encoder)?;
        encoder.finish()?.flush()?;
        Ok(result)
    };
    at_target(path, |target| match target {
        Target::File(file) => replace(&file, fill),
        stream => fill(&mut open_in_place(path, stream)?),
    })
}

/// Opens a file whose start is of use without its end, such as a history. It is emptied now, and
/// holds all that has been flushed even if the process is killed.
pub fn open_log(path: &Path) -> Result<Box<dyn Write + Send>> {
    let log = at_target(path, |target| Ok(open_in_place(path, target)?))?;
    Ok(if is_gzipped(path) { Box::new(GzEncoder::new(log, Compression::default())) } else { log })
}

/// Fails if [`save`] could not even begin, so that long work does not end in a refusal. It changes
/// nothing on the disk.
pub fn check_writable(path: &Path) -> Result<Target> {
    at_target(path, |target| {
        if let Target::File(file) = &target {
            begin_replacing(file)?.discard()?;
        }
        Ok(target)
    })
}

fn at_target<T>(path: &Path, work: impl FnOnce(Target) -> Result<T>) -> Result<T> {
    let result = Target::of(path).map_err(Error::from).and_then(work);
    result.map_err(|error| error.in_file(path.display()))
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn open_in_place(path: &Path, target: Target) -> io::Result<Box<dyn Write + Send>> {
    Ok(match target {
        Target::Stdout => Box::new(io::stdout()),
        Target::Stderr => Box::new(io::stderr()),
        Target::Stream => Box::new(File::options().append(true).open(path)?),
        Target::File(file) => {
            refuse_read_only(&file)?;
            Box::new(File::create(file)?)
        }
    })
}

/// Fills a temporary file, which then takes the place of `path`.
fn replace<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let unfinished = begin_replacing(path)?;
    let mut file = unfinished.as_file().try_clone()?;
    let unfinished = Temporary::new(unfinished);
    let result = fill(&mut file)?;
    // `commit` syncs too, but an exit has to wait for `commit`, so the slow part comes first.
    file.sync_all()?;
    unfinished.finish(AtomicWriteFile::commit).unwrap_or(Err(io::ErrorKind::Interrupted.into()))?;
    Ok(result)
}

fn begin_replacing(path: &Path) -> io::Result<AtomicWriteFile> {
    /// File systems allow 255 bytes, and the temporary file's name is 8 longer.
    const LONGEST_NAME: usize = 247;
    if path.file_name().is_some_and(|name| name.len() > LONGEST_NAME) {
        return Err(io::Error::other(format!("its name is longer than {LONGEST_NAME} bytes")));
    }
    refuse_read_only(path)?;
    AtomicWriteFile::open(path).map_err(|error| {
        io::Error::new(error.kind(), format!("no file can be made in its folder: {error}"))
    })
}

/// A rename asks only for the folder's permission, and root may write to anything. So the file's
/// own permissions are looked at here.
fn refuse_read_only(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(file) if file.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Ok(_) => File::options().write(true).open(path).map(drop),
        Err(_) => Ok(()),
    }
}
