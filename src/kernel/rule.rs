//! Chooses the circuit for a 2D rule, and runs kernels with that circuit and an instruction set.

use super::circuit::{Circuit, General, Life, Totalistic};
use super::{Simd, Vector, VectorKernel, run};
use crate::life::{Count, Rule, Transition};

/// A kernel that is written once, and compiled for every instruction set and every circuit.
pub trait RuleKernel {
    /// Runs the kernel. Its generation `g` must use the circuit `phases[g % 2]`.
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]);
}

/// A 2D rule made ready for one instruction set.
pub struct CompiledRule {
    simd: Simd,
    circuits: Circuits,
    alternates: bool,
}

/// The circuits for the next generation and for the one after it.
enum Circuits {
    Life,
    Moore([Totalistic<true>; 2]),
    FewerNeighbours([Totalistic<false>; 2]),
    General([General; 2]),
}

impl CompiledRule {
    pub fn new(phases: &[Transition; 2], simd: Simd) -> Self {
        let circuits = if *phases == Rule::life().phases(&Count::ZERO) {
            Circuits::Life
        } else if let [Some(first), Some(second)] = phases.each_ref().map(Totalistic::new) {
            Circuits::Moore([first, second])
        } else if let [Some(first), Some(second)] = phases.each_ref().map(Totalistic::new) {
            Circuits::FewerNeighbours([first, second])
        } else {
            Circuits::General(phases.each_ref().map(General::new))
        };
        Self { simd, circuits, alternates: phases[0] != phases[1] }
    }

    /// Whether odd and even generations differ, as they do for most rules with birth on 0.
    pub fn alternates(&self) -> bool {
        self.alternates
    }

    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Roughly how many nanoseconds it takes to step one vector by one generation.
    pub fn vector_time(&self) -> f64 {
        let circuit = match self.circuits {
            Circuits::Life => 1.0,
            Circuits::Moore(_) | Circuits::FewerNeighbours(_) => 2.0,
            Circuits::General(_) => 6.0,
        };
        circuit * 14.0 / self.simd.lanes() as f64
    }

    pub const COMPILING_TIME: f64 = 0.0;

    pub fn estimate_vector_time(phases: &[Transition; 2], simd: Simd) -> f64 {
        Self::new(phases, simd).vector_time()
    }

    /// Records that the cells have taken `generations` steps. After an odd number, the two phases
    /// swap.
    pub fn advance_phases(&mut self, generations: u64) {
        match &mut self.circuits {
            _ if generations.is_multiple_of(2) => {}
            Circuits::Life => {}
            Circuits::Moore(phases) => phases.reverse(),
            Circuits::FewerNeighbours(phases) => phases.reverse(),
            Circuits::General(phases) => phases.reverse(),
        }
    }

    pub fn run(&self, kernel: impl RuleKernel) {
        match &self.circuits {
            Circuits::Life => run(self.simd, WithPhases(kernel, [Life; 2])),
            Circuits::Moore(phases) => run(self.simd, WithPhases(kernel, *phases)),
            Circuits::FewerNeighbours(phases) => run(self.simd, WithPhases(kernel, *phases)),
            Circuits::General(phases) => run(self.simd, WithPhases(kernel, phases.each_ref())),
        }
    }
}

struct WithPhases<J, C>(J, [C; 2]);

impl<J: RuleKernel, C: Circuit> VectorKernel for WithPhases<J, C> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        self.0.run::<V, C>(self.1);
    }
}
