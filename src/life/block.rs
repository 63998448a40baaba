//! The unit in which cells stream between readers, backends and writers.

use super::{Area, Cell};
use crate::common::bits::set_bits;

/// A square of 64 x 64 cells in one plane, whose corner's x and y are multiples of 64.
///
/// ```
/// use lifebench::{Block, Cell};
///
/// let mut block = Block::covering(Cell::new(-1, 70));
/// assert_eq!(block.corner(), Cell::new(-64, 64));
/// block.rows_mut()[6] = 1 << 63;
/// assert!(block.cells().eq([Cell::new(-1, 70)]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    corner: Cell,
    rows: [u64; 64],
}

impl Block {
    /// The width and height of a block.
    pub const SIDE: i64 = 64;

    /// The empty block that covers `cell`.
    pub fn covering(cell: Cell) -> Self {
        Self { corner: Self::corner_of(cell), rows: [0; 64] }
    }

    /// The corner of the block that covers `cell`.
    pub(crate) fn corner_of(cell: Cell) -> Cell {
        Cell { x: cell.x & -Self::SIDE, y: cell.y & -Self::SIDE, z: cell.z }
    }

    /// The top-left corners of the blocks that overlap `area`, in reading order.
    pub fn corners_in(area: Area) -> impl Iterator<Item = Cell> {
        let index = |cell: Cell| Cell { x: cell.x >> 6, y: cell.y >> 6, z: cell.z };
        Area::new(index(area.min()), index(area.max())).cells().map(|Cell { x, y, z }| Cell {
            x: x << 6,
            y: y << 6,
            z,
        })
    }

    /// The top-left cell.
    pub fn corner(&self) -> Cell {
        self.corner
    }

    /// The rows from the top down. Bit `i` of a row is the cell that lies `i` columns to the right
    /// of the corner.
    pub fn rows(&self) -> &[u64; 64] {
        &self.rows
    }

    /// The rows, for setting and clearing cells. See [`Self::rows`].
    pub fn rows_mut(&mut self) -> &mut [u64; 64] {
        &mut self.rows
    }

    /// The cells that the block covers, dead or alive.
    pub fn area(&self) -> Area {
        Area::new(self.corner, self.corner.plus(Cell::new(63, 63)))
    }

    /// Whether no cell is alive.
    pub fn is_empty(&self) -> bool {
        self.columns() == 0
    }

    /// The number of live cells.
    pub fn population(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    /// The bounding box of the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Area> {
        let top = self.rows.iter().position(|&row| row != 0)?;
        let bottom = self.rows.iter().rposition(|&row| row != 0)?;
        let columns = self.columns();
        let at = |x: u32, y: usize| self.corner.plus(Cell::new(x.into(), y as i64));
        Some(Area::new(at(columns.trailing_zeros(), top), at(columns.ilog2(), bottom)))
    }

    /// The live cells in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        (0..).zip(&self.rows).flat_map(move |(y, &row)| {
            set_bits(row).map(move |x| self.corner.plus(Cell::new(x.into(), y)))
        })
    }

    /// A copy in which every cell outside `area` is dead.
    #[must_use]
    pub fn clipped(&self, area: Area) -> Self {
        let mut clipped = Self::covering(self.corner);
        if let Some(kept) = self.area().intersection(area) {
            let (min, max) = (kept.min().minus(self.corner), kept.max().minus(self.corner));
            let columns = (u64::MAX << min.x) & (u64::MAX >> (63 - max.x));
            for y in min.y as usize..=max.y as usize {
                clipped.rows[y] = self.rows[y] & columns;
            }
        }
        clipped
    }

    /// A word with a bit set for each column that has a live cell.
    fn columns(&self) -> u64 {
        self.rows.iter().fold(0, |columns, row| columns | row)
    }
}
