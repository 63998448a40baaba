//! What every writer uses: the options, the output stream, and the cells in the order in which
//! files list them.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::ops::RangeInclusive;

use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block, Cell, Cells, Pattern, Rule};

/// How to write a pattern.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The sum q + r + s to use when hexagons are written in [cube coordinates](crate::hex::Cube).
    pub cube_sum: i64,
    /// The memory for the cells, together with the part of them that the writer copies.
    pub memory: MemoryLimit,
}

/// The stream that the writers write to. It is a concrete type, so that small writes are inlined.
pub(super) type Output<'a> = BufWriter<&'a mut dyn Write>;

/// The error for cells outside the rule's grid. They are not written, because a reader would drop
/// them.
pub(super) fn off_the_grid(rule: &Rule) -> Error {
    Error::invalid(format!("some cells are off the grid of {rule}"))
}

/// The number of bands to aim for. Each band costs a pass over the source, but fewer bands mean
/// larger copies. There are more bands only if memory is short.
const USUAL_BANDS: u64 = 8;
const USUAL_BLOCKS_IN_A_BAND: u64 = 1 << 13;
/// The memory for one entry of a B-tree whose nodes are half full.
const BYTES_PER_STRIP: u128 = 160;

/// Lists cells in reading order, from a source that streams its blocks in any order. It copies and
/// sorts one band of rows at a time, so that a universe is never held twice.
pub(super) struct ReadingOrder<'a> {
    cells: &'a dyn Cells,
    bounds: Option<Area>,
    /// The bands, in reading order.
    bands: Vec<Band>,
    /// The most blocks that the copy of a band may have within the memory limit.
    max_blocks: u64,
}

/// The z and y of a strip, which is a row of blocks.
type Strip = [i64; 2];

fn strip_of(block: &Block) -> Strip {
    [block.corner().z, block.corner().y]
}

/// Strips that follow each other in reading order.
struct Band {
    strips: RangeInclusive<Strip>,
    /// The box of their live cells.
    hull: Area,
    blocks: u64,
}

impl<'a> ReadingOrder<'a> {
    pub fn new(cells: &'a dyn Cells, memory: MemoryLimit) -> Result<Self> {
        let all_blocks = cells.outline()?.blocks;
        // A small tree can stand for more cells than could ever be listed.
        Pattern::check_room((all_blocks / USUAL_BANDS).into(), memory)?;

        let mut strips = BTreeMap::<Strip, (Area, u64)>::new();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            if let Some(bounds) = block.bounds() {
                let (hull, blocks) = strips.entry(strip_of(block)).or_insert((bounds, 0));
                (*hull, *blocks) = (hull.hull(bounds), *blocks + 1);
            }
            memory.check(strips.len() as u128 * BYTES_PER_STRIP, "sorting the cells")
        })?;

        let max_blocks = Pattern::blocks_within(memory.for_saving(cells.bytes_held()));
        let band_blocks = (all_blocks / USUAL_BANDS).max(USUAL_BLOCKS_IN_A_BAND).min(max_blocks);
        let mut bands = Vec::<Band>::new();
        for (strip, (hull, blocks)) in strips {
            match bands.last_mut() {
                Some(band) if band.blocks + blocks <= band_blocks => {
                    band.strips = *band.strips.start()..=strip;
                    (band.hull, band.blocks) = (band.hull.hull(hull), band.blocks + blocks);
                }
                _ => bands.push(Band { strips: strip..=strip, hull, blocks }),
            }
        }
        let bounds = bands.iter().map(|band| band.hull).reduce(Area::hull);
        Ok(Self { cells, bounds, bands, max_blocks })
    }

    /// The bounding box of the live cells.
    pub fn bounds(&self) -> Option<Area> {
        self.bounds
    }

    pub fn for_each_cell(&self, mut visit: impl FnMut(Cell) -> Result<()>) -> Result<()> {
        self.for_each_word(|start, word| {
            set_bits(word).try_for_each(|bit| visit(start.plus(Cell::new(bit.into(), 0))))
        })
    }

    /// Visits the first cell and the length of each unbroken row of live cells.
    pub fn for_each_run(&self, mut visit: impl FnMut(Cell, u64) -> Result<()>) -> Result<()> {
        // A run that reaches the end of its word waits here, in case the next word carries it on.
        let mut open: Option<(Cell, u64)> = None;
        self.for_each_word(|start, word| {
            let mut firsts = word & !(word << 1);
            let mut lasts = word & !(word >> 1);
            while firsts != 0 {
                let (first, last) = (firsts.trailing_zeros(), lasts.trailing_zeros());
                (firsts, lasts) = (firsts & (firsts - 1), lasts & (lasts - 1));
                let mut run = (start.plus(Cell::new(first.into(), 0)), u64::from(last - first + 1));
                if let Some((cell, length)) = open.take() {
                    if (Cell { x: cell.x.saturating_add_unsigned(length), ..cell }) == run.0 {
                        run = (cell, length + run.1);
                    } else {
                        visit(cell, length)?;
                    }
                }
                if last == 63 {
                    open = Some(run);
                } else {
                    visit(run.0, run.1)?;
                }
            }
            Ok(())
        })?;
        open.map_or(Ok(()), |(cell, length)| visit(cell, length))
    }

    fn for_each_word(&self, mut visit: impl FnMut(Cell, u64) -> Result<()>) -> Result<()> {
        for band in &self.bands {
            if band.blocks <= self.max_blocks {
                let mut copy = Pattern::new();
                self.for_each_block(band, |block| copy.insert_block(block))?;
                copy.words().try_for_each(|(start, word)| visit(start, word))?;
                continue;
            }
            // The band is one strip that is too long to copy, so it is copied a row at a time.
            for row in 0..64 {
                let mut words = Vec::new();
                self.for_each_block(band, |block| {
                    words
                        .push((block.corner().plus(Cell::new(0, row)), block.rows()[row as usize]));
                })?;
                words.sort_unstable();
                words.into_iter().try_for_each(|(start, word)| visit(start, word))?;
            }
        }
        Ok(())
    }

    fn for_each_block(&self, band: &Band, mut visit: impl FnMut(&Block)) -> Result<()> {
        self.cells.blocks(band.hull, &mut |block| {
            // In 3D, the box of a band can also hold parts of the bands before and after it.
            if band.strips.contains(&strip_of(block)) {
                visit(block);
            }
            Ok(())
        })
    }
}
