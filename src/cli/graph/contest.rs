//! What `check --graph` and `bench --graph` share: the graph, and which kernels take part.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifebench::bench::{Search, Workload};
use lifebench::check::Searcher;
use lifebench::graph::{Arcs, BellmanFordKernel, BfsKernel, Loaded, Network, Scale, Vertex};

use super::input::{GRAPH_HELP, Input, Needs};
use crate::args::Reading;
use crate::job::Job;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Graph options")]
pub struct Contest {
    #[arg(long, help = GRAPH_HELP, conflicts_with_all = ["gens", "rule"])]
    pub graph: Option<OsString>,

    /// Only this kind of search [default: bfs, and sssp if there are weights]
    #[arg(long, conflicts_with = "pattern", value_parser = PossibleValuesParser::new(["bfs", "sssp"]).map(|name| if name == "bfs" { Search::Bfs } else { Search::Sssp }))]
    search: Option<Search>,

    #[command(flatten)]
    input: Input,
}

/// A graph, and the searches to run on it.
pub struct Lineup {
    pub loaded: Loaded,
    pub sources: Vec<Vertex>,
    pub kinds: Vec<Search>,
    bfs: Vec<BfsKernel>,
    sssp: Vec<BellmanFordKernel>,
}

impl Contest {
    pub fn seed(&self) -> u64 {
        self.input.seed
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.graph.iter().map(Path::new).chain(self.input.sources_file())
    }

    /// A workload for each kind of search, with its sources settled.
    pub fn workloads(
        &self,
        name: &str,
        graph: &Path,
        kernels: &[String],
        reading: &Reading,
        job: &Job,
    ) -> Result<Vec<Workload>> {
        let Lineup { loaded, sources, kinds, .. } =
            self.lineup(graph.as_os_str(), kernels, reading, job)?;
        let (options, moves) = (self.input.options(reading.format()?), self.input.moves()?);
        let workload = |kind: Search| {
            let sources = sources.iter().map(|&source| loaded.names.name(source));
            Workload::of_graph(
                &format!("{}/{name}", kind.name()),
                graph,
                &options,
                moves,
                kind,
                sources,
            )
        };
        Ok(kinds.into_iter().map(workload).collect())
    }

    pub fn lineup(
        &self,
        graph: &OsStr,
        names: &[String],
        reading: &Reading,
        job: &Job,
    ) -> Result<Lineup> {
        let allows = |kind| self.search.is_none_or(|only| only == kind);
        let bfs_names =
            BfsKernel::ALL.iter().map(|kernel| kernel.name()).filter(|_| allows(Search::Bfs));
        let sssp_names = BellmanFordKernel::ALL.iter().map(|kernel| kernel.name());
        let mut known =
            Vec::from_iter(bfs_names.chain(sssp_names.filter(|_| allows(Search::Sssp))));
        known.sort_unstable();
        known.dedup();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("{name:?} is not one of the kernels {}", known.join(", "));
        }
        let takes = |kind, name: &str| {
            allows(kind) && (names.is_empty() || names.iter().any(|chosen| chosen == name))
        };
        let mut bfs = BfsKernel::ALL.to_vec();
        bfs.retain(|kernel| takes(Search::Bfs, kernel.name()));
        let mut sssp = BellmanFordKernel::ALL.to_vec();
        sssp.retain(|kernel| takes(Search::Sssp, kernel.name()));

        let needs =
            Needs { weights: !sssp.is_empty(), tails: !bfs.is_empty(), memory: reading.memory() };
        let loaded = job.waiting("loading", || self.input.load(graph, reading.format()?, needs))?;
        let sources = self.input.sources(&loaded, graph, needs.memory)?;
        let is_weighted = matches!(&loaded.network, Network::Graph(graph) if graph.is_weighted());
        let is_asked_for = bfs.is_empty() || names.len() > bfs.len();
        let mut kinds = Vec::from_iter((!bfs.is_empty()).then_some(Search::Bfs));
        if !sssp.is_empty() && (is_weighted || is_asked_for) {
            loaded.network.check_room_for_bellman_ford(needs.memory)?;
            let rounding = job.waiting("loading", || loaded.check_rounding(&sources));
            rounding.map_err(|error| error.in_file(Path::new(graph).display()))?;
            kinds.push(Search::Sssp);
        }
        Ok(Lineup { loaded, sources, kinds, bfs, sssp })
    }
}

impl Lineup {
    pub fn kernels<G: Arcs>(&self, kind: Search) -> Vec<Searcher<G>> {
        match kind {
            Search::Bfs => self.bfs.iter().map(|&kernel| kernel.into()).collect(),
            _ => self.sssp.iter().map(|&kernel| kernel.into()).collect(),
        }
    }

    pub fn scale(&self, kind: Search) -> Scale {
        if kind == Search::Sssp { self.loaded.scale } else { Scale::default() }
    }
}
