//! The layout for a large, busy box or torus: every cell is stored and stepped.
//!
//! # The plain algorithm
//!
//! Store each row as an array of bits. For each generation, go down the rows. Shift each row left
//! and right to line the cells up with their neighbours, put three such rows through the rule's
//! circuit, and write the result to a second grid.
//!
//! # The optimisations
//!
//! **Rows are interleaved, which removes the shifts.** A cell's left and right neighbours are the
//! same bit of the adjacent vectors. See [`mod@row`] for a drawing.
//!
//! **A pass takes up to 48 generations, in place.** On a grid larger than the cache, the plain
//! algorithm waits for memory in every generation. Here all of the generations move down the rows
//! together, so each row comes from memory once in a pass. There is no second grid, so a cell takes
//! little more than one bit. See [`band`] for a drawing.
//!
//! **Threads work on horizontal bands.** A pass has two parallel phases. First each band's halo is
//! copied from the rows above and below it, while no band is written. Then each band takes as many
//! generations as its halo has rows on each side. So threads meet twice in a pass instead of once
//! in every generation.

mod band;
mod row;
mod sweep;

use std::sync::Mutex;

use rayon::prelude::*;

use super::{Layout, low_bits, shifted};
use crate::common::memory::zeroed;
use crate::common::threads::lock;
use crate::kernel::{CompiledRule, Lanes};
use crate::life::{Edge, Orientation, summary_in_slices};
use crate::{Area, Block, Cell, Cells, Density, MemoryLimit, Result, Summary, Topology, Visit};
use band::{Band, RingBuffer};
use row::{RowShape, word_at};

/// How a grid is divided into bands.
#[derive(Clone, Copy)]
pub struct Plan {
    pub height: u64,
    /// The distance from one row to the next, in vectors.
    pub pitch: u64,
    pub bands: u64,
    /// The most generations that a pass takes.
    pub longest_pass: u64,
}

impl Plan {
    pub fn new(topology: &Topology) -> Self {
        /// Fewer vectors than this are not worth a thread.
        const MIN_BAND: u64 = 512;
        /// A band of this many rows spends about 2% of its work on its halo. A thread that has rows
        /// for several such bands gets several, which evens out the load.
        const TALL_BAND: u64 = 2048;

        let [width, height] = [0, 1].map(|axis| topology.sides()[axis] as u64);
        let wraps = topology.edge() == Edge::Torus;
        let pitch = RingBuffer::pitch_for(RowShape::vectors_for(width, wraps));
        let useful = (height.saturating_mul(pitch) / MIN_BAND).min(height / 16);
        let threads = if useful < 2 { 1 } else { useful.min(rayon::current_num_threads() as u64) };
        let per_thread = if threads == 1 { 1 } else { (height / threads / TALL_BAND).clamp(1, 8) };
        let bands = threads * per_thread;
        let longest_pass = Self::best_pass(pitch).min(height / bands / 8).max(1);
        Self { height, pitch, bands, longest_pass }
    }

    /// The generations that a pass should take in a tall band.
    pub fn best_pass(pitch: u64) -> u64 {
        /// A pass works on two rows for each generation at once, and they should fit a second-level
        /// cache.
        const FRONT_VECTORS: u64 = (384 << 10) / 64;
        (FRONT_VECTORS / 2 / pitch).clamp(4, 48)
    }

    /// The estimated nanoseconds for a generation on one thread.
    pub fn pace(self, rule: &CompiledRule) -> f64 {
        let rows = self.height + self.bands * (self.longest_pass + 6);
        // Other rules copy the rows, and step one more vector in each.
        let (vectors, copying) =
            if rule.is_life() { (self.pitch, 0.0) } else { (self.pitch + 1, 2.0) };
        // The spare vector of a row stands for the time at its two ends.
        rows as f64 * (vectors as f64 * (rule.vector_time + copying) + 4.0)
    }

    pub fn threads(self) -> usize {
        if self.bands == 1 { 1 } else { rayon::current_num_threads().min(self.bands as usize) }
    }

