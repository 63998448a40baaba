//! A soak's folder: the names of its files, the lock that keeps a second soak out, and the rules
//! for which files may be replaced or deleted.
//!
//! The folder may also hold the user's own files, and nothing here ever deletes one of those.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::common::error::{Error, Result};
use crate::life::macrocell;

pub const HISTORY: &str = "history.csv";
pub const PLOT: &str = "history.svg";
const LOCK: &str = "soak.lock";
/// The temporary file of [`Folder::replace`]. Its name is fixed, so crashes leave at most one.
const UNFINISHED: &str = ".lifebench-unfinished";

#[derive(Clone)]
pub struct Folder(pub PathBuf);

/// The lock on a folder. It is released when this is dropped, or when the process ends in any way.
pub struct Lock {
    _folder: Option<File>,
    _file: File,
}

/// The kinds of file that make up a checkpoint.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    /// The small file that describes the checkpoint and lists its parts.
    #[serde(skip)]
    Head,
    /// A part that lists blocks of 64 x 64 cells.
    Blocks,
    /// A part that is a macrocell file, for cells that are smaller that way or too many to list.
    Tree,
}

impl FileKind {
    /// The bytes that every file of this kind starts with.
    pub fn magic(self) -> &'static str {
        match self {
            Self::Head => "lifebench checkpoint ",
            Self::Blocks => "lifebench cells\n",
            Self::Tree => macrocell::FIRST_LINE,
        }
    }
}

/// The name of one file of a checkpoint, such as `checkpoint-000042.0.cells`.
#[derive(Clone, Copy, PartialEq)]
pub struct FileName {
    pub checkpoint: u64,
    pub kind: FileKind,
    /// The rank that wrote the part. It is 0 for a head.
    pub part: usize,
}

impl FileName {
    pub fn head(checkpoint: u64) -> Self {
        Self { checkpoint, kind: FileKind::Head, part: 0 }
    }

    fn format(self) -> String {
        let Self { checkpoint, kind, part } = self;
        match kind {
            FileKind::Head => format!("checkpoint-{checkpoint:06}.head"),
            FileKind::Blocks => format!("checkpoint-{checkpoint:06}.{part}.cells"),
            FileKind::Tree => format!("checkpoint-{checkpoint:06}.{part}.mc"),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.strip_prefix("checkpoint-")?.split('.');
        let checkpoint = numbers.next()?.parse().ok().filter(|&number| number < 1 << 62)?;
        let part = numbers.next()?.parse().unwrap_or(0);
        let kinds = [FileKind::Head, FileKind::Blocks, FileKind::Tree].into_iter();
        kinds.map(|kind| Self { checkpoint, kind, part }).find(|name| name.format() == text)
    }
}

/// Whether `path` is a folder that holds the files of a checkpoint, even a damaged one.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && Folder(path.to_owned()).names().is_ok_and(|names| !names.is_empty())
}

/// Whether `file` is one of a soak's own files, which nothing else may write to.
pub fn is_part_of_a_soak(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let has_reserved_name =
        [HISTORY, PLOT, LOCK].contains(&name) || FileName::parse(name).is_some();
    let has_checkpoints = |folder: &Path| {
        Folder(folder.to_owned()).checkpoints().is_ok_and(|checkpoints| !checkpoints.is_empty())
    };
    has_reserved_name && file.parent().is_some_and(has_checkpoints)
}

pub trait WithPath<T> {
    /// Adds `path` to the message, if this is an error.
    fn with_path(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> WithPath<T> for Result<T, E> {
    fn with_path(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().in_file(path.display()))
    }
}

/// How long ago the file at `path` was last written.
pub fn age_of(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// The XXH3 checksum of `file`, from its current position to its end.
pub fn checksum_of(file: &mut impl Read) -> io::Result<u64> {
    let (mut hasher, mut buffer) = (xxhash_rust::xxh3::Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest()),
            read => hasher.update(&buffer[..read]),
        }
    }
}

impl Folder {
    pub fn path(&self, name: FileName) -> PathBuf {
        self.0.join(name.format())
    }

