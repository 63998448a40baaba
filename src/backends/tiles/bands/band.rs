//! One band of rows, and the pass that takes it through many generations in place.
//!
//! The unit of work is a *sweep*. It goes across six adjacent rows, and writes the next generation
//! of the middle four over the top four. The rows thus move up by one slot, onto data that is no
//! longer needed.
//!
//! The rows that a sweep has written, with the two above them, are the input for a sweep of the
//! following generation, two slots higher. This shows the generation that each slot holds:
//!
//! ```text
//! slot    at first    after one sweep    after two
//!  0      g + 1       g + 1  \           g + 2
//!  1      g + 1       g + 1  |           g + 2
//!  2      g  \        g + 1  | read by   g + 2
//!  3      g  | read   g + 1  | the       g + 2
//!  4      g  | by     g + 1  | second    g + 1
//!  5      g  | the    g + 1  /           g + 1
//!  6      g  | first  g                  g
//!  7      g  /        g                  g
//! ```
//!
//! A *front* is one such sweep for each generation of the pass. The next front starts four slots
//! lower. So the rows in use stay in the cache, and each row is read from memory once.
//!
//! Each generation uses up one row of the halo at each end, and moves the other rows up by one
//! slot. The slots form a ring buffer, so the rows never have to be moved back.

use std::cell::Cell;
use std::ops::Range;

use super::row::{RowShape, add_word_at};
use super::sweep::{Row, SWEEP, sweep};
use crate::backends::tiles::shifted;
use crate::common::memory::zeroed;
use crate::kernel::{self, CompiledRule, Lanes, Vector, VectorKernel, prefetch};
use crate::{Area, Cells, Result};

/// The positions of the slots of a ring buffer of rows. All its fields count vectors.
#[derive(Clone, Copy)]
pub struct RingBuffer {
    pub pitch: usize,
    len: usize,
    /// Where slot 0 starts.
    origin: usize,
}

impl RingBuffer {
    /// The distance between rows of `vectors` vectors. A sweep needs one spare vector in each row.
    /// Long rows are also an odd number of cache lines apart, so that they do not compete for the
    /// same cache sets.
    pub fn pitch_for(vectors: u64) -> u64 {
        if vectors < 32 { vectors + 1 } else { (vectors + 1) | 1 }
    }

    #[inline(always)]
    pub fn start_of(&self, slot: usize) -> usize {
        (self.origin + slot * self.pitch) % self.len
    }

    #[inline(always)]
    pub fn below(&self, start: usize) -> usize {
        if start + self.pitch == self.len { 0 } else { start + self.pitch }
    }

    #[inline(always)]
    pub fn above(&self, start: usize) -> usize {
        (if start == 0 { self.len } else { start }) - self.pitch
    }

    fn moved_up(self, slots: usize) -> Self {
        Self { origin: (self.origin + self.len - slots * self.pitch) % self.len, ..self }
    }
}

pub struct Band {
    /// Which rows of the grid these are, counted from its top.
    pub ys: Range<usize>,
    rows: Vec<Lanes>,
    /// Slot 0 is the band's first row.
    ring: RingBuffer,
}

impl Band {
    /// The slots that a band needs beyond its own rows.
    pub fn spare_slots(longest_pass: u64) -> u64 {
        2 * longest_pass + SWEEP as u64
    }

    pub fn load(
        cells: &dyn Cells,
        grid: Area,
        ys: Range<usize>,
        shape: &RowShape,
        longest_pass: usize,
    ) -> Result<Self> {
        let pitch = RingBuffer::pitch_for(shape.vectors as u64) as usize;
        let len = (ys.len() + Self::spare_slots(longest_pass as u64) as usize) * pitch;
        let mut rows = zeroed::<Lanes>(len)?;
        let corner = grid.min().plus(crate::Cell::new(0, ys.start as i64));
        let area = Area::new(corner, (grid.max().x, corner.y + ys.len() as i64 - 1));

        // The rows are first filled in plain order, and then interleaved one at a time.
        cells.blocks(area, &mut |block| {
            let offset = block.corner().minus(corner);
            for (y, &word) in (offset.y..).zip(block.rows()) {
                if (0..ys.len() as i64).contains(&y) {
                    let plain = bytemuck::cast_slice_mut(&mut rows[y as usize * pitch..][..pitch]);
                    add_word_at(plain, offset.x.max(0) as usize, shifted(word, offset.x.min(0)));
                }
            }
            Ok(())
        })?;
        let mut plain = zeroed::<Lanes>(pitch)?;
        for row in rows.chunks_exact_mut(pitch).take(ys.len()) {
            plain.copy_from_slice(row);
            shape.interleave(bytemuck::cast_slice(&plain), row);
            if let Some(seam) = &shape.seam {
                seam.write_ghosts::<u64>(
                    Cell::from_mut(bytemuck::cast_slice_mut(row)).as_slice_of_cells(),
                );
            }
        }
        Ok(Self { ys, rows, ring: RingBuffer { pitch, len, origin: 0 } })
    }

