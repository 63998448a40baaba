//! Setting up a benchmark: the work, the engines that take part, and where each of them runs.

use std::ffi::OsString;
use std::fmt;
use std::io::{BufRead, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::distinct;
use super::measure::{Candidate, Sampling, measure};
use super::peers::Peers;
use super::results::Report;
use super::stated_time::{graph_program, life_program};
use super::task::{Task, TaskInfo, Work, search_task};
use super::workload::{Definition, Workload};
use crate::common::as_text::Text;
use crate::common::capabilities::Capabilities;
use crate::engine::life::Case;
use crate::engine::program::External;
use crate::engine::search::Searcher;
use crate::engine::worker::{self, Workers};
use crate::engine::{Answer, Clock, DEFAULT_TIME_LIMIT, Limits, Origin, Profile, Runner, Setup};
use crate::engine::{failing, in_own_pool, real_clock};
use crate::files::Scratch;
use crate::graph::{Arcs, Scale, Vertex};
use crate::{
    Control, Count, Engine, Error, ErrorKind, MemoryLimit, Options, Result, Simd, Universe,
};

/// Several engines, to be timed on one piece of work.
///
/// ```
/// use lifebench::bench::{Benchmark, Status, Workload};
/// use lifebench::Control;
///
/// let workload = Workload::suite().remove(0);
/// let report = Benchmark::of_workload(workload).only(["tiles"]).runs(5).run(&Control::new())?;
/// assert!(report.results.iter().all(|row| row.status == Status::Ok));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[must_use]
pub struct Benchmark<'a> {
    name: String,
    subject: Subject<'a>,
    engines: Vec<Engine>,
    only: Vec<String>,
    programs: Vec<External>,
    peers: Option<Peers>,
    worker_command: Option<[OsString; 2]>,
    memory: MemoryLimit,
    threads: Vec<usize>,
    simd: Vec<Simd>,
    time_limit: Duration,
    sampling: Sampling,
    clock: Box<Clock<'a>>,
}

enum Subject<'a> {
    /// A pattern of the caller's.
    Work(Box<Work>),
    /// A graph and kernels of the caller's. The closure hides the graph's type.
    Searches(Box<dyn Fn() -> Result<Task<'a>> + Send + Sync + 'a>),
    Workload(Box<Workload>),
}

impl<'a> Benchmark<'a> {
    /// Prepares to time every backend as it steps `universe` for `generations`. The results show
    /// `name` as the workload's name.
    pub fn new(name: impl Into<String>, universe: Universe, generations: Count) -> Self {
        let case = Case { start: universe, calls: vec![generations] };
        Self::of(name.into(), Subject::Work(Box::new(Work::Life(case))))
    }

    /// Prepares to time graph kernels of one kind, breadth-first or by weight. Each keeps its
    /// workspace from run to run, and each answer is proved.
    pub fn of_searches<G: Arcs>(
        name: impl Into<String>,
        graph: &'a G,
        sources: &[Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let (sources, kernels) =
            (sources.to_vec(), Vec::from_iter(kernels.into_iter().map(Into::into)));
        let task = move || search_task(graph, sources.clone(), kernels.clone(), Scale::default());
        Self::of(name.into(), Subject::Searches(Box::new(task)))
    }

    /// Prepares to time our backends or kernels on `workload`, except for those that it skips.
    pub fn of_workload(workload: Workload) -> Self {
        let cores = rayon::current_num_threads();
        let doublings = if workload.definition.scaling { cores.ilog2() } else { 0 };
        let threads = (0..=doublings).map(|power| 1 << power).chain([cores]);
        Self::of(workload.name().to_owned(), Subject::Workload(Box::new(workload))).threads(threads)
    }

    fn of(name: String, subject: Subject<'a>) -> Self {
        Self {
            name,
            subject,
            engines: Engine::all(),
            only: Vec::new(),
            programs: Vec::new(),
            peers: None,
            worker_command: None,
            memory: MemoryLimit::default(),
            threads: distinct([1, rayon::current_num_threads()]),
            simd: vec![Simd::default()],
            time_limit: DEFAULT_TIME_LIMIT,
            sampling: Sampling { runs: None, time_per_row: Duration::from_secs(2) },
            clock: Box::new(real_clock),
        }
    }

    /// If the work is Life, times these engines instead of every backend.
    pub fn engines(mut self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        self.engines = Engine::distinct(engines);
        self
    }

    /// Times only the engines or kernels with these names, even if a workload would skip them.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only = names.into_iter().map(Into::into).collect();
        self
    }

    /// Times these programs as well: those for Life if the work is Life, and those for its search
    /// if it is a workload that searches a graph.
    pub fn programs(mut self, programs: impl IntoIterator<Item = External>) -> Self {
        self.programs = programs.into_iter().collect();
        self
    }

    /// Sets the memory limit of each engine.
    pub fn memory(mut self, memory: MemoryLimit) -> Self {
        self.memory = memory;
        self
    }

    /// Times each engine that uses threads at each of these thread counts. The default is one
    /// thread, and as many as the current rayon pool has.
    pub fn threads(mut self, threads: impl IntoIterator<Item = usize>) -> Self {
        self.threads = distinct(threads);
        self
    }

