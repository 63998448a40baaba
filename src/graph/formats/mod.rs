//! Reading graph files. `docs/graph-files.md` describes each format.

mod collector;
pub(super) mod costs;
pub(super) mod decimal;
mod detect;
mod dimacs;
mod edge_list;
mod fields;
pub(crate) mod headings;
mod map;
mod matrix_market;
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
use crate::common::text::quoted;
use crate::files::Scanner;
pub(crate) use map::read_marked as read_marked_map;
pub use write::write;
pub(crate) use write::write_dimacs;

/// A kind of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A Moving AI `.map`, or its rows alone.
    Map,
    /// A DIMACS shortest-path problem, `.gr`.
    Dimacs,
    /// A Matrix Market coordinate file, `.mtx`.
    MatrixMarket,
    /// A table with one edge on each line: SNAP, CSV or TSV.
    EdgeList,
}

/// Where an edge list has its weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightColumn {
    /// The column with a heading such as `weight`, or else the column after the vertices if it has
    /// numbers.
    #[default]
    Guess,
    /// There are no weights, so every arc weighs 1.
    None,
    /// The column with this number, counted from 1.
    Number(usize),
}

/// How to read a graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's format. If it is `None`, the format is recognised from the content.
    pub format: Option<Format>,
    /// Adds the opposite of each arc.
    pub undirected: bool,
    /// Checks the weights but does not keep them, which saves memory for a breadth-first search.
    pub ignore_weights: bool,
    /// Whether an edge list's first row is a header. If it is `None`, the reader guesses.
    pub header: Option<bool>,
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
    let loaded = match options.format.map_or_else(|| detect::detect(scanner.head()), Ok)? {
        Format::Map => map::read(&mut scanner, options),
        Format::Dimacs => dimacs::read(&mut scanner, options),
        Format::MatrixMarket => matrix_market::read(&mut scanner, options),
        Format::EdgeList => edge_list::read(&mut scanner, options),
    };
    loaded.map_err(|error| error.at_line(scanner.line_number()))
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Map, Self::Dimacs, Self::MatrixMarket, Self::EdgeList];

    /// The name that the format prints as and parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Dimacs => "dimacs",
            Self::MatrixMarket => "mtx",
            Self::EdgeList => "edges",
        }
    }

    /// A description of one line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Map => "a Moving AI map, or bare rows of . and #",
            Self::Dimacs => "a DIMACS shortest-path problem (.gr)",
            Self::MatrixMarket => "a Matrix Market coordinate file",
            Self::EdgeList => "an edge a line: SNAP, CSV or TSV",
        }
    }

    /// The format to write for a name that ends in `.map`, `.gr`, `.mtx` or `.csv`, with or without
    /// `.gz`.
    pub fn from_path(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map(|(_, extension)| extension) {
            Some("map") => Ok(Self::Map),
            Some("gr") => Ok(Self::Dimacs),
            Some("mtx") => Ok(Self::MatrixMarket),
            Some("csv") => Ok(Self::EdgeList),
            _ => Err(Error::invalid("its name does not end in .gr, .mtx, .csv or .map")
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

impl FromStr for WeightColumn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(column @ 1..) => Ok(Self::Number(column)),
            _ if text.eq_ignore_ascii_case("none") => Ok(Self::None),
            _ => {
                Err(Error::invalid(format!("{} is not a column from 1 on, or none", quoted(text))))
            }
        }
    }
}

impl std::fmt::Display for WeightColumn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Guess => f.write_str("guess"),
            Self::None => f.write_str("none"),
            Self::Number(column) => write!(f, "{column}"),
        }
    }
}
