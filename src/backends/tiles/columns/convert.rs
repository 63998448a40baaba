//! Copies cells into the column layout, and reads them out of it.
//!
//! Both go by *stripes* of 64 rows, which line up with the blocks. In between, a stripe is a word
//! for each x, whose bits are the rows. Transposing 64 adjacent words of that gives a block.
//! Transposing the 64 words that belong to one column gives that column's rows.

use std::ops::Range;

use super::Columns;
use super::shape::{Position, Shape};
use crate::backends::tiles::low_bits;
use crate::common::bits::transpose;
use crate::common::memory::zeroed;
use crate::kernel::{self, Lanes, Vector, VectorKernel};
use crate::life::summary_in_slices;
use crate::{Area, Block, Cell, Cells, Count, Density, Result, Summary, Visit};

/// The top rows of the stripes that meet `area`.
fn stripes(area: Area) -> impl Iterator<Item = i64> {
    (Block::corner_of(area.min()).y..=area.max().y).step_by(64)
}

/// For each row of the stripe at `top` that meets `area`: its bit in the stripe, and its word in
/// column 0.
fn rows_of_stripe(shape: &Shape, top: i64, area: Area) -> Vec<(usize, usize)> {
    let ys = top.max(area.min().y)..=(top + 63).min(area.max().y);
    Vec::from_iter(ys.map(|y| {
        let (row, lane) = shape.row_and_lane((y - shape.origin().y) as usize);
        ((y - top) as usize, shape.word(0, row, lane))
    }))
}

/// The part of a block that starts at `start` and lies in `0..len`: as indices into the block, and
/// into that range.
fn overlap(start: i64, len: usize) -> [Range<usize>; 2] {
    let (first, end) = (start.max(0), (start + 64).min(len as i64));
    [(first - start) as usize..(end - start) as usize, first as usize..end as usize]
}

/// The extra memory that loading takes. Reading takes less.
pub fn stripe_bytes(shape: &Shape) -> u128 {
    8 * shape.width as u128 * (shape.height as u128 / 64 + 2)
}

pub fn load(cells: &dyn Cells, shape: &Shape) -> Result<Vec<Lanes>> {
    let (area, width) = (shape.oriented(shape.topology.area()), shape.width);
    let mut all_stripes = zeroed::<u64>(width * stripes(area).count())?;
    cells.blocks(shape.topology.area(), &mut |block| {
        let (corner, mut square) = (shape.orientation().apply(block.corner()), *block.rows());
        if !shape.is_transposed {
            transpose(&mut square);
        }
        let stripe = ((corner.y >> 6) - (area.min().y >> 6)) as usize;
        let [in_block, in_stripe] = overlap(corner.x - area.min().x, width);
        all_stripes[stripe * width..][in_stripe].copy_from_slice(&square[in_block]);
        Ok(())
    })?;

    let mut grid = zeroed::<Lanes>(shape.bytes() as usize / size_of::<Lanes>())?;
    let words: &mut [u64] = bytemuck::cast_slice_mut(&mut grid);
    for (top, stripe) in stripes(area).zip(all_stripes.chunks_exact(width)) {
        let rows = rows_of_stripe(shape, top, area);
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

impl Columns {
    fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.grids[0])
    }

    /// Fills `stripe` with the cells of `area`, which is in the stored orientation.
    fn read_stripe(&self, top: i64, area: Area, stripe: &mut [u64]) {
        let (shape, rows) = (&self.shape, rows_of_stripe(&self.shape, top, area));
        let left = (area.min().x - shape.origin().x) as usize;
        for x in 0..shape.columns.min(stripe.len()) {
            let (column, first_bit) = shape.column_and_bit(left + x);
            let (column, mut square) = (&self.words()[shape.word(column, 0, 0)..], [0; 64]);
            rows.iter().for_each(|&(y, word)| square[y] = column[word]);
            transpose(&mut square);
            let of_column = stripe[x..].iter_mut().step_by(shape.columns);
            of_column.zip(&square[first_bit as usize..]).for_each(|(cells, &word)| *cells = word);
        }
    }

    pub(super) fn count(&self) -> u64 {
        let mut population = 0;
        kernel::run(self.rule.simd(), CountCells { columns: self, population: &mut population });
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
        Self::bytes(&self.shape) as u64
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
            let inside = low_bits((shape.width - x).div_ceil(shape.columns) as u32);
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
