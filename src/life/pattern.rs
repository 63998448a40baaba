//! A set of cells in memory.

use std::collections::BTreeMap;
use std::fmt;

use super::{Area, Block, Cell, Cells, Rule, Visit};
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;

/// A finite set of live cells. It is stored as a map of [`Block`]s, so the empty space between
/// distant cells takes no memory.
///
/// ```
/// use lifebench::Pattern;
///
/// let drawn = Pattern::from_rows([".#.", "..#", "###"], (0, 0), '#')?;
/// let listed = Pattern::from_iter([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
/// assert_eq!(drawn, listed);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pattern {
    /// No block is empty, so equal sets are equal maps.
    blocks: BTreeMap<Cell, Box<Block>>,
}

/// The memory for one block, including the allocator's header and its share of the map.
const BYTES_PER_BLOCK: u64 = size_of::<Block>() as u64 + 128;

impl Pattern {
    /// The empty pattern.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a picture whose top-left character is at `origin`. Every character other than `live`
    /// is a dead cell.
    pub fn from_rows(
        rows: impl IntoIterator<Item = impl AsRef<str>>,
        origin: impl Into<Cell>,
        live: char,
    ) -> Result<Self> {
        let mut pattern = Self::new();
        for (y, row) in (0..).zip(rows) {
            let columns = (0..).zip(row.as_ref().chars()).filter(|&(_, symbol)| symbol == live);
            pattern.extend(columns.map(|(x, _)| (x, y)));
        }
        pattern.translated(origin)
    }

    /// Implements [`Cells::blocks`] for anything that can list its live cells, in any order.
    pub fn stream(
        cells: impl IntoIterator<Item = impl Into<Cell>>,
        area: Area,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        // Sorting needs only one block at a time, whereas a map would need a block for each
        // isolated cell.
        let mut cells: Vec<Cell> =
            cells.into_iter().map(Into::into).filter(|&cell| area.contains(cell)).collect();
        cells.sort_unstable_by_key(|&cell| Block::corner_of(cell));
        for group in cells.chunk_by(|&a, &b| Block::corner_of(a) == Block::corner_of(b)) {
            let mut block = Block::covering(group[0]);
            for cell in group {
                block.rows_mut()[(cell.y & 63) as usize] |= 1 << (cell.x & 63);
            }
            visit(&block)?;
        }
        Ok(())
    }

    /// Brings a cell to life.
    pub fn insert(&mut self, cell: impl Into<Cell>) {
        let cell = cell.into();
        self.insert_word(cell, 1 << (cell.x & 63));
    }

    /// Kills a cell.
    pub fn remove(&mut self, cell: impl Into<Cell>) {
        let cell = cell.into();
        let corner = Block::corner_of(cell);
        if let Some(block) = self.blocks.get_mut(&corner) {
            block.rows_mut()[(cell.y & 63) as usize] &= !(1 << (cell.x & 63));
            if block.is_empty() {
                self.blocks.remove(&corner);
            }
        }
    }

    /// Removes the live cells of a small `area`, and appends them to `taken`.
    pub(crate) fn take(&mut self, area: Area, taken: &mut Vec<Cell>) {
        for corner in Block::corners_in(area) {
            let Some(block) = self.blocks.get_mut(&corner) else { continue };
            let (min, max, before) =
                (area.min().minus(corner), area.max().minus(corner), taken.len());
            let columns = (u64::MAX << min.x.max(0)) & (u64::MAX >> (63 - max.x.min(63)));
            for y in min.y.max(0)..=max.y.min(63) {
                let row = &mut block.rows_mut()[y as usize];
                taken.extend(set_bits(*row & columns).map(|x| corner.plus(Cell::new(x.into(), y))));
                *row &= !columns;
            }
            if taken.len() > before && block.is_empty() {
                self.blocks.remove(&corner);
            }
        }
    }

    /// Brings the live cells of a block to life.
    pub fn insert_block(&mut self, block: &Block) {
        if !block.is_empty() {
            let rows = self.block_covering(block.corner()).rows_mut();
            rows.iter_mut().zip(block.rows()).for_each(|(row, added)| *row |= added);
        }
    }

    /// Whether a cell is alive.
    pub fn contains(&self, cell: impl Into<Cell>) -> bool {
        let cell = cell.into();
        let block = self.blocks.get(&Block::corner_of(cell));
        block.is_some_and(|block| block.rows()[(cell.y & 63) as usize] >> (cell.x & 63) & 1 == 1)
    }

    /// The number of live cells. It counts them on every call.
    pub fn len(&self) -> u64 {
        self.blocks.values().map(|block| u64::from(block.population())).sum()
    }

