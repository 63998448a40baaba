//! Comparing Life engines on one pattern.

use std::fmt;
use std::time::Duration;

use super::counterexample::{Dispute, Witness};
use super::disagreement::Disagreement;
use super::state::{Harness, State};
use crate::backends::validate;
use crate::engine::life::{Case, LifeEngine};
use crate::engine::program::External;
use crate::engine::{DEFAULT_TIME_LIMIT, Shortfall, Verdict, Vote};
use crate::files::Scratch;
use crate::{Cells, Control, Count, Engine, Options, Result, Summary, Universe};

/// A comparison of Life engines on one universe, cell for cell.
#[must_use]
pub struct Check<'a> {
    case: Case,
    engines: Vec<Engine>,
    programs: Vec<External>,
    harness: Harness<'a>,
    /// Whether the case is random. Its generation numbers then mean nothing to the user, so the
    /// counterexample is renumbered to start at generation 0.
    pub(super) is_random: bool,
}

impl<'a> Check<'a> {
    /// Prepares a comparison of every backend, after each has stepped `universe` for `generations`.
    pub fn new(universe: Universe, generations: Count) -> Self {
        Self::in_calls(universe, [generations])
    }

    /// Like [`Self::new`], but each number in `calls` is one call of `advance`. Some faults show
    /// only between calls.
    pub fn in_calls(universe: Universe, calls: impl IntoIterator<Item = Count>) -> Self {
        let (options, time_limit) = (Options::default(), DEFAULT_TIME_LIMIT);
        Self {
            case: Case { start: universe, calls: calls.into_iter().collect() },
            engines: Engine::all(),
            programs: Vec::new(),
            harness: Harness { options, time_limit, on_run: Box::new(|_| ()) },
            is_random: false,
        }
    }

    /// Compares these engines instead of every backend.
    pub fn engines(self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        Self { engines: Engine::distinct(engines), ..self }
    }

    /// Compares these programs as well. One that gives no answer makes the check
    /// [`Verdict::Broken`].
    pub fn programs(self, programs: impl IntoIterator<Item = External>) -> Self {
        Self { programs: programs.into_iter().map(External::untimed).collect(), ..self }
    }

    /// Sets the memory limit and the instruction set of each engine.
    pub fn options(mut self, options: Options) -> Self {
        self.harness.options = options;
        self
    }

    /// Cuts off an engine that takes longer than this over one run. The default is 10 seconds.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.harness.time_limit = time_limit;
        self
    }

    /// Calls `on_run` with an engine's name whenever that engine starts a run.
    pub fn on_run(mut self, on_run: impl Fn(&str) + Send + Sync + 'a) -> Self {
        self.harness.on_run = Box::new(on_run);
        self
    }

    /// Runs the engines one after another, in the current rayon pool.
    ///
    /// An engine that gives no answer is a line of the report, and not an error. It is an error if
    /// no engine could run the input, or if it cannot be given to one of the programs.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let engines = self.all_engines()?;
        let (mut vote, mut runs) = (Vote::new(State::eq), Vec::new());
        for engine in engines.iter().take_while(|_| !control.should_stop()) {
            let held = vote.ranked().iter().map(|group| group.answer.cells.bytes_held()).sum();
            let (profile, state) =
                (engine.profile(), self.harness.run(engine, &self.case, held, control));
            let without_position = state.as_ref().is_ok_and(|state| !state.is_placed);
            let outcome = state.map(|state| {
                let summary = state.summary.clone();
                vote.cast(&profile, state);
                summary
            });
            runs.push(Run { engine: profile.name, outcome, without_position });
        }
        // The user has asked about their programs, so the check does not pass without them.
        let answered = runs.iter().skip(self.engines.len()).filter(|run| run.outcome.is_ok());
        let is_confirmed = vote.winner().is_some() && answered.count() == self.programs.len();
        let disagreement = self.investigate(&engines, &vote, control);
        Ok(Report { runs, disagreement, is_confirmed })
    }

    /// The steppers, followed by the programs. It fails if the case is invalid, or if one of the
    /// programs cannot be given it.
    fn all_engines(&self) -> Result<Vec<LifeEngine>> {
        let Case { start, .. } = &self.case;
        validate(start, &self.harness.options)?;
        for program in &self.programs {
            program.accepts(&start.rule, &start.generation, &self.case.generations())?;
        }
        if !self.programs.is_empty() {
            // A temporary directory that cannot be used is no fault of the programs.
            Scratch::new()?;
        }
        let programs = External::named_apart(&self.programs, self.engines.iter().map(Engine::name));
        let steppers = self.engines.iter().cloned().map(LifeEngine::Stepper);
        Ok(steppers.chain(programs.into_iter().map(LifeEngine::Program)).collect())
    }

    /// If there are several answers, finds a small case on which the two commonest differ.
    fn investigate(
        &self,
        engines: &[LifeEngine],
        vote: &Vote<State>,
        control: &Control,
    ) -> Option<Disagreement> {
        let ranked = vote.ranked();
        let [first, second, ..] = ranked[..] else { return None };
        let engines = [first, second].map(|group| {
            let name = &group.voters()[0].name;
            engines.iter().find(|it| it.profile().name == *name).expect("it has voted")
        });
        let states = [first, second].map(|group| group.answer.clone());
        let outvoted = if vote.winner().is_some() { &ranked[1..] } else { &[] };
        let outvoted = outvoted.iter().flat_map(|group| &group.engines);
        Some(Disagreement::of(
            &Dispute { harness: &self.harness, engines, control },
            Witness { case: self.case.clone(), states },
            outvoted.map(|engine| engine.name.clone()).collect(),
            self.is_random,
        ))
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut check = f.debug_struct("Check");
        check.field("case", &self.case).field("engines", &self.engines).finish_non_exhaustive()
    }
}

/// The outcome of a [`Check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// One for each engine, in order. If the check was stopped, the later engines are missing.
    pub runs: Vec<Run>,
    /// Where the engines first differ, if they do.
    pub disagreement: Option<Disagreement>,
    is_confirmed: bool,
}

/// The result of one engine in a [`Check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The engine's name.
    pub engine: String,
    /// The state that it ended in, or why it did not get there.
    pub outcome: Result<Summary, Shortfall>,
    /// Whether it is a program whose output has no position, so that only its shape was compared.
    pub without_position: bool,
}

impl Report {
    /// The check in one word.
    pub fn verdict(&self) -> Verdict {
        if self.disagreement.is_some() {
            Verdict::Disagree
        } else if self.runs.iter().any(|run| matches!(run.outcome, Err(Shortfall::Failed(_)))) {
            Verdict::Broken
        } else if !self.is_confirmed {
            Verdict::Inconclusive
        } else {
            Verdict::Agree
        }
    }

    /// How many engines gave an answer.
    pub fn finished(&self) -> usize {
        self.runs.iter().filter(|run| run.outcome.is_ok()).count()
    }
}