    /// Times each engine that has vector code with each of these instruction sets. The default is
    /// the widest that the processor has.
    pub fn simd(mut self, simd: impl IntoIterator<Item = Simd>) -> Self {
        self.simd = distinct(simd);
        self
    }

    /// Cuts off an engine whose warm-up run takes longer than this. Its timed runs may take twice
    /// as long. The default is 10 seconds.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.time_limit = time_limit;
        self
    }

    /// Times each row exactly `runs` times.
    pub fn runs(mut self, runs: usize) -> Self {
        self.sampling.runs = Some(runs);
        self
    }

    /// Unless [`Self::runs`] is set, times each row until it has used `time`, but at least 3
    /// times and at most 15. The default is 2 seconds.
    pub fn time_per_row(mut self, time: Duration) -> Self {
        self.sampling.time_per_row = time;
        self
    }

    /// For the command: times the peers too, or those of them that [`Self::only`] names.
    #[doc(hidden)]
    pub fn peers(mut self, peers: Peers) -> Self {
        self.peers = Some(peers);
        self
    }

    /// For the command: runs a workload's engines, which must all be ours, in worker processes.
    /// `command` must start a process that calls [`serve`].
    #[doc(hidden)]
    pub fn in_workers(mut self, command: [OsString; 2]) -> Self {
        self.worker_command = Some(command);
        self
    }

    /// For tests: times the engines of this process with `clock`. The time limit still uses real
    /// time.
    #[doc(hidden)]
    pub fn clock(mut self, clock: impl Fn() -> Duration + Send + Sync + 'a) -> Self {
        self.clock = Box::new(clock);
        self
    }

    /// Takes the measurements. If `control` stops it, the report has the rows measured by then.
    ///
    /// An engine that gives no answer, or a wrong one, gets a row that says so. It is an error only
    /// if no engine could run the work.
    pub fn run(&self, control: &Control) -> Result<Report> {
        self.validate()?;
        match &self.subject {
            Subject::Work(work) => self.run_here(work.task(&self.engines)?, Some(work), control),
            Subject::Searches(task) => self.run_here(task()?, None, control),
            Subject::Workload(workload) => match &self.worker_command {
                Some(command) => self.run_in_workers(workload, command, control),
                None => {
                    let work = workload.load(self.memory)?;
                    self.run_here(workload.task(&work, &self.engines)?, Some(&work), control)
                }
            },
        }
    }

    fn validate(&self) -> Result<()> {
        if self.sampling.runs == Some(0) {
            return Err(Error::invalid("a benchmark needs at least one run"));
        }
        if self.threads.is_empty() || self.threads.contains(&0) || self.simd.is_empty() {
            return Err(Error::invalid(
                "a benchmark needs at least one thread and instruction set",
            ));
        }
        if self.worker_command.is_some() || self.has_other_programs() {
            // A temporary directory that cannot be used is no fault of the engines.
            Scratch::new()?;
        }
        self.simd.iter().try_for_each(|simd| simd.require())
    }

    fn run_here(&self, task: Task<'_>, work: Option<&Work>, control: &Control) -> Result<Report> {
        let mut candidates = self.our_candidates(&task.info, |index, setup| {
            in_own_pool(setup.threads, (task.runner)(index, setup))
        })?;
        if let Some(work) = work {
            candidates.extend(self.other_candidates(work, &task.info)?);
        }
        Ok(self.measure(&task.info, candidates, control))
    }

    fn run_in_workers(
        &self,
        workload: &Workload,
        command: &[OsString; 2],
        control: &Control,
    ) -> Result<Report> {
        // Workers load the input for themselves and need the memory. So this process holds it only
        // if it has to hand it to other programs.
        let work = self.has_other_programs().then(|| workload.load(self.memory)).transpose();
        let loaded = work.and_then(|work| Ok((workload.info(work.as_ref(), self.memory)?, work)));
        let (info, work) = match loaded {
            // An input that exceeds a limit gets rows that say so, and the command goes on with the
            // rest of the suite.
            Err(error) if error.kind() == ErrorKind::Limit => {
                return self.all_failed(workload, error, control);
            }
            loaded => loaded?,
        };
        let workers = Workers::new(command.clone(), self.memory);
        let mut candidates = self.our_candidates(info, |engine, Setup { threads, options }| {
            let (definition, memory_bytes) = (workload.definition.clone(), options.memory.bytes());
            let job = Job { definition, engine, threads, simd: Text(options.simd), memory_bytes };
            workers.runner(&job, info.keeps_state)
        })?;
        if let Some(work) = &work {
            candidates.extend(self.other_candidates(work, info)?);
        }
        Ok(self.measure(info, candidates, control))
    }

    /// A report in which each of our engines has failed with `error`.
    fn all_failed(&self, workload: &Workload, error: Error, control: &Control) -> Result<Report> {
        let profile = |name: String| Profile::new(&name, Origin::Lifebench, Capabilities::PLAIN);
        let mut info = TaskInfo::default();
        info.profiles = workload.all_engines().into_iter().map(profile).collect();
        let candidates = self.our_candidates(&info, |_, _| Ok(failing(error.clone().into())))?;
        Ok(self.measure(&info, candidates, control))
    }

    fn measure(
        &self,
        info: &TaskInfo,
        candidates: Vec<Candidate<'_>>,
        control: &Control,
    ) -> Report {
        let limits = Limits { time_limit: self.time_limit, control, clock: &*self.clock };
        let expected = self.workload().and_then(Workload::expected);
        measure(&self.name, info, candidates, expected, self.sampling, &limits)
    }

    /// The candidates for the task's own engines, apart from those that are skipped or not chosen.
    /// `runner` makes a runner for the engine with the given index in `info.profiles`.
    fn our_candidates<'r>(
        &self,
        info: &TaskInfo,
        runner: impl Fn(usize, Setup) -> Result<Runner<'r, Answer>>,
    ) -> Result<Vec<Candidate<'r>>> {
        let takes_part = |profile: &Profile| match self.only.is_empty() {
            true => self.workload().is_none_or(|workload| !workload.skips(profile, info)),
            false => self.only.contains(&profile.name),
        };
        let mut candidates = Vec::new();
        for (index, profile) in info.profiles.iter().enumerate().filter(|(_, it)| takes_part(it)) {
            candidates.extend(self.candidates(profile, |setup| runner(index, setup))?);
        }
        Ok(candidates)
    }

    /// The candidates for the user's programs and for the peers.
    fn other_candidates<'r>(&self, work: &'r Work, info: &TaskInfo) -> Result<Vec<Candidate<'r>>> {
        let mut candidates = Vec::new();
        let taken =
            info.profiles.iter().map(|it| &*it.name).chain(Peers::names().map(|it| it as &str));
        for program in &External::named_apart(&self.programs, taken) {
            candidates.extend(match work {
                Work::Life(case) if !program.searches_graphs() => self
                    .candidates(&program.profile(), |setup| {
                        Ok(life_program(program, case, setup))
                    })?,
                Work::Search(search, problem) if program.search() == Some(*search) => {
                    let runner = |setup| Ok(graph_program(program, *search, problem, setup));
                    self.candidates(&program.profile(), runner)?
                }
                _ => Vec::new(),
            });
        }
        let Some((peers, workload)) = self.peers.as_ref().zip(self.workload()) else {
            return Ok(candidates);
        };
        let is_named = |name: &str| self.only.iter().any(|chosen| chosen == name);
        let takes_part = |name: &str, estimated_seconds: f64| match Peers::names().any(is_named) {
            true => is_named(name),
            false => !workload.skips_peer(name, estimated_seconds),
        };
        let size = info.size(workload.expected());
        let threads = self.threads.iter().copied().max().unwrap_or(1);
        for (name, runner) in peers.runners(work, &size, (threads, self.memory), takes_part) {
            let profile = Profile::new(name, Origin::Peer, Capabilities::PLAIN);
            candidates.push(Candidate::new(&profile, Peers::threads(name, threads), None, runner));
        }
        Ok(candidates)
    }

    /// A candidate for each thread count and instruction set that makes a difference to the engine.
    fn candidates<'r>(
        &self,
        profile: &Profile,
        runner: impl Fn(Setup) -> Result<Runner<'r, Answer>>,
    ) -> Result<Vec<Candidate<'r>>> {
        let Capabilities { uses_threads, uses_simd, .. } = profile.capabilities;
        let mut candidates = Vec::new();
        for simd in distinct(self.simd.iter().map(|&simd| uses_simd.then_some(simd))) {
            let options =
                Options::default().with_memory(self.memory).with_simd(simd.unwrap_or_default());
            for &threads in if uses_threads { &self.threads[..] } else { &[1] } {
                let runner = runner(Setup { threads, options })?;
                candidates.push(Candidate::new(profile, threads, simd, runner));
            }
        }
        Ok(candidates)
    }

    fn workload(&self) -> Option<&Workload> {
        if let Subject::Workload(workload) = &self.subject { Some(workload) } else { None }
    }

    fn has_other_programs(&self) -> bool {
        self.peers.is_some() || !self.programs.is_empty()
    }
}

impl fmt::Debug for Benchmark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Benchmark").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a worker process is asked to do.
#[derive(Serialize, Deserialize)]
struct Job {
    definition: Definition,
    /// An index into the profiles of the workload's task.
    engine: usize,
    threads: usize,
    simd: Text<Simd>,
    memory_bytes: u64,
}

/// The worker's side of [`Benchmark::in_workers`]. Give it the process's standard input and output.
pub fn serve(input: impl BufRead, output: impl Write) -> Result<()> {
    worker::serve(input, output, |job: Job| {
        let memory = MemoryLimit::new(job.memory_bytes);
        // A worker has only this one job, so the input can live as long as the process does.
        let work = Box::leak(Box::new(job.definition.load(memory)?.0));
        let task = work.task(&Engine::all())?;
        let options = Options::default().with_memory(memory).with_simd(job.simd.0);
        in_own_pool(job.threads, (task.runner)(job.engine, Setup { threads: job.threads, options }))
    })
}
