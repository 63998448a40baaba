//! Checking graph kernels. Each answer is proved on its own, so no vote is needed.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{DEFAULT_TIME_LIMIT, Shortfall, Verdict, catching_panics};
use crate::graph::{Arcs, BellmanFord, BellmanFordKernel, Bfs, BfsKernel, Distance, Distances};
use crate::graph::{Flaw, Outcome, Totals, Vertex, check_sources};
use crate::{Control, Result, Simd};

/// A graph kernel with a name: one of ours, or your own.
pub struct Searcher<G> {
    pub(crate) name: String,
    pub(crate) is_ours: bool,
    pub(crate) uses_threads: bool,
    /// On a grid.
    pub(crate) uses_simd: bool,
    build: Arc<dyn Fn(Simd) -> Result<Workspace<G>> + Send + Sync>,
}

/// What a search was proved to have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// The distances, which come to these totals.
    Distances(Totals),
    /// A negative cycle. Kernels may find different ones.
    NegativeCycle,
}

/// A check of graph kernels, which proves each one's answer.
///
/// ```
/// use lifebench::Control;
/// use lifebench::check::{SearchCheck, Verdict};
/// use lifebench::graph::{BfsKernel, Grid};
///
/// let grid = Grid::from_fn(40, 30, |x, y| (x + y) % 7 != 6)?;
/// let check = SearchCheck::new(&grid, &[0], BfsKernel::ALL.iter().copied());
/// assert_eq!(check.run(&Control::new())?.verdict(), Verdict::Agree);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct SearchCheck<'a, G> {
    graph: &'a G,
    sources: Vec<Vertex>,
    kernels: Vec<Searcher<G>>,
    simd: Simd,
    time_limit: Duration,
}

/// The outcome of a [`SearchCheck`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchReport {
    /// Each kernel's name and what came of its search, in order. A check that was stopped has fewer.
    pub runs: Vec<(String, Result<Finding, Shortfall>)>,
}

impl<'a, G: Arcs> SearchCheck<'a, G> {
    /// A check of these kernels, each from all the sources at once.
    pub fn new(
        graph: &'a G,
        sources: &[Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let (sources, kernels) = (sources.to_vec(), kernels.into_iter().map(Into::into).collect());
        Self { graph, sources, kernels, simd: Simd::default(), time_limit: DEFAULT_TIME_LIMIT }
    }

    /// The instruction set of the kernels that have a choice. The default is the widest.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Cuts off a search by weight that takes longer than this. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the kernels one after another, in the current rayon pool.
    pub fn run(&self, control: &Control) -> Result<SearchReport> {
        let &Self { graph, ref sources, simd, time_limit, .. } = self;
        check_sources(graph, sources)?;
        let run = |kernel: &Searcher<G>| {
            let limited = control.with_time_limit(time_limit);
            let run = |mut workspace: Workspace<G>| {
                let search = || workspace.run(graph, sources, &limited, &Duration::default);
                catching_panics(search).map(|(finding, _)| finding)
            };
            (kernel.name.clone(), kernel.workspace(simd).map_err(Shortfall::from).and_then(run))
        };
        let kernels = self.kernels.iter().take_while(|_| !control.should_stop());
        Ok(SearchReport { runs: kernels.map(run).collect() })
    }
}

impl SearchReport {
    /// The check in one word. One proved answer is enough for [`Verdict::Agree`].
    pub fn verdict(&self) -> Verdict {
        let any =
            |is: fn(&Result<Finding, Shortfall>) -> bool| self.runs.iter().any(|run| is(&run.1));
        if any(|outcome| matches!(outcome, Err(Shortfall::Wrong(_)))) {
            Verdict::Disagree
        } else if any(|outcome| matches!(outcome, Err(Shortfall::Failed(_)))) {
            Verdict::Broken
        } else if any(Result::is_ok) {
            Verdict::Agree
        } else {
            Verdict::Inconclusive
        }
    }
}

impl<G: Arcs> Searcher<G> {
    /// A breadth-first search that `build` makes.
    pub fn bfs(name: &str, build: impl Fn() -> Box<dyn Bfs<G>> + Send + Sync + 'static) -> Self {
        Self::new(name, move |_| Ok(Workspace::Bfs(build(), Answers::default())))
    }

