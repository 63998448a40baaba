//! Population, bounds and digest, in time that depends on the size of the tree alone.

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};

use super::expand::{BLOCK_LEVEL, VIEW_LEVEL};
use super::{EMPTY, LEAF_LEVEL, NodeId, Quadtree, Square};
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::life::digest::Shift;
use crate::life::{Area, Block, Bounds, Coordinate, Count, Digest};

/// The least and greatest x, and then y, counted from a square's corner.
type Part = [[i128; 2]; 2];

impl Quadtree {
    /// A square of level k holds up to 4^k cells, so each count is dropped after its last use.
    pub(super) fn count_cells(&self) -> Result<Count> {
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
            // Short counts are within what a node is reckoned at. Long ones may have twice the room.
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

    /// The squares of a block's size that hold cells. Blocks lie one row off from those.
    pub(super) fn estimate_blocks(&self) -> u64 {
        self.nodes.fold(self.root, |square, counts: &[u64]| match square {
            Square::Branch { level, children } if level > BLOCK_LEVEL => {
                children.iter().fold(0, |sum, &id| counts[id as usize].saturating_add(sum))
            }
            _ => (square != Square::Leaf(0)).into(),
        })
    }

    /// The same for those that are looked at to list the cells of `area`.
    pub(crate) fn estimate_blocks_in(&self, area: Area) -> u128 {
        let half = 1 << (VIEW_LEVEL - 1);
        let [min, max] = [area.min(), area.max()];
        // A block's first row is in the square above.
        let top = i128::from(Block::corner_of(min).y) - 1;
        let part = [[min.x.into(), max.x.into()], [top, max.y.into()]]
            .map(|ends: [i128; 2]| ends.map(|at| at + half));
        self.squares_in(self.view, VIEW_LEVEL, part, &mut AHashMap::new())
    }

    /// Along an edge of the area, many equal squares are cut in the same way, so those are kept.
    fn squares_in(
        &self,
        quarters: [NodeId; 4],
        level: u32,
        part: Part,
        known: &mut AHashMap<(NodeId, Part), u128>,
    ) -> u128 {
        let half = 1 << (level - 1);
        let mut total = 0;
        for (index, id) in (0..).zip(quarters).filter(|&(_, id)| id != EMPTY) {
            let part = [0, 1].map(|axis| {
                let [min, max] = part[axis].map(|at| at - (index >> axis & 1) * half);
                [min.max(0), max.min(half - 1)]
            });
            total += match known.get(&(id, part)) {
                _ if part.iter().any(|[min, max]| min > max) => 0,
                _ if level - 1 == BLOCK_LEVEL => 1,
                Some(&count) => count,
                None => {
                    let count = self.squares_in(self.nodes.children(id), level - 1, part, known);
                    *known.entry((id, part)).or_insert(count)
                }
            };
        }
        total
    }

    pub(super) fn digest(&self) -> Digest {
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
    /// It goes down the levels with the squares that the edge runs through, and each level gives
    /// one binary digit.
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
