//! One MPI process's share of a box or torus. That *slab* is a range of the grid's *layers*, which
//! are rows in 2D and planes in 3D.
//!
//! Given a halo of g layers on each side, a range of layers can take g generations on its own. The
//! slab is cut into a stack of such *pieces*. Only the two thin pieces at its ends need a halo from
//! another process, so the inner pieces are stepped while those halos are being sent.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Layout;
use super::bands::{Bands, Plan};
use super::bricks::{Bricks, Layer, SIZE};
use crate::backends::{Options, validate};
use crate::common::memory::zeroed;
use crate::kernel::{CompiledRule, Lanes};
use crate::life::{Clipped, Edge, join_blocks};
use crate::{
    Area, Block, Cell, Cells, Control, Count, Error, Outline, Result, Stepper, Summary, Topology,
    Universe, Visit,
};

/// The processes that hold the slabs, which form a ring. All make the same calls in the same order.
pub trait HaloExchange: Send + Sync {
    /// The index of this process's slab, and the number of slabs.
    fn place(&self) -> (usize, usize);

    /// Exchanges equal numbers of bytes with the process before this one and the process after it.
    /// While the messages are in flight, it calls `meanwhile` until that returns false.
    ///
    /// Returns whether any process wants to stop.
    fn exchange(
        &self,
        outgoing: [&[u8]; 2],
        incoming: [&mut [u8]; 2],
        wants_to_stop: bool,
        meanwhile: &mut dyn FnMut() -> bool,
    ) -> bool;
}

/// A range of layers, in the layout for 2D or for 3D.
trait Piece: Cells + Sized {
    /// The axis along which layers are counted.
    const AXIS: usize;

    /// The number of vectors in a layer, and the best depth of halo for a thick slab.
    fn measure(topology: &Topology) -> (usize, usize);

    /// The number of pieces to cut the inner `layers` into.
    fn count_for(layers: usize) -> usize;

    /// The memory that a piece takes when it is full, counted in layers.
    fn memory_weight(layers: usize, depth: usize) -> f64;

    /// Loads the cells in `own`, with space for a halo of `depth` layers on each side.
    fn load(start: &Universe, own: Area, depth: usize, options: &Options) -> Result<Self>;

    /// Fills `copy` with the layers from coordinate `first` on.
    fn copy_layers(&self, first: i64, copy: &mut [Lanes]);

    /// Takes n generations, given a `halo` of 2n layers: the n before the piece, and then the n
    /// after it.
    fn pass(&mut self, halo: &[Lanes]) -> Result<()>;
}

/// Makes a stepper that holds only this process's cells. All processes must advance together.
/// After an error on any of them, the cells of all are invalid.
pub fn build_slab(
    universe: &Universe,
    options: &Options,
    neighbours: Arc<dyn HaloExchange>,
) -> Result<Box<dyn Stepper>> {
    validate(universe, options)?;
    Ok(match universe.rule.dimensions() {
        2 => Box::new(Stack::<Bands>::new(universe, options, neighbours)?),
        _ => Box::new(Stack::<Planes>::new(universe, options, neighbours)?),
    })
}

/// A piece, with the cells that it owns and a buffer for its halo.
struct Member<P> {
    own: Area,
    piece: P,
    halo: Vec<Lanes>,
}

/// The pieces of a slab, in order.
struct Stack<P> {
    members: Vec<Member<P>>,
    own: Area,
    /// The number of vectors in a layer.
    layer: usize,
    depth: usize,
    /// The buffers for the messages to the two neighbours, and then for those from them.
    messages: [Vec<Lanes>; 4],
    /// Whether the grid has a dead edge before the slab, and after it.
    dead_ends: [bool; 2],
    neighbours: Arc<dyn HaloExchange>,
}

/// The layers of `area` from `start` up to `end`, counted from its first.
fn layers<P: Piece>(area: Area, start: usize, end: usize) -> Area {
    let (mut min, mut max) = (area.min().to_array(), area.max().to_array());
    (min[P::AXIS], max[P::AXIS]) = (min[P::AXIS] + start as i64, min[P::AXIS] + end as i64 - 1);
    Area::new(min, max)
}

impl<P: Piece> Member<P> {
    fn copy_first(&self, copy: &mut [Lanes]) {
        self.piece.copy_layers(self.own.min().to_array()[P::AXIS], copy);
    }

