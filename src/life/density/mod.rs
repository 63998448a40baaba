//! Live cells counted square by square, which is how a large universe is drawn small.

mod raster;
mod sample;

use super::{Area, Block, Cell, Cells};
use crate::common::error::Result;
pub(crate) use raster::Raster;

/// How many cells are alive in each square of side 2^scale. See [`Cells::density`].
///
/// A square's corner has coordinates that are multiples of its side. Where the area has several
/// planes the squares are cubes, of which only the planes in the area count.
///
/// ```
/// use lifebench::{Area, Cells, Pattern};
///
/// let cells = Pattern::from_iter([(-1, 0), (0, 0), (3, 3), (4, 1)]);
/// let density = cells.density(Area::new((-1, 0), (4, 3)), 2)?;
/// assert_eq!(density.area(), Area::new((-4, 0), (7, 3)));
/// assert_eq!(density.size(), [3, 1, 1]);
/// assert_eq!(density.counts(), [1.0, 2.0, 1.0]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Density {
    pub(crate) counts: Raster<f64>,
    /// A box that holds the cells that were counted, if there are several layers. Only cubes need it.
    pub(crate) hull: Option<Area>,
    is_exact: bool,
}

impl Density {
    /// The largest scale. Four by four such squares hold all 64-bit coordinates.
    pub const MOST_SCALE: u32 = 62;

    /// The squares that meet `area`, all empty. It fails if there are more than 2^26.
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        Ok(Self { counts: Raster::new(area, scale)?, hull: None, is_exact: true })
    }

    /// The exact counts, from a look at every block that meets the squares.
    pub fn count(cells: &(impl Cells + ?Sized), area: Area, scale: u32) -> Result<Self> {
        let mut density = Self::new(area, scale)?;
        cells.blocks(density.area(), &mut |block| {
            density.add_block(block);
            Ok(())
        })?;
        Ok(density)
    }

    /// The cells that the squares cover.
    pub fn area(&self) -> Area {
        self.counts.area
    }

    /// The side of a square is 2 to this power.
    pub fn scale(&self) -> u32 {
        self.counts.scale
    }

    /// The columns, rows and layers of squares.
    pub fn size(&self) -> [usize; 3] {
        self.counts.size
    }

    /// The live cells of each square, in reading order.
    pub fn counts(&self) -> &[f64] {
        &self.counts.values
    }

    /// Whether every cell was counted. If not, the counts are estimates from a sample.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Records that the counts are estimates.
    pub fn mark_as_estimate(&mut self) {
        self.is_exact = false;
    }

    /// Counts so many more in the square that has `cell`, if there is one.
    pub fn add(&mut self, cell: Cell, count: f64) {
        let Some(index) = self.counts.index(cell).filter(|_| count != 0.0) else { return };
        self.counts.values[index] += count;
        let within = Cell::from([(1 << self.scale()) - 1; 3]);
        self.reach(cell.zip(within, |at, low| at & !low), cell.zip(within, |at, low| at | low));
    }

    #[inline]
    fn reach(&mut self, corner: Cell, opposite: Cell) {
        if self.counts.size[2] > 1 {
            Area::new(corner, opposite).add_to(&mut self.hull);
        }
    }

    /// Counts each live cell of a word `weight` times. Bit 0 is the cell at `start`.
    #[inline]
    pub(crate) fn add_word(&mut self, start: Cell, word: u64, weight: f64) {
        self.is_exact &= weight == 1.0;
        if word == 0 {
            return;
        }
        let [first, last] = ends(start, word);
        if (first.x ^ last.x) >> self.scale() != 0 {
            self.spread_word(start, word, weight);
        } else if let Some(index) = self.counts.index(first) {
            self.counts.values[index] += weight * f64::from(word.count_ones());
            self.reach(first, last);
        }
    }

    /// The same for a word whose cells lie in several squares.
    fn spread_word(&mut self, start: Cell, mut word: u64, weight: f64) {
        let (left, right) = (self.area().min().x, self.area().max().x);
        let from = |bit: i64| u64::MAX.unbounded_shl(bit.clamp(0, 64) as u32);
        word &= from(left.saturating_sub(start.x));
        word &= !from(right.saturating_sub(start.x).saturating_add(1));
        if word == 0 {
            return;
        }
        let [first, last] = ends(start, word);
        let Some(index) = self.counts.index(first) else { return };
        self.reach(first, last);
        let (scale, row) = (self.scale(), &mut self.counts.values[index..]);
        while word != 0 {
            let x = start.x + i64::from(word.trailing_zeros());
            let piece = word & u64::MAX >> (63 - ((x | ((1 << scale) - 1)) - start.x).min(63));
            let column = ((x >> scale) - (first.x >> scale)) as usize;
            row[column] += weight * f64::from(piece.count_ones());
            word ^= piece;
        }
    }

    pub(crate) fn add_block(&mut self, block: &Block) {
        if 1 << self.scale() < Block::SIDE {
            for (y, &word) in (0..Block::SIDE).zip(block.rows()) {
                self.add_word(block.corner().plus(Cell::new(0, y)), word, 1.0);
            }
        } else if let Some((index, bounds)) = self.counts.index(block.corner()).zip(block.bounds())
        {
            self.counts.values[index] += f64::from(block.population());
            self.reach(bounds.min(), bounds.max());
        }
    }
}

/// The first and the last live cell of a word that has some.
#[inline]
fn ends(start: Cell, word: u64) -> [Cell; 2] {
    [word.trailing_zeros(), word.ilog2()].map(|bit| Cell { x: start.x + i64::from(bit), ..start })
}
