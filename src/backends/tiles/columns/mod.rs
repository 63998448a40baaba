//! The layout for a busy grid that is small, thin or twisted: every cell is stepped, one generation
//! at a time.
//!
//! # The plain algorithm
//!
//! Keep the cells in an array with a ring of *ghosts* around it. For each generation, copy into
//! each ghost the cell that is seen there, and write the next state of every cell to a second
//! array.
//!
//! # The optimisations
//!
//! **Each element of the array is a register**, which holds one cell from each of up to 512 patches
//! of the grid. The neighbours of all those cells are the eight elements around it, so stepping
//! needs no shifts. [`shape`] has a drawing. Only the [`ghosts`] move bits, and only they know the
//! kind of edge.
//!
//! **A generation is one loop.** The columns lie end to end, so the loop runs on from each into the
//! next, and computes garbage for the ghosts between them. It adds up each line of three cells
//! once, and uses that sum for three rows.
//!
//! Nothing is prepared for a call, so a call of one generation is almost as fast as a long one.

mod convert;
mod ghosts;
mod shape;

use rayon::prelude::*;

use super::{Layout, Options, STRIDE_TIME};
use crate::common::memory::zeroed;
use crate::kernel::{Circuit, CompiledRule, Lanes, Line, Lines, RuleKernel, Vector, VectorKernel};
use crate::life::Transition;
use crate::{Cells, Result, Simd, Topology, kernel};
use ghosts::Ghosts;
use shape::LARGEST_BATCH;
pub use shape::Shape;

pub struct Columns {
    shape: Shape,
    ghosts: Ghosts,
    /// The current generation, and space for the next.
    grids: [Vec<Lanes>; 2],
    rule: CompiledRule,
    threads: usize,
    /// The estimated nanoseconds for a generation, and for all so far.
    pace: f64,
    work: f64,
    longest_stride: u64,
}

impl Columns {
    /// The faster of the two ways to store a finite 2D grid.
    pub fn best_shape(topology: &Topology, simd: Simd) -> Shape {
        let [upright, transposed] = [false, true].map(|it| Shape::new(topology, it, simd.lanes()));
        let pace = |shape| Self::pace(shape, 4.0);
        if pace(&transposed) < 0.95 * pace(&upright) { transposed } else { upright }
    }

    /// The estimated nanoseconds for a generation on one thread, if a vector takes `vector_time`.
    pub fn pace(shape: &Shape, vector_time: f64) -> f64 {
        let (columns, pitch) = (shape.columns as f64, shape.pitch() as f64);
        let moves: f64 = Ghosts::count_moves(shape).map(|count| count as f64).iter().sum();
        // Both copies go through the caches in each generation.
        let least_vector_time = match shape.bytes() >> 10 {
            ..256 => 0.0,
            256..8192 => 4.0,
            _ => 12.0,
        };
        let vectors = columns * pitch * shape.lanes as f64 / 8.0;
        vectors * vector_time.max(least_vector_time) + 3.0 * columns + pitch + moves + 10.0
    }

    /// The number of threads that are worth using, if they must meet after every `pace`
    /// nanoseconds of work.
    pub fn threads_for(pace: f64) -> usize {
        const LEAST_SHARE: f64 = 10e3;
        match (pace / LEAST_SHARE) as usize {
            ..2 => 1,
            useful => useful.min(rayon::current_num_threads()),
        }
    }

    pub fn bytes(shape: &Shape) -> u128 {
        shape.bytes() + shape.bytes().max(convert::stripe_bytes(shape)) + Ghosts::bytes(shape)
    }

    pub fn new(
        cells: &dyn Cells,
        shape: Shape,
        phases: &[Transition; 2],
        options: &Options,
    ) -> Result<Self> {
        options.memory.check(Self::bytes(&shape), "the grid")?;
        let grid = convert::load(cells, &shape)?;
        let next = zeroed(grid.len())?;
        let phases = phases.each_ref().map(|phase| phase.reoriented(shape.orientation()));
        let rule = CompiledRule::new(&phases, options.simd);
        let pace = Self::pace(&shape, rule.vector_time());
        Ok(Self {
            shape,
            ghosts: Ghosts::new(&shape)?,
            grids: [grid, next],
            rule,
            threads: Self::threads_for(pace),
            pace,
            work: 0.0,
            longest_stride: (STRIDE_TIME / pace) as u64 / 4 * 4 + 4,
        })
    }

