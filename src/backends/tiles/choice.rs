//! Chooses the layout for a finite 2D grid, and changes it as the grid settles or fills.
//!
//! A *dense* layout, which is columns or bands, takes the same time for every generation. The plane
//! takes longer for a busy cell, and no time for a settled one. The choice rests on estimates of
//! those times, in nanoseconds on one thread. It never reads a clock, so a run is repeatable.
//!
//! - On the plane, the time that a dense layout would have saved is added up. The grid moves once
//!   that exceeds the time that moving takes.
//! - In a dense layout, a *probe* now and then reads a few stripes of the grid, and reads them again
//!   one pass later. The blocks that have changed would be awake on the plane. The grid moves if
//!   they are few enough.

use super::bands::{Bands, Plan};
use super::columns::{Columns, Shape};
use super::plane::{self, Plane};
use super::{Layout, Options};
use crate::common::random::mix;
use crate::kernel::CompiledRule;
use crate::life::{Edge, Transition};
use crate::{Area, Block, Cell, Cells, Control, Error, MemoryLimit, Outline, Result, Topology, Visit};

/// The nanoseconds to read a block from a dense layout, and to copy a live one between layouts.
const READ_TIME: f64 = 700.0;
const COPY_TIME: f64 = 2500.0;

#[derive(Clone, Copy)]
enum Dense {
    Columns(Shape),
    Bands,
}

/// A dense layout for the grid at hand, and what it would cost.
#[derive(Clone, Copy)]
struct Candidate {
    layout: Dense,
    bytes: u128,
    /// The nanoseconds for a generation on one thread.
    pace: f64,
    threads: usize,
}

impl Candidate {
    /// The fastest one that fits `memory`, or else the smallest.
    fn best(topology: &Topology, options: &Options, vector_time: f64) -> Self {
        let shape = Columns::best_shape(topology, options.simd);
        let (layout, pace) = (Dense::Columns(shape), Columns::pace(&shape, vector_time));
        let columns = Self { layout, bytes: Columns::bytes(&shape), pace, threads: Columns::threads_for(pace) };
        if !matches!(topology.edge(), Edge::Dead | Edge::Torus) {
            return columns;
        }
        let plan = Plan::new(topology);
        let (pace, threads) = (plan.pace(vector_time), plan.threads());
        let bands = Self { layout: Dense::Bands, bytes: plan.bytes(), pace, threads };
        let fits = columns.bytes.max(bands.bytes) <= options.memory.bytes().into();
        let cost = |it: &Self| if fits { it.pace / it.threads as f64 } else { it.bytes as f64 };
        if cost(&columns) <= cost(&bands) { columns } else { bands }
    }
}

enum State {
    /// The plane has taken `loss` longer than the dense layout would have, in recent generations.
    /// `work` is all that it has taken.
    OnPlane { loss: f64, work: f64 },
    /// The next probe is due when the dense layout has taken this many generations.
    Waiting(u64),
    /// The first half of a probe has been made, and the second is due.
    Probing { due: u64, pass: u32, before: Vec<(Cell, u64)> },
}

pub struct Choice {
    topology: Topology,
    dense: Candidate,
    vector_time: f64,
    /// The generations in a pass of the plane.
    pass: u32,
    state: State,
    /// The generations that the current layout has taken, and those of them since the last review.
    age: u64,
    unreviewed: u64,
    /// It doubles whenever the grid has to return to the dense layout, and delays the next probe.
    patience: f64,
}

impl Choice {
    /// Lays out `cells` in the way that is best if all of them are busy.
    pub fn start(
        cells: &dyn Cells,
        topology: &Topology,
        phases: &[Transition; 2],
        options: &Options,
    ) -> Result<(Self, Box<dyn Layout>)> {
        let vector_time = CompiledRule::estimate_vector_time(phases, options.simd);
        let mut choice = Self {
            topology: *topology,
            dense: Candidate::best(topology, options, vector_time),
            vector_time,
            pass: Plane::pass_length(topology, phases),
            state: State::OnPlane { loss: 0.0, work: 0.0 },
            age: 0,
            unreviewed: 0,
            patience: 1.0,
        };
        let blocks = cells.outline()?.blocks;
        let plane_bytes = blocks.saturating_mul(plane::BYTES_PER_BLOCK);
        let is_busy = choice.plane_pace(blocks as f64 / choice.blocks(), choice.pass) > choice.dense.pace;
        let fits = choice.dense.bytes <= options.memory.bytes().max(plane_bytes).into();
        let layout = match fits && (is_busy || choice.is_last_chance(plane_bytes, options.memory)) {
            true => choice.enter_dense(cells, phases, options)?,
            false => Box::new(Plane::new(cells, topology, phases, options)?),
        };
        Ok((choice, layout))
    }

