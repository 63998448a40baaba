//! What a path to be written stands for, once its symbolic links are followed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// What is at the end of a path. That decides how it is written.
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
        /// Linux gives up after as many.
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

    /// `path` is no link, and `resolved` is its absolute form.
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
