//! From blocks to a quadtree.

use std::collections::BTreeMap;

use super::expand::BLOCK_LEVEL;
use super::{EMPTY, LEAF_LEVEL, NodeId, Nodes, Quadtree};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block, Cell, Cells};

/// The squares of one level, by row and column. Their order fixes that of the file.
type Layer = BTreeMap<[i64; 2], NodeId>;

impl Quadtree {
    /// The tree of cells that lie in the plane z = 0.
    pub(crate) fn of(cells: &dyn Cells, memory: MemoryLimit) -> Result<Self> {
        let pattern = cells.snapshot(Area::EVERYWHERE, memory)?;
        if pattern.bounds().is_some_and(|bounds| bounds.zs() != (0..=0)) {
            return Err(Error::invalid("some cells are off the plane z = 0"));
        }
        let mut nodes = Nodes::new(memory.less(cells.bytes_held() + pattern.bytes_held()));

        // The tree lies one row lower, so a block's first row belongs to the square above.
        let mut layer = Layer::new();
        for Cell { x, y, .. } in pattern.corners() {
            layer.extend([([(y >> 6) - 1, x >> 6], EMPTY), ([y >> 6, x >> 6], EMPTY)]);
        }
        for (&[row, column], id) in &mut layer {
            let block = |row: i64| pattern.block(Cell::new(column << 6, row.checked_mul(64)?));
            let [upper, lower] = [row, row + 1].map(|row| block(row).map_or(&[0; 64], Block::rows));
            let rows: [u64; 64] = std::array::from_fn(|y| *upper.get(y + 1).unwrap_or(&lower[0]));
            *id = nodes.square_of(BLOCK_LEVEL, 0, &rows)?;
        }

        let mut level = BLOCK_LEVEL + 1;
        while layer.keys().flatten().any(|index| !(-1..=0).contains(index)) {
            layer = parents(&mut nodes, level, &layer)?;
            level += 1;
        }
        let quarters = [[-1, -1], [-1, 0], [0, -1], [0, 0]];
        let root =
            nodes.join(level, quarters.map(|at| layer.get(&at).copied().unwrap_or(EMPTY)))?;
        Self::new(nodes, root, level)
    }
}

impl Nodes {
    /// The square that starts `left` cells into `rows`.
    pub fn square_of(&mut self, level: u32, left: usize, rows: &[u64]) -> Result<NodeId> {
        if level == LEAF_LEVEL {
            return self.leaf(u64::from_le_bytes(std::array::from_fn(|y| (rows[y] >> left) as u8)));
        }
        let half = 1 << (level - 1);
        let mut children = [EMPTY; 4];
        for (index, child) in children.iter_mut().enumerate() {
            let rows = &rows[index / 2 * half..][..half];
            *child = self.square_of(level - 1, left + index % 2 * half, rows)?;
        }
        self.join(level, children)
    }
}

fn parents(nodes: &mut Nodes, level: u32, layer: &Layer) -> Result<Layer> {
    let mut families = BTreeMap::<[i64; 2], [NodeId; 4]>::new();
    for (&[row, column], &id) in layer {
        let index = (row & 1) * 2 + (column & 1);
        families.entry([row >> 1, column >> 1]).or_default()[index as usize] = id;
    }
    families.into_iter().map(|(at, children)| Ok((at, nodes.join(level, children)?))).collect()
}
