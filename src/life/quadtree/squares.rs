//! Reading cells out of any store of squares: a [`Quadtree`](super::Quadtree), or HashLife's own.
//!
//! A tree lies one row lower than blocks do. In this drawing, each box is a square of 64 x 64
//! cells in the tree, and the numbers are y coordinates:
//!
//! ```text
//!   -63 +--------+
//!       | above  |
//!     0 +--------+  <- row 0 of the block is the last row of `above`
//!     1 +--------+
//!       | square |  <- rows 1 to 63 of the block are the first 63 rows of `square`
//!    64 +--------+
//! ```
//!
//! So the walk that lists blocks carries each square's upper neighbour along with it, and the
//! count of a square's cells keeps its last row apart from the rest.

use ahash::AHashMap;

use super::nodes::{EMPTY, NodeId};
use crate::common::error::Result;
use crate::life::{Area, Block, Cell, Density, Visit};

/// The level of a square that has the size of a block.
pub(crate) const BLOCK_LEVEL: u32 = 6;

/// A centred square of this level holds all 64-bit coordinates and the row above them.
pub(super) const VIEW_LEVEL: u32 = 65;

/// A store of squares that are positioned as in a macrocell file. The id 0 must be the empty
/// square.
pub(crate) trait Squares {
    fn quarters(&self, id: NodeId) -> [NodeId; 4];

    /// It may return false only if the square's last row is empty.
    fn may_touch_bottom(&self, id: NodeId) -> bool;

    /// Draws a square of a block's size into 64 rows.
    fn paint_block(&self, id: NodeId, rows: &mut [u64]);

    /// Visits the blocks that overlap `area`, in the centred square of `level` that has these
    /// `quarters`. The quarters must be at least as large as a block.
    fn expand(
        &self,
        quarters: [NodeId; 4],
        level: u32,
        area: Area,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        if !area.zs().contains(&0) {
            return Ok(());
        }
        let half = 1 << (level - 1);
        self.walk([EMPTY; 4], quarters, level, [-half, -half], area, visit)?;
        self.walk(quarters, [EMPTY; 4], level, [-half, half], area, visit)
    }

    /// Visits the blocks of the square of `level` whose first block is at `corner`. `above` has the
    /// quarters of the square above it.
    fn walk(
        &self,
        above: [NodeId; 4],
        quarters: [NodeId; 4],
        level: u32,
        corner: [i128; 2],
        area: Area,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        let half = 1 << (level - 1);
        let uppers = [above[2], above[3], quarters[0], quarters[1]];
        for (index, (above, square)) in (0..).zip(uppers.into_iter().zip(quarters)) {
            let [x, y] = [corner[0] + (index & 1) * half, corner[1] + (index >> 1) * half];
            let has_cells = square != EMPTY || self.may_touch_bottom(above);
            if !has_cells || !meets([x, y], half, area) {
                continue;
            }
            if level - 1 == BLOCK_LEVEL {
                let block = self.block(above, square, Cell::new(x as i64, y as i64));
                if !block.is_empty() {
                    visit(&block)?;
                }
            } else {
                let [above, quarters] = [above, square].map(|id| self.quarters(id));
                self.walk(above, quarters, level - 1, [x, y], area, visit)?;
            }
        }
        Ok(())
    }

    /// Draws the block at `corner` from the last row of `above` and the first 63 rows of `square`.
    fn block(&self, above: NodeId, square: NodeId, corner: Cell) -> Block {
        let mut rows = [0; 128];
        if self.may_touch_bottom(above) {
            self.paint_block(above, &mut rows[..64]);
        }
        self.paint_block(square, &mut rows[64..]);
        let mut block = Block::covering(corner);
        block.rows_mut().copy_from_slice(&rows[63..127]);
        block
    }
}

/// The number of live cells in a square, in two parts.
#[derive(Clone, Copy, Default)]
struct Population {
    above_last_row: u128,
    last_row: u64,
}