    /// A search by weight that `build` makes.
    pub fn bellman_ford(
        name: &str,
        build: impl Fn() -> Box<dyn BellmanFord<G>> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, move |_| Ok(Workspace::BellmanFord(build(), Answers::default())))
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Declares that it uses the current rayon pool, so that it is timed at each thread count.
    #[must_use]
    pub fn with_threads(self) -> Self {
        Self { uses_threads: true, ..self }
    }

    fn new(
        name: &str,
        build: impl Fn(Simd) -> Result<Workspace<G>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            is_ours: false,
            uses_threads: false,
            uses_simd: false,
            build: Arc::new(build),
        }
    }

    pub(crate) fn workspace(&self, simd: Simd) -> Result<Workspace<G>> {
        (self.build)(simd)
    }
}

/// By hand, because the graph need not be `Clone`.
impl<G> Clone for Searcher<G> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), build: Arc::clone(&self.build), ..*self }
    }
}

impl<G> fmt::Debug for Searcher<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Searcher({})", self.name)
    }
}

impl<G: Arcs> From<BfsKernel> for Searcher<G> {
    fn from(kernel: BfsKernel) -> Self {
        let build =
            move |simd| Ok(Workspace::Bfs(kernel.build_with_simd(simd)?, Answers::default()));
        let uses_simd = kernel == BfsKernel::Parallel;
        Self {
            is_ours: true,
            uses_threads: kernel.uses_threads(),
            uses_simd,
            ..Self::new(kernel.name(), build)
        }
    }
}

impl<G: Arcs> From<BellmanFordKernel> for Searcher<G> {
    fn from(kernel: BellmanFordKernel) -> Self {
        Self {
            is_ours: true,
            uses_threads: kernel.uses_threads(),
            ..Self::bellman_ford(kernel.name(), move || kernel.build())
        }
    }
}

/// A kernel and its memory, kept from run to run.
pub enum Workspace<G> {
    Bfs(Box<dyn Bfs<G>>, Answers<u32>),
    BellmanFord(Box<dyn BellmanFord<G>>, Answers<i64>),
}

#[derive(Default)]
pub struct Answers<D> {
    latest: Distances<D>,
    /// Comparing with this is much quicker than another proof.
    proved: Option<Distances<D>>,
}

impl<G: Arcs> Workspace<G> {
    /// Searches, and proves the answer once `clock` has timed the search.
    pub(crate) fn run(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        control: &Control,
        clock: &dyn Fn() -> Duration,
    ) -> Result<(Finding, Duration), Shortfall> {
        let start = clock();
        let outcome = match self {
            Self::Bfs(kernel, answers) => {
                kernel.search(graph, sources, &mut answers.latest).map(|()| Outcome::Settled)
            }
            Self::BellmanFord(kernel, answers) => {
                kernel.search(graph, sources, &mut answers.latest, control)
            }
        };
        let time = clock().saturating_sub(start);
        let finding = match (outcome, self) {
            (Err(_), _) if control.should_stop() => return Err(Shortfall::Timeout(None)),
            (Err(error), _) => return Err(error.into()),
            (Ok(Outcome::NegativeCycle(cycle)), _) => {
                cycle.verify(graph, sources).map(|()| Finding::NegativeCycle)
            }
            (Ok(Outcome::Settled), Self::Bfs(_, answers)) => answers.prove(graph, sources),
            (Ok(Outcome::Settled), Self::BellmanFord(_, answers)) => answers.prove(graph, sources),
        };
        Ok((finding.map_err(Shortfall::Wrong)?, time))
    }
}

impl<D: Distance> Answers<D> {
    fn prove(&mut self, graph: &impl Arcs, sources: &[Vertex]) -> Result<Finding, Flaw> {
        if self.proved.as_ref() != Some(&self.latest) {
            self.latest.verify(graph, sources)?;
            self.proved = Some(self.latest.clone());
        }
        Ok(Finding::Distances(self.latest.totals()))
    }
}