    fn copy_last(&self, count: usize, copy: &mut [Lanes]) {
        self.piece.copy_layers(self.own.max().to_array()[P::AXIS] + 1 - count as i64, copy);
    }
}

impl<P: Piece> Stack<P> {
    fn new(
        start @ Universe { cells, rule, .. }: &Universe,
        options: &Options,
        neighbours: Arc<dyn HaloExchange>,
    ) -> Result<Self> {
        let (topology, (index, count)) = (rule.topology(), neighbours.place());
        let own = topology.slab(index, count).expect("the team has checked the grid");
        let (layer, best_depth) = P::measure(topology);
        let thickness = own.size()[P::AXIS] as usize;
        // Every process must come to the same depth, so it follows from the thinnest slab.
        let depth = best_depth.min(topology.sides()[P::AXIS] as usize / count / 4).max(1);
        let mut cuts = vec![0];
        if thickness >= 3 * depth {
            let inner = thickness - 2 * depth;
            let pieces = P::count_for(inner).clamp(1, inner / depth);
            cuts.extend((0..=pieces).map(|piece| depth + piece * inner / pieces));
        }
        cuts.push(thickness);

        let buffers = (2 * cuts.len() + 2) as u128 * depth as u128 * layer as u128 * 64;
        let memory = options.memory.less(cells.bytes_held());
        memory.check(buffers, "the halos")?;
        let memory = memory.less(buffers as u64);
        let memory_weight = |cut: &[usize]| P::memory_weight(cut[1] - cut[0], depth);
        let whole: f64 = cuts.windows(2).map(memory_weight).sum();
        let member = |cut: &[usize]| {
            let share = memory_weight(cut) / whole;
            let memory = memory.less((memory.bytes() as f64 * (1.0 - share)) as u64);
            let own = layers::<P>(own, cut[0], cut[1]);
            let piece = P::load(start, own, depth, &options.with_memory(memory))?;
            Ok(Member { own, piece, halo: zeroed(2 * depth * layer)? })
        };
        let members = cuts.par_windows(2).map(member).collect::<Result<_>>()?;
        let message = || zeroed(depth * layer);
        let messages = [message()?, message()?, message()?, message()?];
        let dead_ends = [0, count - 1].map(|end| topology.edge() == Edge::Dead && index == end);
        Ok(Self { members, own, layer, depth, messages, dead_ends, neighbours })
    }

    /// Takes `generations` steps. Returns whether any process wants to stop, and this process's
    /// result.
    fn pass(&mut self, generations: usize, wants_to_stop: bool) -> (bool, Result<()>) {
        let (side, last) = (generations * self.layer, self.members.len() - 1);
        let [to_before, to_after, from_before, from_after] =
            self.messages.each_mut().map(|message| &mut message[..side]);
        self.members[0].copy_first(to_before);
        self.members[last].copy_last(generations, to_after);
        for cut in 1..=last {
            let [upper, lower] = &mut self.members[cut - 1..=cut] else { unreachable!() };
            upper.copy_last(generations, &mut lower.halo[..side]);
            lower.copy_first(&mut upper.halo[side..2 * side]);
        }

        let step = |member: &mut Member<P>| member.piece.pass(&member.halo[..2 * side]);
        let inner = self.members.get_mut(1..last).unwrap_or_default();
        let (mut rounds, mut outcome) = (inner.chunks_mut(rayon::current_num_threads()), Ok(()));
        let stops = self.neighbours.exchange(
            [bytemuck::cast_slice(to_before), bytemuck::cast_slice(to_after)],
            [bytemuck::cast_slice_mut(from_before), bytemuck::cast_slice_mut(from_after)],
            wants_to_stop,
            &mut || {
                let Some(round) = rounds.next() else { return false };
                outcome = round.par_iter_mut().try_for_each(step);
                outcome.is_ok()
            },
        );

        for (message, is_dead) in [&mut *from_before, from_after].into_iter().zip(self.dead_ends) {
            if is_dead {
                message.fill(Lanes::default());
            }
        }
        self.members[0].halo[..side].copy_from_slice(from_before);
        self.members[last].halo[side..2 * side].copy_from_slice(from_after);
        let ends = self.members.par_iter_mut().step_by(last.max(1));
        (stops, outcome.and_then(|()| ends.try_for_each(step)))
    }
}

