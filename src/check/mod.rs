//! Cross-checking: run several engines on one universe, and compare them cell for cell.
//! [`SearchCheck`] does the like for graph kernels, [`RandomCheck`] makes up cases for both, and
//! [`assert_conforms`] puts a stepper of your own through all of it.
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

mod case;
mod conformance;
mod contender;
mod disagreement;
pub(crate) mod external;
mod locate;
mod random;
mod report;
mod search;
mod shrink;
mod trial;
mod vote;

use std::fmt;
use std::time::Duration;

use crate::backends::validate;
use crate::files::Scratch;
use crate::{Cells, Control, Count, Engine, Options, Result, Universe};
pub use case::Case;
pub use conformance::{assert_conforms, conformance};
use contender::{Contender, State};
pub use disagreement::Disagreement;
pub use external::{External, ExternalFormat};
use locate::{Dispute, Witness};
pub use random::{Failure, Fault, RandomCheck, RandomReport};
pub use report::{Report, Run, Verdict};
pub use search::{Finding, SearchCheck, SearchReport, Searcher};
pub use trial::DEFAULT_TIME_LIMIT;
pub use trial::Shortfall;
pub(crate) use trial::{advance_fully, catching_panics};
pub(crate) use vote::{Camp, Vote};

/// A comparison of engines on one universe.
#[must_use]
pub struct Check<'a> {
    case: Case,
    engines: Vec<Engine>,
    programs: Vec<External>,
    options: Options,
    time_limit: Duration,
    /// Whether the case means nothing to the user, so that a counterexample can forget it.
    is_random: bool,
    on_run: Box<dyn Fn(&str) + Send + Sync + 'a>,
}

impl<'a> Check<'a> {
    /// A comparison of every backend after `generations`.
    pub fn new(universe: Universe, generations: Count) -> Self {
        Self::in_calls(universe, [generations])
    }

    /// The same, with the generations taken in several calls of `advance`.
    pub fn in_calls(universe: Universe, calls: impl IntoIterator<Item = Count>) -> Self {
        Self {
            case: Case { start: universe, calls: calls.into_iter().collect() },
            engines: Engine::all(),
            programs: Vec::new(),
            options: Options::default(),
            time_limit: DEFAULT_TIME_LIMIT,
            is_random: false,
            on_run: Box::new(|_| ()),
        }
    }

    /// Compares these engines instead.
    pub fn engines(self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        Self { engines: Engine::distinct(engines), ..self }
    }

    /// Compares these programs as well. One that gives no answer makes the check [`Verdict::Broken`].
    pub fn programs(self, programs: impl IntoIterator<Item = External>) -> Self {
        Self { programs: programs.into_iter().collect(), ..self }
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
    pub fn on_run(self, on_run: impl Fn(&str) + Send + Sync + 'a) -> Self {
        Self { on_run: Box::new(on_run), ..self }
    }

    /// Runs the engines one after another, in the current rayon pool.
    ///
    /// An engine that gives no answer is a line of the report. Only input that no engine could
    /// run, or that cannot be put to one of the programs, is an error.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let contenders = self.contenders()?;
        let mut vote = Vote::<State>::new();
        let mut runs = Vec::new();
        for (index, engine) in contenders.iter().enumerate() {
            if control.should_stop() {
                break;
            }
            let held = vote.camps().iter().map(|camp| camp.answer.cells.bytes_held()).sum();
            let outcome = self.finish(engine, &self.case, held, control);
            let without_position = outcome.as_ref().is_ok_and(|state| !state.is_placed);
            let outcome = outcome.map(|state| {
                let summary = state.summary.clone();
                vote.cast(index, state);
                summary
            });
            runs.push(Run { engine: engine.name().to_owned(), outcome, without_position });
        }
        vote.discount(|engine, other| contenders[engine].draws_on(&contenders[other]));
        // A check is asked for to hear about its programs, so it does not pass without them.
        let heard = runs.iter().skip(self.engines.len()).filter(|run| run.outcome.is_ok());
        let is_confirmed = vote.confirmed().is_some() && heard.count() == self.programs.len();
        let disagreement = self.investigate(&contenders, &vote, control);
        Ok(Report { runs, disagreement, is_confirmed })
    }

    fn contenders(&self) -> Result<Vec<Contender>> {
        let Case { start, .. } = &self.case;
        validate(start, &self.options)?;
        for program in &self.programs {
            program.accepts(&start.rule, &start.generation, &self.case.generations())?;
        }
        if !self.programs.is_empty() {
            // A temporary directory that cannot be used is no fault of the programs.
            Scratch::new()?;
        }
        let programs = External::named_apart(&self.programs, self.engines.iter().map(Engine::name));
        let steppers = self.engines.iter().cloned().map(Contender::Stepper);
        Ok(steppers.chain(programs.into_iter().map(Contender::Program)).collect())
    }

    fn investigate(
        &self,
        contenders: &[Contender],
        vote: &Vote<State>,
        control: &Control,
    ) -> Option<Disagreement> {
        let [largest, other, ..] = vote.camps() else { return None };
        let engines = [largest, other].map(|camp| &contenders[camp.engines[0]]);
        let states = [largest, other].map(|camp| camp.answer.clone());
        let outvoted = if vote.confirmed().is_some() { &vote.camps()[1..] } else { &[] };
        let outvoted = outvoted.iter().flat_map(|camp| &camp.members);
        Some(Disagreement::of(
            &Dispute { check: self, engines, control },
            Witness { case: self.case.clone(), states },
            outvoted.map(|&index| contenders[index].name().to_owned()).collect(),
        ))
    }

    /// One run, while `held` bytes are in use elsewhere.
    fn finish(
        &self,
        engine: &Contender,
        case: &Case,
        held: u64,
        control: &Control,
    ) -> Result<State, Shortfall> {
        (self.on_run)(engine.name());
        let options = self.options.with_memory(self.options.memory.less(held));
        engine.finish(case, &options, self.time_limit, control)
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut check = f.debug_struct("Check");
        check.field("case", &self.case).field("engines", &self.engines).finish_non_exhaustive()
    }
}
