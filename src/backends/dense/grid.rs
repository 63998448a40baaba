//! A box of cells at a byte each, which knows where it is.

use crate::common::memory::refused_by_system;
use crate::{Area, Block, Cell, Result, Visit};

/// A live cell has every bit set, so that `cell & weight` is what it adds to a tally.
pub const ALIVE: u8 = 0xff;

/// How many cells of a row are worked on at once. A grid has this many spare bytes at its end, so
/// that a run can start at any cell.
pub const RUN: usize = 64;

/// The cells of `area` in reading order.
pub struct Grid {
    pub area: Area,
    pub bytes: Vec<u8>,
    /// How far apart rows are, and planes.
    strides: [isize; 2],
}

impl Grid {
    /// A grid that holds nothing until it is reset.
    pub fn new() -> Self {
        Self { area: Cell::default().into(), bytes: Vec::new(), strides: [0; 2] }
    }

    /// Makes it a grid of dead cells over `area`, whose size the caller has checked.
    pub fn reset(&mut self, area: Area) -> Result<()> {
        let len = usize::try_from(area.volume() + RUN as u128).map_err(|_| refused_by_system())?;
        let growth = len.saturating_sub(self.bytes.len());
        self.bytes.try_reserve(growth).map_err(|_| refused_by_system())?;
        self.bytes.clear();
        self.bytes.resize(len, 0);
        let [width, height, _] = area.size().map(|side| side as isize);
        (self.area, self.strides) = (area, [width, width * height]);
        Ok(())
    }

    /// How many bytes apart two cells are, when they are `offset` apart on the lattice.
    pub fn distance(&self, offset: Cell) -> isize {
        let [row, plane] = self.strides;
        offset.x as isize + offset.y as isize * row + offset.z as isize * plane
    }

    pub fn index(&self, cell: Cell) -> usize {
        self.distance(cell.minus(self.area.min())) as usize
    }

    /// The `width` cells from `start` on.
    fn row(&self, start: Cell, width: usize) -> &[u8] {
        &self.bytes[self.index(start)..][..width]
    }

    pub fn row_mut(&mut self, start: Cell, width: usize) -> &mut [u8] {
        let index = self.index(start);
        &mut self.bytes[index..][..width]
    }

    /// Copies the cells of `area`, which both grids cover.
    pub fn copy_from(&mut self, other: &Self, area: Area) {
        for (start, width) in rows(area) {
            self.row_mut(start, width).copy_from_slice(other.row(start, width));
        }
    }

    /// The least box that holds the live cells. `note` is given the start of each row with any.
    pub fn live_box(&self, mut note: impl FnMut(Cell)) -> Option<Area> {
        let mut columns = vec![0; self.strides[0] as usize];
        let mut live_rows = None;
        for (start, width) in rows(self.area) {
            let mut any = 0;
            for (column, &cell) in columns.iter_mut().zip(self.row(start, width)) {
                *column |= cell;
                any |= cell;
            }
            if any == ALIVE {
                Area::from(start).add_to(&mut live_rows);
                note(start);
            }
        }
        let left = columns.iter().position(|&column| column == ALIVE)?;
        let right = columns.iter().rposition(|&column| column == ALIVE)?;
        let along = |x: usize| Cell::new(x as i64, 0);
        live_rows.map(|rows| Area::new(rows.min().plus(along(left)), rows.max().plus(along(right))))
    }

    /// The `width` cells from `start` on, which are from 1 to 64, as bits.
    pub fn word(&self, start: Cell, width: usize) -> u64 {
        // Byte i keeps bit i, and the product adds all eight up in the top byte.
        let packed = |eight: &[u8; 8]| {
            (u64::from_le_bytes(*eight) & 0x8040_2010_0804_0201).wrapping_mul(u64::MAX / 0xff) >> 56
        };
        let eights = self.row(start, RUN).as_chunks().0.iter().rev();
        eights.fold(0, |word, eight| word << 8 | packed(eight)) & u64::MAX >> (64 - width)
    }

    /// Streams the cells of `area`, which the grid covers.
    pub fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        for mut block in Block::corners_in(area).map(Block::covering) {
            for (start, width) in block.area().intersection(area).into_iter().flat_map(rows) {
                let word = self.word(start, width);
                block.rows_mut()[(start.y & 63) as usize] = word << (start.x & 63);
            }
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }
}

/// The first cell and the width of each row of `area`.
pub fn rows(area: Area) -> impl Iterator<Item = (Cell, usize)> {
    let (x, width) = (area.min().x, area.size()[0] as usize);
    area.zs().flat_map(move |z| area.ys().map(move |y| (Cell { x, y, z }, width)))
}
