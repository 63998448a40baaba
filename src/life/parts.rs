//! Cells in parts, so that threads, files or machines can each take one.

use rayon::prelude::*;

use super::{Area, Bounds, Cells, Pattern, Summary, Topology, Visit};
use crate::common::error::Result;

impl Area {
    /// Slice `index` of `count` that are nearly equal, along `axis`. It is `None` if it is empty.
    pub(crate) fn slice(self, axis: usize, index: usize, count: usize) -> Option<Self> {
        let (mut min, mut max) = (self.min().to_array(), self.max().to_array());
        let [start, end] = [index, index + 1].map(|cut| {
            i128::from(min[axis]) + (self.size()[axis] * cut as u128 / count as u128) as i128
        });
        (min[axis], max[axis]) = (start as i64, (end - 1) as i64);
        (start < end).then(|| Self::new(min, max))
    }
}

impl Topology {
    /// Part `index` of `count`: some rows of a finite 2D grid, or some planes of a 3D one.
    pub(crate) fn slab(&self, index: usize, count: usize) -> Option<Area> {
        self.area().slice(self.sides().len() - 1, index, count).filter(|_| self.is_finite())
    }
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

/// Those of some cells that lie in an area.
pub(crate) struct Clipped<'a>(pub &'a dyn Cells, pub Area);

impl Cells for Clipped<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.1) else { return Ok(()) };
        self.0.blocks(area, &mut |block| {
            if area.encloses(block.area()) {
                return visit(block);
            }
            let block = block.clipped(area);
            if block.is_empty() { Ok(()) } else { visit(&block) }
        })
    }
}

/// Implements [`Cells::summary`] in parallel, over `count` slices of the rows of `whole`.
pub(crate) fn summary_in_slices(cells: &dyn Cells, whole: Area, count: usize) -> Result<Summary> {
    let slices = (0..count).into_par_iter().filter_map(|at| whole.slice(1, at, count));
    let summaries = slices.map(|slice| Clipped(cells, slice).summary());
    summaries.try_reduce(Summary::default, |a, b| Ok(a.merged(b)))
}

/// Implements [`Cells::blocks`] for parts that divide `whole` among them. A block that lies across
/// two parts is put together, so that it comes once.
pub(crate) fn join_blocks<'a>(
    parts: impl IntoIterator<Item = Clipped<'a>>,
    whole: Area,
    area: Area,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let mut shared = Pattern::new();
    for part in parts {
        part.blocks(area, &mut |block| {
            if block.area().intersection(whole).is_none_or(|inside| part.1.encloses(inside)) {
                return visit(block);
            }
            shared.insert_block(block);
            Ok(())
        })?;
    }
    shared.blocks(area, visit)
}
