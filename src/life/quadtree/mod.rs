//! Cells as a quadtree whose equal squares are shared, as a macrocell file holds them.
//!
//! A few lines can describe 10^30 cells, so everything but the listing of cells is worked out on
//! the tree. As in Golly, the root is centred with y off by one: its south-east quarter starts at
//! (0, 1).

mod build;
mod expand;
mod measure;
mod nodes;
mod weigh;

pub(crate) use expand::Squares;
pub(crate) use nodes::{EMPTY, LEAF_LEVEL, MOST_LEVELS, NodeId, Nodes, Square};
pub(crate) use weigh::Weights;

use super::{Area, Cells, Count, Density, Outline, Summary, Visit};
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};

/// A square of side 2^`level`, centred on the origin.
pub struct Quadtree {
    nodes: Nodes,
    root: NodeId,
    /// Above that of a leaf, so that the root has quarters.
    level: u32,
    /// The quarters of the centred square of level [`expand::VIEW_LEVEL`].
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
        let view = nodes.centred(nodes.children(root), level, expand::VIEW_LEVEL)?;
        Ok(Self { nodes, root, level, view })
    }

    /// The squares under the root, children first and the root last. Here a child is a number in
    /// this list, counted from 1.
    pub(crate) fn numbered_squares(&self) -> impl Iterator<Item = Square> + '_ {
        let mut numbers = vec![0; self.root as usize + 1];
        let used = self.nodes.under(self.root);
        (1..).zip((1..=self.root).filter(move |&id| used[id as usize])).map(move |(number, id)| {
            numbers[id as usize] = number;
            match self.nodes.square(id) {
                Square::Branch { level, children } => {
                    Square::Branch { level, children: children.map(|id| numbers[id as usize]) }
                }
                leaf => leaf,
            }
        })
    }

    pub(crate) fn level(&self) -> u32 {
        self.level
    }

    /// The id, level and quarters of each branch under the root, children first and the root last.
    pub(crate) fn branches(&self) -> impl Iterator<Item = (NodeId, u32, [NodeId; 4])> + '_ {
        let used = self.nodes.under(self.root);
        (1..=self.root).filter_map(move |id| match self.nodes.square(id) {
            Square::Branch { level, children } if used[id as usize] => Some((id, level, children)),
            _ => None,
        })
    }

    /// The bounds, or an error if some cell is beyond the coordinates that a block can name.
    fn hull(&self) -> Result<Option<Area>> {
        let beyond = || Error::limit("the pattern reaches past the limit of 64-bit coordinates");
        self.bounds().map(|bounds| bounds.to_area().ok_or_else(beyond)).transpose()
    }
}

impl Cells for Quadtree {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        if area == Area::EVERYWHERE {
            self.hull()?;
        }
        self.expand(self.view, expand::VIEW_LEVEL, area, visit)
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
        Weights::default().density(self, self.view, expand::VIEW_LEVEL, Density::new(area, scale)?)
    }

    fn bytes_held(&self) -> u64 {
        self.nodes.bytes()
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        Some(self)
    }
}
