//! One process's part of a box or torus: some of its *layers*, which are rows in 2D and planes in 3D.
//!
//! A slab is a stack of pieces. Given a halo that is g layers deep on each side, a piece takes g
//! generations alone. Only the two thin pieces at the ends need a halo from another process, so
//! the inner ones are stepped while those halos travel.

use std::sync::Arc;

use rayon::prelude::*;

use super::bands::piece::Rows;
use super::bricks::piece::Planes;
use crate::backends::{Options, validate};
use crate::common::error::{Error, Result};
use crate::common::memory::zeroed;
use crate::kernel::Lanes;
use crate::life::{
    Area, Cells, Clipped, Control, Count, Edge, Stepper, Summary, Topology, Transition, Universe,
    Visit, join_blocks,
};

/// The processes that hold the slabs, which form a ring. All make the same calls in the same order.
pub trait Neighbours: Send + Sync {
    /// Which slab is this process's, and how many there are.
    fn place(&self) -> (usize, usize);

    /// Swaps equal numbers of bytes with the process before this one and the one after it. While
    /// they travel it calls `meanwhile`, until that returns false.
    ///
    /// Returns whether any process at all wants to stop.
    fn exchange(
        &self,
        outgoing: [&[u8]; 2],
        incoming: [&mut [u8]; 2],
        wants_to_stop: bool,
        meanwhile: &mut dyn FnMut() -> bool,
    ) -> bool;
}

/// Some layers in one of the layouts.
pub(super) trait Piece: Cells + Sized {
    /// The axis along which layers are counted.
    const AXIS: usize;

    /// The vectors in a layer, and the depth of halo that suits a thick slab.
    fn measure(topology: &Topology) -> (usize, usize);

    /// Into how many pieces to cut the inner layers.
    fn count_for(layers: usize) -> usize;

    /// How many layers' worth of memory a full piece takes.
    fn weight(layers: usize, depth: usize) -> f64;

    /// The cells in `own`, with room for a halo of `depth` layers.
    fn load(source: &Source<'_>, own: Area, depth: usize, options: &Options) -> Result<Self>;

    /// Fills `copy` with the layers from coordinate `first` on.
    fn copy_layers(&self, first: i64, copy: &mut [Lanes]);

    /// Takes a generation for each two layers of `halo`: those before the piece, then those after.
    fn pass(&mut self, halo: &[Lanes]) -> Result<()>;
}

/// What pieces are made from.
pub(super) struct Source<'a> {
    pub cells: &'a dyn Cells,
    pub topology: &'a Topology,
    pub phases: [Transition; 2],
}

/// The way in from outside this backend.
pub struct Slab;

impl Slab {
    /// A stepper that holds and shows only this process's cells. All processes must advance
    /// together. After an error on any of them, the cells of all are void.
    pub fn build(
        universe: &Universe,
        options: &Options,
        neighbours: Arc<dyn Neighbours>,
    ) -> Result<Box<dyn Stepper>> {
        validate(universe, options)?;
        Ok(match universe.rule.dimensions() {
            2 => Box::new(Stack::<Rows>::new(universe, options, neighbours)?),
            _ => Box::new(Stack::<Planes>::new(universe, options, neighbours)?),
        })
    }
}

struct Member<P> {
    own: Area,
    piece: P,
    halo: Vec<Lanes>,
}

struct Stack<P> {
    members: Vec<Member<P>>,
    own: Area,
    /// The vectors in a layer.
    layer: usize,
    depth: usize,
    /// What goes to the two neighbours, and then what comes from them.
    messages: [Vec<Lanes>; 4],
    /// Whether the grid has a dead edge before the slab, and after it.
    dead_ends: [bool; 2],
    neighbours: Arc<dyn Neighbours>,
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
        Universe { cells, rule, generation }: &Universe,
        options: &Options,
        neighbours: Arc<dyn Neighbours>,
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
        let source = Source { cells: &**cells, topology, phases: rule.phases(generation) };
        let weight = |cut: &[usize]| P::weight(cut[1] - cut[0], depth);
        let whole: f64 = cuts.windows(2).map(weight).sum();
        let member = |cut: &[usize]| {
            let share = weight(cut) / whole;
            let memory = memory.less((memory.bytes() as f64 * (1.0 - share)) as u64);
            let own = layers::<P>(own, cut[0], cut[1]);
            let piece = P::load(&source, own, depth, &options.with_memory(memory))?;
            Ok(Member { own, piece, halo: zeroed(2 * depth * layer)? })
        };
        let members = cuts.par_windows(2).map(member).collect::<Result<_>>()?;
        let message = || zeroed(depth * layer);
        let messages = [message()?, message()?, message()?, message()?];
        let dead_ends = [0, count - 1].map(|end| topology.edge() == Edge::Dead && index == end);
        Ok(Self { members, own, layer, depth, messages, dead_ends, neighbours })
    }

    /// Returns whether any process wants to stop, and how this one fared.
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
        // One that has failed must still take part in a pass, to stop the others.
        while done < total {
            let length = (total - done).min(self.depth as u64);
            // A stop takes effect after the pass whose messages carry it, so this looks ahead.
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
