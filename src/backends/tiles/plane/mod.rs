//! The layout for the unbounded plane, and for any 2D grid that is mostly empty or settled: tiles
//! exist only where there is life, and only those that are changing are stepped.
//!
//! # The plain algorithm
//!
//! Cut the plane into square tiles, and keep those that have live cells. For each generation, copy
//! a border of one cell around each tile from its eight neighbours, and step the tile.
//!
//! # The optimisations
//!
//! **A pass takes four generations**, while a tile stays in registers. See [`tile`].
//!
//! **Settled tiles sleep.** If a pass changes neither a tile nor its halo, the tile is skipped
//! until a neighbour wakes it. A pass is four generations, so this covers still lifes and
//! oscillators of period 2 or 4. See [`TileMap`].
//!
//! **The edges of a grid concern only the tiles that touch them.** See [`edges`].

mod edges;
mod pass;
mod squares;
mod tile;

use super::tile_map::{TileCells, TileMap};
use super::{Layout, STRIDE_TIME, grow};
use crate::kernel::{self, CompiledRule, Portable};
use crate::life::WrapsCells;
use crate::{Cell, Cells, MemoryLimit, Result, Topology};
use edges::Edges;
use pass::{Pass, StepChunk, Totals};
pub use tile::HALO;
use tile::{Border, Counts, SIDE, Tile};

/// The bytes that a full block of 64 x 64 cells takes in this layout.
pub const BYTES_PER_BLOCK: u64 = (PlaneMap::BYTES_PER_TILE * 64 * 64 / (SIDE * SIDE)) as u64;

/// Estimates of the nanoseconds that a pass takes besides the stepping itself: once, and for each
/// tile.
const PASS_TIME: f64 = 40.0;
const TILE_TIME: f64 = 70.0;
/// Handing work to a thread takes a few microseconds, so less work than this is not shared out.
const LEAST_CHUNK_TIME: f64 = 6e3;

type PlaneMap = TileMap<TileStore, 9>;

#[derive(Default)]
pub struct TileStore {
    tiles: Vec<Tile>,
    /// The borders of the current generation, which a pass only reads.
    borders: Vec<Border>,
    /// The borders that a pass writes. A tile sleeps only after a pass that left it unchanged, so a
    /// sleeping tile has the same border in both arrays.
    next_borders: Vec<Border>,
    /// Each tile's populations in the last pass that counted them.
    counts: Vec<Counts>,
}

pub struct Plane {
    map: PlaneMap,
    edges: Option<Edges>,
    rule: CompiledRule,
    /// The generations in the last pass. The period of every sleeping tile divides this number.
    last_pass: u32,
    /// Whether the last pass counted, so that the counts of the sleeping tiles still hold.
    was_counting: bool,
    totals: Totals,
    /// The fewest tiles that are worth giving to a thread.
    min_chunk: usize,
    work: f64,
}

/// The estimated nanoseconds for a tile's pass.
fn tile_time(generations: u32, vector_time: f64) -> f64 {
    TILE_TIME + 8.0 * f64::from(generations) * vector_time
}

impl Plane {
    pub fn new(
        cells: &dyn Cells,
        topology: &Topology,
        rule: &CompiledRule,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let tile = Cell::new_3d(SIDE as i64, SIDE as i64, 1);
        let mut map = PlaneMap::load(cells, tile, &topology.as_box(), memory)?;
        let TileStore { tiles, borders, .. } = &mut map.store;
        borders
            .iter_mut()
            .zip(&*tiles)
            .for_each(|(border, tile)| *border = tile.border::<Portable>());
        let edges = (!topology.is_unbounded()).then(|| {
            let mut edges = Edges::new(topology, map.tiling, rule);
            for (id, place) in map.tiles() {
                if edges.are_near(place) {
                    edges.record(place, &map.store.tiles[id]);
                    edges.update_ghosts();
                }
            }
            edges
        });
        Ok(Self {
            map,
            edges,
            rule: rule.clone(),
            last_pass: HALO,
            was_counting: false,
            totals: Totals::default(),
            min_chunk: (LEAST_CHUNK_TIME / tile_time(HALO, rule.vector_time)) as usize + 1,
            work: 0.0,
        })
    }

    /// The generations in a pass, on a grid that has life at its edges.
    pub fn pass_length(topology: &Topology, rule: &CompiledRule) -> u32 {
        if edges::is_symmetric(&topology.images(1), rule) { HALO } else { 1 }
    }

    /// The estimated nanoseconds for a generation of a finite grid, on one thread, if passes take
    /// `generations` and the given `share` of the tiles is awake.
    pub fn pace(topology: &Topology, share: f64, generations: u32, vector_time: f64) -> f64 {
        let tiles: f64 =
            topology.sides().iter().map(|&side| (side as f64 / SIDE as f64).ceil()).product();
        let inner = edges::inner_places(topology).map(|places| (places.end - places.start).max(0));
        let at_edges = tiles - inner[0] as f64 * inner[1] as f64;
        let all = tiles * tile_time(generations, vector_time)
            + at_edges * edges::time_for_a_tile(topology);
        (PASS_TIME + share * all) / f64::from(generations)
    }

