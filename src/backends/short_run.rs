//! Stepping a [`Bitmap`] by a few generations, in the plain rows that it comes in.
//!
//! The layouts of `tiles` step faster than this. But moving the cells into one and
//! out again takes as long as dozens of generations, which a program that draws every frame would
//! pay each time.

use super::{Backend, Options};
use crate::common::memory::zeroed;
use crate::kernel::{self, CompiledRule, Vector, VectorKernel};
use crate::{Bitmap, Control, Count, Error, GridKind, Result, Rule, Universe};

const MOST_GENERATIONS: u64 = 16;
/// A narrower row would leave most of a vector empty.
const LEAST_WIDTH: u64 = 100;
/// The rows that go through the circuit together.
const BATCH: usize = 64;

impl Backend {
    /// Returns `cells`, which must be the whole grid of `rule`, after `generations`. It fails if
    /// `control` stops it.
    ///
    /// For a few generations on the default backend, this is several times faster than building a
    /// stepper and reading its cells.
    pub fn step_bitmap(
        self,
        cells: Bitmap,
        rule: &Rule,
        generations: &Count,
        options: &Options,
        control: &Control,
    ) -> Result<Bitmap> {
        let (area, few) = (cells.area(), generations.to_u64().filter(|&it| it <= MOST_GENERATIONS));
        if area != rule.topology().area() {
            return Err(Error::invalid(format!("the bitmap is not the whole grid of {rule}")));
        }
        let has_plain_rows = rule.dimensions() == 2
            && matches!(rule.grid_kind(), GridKind::Box | GridKind::Torus)
            && rule.grid_size()[0] >= Some(LEAST_WIDTH);
        if let Some(few) = few.filter(|_| has_plain_rows && self == Self::default()) {
            return step_in_rows(cells, rule, few, options, control);
        }
        let mut stepper = self.build(&Universe::new(cells, rule.clone()), options)?;
        if stepper.advance(generations, control)? != *generations {
            return Err(super::replay::stopped());
        }
        Bitmap::of(&*stepper, area, options.memory.less(stepper.bytes_held()))
    }
}

fn step_in_rows(
    mut cells: Bitmap,
    rule: &Rule,
    generations: u64,
    options: &Options,
    control: &Control,
) -> Result<Bitmap> {
    options.simd.require()?;
    let [width, height, _] = cells.area().size().map(|side| side as usize);
    let pitch = (width / 64 + 1).next_multiple_of(8) + 2;
    options
        .memory
        .check((cells.as_bytes().len() + 8 * pitch * (height + 2)) as u128, "the grid")?;
    let mut grid = Grid { words: zeroed(pitch * (height + 2))?, pitch, width, height };
    let mut circuits = CompiledRule::new(&rule.phases(&Count::ZERO), options.simd);
    for _ in 0..generations {
        if control.should_stop() {
            return Err(super::replay::stopped());
        }
        grid.fill(cells.as_bytes(), rule.grid_kind() == GridKind::Torus);
        kernel::run(
            options.simd,
            Generation { grid: &grid, rule: &circuits, next: cells.as_mut_bytes() },
        );
        circuits.advance_phases(1);
    }
    cells.clear_padding();
    Ok(cells)
}

/// A copy of the cells with a border around them. Each row starts at its second word, and there is
/// a row above the first and one below the last.
struct Grid {
    words: Vec<u64>,
    /// The words from one row to the next.
    pitch: usize,
    width: usize,
    height: usize,
}

impl Grid {
    fn fill(&mut self, bitmap: &[u8], wraps: bool) {
        let Self { ref mut words, pitch, width, height } = *self;
        for (row, bytes) in
            words.chunks_exact_mut(pitch).skip(1).zip(bitmap.chunks_exact(width.div_ceil(8)))
        {
            bytemuck::cast_slice_mut(&mut row[1..])[..bytes.len()].copy_from_slice(bytes);
            let wrapped = |x: usize| u64::from(wraps && bytes[x / 8] >> (x % 8) & 1 == 1);
            let (end, bit) = (&mut row[1 + width / 64], width % 64);
            *end = *end & !(u64::MAX << bit) | wrapped(0) << bit;
            row[0] = wrapped(width - 1) << 63;
        }
        if wraps {
            words.copy_within(height * pitch..(height + 1) * pitch, 0);
            words.copy_within(pitch..2 * pitch, (height + 1) * pitch);
        }
    }
}

struct Generation<'a> {
    grid: &'a Grid,
    rule: &'a CompiledRule,
    next: &'a mut [u8],
}

impl VectorKernel for Generation<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        self.run_in::<V::Part>();
    }
}

impl Generation<'_> {
    #[inline(always)]
    fn run_in<P: Vector>(self) {
        let Grid { ref words, pitch, width, height } = *self.grid;
        let (row_bytes, mut scratch) = (width.div_ceil(8), Vec::new());
        let (mut columns, mut next) = ([[P::zeroed(); BATCH + 2]; 3], [P::zeroed(); BATCH]);
        for top in (0..height).step_by(BATCH) {
            let rows = BATCH.min(height - top);
            for x in (0..width.div_ceil(64)).step_by(P::LANES) {
                for y in 0..rows + 2 {
                    let row = &words[(top + y) * pitch + x..];
                    let (before, cells, after) =
                        (P::read(row), P::read(&row[1..]), P::read(&row[2..]));
                    columns[0][y] = cells.shl(1).or(before.shr(63));
                    columns[1][y] = cells;
                    columns[2][y] = cells.shr(1).or(after.shl(63));
                }
                self.rule.circuit(0).walk(
                    [&columns[0], &columns[1], &columns[2]],
                    &mut next,
                    &mut scratch,
                );
                let length = size_of::<P>().min(row_bytes - 8 * x);
                for (y, cells) in next[..rows].iter().enumerate() {
                    self.next[(top + y) * row_bytes + 8 * x..][..length]
                        .copy_from_slice(&bytemuck::bytes_of(cells)[..length]);
                }
            }
        }
    }
}
