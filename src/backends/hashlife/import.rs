//! Builds the tree from a macrocell's tree, or from any other cells.
//!
//! It lies where a macrocell's does, one row below the blocks, so that those need no moving.

use ahash::AHashMap;

use super::evolve::{BASE_LEVEL, Root};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf, add_row};
use super::store::{Claims, EMPTY, Id, Quarters, Store};
use super::table::Full;
use crate::common::error::Result;
use crate::common::memory::{MemoryLimit, return_freed_memory};
use crate::life::quadtree::{NodeId, Quadtree};
use crate::life::{Area, Cells};

/// The squares of one level, by column and row.
type Layer<T> = AHashMap<[i64; 2], T>;

/// A leaf in a map that has just grown.
const BYTES_PER_WAITING_LEAF: u64 = 3 * size_of::<([i64; 2], Leaf)>() as u64;

pub fn import(cells: &dyn Cells, memory: MemoryLimit) -> Result<(Store, Root)> {
    let mut builder = Builder { store: Store::new(memory)?, claims: Claims::default(), memory };
    let root = match cells.as_quadtree() {
        Some(tree) if tree.level() > BASE_LEVEL => builder.copy(tree)?,
        _ => builder.assemble(cells)?,
    };
    Ok((builder.store, root))
}

struct Builder {
    store: Store,
    claims: Claims,
    memory: MemoryLimit,
}

impl Builder {
    fn add(&mut self, add: impl Fn(&Store, &mut Claims) -> Result<Id, Full>) -> Result<Id> {
        loop {
            match add(&self.store, &mut self.claims) {
                Ok(id) => return Ok(id),
                Err(Full) => self.store.grow(self.memory)?,
            }
            self.claims = Claims::default();
        }
    }

    fn leaf(&mut self, leaf: Leaf) -> Result<Id> {
        self.add(|store, claims| store.add_leaves(&[leaf], claims).map(|[id]| id))
    }

    fn join(&mut self, quarters: Quarters) -> Result<Id> {
        self.add(|store, claims| store.join(quarters, claims))
    }

    fn copy(&mut self, tree: &Quadtree) -> Result<Root> {
        let mut ids: AHashMap<NodeId, Id> = AHashMap::new();
        let mut root = Root { id: EMPTY, level: tree.level() };
        for (node, level, children) in tree.branches().filter(|&(_, level, _)| level >= LEAF_LEVEL)
        {
            root.id = if level == LEAF_LEVEL {
                let (mut rows, mut leaf) = ([0; LEAF_SIDE], Leaf::default());
                tree.paint(node, level, 0, &mut rows);
                (0..LEAF_SIDE).for_each(|y| add_row(&mut leaf, y, rows[y] as u32));
                self.leaf(leaf)?
            } else {
                self.join(children.map(|child| ids.get(&child).copied().unwrap_or(EMPTY)))?
            };
            ids.insert(node, root.id);
        }
        Ok(root)
    }

    fn assemble(&mut self, cells: &dyn Cells) -> Result<Root> {
        let check = |leaves: u128| {
            self.memory.check(leaves * u128::from(BYTES_PER_WAITING_LEAF), "the tree")
        };
        check(cells.outline()?.blocks.into())?;
        let mut leaves = Layer::<Leaf>::new();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            let (column, top) = (block.corner().x >> LEAF_LEVEL, block.corner().y >> LEAF_LEVEL);
            let (first, rest) = block.rows().split_at(1);
            let (upper, lower) = rest.split_at(LEAF_SIDE);
            for (row, start, rows) in
                [(top - 1, LEAF_SIDE - 1, first), (top, 0, upper), (top + 1, 0, lower)]
            {
                for half in 0..2 {
                    let rows = rows.iter().map(|&row| (row >> (32 * half)) as u32);
                    if rows.clone().any(|row| row != 0) {
                        let leaf = leaves.entry([column + half, row]).or_default();
                        (start..).zip(rows).for_each(|(y, row)| add_row(leaf, y, row));
                    }
                }
            }
            check(leaves.len() as u128)
        })?;
        let waiting = leaves.len() as u64 * BYTES_PER_WAITING_LEAF;
        return_freed_memory(waiting);
        self.memory = self.memory.less(waiting);

        let ids = leaves.into_iter().map(|(at, leaf)| Ok((at, self.leaf(leaf)?)));
        let mut layer: Layer<Id> = ids.collect::<Result<_>>()?;
        let mut level = BASE_LEVEL;
        while layer.keys().flatten().any(|index| !(-1..=0).contains(index)) {
            let mut families = Layer::<Quarters>::new();
            for ([column, row], id) in layer {
                let quarter = (2 * (row & 1) + (column & 1)) as usize;
                families.entry([column >> 1, row >> 1]).or_default()[quarter] = id;
            }
            let parents = families.into_iter().map(|(at, family)| Ok((at, self.join(family)?)));
            layer = parents.collect::<Result<_>>()?;
            level += 1;
        }
        let around_origin = [[-1, -1], [0, -1], [-1, 0], [0, 0]];
        let quarters = around_origin.map(|at| layer.get(&at).copied().unwrap_or(EMPTY));
        Ok(Root { id: self.join(quarters)?, level })
    }
}
