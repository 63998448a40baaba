//! Engines that get the same random cases, and running one case on them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::graphs::KernelCase;
use super::life_recipes::LifeCases;
use super::patterns::Scope;
use super::report::Trial;
use super::{Coverage, Fault, RandomReport, graph_recipes};
use crate::check::graph_counterexample::GraphHarness;
use crate::check::pattern::{Check, Report, Run};
use crate::common::random::Rng;
use crate::engine::graph_program::GraphClass;
use crate::engine::life::Case;
use crate::engine::program::External;
use crate::engine::search::Search;
use crate::engine::{EngineVerdict, Shortfall};
use crate::{Control, Engine, Options, Result};

type Trials = Vec<(String, Trial)>;

/// Where a group's cases come from.
#[derive(Clone, PartialEq)]
pub enum Cases {
    /// Patterns of any kind. One case in five is for our kernels of these searches, if there are
    /// any.
    Mixed(Scope, Vec<Search>),
    /// Graphs for our kernels.
    Kernels(Search),
    /// The patterns of one class.
    Life(LifeCases),
    /// The graphs of one class.
    Graphs(GraphClass),
}

pub struct Group {
    pub cases: Cases,
    /// The backends that the engines under test are compared with.
    pub judges: Vec<Engine>,
    pub steppers: Vec<Engine>,
    pub programs: Vec<External>,
    paces: HashMap<String, Pace>,
}

/// How one case is run.
pub struct Setting<'a> {
    pub seed: u64,
    pub options: Options,
    pub time_limit: Duration,
    pub control: &'a Control,
}

/// Tells an engine that is slow from one that hangs. The cases grow in small steps, so a slow
/// engine takes long over some case before it reaches the time limit on a larger one.
#[derive(Clone, Copy)]
struct Pace {
    quickest: Duration,
    slowest: Duration,
    /// The least work that it could not finish, in a short run and in a long one.
    too_much: [f64; 2],
}

/// The work of a case, and whether it is a long run.
#[derive(Clone, Copy, Default)]
pub struct Size(pub f64, bool);

impl Cases {
    pub fn size(&self, seed: u64) -> Result<Size> {
        Ok(match self {
            Self::Life(cases) => cases.plan(seed).map(|plan| Size(plan.work(), plan.is_long()))?,
            Self::Graphs(class) => Size(graph_recipes::Plan::new(*class, seed).work(), false),
            Self::Mixed(..) | Self::Kernels(_) => Size::default(),
        })
    }
}

impl Group {
    pub fn new(cases: Cases, judges: Vec<Engine>) -> Self {
        Self { cases, judges, steppers: Vec::new(), programs: Vec::new(), paces: HashMap::new() }
    }

    /// Drops the engines that have gone wrong, and returns whether there is still any to test.
    pub fn drop_failed(&mut self, report: &RandomReport) -> bool {
        self.judges.retain(|engine| !report.has_failed(engine.name()));
        self.steppers.retain(|engine| !report.has_failed(engine.name()));
        self.programs.retain(|program| !report.has_failed(program.name()));
        matches!(self.cases, Cases::Kernels(_)) || self.steppers.len() + self.programs.len() > 0
    }

    /// Runs the case of `setting.seed`. `rng` has that seed too.
    pub fn run(&mut self, rng: &mut Rng, setting: &Setting<'_>) -> Result<Trials> {
        let size = self.cases.size(setting.seed)?;
        match &self.cases {
            Cases::Mixed(_, searches) if rng.one_in(5) && !searches.is_empty() => {
                run_kernels(searches, rng, setting)
            }
            Cases::Kernels(search) => run_kernels(&[*search], rng, setting),
            Cases::Mixed(scope, _) => self.run_life(scope.case(rng)?, size, setting),
            Cases::Life(cases) => {
                self.run_life(cases.plan(setting.seed)?.into_case()?, size, setting)
            }
            &Cases::Graphs(class) => Ok(self.run_graph(class, size, setting)),
        }
    }

    fn run_life(&mut self, case: Case, size: Size, setting: &Setting<'_>) -> Result<Trials> {
        let fits = |name: &str| !self.is_too_large(name, size);
        let engines = self.judges.iter().chain(&self.steppers).filter(|it| fits(it.name()));
        // A class of shifted grids, for example, has a few cases that turn out to be plain tori.
        let takes = |it: &&External| {
            fits(it.name()) && it.accepts(&case.start, &case.generations()).is_ok()
        };
        let mut check = Check::in_calls(case.start.clone(), case.calls.clone())
            .engines(engines.cloned())
            .programs(self.programs.iter().filter(takes).cloned())
            .options(setting.options)
            .time_limit(setting.time_limit);
        check.harness.is_random = true;
        let names =
            self.steppers.iter().map(Engine::name).chain(self.programs.iter().map(External::name));
        let mut trials =
            Vec::from_iter(names.filter(|it| !fits(it)).map(|it| (it.to_owned(), Trial::TooLarge)));

        let mut report = check.run(setting.control)?;
        report.runs.retain(|run| {
            let is_slow =
                self.is_slow(&run.engine, run.outcome.as_ref().err(), run.time, size, setting);
            trials.extend(is_slow.then(|| (run.engine.clone(), Trial::TooLarge)));
            !is_slow
        });
        trials.extend(life_trials(report, &case));
        Ok(trials)
    }

