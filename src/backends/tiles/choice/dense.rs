//! Which of the two dense layouts suits a grid.

use crate::backends::tiles::Layout;
use crate::backends::tiles::bands::{Bands, Plan};
use crate::backends::tiles::columns::{Columns, Shape};
use crate::kernel::CompiledRule;
use crate::{Cells, MemoryLimit, Result, Topology};

#[derive(Clone, Copy)]
enum Kind {
    Columns(Shape),
    Bands,
}

/// A dense layout for the grid at hand, and what it would cost.
#[derive(Clone, Copy)]
pub struct Dense {
    layout: Kind,
    pub bytes: u128,
    /// The nanoseconds for a generation on one thread.
    pub pace: f64,
    pub threads: usize,
}

impl Dense {
    /// The fastest one that fits `memory`, or else the smallest.
    pub fn best(topology: &Topology, rule: &CompiledRule, memory: MemoryLimit) -> Self {
        let (shape, vector_time) = (Columns::best_shape(topology, rule.simd), rule.vector_time);
        let (layout, pace) = (Kind::Columns(shape), Columns::pace(&shape, vector_time));
        let threads = Columns::threads_for(pace);
        let columns = Self { layout, bytes: Columns::bytes(&shape, threads), pace, threads };
        if !Bands::can_hold(topology) {
            return columns;
        }
        let plan = Plan::new(topology);
        let (pace, threads) = (plan.pace(rule), plan.threads());
        let bands = Self { layout: Kind::Bands, bytes: plan.bytes(), pace, threads };
        let fits = columns.bytes.max(bands.bytes) <= memory.bytes().into();
        // Columns go through the memory in every generation, and all threads share its bandwidth.
        const BYTES_PER_NANOSECOND: f64 = 20.0;
        let waiting =
            if shape.is_in_place { shape.bytes() as f64 / BYTES_PER_NANOSECOND } else { 0.0 };
        let are_columns_better = match fits {
            true => columns.wall_time(1).max(waiting) <= bands.wall_time(plan.longest_pass),
            false => columns.bytes <= bands.bytes,
        };
        if are_columns_better { columns } else { bands }
    }

    pub fn build(
        &self,
        cells: &dyn Cells,
        topology: &Topology,
        rule: &CompiledRule,
        memory: MemoryLimit,
    ) -> Result<Box<dyn Layout>> {
        Ok(match self.layout {
            Kind::Columns(shape) => Box::new(Columns::new(cells, shape, rule, memory)?),
            Kind::Bands => Box::new(Bands::new(cells, topology, rule, memory)?),
        })
    }

    /// What tells one from another, for a test that looks for the sizes at which they change.
    #[cfg(test)]
    pub fn describe(&self) -> String {
        match self.layout {
            Kind::Columns(it) => {
                format!("columns {} {} {}", self.threads, it.is_transposed, it.is_in_place)
            }
            Kind::Bands => format!("bands {}", self.threads),
        }
    }

    /// The nanoseconds for a generation on all threads, if they meet once in `pass` generations.
    fn wall_time(&self, pass: u64) -> f64 {
        const EFFICIENCY: f64 = 0.7;
        const MEETING_TIME: f64 = 5e3;
        let helpers = (self.threads - 1) as f64;
        self.pace / (1.0 + EFFICIENCY * helpers) + MEETING_TIME * helpers.sqrt() / pass as f64
    }
}