/// A cache of the populations of one tree's squares. It is valid until the squares are renumbered.
#[derive(Default)]
pub(crate) struct PopulationCache(AHashMap<NodeId, Population>);

impl PopulationCache {
    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * (size_of::<(NodeId, Population)>() + 1)) as u64
    }

    /// The population of a square. Returns `None` if the square is smaller than a block, or so
    /// large that the count might not fit in 128 bits.
    pub fn population(&mut self, tree: &impl Squares, id: NodeId, level: u32) -> Option<u128> {
        let population = (BLOCK_LEVEL..64).contains(&level).then(|| self.count(tree, id, level))?;
        Some(population.above_last_row + u128::from(population.last_row))
    }

    /// Fills in `density` from the centred square of `level` that has these `quarters`, which must
    /// be at least as large as a block. The time depends on the number of counts, not of cells.
    pub fn density(
        &mut self,
        tree: &impl Squares,
        mut quarters: [NodeId; 4],
        level: u32,
        mut density: Density,
    ) -> Result<Density> {
        for _ in VIEW_LEVEL..level {
            quarters = [0, 1, 2, 3].map(|index| tree.quarters(quarters[index])[3 - index]);
        }
        let (level, area) = (level.min(VIEW_LEVEL), density.area());
        if density.scale() < BLOCK_LEVEL {
            tree.expand(quarters, level, area, &mut |block| {
                density.add_block(block);
                Ok(())
            })?;
        } else if area.zs().contains(&0) {
            let half = 1 << (level - 1);
            self.add(tree, quarters, level, [-half, 1 - half], &mut density);
        }
        Ok(density)
    }

    /// Adds to `density` the square of `level` that has these `quarters`, and whose top-left cell
    /// is `corner`.
    fn add(
        &mut self,
        tree: &impl Squares,
        quarters: [NodeId; 4],
        level: u32,
        corner: [i128; 2],
        density: &mut Density,
    ) {
        let side = 1 << (level - 1);
        for (index, id) in (0..).zip(quarters) {
            let [x, y] = [corner[0] + (index & 1) * side, corner[1] + (index >> 1) * side];
            if id == EMPTY || !meets([x, y], side, density.area()) {
                continue;
            }
            if level - 1 > density.scale() {
                self.add(tree, tree.quarters(id), level - 1, [x, y], density);
                continue;
            }
            let Population { above_last_row, last_row } = self.count(tree, id, level - 1);
            for (y, count) in [(y, above_last_row as f64), (y + side - 1, last_row as f64)] {
                if let Ok(y) = y.try_into() {
                    density.add(Cell::new(x as i64, y), count);
                }
            }
        }
    }

    fn count(&mut self, tree: &impl Squares, id: NodeId, level: u32) -> Population {
        if id == EMPTY {
            return Population::default();
        }
        if let Some(&known) = self.0.get(&id) {
            return known;
        }
        let population = if level == BLOCK_LEVEL {
            let mut rows = [0; 64];
            tree.paint_block(id, &mut rows);
            let above: u32 = rows[..63].iter().map(|row| row.count_ones()).sum();
            Population { above_last_row: above.into(), last_row: rows[63].count_ones().into() }
        } else {
            let parts = tree.quarters(id).map(|id| self.count(tree, id, level - 1));
            let above: u128 = parts.iter().map(|part| part.above_last_row).sum();
            let [nw, ne, sw, se] = parts.map(|part| part.last_row);
            Population { above_last_row: above + u128::from(nw + ne), last_row: sw + se }
        };
        self.0.insert(id, population);
        population
    }
}

/// Whether the square with the top-left cell (x, y) and the given `side` overlaps `area`.
fn meets([x, y]: [i128; 2], side: i128, area: Area) -> bool {
    let along = |start: i128, min: i64, max: i64| start <= max.into() && start + side > min.into();
    along(x, area.min().x, area.max().x) && along(y, area.min().y, area.max().y)
}
