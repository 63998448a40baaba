//! What every reader does with what it finds: settles the rule, and collects the cells.

use super::{Loaded, ReadOptions, WriteOptions};
use crate::error::{Error, Result};
use crate::life::{Area, Cell, Cells, Count, Pattern, Rule, Universe};
use crate::memory::MemoryLimit;

/// A position that may not fit 64 bits. That is an error only once a live cell is put there.
pub(super) type Position = [i128; 3];

/// The caller's options, and what a file has said besides its cells.
pub(crate) struct Context<'a> {
    pub options: &'a ReadOptions,
    pub generation: Count,
    pub cube_sum: Option<i64>,
    /// The rule's spelling and its line. It is parsed late, for a later line may replace it.
    stated_rule: Option<(String, u64)>,
    /// Whether the rule is a `History` rule, whose states 2 to 5 are marks.
    marked: bool,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            generation: Count::ZERO,
            cube_sum: None,
            stated_rule: None,
            marked: false,
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    pub fn warn_of_clipping(&mut self, rule: &Rule) {
        self.warn(format!(
            "the pattern does not fit the grid of {rule}; cells outside are dropped"
        ));
    }

    /// Notes the rule that the file gives. An empty one is none.
    pub fn state_rule(&mut self, spelling: &str, line: u64) {
        if !spelling.trim().is_empty() {
            self.stated_rule = Some((spelling.to_owned(), line));
        }
    }

    /// Whether the caller or the file has named a rule.
    pub fn has_rule(&self) -> bool {
        self.options.rule.is_some() || self.stated_rule.is_some()
    }

    /// The caller's rule, or else the file's, or else `default`.
    pub fn settle_rule(&mut self, default: &str) -> Result<Rule> {
        let stated = match self.stated_rule.take() {
            Some((spelling, line)) => Rule::parse_marked(&spelling).map_err(|e| e.at_line(line)),
            None => Rule::parse_marked(default),
        };
        self.marked = matches!(stated, Ok((_, true)));
        if self.marked {
            self.warn("a History rule is read as its two-state rule, and its marks are dropped");
        }
        match (&self.options.rule, stated) {
            (Some(rule), Err(error)) => {
                self.warn(format!("{error}; it is read under {rule}, as asked"));
                Ok(rule.clone())
            }
            (Some(rule), Ok(_)) => Ok(rule.clone()),
            (None, stated) => Ok(stated?.0),
        }
    }

    /// Whether a cell in `state` is alive, under the rule that has been settled.
    pub fn is_alive(&self, state: u64) -> Result<bool> {
        match state {
            0 | 1 => Ok(state == 1),
            2..=5 if self.marked => Ok(state % 2 == 1),
            6 if self.marked => Err(Error::invalid(
                "state 6 of a History rule kills its neighbours, which no two-state rule can do",
            )),
            _ => Err(Error::invalid(format!(
                "a cell has state {state}, which the rule lacks; \
                 rules of more than two states are not supported"
            ))),
        }
    }

    pub fn into_loaded(self, universe: Universe) -> Loaded {
        Loaded {
            universe: universe.at_generation(self.generation),
            warnings: self.warnings,
            write_options: WriteOptions {
                cube_sum: self.cube_sum.unwrap_or(0),
                memory: self.options.memory,
            },
        }
    }
}

/// Collects live cells, within the rule's grid and within the memory limit.
pub(super) struct Builder {
    rule: Rule,
    grid: Area,
    memory: MemoryLimit,
    pattern: Pattern,
    clipped: bool,
}

impl Builder {
    pub fn new(rule: Rule, context: &Context<'_>) -> Self {
        let (grid, memory) = (rule.topology().area(), context.options.memory);
        Self { rule, grid, memory, pattern: Pattern::new(), clipped: false }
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

    /// The part on the grid of the row from `first` to `last` cells right of `start`.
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
        Ok(kept)
    }

    fn add_word(&mut self, cell: Cell, word: u64) -> Result<()> {
        self.pattern.insert_word(cell, word);
        self.memory.check(self.pattern.bytes_held().into(), "the pattern")
    }

    pub fn finish(self, context: &mut Context<'_>) -> Universe {
        if self.clipped {
            context.warn_of_clipping(&self.rule);
        }
        Universe::new(self.pattern, self.rule)
    }
}
