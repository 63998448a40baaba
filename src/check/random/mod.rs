//! Checking on random cases, each of which is made from a seed.

mod graphs;
mod patterns;
mod report;

use std::collections::hash_map::{Entry, HashMap};
use std::time::{Duration, Instant};

use super::pattern::Check;
use crate::common::random::{Rng, mix};
use crate::engine::DEFAULT_TIME_LIMIT;
use crate::engine::program::External;
use crate::{Control, Engine, Error, MemoryLimit, Options, Result, Rule, Simd};
use graphs::GraphCase;
pub(super) use patterns::Scope;
pub use report::{Failure, Fault, RandomReport};

/// A comparison of engines on many random cases, which ends at the first that goes wrong.
///
/// The cases vary the cells, rule, lattice, edges, position, calls of `advance`, threads and
/// instruction set. One case in five is a graph for the kernels, unless you set the engines, the
/// programs or the rule.
///
/// ```
/// use lifebench::Control;
/// use lifebench::check::{RandomCheck, Verdict};
///
/// let report = RandomCheck::new(7).cases(10).run(&Control::new())?;
/// assert_eq!((report.verdict(), report.cases), (Verdict::Agree, 10), "{report}");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RandomCheck {
    seed: u64,
    cases: Option<u64>,
    duration: Option<Duration>,
    engines: Option<Vec<Engine>>,
    programs: Vec<External>,
    scope: Scope,
    threads: Option<usize>,
    simd: Option<Simd>,
    memory: MemoryLimit,
    time_limit: Duration,
}

const USUAL_CASES: u64 = 100;

impl RandomCheck {
    /// A comparison of every backend and kernel on 100 cases, the first of which has this seed.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            cases: None,
            duration: None,
            engines: None,
            programs: Vec::new(),
            scope: Scope::ANYTHING,
            threads: None,
            simd: None,
            memory: MemoryLimit::default(),
            time_limit: DEFAULT_TIME_LIMIT,
        }
    }

    /// Sets the number of cases.
    pub fn cases(self, cases: u64) -> Self {
        Self { cases: Some(cases), ..self }
    }

    /// Starts no new case once `duration` has passed. Unless [`Self::cases`] is set too, there is
    /// then no limit on their number.
    pub fn duration(self, duration: Duration) -> Self {
        Self { duration: Some(duration), ..self }
    }

    /// Compares these engines instead of every backend.
    pub fn engines(self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        Self { engines: Some(Engine::distinct(engines)), ..self }
    }

    /// Compares these programs as well, on cases near the origin. The rule is then B3/S23 on the
    /// plane, unless one is set.
    pub fn programs(mut self, programs: impl IntoIterator<Item = External>) -> Self {
        self.programs = programs.into_iter().collect();
        self.scope.is_for_programs = !self.programs.is_empty();
        let multiples = self.programs.iter().map(External::gens_multiple);
        let common =
            |all: u64, next| if all.is_multiple_of(next) { all } else { all.saturating_mul(next) };
        self.scope.gens_multiple = multiples.fold(1, common);
        self
    }

    /// Uses this rule and grid in every case.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.scope.rule = Some(rule);
        self
    }

    /// Runs each case for at most `generations`. The default depends on the case's size.
    pub fn most_generations(mut self, generations: u64) -> Self {
        self.scope.most_generations = Some(generations);
        self
    }

    /// Uses `threads` threads in every case, instead of a random number from one to four.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Uses this instruction set in every case, instead of any that the processor has.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd: Some(simd), ..self }
    }

    /// Sets the memory limit of each engine.
    pub fn memory(self, memory: MemoryLimit) -> Self {
        Self { memory, ..self }
    }

    /// Cuts off an engine that takes longer than this over one run. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the cases. If `control` stops it, the report covers those that were finished.
    pub fn run(&self, control: &Control) -> Result<RandomReport> {
        let Scope { most_generations, gens_multiple, .. } = self.scope;
        if let Some(most) = most_generations.filter(|&most| most < gens_multiple) {
            let cause =
                format!("at most {most} generations are too few: a case needs {gens_multiple}");
            return Err(Error::invalid(cause));
        }
        let usual = if self.duration.is_some() { u64::MAX } else { USUAL_CASES };
        let (start, available) = (Instant::now(), Vec::from_iter(Simd::available()));
        let (mut report, mut pools, mut seed) =
            (RandomReport::default(), HashMap::new(), self.seed);
        while report.cases < self.cases.unwrap_or(usual) && report.failure.is_none() {
            let mut rng = Rng::new(seed);
            let (threads, simd) = (rng.within(1..=4) as usize, rng.pick(&available));
            let (threads, simd) = (self.threads.unwrap_or(threads), self.simd.unwrap_or(simd));
            let pool = match pools.entry(threads) {
                Entry::Occupied(pool) => pool.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(crate::common::threads::unpinned_pool(threads)?)
                }
            };
            let fault = pool.install(|| self.run_case(&mut rng, simd, &mut report, control))?;
            report.failure = fault.map(|fault| Failure { seed: Some(seed), threads, simd, fault });
            if control.should_stop() || self.duration.is_some_and(|most| start.elapsed() >= most) {
                break;
            }
            seed = mix(seed, 0);
        }
        Ok(report)
    }

    fn run_case(
        &self,
        rng: &mut Rng,
        simd: Simd,
        report: &mut RandomReport,
        control: &Control,
    ) -> Result<Option<Fault>> {
        let is_narrowed =
            self.engines.is_some() || self.scope.is_for_programs || self.scope.rule.is_some();
        if rng.one_in(5) && !is_narrowed {
            let case = GraphCase::new(rng)?;
            let runs = case.run(simd, self.time_limit, control)?;
            return Ok(report.record_searches(runs, case));
        }
        let case = self.scope.case(rng)?;
        let mut check = Check::in_calls(case.start.clone(), case.calls.clone())
            .engines(self.engines.clone().unwrap_or_else(Engine::all))
            .programs(self.programs.clone())
            .options(Options::default().with_memory(self.memory).with_simd(simd))
            .time_limit(self.time_limit);
        check.is_random = true;
        Ok(report.record(check.run(control)?, case))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Finding, Shortfall};

    /// Our kernels are right, so no seed reaches this path through the public interface.
    #[test]
    fn one_bad_kernel_fails_a_graph_case() {
        let runs = vec![
            ("sssp classic".to_owned(), Ok(Finding::NegativeCycle)),
            ("sssp tarjan".to_owned(), Err(Shortfall::failed("it panicked"))),
        ];
        let (mut totals, case) =
            (RandomReport::default(), GraphCase::new(&mut Rng::new(0)).unwrap());
        let expected = format!("sssp tarjan is wrong on {}: it panicked", case.generator);
        let fault = totals.record_searches(runs, case).unwrap();
        assert_eq!((fault.to_string(), totals.confirmed), (expected, 0));
    }

    #[test]
    fn every_seed_makes_a_case_that_can_be_run() {
        for seed in 0..400 {
            let case = Scope::ANYTHING.case(&mut Rng::new(seed)).unwrap();
            crate::backends::validate(&case.start, &Options::default()).unwrap();
            assert_ne!(case.generations(), 0);
            GraphCase::new(&mut Rng::new(seed)).unwrap();
        }
    }
}
