//! Checking on random cases, each of which is made from a seed.

mod coverage;
mod graph_recipes;
mod graphs;
mod group;
mod life_fills;
mod life_recipes;
mod patterns;
mod report;

use std::collections::hash_map::{Entry, HashMap};
use std::time::{Duration, Instant};

use crate::backends::JUDGES;
use crate::backends::class::Class;
use crate::common::random::Rng;
use crate::engine::DEFAULT_TIME_LIMIT;
use crate::engine::program::External;
use crate::engine::search::Search;
use crate::{Control, Engine, Error, GridKind, MemoryLimit, Options, Result, Rule, Simd};
pub use coverage::Coverage;
pub(super) use group::life_trials;
use group::{Cases, Group, Setting};
pub(super) use life_recipes::LifeCases;
pub(super) use patterns::Scope;
pub(super) use report::Trial;
pub use report::{Failure, Fault, Judgement, RandomReport};

/// A check of engines on many random cases. Each engine is judged on its own. One that goes wrong
/// gets no more cases, and the check goes on with the others.
///
/// A program, or a stepper with a [`Class`], gets cases from all of its class, the small ones
/// first. For other steppers the cases vary the cells, rule, lattice, edges, position, calls of
/// `advance`, threads and instruction set. One case in five is then a graph for our kernels, unless
/// you set the engines, the programs or the rule.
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
    search: Option<Search>,
    threads: Option<usize>,
    simd: Option<Simd>,
    memory: MemoryLimit,
    time_limit: Duration,
}

const USUAL_CASES: u64 = 100;
/// The cases are sorted by size within batches of this many.
const BATCH: u64 = 200;

