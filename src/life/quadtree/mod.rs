//! Cells as a quadtree whose equal squares are shared, as a macrocell file holds them.
//!
//! A few lines of such a file can describe 10^30 cells. So the population, the bounds, the digest
//! and the density are worked out on the tree, in time that depends on its number of nodes and not
//! on the number of cells.
//!
//! A square of *level* k has a side of 2^k cells. As in Golly, the root is centred with y off by
//! one: its south-east quarter starts at (0, 1).

mod nodes;
mod squares;

use std::collections::BTreeMap;

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};

pub(crate) use nodes::{
    EMPTY, LEAF_LEVEL, MAX_LEVELS, NodeId, Nodes, Square, Tree, TreeBuilder, too_many_nodes,
};
pub(crate) use squares::{BLOCK_LEVEL, PopulationCache, Squares};

use super::digest::Shift;
use super::{
    Area, Block, Bounds, Cell, Cells, Coordinate, Count, Density, Digest, Outline, Summary, Visit,
};
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use squares::VIEW_LEVEL;

/// A square of side 2^`level`, centred on the origin.
pub struct Quadtree {
    nodes: Nodes,
    root: NodeId,
    /// The level of the root. It is above that of a leaf, so that the root has quarters.
    level: u32,
    /// The root, cropped or padded to level [`VIEW_LEVEL`], as its four quarters. It holds all the
    /// cells that have 64-bit coordinates.
    view: [NodeId; 4],
}

impl Quadtree {
    pub(crate) fn new(mut nodes: Nodes, mut root: NodeId, mut level: u32) -> Result<Self> {
        if level <= LEAF_LEVEL {
            let (mut quarters, margin) = ([0; 4], 8 - (1 << level) / 2);
            for bit in set_bits(nodes.bits(root)) {
                let (x, y) = (bit % 8 + margin, bit / 8 + margin);
                quarters[(y / 8 * 2 + x / 8) as usize] |= 1 << (y % 8 * 8 + x % 8);
            }
            let [nw, ne, sw, se] = quarters.map(|bits| nodes.leaf(bits));
            level = LEAF_LEVEL + 1;
            root = nodes.join(level, [nw?, ne?, sw?, se?])?;
        }
        let view = nodes.centred(nodes.children(root), level, VIEW_LEVEL)?;
        Ok(Self { nodes, root, level, view })
    }

    /// The ids of the squares under the root, children first and the root last.
    fn ids(&self) -> impl Iterator<Item = NodeId> {
        let used = self.nodes.under(self.root);
        (1..=self.root).filter(move |&id| used[id as usize])
    }

    pub(crate) fn level(&self) -> u32 {
        self.level
    }

    /// The id, level and quarters of each branch under the root, children first and the root last.
    pub(crate) fn branches(&self) -> impl Iterator<Item = (NodeId, u32, [NodeId; 4])> + '_ {
        self.ids().filter_map(|id| match self.nodes.square(id) {
            Square::Branch { level, children } => Some((id, level, children)),
            Square::Leaf(_) => None,
        })
    }

    /// The bounding box, or an error if a cell lies beyond 64-bit coordinates.
    fn hull(&self) -> Result<Option<Area>> {
        let beyond = || Error::limit("the pattern reaches past the limit of 64-bit coordinates");
        self.bounds().map(|bounds| bounds.to_area().ok_or_else(beyond)).transpose()
    }
}

impl Tree for Quadtree {
    fn copy_to(&self, builder: &mut dyn TreeBuilder) -> Result<NodeId> {
        let mut copies = vec![EMPTY; self.root as usize + 1];
        for id in self.ids() {
            copies[id as usize] = match self.nodes.square(id) {
                Square::Leaf(bits) => builder.leaf(bits)?,
                Square::Branch { level, children } => {
                    builder.branch(level, children.map(|id| copies[id as usize]))?
                }
            };
        }
        Ok(copies[self.root as usize])
    }
}

impl Cells for Quadtree {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        if area == Area::EVERYWHERE {
            self.hull()?;
        }
        self.expand(self.view, VIEW_LEVEL, area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.count_cells()
    }

