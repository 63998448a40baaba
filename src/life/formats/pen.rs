//! A cursor for the formats that list cells from left to right and from the top down.

use super::builder::{Builder, Position};
use crate::common::error::Result;

/// Gathers short runs into a word, so that the builder is called once for dozens of cells.
pub(super) struct Pen {
    builder: Builder,
    corner: Position,
    /// Where bit 0 of `word` is.
    start: Position,
    pub word: Word,
}

/// Up to 63 cells in a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    bits: u64,
    length: u64,
}

impl Word {
    pub fn has_room_for(self, length: u64) -> bool {
        length < 64 - self.length
    }

    /// Appends cells that there is room for. `fill` is all ones for live cells and 0 for dead ones.
    pub fn push(&mut self, fill: u64, length: u64) {
        self.bits |= (fill & ((1 << length) - 1)) << self.length;
        self.length += length;
    }
}

impl Pen {
    pub fn new(builder: Builder, corner: Position) -> Self {
        Self { builder, corner, start: corner, word: Word::default() }
    }

    /// Moves right over `length` cells, bringing them to life if `alive`.
    #[inline]
    pub fn draw(&mut self, alive: bool, length: u64) -> Result<()> {
        if !self.word.has_room_for(length) {
            self.flush()?;
        }
        if self.word.has_room_for(length) {
            self.word.push(u64::from(alive).wrapping_neg(), length);
            return Ok(());
        }
        if alive {
            self.builder.add_run(self.start, length)?;
        }
        self.start[0] += i128::from(length);
        Ok(())
    }

    /// Moves down to the start of a later row.
    pub fn skip_rows(&mut self, rows: u64) -> Result<()> {
        self.flush()?;
        self.start = [self.corner[0], self.start[1] + i128::from(rows), self.start[2]];
        Ok(())
    }

    /// Moves to the top-left corner of a later plane.
    pub fn skip_planes(&mut self, planes: u64) -> Result<()> {
        self.flush()?;
        self.start = [self.corner[0], self.corner[1], self.start[2] + i128::from(planes)];
        Ok(())
    }

    /// Starts again from another top-left corner.
    pub fn move_to(&mut self, corner: Position) -> Result<()> {
        self.flush()?;
        (self.corner, self.start) = (corner, corner);
        Ok(())
    }

    /// How far the pen is from its corner.
    pub fn offset(&self) -> Position {
        let [x, y, z] = [0, 1, 2].map(|axis| self.start[axis] - self.corner[axis]);
        [x + i128::from(self.word.length), y, z]
    }

    pub fn finish(mut self) -> Result<Builder> {
        self.flush()?;
        Ok(self.builder)
    }

    fn flush(&mut self) -> Result<()> {
        let Word { bits, length } = std::mem::take(&mut self.word);
        self.builder.add_bits(self.start, bits)?;
        self.start[0] += i128::from(length);
        Ok(())
    }
}
