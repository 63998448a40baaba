//! A graph that has been read or generated, together with the names and units of its input.

use std::borrow::Cow;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use super::formats::costs;
use super::names::Naming;
use super::network::{CELL_BYTES, SOURCE_BYTES, graph_bytes};
use super::{
    Arcs, BellmanFordKernel, Distance, Distances, Grid, Names, Network, Outcome, Rounding,
};
use super::{Moves, Scale, Vertex, check_sources};
use crate::Control;
use crate::common::error::{Error, Hint, Result};
use crate::common::memory::MemoryLimit;
use crate::common::text::spreadsheet_text;
use crate::files::{self, Scanner};

/// A graph or a grid, as [`load`](super::load) and [`read`](super::read) return it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The grid or the graph.
    pub network: Network,
    /// The names that the input gives to the vertices.
    pub names: Names,
    /// The decimal places of the weights.
    pub scale: Scale,
    /// How the weights differ from those of the file, if they had too many digits to be exact.
    pub rounding: Option<Rounding>,
    /// Messages for the user about anything that was guessed, rounded or left out.
    pub warnings: Vec<String>,
    /// The warnings that a change of options may avoid, each with its hint.
    pub(super) hints: Vec<(String, Hint)>,
}

impl Loaded {
    pub(super) fn of_grid(grid: Grid) -> Self {
        let names = Naming::Cells { width: grid.width() as u64, height: grid.height() as u64 };
        Self::new(Network::Grid(grid), names)
    }

    pub(super) fn new(network: Network, naming: Naming) -> Self {
        let (names, scale) = (Names(naming), Scale::default());
        Self { network, names, scale, rounding: None, warnings: Vec::new(), hints: Vec::new() }
    }

    /// Puts `warnings` before those that are there already.
    pub(super) fn with_first_warnings(mut self, warnings: Vec<(String, Option<Hint>)>) -> Self {
        self.warnings.splice(..0, warnings.iter().map(|(text, _)| text.clone()));
        self.hints.extend(warnings.into_iter().filter_map(|(text, hint)| Some((text, hint?))));
        self
    }

    /// The change of options that may avoid `warning`, which is one of [`Self::warnings`].
    #[doc(hidden)]
    pub fn hint_for(&self, warning: &str) -> Option<Hint> {
        self.hints.iter().find(|(text, _)| text == warning).map(|&(_, hint)| hint)
    }

    /// The scale of distances of type `D`. A breadth-first search counts arcs, so its distances
    /// have no decimal places.
    pub fn scale_of<D: Distance>(&self) -> Scale {
        if D::ADDS_WEIGHTS { self.scale } else { Scale::default() }
    }

    /// Calls [`Network::set_moves`], and keeps [`Self::scale`] right.
    pub fn set_moves(&mut self, moves: Moves) -> Result<()> {
        self.network.set_moves(moves)?;
        if let Network::Grid(grid) = &self.network {
            self.scale = grid.scale();
        }
        Ok(())
    }

    /// Reads a cost for each cell of a grid from a table or a PGM image, and calls
    /// [`Grid::set_costs`].
    pub fn read_costs(&mut self, input: impl Read, memory: MemoryLimit) -> Result<()> {
        self.network.check_room_for_bellman_ford(memory)?;
        let Network::Grid(grid) = &mut self.network else {
            return Err(Error::invalid("costs are for the cells of a grid, and this is a graph"));
        };
        grid.set_costs(&costs::read(input, [grid.width(), grid.height()], &mut self.warnings)?)?;
        self.scale = grid.scale();
        if self.scale.decimals() < 6 {
            self.warnings.push(format!(
                "the costs are so large that each step is rounded to {} decimal places; the cost \
                 of an obstacle is inf",
                self.scale.decimals()
            ));
        }
        Ok(())
    }

    /// Looks up the vertex called `name` as the source of a search. It fails if there is no such
    /// vertex, or if it is an obstacle.
    pub fn source(&self, name: &str) -> Result<Vertex> {
        let vertex = self.names.vertex(name)?;
        if let Network::Grid(grid) = &self.network {
            check_sources(grid, &[vertex])?;
        }
        Ok(vertex)
    }

