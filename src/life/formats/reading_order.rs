//! Cells in the order that files list them, from a source that streams them in any order.

use std::collections::BTreeMap;

use crate::bits::set_bits;
use crate::error::Result;
use crate::life::{Area, Cell, Cells, Pattern};
use crate::memory::MemoryLimit;

/// Each band costs a pass over the source, and fewer bands are larger copies.
const MOST_BANDS: u64 = 8;
const FEWEST_BLOCKS_IN_A_BAND: u64 = 1 << 13;
/// An entry of a B-tree whose nodes are half full.
const BYTES_PER_SLAB: u128 = 144;

/// Sorts cells by copying one band of rows at a time, so that a universe is not held twice.
pub(super) struct ReadingOrder<'a> {
    cells: &'a dyn Cells,
    memory: MemoryLimit,
    bounds: Option<Area>,
    /// In reading order. A band lies in one plane, or is made of whole planes.
    bands: Vec<Area>,
}

impl<'a> ReadingOrder<'a> {
    pub fn new(cells: &'a dyn Cells, memory: MemoryLimit) -> Result<Self> {
        let outline = cells.outline()?;
        let band_blocks = (outline.blocks / MOST_BANDS).max(FEWEST_BLOCKS_IN_A_BAND);
        let copied = band_blocks.min(outline.blocks);
        let room = memory.less(cells.bytes_held());
        Pattern::check_room(copied.into(), room)?;

        // A slab is a strip of blocks in 2D, and a plane in 3D.
        let is_flat = outline.hull.is_none_or(|hull| hull.size()[2] == 1);
        let mut slabs = BTreeMap::<i64, (Area, u64)>::new();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            if let Some(bounds) = block.bounds() {
                let key = if is_flat { block.corner().y } else { block.corner().z };
                let (hull, blocks) = slabs.entry(key).or_insert((bounds, 0));
                (*hull, *blocks) = (hull.hull(bounds), *blocks + 1);
            }
            room.check(slabs.len() as u128 * BYTES_PER_SLAB, "sorting the cells")
        })?;

        let (mut bands, mut band, mut filled) = (Vec::new(), None, 0);
        for (hull, blocks) in slabs.into_values() {
            hull.add_to(&mut band);
            filled += blocks;
            if filled >= band_blocks {
                bands.extend(band.take());
                filled = 0;
            }
        }
        bands.extend(band);
        Ok(Self { cells, memory, bounds: bands.iter().copied().reduce(Area::hull), bands })
    }

    /// The least box that holds the live cells.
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
        self.bands.iter().try_for_each(|&band| {
            let copy = self.cells.snapshot(band, self.memory)?;
            copy.words().try_for_each(|(start, word)| visit(start, word))
        })
    }
}