    fn summary(&self) -> Result<Summary> {
        Ok(Summary {
            population: self.count_cells()?,
            bounds: self.bounds(),
            digest: self.digest(),
        })
    }

    fn outline(&self) -> Result<Outline> {
        let (hull, population) = (self.hull()?, self.count_cells()?.to_u64().unwrap_or(u64::MAX));
        Ok(Outline { hull, population, blocks: self.estimate_blocks() })
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        PopulationCache::default().density(self, self.view, VIEW_LEVEL, Density::new(area, scale)?)
    }

    fn bytes_held(&self) -> u64 {
        self.nodes.bytes()
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        Some(self)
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

/// The squares of one level, by row and column. The map is sorted, so that a pattern always gives
/// the same file.
type Layer = BTreeMap<[i64; 2], NodeId>;

impl Quadtree {
    /// Builds the tree of `cells`, which must all lie in the plane z = 0.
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

/// Joins the squares of `layer`, four at a time, into the squares of `level`.
fn parents(nodes: &mut Nodes, level: u32, layer: &Layer) -> Result<Layer> {
    let mut siblings = BTreeMap::<[i64; 2], [NodeId; 4]>::new();
    for (&[row, column], &id) in layer {
        let index = (row & 1) * 2 + (column & 1);
        siblings.entry([row >> 1, column >> 1]).or_default()[index as usize] = id;
    }
    siblings.into_iter().map(|(at, children)| Ok((at, nodes.join(level, children)?))).collect()
}

/// A part of a square: its least and greatest x, and then y, counted from the square's corner.
type Window = [[i128; 2]; 2];

impl Quadtree {
    /// Counts the live cells. A square of level k holds up to 4^k cells, so the counts can be very
    /// long numbers, and each is dropped after its last use.
    fn count_cells(&self) -> Result<Count> {
        let mut last_use = vec![EMPTY; self.root as usize + 1];
        for id in 0..=self.root {
            self.nodes.children(id).into_iter().for_each(|child| last_use[child as usize] = id);
        }
        let memory = self.nodes.memory.less(self.nodes.bytes());
        let (mut counts, mut bits_held) = (Vec::<BigUint>::with_capacity(last_use.len()), 0);
        for id in 0..=self.root {
            let count: BigUint = match self.nodes.square(id) {
                Square::Leaf(bits) => bits.count_ones().into(),
                Square::Branch { children, .. } => {
                    children.iter().map(|&child| &counts[child as usize]).sum()
                }
            };
            // The memory estimate for a node covers a count of under 128 bits. A longer count may
            // occupy twice its length.
            bits_held += count.bits() & !127;
            memory.check((bits_held / 4).into(), "counting the cells")?;
            counts.push(count);
            for child in self.nodes.children(id).map(|child| child as usize) {
                if last_use[child] == id {
                    bits_held -= std::mem::take(&mut counts[child]).bits() & !127;
                }
            }
        }
        Ok(Count(counts.swap_remove(self.root as usize)))
    }

    /// Estimates the number of blocks by counting the squares of a block's size that have cells. It
    /// is not exact, because blocks lie one row off from those squares.
    fn estimate_blocks(&self) -> u64 {
        self.nodes.fold(self.root, |square, counts: &[u64]| match square {
            Square::Branch { level, children } if level > BLOCK_LEVEL => {
                children.iter().fold(0, |sum, &id| counts[id as usize].saturating_add(sum))
            }
            _ => (square != Square::Leaf(0)).into(),
        })
    }

    /// Estimates the number of blocks that have to be read to list the cells of `area`.
    pub(crate) fn estimate_blocks_in(&self, area: Area) -> u128 {
        let half = 1 << (VIEW_LEVEL - 1);
        let [min, max] = [area.min(), area.max()];
        // A block's first row is in the square above.
        let top = i128::from(Block::corner_of(min).y) - 1;
        let window = [[min.x.into(), max.x.into()], [top, max.y.into()]]
            .map(|ends: [i128; 2]| ends.map(|at| at + half));
        self.squares_in(self.view, VIEW_LEVEL, window, &mut AHashMap::new())
    }

    /// Counts the non-empty squares of a block's size that overlap `window`. Along an edge of the
    /// window many equal squares are cut in the same way, so the results are cached in `known`.
    fn squares_in(
        &self,
        quarters: [NodeId; 4],
        level: u32,
        window: Window,
        known: &mut AHashMap<(NodeId, Window), u128>,
    ) -> u128 {
        let half = 1 << (level - 1);
        let mut total = 0;
        for (index, id) in (0..).zip(quarters).filter(|&(_, id)| id != EMPTY) {
            let window = [0, 1].map(|axis| {
                let [min, max] = window[axis].map(|at| at - (index >> axis & 1) * half);
                [min.max(0), max.min(half - 1)]
            });
            total += match known.get(&(id, window)) {
                _ if window.iter().any(|[min, max]| min > max) => 0,
                _ if level - 1 == BLOCK_LEVEL => 1,
                Some(&count) => count,
                None => {
                    let count = self.squares_in(self.nodes.children(id), level - 1, window, known);
                    *known.entry((id, window)).or_insert(count)
                }
            };
        }
        total
    }

    fn digest(&self) -> Digest {
        // `halves[k - 1]` moves a digest right or down by half the side of level k.
        let doubled = |shifts: &[Shift; 2]| Some(shifts.map(|shift| shift.then(shift)));
        let steps = std::iter::successors(Some([Shift::along(0, 1), Shift::along(1, 1)]), doubled);
        let halves: Vec<_> = steps.take(self.level as usize).collect();
        let from_corner = self.nodes.fold(self.root, |square, digests: &[Digest]| match square {
            Square::Leaf(bits) => Digest::of_rows(&bits.to_le_bytes().map(u64::from)),
            Square::Branch { level, .. } if level > self.level => Digest::default(),
            Square::Branch { level, children } => {
                let [right, down] = halves[level as usize - 1];
                let [nw, ne, sw, se] = children.map(|id| digests[id as usize]);
                nw + ne.moved(right) + (sw + se.moved(right)).moved(down)
            }
        });
        let back = Shift::along(0, -1).then(Shift::along(1, -1));
        let to_corner = (1..self.level).fold(back, |shift, _| shift.then(shift));
        from_corner.moved(to_corner.then(Shift::along(1, 1)))
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let corner =
            |side| [self.edge(0, side), self.edge(1, side) + 1, BigInt::ZERO].map(Coordinate);
        (self.root != EMPTY).then(|| Bounds { min: corner(0), max: corner(1) })
    }

    /// The least (`side` 0) or greatest (`side` 1) coordinate along `axis`, from the centre.
    ///
    /// It descends level by level, keeping the squares in which the outermost cell could lie. Each
    /// level gives one binary digit of the coordinate.
    fn edge(&self, axis: usize, side: usize) -> BigInt {
        let half_of = |squares: &[NodeId], half: usize| {
            let quarters =
                squares.iter().flat_map(|&id| self.nodes.children(id).into_iter().enumerate());
            let wanted = quarters.filter(|&(index, id)| index >> axis & 1 == half && id != EMPTY);
            let mut ids: Vec<NodeId> = wanted.map(|(_, id)| id).collect();
            ids.sort_unstable();
            ids.dedup();
            ids
        };
        let (mut squares, mut offset) = (vec![self.root], BigUint::ZERO);
        for level in (LEAF_LEVEL..self.level).rev() {
            let outer = half_of(&squares, side);
            let half = if outer.is_empty() { 1 - side } else { side };
            squares = if outer.is_empty() { half_of(&squares, half) } else { outer };
            offset.set_bit(level.into(), half == 1);
        }
        let bits = squares.iter().fold(0, |bits, &id| bits | self.nodes.bits(id));
        let places = set_bits(bits).map(|bit| bit >> (3 * axis) & 7);
        let place = if side == 0 { places.min() } else { places.max() };
        BigInt::from(offset + place.unwrap_or(0)) - (BigInt::from(1) << (self.level - 1))
    }
}
