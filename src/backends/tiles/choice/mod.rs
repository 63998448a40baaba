//! Chooses the layout for a finite 2D grid, and changes it as the grid settles or fills.
//!
//! A *dense* layout, which is columns or bands, takes the same time for every generation. The plane
//! takes longer for a busy cell, and no time for a settled one. The choice rests on estimates of
//! those times, in nanoseconds on one thread. It never reads a clock, so a run is repeatable.
//!
//! - On the plane, the time that a dense layout would have saved is added up. The grid moves once
//!   that exceeds the time that moving takes.
//! - In a dense layout, a [`probe`] now and then estimates how many tiles would be awake. The grid
//!   moves if they are few enough. The time between probes grows with the age of the layout.

mod dense;
mod probe;

use super::Layout;
use super::plane::{self, Plane};
use crate::kernel::CompiledRule;
use crate::{Area, Cells, Control, Error, MemoryLimit, Outline, Result, Topology, Visit};
pub use dense::Dense;
use probe::{Activity, Probe, READ_TIME, blocks_in};

/// The nanoseconds to copy a live block between layouts.
const COPY_TIME: f64 = 2500.0;

/// The usual value of [`Choice::patience`].
const PATIENCE: f64 = 48.0;

enum State {
    /// The plane has taken `loss` longer than the dense layout would have, in recent generations.
    /// `work` is all that it has taken.
    OnPlane { loss: f64, work: f64 },
    /// The next probe is due when the dense layout has taken this many generations.
    Waiting(u64),
    /// A probe has begun, and ends at `due`, after a `pass` of that many generations.
    Probing { due: u64, pass: u32, probe: Probe },
}

pub struct Choice {
    topology: Topology,
    dense: Dense,
    /// It is kept in step with the layout.
    rule: CompiledRule,
    /// The generations in a pass of the plane.
    pass: u32,
    state: State,
    /// The generations that the current layout has taken, and those of them since the last review.
    age: u64,
    unreviewed: u64,
    /// The first probe comes after this many times its own cost. It doubles whenever the grid has to
    /// return to the dense layout.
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
        let Outline { blocks, population, .. } = cells.outline()?;
        let area = topology.area().volume() as f64;
        // A soup that is very thin or very thick is likely to die down within a few generations.
        let patience =
            if (0.15..0.7).contains(&(population as f64 / area)) { PATIENCE } else { 0.5 };
        let mut choice = Self {
            topology: *topology,
            dense: Dense::best(topology, &rule, memory),
            pass: Plane::pass_length(topology, &rule),
            rule,
            state: State::OnPlane { loss: 0.0, work: 0.0 },
            age: 0,
            unreviewed: 0,
            patience,
        };
        let plane_bytes = blocks.saturating_mul(plane::BYTES_PER_BLOCK);
        let share = (blocks as f64 * 4096.0 / area).min(1.0);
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
                self.patience = (2.0 * self.patience).max(PATIENCE);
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
        let layout = self.dense.build(cells, &self.topology, &self.rule, memory)?;
        let probe_time = Probe::new(&*layout, self.topology.area(), 0).time();
        let wait = self.patience * probe_time * self.dense.threads as f64 / self.dense.pace;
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
        // A young layout waits for three times its age, and an old one for half of it.
        let wait = (self.age / 2).max(self.age.min(256) * 3);
        let next = State::Waiting(self.age.saturating_add(wait / 4 * 4));
        let State::Probing { pass, probe, .. } = std::mem::replace(&mut self.state, next) else {
            // Passes are no longer than the calls that the user makes.
            let pass = left.min(self.pass.into());
            let probe = Probe::new(dense, self.topology.area(), self.age).begin(dense).ok()?;
            self.state = State::Probing { due: self.age + pass, pass: pass as u32, probe };
            return None;
        };
        let Activity { live, awake } = probe.finish(dense).ok()?;
        let blocks = (live * blocks_in(self.topology.area())) as u64;

        let pace = self.plane_pace(awake, pass);
        // A run that has lasted long is likely to last as long again.
        let saving = (self.dense.pace - pace) * self.age.saturating_add(left) as f64;
        let has_room = blocks.saturating_mul(4 * plane::BYTES_PER_BLOCK) <= spare.bytes();
        (MARGIN * pace < self.dense.pace && saving > self.moving_time(blocks) && has_room)
            .then_some(Outline { hull: Some(self.topology.area()), population: blocks, blocks })
    }

    fn plane_pace(&self, awake: f64, pass: u32) -> f64 {
        Plane::pace(&self.topology, awake, pass, self.rule.vector_time)
    }

    /// The time for a move, times the number of threads that it keeps waiting.
    fn moving_time(&self, live_blocks: u64) -> f64 {
        let copying =
            READ_TIME * blocks_in(self.topology.area()) + COPY_TIME * (live_blocks as f64 + 4.0);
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