impl<P: Piece> Stepper for Stack<P> {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let (total, mut done) = (generations.to_u64().unwrap_or(u64::MAX), 0);
        let mut failure: Option<Error> = None;
        // A process that has failed must still take part in a pass, to tell the others to stop.
        while done < total {
            let length = (total - done).min(self.depth as u64);
            // A stop takes effect after the pass whose messages carry it, so the progress includes
            // that pass.
            control.set_progress((done + length) as f64);
            let wants_to_stop = failure.is_some() || control.should_stop();
            let (stops, outcome) = self.pass(length as usize, wants_to_stop);
            failure = failure.or(outcome.err());
            done += length;
            if stops {
                break;
            }
        }
        failure.map_or(Ok(done.into()), Err)
    }
}

impl<P: Piece> Cells for Stack<P> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let parts = self.members.iter().map(|member| Clipped(&member.piece, member.own));
        join_blocks(parts, self.own, area, visit)
    }

    fn summary(&self) -> Result<Summary> {
        let summaries = self.members.par_iter().map(|it| Clipped(&it.piece, it.own).summary());
        summaries.try_reduce(Summary::default, |a, b| Ok(a.merged(b)))
    }

    fn bytes_held(&self) -> u64 {
        self.members.iter().map(|member| member.piece.bytes_held()).sum()
    }
}

/// A piece of a 2D slab is a single band. Only its own rows may be read.
impl Piece for Bands {
    const AXIS: usize = 1;

    fn measure(topology: &Topology) -> (usize, usize) {
        let pitch = Plan::new(topology).pitch;
        (pitch as usize, Plan::best_pass(pitch) as usize)
    }

    /// MPI can make progress on its messages between two rounds of bands, so tall slabs get several
    /// rounds.
    fn count_for(rows: usize) -> usize {
        let threads = rayon::current_num_threads();
        threads * (rows / threads / 4096).clamp(1, 8)
    }

    fn memory_weight(rows: usize, depth: usize) -> f64 {
        Plan { height: rows as u64, pitch: 1, bands: 1, longest_pass: depth as u64 }.bytes() as f64
            / size_of::<Lanes>() as f64
    }

    fn load(start: &Universe, own: Area, depth: usize, options: &Options) -> Result<Self> {
        let (topology, phases) = (start.rule.topology(), start.rule.phases(&start.generation));
        let top = (own.min().y - topology.area().min().y) as usize;
        let (height, pitch) = (own.size()[1] as u64, Plan::new(topology).pitch);
        let plan = Plan { height, pitch, bands: 1, longest_pass: depth as u64 };
        let rule = CompiledRule::new(&phases, options.simd);
        Self::load_rows(&*start.cells, topology, top, plan, &rule, options.memory)
    }

    fn copy_layers(&self, first: i64, copy: &mut [Lanes]) {
        let ys = (first - self.grid.min().y) as usize..;
        for (y, row) in ys.zip(copy.chunks_exact_mut(self.plan.pitch as usize)) {
            row.copy_from_slice(self.bands[0].row(y));
        }
    }

    fn pass(&mut self, halo: &[Lanes]) -> Result<()> {
        let Self { bands, plan, shape, grid, wraps, rule, .. } = self;
        bands[0].pass(halo, shape, (!*wraps).then_some(grid.size()[1] as usize), rule, &mut []);
        rule.advance_phases(halo.len() as u64 / plan.pitch / 2);
        Ok(())
    }
}

/// A piece of a 3D slab: a small grid of bricks, whose outer planes are the halo.
///
/// The outermost planes have the wrong neighbours. That error moves inwards by one plane a
/// generation, and the halo is replaced before it reaches the piece's own planes.
struct Planes {
    bricks: Bricks,
    /// Adding this to a z of the small grid gives the z in the whole grid.
    offset: i64,
    /// The planes of the small grid, counted from its first, that are not halo.
    own: Range<usize>,
    /// The number of bricks across a plane, and down it.
    extent: [usize; 2],
}

fn extent(topology: &Topology) -> [usize; 2] {
    [0, 1].map(|axis| (topology.sides()[axis] as usize).div_ceil(SIZE.to_array()[axis] as usize))
}

impl Planes {
    /// The places of the bricks that plane `z` runs through, in the order of a message.
    fn places(&self, z: usize) -> impl Iterator<Item = Cell> + use<> {
        let ([across, down], brick_z) = (self.extent.map(|count| count as i64), z as i64 / SIZE.z);
        Area::new((0, 0, brick_z), (across - 1, down - 1, brick_z)).cells()
    }