    /// Takes one generation. Each thread steps a range of the registers.
    fn step_in_parallel(&mut self) {
        let (shape, [grid, next]) = (&self.shape, &mut self.grids);
        kernel::run(self.rule.simd(), FillGhosts(&self.ghosts, grid));
        let grid: &[u64] = bytemuck::cast_slice(grid);
        let next: &mut [u64] = bytemuck::cast_slice_mut(next);
        let words = |registers: usize| registers.next_multiple_of(LARGEST_BATCH) * shape.lanes;
        let share = words(shape.span().div_ceil(self.threads));
        let shares = next[shape.word(1, 1, 0)..][..words(shape.span())].par_chunks_mut(share);
        shares.enumerate().for_each(|(index, to)| {
            self.rule.run(Step { shape, work: Work::Share { from: &grid[index * share..], to } });
        });
    }
}

impl Layout for Columns {
    fn stride(&mut self, most: u64) -> Result<u64> {
        let generations = if self.threads > 1 { 1 } else { most.min(self.longest_stride) };
        if self.threads > 1 {
            self.step_in_parallel();
        } else {
            let work = Work::Whole { ghosts: &self.ghosts, grids: &mut self.grids, generations };
            self.rule.run(Step { shape: &self.shape, work });
        }
        if generations % 2 == 1 {
            self.grids.reverse();
        }
        self.rule.advance_phases(generations);
        self.work += generations as f64 * self.pace;
        Ok(generations)
    }

    fn work(&self) -> f64 {
        self.work
    }

    fn uses_threads(&self) -> bool {
        self.threads > 1
    }

    fn stripe_axis(&self) -> usize {
        usize::from(!self.shape.is_transposed)
    }
}

struct FillGhosts<'a>(&'a Ghosts, &'a mut [Lanes]);

impl VectorKernel for FillGhosts<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        self.0.fill::<V::Part>(bytemuck::cast_slice_mut(self.1));
    }
}

struct Step<'a> {
    shape: &'a Shape,
    work: Work<'a>,
}

/// One kernel does both kinds of work, so that each circuit is compiled into it only once.
enum Work<'a> {
    /// Generations of the whole grid, which go back and forth between its two copies.
    Whole { ghosts: &'a Ghosts, grids: &'a mut [Vec<Lanes>; 2], generations: u64 },
    /// One thread's share of a generation, as for [`walk`].
    Share { from: &'a [u64], to: &'a mut [u64] },
}

impl RuleKernel for Step<'_> {
    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]) {
        match C::IS_SHORT {
            true => self.run_in::<V::Part, C, 4>(phases),
            false => self.run_in::<V::Part, C, LARGEST_BATCH>(phases),
        }
    }
}

impl Step<'_> {
    #[inline(always)]
    fn run_in<P: Vector, C: Circuit, const BATCH: usize>(mut self, phases: [C; 2]) {
        let (pitch, span) = (self.shape.pitch(), self.shape.span().next_multiple_of(BATCH));
        let mut scratch = [phases[0].scratch::<P, BATCH>(), phases[1].scratch::<P, BATCH>()];
        let generations = if let Work::Whole { generations, .. } = self.work { generations } else { 1 };
        for phase in (0..generations).map(|generation| generation as usize % 2) {
            let (from, to): (&[P], &mut [P]) = match &mut self.work {
                Work::Whole { ghosts, grids: [even, odd], .. } => {
                    let (from, to) = if phase == 0 { (even, odd) } else { (odd, even) };
                    let from = bytemuck::cast_slice_mut(from);
                    ghosts.fill(from);
                    (from, &mut bytemuck::cast_slice_mut(to)[pitch + 1..][..span])
                }
                Work::Share { from, to } => {
                    (bytemuck::cast_slice(from), bytemuck::cast_slice_mut(to))
                }
            };
            walk::<P, C, BATCH>(from, to, pitch, phases[phase], &mut scratch[phase]);
        }
    }
}

/// Fills `to` with next states. The window for `to[i]` has its top-left corner at `from[i]`.
#[inline(always)]
fn walk<P: Vector, C: Circuit, const BATCH: usize>(
    from: &[P],
    to: &mut [P],
    pitch: usize,
    circuit: C,
    scratch: &mut [P],
) {
    let (left, middle, right) = (from, &from[pitch..], &from[2 * pitch..]);
    let mut behind = [Line::new(left[0], middle[0], right[0]), Line::new(left[1], middle[1], right[1])];
    let [left, middle, right] = [left, middle, right].map(|it| it[2..].as_chunks::<BATCH>().0);
    let batches = to.as_chunks_mut::<BATCH>().0.iter_mut().zip(left).zip(middle).zip(right);
    for (((to, left), middle), right) in batches {
        circuit.apply::<P, BATCH>(
            Lines::Rows,
            #[inline(always)]
            |i| {
                let ([first, second], ahead) = (behind, Line::new(left[i], middle[i], right[i]));
                behind = [second, ahead];
                C::window([first, second, ahead], i)
            },
            #[inline(always)]
            |i, next| to[i] = next,
            scratch,
        );
    }
}
