//! A few figures for each turn.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::{Kind, Pursuit};
use crate::common::error::Result;
use crate::files;

const HEADER: &str = "turn,humans,zombies,human_cells,zombie_cells,bites,total_bites";

/// A table with a row for each turn that was recorded.
#[derive(Clone, Debug, Default)]
pub struct History {
    rows: Vec<[u64; 7]>,
}

impl History {
    /// Adds a row for the turn that has just been taken, which returned `bites`.
    pub fn record(&mut self, pursuit: &Pursuit, bites: u64) {
        let kinds = [Kind::Human, Kind::Zombie];
        let [humans, zombies] = kinds.map(|kind| pursuit.count(kind) as u64);
        let [human_cells, zombie_cells] =
            kinds.map(|kind| pursuit.world.occupied(kind).count_ones() as u64);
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

    /// Saves [`Self::write_csv`]'s table whole or not at all, gzipped if `path` ends in `.gz`.
    pub fn save_csv(&self, path: &Path) -> Result<()> {
        files::save(path, |file| self.write_csv(file))
    }
}
