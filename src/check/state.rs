//! Running one Life engine on a case, and listing the cells that it ends with.

use std::time::Duration;

use crate::engine::life::{Case, LifeEngine};
use crate::engine::program::Ending;
use crate::engine::{Limits, Setup, Shortfall, catching_panics};
use crate::{Area, Cell, Control, Error, Options, Pattern, Summary};

/// What every run of one check has in common.
pub struct Harness<'a> {
    pub options: Options,
    pub time_limit: Duration,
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
        let run = runner(&Limits::new(self.time_limit, control));
        // A backend that reaches a limit is only left out. But the user has asked about their
        // program, so the check must not pass without its answer.
        let run = run.map_err(|why| match (engine, why) {
            (LifeEngine::Program(_), Shortfall::Timeout(_)) if !control.should_stop() => {
                Shortfall::failed(format!(
                    "it hangs, or needs a higher time limit: it was killed after {:?}",
                    self.time_limit
                ))
            }
            (LifeEngine::Program(_), Shortfall::Memory(error)) => Shortfall::Failed(error),
            (_, why) => why,
        })?;
        catching_panics(|| State::of(run.answer, &options))
    }
}

/// The cells that an engine ends with. A stepper may work out its summary in its own way, so the
/// summary is compared as well as the cells.
#[derive(Clone)]
pub struct State {
    pub summary: Summary,
    pub cells: Pattern,
    /// False if only the shape of the cells is known.
    pub is_placed: bool,
}

impl State {
    fn of(Ending { cells, is_placed }: Ending, options: &Options) -> Result<Self, Shortfall> {
        let advise = |error: Error| {
            error.with_advice_at_limit("it finished, but its cells cannot be listed to compare")
        };
        let listed = cells.snapshot(Area::EVERYWHERE, options.memory).map_err(advise)?;
        Ok(Self { summary: cells.summary()?, cells: listed, is_placed })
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
        if self.is_placed && other.is_placed {
            self.summary == other.summary && self.cells == other.cells
        } else {
            self.cells_beside(other) == other.cells
        }
    }
}
