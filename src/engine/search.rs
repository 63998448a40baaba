//! Running a graph kernel. The verifier proves each answer right or wrong, so kernels need no vote.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{Limits, Origin, Profile, Runner, Shortfall, Timed, catching_panics};
use crate::common::capabilities::Capabilities;
use crate::common::names::find_by_name;
use crate::graph::{Arcs, BellmanFord, BellmanFordKernel, Bfs, BfsKernel, Distance, Distances};
use crate::graph::{Flaw, Outcome, Totals, Vertex};
use crate::{Error, Result, Simd};

/// A kind of search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// A breadth-first search, for distances in steps.
    Bfs,
    /// A search for distances by weight, or for a negative cycle.
    Sssp,
}

impl Search {
    /// `bfs` or `sssp`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bfs => "bfs",
            Self::Sssp => "sssp",
        }
    }

    /// The names of our kernels for this kind of search.
    pub fn kernel_names(self) -> Vec<&'static str> {
        match self {
            Self::Bfs => BfsKernel::ALL.iter().map(|kernel| kernel.name()).collect(),
            Self::Sssp => BellmanFordKernel::ALL.iter().map(|kernel| kernel.name()).collect(),
        }
    }

    /// Our kernels for this kind of search.
    pub fn kernels<G: Arcs>(self) -> Vec<Searcher<G>> {
        match self {
            Self::Bfs => BfsKernel::ALL.iter().map(|&kernel| kernel.into()).collect(),
            Self::Sssp => BellmanFordKernel::ALL.iter().map(|&kernel| kernel.into()).collect(),
        }
    }
}

impl FromStr for Search {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name([Self::Bfs, Self::Sssp], Self::name, text)
    }
}

/// A graph kernel with a name: one of ours, or your own.
///
/// A [`BfsKernel`] or a [`BellmanFordKernel`] converts into one with `into`.
pub struct Searcher<G> {
    profile: Profile,
    build: Arc<dyn Fn(Simd) -> Result<Workspace<G>> + Send + Sync>,
}

/// What a search was proved to have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// The distances, summarised as their totals.
    Distances(Totals),
    /// A negative cycle. Kernels may find different ones.
    NegativeCycle,
}

impl<G: Arcs> Searcher<G> {
    /// Names a breadth-first search of your own. `build` makes a new instance of it.
    pub fn bfs(name: &str, build: impl Fn() -> Box<dyn Bfs<G>> + Send + Sync + 'static) -> Self {
        let build = move |_| Ok(Workspace::Bfs(build(), Answers::default()));
        Self::new(name, Origin::User, Capabilities::PLAIN, build)
    }

    /// Names a search by weight of your own. `build` makes a new instance of it.
    pub fn bellman_ford(
        name: &str,
        build: impl Fn() -> Box<dyn BellmanFord<G>> + Send + Sync + 'static,
    ) -> Self {
        let build = move |_| Ok(Workspace::BellmanFord(build(), Answers::default()));
        Self::new(name, Origin::User, Capabilities::PLAIN, build)
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.profile.name
    }

    /// Declares that it uses the current rayon pool, so that it is timed at each thread count.
    #[must_use]
    pub fn with_threads(mut self) -> Self {
        self.profile.capabilities.uses_threads = true;
        self
    }

    fn new(
        name: &str,
        origin: Origin,
        capabilities: Capabilities,
        build: impl Fn(Simd) -> Result<Workspace<G>> + Send + Sync + 'static,
    ) -> Self {
        let profile = Profile { proves_answer: true, ..Profile::new(name, origin, capabilities) };
        Self { profile, build: Arc::new(build) }
    }

    pub(crate) fn profile(&self, graph: &G) -> Profile {
        let mut profile = self.profile.clone();
        // Only the search of a grid has vector code.
        profile.capabilities.uses_simd &= graph.as_grid().is_some();
        profile
    }

    /// A runner that keeps the kernel's workspace from run to run, and proves every answer.
    pub(crate) fn runner<'a>(
        &self,
        graph: &'a G,
        sources: Vec<Vertex>,
        simd: Simd,
    ) -> Runner<'a, Finding> {
        let (build, mut kept) = (Arc::clone(&self.build), None);
        Box::new(move |limits| {
            catching_panics(|| {
                // It is built in the first run, so that the kernel sees the pool that it will use.
                let workspace = match &mut kept {
                    Some(workspace) => workspace,
                    none => none.insert(build(simd)?),
                };
                workspace.run(graph, &sources, limits)
            })
        })
    }
}

/// Written out because `derive` would require the graph to be `Clone` too.
impl<G> Clone for Searcher<G> {
    fn clone(&self) -> Self {
        Self { profile: self.profile.clone(), build: Arc::clone(&self.build) }
    }
}

impl<G> fmt::Debug for Searcher<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Searcher({})", self.profile.name)
    }
}

impl<G: Arcs> From<BfsKernel> for Searcher<G> {
    fn from(kernel: BfsKernel) -> Self {
        Self::new(kernel.name(), Origin::Lifebench, kernel.capabilities(), move |simd| {
            Ok(Workspace::Bfs(kernel.build_with_simd(simd)?, Answers::default()))
        })
    }
}

impl<G: Arcs> From<BellmanFordKernel> for Searcher<G> {
    fn from(kernel: BellmanFordKernel) -> Self {
        Self::new(kernel.name(), Origin::Lifebench, kernel.capabilities(), move |_| {
            Ok(Workspace::BellmanFord(kernel.build(), Answers::default()))
        })
    }
}

/// A kernel together with the distances that it fills in.
enum Workspace<G> {
    Bfs(Box<dyn Bfs<G>>, Answers<u32>),
    BellmanFord(Box<dyn BellmanFord<G>>, Answers<i64>),
}

#[derive(Default)]
struct Answers<D> {
    latest: Distances<D>,
    /// The last answer that was proved. Comparing with it is much quicker than another proof.
    proved: Option<Distances<D>>,
}

impl<G: Arcs> Workspace<G> {
    /// Times a search, and then proves its answer.
    fn run(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        limits: &Limits<'_>,
    ) -> Result<Timed<Finding>, Shortfall> {
        let control = limits.start();
        let searched = limits.time(|| match self {
            Self::Bfs(kernel, answers) => kernel
                .search_with(graph, sources, &mut answers.latest, &control)
                .map(|()| Outcome::Settled),
            Self::BellmanFord(kernel, answers) => {
                kernel.search(graph, sources, &mut answers.latest, &control)
            }
        });
        let searched = searched.map_err(|error| Shortfall::of_stopped(error, &control))?;
        let proved = searched.and_then(|outcome| match (outcome, self) {
            (Outcome::NegativeCycle(cycle), _) => {
                cycle.verify(graph, sources).map(|()| Finding::NegativeCycle)
            }
            (Outcome::Settled, Self::Bfs(_, answers)) => answers.prove(graph, sources),
            (Outcome::Settled, Self::BellmanFord(_, answers)) => answers.prove(graph, sources),
        });
        proved.map_err(Shortfall::Wrong)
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
