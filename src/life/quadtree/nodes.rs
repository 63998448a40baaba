//! The store of a quadtree's squares.

use ahash::AHashMap;

use crate::common::error::{Error, Result};
use crate::common::memory::{MemoryLimit, return_freed_memory};

/// A square's index in the store. Children come before their parents.
pub type NodeId = u32;

/// The empty square of any level. No other square is empty.
pub(crate) const EMPTY: NodeId = 0;

/// Squares of up to 8 x 8 cells are bitmaps.
pub(crate) const LEAF_LEVEL: u32 = 3;

/// The most levels that a tree may have. The exact population and bounds take time that grows with
/// the square of the level.
pub(crate) const MAX_LEVELS: u32 = 100_000;

/// The memory for a square's entries in the list and in the hash table, just after both have grown.
const BYTES_PER_NODE: u64 = 128;

/// A square of side 2^level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Square {
    /// A byte for each row from the top, with the leftmost cell in its lowest bit.
    Leaf(u64),
    /// The quarters are north-west, north-east, south-west and south-east.
    Branch { level: u32, children: [NodeId; 4] },
}

/// Takes the squares of a tree, children first, and gives each an id.
pub trait TreeBuilder {
    /// Takes a square that is not empty.
    fn add(&mut self, square: Square) -> Result<NodeId>;

    fn leaf(&mut self, bits: u64) -> Result<NodeId> {
        if bits == 0 { Ok(EMPTY) } else { self.add(Square::Leaf(bits)) }
    }

    /// `level` is above that of a leaf.
    fn branch(&mut self, level: u32, children: [NodeId; 4]) -> Result<NodeId> {
        if children == [EMPTY; 4] {
            Ok(EMPTY)
        } else {
            self.add(Square::Branch { level, children })
        }
    }

    /// Builds the square of `level` whose cells are the bits of `rows`, from bit `left` on.
    fn square_of(&mut self, level: u32, left: usize, rows: &[u64]) -> Result<NodeId> {
        if level == LEAF_LEVEL {
            return self.leaf(u64::from_le_bytes(std::array::from_fn(|y| (rows[y] >> left) as u8)));
        }
        let half = 1 << (level - 1);
        let mut children = [EMPTY; 4];
        for (index, child) in children.iter_mut().enumerate() {
            let rows = &rows[index / 2 * half..][..half];
            *child = self.square_of(level - 1, left + index % 2 * half, rows)?;
        }
        self.branch(level, children)
    }
}

/// Cells that are stored as a tree of squares.
pub trait Tree {
    /// Gives `builder` the squares under the root and then the root, and returns the root's id.
    fn copy_to(&self, builder: &mut dyn TreeBuilder) -> Result<NodeId>;
}

pub(crate) fn too_many_nodes() -> Error {
    Error::limit("the tree has reached the limit of 2^32 nodes")
}

/// Holds each distinct square once.
pub(crate) struct Nodes {
    squares: Vec<Square>,
    /// Whether each square has a live cell in its last row.
    pub(super) touches_bottom: Vec<bool>,
    ids: AHashMap<Square, NodeId>,
    pub(super) memory: MemoryLimit,
}

impl TreeBuilder for Nodes {
    fn add(&mut self, square: Square) -> Result<NodeId> {
        if let Some(&id) = self.ids.get(&square) {
            return Ok(id);
        }
        self.memory.check((self.bytes() + BYTES_PER_NODE).into(), "the tree")?;
        let id = NodeId::try_from(self.squares.len()).map_err(|_| too_many_nodes())?;
        let has_to_grow = self.ids.len() == self.ids.capacity();
        self.ids.insert(square, id);
        if has_to_grow {
            return_freed_memory(self.bytes() / 4);
        }
        self.squares.push(square);
        self.touches_bottom.push(match square {
            Square::Leaf(bits) => bits >> 56 != 0,
            Square::Branch { children, .. } => {
                children[2..].iter().any(|&id| self.touches_bottom[id as usize])
            }
        });
        Ok(id)
    }
}

impl Nodes {
    pub fn new(memory: MemoryLimit) -> Self {
        let (squares, touches_bottom) = (vec![Square::Leaf(0)], vec![false]);
        Self { squares, touches_bottom, ids: AHashMap::new(), memory }
    }

    /// The square of `level` that has the given quarters.
    pub fn join(&mut self, level: u32, children: [NodeId; 4]) -> Result<NodeId> {
        if level <= LEAF_LEVEL {
            let ([nw, ne, sw, se], half) = (children.map(|id| self.bits(id)), 1 << (level - 1));
            return self.leaf(nw | ne << half | (sw | se << half) << (8 * half));
        }
        self.branch(level, children)
    }

    pub fn bytes(&self) -> u64 {
        self.squares.len() as u64 * BYTES_PER_NODE
    }

    /// Whether every square above the leaves is a part of `root`.
    pub fn all_lead_to(&self, root: NodeId) -> bool {
        let mut squares = self.squares.iter().zip(self.under(root));
        squares.all(|(square, used)| used || matches!(square, Square::Leaf(_)))
    }

    /// For each square, whether it is a part of `root`.
    pub(super) fn under(&self, root: NodeId) -> Vec<bool> {
        let mut used = vec![false; self.squares.len()];
        used[root as usize] = true;
        for id in (1..=root).rev() {
            if used[id as usize] {
                self.children(id).into_iter().for_each(|child| used[child as usize] = true);
            }
        }
        used
    }

    pub(super) fn square(&self, id: NodeId) -> Square {
        self.squares[id as usize]
    }

    /// The quarters of a branch. Those of a leaf are empty.
    pub(super) fn children(&self, id: NodeId) -> [NodeId; 4] {
        match self.square(id) {
            Square::Branch { children, .. } => children,
            Square::Leaf(_) => [EMPTY; 4],
        }
    }

    /// The cells of a leaf. A branch has none of its own.
    pub(super) fn bits(&self, id: NodeId) -> u64 {
        match self.square(id) {
            Square::Leaf(bits) => bits,
            Square::Branch { .. } => 0,
        }
    }

    /// Crops or pads a square around its centre, from level `from` to level `to`. The square and
    /// the result are both given as their quarters.
    pub(super) fn centred(
        &mut self,
        mut quarters: [NodeId; 4],
        from: u32,
        to: u32,
    ) -> Result<[NodeId; 4]> {
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let inner = 3 - index;
            for _ in to..from {
                *quarter = self.children(*quarter)[inner];
            }
            for level in from..to {
                let mut children = [EMPTY; 4];
                children[inner] = *quarter;
                *quarter = self.join(level, children)?;
            }
        }
        Ok(quarters)
    }

    /// Works out a value for each square from its children's values, and returns that of `root`.
    pub(super) fn fold<T>(&self, root: NodeId, mut value: impl FnMut(Square, &[T]) -> T) -> T {
        let mut values = Vec::with_capacity(root as usize);
        for &square in &self.squares[..root as usize] {
            values.push(value(square, &values));
        }
        value(self.square(root), &values)
    }
}