    /// Fails if [rounding](Rounding) hides a negative cycle that `sources` reach. Every kernel
    /// would then return distances although none exist. The check runs a search only if weights
    /// were rounded and some are negative.
    pub fn check_rounding(&self, sources: &[Vertex]) -> Result<()> {
        let rounding = self.rounding.as_ref().filter(|rounding| rounding.can_hide_a_cycle());
        let (Some(rounding), Network::Graph(graph)) = (rounding, &self.network) else {
            return Ok(());
        };
        let (mut kernel, mut found) = (BellmanFordKernel::default().build(), Distances::new());
        if kernel.search(graph, sources, &mut found, &Control::new())? == Outcome::Settled
            && let Some(cycle) = rounding.hidden_cycle(sources, &found)?
        {
            return Err(Error::limit(format!(
                "the weights have to be rounded to {} decimal places to fit in 64 bits, which \
                 hides a negative cycle of weight {} from the kernels",
                self.scale.decimals(),
                cycle.weight
            ))
            .with_hint(Hint::ShowHiddenCycle));
        }
        Ok(())
    }

    /// Reads the names of sources, one on each line. Blank lines and `#` comments are skipped.
    pub fn read_sources(&self, input: impl Read, memory: MemoryLimit) -> Result<Vec<Vertex>> {
        let memory = self.network.memory_left(memory);
        let (mut scanner, mut sources) = (Scanner::new(Box::new(input))?, Vec::new());
        while let Some(first) = scanner.next_filled_line()? {
            match scanner.line().and_then(|line| self.source(&line)) {
                Ok(source) => sources.push(source),
                Err(_) if first == b'#' => {}
                Err(error) => return Err(error.at_line(scanner.line_number())),
            }
            memory.check(sources.len() as u128 * SOURCE_BYTES, "the sources")?;
        }
        if sources.is_empty() {
            Err(Error::invalid("there are no sources in it"))
        } else {
            Ok(sources)
        }
    }

    /// Writes a CSV row `vertex,distance` for every vertex, or `x,y,distance` for every free cell.
    /// The distance is empty for a vertex that was not reached.
    pub fn write_csv<D: Distance>(&self, found: &Distances<D>, output: impl Write) -> Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        let (heading, count, grid) = match &self.network {
            Network::Grid(grid) => ("x,y", grid.vertex_count(), Some(grid)),
            Network::Graph(graph) => ("vertex", graph.vertex_count(), None),
        };
        let scale = self.scale_of::<D>();
        writeln!(output, "{heading},distance")?;
        for vertex in (0..count as Vertex).filter(|&at| grid.is_none_or(|grid| grid.is_free(at))) {
            let name = self.names.name(vertex);
            let name = if grid.is_some() { Cow::from(&name) } else { as_csv_field(&name) };
            let distance = found.distance(vertex).map(|distance| scale.format(distance.into()));
            writeln!(output, "{name},{}", distance.unwrap_or_default())?;
        }
        Ok(output.flush()?)
    }

    /// Saves the table of [`Self::write_csv`] atomically. It is gzipped if `path` ends in `.gz`.
    pub fn save_csv<D: Distance>(&self, found: &Distances<D>, path: &Path) -> Result<()> {
        files::save(path, |file| self.write_csv(found, file))
    }
}

/// Quotes a name if need be, and keeps a spreadsheet from running it as a formula.
pub(super) fn as_csv_field(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return name.into();
    }
    format!("\"{}\"", spreadsheet_text(name).replace('"', "\"\"")).into()
}

/// Fails unless a graph can be built, searched and verified within `memory`.
pub(super) fn check_graph(
    memory: MemoryLimit,
    vertices: u128,
    arcs: u128,
    weighted: bool,
) -> Result<()> {
    super::csr::check_size(vertices, arcs)?;
    memory.check(graph_bytes(vertices, arcs, weighted), "the graph")
}

/// Fails unless a grid can be searched breadth first and verified within `memory`.
pub(super) fn check_grid(memory: MemoryLimit, cells: u128) -> Result<()> {
    super::csr::check_size(cells, 0)?;
    memory.check(cells * CELL_BYTES, "the grid")
}
