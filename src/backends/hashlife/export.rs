//! Two ways to read the current generation: as a macrocell's tree, or as a list of blocks.

use ahash::AHashMap;

use super::evolve::{BASE_LEVEL, Root};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, row};
use super::store::{EMPTY, Id, Store};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;
use crate::life::quadtree::{self, NodeId, Nodes, Quadtree, Squares};
use crate::life::{Area, Cells, Visit};

/// A copy that can be counted, drawn and written at any size.
pub fn export(store: &Store, root: Root, memory: MemoryLimit) -> Result<Quadtree> {
    let mut nodes = Nodes::new(memory);
    let mut copies: AHashMap<Id, NodeId> = AHashMap::from([(EMPTY, quadtree::EMPTY)]);
    // A stack of its own, because the tree may be deeper than the thread's allows.
    let mut waiting = vec![(root.id, root.level)];
    while let Some(&(id, level)) = waiting.last() {
        let copy = if let Some(&copy) = copies.get(&id) {
            copy
        } else if level == LEAF_LEVEL {
            let leaf = store.leaf(id);
            let rows: [u64; LEAF_SIDE] = std::array::from_fn(|y| row(&leaf, y).into());
            nodes.square_of(level, 0, &rows)?
        } else {
            let quarters = store.quarters(id);
            if let Some(&missing) = quarters.iter().find(|id| !copies.contains_key(id)) {
                waiting.push((missing, level - 1));
                continue;
            }
            nodes.join(level, quarters.map(|id| copies[&id]))?
        };
        copies.insert(id, copy);
        waiting.pop();
    }
    Quadtree::new(nodes, copies[&root.id], root.level)
}

/// The cells as they lie in the store. Reading them takes no memory, and time for every block.
pub struct Listed<'a> {
    store: &'a Store,
    root: Root,
}

impl<'a> Listed<'a> {
    /// `None` if there could be too many blocks to list.
    pub fn new(store: &'a Store, root: Root) -> Option<Self> {
        /// Some minutes' worth.
        const MOST_BLOCKS: usize = 1 << 28;
        let listed = Self { store, root };
        let mut layer = AHashMap::from([(root.id, 1_usize)]);
        for _ in BASE_LEVEL..root.level.min(64) {
            let mut below = AHashMap::new();
            for (id, copies) in layer {
                for quarter in store.quarters(id).into_iter().filter(|&id| id != EMPTY) {
                    *below.entry(quarter).or_default() += copies;
                }
            }
            layer = (below.values().sum::<usize>() <= MOST_BLOCKS).then_some(below)?;
        }
        (BASE_LEVEL + 1..64).contains(&root.level).then_some(listed)
    }
}

impl Squares for Store {
    fn quarters(&self, id: Id) -> [Id; 4] {
        Store::quarters(self, id)
    }

    fn may_touch_bottom(&self, id: Id) -> bool {
        id != EMPTY
    }

    fn paint_block(&self, id: Id, rows: &mut [u64]) {
        for (quarter, id) in self.quarters(id).into_iter().enumerate() {
            let leaf = self.leaf(id);
            for (y, word) in rows[quarter / 2 * LEAF_SIDE..][..LEAF_SIDE].iter_mut().enumerate() {
                *word |= u64::from(row(&leaf, y)) << (quarter % 2 * LEAF_SIDE);
            }
        }
    }
}

impl Cells for Listed<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.store.expand(self.store.quarters(self.root.id), self.root.level, area, visit)
    }
}