    fn longest_pass(&self) -> u32 {
        if self.edges.as_ref().is_none_or(Edges::allow_long_passes) { HALO } else { 1 }
    }

    /// Takes `generations` steps, which is at most [`Self::longest_pass`], and returns whether any
    /// tile was awake.
    #[inline(always)]
    fn pass(&mut self, generations: u32, is_counting: bool) -> Result<bool> {
        let same_phase = !self.rule.alternates || self.last_pass.is_multiple_of(2);
        let repeats_last_pass = match is_counting {
            true => self.was_counting && generations == self.last_pass,
            false => generations.is_multiple_of(self.last_pass),
        };
        if !(same_phase && repeats_last_pass) {
            self.map.wake_all();
            self.edges.iter_mut().for_each(Edges::wake_all);
        }
        if let Some(edges) = &mut self.edges {
            self.map.reserve_for(edges.bytes_held())?;
            while let Some(&place) = edges.to_wake.last() {
                self.map.wake_at(place)?;
                edges.to_wake.pop();
            }
        }
        let (rule, edges, totals) = (&self.rule, self.edges.as_ref(), &self.totals);
        let pass = &Pass { rule, generations, is_counting, edges, totals };
        let tile_time = tile_time(generations, rule.vector_time);
        let awake = self.map.pass(
            self.min_chunk,
            |TileStore { tiles, borders, next_borders, counts }| {
                (&borders[..], (&mut tiles[..], (&mut next_borders[..], &mut counts[..])))
            },
            |borders, mut chunk| {
                kernel::run(rule.simd, StepChunk { pass, borders, chunk: &mut chunk })
            },
        )?;
        let store = &mut self.map.store;
        std::mem::swap(&mut store.borders, &mut store.next_borders);
        let at_edges = std::mem::take(self.totals.edge_tiles.get_mut());
        if let Some(edges) = self.edges.as_mut().filter(|_| at_edges > 0) {
            edges.update_ghosts();
            self.work += at_edges as f64 * edges.time_for_a_tile;
        }
        self.rule.advance_phases(generations.into());
        (self.last_pass, self.was_counting) = (generations, is_counting);
        self.work += PASS_TIME + awake as f64 * tile_time;
        Ok(awake > 0)
    }
}

impl Layout for Plane {
    fn stride(&mut self, most: u64) -> Result<u64> {
        let (mut taken, end) = (0, self.work + STRIDE_TIME);
        while taken < most && self.work < end {
            let generations = (most - taken).min(self.longest_pass().into());
            match self.pass(generations as u32, false) {
                Ok(false) => return Ok(taken + (most - taken) / generations * generations),
                Ok(true) => taken += generations,
                Err(error) if taken == 0 => return Err(error),
                // The next stride meets the same error, after these generations are counted.
                Err(_) => break,
            }
        }
        Ok(taken)
    }

    fn stride_counting(&mut self, most: u64, populations: &mut Vec<u64>) -> Result<u64> {
        let generations = most.min(self.longest_pass().into());
        self.pass(generations as u32, true)?;
        let counted = &mut self.totals.populations[..generations as usize];
        populations.extend(counted.iter_mut().map(|population| *population.get_mut()));
        Ok(generations)
    }

    fn work(&self) -> f64 {
        self.work
    }

    fn uses_threads(&self) -> bool {
        true
    }

    fn set_memory(&mut self, memory: MemoryLimit) {
        self.map.memory = memory;
    }

    fn bytes_in_use(&self) -> u64 {
        self.map.bytes_in_use()
    }
}

impl WrapsCells for Plane {
    fn inner(&self) -> &dyn Cells {
        &self.map
    }
}

impl TileCells for TileStore {
    const BYTES_PER_TILE: usize = size_of::<Tile>() + 2 * size_of::<Border>() + size_of::<Counts>();

    fn grow(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.tiles, tiles)?;
        grow(&mut self.borders, tiles)?;
        grow(&mut self.next_borders, tiles)?;
        grow(&mut self.counts, tiles)
    }

    fn row(&self, id: usize, y: usize, _: usize) -> u64 {
        self.tiles[id].row(y)
    }

    fn set_row(&mut self, id: usize, y: usize, _: usize, row: u64) {
        self.tiles[id].set_row(y, row);
    }

    fn population(&self, id: usize) -> u64 {
        self.tiles[id].population().into()
    }

    /// A tile that has cells only in the middle of a pass is kept too, for the sake of its counts.
    fn occupied(&self, id: usize, _: Cell) -> u32 {
        const MIDDLE: u32 = 4;
        self.tiles[id].occupied().directions()
            | u32::from(self.counts[id] != Counts::default()) << MIDDLE
    }
}
