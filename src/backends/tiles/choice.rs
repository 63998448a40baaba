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

use super::Layout;
use super::bands::{Bands, Plan};
use super::columns::{Columns, Shape, is_in_place};
use super::plane::{self, Plane};
use crate::common::random::mix;
use crate::kernel::CompiledRule;
use crate::life::Edge;
use crate::{
    Area, Block, Cell, Cells, Control, Error, MemoryLimit, Outline, Result, Topology, Visit,
};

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
    fn best(topology: &Topology, rule: &CompiledRule, memory: MemoryLimit) -> Self {
        let (shape, vector_time) = (Columns::best_shape(topology, rule.simd), rule.vector_time);
        let (layout, pace) = (Dense::Columns(shape), Columns::pace(&shape, vector_time));
        let threads = Columns::threads_for(pace);
        let columns = Self { layout, bytes: Columns::bytes(&shape, threads), pace, threads };
        if !matches!(topology.edge(), Edge::Dead | Edge::Torus) {
            return columns;
        }
        let plan = Plan::new(topology);
        let (pace, threads) = (plan.pace(rule), plan.threads());
        let bands = Self { layout: Dense::Bands, bytes: plan.bytes(), pace, threads };
        let fits = columns.bytes.max(bands.bytes) <= memory.bytes().into();
        // Columns go through the memory in every generation, and all threads share its bandwidth.
        const BYTES_PER_NANOSECOND: f64 = 20.0;
        let waiting =
            if is_in_place(&shape) { shape.bytes() as f64 / BYTES_PER_NANOSECOND } else { 0.0 };
        let are_columns_better = match fits {
            true => columns.wall_time(1).max(waiting) <= bands.wall_time(plan.longest_pass),
            false => columns.bytes <= bands.bytes,
        };
        if are_columns_better { columns } else { bands }
    }

    /// The nanoseconds for a generation on all threads, if they meet once in `pass` generations.
    fn wall_time(&self, pass: u64) -> f64 {
        const EFFICIENCY: f64 = 0.7;
        const MEETING_TIME: f64 = 5e3;
        let helpers = (self.threads - 1) as f64;
        self.pace / (1.0 + EFFICIENCY * helpers) + MEETING_TIME * helpers.sqrt() / pass as f64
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
    /// It is kept in step with the layout.
    rule: CompiledRule,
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
        rule: CompiledRule,
        memory: MemoryLimit,
    ) -> Result<(Self, Box<dyn Layout>)> {
        let mut choice = Self {
            topology: *topology,
            dense: Candidate::best(topology, &rule, memory),
            pass: Plane::pass_length(topology, &rule),
            rule,
            state: State::OnPlane { loss: 0.0, work: 0.0 },
            age: 0,
            unreviewed: 0,
            patience: 1.0,
        };
        let blocks = cells.outline()?.blocks;
        let plane_bytes = blocks.saturating_mul(plane::BYTES_PER_BLOCK);
        let share = (blocks as f64 * 4096.0 / topology.area().volume() as f64).min(1.0);
        let is_busy = choice.plane_pace(share, choice.pass) > choice.dense.pace;
        let fits = choice.dense.bytes <= memory.bytes().max(plane_bytes).into();
        let layout = match fits && (is_busy || choice.is_last_chance(plane_bytes, memory)) {
            true => choice.enter_dense(cells, memory)?,
            false => Box::new(Plane::new(cells, topology, &choice.rule, memory)?),
        };
        Ok((choice, layout))
    }

    /// Records a stride.
    #[inline]
    pub fn count(&mut self, generations: u64) {
        self.rule.advance_phases(generations);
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
        memory: MemoryLimit,
        control: &Control,
    ) {
        if !matches!(self.state, State::OnPlane { .. }) && self.horizon() > 0 {
            return;
        }
        let spare = memory.less(layout.bytes_held());
        let moved = match self.state {
            State::OnPlane { .. } => self.should_leave_plane(&**layout, spare).then(|| {
                self.patience *= 2.0;
                self.state = State::OnPlane { loss: 0.0, work: layout.work() };
                self.enter_dense(&Source { cells: &**layout, outline: None, control }, spare)
            }),
            _ => self.probe(&**layout, left, spare).map(|outline| {
                let source = Source { cells: &**layout, outline: Some(outline), control };
                let plane = Plane::new(&source, &self.topology, &self.rule, spare)?;
                (self.state, self.unreviewed) = (State::OnPlane { loss: 0.0, work: 0.0 }, 0);
                Ok(Box::new(plane) as Box<dyn Layout>)
            }),
        };
        if let Some(Ok(moved)) = moved {
            *layout = moved;
            layout.set_memory(memory);
        }
    }

    fn enter_dense(&mut self, cells: &dyn Cells, memory: MemoryLimit) -> Result<Box<dyn Layout>> {
        /// The first probe comes after this many times its own cost.
        const FIRST_WAIT: f64 = 64.0;
        let layout: Box<dyn Layout> = match self.dense.layout {
            Dense::Columns(shape) => Box::new(Columns::new(cells, shape, &self.rule, memory)?),
            Dense::Bands => Box::new(Bands::new(cells, &self.topology, &self.rule, memory)?),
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
        Plane::pace(&self.topology, awake, pass, self.rule.vector_time)
    }

    /// The time for a move, times the number of threads that it keeps waiting.
    fn moving_time(&self, live_blocks: u64) -> f64 {
        let copying = READ_TIME * self.blocks() + COPY_TIME * (live_blocks as f64 + 4.0);
        copying * self.dense.threads as f64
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
