//! Benchmarks of graph kernels.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::{Attempt, GraphSubject, Profile, Subject, Task};
use crate::bench::{Answer, Origin, Params};
use crate::check::Searcher;
use crate::graph::{Arcs, BellmanFordKernel, BfsKernel, Grid, Scale, Vertex, check_sources};
use crate::{Result, Simd};

/// A kind of search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// For distances in steps.
    Bfs,
    /// For distances by weight, or a negative cycle.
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

    /// Our kernels for it.
    pub fn kernels<G: Arcs>(self) -> Vec<Searcher<G>> {
        match self {
            Self::Bfs => BfsKernel::ALL.iter().map(|&kernel| kernel.into()).collect(),
            Self::Sssp => BellmanFordKernel::ALL.iter().map(|&kernel| kernel.into()).collect(),
        }
    }
}

pub struct Searching<'a, G> {
    graph: Box<dyn Borrow<G> + Sync + 'a>,
    sources: Vec<Vertex>,
    kernels: Vec<Searcher<G>>,
    /// The kind of search and the unit of its distances, where the kernels are all ours.
    kind: Option<(Search, Scale)>,
    /// See [`Params::max_error`].
    max_error: Option<String>,
}

impl<'a, G: Arcs + 'a> Searching<'a, G> {
    pub fn borrowing(graph: &'a G, sources: Vec<Vertex>, kernels: Vec<Searcher<G>>) -> Self {
        Self { graph: Box::new(graph), sources, kernels, kind: None, max_error: None }
    }

    pub fn owning(graph: G, sources: Vec<Vertex>, search: Search, scale: Scale) -> Self {
        Self {
            graph: Box::new(graph),
            sources,
            kernels: search.kernels(),
            kind: Some((search, scale)),
            max_error: None,
        }
    }

    pub fn with_max_error(self, max_error: Option<String>) -> Self {
        Self { max_error, ..self }
    }
}

impl<G: Arcs> Searching<'_, G> {
    fn graph(&self) -> &G {
        (*self.graph).borrow()
    }

    /// `benches/peers` reads these little-endian arrays.
    fn export(&self, folder: &Path) -> Result<()> {
        fn write<const N: usize>(path: &Path, values: impl Iterator<Item = [u8; N]>) -> Result<()> {
            let mut file = BufWriter::new(File::create(path)?);
            values.into_iter().try_for_each(|value| file.write_all(&value))?;
            Ok(file.flush()?)
        }
        let (graph, at) = (self.graph(), |name| folder.join(name));
        let tails = || 0..graph.vertex_count() as Vertex;
        let arcs = || tails().flat_map(|tail| graph.arcs(tail));
        write(&at("sources.u32"), self.sources.iter().map(|source| source.to_le_bytes()))?;
        write(&at("degrees.u32"), tails().map(|tail| (graph.degree(tail) as u32).to_le_bytes()))?;
        write(&at("heads.u32"), arcs().map(|(head, _)| head.to_le_bytes()))?;
        if matches!(self.kind, Some((Search::Sssp, _))) {
            write(&at("weights.i64"), arcs().map(|(_, weight)| weight.to_le_bytes()))?;
        }
        let Some(grid) = graph.as_grid() else { return Ok(()) };
        write(&at("free.u8"), tails().map(|cell| [grid.is_free(cell).into()]))
    }
}

impl<G: Arcs> Task for Searching<'_, G> {
    fn validate(&self) -> Result<()> {
        check_sources(self.graph(), &self.sources)
    }

    fn profiles(&self) -> Vec<Profile> {
        let profile = |kernel: &Searcher<G>| Profile {
            uses_threads: kernel.uses_threads,
            uses_simd: kernel.uses_simd && self.graph().as_grid().is_some(),
            proves_answer: true,
            ..Profile::plain(
                &kernel.name,
                if kernel.is_ours { Origin::Lifebench } else { Origin::User },
            )
        };
        self.kernels.iter().map(profile).collect()
    }

    fn attempt(&self, engine: usize, simd: Simd) -> Attempt<'_> {
        let (mut kept, scale) = (None, self.kind.map_or_else(Scale::default, |(_, scale)| scale));
        Box::new(move |control, clock| {
            let workspace = match &mut kept {
                Some(workspace) => workspace,
                none => none.insert(self.kernels[engine].workspace(simd)?),
            };
            let (finding, time) = workspace.run(self.graph(), &self.sources, control, clock)?;
            Ok((Answer::of_search(finding, scale), time))
        })
    }

    fn keeps_state(&self) -> bool {
        true
    }

    fn params(&self) -> Params {
        let graph = self.graph();
        Params {
            vertices: Some(graph.as_grid().map_or(graph.vertex_count(), Grid::free_count) as u64),
            edges: Some(graph.arc_count() as u64),
            sources: Some(self.sources.len() as u64),
            max_error: self.max_error.clone(),
            ..Params::default()
        }
    }

    fn subject(&self) -> Subject<'_> {
        let Some((search, scale)) = self.kind else { return Subject::Game };
        let (grid, sources) = (self.graph().as_grid(), self.sources.len());
        let export = Box::new(|folder: &Path| self.export(folder));
        Subject::Graph(Box::new(GraphSubject { search, grid, sources, scale, export }))
    }
}
