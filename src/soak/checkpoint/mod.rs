//! Writing and reading checkpoints. `docs/checkpoints.md` defines the format.
//!
//! A checkpoint consists of one *part* for each rank, which holds that rank's cells, and a *head*,
//! which is a small JSON file that lists the parts. The head is written last, so a checkpoint
//! either has a head and is complete, or has none and is ignored.

mod blocks;

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{FileKind, FileName, Folder, WithPath, age_of, checksum_of};
use super::settings::Plan;
use super::state::{Corners, State, corners};
use super::team::Team;
use crate::common::as_text::Text;
use crate::common::error::{Error, ErrorKind, Result};
use crate::common::text::{clock_time, printable};
use crate::life::quadtree::{BLOCK_LEVEL, NodeId, Square, Tree, TreeBuilder};
use crate::life::{Clipped, clipping_warning, join_blocks, macrocell};
use crate::{
    Area, Cells, Count, Format, Loaded, Outline, ReadOptions, Rule, Universe, Visit, WriteOptions,
};
use blocks::{BlockFile, damaged, inconsistent};

/// The version of the format. Fields may be added within a version. Any other change needs a new
/// version, and a stored folder of that version in `tests/soak`.
pub const VERSION: u64 = 1;

/// The contents of a checkpoint's `.head` file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub version: u64,
    pub rule: Text<Rule>,
    /// The state of the pattern that the soak started from.
    pub origin: State,
    /// The state of the cells in this checkpoint.
    pub state: State,
    pub plan: Plan,
    /// The generation of the last row that the history had when this checkpoint was written.
    pub last_sample: Option<Text<Count>>,
    /// The number of rows that the history had then.
    #[serde(default)]
    pub samples: u64,
    pub totals: Totals,
    pub parts: Vec<Part>,
}

/// Sums over all the runs that have led to a checkpoint.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub stepping_seconds: f64,
    pub spot_checks: u64,
    /// The population added up over all generations.
    pub work: f64,
    /// The part of `work` that lay in the window of a spot check.
    pub checked_work: f64,
}

impl Totals {
    /// The share of the work that spot checks have covered, from 0 to 1.
    pub fn checked_share(self) -> f64 {
        (self.checked_work / self.work.max(1.0)).min(1.0)
    }
}

/// The head's entry for the file that one rank wrote.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub kind: FileKind,
    /// The rank's share of the grid, or `None` if there was only one rank.
    pub area: Option<Corners>,
    pub bytes: u64,
    pub checksum: String,
}

fn first_line(body: &[u8]) -> String {
    format!("{}{:016x}\n", FileKind::Head.magic(), xxh3_64(body))
}

impl Head {
    pub fn write(&self, folder: &Folder, checkpoint: u64) -> Result<()> {
        let body = serde_json::to_string_pretty(self).expect("a head is plain data") + "\n";
        let text = first_line(body.as_bytes()) + &body;
        folder.replace(&folder.path(FileName::head(checkpoint)), text.as_bytes())
    }

    pub fn read(folder: &Folder, checkpoint: u64) -> Result<Self> {
        /// This is enough for a head that lists a hundred thousand parts.
        const MAX_BYTES: u64 = 64 << 20;
        let (path, mut bytes) = (folder.path(FileName::head(checkpoint)), Vec::new());
        File::open(&path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .with_path(&path)?;
        Self::parse(&bytes).with_path(&path)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let (line, body) = bytes.split_at_checked(first_line(&[]).len()).ok_or_else(damaged)?;
        if line != first_line(body).as_bytes() {
            return Err(damaged());
        }
        // The checksum matches, so a head that cannot be parsed comes from a newer version. It is
        // not damaged, and falling back to an older checkpoint would lose work.
        let unreadable = |error: serde_json::Error| {
            let cause = printable(&error.to_string());
            Error::unsupported(format!("it cannot be read ({cause}); try a newer lifebench"))
        };
        let Versioned { version } = serde_json::from_slice(body).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::unsupported(format!(
                "it has format version {version}, and this lifebench reads up to {VERSION}; use a \
                 newer one"
            )));
        }
        let head: Self = serde_json::from_slice(body).map_err(unreadable)?;
        let is_consistent = head.origin.generation <= head.state.generation;
        if is_consistent { Ok(head) } else { Err(inconsistent()) }
    }
}

