//! Graph files: one module a format, and what they share.

mod collector;
pub(super) mod decimal;
mod detect;
mod dimacs;
mod edge_list;
mod fields;
pub(crate) mod headings;
mod map;
mod matrix_market;
mod vertex_ids;

use std::fmt;
use std::io::Read;
use std::str::FromStr;

use super::Loaded;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::names::find_by_name;
use crate::common::text::quoted;
use crate::files::Scanner;
pub(crate) use map::read_marked as read_marked_map;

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
    /// An edge a line: SNAP, CSV or TSV.
    EdgeList,
}

/// Where an edge list has its weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightColumn {
    /// The column whose heading says so, or else the third if it has numbers.
    #[default]
    Guess,
    /// Nowhere, so every arc weighs 1.
    None,
    /// In this column, counted from 1.
    Number(usize),
}

/// How to read a graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Overrides recognition by content.
    pub format: Option<Format>,
    /// Adds the opposite of each arc.
    pub undirected: bool,
    /// Checks the weights but does not keep them, for a breadth-first search.
    pub ignore_weights: bool,
    /// Whether an edge list's first row is a header. `None` guesses.
    pub header: Option<bool>,
    /// Where an edge list has its weights.
    pub weight_column: WeightColumn,
    /// Takes an edge list's vertices as text, even if most look like numbers.
    pub named_vertices: bool,
    /// What the graph and a search of it may take up.
    pub memory: MemoryLimit,
}

/// Reads a graph in any [`Format`], gzipped or not, in UTF-8 or UTF-16.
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

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::Dimacs => "dimacs",
            Self::MatrixMarket => "mtx",
            Self::EdgeList => "edges",
        }
    }

    /// What it is, in a line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Map => "a Moving AI map, or bare rows of . and #",
            Self::Dimacs => "a DIMACS shortest-path problem (.gr)",
            Self::MatrixMarket => "a Matrix Market coordinate file",
            Self::EdgeList => "an edge a line: SNAP, CSV or TSV",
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