    /// The memory for the bands, their halos, and the plain rows through which blocks are read.
    pub fn bytes(self) -> u128 {
        let spare = Band::spare_slots(self.longest_pass) + 2 * self.longest_pass + 1;
        let rows = self.height + self.bands * spare + self.height.min(Block::SIDE as u64);
        u128::from(rows) * u128::from(self.pitch) * size_of::<Lanes>() as u128
    }
}

pub struct Bands {
    pub bands: Vec<Band>,
    halos: Vec<Vec<Lanes>>,
    pub plan: Plan,
    pub shape: RowShape,
    pub grid: Area,
    pub wraps: bool,
    pub rule: CompiledRule,
    work: f64,
}

impl Bands {
    pub fn can_hold(topology: &Topology) -> bool {
        matches!(topology.edge(), Edge::Dead | Edge::Torus)
    }

    pub fn new(
        cells: &dyn Cells,
        topology: &Topology,
        rule: &CompiledRule,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let mut bands = Self::load_rows(cells, topology, 0, Plan::new(topology), rule, memory)?;
        let halo = || zeroed((2 * bands.plan.longest_pass * bands.plan.pitch) as usize);
        bands.halos = bands.bands.iter().map(|_| halo()).collect::<Result<_>>()?;
        Ok(bands)
    }

    /// Loads `plan.height` rows of the grid, from row `top` on. It allocates no halos.
    pub fn load_rows(
        cells: &dyn Cells,
        topology: &Topology,
        top: usize,
        plan: Plan,
        rule: &CompiledRule,
        memory: MemoryLimit,
    ) -> Result<Self> {
        memory.check(plan.bytes(), "the grid")?;
        let (grid, wraps) = (topology.area(), topology.edge() == Edge::Torus);
        let shape = RowShape::new(topology.sides()[0] as usize, wraps);
        let [height, count, longest_pass] =
            [plan.height, plan.bands, plan.longest_pass].map(|n| n as usize);
        let ys = |band: usize| top + band * height / count..top + (band + 1) * height / count;
        let load = |band| Band::load(cells, grid, ys(band), &shape, longest_pass);
        let bands = match count {
            1 => vec![load(0)?],
            _ => (0..count).into_par_iter().map(load).collect::<Result<_>>()?,
        };
        let rule = rule.reoriented(Orientation::TRANSPOSED);
        Ok(Self { bands, halos: Vec::new(), plan, shape, grid, wraps, rule, work: 0.0 })
    }
}

/// Row `y` of the grid.
fn row(bands: &[Band], y: usize) -> &[Lanes] {
    bands[bands.partition_point(|band| band.ys.end <= y)].row(y)
}

/// Runs `work` on each pair, in parallel unless there is only one.
fn for_each_pair<A: Send, B: Send>(
    left: impl IntoParallelIterator<Item = A, Iter: IndexedParallelIterator>,
    right: impl IntoParallelIterator<Item = B, Iter: IndexedParallelIterator>,
    work: impl Fn(A, B) + Send + Sync,
) {
    left.into_par_iter().zip(right).with_max_len(1).for_each(|(a, b)| work(a, b));
}

impl Bands {
    /// Takes `generations`, which is at most the longest pass. If `populations` is not empty, the
    /// population after each generation is added to it.
    fn pass(&mut self, generations: u64, populations: &mut [u64]) {
        let (height, pitch) = (self.plan.height as i64, self.plan.pitch as usize);
        let Self { bands, halos, shape, wraps, rule, .. } = self;
        for_each_pair(&*bands, &mut *halos, |band, halo| {
            let (top, end, depth) = (band.ys.start as i64, band.ys.end as i64, generations as i64);
            let ys = (top - depth..top).chain(end..end + depth);
            for (y, copy) in ys.zip(halo.chunks_exact_mut(pitch)) {
                match *wraps || (0..height).contains(&y) {
                    true => copy.copy_from_slice(row(bands, y.rem_euclid(height) as usize)),
                    false => copy.fill(Lanes::default()),
                }
            }
        });
        let dead_below = (!*wraps).then_some(height as usize);
        let (counted, totals) = (populations.len(), Mutex::new(populations));
        for_each_pair(bands, &*halos, |band, halo| {
            let (halo, mut own) = (&halo[..2 * generations as usize * pitch], vec![0; counted]);
            band.pass(halo, shape, dead_below, rule, &mut own);
            lock(&totals).iter_mut().zip(own).for_each(|(total, own)| *total += own);
        });
        rule.advance_phases(generations);
        self.work += generations as f64 * self.plan.pace(&self.rule);
    }
}

