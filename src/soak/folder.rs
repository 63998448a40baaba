//! The files of a soak's folder: their names, the lock, and which may be deleted.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use super::checkpoint::Kind;
use crate::common::error::{Error, Result};

pub const HISTORY: &str = "history.csv";
pub const PLOT: &str = "history.svg";
const LOCK: &str = "soak.lock";
/// One name for all, so that crashes cannot heap them up.
const UNFINISHED: &str = ".lifebench-unfinished";

#[derive(Clone)]
pub struct Folder(pub PathBuf);

/// It holds until it is dropped. The system lets go when the process ends, however it ends.
pub struct Lock {
    _folder: Option<File>,
    _file: File,
}

/// The name of one file of a checkpoint.
#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    pub checkpoint: u64,
    pub kind: Kind,
    pub part: usize,
}

impl Name {
    pub fn head(checkpoint: u64) -> Self {
        Self { checkpoint, kind: Kind::Head, part: 0 }
    }

    fn spelling(self) -> String {
        let Self { checkpoint, kind, part } = self;
        match kind {
            Kind::Head => format!("checkpoint-{checkpoint:06}.head"),
            Kind::Blocks => format!("checkpoint-{checkpoint:06}.{part}.cells"),
            Kind::Tree => format!("checkpoint-{checkpoint:06}.{part}.mc"),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.strip_prefix("checkpoint-")?.split('.');
        let checkpoint = numbers.next()?.parse().ok().filter(|&number| number < 1 << 62)?;
        let part = numbers.next()?.parse().unwrap_or(0);
        let names =
            [Kind::Head, Kind::Blocks, Kind::Tree].map(|kind| Self { checkpoint, kind, part });
        names.into_iter().find(|name| name.spelling() == text)
    }
}

/// Whether `file` is one that a soak keeps in its folder, and that nothing else may write to.
pub fn is_part_of_a_soak(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let has_such_a_name = [HISTORY, PLOT, LOCK].contains(&name) || Name::parse(name).is_some();
    let has_checkpoints = |folder: &Path| {
        Folder(folder.to_owned()).checkpoints().is_ok_and(|checkpoints| !checkpoints.is_empty())
    };
    has_such_a_name && file.parent().is_some_and(has_checkpoints)
}

/// Names the file in an error.
pub fn at<T, E: Into<Error>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(|error| error.into().in_file(path.display()))
}

/// Does `write` while another thread syncs `file` again and again. Otherwise the disk would start on
/// a large file only at the final sync.
pub fn syncing<T>(file: &File, write: impl FnOnce() -> Result<T>) -> Result<T> {
    let (writing, written) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let syncer = thread::Builder::new().spawn_scoped(scope, move || {
            while written.recv_timeout(Duration::from_millis(50)) == Err(Timeout) {
                file.sync_data()?;
            }
            io::Result::Ok(())
        });
        let result = write();
        drop(writing);
        // The system reports a failed write only once, so the final sync would not see this one.
        syncer.map_or(Ok(()), |syncer| syncer.join().expect("syncing does not panic"))?;
        result
    })
}

impl Folder {
    pub fn path(&self, name: Name) -> PathBuf {
        self.0.join(name.spelling())
    }

