//! An engine in this process or another, and what it makes of a case.

use std::time::Duration;

use super::external::Exchange;
use super::{Case, External, Shortfall, advance_fully, catching_panics};
use crate::{Area, Cell, Cells, Control, Engine, Error, Options, Pattern, Summary};

#[derive(Clone)]
pub(super) enum Contender {
    Stepper(Engine),
    Program(External),
}

/// What an engine ends with. A stepper may work out its summary in its own way, so that is
/// compared as well as the cells.
#[derive(Clone)]
pub(super) struct State {
    pub summary: Summary,
    pub cells: Pattern,
    /// False if only the shape of the cells is known.
    pub is_placed: bool,
}

impl Contender {
    pub fn name(&self) -> &str {
        match self {
            Self::Stepper(engine) => engine.name(),
            Self::Program(program) => program.name(),
        }
    }

    pub fn engine(&self) -> Option<&Engine> {
        match self {
            Self::Stepper(engine) => Some(engine),
            Self::Program(_) => None,
        }
    }

    /// A user's programs may be builds of one source, so together they have one vote.
    pub fn draws_on(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stepper(engine), Self::Stepper(other)) => engine.draws_on(other),
            (Self::Program(program), Self::Program(other)) => program.name() > other.name(),
            _ => false,
        }
    }

    /// It can be asked only for multiples of so many generations.
    pub fn stride(&self) -> u64 {
        match self {
            Self::Stepper(_) => 1,
            Self::Program(program) => program.gens_multiple(),
        }
    }

    pub fn finish(
        &self,
        case: &Case,
        options: &Options,
        time_limit: Duration,
        control: &Control,
    ) -> Result<State, Shortfall> {
        let limited = control.with_time_limit(time_limit);
        match self {
            Self::Stepper(engine) => catching_panics(|| step(engine, case, options, &limited)),
            Self::Program(program) => {
                let exchange =
                    Exchange::new(program, &case.start, &case.generations(), options.memory)?;
                let reply = exchange.run(rayon::current_num_threads(), &limited).map_err(
                    |why| match why {
                        Shortfall::Timeout(None) if !control.should_stop() => {
                            Shortfall::failed(format!(
                                "it hangs, or needs a higher --time-limit: it was killed after \
                                 {time_limit:?}"
                            ))
                        }
                        Shortfall::Memory(error) => Shortfall::Failed(error),
                        other => other,
                    },
                )?;
                State::of(&*reply.cells, reply.is_placed, options)
            }
        }
    }
}

fn step(
    engine: &Engine,
    case: &Case,
    options: &Options,
    control: &Control,
) -> Result<State, Shortfall> {
    let mut stepper = engine.build(&case.start, options)?;
    case.calls.iter().try_for_each(|call| advance_fully(&mut *stepper, call, control))?;
    State::of(&*stepper, true, options)
}

impl State {
    fn of(cells: &dyn Cells, is_placed: bool, options: &Options) -> Result<Self, Shortfall> {
        let advise = |error: Error| {
            error.with_advice_at_limit("it finished, but its cells cannot be listed to compare")
        };
        let listed = cells.snapshot(Area::EVERYWHERE, options.memory).map_err(advise)?;
        Ok(Self { summary: cells.summary()?, cells: listed, is_placed })
    }

    /// Its cells as they are compared with `other`'s: if either has no position, corner on corner.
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