    /// An error of bad input that names this folder.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).in_file(self.0.display())
    }

    /// The files whose names are those of a checkpoint's files. A missing folder has none.
    pub fn names(&self) -> Result<Vec<FileName>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => {
                entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).with_path(&self.0)?
            }
        };
        Ok(entries
            .iter()
            .filter_map(|entry| FileName::parse(entry.file_name().to_str()?))
            .collect())
    }

    /// The numbers of the checkpoints that have a head, newest first.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        let heads = self.names()?.into_iter().filter(|name| name.kind == FileKind::Head);
        let mut numbers: Vec<u64> = heads.map(|name| name.checkpoint).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        Ok(numbers)
    }

    pub fn has_lock_file(&self) -> bool {
        self.0.join(LOCK).exists()
    }

    /// Whether a soak is running in the folder. It finds out by taking the lock for a moment.
    pub fn is_locked(&self) -> bool {
        let holder = if self.has_lock_file() { self.0.join(LOCK) } else { self.0.clone() };
        File::open(holder)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Creates the folder if it is missing, and locks it against other soaks.
    pub fn lock(&self) -> Result<Lock> {
        let in_use = || self.error("it is in use by another soak");
        fs::create_dir_all(&self.0).with_path(&self.0)?;
        // A user may delete the lock file of a running soak, so lock the folder itself too, on
        // systems that allow it.
        let folder = File::open(&self.0).ok();
        let is_held =
            matches!(folder.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        // A locked folder means a running soak only if the lock file has been deleted. In other
        // cases the holder may be a wrapper, as in `flock DIR lifebench soak`.
        if is_held && !self.has_lock_file() && !self.checkpoints()?.is_empty() {
            return Err(in_use());
        }
        let path = self.0.join(LOCK);
        let file = File::options().append(true).create(true).open(&path).with_path(&path)?;
        // `is_locked` may hold the lock just now, in another process.
        let mut attempts = (0..10).map(|tries| {
            std::thread::sleep(tries * Duration::from_millis(5));
            file.try_lock()
        });
        let is_settled =
            |attempt: &Result<(), _>| !matches!(attempt, Err(TryLockError::WouldBlock));
        match attempts.find(is_settled).unwrap_or(Err(TryLockError::WouldBlock)) {
            Ok(()) => Ok(Lock { _folder: folder, _file: file }),
            Err(TryLockError::WouldBlock) => Err(in_use()),
            Err(TryLockError::Error(error)) => Err(Error::from(error).in_file(path.display())),
        }
    }

    /// Fails if a new soak in this folder would overwrite anything of value. The parts of a first
    /// checkpoint that was never finished may be overwritten.
    pub fn check_unused(&self) -> Result<()> {
        let would_be_lost = |&name: &FileName| {
            name.checkpoint != 1 || name.kind == FileKind::Head || !self.is_ours(name)
        };
        let checkpoints = self.names()?.into_iter().filter(would_be_lost).map(FileName::format);
        let others = [HISTORY, PLOT].into_iter().map(str::to_owned);
        match checkpoints.chain(others).find(|name| self.0.join(name).symlink_metadata().is_ok()) {
            None => Ok(()),
            Some(name) => Err(self.error(format!(
                "it holds {name} but no checkpoint to resume from; to start anew, use another \
                 folder"
            ))),
        }
    }

    /// Whether a soak wrote this file, as far as its contents tell: it starts with the magic bytes
    /// of its kind, or was cut short within them.
    fn is_ours(&self, name: FileName) -> bool {
        let (path, magic, mut start) = (self.path(name), name.kind.magic(), Vec::new());
        let read = |file: File| file.take(magic.len() as u64).read_to_end(&mut start);
        path.symlink_metadata().is_ok_and(|file| file.is_file())
            && File::open(path).and_then(read).is_ok()
            && magic.as_bytes().starts_with(&start)
    }

    /// Deletes each checkpoint for whose number `keep` returns false. The heads go first, so a
    /// crash cannot leave a head without its parts.
    pub fn prune(&self, keep: impl Fn(u64) -> bool) -> Result<()> {
        let mut names = self.names()?;
        names.retain(|&name| !keep(name.checkpoint) && self.is_ours(name));
        names.sort_by_key(|name| name.kind != FileKind::Head);
        let mut paths = names.into_iter().map(|name| self.path(name));
        paths.try_for_each(|path| fs::remove_file(&path).with_path(&path))
    }

    /// Replaces the small file at `path` atomically. Once this returns, the file survives a power
    /// cut.
    ///
    /// [`files::save`](crate::files::save) does not suit a soak, which expects to be killed many
    /// times and often runs on a network file system. It gives each temporary file a random name,
    /// so kills would pile them up. It also fails where a folder cannot be synced, and writes
    /// through a symbolic link.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let unfinished = self.0.join(UNFINISHED);
        let write = || {
            // Remove a leftover instead of opening it, because it might be a symbolic link.
            let _ = fs::remove_file(&unfinished);
            let mut file = File::create_new(&unfinished)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&unfinished, path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&unfinished))).with_path(path)?;
        self.sync()
    }

    /// Syncs the folder itself, so that the names of new files survive a power cut.
    pub fn sync(&self) -> Result<()> {
        if cfg!(unix) {
            match File::open(&self.0).and_then(|folder| folder.sync_all()) {
                // Some network file systems have no such operation.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                synced => synced.with_path(&self.0)?,
            }
        }
        Ok(())
    }

    /// The first of the paths `{stem}-1{ending}`, `{stem}-2{ending}` and so on that does not exist.
    pub fn unused_path(&self, stem: &str, ending: &str) -> PathBuf {
        let mut paths = (1_u64..).map(|number| self.0.join(format!("{stem}-{number}{ending}")));
        paths.find(|path| path.symlink_metadata().is_err()).expect("a folder is finite")
    }
}
