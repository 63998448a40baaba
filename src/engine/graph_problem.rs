//! Getting a graph ready to be searched: loading it, setting its moves, indexing it, and choosing
//! the sources. Both the command's flags and a workload file's fields are turned into a
//! [`GraphSpec`].

use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::search::Search;
use crate::common::as_text::Text;
use crate::graph::{
    self, Columns, Format, Loaded, Moves, ReadOptions, Scale, Vertex, WeightColumn,
};
use crate::{Error, MemoryLimit, Result};

/// Which graph to search, and from where. The fields are those of `bfs` and `sssp` in a workload
/// file, and mean what the command's flags of the same names do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[allow(missing_docs)]
pub struct GraphSpec {
    pub graph: PathBuf,
    pub sources: Vec<Text<String>>,
    /// A file of further sources, one on each line. A workload file cannot name one.
    #[serde(skip)]
    pub sources_file: Option<PathBuf>,
    pub random_sources: Option<u32>,
    pub seed: u64,
    pub moves: Option<u8>,
    pub cut_corners: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub octile: bool,
    /// A file with a cost for each cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<PathBuf>,
    pub undirected: bool,
    pub format: Option<Text<Format>>,
    pub header: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Text<Columns>>,
    pub weight_column: Option<Text<WeightColumn>>,
    pub named: bool,
}

/// A graph in memory, and the vertices to search it from.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct GraphProblem {
    pub loaded: Loaded,
    pub sources: Vec<Vertex>,
}

impl GraphSpec {
    /// Loads the graph alone, with its costs and moves. See [`Self::load`].
    pub fn read(
        &self,
        with_weights: bool,
        memory: MemoryLimit,
        on_read: impl FnOnce(&Loaded),
    ) -> Result<Loaded> {
        let moves = match Moves::new(
            self.moves.unwrap_or(if self.octile { 8 } else { 4 }),
            self.cut_corners,
        )? {
            Moves::Eight if self.octile => Moves::Octile,
            _ if self.octile => {
                return Err(Error::invalid("octile moves are 8, and cut no corners"));
            }
            moves => moves,
        };
        let options = ReadOptions {
            format: self.format.as_ref().map(|format| format.0),
            undirected: self.undirected,
            ignore_weights: !with_weights,
            header: self.header,
            columns: self.columns.as_ref().map(|columns| columns.0.clone()),
            weight_column: self.weight_column.as_ref().map(|column| column.0).unwrap_or_default(),
            named_vertices: self.named,
            memory,
        };
        let mut loaded = graph::load(&self.graph, &options)?;
        if let Some(path) = &self.costs {
            let read = File::open(path)
                .map_err(Error::from)
                .and_then(|file| loaded.read_costs(file, memory));
            read.map_err(|error| error.in_file(path.display()))?;
        }
        on_read(&loaded);
        loaded.set_moves(moves)?;
        Ok(loaded)
    }

    /// Loads the graph and lists the sources: first the named ones, then those of the file, and
    /// then the random ones. If the spec asks for no source, one is drawn at random. `on_read` is
    /// called as soon as the graph has been read, so that its warnings can be shown even if a
    /// source is then refused.
    pub fn load(
        &self,
        with_weights: bool,
        memory: MemoryLimit,
        on_read: impl FnOnce(&Loaded),
    ) -> Result<GraphProblem> {
        let loaded = self.read(with_weights, memory, on_read)?;

        let in_graph = |error: Error| error.in_file(self.graph.display());
        let named = self.sources.iter().map(|name| loaded.source(&name.0).map_err(in_graph));
        let mut sources = named.collect::<Result<Vec<_>>>()?;
        if let Some(path) = &self.sources_file {
            let file = File::open(path).map_err(Error::from);
            let listed = file.and_then(|file| loaded.read_sources(file, memory));
            sources.extend(listed.map_err(|error| error.in_file(path.display()))?);
        }
        let drawn =
            loaded.network.draw_sources(&mut sources, self.random_sources, self.seed, memory);
        drawn.map_err(in_graph)?;
        Ok(GraphProblem { loaded, sources })
    }
}

impl GraphProblem {
    /// Prepares the graph for the kernels of `search`. A breadth-first search gets its index of
    /// incoming arcs. A search by weight is refused if it would not fit in `memory`, or if rounding
    /// would hide a negative cycle from every kernel.
    pub fn prepare(&mut self, search: Search, spec: &GraphSpec, memory: MemoryLimit) -> Result<()> {
        if search == Search::Bfs {
            return self.loaded.network.index_tails();
        }
        self.loaded.network.check_room_for_bellman_ford(memory)?;
        let rounding = self.loaded.check_rounding(&self.sources);
        rounding.map_err(|error| error.in_file(spec.graph.display()))
    }

    /// The decimal places of the distances that `search` finds. A count of steps has none.
    pub fn scale(&self, search: Search) -> Scale {
        if search == Search::Sssp { self.loaded.scale } else { Scale::default() }
    }
}