/// The seeds of the cases. The step is a prime, so they take every remainder by a smaller number in
/// turn.
fn seeds(first: u64) -> impl Iterator<Item = u64> {
    (0..).map(move |index: u64| first.wrapping_add(index.wrapping_mul(1_000_003)))
}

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
            search: None,
            threads: None,
            simd: None,
            memory: MemoryLimit::default(),
            time_limit: DEFAULT_TIME_LIMIT,
        }
    }

    /// Sets the number of cases for each engine.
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

    /// Checks these programs as well, each on its own class of work. One that declares no rules
    /// runs B3/S23. One that declares no grids runs on the plane, or on the torus if it uses PBM.
    ///
    /// Unless you set the engines, programs are compared with `dense` and `tiles`.
    pub fn programs(self, programs: impl IntoIterator<Item = External>) -> Self {
        Self { programs: programs.into_iter().map(External::untimed).collect(), ..self }
    }

    /// Uses this rule in every case, and its grid too if it has one. Otherwise an engine with a
    /// class keeps its own grids, and other steppers run on the plane.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.scope.rule = Some(rule);
        self
    }

    /// Unless there are programs, checks only our kernels for `search`.
    pub fn search(self, search: Search) -> Self {
        Self { search: Some(search), ..self }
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
    ///
    /// It fails if an engine's class has no case under these settings.
    pub fn run(&self, control: &Control) -> Result<RandomReport> {
        let (mut groups, mut report) = self.groups()?;
        let usual = if self.duration.is_some() { u64::MAX } else { USUAL_CASES };
        let (start, mut seeds) =
            (Instant::now(), seeds(self.seed).take(self.cases.unwrap_or(usual) as usize));
        let (available, mut pools) = (Vec::from_iter(Simd::available()), HashMap::new());
        loop {
            let batch = Vec::from_iter(seeds.by_ref().take(BATCH as usize));
            let before = report.cases;
            for (index, seed) in self.in_order(&groups, &batch)? {
                if !groups[index].drop_failed(&report) {
                    continue;
                }
                let mut rng = Rng::new(seed);
                let (threads, simd) = (rng.within(1..=4) as usize, rng.pick(&available));
                let (threads, simd) = (self.threads.unwrap_or(threads), self.simd.unwrap_or(simd));
                let pool = match pools.entry(threads) {
                    Entry::Occupied(pool) => pool.into_mut(),
                    Entry::Vacant(place) => {
                        place.insert(crate::common::threads::unpinned_pool(threads)?)
                    }
                };
                let options = Options::default().with_memory(self.memory).with_simd(simd);
                let setting = Setting { seed, options, time_limit: self.time_limit, control };
                pool.install(|| {
                    groups[index]
                        .run(&mut rng, &setting)
                        .map(|it| report.record(it, Some(seed), simd))
                })?;
                if control.should_stop()
                    || self.duration.is_some_and(|most| start.elapsed() >= most)
                {
                    return Ok(report);
                }
            }
            if report.cases == before {
                return Ok(report);
            }
        }
    }

    /// Pairs of a group's index and a seed. The groups take turns, and each starts with the user's
    /// own seed and then goes from small cases to large ones.
    fn in_order(&self, groups: &[Group], batch: &[u64]) -> Result<Vec<(usize, u64)>> {
        let mut turns = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let sized = batch
                .iter()
                .map(|&seed| Ok((seed != self.seed, group.cases.size(seed)?.0 as u64, seed)));
            let mut sized = sized.collect::<Result<Vec<_>>>()?;
            sized.sort_by_key(|&(is_later, work, _)| (is_later, work));
            turns.extend(
                sized.into_iter().enumerate().map(|(turn, (.., seed))| (turn, index, seed)),
            );
        }
        turns.sort_unstable();
        Ok(turns.into_iter().map(|(_, index, seed)| (index, seed)).collect())
    }

    /// Puts the engines that have the same cases together, and starts a report on them.
    fn groups(&self) -> Result<(Vec<Group>, RandomReport)> {
        if self.scope.most_generations == Some(0) {
            return Err(Error::invalid("at most 0 generations are too few: a case needs 1"));
        }
        let engines = self.engines.iter().flatten().cloned();
        let (ours, steppers): (Vec<_>, Vec<_>) =
            engines.partition(|engine| engine.backend.is_some());
        if steppers.is_empty() && self.programs.is_empty() {
            return Ok((vec![self.our_own_group()], RandomReport::default()));
        }
        let judges = if ours.is_empty() { JUDGES.map(Engine::from).into() } else { ours };
        let taken = judges.iter().chain(&steppers).map(Engine::name);
        let programs = External::named_apart(&self.programs, taken);
        let names = steppers.iter().map(Engine::name).chain(programs.iter().map(External::name));
        let report = RandomReport::on(names.map(str::to_owned));

        let mut groups = Vec::<Group>::new();
        let group_of = |groups: &mut Vec<Group>, cases: Cases| {
            groups.iter().position(|group| group.cases == cases).unwrap_or_else(|| {
                groups.push(Group::new(cases, judges.clone()));
                groups.len() - 1
            })
        };
        let blame = |name: &str, error: Error| {
            error.clone().reworded(format!("{}: {error}", crate::printable(name)))
        };
        for stepper in steppers {
            let cases = match &stepper.class {
                Some(class) => self.life_cases(class, GridKind::Unbounded, false),
                None => Ok(Cases::Mixed(self.scope.clone(), Vec::new())),
            };
            let index = group_of(&mut groups, cases.map_err(|it| blame(stepper.name(), it))?);
            groups[index].steppers.push(stepper);
        }
        for program in programs {
            let cases = match program.graphs {
                Some(class) => Ok(Cases::Graphs(class)),
                None => self.cases_of(&program),
            };
            let index = group_of(&mut groups, cases.map_err(|it| blame(program.name(), it))?);
            groups[index].programs.push(program);
        }
        Ok((groups, report))
    }

    fn our_own_group(&self) -> Group {
        if let Some(search) = self.search {
            return Group::new(Cases::Kernels(search), Vec::new());
        }
        let is_narrowed = self.engines.is_some() || self.scope.rule.is_some();
        let searches = if is_narrowed { Vec::new() } else { vec![Search::Bfs, Search::Sssp] };
        let mut group = Group::new(Cases::Mixed(self.scope.clone(), searches), Vec::new());
        group.steppers = self.engines.clone().unwrap_or_else(Engine::all);
        group
    }

    /// The cases of a Life program. It fails if the program's files cannot hold them.
    fn cases_of(&self, program: &External) -> Result<Cases> {
        let cases = self.life_cases(&program.class, program.format().usual_grid(), true)?;
        if let Cases::Life(cases) = &cases {
            let case = cases.plan(0)?.into_case()?;
            program
                .clone()
                .with_class(Class::default())
                .accepts(&case.start, &case.generations())?;
        }
        Ok(cases)
    }

    fn life_cases(
        &self,
        declared: &Class,
        usual_grid: GridKind,
        are_for_programs: bool,
    ) -> Result<Cases> {
        let Scope { rule, most_generations } = self.scope.clone();
        let mut class = declared.clone().or_like(&rule.clone().unwrap_or_default(), usual_grid);
        class.max_gens = class.max_gens.into_iter().chain(most_generations).min();
        class.validate()?;
        if let Some(rule) = &rule {
            let mut declared = declared.clone();
            declared.grids.retain(|_| !rule.topology().is_unbounded());
            declared.accepts_rule(rule)?;
        }
        Ok(Cases::Life(LifeCases { class, rule, are_for_programs }))
    }
}