/// Writes checkpoint number `checkpoint`, with each rank's `cells` as one part.
///
/// `head` must already have the generation of the cells. This fills in its `parts`, and sets its
/// `state` to the result of calling `state`, which runs while the cells are being written. After a
/// failure, no file of this checkpoint is left.
pub fn write(
    folder: &Folder,
    checkpoint: u64,
    head: &mut Head,
    cells: &dyn Cells,
    state: impl FnOnce() -> Result<State> + Send,
    team: &Team,
) -> Result<()> {
    let (part, state) = rayon::join(|| write_part(folder, checkpoint, head, cells, team), state);
    let saved = team.gather(part).and_then(|parts| {
        (head.parts, head.state) = (parts, state?);
        team.run_on(0, || head.write(folder, checkpoint))
    });
    if saved.is_err() && team.rank() == 0 {
        // A failure to clean up must not hide the first error.
        let _ = folder.prune(|other| other != checkpoint);
    }
    saved
}

fn write_part(
    folder: &Folder,
    checkpoint: u64,
    head: &Head,
    cells: &dyn Cells,
    team: &Team,
) -> Result<Part> {
    let tree = cells.as_tree().filter(|&tree| is_smaller_than_its_blocks(tree));
    let kind = if tree.is_some() { FileKind::Tree } else { FileKind::Blocks };
    let area = (team.size() > 1).then(|| team.share_of(&head.rule.0).map(corners)).transpose()?;
    let path = folder.path(FileName { checkpoint, kind, part: team.rank() });
    let write = || -> Result<Part> {
        let mut file = File::create_new(&path)?;
        let checksum = match tree {
            Some(tree) => {
                let mut output = BufWriter::new(&file);
                macrocell::write_tree(tree, &head.rule.0, &head.state.generation, &mut output)?;
                output.flush()?;
                (&file).rewind()?;
                checksum_of(&mut &file)?
            }
            None => sync_during(&file.try_clone()?, || blocks::write(cells, &mut file))?,
        };
        file.sync_all()?;
        Ok(Part { kind, area, bytes: file.metadata()?.len(), checksum: format!("{checksum:016x}") })
    };
    let part = write().with_path(&path)?;
    folder.sync().map(|()| part)
}

/// Whether a macrocell file of `tree` is sure to be smaller than its blocks would be if they were
/// full.
fn is_smaller_than_its_blocks(tree: &dyn Tree) -> bool {
    const LONGEST_LINE: u64 = 73;
    const FULL_BLOCK: u64 = 512;
    let mut size = TreeSize::default();
    let blocks = tree.copy_to(&mut size).unwrap_or(NodeId::MAX);
    // Blocks cannot follow a tree past 64-bit coordinates.
    size.level >= i64::BITS || size.squares * LONGEST_LINE < u64::from(blocks) * FULL_BLOCK
}

/// Measures a tree. The id that it gives a square is the number of blocks that it has cells in.
#[derive(Default)]
struct TreeSize {
    squares: u64,
    level: u32,
}

impl TreeBuilder for TreeSize {
    fn add(&mut self, square: Square) -> Result<NodeId> {
        self.squares += 1;
        match square {
            Square::Branch { level, children } if level > BLOCK_LEVEL => {
                self.level = level;
                Ok(children.into_iter().fold(0, NodeId::saturating_add))
            }
            _ => Ok(1),
        }
    }
}

/// Calls `write` while another thread syncs `file` every 50 ms. Without that, the disk would not
/// start on a large file until the final sync.
fn sync_during<T>(file: &File, write: impl FnOnce() -> Result<T>) -> Result<T> {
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
        // The system reports a failed write only once, so the final sync would miss this error.
        syncer.map_or(Ok(()), |syncer| syncer.join().expect("syncing does not panic"))?;
        result
    })
}

/// Reads the newest undamaged checkpoint in a soak's folder as a pattern. If the soak is running,
/// a warning says how old the checkpoint is.
pub fn open(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let folder = Folder(path.to_owned());
    loop {
        let listed = folder.checkpoints()?;
        match load_newest_good(&folder, &listed, options, &Team::default(), |_| Ok(())) {
            // A running soak has replaced the listed checkpoints in the meantime, so try again.
            Err(_) if folder.checkpoints()? != listed => {}
            found => {
                let Checkpoint { number, head, mut loaded } = found?;
                let age = age_of(&folder.path(FileName::head(number))).unwrap_or_default();
                loaded.warnings.extend(folder.is_locked().then(|| {
                    format!(
                        "the soak is running; this is its checkpoint of generation {}, which is {} old",
                        head.state.generation,
                        clock_time(age)
                    )
                }));
                return Ok(loaded);
            }
        }
    }
}

pub struct Checkpoint {
    pub number: u64,
    pub head: Head,
    pub loaded: Loaded,
}

