//! Making sure that all ranks have been given the same work.
//!
//! Ranks with different patterns would splice them into one universe, ranks with different folders
//! would each save a part that the others cannot find, and ranks with different goals would wait
//! for each other for ever.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use super::Team;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::life::Clipped;
use crate::soak::Settings;
use crate::soak::checkpoint::checksum_of;
use crate::soak::folder::{Folder, Name, at};
use crate::{Area, Cell, Cells, Universe};

impl Team {
    /// Fails on every rank unless all describe `what` alike. A single process describes nothing.
    fn require_same(&self, what: &str, describe: impl FnOnce() -> Result<String>) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let all = self.gather(describe())?;
        match all.iter().position(|other| *other != all[0]) {
            None => Ok(()),
            Some(rank) => Err(Error::invalid(format!(
                "the ranks have been given different {what}: rank 0 has {}, and rank {rank} has {}",
                all[0], all[rank]
            ))),
        }
    }

    /// Compares what the patterns are read from, since each rank keeps only its part of a file.
    pub(super) fn require_same_source(&self, source: Option<&OsStr>) -> Result<()> {
        self.require_same("patterns", || {
            let Some(source) = source else { return Ok("none".to_owned()) };
            let mut file = Path::new(source).to_owned();
            if file.is_dir() {
                // The head of a soak's checkpoint has the checksums of all its parts.
                let folder = Folder(file.clone());
                let newest = folder.checkpoints()?.first().copied();
                file = newest.map_or(file, |newest| folder.path(Name::head(newest)));
            }
            if !file.is_file() {
                return Ok(quoted(&source.to_string_lossy()));
            }
            let checksum = File::open(&file).and_then(|mut file| checksum_of(&mut file));
            Ok(format!("a file with the checksum {:016x}", at(&file, checksum)?))
        })
    }

    /// Compares the patterns, and the settings that decide when the ranks meet.
    pub(in crate::soak) fn require_same_work(
        &self,
        pattern: Option<&Universe>,
        settings: &Settings,
    ) -> Result<()> {
        fn or_none(value: Option<impl ToString>) -> String {
            value.map_or_else(|| "none".to_owned(), |value| value.to_string())
        }
        let time = |time: Option<Duration>| or_none(time.map(|time| format!("{time:?}")));
        let start = pattern.map(|it| format!("{} at generation {}", it.rule, it.generation));
        let facts = [
            ("rules", or_none(settings.rule.as_ref())),
            ("patterns", or_none(start)),
            ("goals (--gens)", or_none(settings.generations.as_ref())),
            ("time limits (--for)", time(settings.time_limit)),
            ("times between checkpoints (--checkpoint-every)", time(settings.checkpoint_every)),
            ("times between spot checks (--check-every)", time(settings.check_every)),
            ("intervals between samples (--every)", or_none(settings.sample_every.as_ref())),
        ];
        facts.into_iter().try_for_each(|(what, own)| self.require_same(what, || Ok(own)))?;
        self.agree(self.check_engine(&settings.engine))?;
        match pattern {
            Some(pattern) if self.size() > 1 => self.require_same_cells(pattern),
            _ => Ok(()),
        }
    }

    /// Compares the cells, unless each rank holds only its own share of them.
    fn require_same_cells(&self, Universe { cells, rule, .. }: &Universe) -> Result<()> {
        let (share, hull) = self.agree(self.share_of(rule).and_then(|share| {
            let outline = cells.outline()?;
            Ok((share, outline.hull))
        }))?;
        let are_shares = self.gather(Ok(hull.is_none_or(|hull| share.encloses(hull))))?;
        if are_shares.into_iter().all(|is_share| is_share) {
            return Ok(());
        }
        self.require_same("patterns", || {
            let Some(hull) = hull else { return Ok("no cells".to_owned()) };
            // A soup is made on demand and can be huge. A corner of it shows its seed and density.
            let corner = Area::from(hull.min()).padded(Cell::from([255, 255, 3]));
            let sample = if cells.bytes_held() == 0 { corner } else { hull };
            let digest = Clipped(&**cells, sample).summary()?.digest;
            Ok(format!("cells from {} to {} with the digest {digest}", hull.min(), hull.max()))
        })
    }

    /// Has rank 0 put a file into its folder, which it makes if need be, and the others look for
    /// it in theirs. Comparing paths would miss that each machine has a `/tmp` of its own.
    pub(in crate::soak) fn require_shared_folder(&self, Folder(folder): &Folder) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let (is_new, mut probe) = (!folder.exists(), None);
        let (name, first_folder): (OsString, String) = self.ask(0, || {
            at(folder, fs::create_dir_all(folder))?;
            let file = at(folder, tempfile::NamedTempFile::with_prefix_in(".lifebench-", folder))?;
            let name = probe.insert(file).path().file_name().unwrap_or_default().to_owned();
            Ok((name, described(folder)))
        })?;
        let seen = self.gather(Ok((folder.join(name).exists(), described(folder))))?;
        drop(probe);
        let Some(rank) = seen.iter().position(|&(is_shared, _)| !is_shared) else { return Ok(()) };
        if is_new && self.rank() == 0 {
            // It is empty, so no harm is done if it stays.
            let _ = fs::remove_dir(folder);
        }
        Err(Error::invalid(format!(
            "the ranks have been given different folders (--dir): rank {rank} does not see in {} \
             what rank 0 writes to {first_folder}; give all ranks one folder on a shared file system",
            seen[rank].1
        )))
    }
}

fn described(folder: &Path) -> String {
    quoted(&std::path::absolute(folder).as_deref().unwrap_or(folder).to_string_lossy())
}
