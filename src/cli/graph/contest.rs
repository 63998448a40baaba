//! What `check --graph` and `bench --graph` share: the graph, and which kernels take part.

use std::ffi::{OsStr, OsString};

use anyhow::{Result, bail};
use lifebench::check::Searcher;
use lifebench::graph::{Arcs, BellmanFordKernel, BfsKernel, Loaded, Network, Scale, Vertex};

use super::input::{GRAPH_HELP, Input, Needs};
use super::{sssp, with_graph};
use crate::args::Reading;
use crate::field::Field;
use crate::watch::Watch;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Graph options")]
pub struct Contest {
    #[arg(long, help = GRAPH_HELP, conflicts_with_all = ["gens", "rule"])]
    pub graph: Option<OsString>,

    /// Only this kind of search [default: bfs, and sssp if there are weights]
    #[arg(long, conflicts_with = "pattern")]
    search: Option<Kind>,

    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    Bfs,
    Sssp,
}

/// A graph, and the searches to run on it.
pub struct Lineup {
    pub loaded: Loaded,
    pub sources: Vec<Vertex>,
    pub kinds: Vec<Kind>,
    bfs: Vec<BfsKernel>,
    sssp: Vec<BellmanFordKernel>,
}

impl Contest {
    pub fn lineup(
        &self,
        graph: &OsStr,
        field: &Field,
        reading: &Reading,
        watch: &Watch,
    ) -> Result<Lineup> {
        let allows = |kind| self.search.is_none_or(|only| only == kind);
        let bfs_names =
            BfsKernel::ALL.iter().map(|kernel| kernel.name()).filter(|_| allows(Kind::Bfs));
        let sssp_names = BellmanFordKernel::ALL.iter().map(|kernel| kernel.name());
        let mut known = Vec::from_iter(bfs_names.chain(sssp_names.filter(|_| allows(Kind::Sssp))));
        known.sort_unstable();
        known.dedup();
        if let Some(name) = field.names.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("{name:?} is not one of the kernels {}", known.join(", "));
        }
        let takes = |kind, name: &str| {
            allows(kind)
                && (field.names.is_empty() || field.names.iter().any(|chosen| chosen == name))
        };
        let mut bfs = BfsKernel::ALL.to_vec();
        bfs.retain(|kernel| takes(Kind::Bfs, kernel.name()));
        let mut sssp = BellmanFordKernel::ALL.to_vec();
        sssp.retain(|kernel| takes(Kind::Sssp, kernel.name()));

        let needs =
            Needs { weights: !sssp.is_empty(), tails: !bfs.is_empty(), memory: reading.memory() };
        let loaded =
            watch.waiting("loading", || self.input.load(graph, reading.format()?, needs))?;
        let sources = self.input.sources(&loaded, graph)?;
        let is_weighted = matches!(&loaded.network, Network::Graph(graph) if graph.is_weighted());
        let is_asked_for = bfs.is_empty() || field.names.len() > bfs.len();
        let mut kinds = Vec::from_iter((!bfs.is_empty()).then_some(Kind::Bfs));
        if !sssp.is_empty() && (is_weighted || is_asked_for) {
            with_graph!(loaded, |graph| sssp::check_memory(graph, needs.memory))?;
            kinds.push(Kind::Sssp);
        }
        Ok(Lineup { loaded, sources, kinds, bfs, sssp })
    }
}

impl Lineup {
    pub fn kernels<G: Arcs>(&self, kind: Kind) -> Vec<Searcher<G>> {
        match kind {
            Kind::Bfs => self.bfs.iter().map(|&kernel| kernel.into()).collect(),
            Kind::Sssp => self.sssp.iter().map(|&kernel| kernel.into()).collect(),
        }
    }

    pub fn scale(&self, kind: Kind) -> Scale {
        if kind == Kind::Sssp { self.loaded.scale } else { Scale::default() }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bfs => "bfs",
            Self::Sssp => "sssp",
        }
    }
}
