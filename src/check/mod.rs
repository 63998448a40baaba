//! Cross-checking: run several engines on one universe, and compare them cell for cell.
//! [`searches`] does the like for graph kernels.
//!
//! ```
//! use lifebench::check::{Check, Verdict};
//! use lifebench::{Area, Control, Soup, Universe};
//!
//! let soup = Soup::new(Area::new((-20, -20), (19, 19)), 0.4, 7)?;
//! let universe = Universe::new(soup, "B2/S34H:T40,40".parse()?);
//! let report = Check::new(universe, 100.into()).run(&Control::new())?;
//! assert_eq!(report.verdict(), Verdict::Agree);
//! # Ok::<(), lifebench::Error>(())
//! ```

mod locate;
mod report;
mod search;
mod trial;
mod vote;

use std::time::Duration;

use crate::backends::validate;
use crate::{Area, Cells, Control, Count, Engine, Options, Pattern, Result, Summary, Universe};
use locate::Dispute;
pub use report::{Disagreement, Report, Run, Verdict};
pub(crate) use search::Workspace;
pub use search::{Finding, SearchReport, Searcher, searches};
pub use trial::Shortfall;
pub(crate) use trial::{DEFAULT_TIME_LIMIT, advance_fully};
pub(crate) use vote::Vote;

/// A comparison of engines on one universe.
#[must_use]
pub struct Check<'a> {
    universe: Universe,
    generations: Count,
    engines: Vec<Engine>,
    options: Options,
    time_limit: Duration,
    on_run: Box<dyn Fn(&str) + 'a>,
}

/// What an engine ends with. A stepper may work out its summary in its own way, so that is
/// compared as well as the cells.
#[derive(PartialEq)]
struct State {
    summary: Summary,
    cells: Pattern,
}

impl<'a> Check<'a> {
    /// A comparison of every backend after `generations`.
    pub fn new(universe: Universe, generations: Count) -> Self {
        Self {
            universe,
            generations,
            engines: Engine::all(),
            options: Options::default(),
            time_limit: DEFAULT_TIME_LIMIT,
            on_run: Box::new(|_| ()),
        }
    }

    /// Compares these engines instead.
    pub fn engines(self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        Self { engines: Engine::distinct(engines), ..self }
    }

    /// The memory limit and instruction set of each engine.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Cuts off an engine that takes longer than this over one run. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Calls `on_run` with an engine's name whenever it starts a run.
    pub fn on_run(self, on_run: impl Fn(&str) + 'a) -> Self {
        Self { on_run: Box::new(on_run), ..self }
    }

    /// Runs the engines one after another, in the current rayon pool.
    ///
    /// An engine that gives no answer is a line of the report. Only input that no engine could
    /// run is an error.
    pub fn run(&self, control: &Control) -> Result<Report> {
        validate(&self.universe, &self.options)?;
        let mut vote = Vote::<State>::new();
        let mut runs = Vec::new();
        for (index, engine) in self.engines.iter().enumerate() {
            if control.should_stop() {
                break;
            }
            let held = vote.camps().iter().map(|camp| camp.answer.cells.bytes_held()).sum();
            let outcome = self.finish(engine, &self.universe, &self.generations, held, control);
            let outcome = outcome.map(|state| {
                let summary = state.summary.clone();
                vote.cast(index, state);
                summary
            });
            runs.push(Run { engine: engine.name().to_owned(), outcome });
        }
        vote.discount(|engine, other| self.engines[engine].draws_on(&self.engines[other]));
        let is_confirmed = vote.confirmed().is_some();
        Ok(Report { runs, disagreement: self.investigate(&vote, control), is_confirmed })
    }

    fn investigate(&self, vote: &Vote<State>, control: &Control) -> Option<Disagreement> {
        let [largest, other, ..] = vote.camps() else { return None };
        let engines = [largest, other].map(|camp| &self.engines[camp.engines[0]]);
        let found =
            Dispute { check: self, engines, control }.locate(&largest.answer, &other.answer);
        let outvoted = if vote.confirmed().is_some() { &vote.camps()[1..] } else { &[] };
        let outvoted = outvoted.iter().flat_map(|camp| &camp.engines);
        Some(Disagreement {
            engines: engines.map(|engine| engine.name().to_owned()),
            outvoted: outvoted.map(|&index| self.engines[index].name().to_owned()).collect(),
            generation: &found.start.generation + &found.generations,
            first_difference: found.first_difference,
            counterexample: found.start,
            counterexample_generations: found.generations,
        })
    }

    /// One run from `start`, while `held` bytes are in use elsewhere.
    fn finish(
        &self,
        engine: &Engine,
        start: &Universe,
        generations: &Count,
        held: u64,
        control: &Control,
    ) -> Result<State, Shortfall> {
        (self.on_run)(engine.name());
        let control = control.with_time_limit(self.time_limit);
        let options = self.options.with_memory(self.options.memory.less(held));
        let mut stepper = engine.build(start, &options)?;
        advance_fully(&mut *stepper, generations, &control)?;
        let cells = stepper.snapshot(Area::EVERYWHERE, options.memory).map_err(|error| {
            error.with_advice_at_limit("it finished, but its cells cannot be listed to compare")
        })?;
        Ok(State { summary: stepper.summary()?, cells })
    }
}
