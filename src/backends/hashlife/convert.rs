//! Converts between the store and the other forms of cells: blocks, and the tree of a macrocell
//! file.
//!
//! The store's squares are aligned as those of a macrocell file are, so such a file loads without
//! any shifting. That grid of squares lies one row below the grid of 64 x 64 blocks.

use ahash::AHashMap;

use super::store::{
    BASE_LEVEL, Claims, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Quarters, Root, Store, add_row,
    row, table_and_number,
};
use super::table::Full;
use crate::common::memory::return_freed_memory;
use crate::life::quadtree::{self, NodeId, Quadtree, Squares, TreeBuilder};
use crate::{Area, Cells, MemoryLimit, Result, Visit};

/// The squares of one level, by column and row.
type Layer<T> = AHashMap<[i64; 2], T>;

/// The bytes that a leaf takes in a hash map, at the moment when the map grows.
const BYTES_PER_WAITING_LEAF: u64 = 3 * size_of::<([i64; 2], Leaf)>() as u64;

/// Builds a store that holds `cells`.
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
    /// Calls `add`, and grows the store until that succeeds.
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

    /// Cuts the blocks of `cells` into leaves, and joins those level by level.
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
            let mut groups = Layer::<Quarters>::new();
            for ([column, row], id) in layer {
                let quarter = (2 * (row & 1) + (column & 1)) as usize;
                groups.entry([column >> 1, row >> 1]).or_default()[quarter] = id;
            }
            let parents = groups.into_iter().map(|(at, group)| Ok((at, self.join(group)?)));
            layer = parents.collect::<Result<_>>()?;
            level += 1;
        }
        let around_origin = [[-1, -1], [0, -1], [-1, 0], [0, 0]];
        let quarters = around_origin.map(|at| layer.get(&at).copied().unwrap_or(EMPTY));
        Ok(Root { id: self.join(quarters)?, level })
    }
}

/// Gives `builder` the squares of `root`, cut down to its smaller leaves, and returns its id for
/// `root`. This takes four bytes for each square of the store.
pub fn export(store: &Store, root: Root, builder: &mut dyn TreeBuilder) -> Result<NodeId> {
    // A square that has not been copied yet has the id of the empty one.
    let mut copies = store.sizes().map(|size| vec![quadtree::EMPTY; size]);
    let copy_of = |copies: &[Vec<NodeId>; 2], id| {
        let [table, number] = table_and_number(id);
        copies[table][number]
    };
    // This uses an explicit stack, because the tree may be too deep for recursion.
    let mut waiting = vec![(root.id, root.level)];
    while let Some(&(id, level)) = waiting.last() {
        let copy = if level == LEAF_LEVEL {
            let leaf = store.leaf(id);
            let rows: [u64; LEAF_SIDE] = std::array::from_fn(|y| row(&leaf, y).into());
            builder.square_of(level, 0, &rows)?
        } else {
            let quarters = store.quarters(id);
            let is_missing = |&id: &Id| id != EMPTY && copy_of(&copies, id) == quadtree::EMPTY;
            if let Some(missing) = quarters.into_iter().find(is_missing) {
                waiting.push((missing, level - 1));
                continue;
            }
            builder.branch(level, quarters.map(|id| copy_of(&copies, id)))?
        };
        let [table, number] = table_and_number(id);
        copies[table][number] = copy;
        waiting.pop();
    }
    Ok(copy_of(&copies, root.id))
}

/// Reads the cells straight from the store. That takes no memory, but it takes time for every
/// block, even where blocks repeat.
pub struct StoredCells<'a> {
    store: &'a Store,
    root: Root,
}

impl<'a> StoredCells<'a> {
    /// Returns `None` if there could be too many blocks to list.
    pub fn new(store: &'a Store, root: Root) -> Option<Self> {
        /// Listing this many blocks takes a few minutes.
        const MAX_BLOCKS: usize = 1 << 28;
        let listed = Self { store, root };
        let mut layer = AHashMap::from([(root.id, 1_usize)]);
        for _ in BASE_LEVEL..root.level.min(64) {
            let mut below = AHashMap::new();
            for (id, copies) in layer {
                for quarter in store.quarters(id).into_iter().filter(|&id| id != EMPTY) {
                    *below.entry(quarter).or_default() += copies;
                }
            }
            layer = (below.values().sum::<usize>() <= MAX_BLOCKS).then_some(below)?;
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

impl Cells for StoredCells<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.store.expand(self.store.quarters(self.root.id), self.root.level, area, visit)
    }
}
