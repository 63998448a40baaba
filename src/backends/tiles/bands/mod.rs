//! A well-filled box or torus: every cell is stored and stepped, in horizontal bands.
//!
//! A pass has two parallel halves. First every band's halo is copied from the bands around it,
//! while none is written. Then each band steps alone, as many generations as its halo is deep.

mod band;
#[cfg(feature = "mpi")]
pub mod piece;
mod row;
mod sample;
mod sweep;
mod wavefront;

use rayon::prelude::*;

use super::{Layout, Options, shifted};
use crate::common::error::Result;
use crate::common::memory::{MemoryLimit, zeroed};
use crate::kernel::{CompiledRule, Lanes};
use crate::life::{
    Area, Block, Cell, Cells, Density, Edge, Summary, Topology, Transition, Visit,
    summary_in_slices,
};
use band::{Band, Ring};
use row::{RowShape, word_at};

/// How a grid is cut up.
#[derive(Clone, Copy)]
struct Plan {
    height: u64,
    /// The vectors from one row to the next.
    stride: u64,
    bands: u64,
    longest_pass: u64,
}

impl Plan {
    fn new(topology: &Topology) -> Self {
        /// Fewer vectors than this are not worth a thread.
        const LEAST_BAND: u64 = 512;
        /// A band this tall loses about 2% to its halo. Several to a thread even out the load.
        const TALL_BAND: u64 = 2048;

        let [width, height] = [0, 1].map(|axis| topology.sides()[axis] as u64);
        let wraps = topology.edge() == Edge::Torus;
        let stride = Ring::stride_for(RowShape::vectors_for(width, wraps));
        let useful = (height.saturating_mul(stride) / LEAST_BAND).min(height / 16);
        let threads = if useful < 2 { 1 } else { useful.min(rayon::current_num_threads() as u64) };
        let each = if threads == 1 { 1 } else { (height / threads / TALL_BAND).clamp(1, 8) };
        let bands = threads * each;
        let longest_pass = Self::best_pass(stride).min(height / bands / 8).max(1);
        Self { height, stride, bands, longest_pass }
    }

    /// The generations that a pass should take in a tall band.
    fn best_pass(stride: u64) -> u64 {
        /// The rows under the front, two a generation, should fit a second-level cache.
        const FRONT_VECTORS: u64 = (384 << 10) / 64;
        (FRONT_VECTORS / 2 / stride).clamp(4, 48)
    }

    /// The rings, the halos, and the plain rows through which blocks are read.
    fn bytes(self) -> u128 {
        let spare = Band::spare_slots(self.longest_pass) + 2 * self.longest_pass + 1;
        let rows = self.height + self.bands * spare + self.height.min(Block::SIDE as u64);
        u128::from(rows) * u128::from(self.stride) * size_of::<Lanes>() as u128
    }
}

pub struct Bands {
    bands: Vec<Band>,
    halos: Vec<Vec<Lanes>>,
    plan: Plan,
    shape: RowShape,
    grid: Area,
    wraps: bool,
    rule: CompiledRule,
    passes: u64,
}

impl Bands {
    /// Whether bands are the better layout for cells that would take `sparse_bytes` as tiles.
    pub fn suit(topology: &Topology, sparse_bytes: u64, memory: MemoryLimit) -> bool {
        /// Tiles are slower, and far slower at an edge, so bands win well before a grid is full.
        const MOST_WASTE: u128 = 8;
        /// A grid this small takes a microsecond or two, whatever it holds.
        const ALWAYS: u128 = 64 << 10;
        if !topology.is_finite() || !matches!(topology.edge(), Edge::Dead | Edge::Torus) {
            return false;
        }
        let (bytes, sparse_bytes) = (Plan::new(topology).bytes(), u128::from(sparse_bytes));
        let affordable = bytes <= u128::from(memory.bytes()).max(sparse_bytes);
        // Moving takes room for both layouts, which will be gone once the tiles have grown again.
        let is_last_chance = bytes + 2 * sparse_bytes > u128::from(memory.bytes());
        affordable && (is_last_chance || bytes <= ALWAYS.max(MOST_WASTE * sparse_bytes))
    }

    pub fn new(
        cells: &dyn Cells,
        topology: &Topology,
        phases: &[Transition; 2],
        options: &Options,
    ) -> Result<Self> {
        let plan = Plan::new(topology);
        options.memory.check(plan.bytes(), "the grid")?;
        let (grid, wraps) = (topology.area(), topology.edge() == Edge::Torus);
        let shape = RowShape::new(topology.sides()[0] as usize, wraps);
        let [height, count, longest_pass, stride] =
            [plan.height, plan.bands, plan.longest_pass, plan.stride].map(|n| n as usize);
        let ys = |band: usize| band * height / count..(band + 1) * height / count;
        let load = |band| Band::load(cells, grid, ys(band), &shape, longest_pass);
        let bands = match count {
            1 => vec![load(0)?],
            _ => (0..count).into_par_iter().map(load).collect::<Result<_>>()?,
        };
        let halos = (0..count).map(|_| zeroed(2 * longest_pass * stride)).collect::<Result<_>>()?;
        let rule = CompiledRule::new(phases, options.simd);
        Ok(Self { bands, halos, plan, shape, grid, wraps, rule, passes: 0 })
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

impl Layout for Bands {
    fn stride(&mut self, most: u64) -> Result<u64> {
        /// Bands never sleep, so they look now and then whether all has died, ever more rarely.
        const FIRST_LOOK: u64 = 1024;
        self.passes += 1;
        if self.passes >= FIRST_LOOK && self.passes.is_power_of_two() && self.population()? == 0 {
            return Ok(most);
        }
        let generations = most.min(self.plan.longest_pass);
        let (height, stride) = (self.plan.height as i64, self.plan.stride as usize);
        let Self { bands, halos, shape, wraps, rule, .. } = self;
        for_each_pair(&*bands, &mut *halos, |band, halo| {
            let (top, end, depth) = (band.ys.start as i64, band.ys.end as i64, generations as i64);
            let ys = (top - depth..top).chain(end..end + depth);
            for (y, copy) in ys.zip(halo.chunks_exact_mut(stride)) {
                match *wraps || (0..height).contains(&y) {
                    true => copy.copy_from_slice(row(bands, y.rem_euclid(height) as usize)),
                    false => copy.fill(Lanes::default()),
                }
            }
        });
        let dead_below = (!*wraps).then_some(height as usize);
        for_each_pair(bands, &*halos, |band, halo| {
            band.pass(&halo[..2 * generations as usize * stride], shape, dead_below, rule);
        });
        rule.count(generations);
        Ok(generations)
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

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.sample(Density::new(area, scale)?)
    }

    fn bytes_held(&self) -> u64 {
        self.plan.bytes() as u64
    }
}
