//! A band as a piece of a slab.

use super::{Band, Bands, Plan, RowShape};
use crate::backends::Options;
use crate::backends::tiles::slab::{Piece, Source};
use crate::common::error::Result;
use crate::kernel::{CompiledRule, Lanes};
use crate::life::{Area, Cells, Edge, Topology, Visit};

/// One band of a grid whose other bands are elsewhere. Only its own rows may be asked for.
pub struct Rows(Bands);

impl Piece for Rows {
    const AXIS: usize = 1;

    fn measure(topology: &Topology) -> (usize, usize) {
        let stride = Plan::new(topology).stride;
        (stride as usize, Plan::best_pass(stride) as usize)
    }

    /// Messages move on between two rounds of bands.
    fn count_for(rows: usize) -> usize {
        let threads = rayon::current_num_threads();
        threads * (rows / threads / 4096).clamp(1, 8)
    }

    fn weight(rows: usize, depth: usize) -> f64 {
        Plan { height: rows as u64, stride: 1, bands: 1, longest_pass: depth as u64 }.bytes() as f64
            / size_of::<Lanes>() as f64
    }

    fn load(source: &Source<'_>, own: Area, depth: usize, options: &Options) -> Result<Self> {
        let (grid, wraps) = (source.topology.area(), source.topology.edge() == Edge::Torus);
        let (top, height) = ((own.min().y - grid.min().y) as usize, own.size()[1] as usize);
        let stride = Plan::new(source.topology).stride;
        let plan = Plan { height: height as u64, stride, bands: 1, longest_pass: depth as u64 };
        options.memory.check(plan.bytes(), "the grid")?;
        let shape = RowShape::new(grid.size()[0] as usize, wraps);
        let bands = vec![Band::load(source.cells, grid, top..top + height, &shape, depth)?];
        let rule = CompiledRule::new(&source.phases, options.simd);
        Ok(Self(Bands { bands, halos: Vec::new(), plan, shape, grid, wraps, rule, passes: 0 }))
    }

    fn copy_layers(&self, first: i64, copy: &mut [Lanes]) {
        let Bands { bands, plan, grid, .. } = &self.0;
        let ys = (first - grid.min().y) as usize..;
        for (y, row) in ys.zip(copy.chunks_exact_mut(plan.stride as usize)) {
            row.copy_from_slice(bands[0].row(y));
        }
    }

    fn pass(&mut self, halo: &[Lanes]) -> Result<()> {
        let Bands { bands, plan, shape, grid, wraps, rule, .. } = &mut self.0;
        bands[0].pass(halo, shape, (!*wraps).then_some(grid.size()[1] as usize), rule);
        rule.count(halo.len() as u64 / plan.stride / 2);
        Ok(())
    }
}

impl Cells for Rows {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.0.blocks(area, visit)
    }

    fn bytes_held(&self) -> u64 {
        self.0.bytes_held()
    }
}