    /// A brick may sleep only if its cells are the result of the last two passes. The halo is
    /// overwritten from outside, so its bricks and their neighbours must stay awake.
    fn wake_halo(&mut self) -> Result<()> {
        let halo = (0..self.own.start).chain(self.own.end..self.bricks.map.grid.size()[2] as usize);
        let mut brick_starts: Vec<usize> = halo.map(|z| z - z % SIZE.z as usize).collect();
        brick_starts.dedup();
        for z in brick_starts {
            for place in self.places(z) {
                let id = self.bricks.map.wake_at(place)?;
                self.bricks.map.wake_around(id, (1 << 27) - 1);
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

    fn memory_weight(planes: usize, depth: usize) -> f64 {
        (planes + 2 * depth).next_multiple_of(SIZE.z as usize) as f64
    }

    fn load(start: &Universe, own: Area, depth: usize, options: &Options) -> Result<Self> {
        let (topology, phases) = (start.rule.topology(), start.rule.phases(&start.generation));
        let (grid, wraps) = (topology.area(), topology.edge() == Edge::Torus);
        // At a dead edge the small grid ends too, so that nothing is born beyond it.
        let [before, after] = [own.min().z > grid.min().z, own.max().z < grid.max().z]
            .map(|has_neighbour| if wraps || has_neighbour { depth } else { 0 });
        let ([width, height, thickness], kind) = (own.size(), if wraps { 'T' } else { 'P' });
        let planes = before..before + thickness as usize;
        let small = Topology::parse(&format!("{kind}{width},{height},{}", planes.end + after), 3)?;
        let offset = own.min().z - before as i64 - small.area().min().z;
        let cells = MovedAlongZ { cells: Clipped(&*start.cells, own), by: -offset };
        let bricks = Bricks::new(&cells, &small, &phases, options)?;
        Ok(Self { bricks, offset, own: planes, extent: extent(&small) })
    }

    fn copy_layers(&self, first: i64, copy: &mut [Lanes]) {
        copy.fill(Lanes::default());
        let (copy, [across, down]) = (copy.as_chunks_mut().0, self.extent);
        let first = first - self.offset - self.bricks.map.grid.min().z;
        for (id, place) in self.bricks.map.tiles() {
            for (z, plane) in (first..).zip(copy.chunks_exact_mut(across * down)) {
                if z / SIZE.z == place.z {
                    plane[place.y as usize * across + place.x as usize] =
                        self.bricks.map.store.current[id][(z % SIZE.z) as usize];
                }
            }
        }
    }

    fn pass(&mut self, halo: &[Lanes]) -> Result<()> {
        let planes = halo.as_chunks().0.chunks_exact(self.extent[0] * self.extent[1]);
        let generations = planes.len() / 2;
        let before = (1..=generations).rev().map(|back| self.own.start.checked_sub(back));
        let end = self.bricks.map.grid.size()[2] as usize;
        let after = (self.own.end..).map(|z| (z < end).then_some(z));
        for (z, plane) in before.chain(after).zip(planes).collect::<Vec<_>>() {
            let Some(z) = z else { continue };
            for (place, &layer) in self.places(z).zip(plane) {
                let id = self.bricks.map.wake_at(place)?;
                self.bricks.map.store.current[id][z % SIZE.z as usize] = layer;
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
        MovedAlongZ { cells: Clipped(&self.bricks, self.bricks.map.grid), by: self.offset }
            .blocks(area, visit)
    }

    fn bytes_held(&self) -> u64 {
        self.bricks.bytes_held()
    }
}

/// Cells that are moved along z.
struct MovedAlongZ<'a> {
    cells: Clipped<'a>,
    by: i64,
}

fn moved_along_z(area: Area, by: i64) -> Area {
    let [min, max] =
        [area.min(), area.max()].map(|cell| Cell { z: cell.z.saturating_add(by), ..cell });
    Area::new(min, max)
}

impl Cells for MovedAlongZ<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.cells.blocks(moved_along_z(area, -self.by), &mut |block| {
            let mut moved = Block::covering(moved_along_z(block.area(), self.by).min());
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
            Outline { hull: Some(moved_along_z(part, self.by)), population, blocks }
        }))
    }
}