    /// Records a stride.
    #[inline]
    pub fn count(&mut self, generations: u64) {
        self.age = self.age.saturating_add(generations);
        self.unreviewed = self.unreviewed.saturating_add(generations);
    }

    /// The most generations that may be taken before the next review.
    #[inline]
    pub fn horizon(&self) -> u64 {
        match self.state {
            State::OnPlane { .. } => u64::MAX,
            State::Waiting(due) | State::Probing { due, .. } => due.saturating_sub(self.age),
        }
    }

    /// Moves the cells of `layout` to a better one, if there is one. The caller is about to take
    /// `left` generations. If a move fails, the cells stay where they are.
    #[inline]
    pub fn review(
        &mut self,
        layout: &mut Box<dyn Layout>,
        left: u64,
        phases: &[Transition; 2],
        options: &Options,
        control: &Control,
    ) {
        if !matches!(self.state, State::OnPlane { .. }) && self.horizon() > 0 {
            return;
        }
        let spare = options.with_memory(options.memory.less(layout.bytes_held()));
        let moved = match self.state {
            State::OnPlane { .. } => self.should_leave_plane(&**layout, spare.memory).then(|| {
                self.patience *= 2.0;
                self.state = State::OnPlane { loss: 0.0, work: layout.work() };
                self.enter_dense(&Source { cells: &**layout, outline: None, control }, phases, &spare)
            }),
            _ => self.probe(&**layout, left, spare.memory).map(|outline| {
                let source = Source { cells: &**layout, outline: Some(outline), control };
                let plane = Plane::new(&source, &self.topology, phases, &spare)?;
                (self.state, self.unreviewed) = (State::OnPlane { loss: 0.0, work: 0.0 }, 0);
                Ok(Box::new(plane) as Box<dyn Layout>)
            }),
        };
        if let Some(Ok(moved)) = moved {
            *layout = moved;
            layout.set_memory(options.memory);
        }
    }

    fn enter_dense(
        &mut self,
        cells: &dyn Cells,
        phases: &[Transition; 2],
        options: &Options,
    ) -> Result<Box<dyn Layout>> {
        /// The first probe comes after this many times its own cost.
        const FIRST_WAIT: f64 = 64.0;
        let layout: Box<dyn Layout> = match self.dense.layout {
            Dense::Columns(shape) => Box::new(Columns::new(cells, shape, phases, options)?),
            Dense::Bands => Box::new(Bands::new(cells, &self.topology, phases, options)?),
        };
        let sampled = self.stripes(layout.stripe_axis()).map(|it| it.volume() as f64 / 4096.0);
        let probe_time = 2.0 * READ_TIME * (sampled.sum::<f64>() + 2.0) * self.dense.threads as f64;
        let wait = self.patience * FIRST_WAIT * probe_time / self.dense.pace;
        (self.age, self.state) = (0, State::Waiting((wait as u64).max(8) / 4 * 4));
        Ok(layout)
    }

    fn should_leave_plane(&mut self, plane: &dyn Layout, spare: MemoryLimit) -> bool {
        let moving_time = self.moving_time(plane.bytes_in_use() / plane::BYTES_PER_BLOCK);
        let dense_time = self.dense.pace * std::mem::take(&mut self.unreviewed) as f64;
        let is_last_chance = self.is_last_chance(plane.bytes_in_use(), spare);
        let State::OnPlane { loss, work } = &mut self.state else { return false };
        let plane_time = plane.work() - std::mem::replace(work, plane.work());
        *loss = (*loss + plane_time - dense_time).max(0.0);
        self.dense.bytes <= spare.bytes().into() && (*loss > moving_time || is_last_chance)
    }

    /// Moving needs memory for both layouts at once. This tells whether there will be too little
    /// after the tiles have grown again.
    fn is_last_chance(&self, plane_bytes: u64, spare: MemoryLimit) -> bool {
        self.dense.bytes + 2 * u128::from(plane_bytes) > spare.bytes().into()
    }

