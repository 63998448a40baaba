//! Copies cells into the column layout, and reads them out of it.
//!
//! Both go by *stripes* of 64 rows, which line up with the blocks. In between, a stripe is a word
//! for each x, whose bits are the rows. Transposing 64 adjacent words of that gives a block.
//! Transposing the 64 words that belong to one column gives that column's rows.

use std::ops::Range;

use super::Columns;
use super::shape::{Position, Shape};
use crate::backends::tiles::shifted;
use crate::common::bits::transpose;
use crate::common::memory::{resize, zeroed};
use crate::kernel::{self, Lanes, Vector, VectorKernel};
use crate::life::summary_in_slices;
use crate::{Area, Block, Cell, Cells, Count, Density, Result, Summary, Visit};

/// The top rows of the stripes that meet `area`.
fn stripes(area: Area) -> impl Iterator<Item = i64> {
    (Block::corner_of(area.min()).y..=area.max().y).step_by(64)
}

/// For each row of the stripe at `top` that meets `area`: its bit in the stripe, and its word in
/// column 0.
fn rows_of_stripe(shape: &Shape, top: i64, area: Area) -> impl Iterator<Item = (usize, usize)> {
    let ys = top.max(area.min().y)..(top + 63).min(area.max().y) + 1;
    let (mut row, mut lane) = shape.row_and_lane((ys.start - shape.origin().y) as usize);
    ys.map(move |y| {
        let word = shape.word(0, row, lane);
        (row, lane) = if row == shape.rows { (1, lane + 1) } else { (row + 1, lane) };
        ((y - top) as usize, word)
    })
}

/// The part of a block that starts at `start` and lies in `0..len`: as indices into the block, and
/// into that range.
fn overlap(start: i64, len: usize) -> [Range<usize>; 2] {
    let (first, end) = (start.max(0), (start + 64).min(len as i64));
    [(first - start) as usize..(end - start) as usize, first as usize..end as usize]
}

/// The memory for one stripe.
pub fn stripe_bytes(shape: &Shape) -> u128 {
    8 * shape.width as u128
}

pub fn load(cells: &dyn Cells, shape: &Shape) -> Result<Vec<Lanes>> {
    let (mut grid, mut stripe) = (Vec::new(), zeroed::<u64>(shape.width)?);
    resize(&mut grid, shape.bytes() as usize / size_of::<Lanes>(), Lanes::default())?;
    let words: &mut [u64] = bytemuck::cast_slice_mut(&mut grid);
    // Blocks come in any order, and interleaving needs a whole stripe. So at first column n simply
    // holds the n-th 64 cells of each row.
    let area = shape.oriented(shape.topology.area());
    cells.blocks(shape.topology.area(), &mut |block| {
        let (corner, mut square) = (shape.orientation().apply(block.corner()), *block.rows());
        if shape.is_transposed {
            transpose(&mut square);
        }
        let x = corner.x - area.min().x;
        for (y, word) in rows_of_stripe(shape, corner.y, area) {
            for column in [x >> 6, (x >> 6) + 1]
                .into_iter()
                .filter(|&it| (0..shape.columns as i64).contains(&it))
            {
                words[shape.word(column as usize + 1, 0, 0) + word] |=
                    shifted(square[y], x - 64 * column);
            }
        }
        Ok(())
    })?;

    for top in stripes(area) {
        let rows = Vec::from_iter(rows_of_stripe(shape, top, area));
        for (x, cells) in stripe.chunks_mut(64).enumerate() {
            let square = read_square(&words[shape.word(x + 1, 0, 0)..], &rows);
            cells.copy_from_slice(&square[..cells.len()]);
        }
        for x in 0..shape.columns {
            let mut square = [0; 64];
            let of_column = stripe[x..].iter().step_by(shape.columns);
            square.iter_mut().zip(of_column).for_each(|(word, &cells)| *word = cells);
            transpose(&mut square);
            let column = &mut words[shape.word(x + 1, 0, 0)..];
            rows.iter().for_each(|&(y, word)| column[word] = square[y]);
        }
    }
    Ok(grid)
}

