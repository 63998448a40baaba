//! Writing files, either atomically or as a log that grows. In both cases the file is gzipped if
//! its name ends in `.gz`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;

use super::temporary::Temporary;
use crate::common::error::{Error, Result};

/// Saves what `fill` writes at `path`. An existing file is replaced only if everything succeeds.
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

/// Opens a file that is useful even if it is never finished, such as a history. The file is emptied
/// at once. It keeps everything that has been flushed, even if the process is killed.
pub fn open_log(path: &Path) -> Result<Box<dyn Write + Send>> {
    let log = at_target(path, |target| Ok(open_in_place(path, target)?))?;
    Ok(if is_gzipped(path) { Box::new(GzEncoder::new(log, Compression::default())) } else { log })
}

/// Fails if [`save`] could not begin to write at `path`. Call it before long work, so that the work
/// does not end in a refusal. It changes nothing on the disk.
pub fn check_writable(path: &Path) -> Result<Target> {
    at_target(path, |target| {
        if let Target::File(file) = &target {
            begin_replacing(file)?.discard()?;
        }
        Ok(target)
    })
}

/// Calls `work` with the target of `path`, and names `path` in any error.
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
    // `commit` syncs too, but an exit on a signal has to wait for `commit` to return. Syncing first
    // keeps that wait short.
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

/// Checks the file's own permissions. The system would not, because a rename needs only the
/// folder's permission, and root may write to anything.
fn refuse_read_only(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(file) if file.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Ok(_) => File::options().write(true).open(path).map(drop),
        Err(_) => Ok(()),
    }
}

/// What a path leads to once its symbolic links are followed. That decides how it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A regular file, which need not exist yet. The path is absolute and has no links in it.
    File(PathBuf),
    /// This process's standard output, such as `/dev/stdout`.
    Stdout,
    /// This process's standard error.
    Stderr,
    /// A pipe, a device, or another open descriptor such as `/dev/fd/3`. It is appended to.
    Stream,
}

impl Target {
    /// Follows `path`. Fails if it names a folder, or lies in one that does not exist.
    pub fn of(path: &Path) -> io::Result<Self> {
        /// Linux follows the same number of links before it gives up.
        const MOST_LINKS: usize = 40;
        let mut path = path.to_owned();
        // `canonicalize` alone would fail on a link to a file that does not exist yet.
        for _ in 0..MOST_LINKS {
            let (folder, name) = split(&path)?;
            if folder == Path::new("/dev/fd") || is_in_proc_fd(&folder) {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream,
                });
            }
            match fs::read_link(&path) {
                Ok(link) => path = folder.join(link),
                Err(_) => return Self::of_entry(&path, folder.join(name)),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }

    /// The target of a `path` that is not a link. `resolved` is its absolute form.
    fn of_entry(path: &Path, resolved: PathBuf) -> io::Result<Self> {
        let is_open_as = |stream: io::Result<Handle>| {
            stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
        };
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::File(resolved)),
            Err(error) => Err(error),
            Ok(entry) if !entry.is_file() => Ok(Self::Stream),
            // Replacing a file that the shell has redirected to would cut off all that is printed.
            Ok(_) if is_open_as(Handle::stdout()) => Ok(Self::Stdout),
            Ok(_) if is_open_as(Handle::stderr()) => Ok(Self::Stderr),
            Ok(_) => Ok(Self::File(resolved)),
        }
    }
}

/// The absolute folder of `path`, and its last component.
fn split(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| !is_folder) else {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder, not a file"));
    };
    match Path::new(".").join(folder).canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(io::Error::new(error.kind(), "its folder does not exist"))
        }
        folder => Ok((folder?, name.into())),
    }
}

/// Linux lists a process's open descriptors in `/proc/ID/fd`.
fn is_in_proc_fd(folder: &Path) -> bool {
    folder.starts_with(format!("/proc/{}", std::process::id())) && folder.ends_with("fd")
}
