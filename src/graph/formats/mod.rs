//! Reading graph files. `docs/graph-files.md` describes each format.

mod collector;
mod columns;
pub(super) mod costs;
pub(super) mod decimal;
mod detect;
mod dimacs;
mod edge_list;
mod fields;
pub(crate) mod headings;
mod ligra;
mod map;
mod matrix;
mod matrix_market;
mod metis;
mod networkx;
mod number_table;
pub(super) mod scenario;
mod vertex_ids;
mod write;

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::Loaded;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::names::find_by_name;
use crate::files::Scanner;
pub use columns::{Column, Columns, WeightColumn};
pub(crate) use map::read_marked as read_marked_map;
pub use write::write;
pub(crate) use write::write_dimacs;

/// A kind of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A Moving AI `.map`, or its rows alone.
    Map,
    /// A DIMACS shortest-path problem, `.gr`, or undirected graph, `.col`.
    Dimacs,
    /// A Matrix Market coordinate file, `.mtx`.
    MatrixMarket,
    /// A table with one edge on each line: SNAP, CSV or TSV.
    EdgeList,
    /// The lists of neighbours of METIS and KaHIP, `.graph`.
    Metis,
    /// The adjacency format of Ligra and GBBS. It is read but not written.
    Ligra,
    /// An edge list with Python's dictionaries or tuples in it. It is read but not written.
    Networkx,
    /// An adjacency matrix as a table. It is read only if it is asked for, and is not written.
    Matrix,
}

/// How to read a graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's format. If it is `None`, the format is recognised from the content.
    pub format: Option<Format>,
    /// Adds the opposite of each arc.
    pub undirected: bool,
    /// Skips the weights, whatever they are, which saves memory for a breadth-first search.
    pub ignore_weights: bool,
    /// Whether an edge list's first row is a header. If it is `None`, the reader guesses.
    pub header: Option<bool>,
    /// Where an edge list has its vertices. If it is `None`, its headings or its content decide.
    pub columns: Option<Columns>,
    /// Where an edge list has its weights.
    pub weight_column: WeightColumn,
    /// Takes an edge list's vertices as text, even if most look like numbers.
    pub named_vertices: bool,
    /// The memory that the graph and one search of it may use.
    pub memory: MemoryLimit,
}

/// Reads a graph in any [`Format`]. The input may be gzipped, and may be in UTF-8, or in UTF-16
/// with a byte order mark.
///
/// ```
/// use lifebench::graph::{ReadOptions, read};
///
/// let loaded = read(&b"from,to,cost\nReno,Waco,1.25\n"[..], &ReadOptions::default())?;
/// assert_eq!(loaded.names.name(1), "Waco");
/// assert_eq!(loaded.scale.decimals(), 2);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn read(input: impl Read, options: &ReadOptions) -> Result<Loaded> {
    let mut scanner = Scanner::non_empty(Box::new(input))?;
    let format = options.format.map_or_else(|| detect::detect(scanner.whole_lines()), Ok)?;
    if options.columns.is_some() && !matches!(format, Format::EdgeList | Format::Networkx) {
        return Err(Error::invalid(format!(
            "columns are for edge lists, and this is a {format} file"
        )));
    }
    let loaded = match format {
        Format::Metis => metis::read(&mut scanner, options),
        Format::Ligra => ligra::read(&mut scanner, options),
        Format::Networkx => networkx::read(&mut scanner, options),
        Format::Matrix => matrix::read(&mut scanner, options),
        Format::Map => map::read(&mut scanner, options),
        Format::Dimacs => dimacs::read(&mut scanner, options),
        Format::MatrixMarket => matrix_market::read(&mut scanner, options),
        Format::EdgeList => edge_list::read(&mut scanner, options),
    };
    loaded.map_err(|error| error.at_line(scanner.line_number()))
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Map,
        Self::Dimacs,
        Self::MatrixMarket,
        Self::EdgeList,
        Self::Metis,
        Self::Ligra,
        Self::Networkx,
        Self::Matrix,
    ];

    /// The name that the format prints as and parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Dimacs => "dimacs",
            Self::MatrixMarket => "mtx",
            Self::EdgeList => "edges",
            Self::Metis => "metis",
            Self::Ligra => "ligra",
            Self::Networkx => "networkx",
            Self::Matrix => "matrix",
        }
    }

    /// A description of one line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Map => "a Moving AI map, or bare rows of . and #",
            Self::Dimacs => "a DIMACS shortest-path problem (.gr) or undirected graph (.col)",
            Self::MatrixMarket => "a Matrix Market coordinate file",
            Self::EdgeList => "an edge a line: SNAP, KONECT, CSV or TSV",
            Self::Metis => "the lists of neighbours of METIS and KaHIP",
            Self::Ligra => "the adjacency format of Ligra and GBBS",
            Self::Networkx => "an edge a line, with Python's dictionaries or tuples",
            Self::Matrix => "an adjacency matrix as a table",
        }
    }

    /// The format to write for a name that ends in `.map`, `.gr`, `.mtx`, `.csv`, `.graph` or
    /// `.metis`, with or without `.gz`.
    pub fn from_path(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map(|(_, extension)| extension) {
            Some("map") => Ok(Self::Map),
            Some("gr") => Ok(Self::Dimacs),
            Some("mtx") => Ok(Self::MatrixMarket),
            Some("graph" | "metis") => Ok(Self::Metis),
            Some("csv") => Ok(Self::EdgeList),
            _ => Err(Error::invalid(
                "its name does not end in .gr, .mtx, .csv, .graph, .metis or .map",
            )
            .in_file(path.display())),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name(Self::ALL.iter().copied(), Self::name, text)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