/// Loads the first of `checkpoints` in which no rank finds damage, with a warning for each one that
/// it skips. `check_head` sees each readable head, and can refuse the whole soak.
pub fn load_newest_good(
    folder: &Folder,
    checkpoints: &[u64],
    options: &ReadOptions,
    team: &Team,
    mut check_head: impl FnMut(&Head) -> Result<()>,
) -> Result<Checkpoint> {
    let mut skipped = Vec::new();
    for &checkpoint in checkpoints {
        let Some(head) = unless_damaged(Head::read(folder, checkpoint), team, &mut skipped)? else {
            continue;
        };
        check_head(&head)?;
        let loaded = load_cells(folder, checkpoint, &head, team.share_of(&head.rule.0)?, options);
        if let Some(mut loaded) = unless_damaged(loaded, team, &mut skipped)? {
            let generation = &head.state.generation;
            let fall_back = |damage| format!("{damage}; falling back to generation {generation}");
            loaded.warnings.splice(..0, skipped.into_iter().map(fall_back));
            return Ok(Checkpoint { number: checkpoint, head, loaded });
        }
    }
    Err(folder.error(match skipped.is_empty() {
        true => "it holds no complete checkpoint".to_owned(),
        false => format!("it holds no good checkpoint: {}", skipped.join("; ")),
    }))
}

/// Returns the value of `read`. If any rank has found damage, it adds the reason to `skipped`
/// and returns `None` instead. Other errors, such as a lack of memory, are passed on, because they
/// are no reason to give up a checkpoint.
fn unless_damaged<T>(read: Result<T>, team: &Team, skipped: &mut Vec<String>) -> Result<Option<T>> {
    use io::ErrorKind::PermissionDenied;
    let own_damage = match &read {
        Ok(_) => Ok(None),
        Err(error) => match error.kind() {
            ErrorKind::Io(PermissionDenied) | ErrorKind::Limit | ErrorKind::Unsupported => {
                Err(error.clone())
            }
            _ => Ok(Some(error.to_string())),
        },
    };
    let damage = team.gather(own_damage)?.into_iter().flatten().next();
    let intact = read.ok().filter(|_| damage.is_none());
    skipped.extend(damage);
    Ok(intact)
}

/// Opens the parts that overlap `share`. The result may also hold cells outside `share`.
fn load_cells(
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
    let saved_grid = head.rule.0.topology().area();
    let mut stored =
        StoredCells { parts: Vec::new(), saved_grid, new_grid: rule.topology().area() };
    for (index, part) in head.parts.iter().enumerate() {
        let area = part.area.map_or(saved_grid, |[min, max]| Area::new(min, max));
        if area.intersection(share).is_none() {
            continue;
        }
        let path = folder.path(FileName { checkpoint, kind: part.kind, part: index });
        let (file, checksum) = open_part(&path, part).with_path(&path)?;
        if part.kind == FileKind::Tree {
            let options = ReadOptions { rule: Some(rule), ..options.clone() };
            let mut loaded = read_tree(file, checksum, &options).with_path(&path)?;
            loaded.universe.generation = head.state.generation.clone();
            return Ok(loaded);
        }
        stored.parts.push((BlockFile::open(&path, file, checksum, share).with_path(&path)?, area));
    }
    let Outline { hull, population, .. } = stored.unclipped_outline();
    if stored.parts.len() == head.parts.len() && head.state.summary.population != population {
        return Err(inconsistent().in_file(folder.path(FileName::head(checkpoint)).display()));
    }
    let is_clipped = hull.is_some_and(|hull| !stored.new_grid.encloses(hull));
    let warnings = Vec::from_iter(is_clipped.then(|| clipping_warning(&rule)));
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

/// The cells of a checkpoint, which are read from the disk on demand.
struct StoredCells {
    parts: Vec<(BlockFile, Area)>,
    /// The grid that the cells were saved from.
    saved_grid: Area,
    /// The grid that they are read onto. It differs if the reader replaces the rule.
    new_grid: Area,
}

impl StoredCells {
    fn unclipped_outline(&self) -> Outline {
        let mut sum = Outline::default();
        for chunk in self.parts.iter().flat_map(|(file, _)| file.outlines()) {
            chunk.hull.into_iter().for_each(|hull| hull.add_to(&mut sum.hull));
            sum.population = sum.population.saturating_add(chunk.population);
            sum.blocks = sum.blocks.saturating_add(chunk.blocks);
        }
        sum
    }
}

impl Cells for StoredCells {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.new_grid) else { return Ok(()) };
        let parts = self.parts.iter().map(|(file, area)| Clipped(file, *area));
        join_blocks(parts, self.saved_grid, area, visit)
    }

    fn outline(&self) -> Result<Outline> {
        match self.unclipped_outline() {
            Outline { hull: Some(hull), .. } if !self.new_grid.encloses(hull) => {
                Outline::measure(self)
            }
            outline => Ok(outline),
        }
    }

    fn bytes_held(&self) -> u64 {
        self.parts.iter().map(|(file, _)| file.bytes_held()).max().unwrap_or(0)
    }
}
