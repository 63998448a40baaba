//! Benchmarks of graph kernels.

use std::time::Duration;

use super::work::{Clock, Profile, Task};
use super::{Answer, Benchmark, Params, SearchingParams};
use crate::check::{Searcher, Shortfall, Workspace};
use crate::graph::{Arcs, Grid, Vertex, check_sources};
use crate::{Control, Result, Simd};

/// The work of a [`Benchmark`] that searches a graph.
pub struct Searching<'a, G> {
    graph: &'a G,
    sources: &'a [Vertex],
    kernels: Vec<Searcher<G>>,
}

impl<'a, G: Arcs> Benchmark<'a, Searching<'a, G>> {
    /// A race of kernels of one kind, breadth-first or by weight. Each keeps its workspace from
    /// run to run, and each answer is proved.
    pub fn of_searches(
        name: impl Into<String>,
        graph: &'a G,
        sources: &'a [Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let kernels = kernels.into_iter().map(Into::into).collect();
        Self::of(name.into(), Searching { graph, sources, kernels })
    }
}

impl<G: Arcs> Task for Searching<'_, G> {
    type Kept = Option<Workspace<G>>;
    const PROVES_ANSWERS: bool = true;

    fn validate(&self, simd: Simd) -> Result<()> {
        simd.require()?;
        check_sources(self.graph, self.sources)
    }

    fn profiles(&self) -> Vec<Profile> {
        let profile = |kernel: &Searcher<G>| Profile {
            name: kernel.name.clone(),
            uses_threads: kernel.uses_threads,
            uses_simd: kernel.uses_simd && self.graph.as_grid().is_some(),
        };
        self.kernels.iter().map(profile).collect()
    }

    fn run(
        &self,
        engine: usize,
        simd: Simd,
        kept: &mut Self::Kept,
        control: &Control,
        clock: &Clock<'_>,
    ) -> Result<(Answer, Duration), Shortfall> {
        let workspace = match kept {
            Some(workspace) => workspace,
            None => kept.insert(self.kernels[engine].workspace(simd)?),
        };
        let (finding, time) = workspace.run(self.graph, self.sources, control, clock)?;
        Ok((Answer::Searching(finding), time))
    }

    fn params(&self, _: Option<&Answer>) -> Result<Params> {
        let vertices = self.graph.as_grid().map_or(self.graph.vertex_count(), Grid::free_count);
        let (edges, sources) = (self.graph.arc_count(), self.sources.len());
        Ok(Params::Searching(SearchingParams { vertices, edges, sources }))
    }
}
