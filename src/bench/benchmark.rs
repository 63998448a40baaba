//! Setting up a benchmark.

use std::ffi::OsString;
use std::fmt;
use std::time::{Duration, Instant};

use super::lineup::{Lineup, Work};
use super::race::Settings;
use super::tasks::{Searching, Stepping};
use super::{Peers, Report, Workload, distinct};
use crate::check::{DEFAULT_TIME_LIMIT, External, Searcher};
use crate::graph::{Arcs, Vertex};
use crate::{Control, Count, Engine, MemoryLimit, Result, Simd, Universe};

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
    work: Work<'a>,
    lineup: Lineup,
    settings: Settings<'a>,
}

impl<'a> Benchmark<'a> {
    /// Of every backend, over `generations`. `name` is the workload's name in the results.
    pub fn new(name: impl Into<String>, universe: Universe, generations: Count) -> Self {
        let work = Work::Given(Box::new(move |engines, memory| {
            let (universe, generations) = (universe.clone(), generations.clone());
            Box::new(Stepping { universe, generations, engines, memory })
        }));
        Self::of(name.into(), work)
    }

    /// Of graph kernels of one kind, breadth-first or by weight. Each keeps its workspace from run
    /// to run, and each answer is proved.
    pub fn of_searches<G: Arcs>(
        name: impl Into<String>,
        graph: &'a G,
        sources: &[Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let (sources, kernels) =
            (sources.to_vec(), Vec::from_iter(kernels.into_iter().map(Into::into)));
        let work = Work::Given(Box::new(move |_, _| {
            Box::new(Searching::borrowing(graph, sources.clone(), kernels.clone()))
        }));
        Self::of(name.into(), work)
    }

    /// Of our backends or kernels for this kind of work, but for those that the workload skips.
    pub fn of_workload(workload: Workload) -> Self {
        let cores = rayon::current_num_threads();
        let doublings = if workload.definition.scaling { cores.ilog2() } else { 0 };
        let threads = (0..=doublings).map(|power| 1 << power).chain([cores]);
        Self::of(workload.name().to_owned(), Work::Workload(Box::new(workload))).threads(threads)
    }

    fn of(name: String, work: Work<'a>) -> Self {
        let start = Instant::now();
        let settings = Settings {
            name,
            threads: distinct([1, rayon::current_num_threads()]),
            simd: vec![Simd::default()],
            time_limit: DEFAULT_TIME_LIMIT,
            runs: None,
            time_per_row: Duration::from_secs(2),
            clock: Box::new(move || start.elapsed()),
        };
        Self { work, lineup: Lineup { engines: Engine::all(), ..Lineup::default() }, settings }
    }

    /// If the work is Life, times these engines instead of every backend.
    pub fn engines(mut self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        self.lineup.engines = Engine::distinct(engines);
        self
    }

    /// Of the engines or kernels, times only those with these names, even if a workload skips them.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.lineup.only = names.into_iter().map(Into::into).collect();
        self
    }

    /// If the work is Life, times these programs as well.
    pub fn programs(mut self, programs: impl IntoIterator<Item = External>) -> Self {
        self.lineup.programs = programs.into_iter().collect();
        self
    }

    /// The memory limit of each engine.
    pub fn memory(mut self, memory: MemoryLimit) -> Self {
        self.lineup.memory = memory;
        self
    }

    /// The thread counts at which to time each engine that uses threads. The default is one, and
    /// as many as the current rayon pool has.
    pub fn threads(mut self, threads: impl IntoIterator<Item = usize>) -> Self {
        self.settings.threads = distinct(threads);
        self
    }

    /// The instruction sets with which to time each engine that has a choice. The default is the
    /// widest.
    pub fn simd(mut self, simd: impl IntoIterator<Item = Simd>) -> Self {
        self.settings.simd = distinct(simd);
        self
    }

    /// Cuts off an engine whose first run takes longer than this. The default is 10 seconds.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.settings.time_limit = time_limit;
        self
    }

    /// Times each row exactly so many times.
    pub fn runs(mut self, runs: usize) -> Self {
        self.settings.runs = Some(runs);
        self
    }

    /// Without a number of runs, times each row until it has used so much time, but at least 3
    /// times and at most 15. The default is 2 seconds.
    pub fn time_per_row(mut self, time: Duration) -> Self {
        self.settings.time_per_row = time;
        self
    }

    /// For the command: times the peers too, or those of them that [`Self::only`] names.
    #[doc(hidden)]
    pub fn peers(mut self, peers: Peers) -> Self {
        self.lineup.peers = Some(peers);
        self
    }

    /// For the command: runs a workload's engines, which must all be ours, in child processes. There
    /// their memory can be measured and their limits enforced. `command` calls [`super::serve`].
    #[doc(hidden)]
    pub fn in_children(mut self, command: [OsString; 2]) -> Self {
        self.lineup.child_command = Some(command);
        self
    }

    /// For tests: another clock for the engines of this process. The time limit keeps to real time.
    #[doc(hidden)]
    pub fn clock(mut self, clock: impl Fn() -> Duration + Send + Sync + 'a) -> Self {
        self.settings.clock = Box::new(clock);
        self
    }

    /// Measures. If `control` stops it, the report has the rows that were measured by then.
    ///
    /// An engine that gives no answer or a wrong one is a row that says so. Only work that no
    /// engine could run is an error.
    pub fn run(&self, control: &Control) -> Result<Report> {
        self.settings.validate()?;
        self.lineup.race(&self.work, &self.settings, control)
    }
}

impl fmt::Debug for Benchmark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Benchmark").field("name", &self.settings.name).finish_non_exhaustive()
    }
}