    fn run_graph(&mut self, class: GraphClass, size: Size, setting: &Setting<'_>) -> Trials {
        let &Setting { seed, options, time_limit, control } = setting;
        let (case, programs) =
            (graph_recipes::Plan::new(class, seed).into_case(), self.programs.clone());
        let mut trial = |program: &External| {
            if self.is_too_large(program.name(), size) {
                return Trial::TooLarge;
            }
            let (harness, began) =
                (GraphHarness { program, options, time_limit, control }, Instant::now());
            let run = harness.run(&case);
            let time = run.as_ref().map_or(began.elapsed(), |run| run.time);
            match run {
                _ if self.is_slow(program.name(), run.as_ref().err(), time, size, setting) => {
                    Trial::TooLarge
                }
                Ok(run) => {
                    let coverage = Coverage::of_graph(&case, class.search, run.answer);
                    Trial::Passed { coverage, without_position: false }
                }
                Err(why) if why.status().is_faulty() => {
                    let ((case, why), engine) =
                        (harness.shrink(case.clone(), why), program.name().to_owned());
                    Trial::Faulty(
                        why.verdict(),
                        Fault::Graph { engine, reason: why.to_string(), case },
                    )
                }
                Err(why) => Trial::Unchecked(Some(why)),
            }
        };
        programs.iter().map(|program| (program.name().to_owned(), trial(program))).collect()
    }

    fn is_too_large(&self, name: &str, Size(work, is_long): Size) -> bool {
        self.paces.get(name).is_some_and(|pace| work >= pace.too_much[usize::from(is_long)])
    }

    /// Records the `time` of a run, and returns whether it was cut off only because the engine is
    /// slow. A stepper that is cut off has obeyed its control, so it has not hung.
    fn is_slow(
        &mut self,
        name: &str,
        why: Option<&Shortfall>,
        time: Duration,
        Size(work, is_long): Size,
        setting: &Setting<'_>,
    ) -> bool {
        let new = Pace { quickest: time, slowest: Duration::ZERO, too_much: [f64::INFINITY; 2] };
        let pace = self.paces.entry(name.to_owned()).or_insert(new);
        let Some(why) = why else {
            (pace.quickest, pace.slowest) = (pace.quickest.min(time), pace.slowest.max(time));
            return false;
        };
        let has_been_slow = pace.slowest.saturating_sub(pace.quickest) > setting.time_limit / 10;
        let is_slow = work > 0.0
            && time >= setting.time_limit
            && (has_been_slow || matches!(why, Shortfall::Timeout(_)));
        if is_slow {
            pace.too_much[usize::from(is_long)] = work;
        }
        is_slow
    }
}

/// What each engine made of `case`, according to the `report` of its check.
pub fn life_trials(report: Report, case: &Case) -> Trials {
    let coverage = Coverage::of_pattern(case);
    let trial = |Run { engine, outcome, without_position, verdict, disagreement, .. }| {
        let trial = match (verdict, disagreement, outcome) {
            (_, Some(found), _) => Trial::Faulty(verdict, Fault::Disagreement(Box::new(found))),
            (EngineVerdict::Failed, _, Err(why)) => {
                let (engine, case) = (String::clone(&engine), Box::new(case.clone()));
                Trial::Faulty(verdict, Fault::Broken { engine, reason: why.to_string(), case })
            }
            (EngineVerdict::Pass, ..) => {
                let coverage = coverage.clone().with_positions(!without_position);
                Trial::Passed { coverage, without_position }
            }
            (.., outcome) => Trial::Unchecked(outcome.err()),
        };
        (engine, trial)
    };
    report.runs.into_iter().map(trial).collect()
}

fn run_kernels(searches: &[Search], rng: &mut Rng, setting: &Setting<'_>) -> Result<Trials> {
    let case = KernelCase::new(rng)?;
    let runs = case.run(searches, setting.options.simd, setting.time_limit, setting.control)?;
    Ok(runs
        .into_iter()
        .map(|(kernel, run)| (kernel.clone(), kernel_trial(kernel, run.err(), &case)))
        .collect())
}

fn kernel_trial(kernel: String, why: Option<Shortfall>, case: &KernelCase) -> Trial {
    match why {
        None => Trial::Passed { coverage: case.coverage(), without_position: false },
        Some(why) if why.status().is_faulty() => {
            let (generator, sources) = (case.generator.clone(), case.source_names.clone());
            let (reason, moves) = (why.to_string(), case.moves);
            Trial::Faulty(
                why.verdict(),
                Fault::Search { kernel, reason, generator, moves, sources },
            )
        }
        why => Trial::Unchecked(why),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simd;
    use crate::check::Verdict;

    /// Our kernels are right, so no seed reaches this path through the public interface.
    #[test]
    fn one_bad_kernel_fails_a_graph_case() {
        let (mut report, case) =
            (RandomReport::default(), KernelCase::new(&mut Rng::new(0)).unwrap());
        let runs =
            [("sssp classic", None), ("sssp tarjan", Some(Shortfall::failed("it panicked")))];
        let trials =
            runs.map(|(name, why)| (name.to_owned(), kernel_trial(name.to_owned(), why, &case)));
        report.record(trials.into(), None, Simd::Scalar);
        let expected = format!("sssp tarjan is wrong on {}: it panicked", case.generator);
        assert_eq!(report.verdict(), Verdict::Broken);
        assert_eq!(report.failure.unwrap().fault.to_string(), expected);
    }

    #[test]
    fn every_seed_makes_a_case_that_can_be_run() {
        for seed in 0..400 {
            let case = Scope::ANYTHING.case(&mut Rng::new(seed)).unwrap();
            crate::backends::validate(&case.start, &Options::default()).unwrap();
            assert_ne!(case.generations(), 0);
            KernelCase::new(&mut Rng::new(seed)).unwrap();
        }
    }
}
