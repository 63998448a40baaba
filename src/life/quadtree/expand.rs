//! From a quadtree to blocks.
//!
//! The tree lies one row lower than the blocks do, so a block is the last row of one square and
//! the first 63 rows of the square below it. The walk therefore carries each square's upper
//! neighbour along.

use super::{EMPTY, LEAF_LEVEL, NodeId, Quadtree};
use crate::error::Result;
use crate::life::{Area, Block, Cell, Visit};

pub(super) const BLOCK_LEVEL: u32 = 6;

/// A centred square of this level holds all 64-bit coordinates and the row above them.
pub(super) const VIEW_LEVEL: u32 = 65;

impl Quadtree {
    pub(super) fn expand(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        if !area.zs().contains(&0) {
            return Ok(());
        }
        let corner = [-(1 << (VIEW_LEVEL - 1)); 2];
        self.walk([EMPTY; 4], self.view, VIEW_LEVEL, corner, area, visit)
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
            let has_cells = square != EMPTY || self.nodes.touches_bottom[above as usize];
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
                let [above, quarters] = [above, square].map(|id| self.nodes.children(id));
                self.walk(above, quarters, level - 1, [x, y], area, visit)?;
            }
        }
        Ok(())
    }

    fn block(&self, above: NodeId, square: NodeId, corner: Cell) -> Block {
        let mut rows = [0; 128];
        if self.nodes.touches_bottom[above as usize] {
            self.paint(above, BLOCK_LEVEL, 0, &mut rows[..64]);
        }
        self.paint(square, BLOCK_LEVEL, 0, &mut rows[64..]);
        let mut block = Block::covering(corner);
        block.rows_mut().copy_from_slice(&rows[63..127]);
        block
    }

    /// Draws a square into its rows, `left` cells from their start.
    fn paint(&self, id: NodeId, level: u32, left: usize, rows: &mut [u64]) {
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