    /// Makes half of a probe. If the grid should move to the plane, it returns an estimate of its
    /// outline.
    fn probe(&mut self, dense: &dyn Layout, left: u64, spare: MemoryLimit) -> Option<Outline> {
        /// The plane must be this much faster, so that a grid does not move back and forth.
        const MARGIN: f64 = 1.25;
        let next = State::Waiting(self.age.saturating_add(self.age / 16 * 4 + 8));
        let State::Probing { due, pass, before } = std::mem::replace(&mut self.state, next) else {
            // Passes are no longer than the calls that the user makes.
            let pass = left.min(self.pass.into());
            let before = self.sample(dense, self.age + pass).ok()?.0;
            self.state = State::Probing { due: self.age + pass, pass: pass as u32, before };
            return None;
        };
        let (after, sampled) = self.sample(dense, due).ok()?;
        let unchanged = after.iter().filter(|block| before.binary_search(block).is_ok()).count();
        let awake = (after.len().max(before.len()) - unchanged) as f64 / sampled;
        let blocks = (after.len() as f64 / sampled * self.blocks()) as u64;

        let pace = self.plane_pace(awake, pass);
        // A run that has lasted long is likely to last as long again.
        let saving = (self.dense.pace - pace) * self.age.saturating_add(left) as f64;
        let has_room = blocks.saturating_mul(4 * plane::BYTES_PER_BLOCK) <= spare.bytes();
        (MARGIN * pace < self.dense.pace && saving > self.moving_time(blocks) && has_room)
            .then_some(Outline { hull: Some(self.topology.area()), population: blocks, blocks })
    }

    /// The corners and hashes of the live blocks in some stripes, in order, and the number of
    /// blocks in those stripes. The `seed` chooses the stripes.
    fn sample(&self, dense: &dyn Layout, seed: u64) -> Result<(Vec<(Cell, u64)>, f64)> {
        let (mut hashes, mut sampled) = (Vec::new(), 0.0);
        for stripe in self.stripes_for(dense.stripe_axis(), seed) {
            sampled += stripe.coarsened([6, 6, 0]).volume() as f64;
            dense.blocks(stripe, &mut |block| {
                let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(block.rows()));
                hashes.push((block.corner(), hash));
                Ok(())
            })?;
        }
        hashes.sort_unstable();
        Ok((hashes, sampled))
    }

    fn stripes(&self, axis: usize) -> impl Iterator<Item = Area> {
        self.stripes_for(axis, 0)
    }

    /// A few stripes of the grid, each one block thick along `axis`, and spread evenly along it.
    fn stripes_for(&self, axis: usize, seed: u64) -> impl Iterator<Item = Area> {
        const STRIPES: i64 = 4;
        let grid = self.topology.area();
        let blocks = grid.coarsened([6, 6, 0]);
        let (first, count) = (blocks.min().to_array()[axis], blocks.size()[axis] as i64);
        let stripes = STRIPES.min(count);
        let offset = (mix(0, seed) % (count / stripes) as u64) as i64;
        (0..stripes).filter_map(move |stripe| {
            let (mut min, mut max) = (grid.min().to_array(), grid.max().to_array());
            min[axis] = (first + stripe * count / stripes + offset) * Block::SIDE;
            max[axis] = min[axis] + Block::SIDE - 1;
            Area::new(min, max).intersection(grid)
        })
    }

    /// The number of blocks that the grid overlaps.
    fn blocks(&self) -> f64 {
        self.topology.area().coarsened([6, 6, 0]).volume() as f64
    }

    fn plane_pace(&self, awake: f64, pass: u32) -> f64 {
        Plane::pace(&self.topology, awake, pass, self.vector_time)
    }

    /// The time for a move, times the number of threads that it keeps waiting.
    fn moving_time(&self, live_blocks: u64) -> f64 {
        let copying = READ_TIME * self.blocks() + COPY_TIME * (live_blocks as f64 + 4.0);
        (copying + CompiledRule::COMPILING_TIME * self.vector_time) * self.dense.threads as f64
    }
}

/// The cells of a layout that is being left. Reading them fails if the run is stopped, because a
/// large grid takes seconds to move.
struct Source<'a> {
    cells: &'a dyn Cells,
    /// An estimate, which saves reading the cells twice.
    outline: Option<Outline>,
    control: &'a Control,
}

impl Cells for Source<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.cells.blocks(area, &mut |block| match self.control.is_stopped() {
            true => Err(Error::limit("the run was stopped")),
            false => visit(block),
        })
    }

    fn outline(&self) -> Result<Outline> {
        self.outline.map_or_else(|| self.cells.outline(), Ok)
    }
}
