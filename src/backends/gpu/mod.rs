//! `gpu`: a box or a torus on a graphics adapter, at one bit for each cell.
//!
//! The cells stay on the device, and a *pass* over them takes either [`HALO`] generations or one.
//! `step.wgsl` explains the shader, and [`piece`] how a large grid is split. `docs/gpu.md` is the
//! guide for users.

mod context;
mod piece;
mod shader;
mod strips;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::{Backend, Options, Storage};
use crate::common::capabilities::Capabilities;
use crate::life::{Edge, Transition, summary_in_slices};
use crate::{
    Area, Cells, Control, Count, Density, Error, Result, Rule, Stepper, Summary, Universe, Visit,
    advance_by_strides,
};
pub use context::device;
use context::{Context, SharedContext};
use piece::{COUNTER_BYTES, Piece, Plan, TRANSFER_BYTES};
use shader::{Kernel, dispatch};
use strips::{HALO, STRIP_BYTES};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gpu.md")]
struct Manual;

static CONTEXT: LazyLock<SharedContext> = LazyLock::new(SharedContext::default);

pub(super) struct Gpu {
    context: Arc<Context>,
    plan: Plan,
    /// The pieces of the grid, in reading order.
    pieces: Vec<Piece>,
    /// For each piece, the bindings that read its first buffer and those that read its second.
    bindings: Vec<[wgpu::BindGroup; 2]>,
    /// Which of each piece's two buffers holds the current generation.
    side: usize,
    /// The transitions of the next generation and of the one after it.
    phases: [Transition; 2],
    is_box: bool,
    /// The number of passes in a stride. It adapts to the speed of the device.
    batch: u64,
    /// The number of strides so far.
    strides: u64,
}

pub(super) const BACKEND: Backend = Backend {
    name: "gpu",
    description: "a bit a cell, in a compute shader",
    capabilities: Capabilities { find_device: Some(device), ..Capabilities::PLAIN },
    storage: Storage::EveryCell,
    can_run: Gpu::can_run,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Gpu::new(&*universe.cells, &universe.rule, &universe.generation, options)?))
}

impl Gpu {
    pub fn can_run(rule: &Rule) -> bool {
        Self::check_rule(rule).is_ok() && CONTEXT.get().is_ok()
    }

    /// Refuses what no adapter can run, without starting a driver.
    pub fn check_rule(rule: &Rule) -> Result<()> {
        let topology = rule.topology();
        let only = if rule.dimensions() != 2 {
            "in 2D"
        } else if !topology.is_finite() || !matches!(topology.edge(), Edge::Dead | Edge::Torus) {
            "on a finite box or a plain torus, such as :P100,100 or :T4096,4096"
        } else if !rule.phases(&Count::ZERO).iter().all(Transition::is_totalistic) {
            "rules that count their neighbours"
        } else {
            return Ok(());
        };
        Err(Error::unsupported(format!("gpu cannot run {rule}: it runs only {only}; try tiles")))
    }

    pub fn new(
        cells: &dyn Cells,
        rule: &Rule,
        generation: &Count,
        options: &Options,
    ) -> Result<Self> {
        Self::check_rule(rule)?;
        Self::on(CONTEXT.get()?, cells, rule, generation, options)
    }

    fn on(
        context: Arc<Context>,
        cells: &dyn Cells,
        rule: &Rule,
        generation: &Count,
        options: &Options,
    ) -> Result<Self> {
        let grid = rule.topology().area();
        let plan = Plan::new(grid, context.device.limits().max_storage_buffer_binding_size);
        // wgpu cannot say how much memory a device has, and on many it is the host's own.
        let memory = options.memory.less(cells.bytes_held());
        let plan = plan.with_threads(memory);
        memory.check(plan.bytes(), "the grid")?;
        let pieces = plan.pieces().map(|area| Piece::new(&context, area, plan.ghost_rows()));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let mut bindings = Vec::new();
        for row in pieces.chunks(plan.columns()) {
            for (column, piece) in row.iter().enumerate() {
                let beside = [row.len() - 1, 1].map(|east| &row[(column + east) % row.len()]);
                bindings.push(piece.bind(&context, beside, grid)?);
                piece.upload(&context, cells, plan.transfers_at_once)?;
            }
        }
        let (phases, is_box) = (rule.phases(generation), rule.topology().edge() == Edge::Dead);
        Ok(Self { context, plan, pieces, bindings, side: 0, phases, is_box, batch: 1, strides: 0 })
    }