impl Layout for Bands {
    fn stride(&mut self, most: u64) -> Result<u64> {
        let generations = most.min(self.plan.longest_pass);
        self.pass(generations, &mut []);
        Ok(generations)
    }

    fn stride_counting(&mut self, most: u64, populations: &mut Vec<u64>) -> Result<u64> {
        let (generations, known) = (most.min(self.plan.longest_pass), populations.len());
        populations.resize(known + generations as usize, 0);
        self.pass(generations, &mut populations[known..]);
        Ok(generations)
    }

    fn work(&self) -> f64 {
        self.work
    }

    fn uses_threads(&self) -> bool {
        self.bands.len() > 1
    }
}

impl Cells for Bands {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.grid) else { return Ok(()) };
        let words = 8 * self.shape.vectors;
        let mut plain = zeroed::<u64>(words * area.size()[1].min(Block::SIDE as u128) as usize)?;
        let first_column = Area::new(area.min(), (area.min().x, area.max().y));
        for Cell { y: top, .. } in Block::corners_in(first_column) {
            let ys = top.max(area.min().y)..=(top + Block::SIDE - 1).min(area.max().y);
            for (y, plain) in ys.clone().zip(plain.chunks_exact_mut(words)) {
                self.shape.deinterleave(row(&self.bands, (y - self.grid.min().y) as usize), plain);
            }
            for corner in Block::corners_in(Area::new((area.min().x, top), (area.max().x, top))) {
                let mut block = Block::covering(corner);
                let x = corner.x - self.grid.min().x;
                for (y, plain) in ys.clone().zip(plain.chunks_exact(words)) {
                    let word = word_at(plain, x.max(0) as usize);
                    block.rows_mut()[(y - top) as usize] = shifted(word, -x.min(0));
                }
                // This drops the spare cells beyond the right edge.
                let block = block.clipped(area);
                if !block.is_empty() {
                    visit(&block)?;
                }
            }
        }
        Ok(())
    }

    fn summary(&self) -> Result<Summary> {
        summary_in_slices(self, self.grid, self.bands.len())
    }

    /// The cost follows the number of squares in the result, not the size of the grid.
    ///
    /// De-interleaving a whole row is far faster than picking out its cells. So this samples whole
    /// rows, unless most of each row is out of view or the budget is too small for one row in every
    /// square.
    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        let mut density = Density::new(area, scale)?;
        let Some(area) = density.area().intersection(self.grid) else { return Ok(density) };
        let (min, max, origin) = (area.min(), area.max(), self.grid.min());
        let row_of = |cell: Cell| row(&self.bands, (cell.y - origin.y) as usize);
        let (words, budget) = (8 * self.shape.vectors, density.budget());
        let (rows, squares_down) = (budget / words as u64, area.coarsened([density.scale(); 3]));
        if words as u128 > 4 * area.size()[0] || u128::from(rows) < squares_down.size()[1] {
            Density::sample(area, 1, budget).for_each(area, 0, |run, weight| {
                let alive =
                    self.shape.is_alive(row_of(run.min()), (run.min().x - origin.x) as usize);
                density.add_word(run.min(), alive.into(), weight);
            });
            return Ok(density);
        }
        let (mut plain, column) = (zeroed::<u64>(words)?, Area::new(min, (min.x, max.y)));
        Density::sample(column, 1, rows).for_each(column, 0, |run, weight| {
            self.shape.deinterleave(row_of(run.min()), &mut plain);
            for x in area.xs().step_by(64) {
                let inside = low_bits((max.x - x + 1).min(64) as u32);
                let word = word_at(&plain, (x - origin.x) as usize) & inside;
                density.add_word(Cell { x, ..run.min() }, word, weight);
            }
        });
        Ok(density)
    }

    fn bytes_held(&self) -> u64 {
        self.plan.bytes() as u64
    }
}
