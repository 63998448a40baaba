//! Population, bounds and digest, worked out on the store itself. Each square's part is kept, so
//! a later generation costs only its new squares.

use ahash::AHashMap;

use super::evolve::Root;
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, Leaf, row};
use super::store::{EMPTY, Id, Store};
use crate::life::{Area, Block, Cell, Count, Digest, Summary};

/// What a square's cells would come to if its top-left corner were the origin.
#[derive(Clone, Copy)]
struct Part {
    population: u128,
    digest: Digest,
    bounds: Area,
}

/// The squares that have been summed up. It is good until they are renumbered.
#[derive(Default)]
pub struct Summaries(AHashMap<Id, Part>);

impl Summaries {
    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * (size_of::<(Id, Part)>() + 1)) as u64
    }

    /// `None` if the root is empty or 2^64 cells wide, or its parts need more than `room` bytes.
    pub fn summary(&mut self, store: &Store, root: Root, room: u64) -> Option<Summary> {
        if root.id == EMPTY || root.level >= 64 {
            return None;
        }
        let Some(whole) = self.part(store, root.id, root.level, room) else {
            *self = Self::default();
            return None;
        };
        let half = 1 << (root.level - 1);
        let Part { population, digest, bounds } = whole.moved(Cell::new(-half, 1 - half));
        Some(Summary { population: Count(population.into()), bounds: Some(bounds.into()), digest })
    }

    fn part(&mut self, store: &Store, id: Id, level: u32, room: u64) -> Option<Part> {
        if let Some(&known) = self.0.get(&id) {
            return Some(known);
        }
        let part = if level == LEAF_LEVEL {
            Part::of_leaf(&store.leaf(id))?
        } else {
            let (half, mut sum) = (1 << (level - 1), None::<Part>);
            for (index, quarter) in (0..).zip(store.quarters(id)).filter(|&(_, id)| id != EMPTY) {
                let corner = Cell::new((index & 1) * half, (index >> 1) * half);
                let part = self.part(store, quarter, level - 1, room)?.moved(corner);
                sum = Some(sum.map_or(part, |sum| sum.joined(part)));
            }
            sum?
        };
        // While the table grows, it holds the old slots and twice as many new ones.
        let has_room = self.0.len() < self.0.capacity() || 4 * self.bytes() <= room;
        has_room.then(|| *self.0.entry(id).or_insert(part))
    }
}

impl Part {
    fn of_leaf(leaf: &Leaf) -> Option<Self> {
        let mut block = Block::covering(Cell::default());
        (0..LEAF_SIDE).for_each(|y| block.rows_mut()[y] = row(leaf, y).into());
        let (population, digest) = (block.population().into(), Digest::of_rows(block.rows()));
        Some(Self { population, digest, bounds: block.bounds()? })
    }

    fn moved(self, by: Cell) -> Self {
        let bounds = Area::new(self.bounds.min().plus(by), self.bounds.max().plus(by));
        Self { digest: self.digest.translated(by), bounds, ..self }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            digest: self.digest + other.digest,
            bounds: self.bounds.hull(other.bounds),
        }
    }
}