    /// Takes from 1 to `most` generations, and returns how many. It returns soon enough for a stop
    /// to feel immediate.
    pub fn stride(&mut self, most: u64) -> Result<u64> {
        /// Batches grow until they take this long, because the GPU idles for some tens of
        /// microseconds between two of them.
        const SHORT_BATCH: Duration = Duration::from_millis(20);
        const MAX_PASSES: u64 = 1024;
        /// No region ever sleeps, so it checks whether every cell has died: after this many
        /// strides, and then whenever the number has doubled.
        const FIRST_EMPTY_CHECK: u64 = 8;
        self.strides += 1;
        if self.strides >= FIRST_EMPTY_CHECK
            && self.strides.is_power_of_two()
            && self.population()? == 0
        {
            return Ok(most);
        }
        let depth = if most >= HALO { HALO } else { 1 };
        let passes = self.batch.min(most / depth);
        let generations = self.phases.iter().cycle().take(depth as usize).cloned().collect();
        let step = self.context.pipeline(Kernel::Step { generations, is_box: self.is_box })?;
        // A batch repeats one shader. If the rule alternates, a shader of one generation cannot be
        // repeated.
        let passes = if depth == 1 && self.phases[0] != self.phases[1] { 1 } else { passes };

        let start = Instant::now();
        self.take_passes(&step, passes)?;
        self.phases.rotate_left((passes * depth % 2) as usize);
        if start.elapsed() > 4 * SHORT_BATCH {
            self.batch = self.batch.div_ceil(2);
        } else if start.elapsed() < SHORT_BATCH && passes == self.batch {
            self.batch = MAX_PASSES.min(2 * self.batch);
        }
        Ok(passes * depth)
    }

    fn take_passes(&mut self, step: &wgpu::ComputePipeline, passes: u64) -> Result<()> {
        // A box has no cells beyond the ends of its rows, unless the rows are cut into pieces.
        let has_seams = !self.is_box || self.plan.columns() > 1;
        let seams = has_seams.then(|| self.context.pipeline(Kernel::Seams)).transpose()?;
        // Several pieces must keep in step, so they take one pass at a time. A single piece is sent
        // 64 passes at once, which the device runs while the next are recorded.
        let at_once = if self.pieces.len() == 1 { 64 } else { 1 };
        for first in (0..passes).step_by(at_once as usize) {
            let sides =
                (first..passes.min(first + at_once)).map(|pass| (self.side + pass as usize) % 2);
            self.exchange_ghost_rows((self.side + first as usize) % 2)?;
            for (piece, bindings) in self.pieces.iter().zip(&self.bindings) {
                self.context.submit(|encoder| {
                    let mut compute = encoder.begin_compute_pass(&Default::default());
                    for side in sides.clone() {
                        compute.set_bind_group(0, &bindings[side], &[]);
                        if let Some(seams) = &seams {
                            dispatch(&mut compute, seams, piece.row_workgroups());
                        }
                        dispatch(&mut compute, step, piece.band_workgroups());
                    }
                })?;
            }
        }
        self.side = (self.side + passes as usize) % 2;
        self.context.wait()
    }

    fn exchange_ghost_rows(&self, side: usize) -> Result<()> {
        if self.plan.ghost_rows() == 0 {
            return Ok(());
        }
        let below = self.pieces.iter().cycle().skip(self.plan.columns());
        self.context.submit(|encoder| {
            for (piece, below) in self.pieces.iter().zip(below) {
                piece.exchange_ghost_rows(below, side, encoder);
            }
        })
    }
}

impl Stepper for Gpu {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        advance_by_strides(generations, control, |most| self.stride(most))
    }
}

impl Cells for Gpu {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        (self.pieces.iter())
            .try_for_each(|piece| piece.download(&self.context, self.side, area, visit))
    }

    fn population(&self) -> Result<Count> {
        let count = self.context.pipeline(Kernel::Count)?;
        let mut population = 0;
        for (piece, bindings) in self.pieces.iter().zip(&self.bindings) {
            // One submission, so that two threads that count at once cannot mix their counters.
            let counters: Vec<u32> = self.context.read(COUNTER_BYTES, |encoder, target| {
                encoder.clear_buffer(&piece.counters, 0, None);
                let mut compute = encoder.begin_compute_pass(&Default::default());
                compute.set_bind_group(0, &bindings[self.side], &[]);
                dispatch(&mut compute, &count, piece.band_workgroups());
                drop(compute);
                encoder.copy_buffer_to_buffer(&piece.counters, 0, target, 0, COUNTER_BYTES);
            })?;
            population += counters.into_iter().map(u64::from).sum::<u64>();
        }
        Ok(population.into())
    }

    fn summary(&self) -> Result<Summary> {
        summary_in_slices(self, self.plan.grid, self.plan.transfers_at_once)
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        /// Bringing a word from the device costs as much as reading this many on the host.
        const TRANSFER: u64 = 4;
        let mut density = Density::new(area, scale)?;
        let Some(area) = density.area().intersection(self.plan.grid) else { return Ok(density) };
        let sample = Density::sample(area, 64, density.budget() / TRANSFER);
        let binding = self.context.device.limits().max_storage_buffer_binding_size;
        let at_once = (binding.min(TRANSFER_BYTES) / (2 * STRIP_BYTES)) as usize;
        for piece in &self.pieces {
            let Some(part) = area.intersection(piece.area) else { continue };
            let mut picks: (Vec<Area>, Vec<f64>) = Default::default();
            sample.for_each(part, 0, |run, weight| picks.extend([(run, weight)]));
            for (runs, weights) in picks.0.chunks(at_once).zip(picks.1.chunks(at_once)) {
                let words = piece.gather(&self.context, self.side, runs)?;
                for ((run, word), &weight) in runs.iter().zip(words).zip(weights) {
                    density.add_word(run.min(), word, weight);
                }
            }
        }
        Ok(density)
    }

    fn bytes_held(&self) -> u64 {
        self.plan.bytes() as u64
    }
}
