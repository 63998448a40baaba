//! Where every reader puts the cells that it finds.

use std::collections::hash_map::Entry;

use ahash::AHashMap;

use super::context::{Context, clipping_warning};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block, Cell, Pattern, Rule, Universe};

/// A position that may not fit 64 bits. That is an error only once a live cell is put there.
pub(super) type Position = [i128; 3];

/// Collects live cells, within the rule's grid and within the memory limit.
pub(super) struct Builder {
    rule: Rule,
    grid: Area,
    wanted: Area,
    memory: MemoryLimit,
    /// By corner. Hashing finds a block several times as fast as the sorted map of a pattern does.
    blocks: AHashMap<Cell, Box<Block>>,
    clipped: bool,
}

impl Builder {
    pub fn new(rule: Rule, context: &Context<'_>) -> Self {
        let (grid, memory) = (rule.topology().area(), context.options.memory);
        let wanted = context.options.wanted(&rule);
        Self { rule, grid, wanted, memory, blocks: AHashMap::new(), clipped: false }
    }

    /// Where the corner of 2D data goes when the file gives no position. 0 is an unknown size.
    pub fn placement(&self, width: u128, height: u128) -> Position {
        self.rule.topology().placement([width, height, 1]).to_array().map(i128::from)
    }

    pub fn add_cell(&mut self, cell: Cell) -> Result<()> {
        self.add_bits(cell.to_array().map(i128::from), 1)
    }

    /// Adds the cell `i` to the right of `start` for each set bit `i`.
    pub fn add_bits(&mut self, start: Position, bits: u64) -> Result<()> {
        if bits == 0 {
            return Ok(());
        }
        let Some(kept) = self.clip(start, bits.trailing_zeros().into(), bits.ilog2().into())?
        else {
            return Ok(());
        };
        let (first, last) = (kept.min(), kept.max());
        let bits = bits >> (i128::from(first.x) - start[0]) & u64::MAX >> (63 - (last.x - first.x));
        let straddling = u128::from(bits) << (first.x & 63);
        self.add_word(first, straddling as u64)?;
        self.add_word(last, (straddling >> 64) as u64)
    }

    /// Adds `length` cells in a row, which is at least one.
    pub fn add_run(&mut self, start: Position, length: u64) -> Result<()> {
        let Some(kept) = self.clip(start, 0, length - 1)? else { return Ok(()) };
        Pattern::check_room(kept.size()[0] / 64, self.memory)?;
        let (first, last) = (kept.min(), kept.max());
        for index in first.x >> 6..=last.x >> 6 {
            let (from, to) = (first.x.max(index << 6), last.x.min(index << 6 | 63));
            let word = u64::MAX << (from & 63) & u64::MAX >> (63 - (to & 63));
            self.add_word(Cell { x: from, ..first }, word)?;
        }
        Ok(())
    }

    /// The wanted part on the grid of the row from `first` to `last` cells right of `start`.
    fn clip(&mut self, [x, y, z]: Position, first: u64, last: u64) -> Result<Option<Area>> {
        let narrow = |coordinate: i128| {
            i64::try_from(coordinate).map_err(|_| {
                Error::invalid(format!("the coordinate {coordinate} does not fit in 64 bits"))
            })
        };
        let (y, z) = (narrow(y)?, narrow(z)?);
        let end = |offset: u64| narrow(x + i128::from(offset)).map(|x| Cell { x, y, z });
        let row = Area::new(end(first)?, end(last)?);
        let kept = row.intersection(self.grid);
        self.clipped |= kept != Some(row);
        Ok(kept.filter(|kept| self.wanted.contains(kept.min())))
    }

    fn add_word(&mut self, cell: Cell, word: u64) -> Result<()> {
        if word == 0 {
            return Ok(());
        }
        let count = self.blocks.len() as u128;
        let block = match self.blocks.entry(Block::corner_of(cell)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                Pattern::check_room(count + 1, self.memory)?;
                entry.insert(Box::new(Block::covering(cell)))
            }
        };
        block.rows_mut()[(cell.y & 63) as usize] |= word;
        Ok(())
    }

    pub fn finish(self, context: &mut Context<'_>) -> Universe {
        if self.clipped {
            context.warn(clipping_warning(&self.rule));
        }
        Universe::new(Pattern::from_blocks(self.blocks.into_values()), self.rule)
    }
}
