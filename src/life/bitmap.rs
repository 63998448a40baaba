//! A box of cells as rows of packed bits, which is how other programs hand over a whole grid.

use super::{Area, Block, Cell, Cells, Visit};
use crate::common::error::{Error, Result};
use crate::common::memory::{MemoryLimit, zeroed};

/// A row of a block can start at any bit, so it is read and written as a window of this many bytes.
const WINDOW: usize = 16;

/// The cells of a box, one bit each, in reading order. Each row is padded to a whole byte, and the
/// low bit of a byte comes first.
///
/// ```
/// use lifebench::{Area, Bitmap, Cells, MemoryLimit};
///
/// let glider = Bitmap::new(Area::new((0, 0), (2, 2)), &[0b010, 0b100, 0b111])?;
/// assert_eq!(glider.population()?, 5);
/// let right = Bitmap::of(&glider, Area::new((1, 0), (2, 2)), MemoryLimit::default())?;
/// assert_eq!(right.as_bytes(), [0b01, 0b10, 0b11]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bitmap {
    area: Area,
    /// The rows, and then a spare window.
    bytes: Vec<u8>,
}

impl Bitmap {
    /// A copy of `rows`, as the cells of `area`. The padding bits are ignored. It fails unless
    /// `rows` has exactly the bytes that `area` needs.
    pub fn new(area: Area, rows: &[u8]) -> Result<Self> {
        let (given, needed) = (rows.len(), bytes_for(area));
        if given as u128 != needed {
            return Err(Error::invalid(format!("it has {given} bytes of cells, not {needed}")));
        }
        let mut bytes = zeroed(given + WINDOW)?;
        bytes[..given].copy_from_slice(rows);
        let mut bitmap = Self { area, bytes };
        bitmap.clear_padding();
        Ok(bitmap)
    }

    /// A copy of those of `cells` that lie in `area`.
    pub fn of(cells: &dyn Cells, area: Area, memory: MemoryLimit) -> Result<Self> {
        memory.check(bytes_for(area), "the cells as a bitmap")?;
        let mut bitmap = Self { area, bytes: zeroed(bytes_for(area) as usize + WINDOW)? };
        cells.blocks(area, &mut |block| {
            for Piece { y, column, mask, byte, bit } in pieces(area, block) {
                let window =
                    bitmap.window(byte) | u128::from(block.rows()[y] >> column & mask) << bit;
                bitmap.bytes[byte..][..WINDOW].copy_from_slice(&window.to_le_bytes());
            }
            Ok(())
        })?;
        Ok(bitmap)
    }

    /// The box of cells that it holds.
    pub fn area(&self) -> Area {
        self.area
    }

    /// Kills the live cells, and brings the dead ones to life.
    pub fn invert(&mut self) {
        self.as_mut_bytes().iter_mut().for_each(|byte| *byte = !*byte);
        self.clear_padding();
    }

    /// The rows, as [`Self::new`] takes them. Their padding bits are clear.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - WINDOW]
    }

    /// Whoever sets a padding bit must then call [`Self::clear_padding`].
    pub(crate) fn as_mut_bytes(&mut self) -> &mut [u8] {
        let length = self.as_bytes().len();
        &mut self.bytes[..length]
    }

    pub(crate) fn clear_padding(&mut self) {
        let width = self.area.size()[0] as usize;
        for row in self.as_mut_bytes().chunks_exact_mut(width.div_ceil(8)) {
            row[row.len() - 1] &= u8::MAX >> (width.next_multiple_of(8) - width);
        }
    }

    fn window(&self, byte: usize) -> u128 {
        u128::from_le_bytes(*self.bytes[byte..].first_chunk().expect("there is a spare window"))
    }
}

impl Cells for Bitmap {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        for corner in area.intersection(self.area).into_iter().flat_map(Block::corners_in) {
            let mut block = Block::covering(corner);
            for Piece { y, column, mask, byte, bit } in pieces(self.area, &block) {
                block.rows_mut()[y] = ((self.window(byte) >> bit) as u64 & mask) << column;
            }
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }

    fn bytes_held(&self) -> u64 {
        self.bytes.len() as u64
    }
}

fn bytes_for(area: Area) -> u128 {
    let [width, height, depth] = area.size();
    width.div_ceil(8).saturating_mul(height).saturating_mul(depth)
}

/// The cells that one row of a block has in common with a bitmap.
struct Piece {
    /// Where they start in the block.
    y: usize,
    column: u32,
    /// Has a bit for each of them, from bit 0 on.
    mask: u64,
    /// Where they start in the bitmap.
    byte: usize,
    bit: usize,
}

fn pieces(area: Area, block: &Block) -> impl Iterator<Item = Piece> + use<> {
    let (corner, [width, height, _]) = (block.corner(), area.size().map(|side| side as usize));
    block.area().intersection(area).into_iter().flat_map(move |common| {
        let (in_block, Cell { x, y, z }) =
            (common.min().minus(corner), common.min().minus(area.min()));
        let [columns, rows, _] = common.size();
        (0..rows as usize).map(move |row| Piece {
            y: in_block.y as usize + row,
            column: in_block.x as u32,
            mask: u64::MAX >> (64 - columns),
            byte: (z as usize * height + y as usize + row) * width.div_ceil(8) + x as usize / 8,
            bit: x as usize % 8,
        })
    })
}
