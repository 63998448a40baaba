//! The density of a tree, in time that depends on the squares asked for and not on the cells.
//!
//! The tree lies one row lower than the squares of a [`Density`] do. So a square's last row is
//! counted apart from the rest, and goes to the square below.

use ahash::AHashMap;

use super::expand::{BLOCK_LEVEL, VIEW_LEVEL};
use super::{EMPTY, NodeId, Squares};
use crate::common::error::Result;
use crate::life::{Area, Cell, Density};

/// The live cells of a square.
#[derive(Clone, Copy, Default)]
struct Weight {
    above_last_row: u128,
    last_row: u64,
}

/// The squares of one tree that have been counted. It is good until they are renumbered.
#[derive(Default)]
pub(crate) struct Weights(AHashMap<NodeId, Weight>);

impl Weights {
    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * (size_of::<(NodeId, Weight)>() + 1)) as u64
    }

    /// The live cells of a square that is a block or larger, unless it has 2^128 places or more.
    pub fn population(&mut self, tree: &impl Squares, id: NodeId, level: u32) -> Option<u128> {
        let weight = (BLOCK_LEVEL..64).contains(&level).then(|| self.weigh(tree, id, level))?;
        Some(weight.above_last_row + u128::from(weight.last_row))
    }

    /// The density of the centred square that has these quarters, which are blocks or larger.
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

    /// Counts the square of `level` that has these quarters and this top-left cell.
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
            let Weight { above_last_row, last_row } = self.weigh(tree, id, level - 1);
            for (y, count) in [(y, above_last_row as f64), (y + side - 1, last_row as f64)] {
                if let Ok(y) = y.try_into() {
                    density.add(Cell::new(x as i64, y), count);
                }
            }
        }
    }

    fn weigh(&mut self, tree: &impl Squares, id: NodeId, level: u32) -> Weight {
        if id == EMPTY {
            return Weight::default();
        }
        if let Some(&known) = self.0.get(&id) {
            return known;
        }
        let weight = if level == BLOCK_LEVEL {
            let mut rows = [0; 64];
            tree.paint_block(id, &mut rows);
            let above: u32 = rows[..63].iter().map(|row| row.count_ones()).sum();
            Weight { above_last_row: above.into(), last_row: rows[63].count_ones().into() }
        } else {
            let parts = tree.quarters(id).map(|id| self.weigh(tree, id, level - 1));
            let above: u128 = parts.iter().map(|part| part.above_last_row).sum();
            let [nw, ne, sw, se] = parts.map(|part| part.last_row);
            Weight { above_last_row: above + u128::from(nw + ne), last_row: sw + se }
        };
        self.0.insert(id, weight);
        weight
    }
}

fn meets([x, y]: [i128; 2], side: i128, area: Area) -> bool {
    let along = |start: i128, min: i64, max: i64| start <= max.into() && start + side > min.into();
    along(x, area.min().x, area.max().x) && along(y, area.min().y, area.max().y)
}
