//! Finding the newest checkpoint that is whole, and reading its cells from the disk on demand.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::Arc;

use super::blocks::BlockFile;
use super::head::Part;
use super::{Head, Kind, checksum_of, damaged, inconsistent};
use crate::common::error::{Error, ErrorKind, Result};
use crate::life::{Clipped, clipping_warning, join_blocks};
use crate::soak::Team;
use crate::soak::folder::{Folder, Name, at};
use crate::{Area, Cells, Format, Loaded, Outline, ReadOptions, Universe, Visit, WriteOptions};

/// Whether `path` is a folder that holds the files of a checkpoint, sound or not.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && Folder(path.to_owned()).names().is_ok_and(|names| !names.is_empty())
}

/// The newest good checkpoint of a soak, as a pattern. The soak may be running.
pub fn open(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let folder = Folder(path.to_owned());
    loop {
        let listed = folder.checkpoints()?;
        match newest_good(&folder, &listed, options, &Team::default(), |_| Ok(())) {
            // A running soak has replaced them in the meantime.
            Err(_) if folder.checkpoints()? != listed => {}
            found => return found.map(|found| found.loaded),
        }
    }
}

pub struct Found {
    pub checkpoint: u64,
    pub head: Head,
    pub loaded: Loaded,
}

/// The first of `checkpoints` that is whole on every rank. `vet` can refuse the soak by its head.
pub fn newest_good(
    folder: &Folder,
    checkpoints: &[u64],
    options: &ReadOptions,
    team: &Team,
    mut vet: impl FnMut(&Head) -> Result<()>,
) -> Result<Found> {
    let mut faults = Vec::new();
    for &checkpoint in checkpoints {
        let Some(head) = unless_damaged(Head::read(folder, checkpoint), team, &mut faults)? else {
            continue;
        };
        vet(&head)?;
        let loaded = load_one(folder, checkpoint, &head, team.share_of(&head.rule.0)?, options);
        if let Some(mut loaded) = unless_damaged(loaded, team, &mut faults)? {
            let generation = &head.state.generation;
            let fall_back = |fault| format!("{fault}; falling back to generation {generation}");
            loaded.warnings.splice(..0, faults.into_iter().map(fall_back));
            return Ok(Found { checkpoint, head, loaded });
        }
    }
    Err(folder.refuse(match faults.is_empty() {
        true => "it holds no complete checkpoint".to_owned(),
        false => format!("it holds no good checkpoint: {}", faults.join("; ")),
    }))
}

/// What was read, or `None` with one more fault if any rank met damage. Other errors, such as too
/// little memory, are no reason to give up a checkpoint.
fn unless_damaged<T>(read: Result<T>, team: &Team, faults: &mut Vec<String>) -> Result<Option<T>> {
    use io::ErrorKind::PermissionDenied;
    let verdict = match &read {
        Ok(_) => Ok(None),
        Err(error) => match error.kind() {
            ErrorKind::Io(PermissionDenied) | ErrorKind::Limit | ErrorKind::Unsupported => {
                Err(error.clone())
            }
            _ => Ok(Some(error.to_string())),
        },
    };
    let fault = team.gather(verdict)?.into_iter().flatten().next();
    let sound = read.ok().filter(|_| fault.is_none());
    faults.extend(fault);
    Ok(sound)
}

/// The cells in `share`, and perhaps more.
fn load_one(
    folder: &Folder,
    checkpoint: u64,
    head: &Head,
    share: Area,
    options: &ReadOptions,
) -> Result<Loaded> {
    // The usual limit of 1,024 open files is too low for the parts of a thousand ranks.
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let (limit, wanted) = (getrlimit(Resource::Nofile), head.parts.len() as u64 + 256);
        let raise = |current: u64| current.max(wanted).min(limit.maximum.unwrap_or(u64::MAX));
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(raise), ..limit });
    }
    let rule = options.rule.clone().unwrap_or_else(|| head.rule.0.clone());
    let whole = head.rule.0.topology().area();
    let mut stored = Stored { parts: Vec::new(), whole, kept: rule.topology().area() };
    for (index, part) in head.parts.iter().enumerate() {
        let area = part.area.map_or(whole, |[min, max]| Area::new(min, max));
        if area.intersection(share).is_none() {
            continue;
        }
        let path = folder.path(Name { checkpoint, kind: part.kind, part: index });
        let (file, checksum) = at(&path, open_part(&path, part))?;
        if part.kind == Kind::Tree {
            let options = ReadOptions { rule: Some(rule), ..options.clone() };
            let mut loaded = at(&path, read_tree(file, checksum, &options))?;
            loaded.universe.generation = head.state.generation.clone();
            return Ok(loaded);
        }
        stored.parts.push((at(&path, BlockFile::open(&path, file, checksum, share))?, area));
    }
    let Outline { hull, population, .. } = stored.uncut_outline();
    if stored.parts.len() == head.parts.len() && head.state.summary.population != population {
        return at(&folder.path(Name::head(checkpoint)), Err(inconsistent()));
    }
    let is_cut = hull.is_some_and(|hull| !stored.kept.encloses(hull));
    let warnings = Vec::from_iter(is_cut.then(|| clipping_warning(&rule)));
    Ok(Loaded {
        universe: Universe {
            cells: Arc::new(stored),
            rule,
            generation: head.state.generation.clone(),
        },
        warnings,
        write_options: WriteOptions { memory: options.memory, ..WriteOptions::default() },
    })
}

fn open_part(path: &Path, part: &Part) -> Result<(File, u64)> {
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size == part.bytes => {
            Ok((file, u64::from_str_radix(&part.checksum, 16).map_err(|_| damaged())?))
        }
        size => {
            Err(Error::invalid(format!("it is damaged: it has {size} bytes, not {}", part.bytes)))
        }
    }
}

fn read_tree(mut file: File, checksum: u64, options: &ReadOptions) -> Result<Loaded> {
    if checksum_of(&mut file)? != checksum {
        return Err(damaged());
    }
    file.rewind()?;
    crate::read(file, &ReadOptions { format: Some(Format::Macrocell), ..options.clone() })
}

/// Cells that stay on the disk.
struct Stored {
    parts: Vec<(BlockFile, Area)>,
    /// The grid that they were saved from, and the one that they are read onto.
    whole: Area,
    kept: Area,
}

impl Stored {
    fn uncut_outline(&self) -> Outline {
        let mut sum = Outline::default();
        for chunk in self.parts.iter().flat_map(|(file, _)| file.outlines()) {
            chunk.hull.into_iter().for_each(|hull| hull.add_to(&mut sum.hull));
            sum.population = sum.population.saturating_add(chunk.population);
            sum.blocks = sum.blocks.saturating_add(chunk.blocks);
        }
        sum
    }
}

impl Cells for Stored {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.kept) else { return Ok(()) };
        let parts = self.parts.iter().map(|(file, area)| Clipped(file, *area));
        join_blocks(parts, self.whole, area, visit)
    }

    fn outline(&self) -> Result<Outline> {
        match self.uncut_outline() {
            Outline { hull: Some(hull), .. } if !self.kept.encloses(hull) => Outline::measure(self),
            outline => Ok(outline),
        }
    }

    fn bytes_held(&self) -> u64 {
        self.parts.iter().map(|(file, _)| file.bytes_held()).max().unwrap_or(0)
    }
}
