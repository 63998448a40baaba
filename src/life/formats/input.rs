//! What every reader uses: the options, a [`Context`] for the rule, the generation and warnings, a
//! [`Builder`] that collects the cells, and a [`Cursor`] for cells that come row by row.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use ahash::AHashMap;

use super::format::Format;
use super::output::WriteOptions;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block, Cell, Count, Pattern, Rule, Universe};

/// How to read a pattern.
///
/// ```
/// use lifebench::{ReadOptions, load};
///
/// let mut options = ReadOptions::default();
/// options.rule = Some("B36/S23:T64,64".parse()?);
/// assert!(load("acorn", &options)?.universe.rule.topology().is_finite());
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Replaces the pattern's own rule and grid. The cells are placed on the new grid.
    pub rule: Option<Rule>,
    /// The file's format. If it is `None`, the format is recognised from the content.
    pub format: Option<Format>,
    /// The memory that the cells may use.
    pub memory: MemoryLimit,
    /// The part of the grid whose cells are needed. Without it, all of them are.
    pub(crate) region: Option<Region>,
}

/// Chooses a part of the grid. It is a function because the file may be the first to name the grid.
#[derive(Clone)]
pub(crate) struct Region(pub Arc<dyn Fn(&Rule) -> Area + Send + Sync>);

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Region")
    }
}

impl ReadOptions {
    /// The part of the grid whose cells must be kept. A reader may keep other cells too.
    pub(crate) fn wanted(&self, rule: &Rule) -> Area {
        self.region.as_ref().map_or(Area::EVERYWHERE, |Region(choose)| choose(rule))
    }
}

/// A pattern that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The cells, the rule and the generation.
    pub universe: Universe,
    /// Messages for the user about anything that was guessed or dropped.
    pub warnings: Vec<String>,
    /// Options for writing that keep the input's conventions, such as the sum of its cube
    /// coordinates.
    pub write_options: WriteOptions,
}

/// The caller's options, and what a file has said besides its cells.
pub(crate) struct Context<'a> {
    pub options: &'a ReadOptions,
    /// The sum q + r + s of the first hexagon that was given in cube coordinates.
    pub cube_sum: Option<i64>,
    /// The rule as the file gives it, with its line number. It is parsed late, because a later line
    /// may replace it.
    stated_rule: Option<(String, u64)>,
    /// The generation as the file gives it, with its line number. It is parsed once at the end,
    /// because `1e99999` is too expensive to work out on each of a million lines.
    stated_generation: Option<(String, u64)>,
    /// Whether the rule is a `History` rule, whose states 2 to 5 are marks.
    is_history_rule: bool,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            cube_sum: None,
            stated_rule: None,
            stated_generation: None,
            is_history_rule: false,
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn record_generation(&mut self, text: &str, line: u64) {
        self.stated_generation = Some((text.to_owned(), line));
    }

    /// Records the rule that the file gives on `line`. An empty rule is ignored.
    pub fn record_rule(&mut self, text: &str, line: u64) {
        if !text.trim().is_empty() {
            self.stated_rule = Some((text.to_owned(), line));
        }
    }

    /// Whether the caller or the file has named a rule.
    pub fn has_rule(&self) -> bool {
        self.options.rule.is_some() || self.stated_rule.is_some()
    }

    /// Chooses the rule: the one in the options, or else the file's, or else `default`.
    pub fn choose_rule(&mut self, default: &str) -> Result<Rule> {
        let stated = match self.stated_rule.take() {
            Some((text, line)) => Rule::parse_with_history(&text).map_err(|e| e.at_line(line)),
            None => Rule::parse_with_history(default),
        };
        self.is_history_rule = matches!(stated, Ok((_, true)));
        if self.is_history_rule {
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

    /// Whether a cell in `state` is alive. Call [`Self::choose_rule`] first.
    pub fn is_alive(&self, state: u64) -> Result<bool> {
        match state {
            0 | 1 => Ok(state == 1),
            2..=5 if self.is_history_rule => Ok(state % 2 == 1),
            6 if self.is_history_rule => Err(Error::invalid(
                "state 6 of a History rule kills its neighbours, which no two-state rule can do",
            )),
            _ => Err(Error::invalid(format!(
                "a cell has state {state}, which the rule lacks; rules of more than two states \
                 are not supported"
            ))),
        }
    }

    pub fn into_loaded(self, universe: Universe) -> Result<Loaded> {
        let generation = match self.stated_generation {
            Some((text, line)) => text.parse().map_err(|e: Error| e.at_line(line))?,
            None => Count::ZERO,
        };
        Ok(Loaded {
            universe: universe.at_generation(generation),
            warnings: self.warnings,
            write_options: WriteOptions {
                cube_sum: self.cube_sum.unwrap_or(0),
                memory: self.options.memory,
            },
        })
    }
}

pub(crate) fn clipping_warning(rule: &Rule) -> String {
    format!("the pattern does not fit the grid of {rule}; cells outside are dropped")
}

/// A position that may not fit in 64 bits. That is an error only when a live cell is put there.
pub(super) type Position = [i128; 3];

/// Collects live cells, within the rule's grid and within the memory limit.
pub(in crate::life) struct Builder {
    rule: Rule,
    grid: Area,
    wanted: Area,
    memory: MemoryLimit,
    /// The blocks by their corners. A hash map finds a block several times as fast as the sorted
    /// map of a [`Pattern`] does.
    blocks: AHashMap<Cell, Box<Block>>,
    clipped: bool,
}

impl Builder {
    pub fn new(rule: Rule, context: &Context<'_>) -> Self {
        let (grid, memory) = (rule.topology().area(), context.options.memory);
        let wanted = context.options.wanted(&rule);
        Self { rule, grid, wanted, memory, blocks: AHashMap::new(), clipped: false }
    }

    /// Where the top-left corner of a 2D pattern goes if its file gives no position. A size of 0
    /// means that it is unknown.
    pub fn placement(&self, width: u128, height: u128) -> Position {
        self.rule.topology().placement([width, height, 1]).to_array().map(i128::from)
    }

    pub fn add_cell(&mut self, cell: Cell) -> Result<()> {
        self.add_bits(cell.to_array().map(i128::from), 1)
    }

    /// For each set bit `i` of `bits`, adds the cell that lies `i` columns to the right of `start`.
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

    /// Adds a row of `length` live cells that begins at `start`. `length` must be at least 1.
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

    /// Clips a run of cells to the grid. The run goes from `first` to `last` columns to the right
    /// of the position. Returns `None` if nothing is left, or if the caller has no use for that
    /// row.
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

/// A write position for the formats that list cells from left to right and from the top down.
///
/// It gathers short runs into a word, so that the builder is called once for dozens of cells.
pub(super) struct Cursor {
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

    /// Appends `length` cells, for which there must be room. `fill` is all ones for live cells, and
    /// 0 for dead ones.
    pub fn push(&mut self, fill: u64, length: u64) {
        self.bits |= (fill & ((1 << length) - 1)) << self.length;
        self.length += length;
    }
}

impl Cursor {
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

    /// How far the cursor is from its corner.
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
