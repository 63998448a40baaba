//! Comparing Life engines on one pattern.

use std::fmt;
use std::ptr;
use std::time::{Duration, Instant};

use super::counterexample::{Dispute, Witness};
use super::disagreement::Disagreement;
use super::state::{Harness, State};
use crate::backends::validate;
use crate::engine::life::{Case, LifeEngine};
use crate::engine::program::External;
use crate::engine::{AnswerGroup, DEFAULT_TIME_LIMIT, EngineVerdict, Origin, Profile};
use crate::engine::{Shortfall, Verdict, Vote};
use crate::files::Scratch;
use crate::{Cells, Control, Count, Engine, Options, Result, Summary, Universe};

/// A comparison of Life engines on one universe, cell for cell.
#[must_use]
pub struct Check<'a> {
    case: Case,
    engines: Vec<Engine>,
    programs: Vec<External>,
    pub(super) harness: Harness<'a>,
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
            harness: Harness { options, time_limit, is_random: false, on_run: Box::new(|_| ()) },
        }
    }

    /// Compares these engines instead of every backend.
    pub fn engines(self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        Self { engines: Engine::distinct(engines), ..self }
    }

    /// Compares these programs as well. One that gives no answer makes the check
    /// [`Verdict::Broken`], and one whose class does not have the case makes it
    /// [`Verdict::Inconclusive`].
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
    /// no engine could run the input, or if there are programs and it suits none.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let engines = self.all_engines()?;
        let (mut vote, mut runs) = (Vote::new(State::eq), Vec::new());
        for engine in engines.iter().take_while(|_| !control.should_stop()) {
            let held = vote.ranked().iter().map(|group| group.answer.cells.bytes_held()).sum();
            let (profile, began) = (engine.profile(), Instant::now());
            let state = self.harness.run(engine, &self.case, held, control);
            runs.push(Run {
                engine: profile.name.clone(),
                outcome: state.as_ref().map(|it| it.summary.clone()).map_err(Clone::clone),
                without_position: state.as_ref().is_ok_and(|state| !state.is_placed),
                verdict: state
                    .as_ref()
                    .map_or_else(Shortfall::verdict, |_| EngineVerdict::Untested),
                disagreement: None,
                time: state.as_ref().map_or(began.elapsed(), |state| state.time),
            });
            state.into_iter().for_each(|state| vote.cast(&profile, state));
        }
        self.judge(&mut runs, &engines, &vote, control);
        // The user has asked about their programs, so the check does not pass without them.
        let answered = runs.iter().skip(self.engines.len()).filter(|run| run.outcome.is_ok());
        let is_confirmed = vote.winner().is_some() && answered.count() == self.programs.len();
        let disagreement = runs.iter().find_map(|run| run.disagreement.clone());
        Ok(Report { runs, disagreement, is_confirmed })
    }

    /// The steppers, followed by the programs. It fails if the case is invalid, or if none of the
    /// programs can be given it.
    fn all_engines(&self) -> Result<Vec<LifeEngine>> {
        let Case { start, .. } = &self.case;
        validate(start, &self.harness.options)?;
        let refusal = |program: &External| program.accepts(start, &self.case.generations()).err();
        let refusals: Option<Vec<_>> = self.programs.iter().map(refusal).collect();
        if let Some(refusal) = refusals.into_iter().flatten().next() {
            return Err(refusal);
        }
        if !self.programs.is_empty() {
            // A temporary directory that cannot be used is no fault of the programs.
            Scratch::new()?;
        }
        let programs = External::named_apart(&self.programs, self.engines.iter().map(Engine::name));
        let steppers = self.engines.iter().cloned().map(LifeEngine::Stepper);
        Ok(steppers.chain(programs.into_iter().map(LifeEngine::Program)).collect())
    }

    /// Gives a verdict to each engine that has answered, and a counterexample to each wrong one.
    ///
    /// Without a majority, our backends are believed against the user's engines. If that does not
    /// settle it, every side counts as wrong, because none may pass.
    fn judge(
        &self,
        runs: &mut [Run],
        engines: &[LifeEngine],
        vote: &Vote<State>,
        control: &Control,
    ) {
        let groups = vote.ranked();
        let has_ours = |group: &&AnswerGroup<State>| {
            group.engines.iter().any(|engine| engine.origin == Origin::Lifebench)
        };
        let ours = Vec::from_iter(groups.iter().copied().filter(has_ours));
        let believed = vote.winner().or(if let [only] = ours[..] { Some(only) } else { None });
        let Some(first) = believed.or(groups.first().copied()) else { return };
        let others = Vec::from_iter(groups.into_iter().filter(|&it| !ptr::eq(it, first)));
        let outvoted = others.iter().flat_map(|it| &it.engines).filter(|_| vote.winner().is_some());
        let outvoted = Vec::from_iter(outvoted.map(|engine| engine.name.clone()));
        let index = |voter: &Profile| {
            engines.iter().position(|it| it.profile().name == voter.name).expect("it has voted")
        };

        let mut latest = None;
        for (group, accused) in others.iter().flat_map(|it| it.engines.iter().map(move |e| (it, e)))
        {
            let engines = [first.voters()[0], accused].map(|voter| &engines[index(voter)]);
            let states = [first, group].map(|group| group.answer.clone());
            latest = Some(Disagreement::of(
                &Dispute { harness: &self.harness, engines, control },
                Witness { case: self.case.clone(), states },
                outvoted.clone(),
            ));
            let run = &mut runs[index(accused)];
            (run.verdict, run.disagreement) = (EngineVerdict::Wrong, latest.clone());
        }
        for engine in &first.engines {
            let run = &mut runs[index(engine)];
            if vote.winner().is_some() {
                run.verdict = EngineVerdict::Pass;
            } else if believed.is_none() && latest.is_some() {
                (run.verdict, run.disagreement) = (EngineVerdict::Wrong, latest.clone());
            }
        }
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
    /// The disagreement of the first engine that is wrong, if one is.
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
    /// The verdict on this engine alone.
    pub verdict: EngineVerdict,
    /// If it is wrong, where it first differs from the others.
    pub disagreement: Option<Disagreement>,
    pub(super) time: Duration,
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