/// The transpose of the words that a stripe's `rows` have in `column`.
fn read_square(column: &[u64], rows: &[(usize, usize)]) -> [u64; 64] {
    let mut square = [0; 64];
    rows.iter().for_each(|&(y, word)| square[y] = column[word]);
    transpose(&mut square);
    square
}

impl Columns {
    pub(super) fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.grids[0])
    }

    /// Fills `stripe` with the cells of `area`, which is in the stored orientation.
    fn read_stripe(&self, top: i64, area: Area, stripe: &mut [u64]) {
        let (shape, rows) = (&self.shape, Vec::from_iter(rows_of_stripe(&self.shape, top, area)));
        let left = (area.min().x - shape.origin().x) as usize;
        for x in 0..shape.columns.min(stripe.len()) {
            let (column, first_bit) = shape.column_and_bit(left + x);
            let square = read_square(&self.words()[shape.word(column, 0, 0)..], &rows);
            let of_column = stripe[x..].iter_mut().step_by(shape.columns);
            of_column.zip(&square[first_bit as usize..]).for_each(|(cells, &word)| *cells = word);
        }
    }

    pub(super) fn count(&self) -> u64 {
        let mut population = 0;
        kernel::run(self.rule.simd, CountCells { columns: self, population: &mut population });
        population
    }
}

impl Cells for Columns {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let shape = &self.shape;
        let Some(area) = area.intersection(shape.topology.area()) else { return Ok(()) };
        let area = shape.oriented(area);
        let mut stripe = zeroed::<u64>(area.size()[0] as usize)?;
        for top in stripes(area) {
            self.read_stripe(top, area, &mut stripe);
            for corner in Block::corners_in(Area::new((area.min().x, top), (area.max().x, top))) {
                let mut block = Block::covering(shape.orientation().apply(corner));
                let [in_block, in_stripe] = overlap(corner.x - area.min().x, stripe.len());
                block.rows_mut()[in_block].copy_from_slice(&stripe[in_stripe]);
                if !block.is_empty() {
                    if !shape.is_transposed {
                        transpose(block.rows_mut());
                    }
                    visit(&block)?;
                }
            }
        }
        Ok(())
    }

    fn population(&self) -> Result<Count> {
        Ok(self.count().into())
    }

    fn summary(&self) -> Result<Summary> {
        // A slice across the stripes would have to transpose all of each one.
        let slices = if self.shape.is_transposed { 1 } else { self.threads };
        summary_in_slices(self, self.shape.topology.area(), slices)
    }

    /// Samples single cells if there are too many to read.
    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        let mut density = Density::new(area, scale)?;
        let Some(inside) = density.area().intersection(self.shape.topology.area()) else {
            return Ok(density);
        };
        if inside.volume() / 64 <= density.budget().into() {
            return Density::count(self, area, scale);
        }
        Density::sample(inside, 1, density.budget()).for_each(inside, 0, |run, weight| {
            let cell: Cell = run.min();
            let Position { word, bit } = self.shape.position(cell);
            density.add_word(cell, self.words()[word] >> bit & 1, weight);
        });
        Ok(density)
    }

    fn bytes_held(&self) -> u64 {
        Self::bytes(&self.shape, self.threads) as u64
    }
}

/// Counts the live cells. It is a kernel so that the compiler may use vector instructions.
struct CountCells<'a> {
    columns: &'a Columns,
    population: &'a mut u64,
}

impl VectorKernel for CountCells<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let shape = &self.columns.shape;
        let beyond_grid = shape.height..shape.rows * shape.lanes;
        for x in 0..shape.columns {
            let inside = shape.cell_mask(x);
            let column = &self.columns.words()[shape.word(x + 1, 0, 0)..];
            let mut count = 0;
            for word in &column[shape.lanes..shape.word(0, shape.rows + 1, 0)] {
                count += u64::from((word & inside).count_ones());
            }
            for (row, lane) in beyond_grid.clone().map(|y| shape.row_and_lane(y)) {
                count -= u64::from((column[shape.word(0, row, lane)] & inside).count_ones());
            }
            *self.population += count;
        }
    }
}