    /// Whether no cell is alive.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The bounding box of the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Area> {
        self.blocks.values().filter_map(|block| block.bounds()).reduce(Area::hull)
    }

    /// The live cells in reading order.
    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        self.words().flat_map(|(start, word)| {
            set_bits(word).map(move |bit| start.plus(Cell::new(bit.into(), 0)))
        })
    }

    /// The pattern moved by `offset`. Fails if a coordinate would pass 64 bits.
    pub fn translated(&self, offset: impl Into<Cell>) -> Result<Self> {
        let offset = offset.into();
        let mut moved = Self::new();
        for (start, word) in self.words() {
            let at = |bit: u32| {
                let cell = start.plus(Cell::new(bit.into(), 0)).checked_add(offset);
                cell.ok_or_else(|| Error::invalid("a cell's coordinate does not fit in 64 bits"))
            };
            let (first, last) = (at(word.trailing_zeros())?, at(word.ilog2())?);
            let straddling = u128::from(word >> word.trailing_zeros()) << (first.x & 63);
            moved.insert_word(first, straddling as u64);
            moved.insert_word(last, (straddling >> 64) as u64);
        }
        Ok(moved)
    }

    /// The rows of the blocks that are not 0, in reading order. Each comes with the cell that its
    /// bit 0 stands for.
    pub(crate) fn words(&self) -> impl Iterator<Item = (Cell, u64)> + '_ {
        let mut blocks = self.blocks.values().map(Box::as_ref).peekable();
        let strips = std::iter::from_fn(move || {
            let Cell { y, z, .. } = blocks.peek()?.corner();
            let beside = |block: &&Block| (block.corner().y, block.corner().z) == (y, z);
            Some(std::iter::from_fn(|| blocks.next_if(beside)).collect::<Vec<_>>())
        });
        strips.flat_map(|strip| {
            (0..64 * strip.len()).filter_map(move |index| {
                let (y, block) = (index / strip.len(), strip[index % strip.len()]);
                let word = block.rows()[y];
                (word != 0).then(|| (block.corner().plus(Cell::new(0, y as i64)), word))
            })
        })
    }

    /// Brings the cells of `word` to life, in the row of a block that contains `cell`.
    pub(crate) fn insert_word(&mut self, cell: Cell, word: u64) {
        if word != 0 {
            self.block_covering(cell).rows_mut()[(cell.y & 63) as usize] |= word;
        }
    }

    /// Makes a pattern of `blocks`. None may be empty, and their corners must all differ.
    pub(crate) fn from_blocks(blocks: impl Iterator<Item = Box<Block>>) -> Self {
        Self { blocks: blocks.map(|block| (block.corner(), block)).collect() }
    }

    /// The corners of the blocks that hold live cells, in reading order.
    pub(crate) fn corners(&self) -> impl Iterator<Item = Cell> + '_ {
        self.blocks.keys().copied()
    }

    pub(crate) fn block(&self, corner: Cell) -> Option<&Block> {
        self.blocks.get(&corner).map(Box::as_ref)
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Fails unless a pattern of `blocks` blocks fits in `memory`.
    pub(crate) fn check_room(blocks: u128, memory: MemoryLimit) -> Result<()> {
        memory.check(blocks.saturating_mul(BYTES_PER_BLOCK.into()), "the pattern")
    }

    /// How many blocks a pattern can have within `memory`.
    pub(crate) fn blocks_within(memory: MemoryLimit) -> u64 {
        memory.bytes() / BYTES_PER_BLOCK
    }

    fn block_covering(&mut self, cell: Cell) -> &mut Block {
        self.blocks.entry(Block::corner_of(cell)).or_insert_with(|| Box::new(Block::covering(cell)))
    }
}

impl Cells for Pattern {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let corners = Block::corner_of(area.min())..=Block::corner_of(area.max());
        let blocks = self.blocks.range(corners).map(|(_, block)| block);
        blocks.filter(|block| block.area().intersection(area).is_some()).try_for_each(|b| visit(b))
    }

    fn bytes_held(&self) -> u64 {
        self.blocks.len() as u64 * BYTES_PER_BLOCK
    }
}

impl<C: Into<Cell>> Extend<C> for Pattern {
    fn extend<I: IntoIterator<Item = C>>(&mut self, cells: I) {
        cells.into_iter().for_each(|cell| self.insert(cell));
    }
}

impl<C: Into<Cell>> FromIterator<C> for Pattern {
    fn from_iter<I: IntoIterator<Item = C>>(cells: I) -> Self {
        let mut pattern = Self::new();
        pattern.extend(cells);
        pattern
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 200;
        let cells: Vec<_> = self.iter().take(SHOWN).map(|cell| cell.to_string()).collect();
        let more = if self.len() > SHOWN as u64 { " ..." } else { "" };
        write!(f, "{} cells: {}{more}", self.len(), cells.join(" "))
    }
}

/// The number of live neighbours of every cell that has any, on the lattice and grid of `rule`.
///
/// ```
/// use lifebench::{Cell, Pattern, Rule, neighbour_counts};
///
/// let counts = neighbour_counts(&Pattern::from_iter([(-1, 0), (0, 0), (1, 0)]), &Rule::life());
/// assert_eq!(counts[&Cell::new(0, 1)], 3);
/// assert_eq!(counts[&Cell::new(0, 0)], 2);
/// ```
pub fn neighbour_counts(pattern: &Pattern, rule: &Rule) -> BTreeMap<Cell, u8> {
    let (topology, grid) = (rule.topology(), rule.topology().area());
    let offsets: Vec<Cell> = rule.neighbourhood().offsets().collect();
    let mut counts = BTreeMap::new();
    for cell in pattern.iter().filter(|&cell| grid.contains(cell)) {
        let mut images = vec![cell];
        topology.add_ghosts(cell, &mut images);
        for image in images {
            let around = offsets.iter().filter_map(|&offset| image.checked_add(offset));
            for neighbour in around.filter(|&neighbour| grid.contains(neighbour)) {
                *counts.entry(neighbour).or_default() += 1;
            }
        }
    }
    counts
}
