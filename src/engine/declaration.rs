//! What a user says about a program, in a file of engines or with flags.

use std::num::NonZeroU64;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use toml::Spanned;

use super::graph_program::GraphClass;
use super::life_program::ExternalFormat;
use super::program::External;
use super::search::Search;
use crate::backends::class::{Class, Rules};
use crate::common::as_text::Text;
use crate::common::text::quoted;
use crate::files::TomlFile;
use crate::{Count, Error, GridKind, Hint, Result};

/// An `[[engine]]` table. `docs/checking.md` explains the keys.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Declaration {
    pub name: Option<String>,
    pub command: Text<External>,

    pub format: Option<Text<ExternalFormat>>,
    pub grids: Option<Vec<Text<GridKind>>>,
    pub rules: Option<Vec<Text<Rules>>>,
    pub min_size: Option<Text<Size>>,
    pub max_size: Option<Text<Size>>,
    pub size_multiple: Option<Text<Size>>,
    #[serde(default)]
    pub square: bool,
    #[serde(default)]
    pub power_of_two: bool,
    pub gens_multiple: Option<NonZeroU64>,
    pub max_gens: Option<u64>,

    pub search: Option<Text<Search>>,
    #[serde(default)]
    pub negative_arcs: bool,
    #[serde(default)]
    pub negative_cycles: bool,
    pub max_vertices: Option<NonZeroU64>,
    pub max_weight: Option<NonZeroU64>,
}

/// A width and a height. It parses from `64x48`, or from `64` for a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub [u64; 2]);

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |text: &str| text.trim().parse::<Count>().ok()?.to_u64().filter(|&it| it > 0);
        let size = side(width).zip(side(height)).map(|sides| Self(sides.into()));
        size.ok_or_else(|| {
            Error::invalid(format!("{} is not a size such as 64 or 64x48", quoted(text)))
        })
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            [width, height] if width == height => write!(f, "{width}"),
            [width, height] => write!(f, "{width}x{height}"),
        }
    }
}

impl Declaration {
    /// The program with its class. `usual_search` is for a graph program that names no search.
    pub fn into_program(self, usual_search: Option<Search>) -> Result<External> {
        let (mut program, class) = (self.command.0.clone(), self.class());
        if let Some(name) = &self.name {
            if name.trim().is_empty() {
                return Err(Error::invalid("an engine's name is empty"));
            }
            program = program.with_name(name);
        }
        if !program.searches_graphs() {
            return self.life_program(program.with_class(class));
        }
        if class != Class::default() || self.format.is_some() {
            let cause = "an engine with {source} searches graphs, so it has no format, grids, \
                         rules, sizes or generations";
            return Err(Error::invalid(cause));
        }
        let search = self.search.as_ref().map(|search| search.0).or(usual_search);
        let missing = "an engine with {source} must say which search it makes: bfs or sssp";
        let graphs = self.graph_class(
            search.ok_or_else(|| Error::invalid(missing).with_hint(Hint::NameTheSearch))?,
        );
        if graphs.search == Search::Bfs && graphs.has_negative_arcs {
            return Err(Error::invalid("a breadth-first search has no weights to be negative"));
        }
        Ok(program.with_graph_class(graphs))
    }

    fn life_program(&self, program: External) -> Result<External> {
        let format = self.format.as_ref().map(|format| format.0).unwrap_or_default();
        let (Class { grids, rules, .. }, is_pbm) = (&program.class, format == ExternalFormat::Pbm);
        let has_graph_keys =
            self.search.is_some() || self.graph_class(Search::Bfs) != GraphClass::new(Search::Bfs);
        let cause = if has_graph_keys {
            "an engine with {gens} steps patterns, so it has no search, arcs, vertices or weights"
        } else if self.grids.is_some() && grids.is_empty() {
            "the engine's class has no cases: its list of grids is empty"
        } else if self.rules.is_some() && rules.is_empty() {
            "the engine's class has no cases: its list of rules is empty"
        } else if rules.iter().any(|it| matches!(it, Rules::One(rule) if rule.dimensions() == 3)) {
            "the engine's class has no cases in 3D: its files hold only 2D patterns"
        } else if is_pbm && grids.contains(&GridKind::Unbounded) {
            "the engine's class has no cases on the plane: PBM holds only a finite grid"
        } else if is_pbm && grids.len() > 1 && !program.mentions("{grid}") {
            "PBM does not say which grid it is, so an engine with several needs {grid}"
        } else if is_pbm
            && !matches!(rules[..], [] | [Rules::One(_)])
            && !program.mentions("{rule}")
        {
            "PBM does not say which rule to use, so an engine with several needs {rule}"
        } else {
            return program.class.validate().map(|()| program.with_format(format));
        };
        Err(Error::invalid(cause))
    }

    fn class(&self) -> Class {
        let size = |size: &Option<Text<Size>>, usual| size.as_ref().map_or([usual; 2], |it| it.0.0);
        let mut class = Class::default()
            .with_rules(self.rules.iter().flatten().map(|rules| rules.0.clone()))
            .with_min_size(size(&self.min_size, 1))
            .with_max_size(size(&self.max_size, u64::MAX))
            .with_size_multiple(size(&self.size_multiple, 1))
            .with_gens_multiple(self.gens_multiple.map_or(1, NonZeroU64::get));
        class.grids = self.grids.iter().flatten().map(|grid| grid.0).collect();
        (class.is_square, class.max_gens) = (self.square, self.max_gens);
        if self.power_of_two { class.with_power_of_two_sides() } else { class }
    }

    fn graph_class(&self, search: Search) -> GraphClass {
        GraphClass {
            search,
            has_negative_arcs: self.negative_arcs || self.negative_cycles,
            has_negative_cycles: self.negative_cycles,
            max_vertices: self.max_vertices.map_or(u64::MAX, NonZeroU64::get),
            max_weight: self.max_weight.map_or(u64::MAX, NonZeroU64::get),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EnginesFile {
    #[serde(default)]
    engine: Vec<Spanned<Declaration>>,
}

impl External {
    /// Reads the `[[engine]]` tables of a TOML file. `usual_search` is the search of any graph
    /// program that names none.
    pub fn read_all(path: &Path, usual_search: Option<Search>) -> Result<Vec<Self>> {
        let read = TomlFile::read(path).and_then(|file| {
            let mut programs = Vec::<Self>::new();
            for table in file.parse::<EnginesFile>()?.engine {
                let (line, is_named) = (file.line_at(table.span()), table.get_ref().name.is_some());
                let program = table.into_inner().into_program(usual_search);
                let mut program = program.map_err(|error| error.at_line(line))?;
                if is_named && programs.iter().any(|other| other.name() == program.name()) {
                    let cause = format!("a second engine is named {}", quoted(program.name()));
                    return Err(Error::invalid(cause).at_line(line));
                }
                program.look_beside(path);
                programs.push(program);
            }
            if programs.is_empty() {
                Err(Error::invalid("it has no [[engine]]"))
            } else {
                Ok(programs)
            }
        });
        read.map_err(|error| error.in_file(path.display()))
    }

    /// Points each word such as `./life` or `life.py` at the file of that name beside `file`, if
    /// there is one.
    fn look_beside(&mut self, file: &Path) {
        for word in &mut self.words {
            let beside = file.with_file_name(&*word);
            if word.to_string_lossy().contains(['.', '/']) && beside.is_file() {
                *word = beside.into();
            }
        }
    }
}