    pub fn refuse(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).in_file(self.0.display())
    }

    /// The files that are named as a checkpoint's. A folder that does not exist has none.
    pub fn names(&self) -> Result<Vec<Name>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => at(&self.0, entries.and_then(Iterator::collect::<io::Result<Vec<_>>>))?,
        };
        Ok(entries.iter().filter_map(|entry| Name::parse(entry.file_name().to_str()?)).collect())
    }

    /// The numbers of the checkpoints that were completed, the newest first.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        let heads = self.names()?.into_iter().filter(|name| name.kind == Kind::Head);
        let mut numbers: Vec<u64> = heads.map(|name| name.checkpoint).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        Ok(numbers)
    }

    pub fn has_been_locked(&self) -> bool {
        self.0.join(LOCK).exists()
    }

    /// Makes the folder if need be, and keeps other soaks out.
    pub fn lock(&self) -> Result<Lock> {
        let in_use = || self.refuse("it is in use by another soak");
        at(&self.0, fs::create_dir_all(&self.0))?;
        // People remove lock files, so the folder itself is locked too, where the system can.
        let folder = File::open(&self.0).ok();
        let is_held =
            matches!(folder.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        // Otherwise the holder may be a wrapper, as in `flock DIR lifebench soak`.
        if is_held && !self.has_been_locked() && !self.checkpoints()?.is_empty() {
            return Err(in_use());
        }
        let path = self.0.join(LOCK);
        let file = at(&path, File::options().append(true).create(true).open(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Lock { _folder: folder, _file: file }),
            Err(TryLockError::WouldBlock) => Err(in_use()),
            Err(TryLockError::Error(error)) => at(&path, Err(error)),
        }
    }

    /// Fails unless a soak can start here without loss. A first checkpoint that was never
    /// finished is no loss.
    pub fn check_unused(&self) -> Result<()> {
        let is_loss = |&name: &Name| {
            name.checkpoint != 1 || name.kind == Kind::Head || !self.has_written(name)
        };
        let checkpoints = self.names()?.into_iter().filter(is_loss).map(Name::spelling);
        let others = [HISTORY, PLOT].into_iter().map(str::to_owned);
        match checkpoints.chain(others).find(|name| self.0.join(name).symlink_metadata().is_ok()) {
            None => Ok(()),
            Some(name) => Err(self.refuse(format!(
                "it holds {name} but no checkpoint to resume from; to start anew, use another \
                 folder"
            ))),
        }
    }

    /// Whether the file starts as one of its kind does, or was cut short before it could.
    fn has_written(&self, name: Name) -> bool {
        let (path, magic, mut start) = (self.path(name), name.kind.magic(), Vec::new());
        let read = |file: File| file.take(magic.len() as u64).read_to_end(&mut start);
        path.symlink_metadata().is_ok_and(|file| file.is_file())
            && File::open(path).and_then(read).is_ok()
            && magic.as_bytes().starts_with(&start)
    }

    /// Deletes the files of the checkpoints that are not to be kept, the heads first.
    pub fn prune(&self, keep: impl Fn(u64) -> bool) -> Result<()> {
        let mut names = self.names()?;
        names.retain(|&name| !keep(name.checkpoint) && self.has_written(name));
        names.sort_by_key(|name| name.kind != Kind::Head);
        let mut paths = names.into_iter().map(|name| self.path(name));
        paths.try_for_each(|path| at(&path, fs::remove_file(&path)))
    }

    /// Puts a small file in place whole or not at all. Once this returns, it survives a power cut.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let unfinished = self.0.join(UNFINISHED);
        let write = || {
            // Writing to what a crash has left would follow a link that stood there.
            let _ = fs::remove_file(&unfinished);
            let mut file = File::create_new(&unfinished)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&unfinished, path)
        };
        at(path, write().inspect_err(|_| drop(fs::remove_file(&unfinished))))?;
        self.sync()
    }

    /// Makes the names of new files as lasting as their contents.
    pub fn sync(&self) -> Result<()> {
        if cfg!(unix) {
            match File::open(&self.0).and_then(|folder| folder.sync_all()) {
                // Some network file systems have no such operation.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                synced => at(&self.0, synced)?,
            }
        }
        Ok(())
    }

    /// The first of `stem-1`, `stem-2` and so on, with `ending`, that does not exist.
    pub fn unused(&self, stem: &str, ending: &str) -> PathBuf {
        let mut paths = (1_u64..).map(|number| self.0.join(format!("{stem}-{number}{ending}")));
        paths.find(|path| path.symlink_metadata().is_err()).expect("a folder is finite")
    }
}
