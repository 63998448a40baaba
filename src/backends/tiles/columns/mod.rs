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
//! **Threads take [`shares`]** of that loop, if the grid is large enough.
//!
//! Nothing is prepared for a call, so a call of one generation is almost as fast as a long one.

mod convert;
mod ghosts;
pub mod replay;
mod shape;
mod shares;

use super::{Layout, STRIDE_TIME};
use crate::common::memory::resize;
use crate::kernel::{CompiledRule, Lanes, Vector, VectorKernel};
use crate::{Cells, MemoryLimit, Result, Simd, Topology, kernel};
use ghosts::Ghosts;
pub use shape::Shape;
use shares::{Shares, spare_bytes};

pub struct Columns {
    shape: Shape,
    ghosts: Ghosts,
    /// The current generation, and space for all or part of the next.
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
        let vector_time = match shape.bytes() >> 10 {
            _ if shape.is_in_place => vector_time + 2.5,
            // Beyond the second-level cache, AVX-512 waits for the third.
            256.. => vector_time.max(3.3),
            _ => vector_time,
        };
        let vectors = columns * pitch * shape.lanes as f64 / 8.0;
        vectors * vector_time + Ghosts::time(shape) + 10.0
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

    pub fn bytes(shape: &Shape, threads: usize) -> u128 {
        shape.bytes()
            + spare_bytes(shape, threads)
            + convert::stripe_bytes(shape)
            + Ghosts::bytes(shape)
    }

    pub fn new(
        cells: &dyn Cells,
        shape: Shape,
        rule: &CompiledRule,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let threads = Self::threads_for(Self::pace(&shape, rule.vector_time));
        Self::on_threads(cells, shape, rule, threads, memory)
    }

    fn on_threads(
        cells: &dyn Cells,
        shape: Shape,
        rule: &CompiledRule,
        threads: usize,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let rule = rule.reoriented(shape.orientation());
        let pace = Self::pace(&shape, rule.vector_time);
        memory.check(Self::bytes(&shape, threads), "the grid")?;
        let grid = convert::load(cells, &shape)?;
        let mut next = Vec::new();
        resize(
            &mut next,
            (spare_bytes(&shape, threads) as usize).div_ceil(size_of::<Lanes>()),
            Lanes::default(),
        )?;
        Ok(Self {
            shape,
            ghosts: Ghosts::new(&shape)?,
            grids: [grid, next],
            rule,
            threads,
            pace,
            work: 0.0,
            longest_stride: (STRIDE_TIME / pace) as u64 / 4 * 4 + 4,
        })
    }

    /// Steps in `threads` shares, however small the grid is.
    #[cfg(test)]
    pub fn in_shares(mut self, threads: usize, is_in_place: bool) -> Self {
        (self.threads, self.shape.is_in_place) = (threads, is_in_place);
        let bytes = spare_bytes(&self.shape, threads) as usize;
        self.grids[1] = vec![Lanes::default(); bytes.div_ceil(size_of::<Lanes>())];
        self
    }

    /// Takes one generation in [`Shares`].
    fn step_in_shares(&mut self) {
        let Self { shape, ghosts, grids: [grid, spare], rule, threads, .. } = self;
        kernel::run(rule.simd, FillGhosts(ghosts, grid));
        let shares = Shares { shape, rule, threads: *threads };
        if shape.is_in_place {
            shares.step_in_place(bytemuck::cast_slice_mut(grid), bytemuck::cast_slice_mut(spare));
        } else {
            shares.step_into(bytemuck::cast_slice(grid), bytemuck::cast_slice_mut(spare));
            std::mem::swap(grid, spare);
        }
    }
}

impl Layout for Columns {
    fn stride(&mut self, most: u64) -> Result<u64> {
        let mut generations = 1;
        if self.uses_threads() {
            self.step_in_shares();
        } else {
            generations = most.min(self.longest_stride);
            kernel::run(self.rule.simd, Generations(self, generations));
            if generations % 2 == 1 {
                self.grids.reverse();
            }
        }
        self.rule.advance_phases(generations);
        self.work += generations as f64 * self.pace;
        Ok(generations)
    }

    fn work(&self) -> f64 {
        self.work
    }

    fn uses_threads(&self) -> bool {
        self.threads > 1 || self.shape.is_in_place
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

/// Generations on one thread. They go back and forth between the two copies of the grid.
struct Generations<'a>(&'a mut Columns, u64);

impl VectorKernel for Generations<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(Columns { shape, ghosts, grids, rule, .. }, generations) = self;
        let [mut from, mut to] =
            grids.each_mut().map(|grid| bytemuck::cast_slice_mut::<_, V::Part>(grid));
        let (pitch, mut scratch) = (shape.pitch(), Vec::new());
        for generation in 0..generations as usize {
            ghosts.fill(from);
            let circuit = rule.circuit(generation);
            let next = &mut to[pitch + 1..][..shape.span().next_multiple_of(circuit.batch())];
            circuit.walk([from, &from[pitch..], &from[2 * pitch..]], next, &mut scratch);
            std::mem::swap(&mut from, &mut to);
        }
    }
}
