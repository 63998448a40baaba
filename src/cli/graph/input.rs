//! The flags that say how to read a graph, and where a search starts.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ArgGroup;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use lifebench::MemoryLimit;
use lifebench::bench::{GraphProblem, GraphSpec, Text};
use lifebench::graph::{Columns, Format, Moves, WeightColumn};

use crate::{hints, output};

pub const GRAPH_HELP: &str =
    "A file, - for standard input, grid:WxH[,obstacles=P], mesh:WxH, random:N,M or kron:SCALE";

#[derive(clap::Args)]
#[group(skip)]
#[command(group(ArgGroup::new("graph_input").multiple(true).args([
    "source", "sources", "random_sources", "undirected", "moves", "cut_corners", "octile",
    "costs", "header", "columns", "weight_column", "named",
])))]
#[command(next_help_heading = "Graph options")]
pub struct Input {
    /// Start the search at this vertex, or at the cell x,y of a grid; repeat the flag for more
    /// sources
    #[arg(long, value_name = "VERTEX", allow_hyphen_values = true)]
    source: Vec<String>,

    /// Start the search at the vertices in this file, which has one on each line
    #[arg(long, value_name = "FILE")]
    sources: Option<PathBuf>,

    /// Start the search at N random vertices, drawn from those that have an arc
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    random_sources: Option<u32>,

    #[command(flatten)]
    reading: GraphReading,

    /// The seed for --random-sources, and for the first random case of `check`
    #[arg(long, value_name = "S", default_value_t = 0, help_heading = None)]
    pub seed: u64,
}

/// The flags that say how to read a graph.
#[derive(clap::Args)]
#[group(skip)]
pub struct GraphReading {
    /// Treat the graph as undirected, by adding the opposite of each arc
    #[arg(long)]
    undirected: bool,

    /// The number of neighbours that a step on a grid can reach [default: 4]
    #[arg(long, value_parser = PossibleValuesParser::new(["4", "8"]).try_map(|moves| moves.parse::<u8>()))]
    moves: Option<u8>,

    /// With --moves 8, allow a diagonal step even if the cells beside it are obstacles
    #[arg(long)]
    cut_corners: bool,

    /// Move as in the Moving AI benchmarks: to 8 neighbours, with diagonals of length √2, and from
    /// water only to water
    #[arg(long, conflicts_with = "cut_corners")]
    octile: bool,

    /// A CSV table or a PGM image with the cost of entering each cell of a grid; inf is an obstacle
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,

    /// Whether an edge list's first row is a header [default: guessed]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,

    /// The columns of an edge list that have the two ends and any weight, by heading or counted
    /// from 1
    #[arg(long, value_name = "FROM,TO[,WEIGHT]")]
    columns: Option<Columns>,

    /// The column of an edge list that has the weights, counted from 1 [default: guessed]
    #[arg(long, value_name = "N|none")]
    weight_column: Option<WeightColumn>,

    /// Take an edge list's vertices as names, even if most look like numbers
    #[arg(long)]
    named: bool,
}

impl Input {
    pub fn has_sources(&self) -> bool {
        !self.source.is_empty() || self.sources.is_some() || self.random_sources.is_some()
    }

    /// The files that it reads besides the graph.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.as_deref().into_iter().chain(self.reading.costs_file())
    }

    /// The graph and its sources, as the flags describe them.
    pub fn spec(&self, graph: &OsStr, format: Option<Format>) -> Result<GraphSpec> {
        Ok(GraphSpec {
            sources: self.source.iter().cloned().map(Text).collect(),
            sources_file: self.sources.clone(),
            random_sources: self.random_sources,
            seed: self.seed,
            ..self.reading.spec(graph, format)?
        })
    }
}

impl GraphReading {
    pub fn costs_file(&self) -> Option<&Path> {
        self.costs.as_deref()
    }

    /// The graph as the flags describe it, without sources.
    pub fn spec(&self, graph: &OsStr, format: Option<Format>) -> Result<GraphSpec> {
        Moves::new(self.moves.unwrap_or(4), self.cut_corners)
            .context("--cut-corners needs --moves 8")?;
        Ok(GraphSpec {
            graph: graph.into(),
            moves: self.moves,
            cut_corners: self.cut_corners,
            octile: self.octile,
            costs: self.costs.clone(),
            undirected: self.undirected,
            format: format.map(Text),
            header: self.header,
            columns: self.columns.clone().map(Text),
            weight_column: self.weight_column.map(Text),
            named: self.named,
            ..GraphSpec::default()
        })
    }
}

/// Loads a graph, and tells the user what was guessed or dropped. The warnings come before the
/// sources are looked up, because a wrong guess is often why a source is missing.
pub fn load(spec: &GraphSpec, with_weights: bool, memory: MemoryLimit) -> Result<GraphProblem> {
    Ok(spec.load(with_weights, memory, |loaded| output::warn(&hints::graph_warnings(loaded)))?)
}
