//! Estimates how much of a densely stored grid is still changing.
//!
//! A *probe* reads a few stripes of the grid, and reads them again one pass later. The blocks that
//! differ would be awake on the plane.

use crate::backends::tiles::Layout;
use crate::common::random::mix;
use crate::{Area, Block, Cell, Result};

/// The nanoseconds to read a block from a dense layout.
pub const READ_TIME: f64 = 600.0;

pub struct Probe {
    /// Each is one block thick, and runs right across the grid.
    stripes: Vec<Area>,
    before: Vec<Hash>,
}

/// The corner of a live block, and a hash of its cells.
type Hash = (Cell, u64);

/// The shares of the blocks that have live cells, and that have changed.
pub struct Activity {
    pub live: f64,
    pub awake: f64,
}

/// The number of blocks that `area` overlaps.
pub fn blocks_in(area: Area) -> f64 {
    area.coarsened([6, 6, 0]).volume() as f64
}

impl Probe {
    /// Plans a probe of evenly spread stripes. The `seed` chooses among them.
    pub fn new(dense: &dyn Layout, grid: Area, seed: u64) -> Self {
        let (axis, blocks) = (dense.stripe_axis(), grid.coarsened([6, 6, 0]));
        let (first, count) = (blocks.min().to_array()[axis], blocks.size()[axis] as i64);
        let stripes = (count / 4).clamp(1, 4);
        let offset = (mix(0, seed) % (count / stripes) as u64) as i64;
        let stripe = |index| {
            let (mut min, mut max) = (grid.min().to_array(), grid.max().to_array());
            min[axis] = (first + index * count / stripes + offset) * Block::SIDE;
            max[axis] = min[axis] + Block::SIDE - 1;
            Area::new(min, max).intersection(grid)
        };
        Self { stripes: (0..stripes).filter_map(stripe).collect(), before: Vec::new() }
    }

    fn blocks(&self) -> f64 {
        self.stripes.iter().copied().map(blocks_in).sum()
    }

    /// The estimated nanoseconds for both halves of the probe.
    pub fn time(&self) -> f64 {
        2.0 * READ_TIME * (self.blocks() + 4.0)
    }

    pub fn begin(self, dense: &dyn Layout) -> Result<Self> {
        Ok(Self { before: self.read(dense)?, ..self })
    }

    pub fn finish(self, dense: &dyn Layout) -> Result<Activity> {
        let after = self.read(dense)?;
        let unchanged = after.iter().filter(|hash| self.before.binary_search(hash).is_ok()).count();
        let changed = after.len().max(self.before.len()) - unchanged;
        Ok(Activity {
            live: after.len() as f64 / self.blocks(),
            awake: changed as f64 / self.blocks(),
        })
    }

    fn read(&self, dense: &dyn Layout) -> Result<Vec<Hash>> {
        let mut hashes = Vec::new();
        for &stripe in &self.stripes {
            dense.blocks(stripe, &mut |block| {
                let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(block.rows()));
                hashes.push((block.corner(), hash));
                Ok(())
            })?;
        }
        hashes.sort_unstable();
        Ok(hashes)
    }
}
