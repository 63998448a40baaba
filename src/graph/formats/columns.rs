//! The options that say which columns of an edge list hold what.

use std::fmt;
use std::str::FromStr;

use crate::common::error::{Error, Result};
use crate::common::text::quoted;

/// One column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// The column with this number, counted from 1.
    Number(usize),
    /// The column with this heading, in either case.
    Heading(String),
}

/// The columns of an edge list. It parses from headings or numbers, such as `2,3` or `from,to,km`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The tail and the head.
    pub ends: [Column; 2],
    /// If it is `None`, [`ReadOptions::weight_column`](super::ReadOptions::weight_column) decides.
    pub weight: Option<Column>,
}

impl Columns {
    fn all(&self) -> impl Iterator<Item = &Column> {
        self.ends.iter().chain(&self.weight)
    }

    pub(super) fn headings(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|column| match column {
            Column::Number(_) => None,
            Column::Heading(heading) => Some(&**heading),
        })
    }
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let column = |name: &str| match name.parse() {
            Ok(number) => (number > 0).then_some(Column::Number(number)),
            Err(_) => (!name.is_empty()).then(|| Column::Heading(name.to_owned())),
        };
        match text.split(',').map(str::trim).map(column).collect::<Option<Vec<_>>>().as_deref() {
            Some([tail, head, weight @ ..]) if weight.len() < 2 => {
                Ok(Self { ends: [tail.clone(), head.clone()], weight: weight.first().cloned() })
            }
            _ => Err(Error::invalid(format!(
                "{} is not two or three headings or numbers from 1 on, such as 2,3 or from,to,km",
                quoted(text)
            ))),
        }
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |column: &Column| match column {
            Column::Number(number) => number.to_string(),
            Column::Heading(heading) => heading.clone(),
        };
        f.pad(&Vec::from_iter(self.all().map(name)).join(","))
    }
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

impl fmt::Display for WeightColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guess => f.write_str("guess"),
            Self::None => f.write_str("none"),
            Self::Number(column) => write!(f, "{column}"),
        }
    }
}
