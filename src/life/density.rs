//! Live cells counted square by square, which is how a large universe is drawn small.

use super::{Area, Block, Cell};
use crate::error::{Error, Result};

/// A value for each aligned square of side 2^`scale` that meets an area, in reading order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Raster<T> {
    pub scale: u32,
    pub size: [usize; 2],
    pub values: Vec<T>,
    /// The area, grown to whole squares.
    pub area: Area,
}

impl<T: Clone + Default> Raster<T> {
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        /// Far more than a screen or a picture has pixels.
        const MOST_SQUARES: u128 = 1 << 26;
        if scale > Density::MOST_SCALE {
            let most = Density::MOST_SCALE;
            return Err(Error::invalid(format!("a scale is at most {most}, not {scale}")));
        }
        let (min, max, within) = (area.min(), area.max(), (1 << scale) - 1);
        let area = Area::new(
            [min.x & !within, min.y & !within, min.z],
            [max.x | within, max.y | within, max.z],
        );
        let [width, height, _] = area.size().map(|side| side >> scale);
        if width.saturating_mul(height) > MOST_SQUARES {
            return Err(Error::limit(format!(
                "{width} x {height} squares are over the limit of 2^26; take a larger scale"
            )));
        }
        let size = [width as usize, height as usize];
        Ok(Self { scale, size, values: vec![T::default(); size[0] * size[1]], area })
    }

    /// The place in `values` of the square that has this cell, whatever its plane.
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let along = |at: i64, min: i64, length: usize| {
            let squares = at.wrapping_sub(min) as u64 >> self.scale;
            (squares < length as u64).then_some(squares as usize)
        };
        let min = self.area.min();
        Some(
            along(cell.y, min.y, self.size[1])? * self.size[0]
                + along(cell.x, min.x, self.size[0])?,
        )
    }

    /// The top-left cell of the square at this place in `values`.
    pub fn corner(&self, index: usize) -> Cell {
        let [column, row] = [index % self.size[0], index / self.size[0]];
        let offset = Cell::new((column as i64) << self.scale, (row as i64) << self.scale);
        self.area.min().zip(offset, i64::wrapping_add)
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Raster<U> {
        let Self { scale, size, area, .. } = *self;
        Raster { scale, size, area, values: self.values.iter().map(convert).collect() }
    }
}

/// How many cells are alive in each square of side 2^scale. See [`Cells::density`](crate::Cells::density).
///
/// A square's corner has an x and a y that are multiples of its side. In 3D, a square counts the
/// cells of all the planes in the area.
///
/// ```
/// use lifebench::{Area, Cells, Pattern};
///
/// let cells = Pattern::from_iter([(-1, 0), (0, 0), (3, 3), (4, 1)]);
/// let density = cells.density(Area::new((-1, 0), (4, 3)), 2)?;
/// assert_eq!(density.area(), Area::new((-4, 0), (7, 3)));
/// assert_eq!(density.counts(), [1.0, 2.0, 1.0]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Density(pub(crate) Raster<f64>);

impl Density {
    /// The largest scale. Four by four such squares hold all 64-bit coordinates.
    pub const MOST_SCALE: u32 = 62;

    /// Up to this scale, every count is exact.
    pub(crate) const EXACT_SCALE: u32 = 6;

    /// The squares that meet `area`, all empty. It fails if there are more than 2^26.
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        Raster::new(area, scale).map(Self)
    }

    /// The cells that the squares cover.
    pub fn area(&self) -> Area {
        self.0.area
    }

    /// The side of a square is 2 to this power.
    pub fn scale(&self) -> u32 {
        self.0.scale
    }

    /// The columns and rows of squares.
    pub fn size(&self) -> [usize; 2] {
        self.0.size
    }

    /// The live cells of each square, in reading order.
    pub fn counts(&self) -> &[f64] {
        &self.0.values
    }

    /// Counts so many more in the square that has `cell`, if there is one.
    pub fn add(&mut self, cell: Cell, count: f64) {
        if let Some(index) = self.0.index(cell) {
            self.0.values[index] += count;
        }
    }

    /// Counts each live cell of a word `weight` times. Bit 0 is the cell at `start`.
    pub(crate) fn add_word(&mut self, start: Cell, mut word: u64, weight: f64) {
        let within = (1 << self.scale()) - 1;
        while word != 0 {
            let x = start.x + i64::from(word.trailing_zeros());
            let last_bit = ((x | within) - start.x).min(63);
            let piece = word & u64::MAX >> (63 - last_bit);
            self.add(Cell { x, ..start }, weight * f64::from(piece.count_ones()));
            word ^= piece;
        }
    }

    pub(crate) fn add_block(&mut self, block: &Block) {
        if 1 << self.scale() >= Block::SIDE {
            return self.add(block.corner(), block.population().into());
        }
        for (y, &word) in (0..Block::SIDE).zip(block.rows()) {
            self.add_word(block.corner().plus(Cell::new(0, y)), word, 1.0);
        }
    }
}
