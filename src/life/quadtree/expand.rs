//! From a quadtree to blocks.
//!
//! The tree lies one row lower than the blocks do, so a block is the last row of one square and
//! the first 63 rows of the square below it. The walk therefore carries each square's upper
//! neighbour along.

use super::{EMPTY, LEAF_LEVEL, NodeId, Quadtree};
use crate::common::error::Result;
use crate::life::{Area, Block, Cell, Visit};

pub(super) const BLOCK_LEVEL: u32 = 6;

/// A centred square of this level holds all 64-bit coordinates and the row above them.
pub(super) const VIEW_LEVEL: u32 = 65;

/// Any store of squares that lie as a macrocell's do, and in which 0 is the empty one.
pub(crate) trait Squares {
    fn quarters(&self, id: NodeId) -> [NodeId; 4];

    /// False only if the square's last row is empty.
    fn may_touch_bottom(&self, id: NodeId) -> bool;

    /// Draws a square of a block's size into 64 rows.
    fn paint_block(&self, id: NodeId, rows: &mut [u64]);

    /// Visits the blocks of the centred square that has these quarters, which are blocks or larger.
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

    /// Visits the blocks of the square of `level` at `corner`, given its quarters and those above.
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
        let meets =
            |start: i128, min: i64, max: i64| start <= max.into() && start + half > min.into();
        let uppers = [above[2], above[3], quarters[0], quarters[1]];
        for (index, (above, square)) in (0..).zip(uppers.into_iter().zip(quarters)) {
            let [x, y] = [corner[0] + (index & 1) * half, corner[1] + (index >> 1) * half];
            let has_cells = square != EMPTY || self.may_touch_bottom(above);
            let (min, max) = (area.min(), area.max());
            if !has_cells || !meets(x, min.x, max.x) || !meets(y, min.y, max.y) {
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

impl Squares for Quadtree {
    fn quarters(&self, id: NodeId) -> [NodeId; 4] {
        self.nodes.children(id)
    }

    fn may_touch_bottom(&self, id: NodeId) -> bool {
        self.nodes.touches_bottom[id as usize]
    }

    fn paint_block(&self, id: NodeId, rows: &mut [u64]) {
        self.paint(id, BLOCK_LEVEL, 0, rows);
    }
}

impl Quadtree {
    /// Draws a square into its rows, `left` cells from their start.
    pub(crate) fn paint(&self, id: NodeId, level: u32, left: usize, rows: &mut [u64]) {
        if level == LEAF_LEVEL {
            let bytes = self.nodes.bits(id).to_le_bytes();
            rows.iter_mut().zip(bytes).for_each(|(row, byte)| *row |= u64::from(byte) << left);
        } else if id != EMPTY {
            let half = 1 << (level - 1);
            for (index, child) in self.nodes.children(id).into_iter().enumerate() {
                let rows = &mut rows[index / 2 * half..][..half];
                self.paint(child, level - 1, left + index % 2 * half, rows);
            }
        }
    }
}
