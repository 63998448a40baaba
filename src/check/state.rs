//! Running one Life engine on a case, and listing the cells that it ends with.

use std::time::Duration;

use crate::engine::life::{Case, LifeEngine};
use crate::engine::life_program::Ending;
use crate::engine::{Answer, Limits, Setup, Shortfall, Timed, catching_panics};
use crate::{Area, Cell, Control, ErrorKind, MemoryLimit, Options, Pattern, Summary};

/// What every run of one check has in common.
pub struct Harness<'a> {
    pub options: Options,
    pub time_limit: Duration,
    /// Whether the case is random. Its generation numbers then mean nothing to the user, so a
    /// counterexample need not be at the first that is wrong, and is renumbered to start at 0.
    pub is_random: bool,
    /// It is called with an engine's name whenever that engine starts a run.
    pub on_run: Box<dyn Fn(&str) + Send + Sync + 'a>,
}

impl Harness<'_> {
    /// Runs `engine` on `case`. `bytes_held` is the memory that the check holds for other engines'
    /// results, and is taken off this engine's limit.
    pub fn run(
        &self,
        engine: &LifeEngine,
        case: &Case,
        bytes_held: u64,
        control: &Control,
    ) -> Result<State, Shortfall> {
        (self.on_run)(&engine.profile().name);
        let options = self.options.with_memory(self.options.memory.less(bytes_held));
        let mut runner = engine.runner(case, Setup::in_current_pool(options))?;
        let limits = Limits::new(self.time_limit, control);
        let (is_program, memory) = (matches!(engine, LifeEngine::Program(_)), options.memory);
        // A few lines of a quadtree can stand for more cells than any memory holds.
        let room = if is_program { MemoryLimit::new(memory.bytes().min(1 << 28)) } else { memory };
        let state = runner(&limits).and_then(|run| catching_panics(|| State::of(run, room)));
        state.map_err(|why| if is_program { why.held_against_program(&limits) } else { why })
    }
}

/// The cells that an engine ends with. A stepper may work out its summary in its own way, so the
/// summary is compared as well as the cells.
#[derive(Clone)]
pub struct State {
    pub summary: Summary,
    /// It is empty if the cells are too many to list.
    pub cells: Pattern,
    pub is_listed: bool,
    /// False if only the shape of the cells is known.
    pub is_placed: bool,
    pub time: Duration,
}

impl State {
    fn of(run: Timed<Ending>, room: MemoryLimit) -> Result<Self, Shortfall> {
        let Timed { answer: Ending { cells, is_placed }, time, .. } = run;
        let listed = match cells.snapshot(Area::EVERYWHERE, room) {
            Err(error) if error.kind() == ErrorKind::Limit => None,
            listed => Some(listed?),
        };
        let (summary, is_listed) = (cells.summary()?, listed.is_some());
        Ok(Self { summary, cells: listed.unwrap_or_default(), is_listed, is_placed, time })
    }

    /// What can be compared if the cells cannot be listed.
    pub fn facts(&self) -> Answer {
        Answer::of_cells(&self.summary, 3, self.is_placed)
    }

    /// Its cells, placed for a comparison with `other`. If either state has no position, the cells
    /// are moved so that the corners of the two boxes meet.
    pub fn cells_beside(&self, other: &Self) -> Pattern {
        let offset = |from: Cell, to: Cell| {
            Some(Cell::new(to.x.checked_sub(from.x)?, to.y.checked_sub(from.y)?))
        };
        let boxes = self.cells.bounds().zip(other.cells.bounds());
        let boxes = boxes.filter(|_| !(self.is_placed && other.is_placed));
        let offset = boxes.and_then(|(own, theirs)| offset(own.min(), theirs.min()));
        let moved = offset.and_then(|offset| self.cells.translated(offset).ok());
        moved.unwrap_or_else(|| self.cells.clone())
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        if !(self.is_listed && other.is_listed) {
            self.facts().difference_from(&other.facts()).is_none()
        } else if self.is_placed && other.is_placed {
            self.summary == other.summary && self.cells == other.cells
        } else {
            self.cells_beside(other) == other.cells
        }
    }
}