    /// Row `y` of the grid.
    pub fn row(&self, y: usize) -> &[Lanes] {
        &self.rows[self.ring.start_of(y - self.ys.start)..][..self.ring.pitch]
    }

    /// Takes n generations, given a `halo` of 2n rows: the n above the band, and then the n below
    /// it. `dead_below` is the grid's height if its edges are dead. If `populations` is not empty,
    /// the band's population after each generation is added to it.
    pub fn pass(
        &mut self,
        halo: &[Lanes],
        shape: &RowShape,
        dead_below: Option<usize>,
        rule: &CompiledRule,
        populations: &mut [u64],
    ) {
        let (pitch, height) = (self.ring.pitch, self.ys.len());
        let generations = halo.len() / pitch / 2;
        self.ring = self.ring.moved_up(generations);
        let slots = (0..generations).chain(generations + height..);
        for (slot, row) in slots.zip(halo.chunks_exact(pitch)) {
            self.rows[self.ring.start_of(slot)..][..pitch].copy_from_slice(row);
        }
        let top = self.ys.start as isize;
        let dead_rows = dead_below.map(|below| [-1 - top, below as isize - top]);
        let (rows, ring) = (&mut self.rows[..], self.ring);
        kernel::run(
            rule.simd,
            Wavefront { rows, ring, shape, rule, height, generations, dead_rows, populations },
        );
    }
}

/// One pass over a band.
struct Wavefront<'a> {
    rows: &'a mut [Lanes],
    /// Slot 0 is the first row of the upper halo.
    ring: RingBuffer,
    shape: &'a RowShape,
    rule: &'a CompiledRule,
    /// The number of rows in the band, without its halo.
    height: usize,
    generations: usize,
    /// The rows just outside dead edges, counted from the band's first.
    dead_rows: Option<[isize; 2]>,
    populations: &'a mut [u64],
}

impl VectorKernel for Wavefront<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        match V::Part::HAS_MANY_REGISTERS {
            true => self.run_in::<V, V::Part, SWEEP>(),
            false => self.run_in::<V, V::Part, { SWEEP / 2 }>(),
        }
    }
}

impl Wavefront<'_> {
    /// Works on a part `P` of each vector, and on `ROWS` rows of a sweep, at a time.
    #[inline(always)]
    fn run_in<V: Vector, P: Vector, const ROWS: usize>(self) {
        let Self { ring, shape, generations, .. } = self;
        let parts = Cell::from_mut(bytemuck::cast_slice_mut(self.rows)).as_slice_of_cells();
        let vectors = shape.vectors;
        let row_at = |start: usize| &parts[start * P::IN_LANES..][..(vectors + 1) * P::IN_LANES];
        let mut buffers = Default::default();
        // Each sweep prefetches part of the rows that the next front will be the first to read.
        let prefetches = (SWEEP * ring.pitch).div_ceil(generations);

        // The first and last sweeps of a generation overshoot, into slots that are spare or used
        // up.
        for front in (0..self.height + 2 * generations - 2).step_by(SWEEP) {
            let mut top = ring.start_of(front);
            let mut rows: [Row<P>; SWEEP + 2] = [&[]; _];
            let mut start = top;
            for row in &mut rows {
                *row = row_at(start);
                start = ring.below(start);
            }
            let mut ahead = parts[start * P::IN_LANES..].iter().step_by(P::IN_LANES);

            for generation in 0..generations.min((front + SWEEP) / 2) {
                ahead.by_ref().take(prefetches).for_each(prefetch);
                sweep::<V, P, ROWS>(rows, vectors, self.rule.circuit(generation), &mut buffers);
                if let Some(seam) = &shape.seam {
                    for row in &rows[..SWEEP] {
                        seam.write_ghosts(row);
                    }
                }
                let first_written = (front + 1).wrapping_sub(generation + generations);
                if let Some(population) = self.populations.get_mut(generation) {
                    for (y, row) in rows[..SWEEP].iter().enumerate() {
                        if first_written.wrapping_add(y) < self.height {
                            *population += shape.population(row);
                        }
                    }
                }
                if let Some(dead_rows) = self.dead_rows {
                    for dead in dead_rows {
                        for (y, row) in rows[..SWEEP].iter().enumerate() {
                            if first_written.wrapping_add(y) == dead as usize {
                                row.iter().for_each(|part| part.set(P::zeroed()));
                            }
                        }
                    }
                }
                let second = ring.above(top);
                top = ring.above(second);
                let [a, b, c, d, ..] = rows;
                rows = [row_at(top), row_at(second), a, b, c, d];
            }
        }
    }
}
