//! Temporary files. They are kept in a list, so that a process can remove them if it has to exit at
//! once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use tempfile::TempDir;

use crate::common::error::{Error, Result};
use crate::common::threads::lock;

/// Every [`Temporary`] that is alive.
static ALL: Mutex<Vec<Weak<dyn Discard>>> = Mutex::new(Vec::new());

/// Holds a value that deletes a file when it is dropped, and lets another thread drop it early.
pub(super) struct Temporary<T>(Arc<Mutex<Option<T>>>);

trait Discard: Send + Sync {
    fn discard(&self);
}

impl<T: Send> Discard for Mutex<Option<T>> {
    fn discard(&self) {
        lock(self).take();
    }
}

impl<T: Send + 'static> Temporary<T> {
    pub fn new(value: T) -> Self {
        let (shared, mut all) = (Arc::new(Mutex::new(Some(value))), lock(&ALL));
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&shared) as Weak<dyn Discard>);
        Self(shared)
    }

    /// Gives the value to `finish`, unless it has been discarded. Discarding waits for `finish`.
    pub fn finish<R>(self, finish: impl FnOnce(T) -> R) -> Option<R> {
        lock(&self.0).take().map(finish)
    }
}

/// Deletes every half-written file and scratch folder of this process. Call it just before an
/// exit that runs no destructors.
pub fn remove_temporary_files() {
    lock(&ALL).iter().filter_map(Weak::upgrade).for_each(|temporary| temporary.discard());
}

/// A folder in the system's temporary directory, which is deleted when this is dropped.
pub struct Scratch {
    path: PathBuf,
    _folder: Temporary<TempDir>,
}

impl Scratch {
    /// Makes a new, empty folder.
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("lifebench-").map_err(|error| {
            let (parent, cause) = (std::env::temp_dir(), error.kind());
            let message = format!(
                "no temporary folder can be made here ({cause}); set TMPDIR to a folder that can \
                 be written"
            );
            Error::new(Error::from(error).kind(), message).in_file(parent.display())
        })?;
        Ok(Self { path: folder.path().to_owned(), _folder: Temporary::new(folder) })
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This calls `discard` directly, because [`remove_temporary_files`] would also remove the
    /// files of other tests.
    #[test]
    fn a_discarded_file_is_deleted_and_cannot_be_finished() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_owned();
        let temporary = Temporary::new(file);
        temporary.0.discard();
        assert!(!path.exists());
        assert!(temporary.finish(drop).is_none());
    }
}
