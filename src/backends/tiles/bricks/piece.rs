//! Bricks as a piece of a slab: a small grid of its own, whose outer planes are the halo.
//!
//! The far side of the halo sees the wrong neighbours. What they spoil moves in by a plane a
//! generation, and the halo is replaced before that reaches the piece's own planes.

use std::ops::Range;

use super::Bricks;
use super::brick::{Layer, SIZE};
use crate::backends::Options;
use crate::backends::tiles::Layout;
use crate::backends::tiles::slab::{Piece, Source};
use crate::common::error::Result;
use crate::kernel::Lanes;
use crate::life::{Area, Block, Cell, Cells, Clipped, Edge, Outline, Topology, Visit};

pub struct Planes {
    bricks: Bricks,
    /// From the small grid's coordinates to those of the whole.
    offset: i64,
    /// The planes of the small grid, counted from its first, that are not halo.
    own: Range<usize>,
    /// The bricks across a plane, and down it.
    extent: [usize; 2],
}

fn extent(topology: &Topology) -> [usize; 2] {
    [0, 1].map(|axis| (topology.sides()[axis] as usize).div_ceil(SIZE.to_array()[axis] as usize))
}

impl Planes {
    /// The places of the bricks that plane `z` runs through, in the order of a message.
    fn places(&self, z: usize) -> impl Iterator<Item = Cell> + use<> {
        let ([across, down], storey) = (self.extent.map(|count| count as i64), z as i64 / SIZE.z);
        Area::new((0, 0, storey), (across - 1, down - 1, storey)).cells()
    }

    /// A brick may sleep only if the last two passes made it, so those of the halo never do.
    fn wake_halo(&mut self) -> Result<()> {
        let halo = (0..self.own.start).chain(self.own.end..self.bricks.grid.size()[2] as usize);
        let mut storeys: Vec<usize> = halo.map(|z| z - z % SIZE.z as usize).collect();
        storeys.dedup();
        for z in storeys {
            for place in self.places(z) {
                let id = self.bricks.atlas.wake_at(place)?;
                self.bricks.atlas.wake_around(id, (1 << 27) - 1);
            }
        }
        Ok(())
    }
}

impl Piece for Planes {
    const AXIS: usize = 2;

    fn measure(topology: &Topology) -> (usize, usize) {
        let [across, down] = extent(topology);
        (across.saturating_mul(down).saturating_mul(size_of::<Layer>() / size_of::<Lanes>()), 4)
    }

    /// Bricks share out their work among the threads themselves.
    fn count_for(_: usize) -> usize {
        1
    }

    fn weight(planes: usize, depth: usize) -> f64 {
        (planes + 2 * depth).next_multiple_of(SIZE.z as usize) as f64
    }

    fn load(source: &Source<'_>, own: Area, depth: usize, options: &Options) -> Result<Self> {
        let (grid, wraps) = (source.topology.area(), source.topology.edge() == Edge::Torus);
        // At a dead edge the small grid ends too, so that nothing is born beyond it.
        let [before, after] = [own.min().z > grid.min().z, own.max().z < grid.max().z]
            .map(|has_neighbour| if wraps || has_neighbour { depth } else { 0 });
        let ([width, height, thickness], kind) = (own.size(), if wraps { 'T' } else { 'P' });
        let planes = before..before + thickness as usize;
        let small = Topology::parse(&format!("{kind}{width},{height},{}", planes.end + after), 3)?;
        let offset = own.min().z - before as i64 - small.area().min().z;
        let cells = Raised { cells: Clipped(source.cells, own), by: -offset };
        let bricks = Bricks::new(&cells, &small, &source.phases, options)?;
        Ok(Self { bricks, offset, own: planes, extent: extent(&small) })
    }

    fn copy_layers(&self, first: i64, copy: &mut [Lanes]) {
        copy.fill(Lanes::default());
        let (copy, [across, down]) = (copy.as_chunks_mut().0, self.extent);
        let first = first - self.offset - self.bricks.grid.min().z;
        for (id, place) in self.bricks.atlas.tiles() {
            for (z, plane) in (first..).zip(copy.chunks_exact_mut(across * down)) {
                if z / SIZE.z == place.z {
                    plane[place.y as usize * across + place.x as usize] =
                        self.bricks.atlas.store.current[id][(z % SIZE.z) as usize];
                }
            }
        }
    }

    fn pass(&mut self, halo: &[Lanes]) -> Result<()> {
        let planes = halo.as_chunks().0.chunks_exact(self.extent[0] * self.extent[1]);
        let generations = planes.len() / 2;
        let before = (1..=generations).rev().map(|back| self.own.start.checked_sub(back));
        let end = self.bricks.grid.size()[2] as usize;
        let after = (self.own.end..).map(|z| (z < end).then_some(z));
        for (z, plane) in before.chain(after).zip(planes).collect::<Vec<_>>() {
            let Some(z) = z else { continue };
            for (place, &layer) in self.places(z).zip(plane) {
                let id = self.bricks.atlas.wake_at(place)?;
                self.bricks.atlas.store.current[id][z % SIZE.z as usize] = layer;
            }
        }
        for _ in 0..generations {
            self.wake_halo()?;
            self.bricks.stride(1)?;
        }
        Ok(())
    }
}

impl Cells for Planes {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        Raised { cells: Clipped(&self.bricks, self.bricks.grid), by: self.offset }
            .blocks(area, visit)
    }

    fn bytes_held(&self) -> u64 {
        self.bricks.bytes_held()
    }
}

/// Cells that are moved along z.
struct Raised<'a> {
    cells: Clipped<'a>,
    by: i64,
}

fn raised(area: Area, by: i64) -> Area {
    let [min, max] =
        [area.min(), area.max()].map(|cell| Cell { z: cell.z.saturating_add(by), ..cell });
    Area::new(min, max)
}

impl Cells for Raised<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.cells.blocks(raised(area, -self.by), &mut |block| {
            let mut moved = Block::covering(raised(block.area(), self.by).min());
            *moved.rows_mut() = *block.rows();
            visit(&moved)
        })
    }

    /// An estimate, so that a soup that is too large is refused without being made.
    fn outline(&self) -> Result<Outline> {
        let Clipped(cells, own) = self.cells;
        let whole = cells.outline()?;
        let part = whole.hull.and_then(|hull| Some((hull, hull.intersection(own)?)));
        Ok(part.map_or_else(Outline::default, |(hull, part)| {
            let share = |count: u64| (u128::from(count) * part.size()[2] / hull.size()[2]) as u64;
            let (population, blocks) = (share(whole.population), share(whole.blocks));
            Outline { hull: Some(raised(part, self.by)), population, blocks }
        }))
    }
}
