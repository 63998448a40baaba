//! The files of a pursuit: maps, which mark the agents with `H`, `Z` and `B`, and the CSV history.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use super::{Content, Kind, Pursuit};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::files::{self, Scanner};
use crate::graph::{self, Network, ReadOptions};

/// How a map is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapStyle {
    /// The rows alone, with `#` for an obstacle.
    Rows,
    /// Under a Moving AI header, with `@` for an obstacle.
    MovingAi,
}

impl Pursuit {
    /// Loads a map from a file, from `-` for standard input, or from `grid:WxH[,obstacles=P]`.
    pub fn load(source: impl AsRef<OsStr>, memory: MemoryLimit) -> Result<Self> {
        let load_named = |path: &Path| {
            if path.exists() || !path.to_string_lossy().starts_with("grid:") {
                return Self::read(File::open(path)?, memory);
            }
            match graph::load(path, &ReadOptions { memory, ..ReadOptions::default() })?.network {
                Network::Grid(grid) => Ok(grid.into()),
                Network::Graph(_) => Err(Error::invalid("this is a graph, not a map")),
            }
        };
        files::load_source(source.as_ref(), |input| Self::read(input, memory), load_named)
    }

    /// Reads a Moving AI map or bare rows. Its agents are added in reading order.
    pub fn read(input: impl Read, memory: MemoryLimit) -> Result<Self> {
        let mut scanner = Scanner::new(Box::new(input))?;
        if scanner.is_blank() {
            return Err(Error::invalid("the file is empty"));
        }
        let (grid, marked) = graph::read_marked_map(&mut scanner, b"HZB", memory)
            .map_err(|error| error.at_line(scanner.line_number()))?;
        let mut pursuit = Self::from(grid);
        for (kind, alone) in [(Kind::Human, b'H'), (Kind::Zombie, b'Z')] {
            for &(cell, _) in marked.iter().filter(|&&(_, mark)| mark == alone || mark == b'B') {
                pursuit.agents_mut(kind).add(1, |_| cell)?;
            }
        }
        Ok(pursuit)
    }

    /// Writes the pursuit as a map, and returns how many agents it had to leave out. A map holds at
    /// most one agent of each kind on a cell, and does not record the order in which they were
    /// added.
    pub fn write_map(&self, style: MapStyle, output: impl Write) -> Result<usize> {
        let mut output = BufWriter::new(output);
        let (width, height) = (self.grid().width(), self.grid().height());
        if style == MapStyle::MovingAi {
            writeln!(output, "type octile\nheight {height}\nwidth {width}\nmap")?;
        }
        let mut contents = self.contents().map(|content| match (content, style) {
            (Content::Obstacle, MapStyle::MovingAi) => '@',
            _ => content.symbol(),
        });
        for _ in 0..height {
            writeln!(output, "{}", String::from_iter(contents.by_ref().take(width)))?;
        }
        output.flush()?;
        let left_out = |kind| self.count(kind) - self.state.occupied(kind).count_ones();
        Ok(left_out(Kind::Human) + left_out(Kind::Zombie))
    }

    /// Like [`Self::write_map`], but saves the map to `path` atomically. It is gzipped if `path`
    /// ends in `.gz`.
    pub fn save_map(&self, style: MapStyle, path: &Path) -> Result<usize> {
        files::save(path, |file| self.write_map(style, file))
    }
}

const HEADER: &str = "turn,humans,zombies,human_cells,zombie_cells,bites,total_bites";

/// A table with a row for each turn that was recorded.
#[derive(Clone, Debug, Default)]
pub struct History {
    rows: Vec<[u64; 7]>,
}

impl History {
    /// Adds a row for the turn that `pursuit` has just taken. `bites` is what that turn returned.
    pub fn record(&mut self, pursuit: &Pursuit, bites: u64) {
        let kinds = [Kind::Human, Kind::Zombie];
        let [humans, zombies] = kinds.map(|kind| pursuit.count(kind) as u64);
        let [human_cells, zombie_cells] =
            kinds.map(|kind| pursuit.state.occupied(kind).count_ones() as u64);
        let (turn, total) = (pursuit.turns(), pursuit.bites());
        self.rows.push([turn, humans, zombies, human_cells, zombie_cells, bites, total]);
    }

    /// Writes `turn,humans,zombies,human_cells,zombie_cells,bites,total_bites` for each row.
    pub fn write_csv(&self, output: impl Write) -> Result<()> {
        let mut output = BufWriter::new(output);
        writeln!(output, "{HEADER}")?;
        for row in &self.rows {
            writeln!(output, "{}", row.map(|figure| figure.to_string()).join(","))?;
        }
        Ok(output.flush()?)
    }
}
