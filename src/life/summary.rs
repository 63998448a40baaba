//! The population, bounds and digest by which two sets of cells are compared.

use super::{Area, Block, Cell, Coordinate, Count, Digest};

/// The population, bounds and digest of a set of cells. Two sets are taken to be equal when all
/// three agree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Summary {
    /// The number of live cells.
    pub population: Count,
    /// The bounding box of the live cells, or `None` if there are none.
    pub bounds: Option<Bounds>,
    /// A hash of the positions of the live cells.
    pub digest: Digest,
}

impl Summary {
    /// The summary of two sets that have no cell in common.
    pub(crate) fn merged(self, other: Self) -> Self {
        let bounds = [self.bounds, other.bounds].into_iter().flatten().reduce(|a, b| Bounds {
            min: [0, 1, 2].map(|axis| (&a.min[axis]).min(&b.min[axis]).clone()),
            max: [0, 1, 2].map(|axis| (&a.max[axis]).max(&b.max[axis]).clone()),
        });
        let population = &self.population + &other.population;
        Self { population, bounds, digest: self.digest + other.digest }
    }
}

/// Adds up a [`Summary`] one block at a time, in 64-bit arithmetic.
#[derive(Default)]
pub(crate) struct SummaryBuilder {
    population: u64,
    bounds: Option<Area>,
    digest: Digest,
}

impl SummaryBuilder {
    pub fn add(&mut self, block: &Block) {
        self.add_moved(block, Cell::default());
    }

    /// Adds the cells of `block` as if they were moved by the offset `by`.
    pub fn add_moved(&mut self, block: &Block, by: Cell) {
        if let Some(bounds) = block.bounds() {
            Area::new(bounds.min().plus(by), bounds.max().plus(by)).add_to(&mut self.bounds);
            self.population += u64::from(block.population());
            self.digest = self.digest + Digest::of_block(block).translated(by);
        }
    }
}

impl From<SummaryBuilder> for Summary {
    fn from(SummaryBuilder { population, bounds, digest }: SummaryBuilder) -> Self {
        Self { population: population.into(), bounds: bounds.map(Bounds::from), digest }
    }
}

/// A bounding box that is exact at any size. Both corners are inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: [Coordinate; 3],
    /// The greatest x, y and z.
    pub max: [Coordinate; 3],
}

impl Bounds {
    /// The width, height and depth in cells.
    pub fn size(&self) -> [Count; 3] {
        [0, 1, 2].map(|axis| Count((&self.max[axis].0 - &self.min[axis].0).magnitude() + 1u8))
    }

    /// The same box, if its corners fit 64 bits.
    pub fn to_area(&self) -> Option<Area> {
        let cell = |[x, y, z]: &[Coordinate; 3]| {
            Some(Cell { x: x.to_i64()?, y: y.to_i64()?, z: z.to_i64()? })
        };
        Some(Area::new(cell(&self.min)?, cell(&self.max)?))
    }
}

impl From<Area> for Bounds {
    fn from(area: Area) -> Self {
        let corner = |cell: Cell| cell.to_array().map(Coordinate::from);
        Self { min: corner(area.min()), max: corner(area.max()) }
    }
}
