//! The Moving AI benchmarks (Sturtevant, "Benchmarks for Grid-Based Pathfinding", 2012): many
//! searches of one map, each from a start to a goal, and each with a published length.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::a_star::{AStar, StepMasks};
use super::formats::scenario;
use super::{Grid, Moves, Vertex, check_sources, check_stop};
use crate::Control;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::text::quoted;
use crate::files::Scanner;

/// The bytes per cell that each thread needs.
const SEARCH_BYTES: u128 = 24;

/// One line of a scenario file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenario {
    /// The number of the line, from 1 on.
    pub line: u64,
    /// The cell at which the path starts.
    pub start: Vertex,
    /// The cell at which it ends.
    pub goal: Vertex,
    /// The length that the file gives.
    pub published: f64,
    pub(super) tolerance: f64,
}

impl Scenario {
    /// Whether `found`, one of [`Scenarios::lengths`], is the published length, as far as its
    /// digits go.
    pub fn matches(&self, found: Option<i64>) -> bool {
        let unit = super::grid::OCTILE_WEIGHTS[0] as f64;
        found.is_some_and(|found| (found as f64 / unit - self.published).abs() <= self.tolerance)
    }
}

/// A Moving AI scenario file.
///
/// ```
/// use lifebench::graph::{Grid, Moves, Scenarios};
/// use lifebench::{Control, MemoryLimit};
///
/// let (mut grid, memory) = (Grid::from_fn(3, 2, |_, _| true)?, MemoryLimit::default());
/// grid.set_moves(Moves::Octile);
/// let file = "version 1\n0 open.map 3 2 0 0 2 1 2.41421\n";
/// let scenarios = Scenarios::read(file.as_bytes(), &grid, memory)?;
/// let lengths = scenarios.lengths(&grid, memory, &Control::new())?;
/// assert_eq!(grid.scale().format(lengths[0].unwrap()), "2.414213562");
/// assert!(scenarios.list[0].matches(lengths[0]));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenarios {
    /// The name that the file gives its map.
    pub map: String,
    /// The searches, in the file's order.
    pub list: Vec<Scenario>,
}

impl Scenarios {
    /// Reads a file, which may be gzipped. It fails if a line is for a map of another size than
    /// `grid`, or starts or ends on one of its obstacles. Set [`Moves::Octile`] first, or water
    /// counts as an obstacle.
    pub fn read(input: impl Read, grid: &Grid, memory: MemoryLimit) -> Result<Self> {
        let mut scanner = Scanner::non_empty(Box::new(input))?;
        scenario::read(&mut scanner, grid, memory).map_err(|it| it.at_line(scanner.line_number()))
    }

    /// The length of each scenario's shortest path, if it has one, in the grid's
    /// [scale](Grid::scale).
    ///
    /// The searches are divided among the threads of the current pool, or as many as fit in
    /// `memory`. It fails unless the grid has [`Moves::Octile`] and no costs.
    pub fn lengths(
        &self,
        grid: &Grid,
        memory: MemoryLimit,
        control: &Control,
    ) -> Result<Vec<Option<i64>>> {
        if grid.moves() != Moves::Octile || grid.has_costs() {
            return Err(Error::invalid("scenarios are for a grid with octile moves and no costs"));
        }
        self.list.iter().try_for_each(|it| check_sources(grid, &[it.start, it.goal]))?;
        let bytes = (grid.width() * grid.height()) as u128 * SEARCH_BYTES;
        memory.check(bytes, "a search of a scenario")?;
        let (masks, taken) = (StepMasks::of(grid), AtomicUsize::new(0));
        // Files are sorted by length, so the threads take one scenario at a time.
        let parts = rayon::broadcast(|thread| {
            let (mut search, mut part) = (AStar::default(), Vec::new());
            while (thread.index() as u128) < u128::from(memory.bytes()) / bytes {
                let index = taken.fetch_add(1, Relaxed);
                let Some(scenario) = self.list.get(index) else { break };
                check_stop(control)?;
                part.push((index, search.length(&masks, scenario.start, scenario.goal)?));
            }
            Ok(part)
        });
        let mut lengths = parts.into_iter().collect::<Result<Vec<_>>>()?.concat();
        lengths.sort_unstable();
        Ok(lengths.into_iter().map(|(_, length)| length).collect())
    }

    /// Fails if the file names another map than the one at `path`, and over half of `lengths` do
    /// not match. The name alone proves nothing, because a map may have been renamed.
    pub fn check_map(&self, path: &Path, lengths: &[Option<i64>]) -> Result<()> {
        let file_name = |path: &str| {
            let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
            name.trim_end_matches(".gz").trim_end_matches(".map").to_owned()
        };
        let wrong = Vec::from_iter(
            self.list.iter().zip(lengths).filter(|(it, found)| !it.matches(**found)),
        );
        if file_name(&self.map) == file_name(&path.to_string_lossy())
            || 2 * wrong.len() <= lengths.len()
        {
            return Ok(());
        }
        let cause = format!(
            "the scenario is for another map: it names {}, and {} of its {} lengths do not fit \
             this one",
            quoted(&self.map),
            wrong.len(),
            lengths.len()
        );
        Err(Error::invalid(cause).at_line(wrong[0].0.line))
    }
}
