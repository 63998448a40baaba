//! A 2D rule as circuits, which compute the next state of a whole register of cells at once.
//!
//! B3/S23 has [a circuit of its own](super::life), which is compiled into each kernel. Any other
//! rule gets a [netlist](super::netlist) when it is loaded, which a [`Program`] runs. Either
//! is [proved](super::proof) before it is used.

use std::sync::{Arc, OnceLock};

use super::life::{self, Line};
use super::netlist::for_window;
use super::program::{Address, BATCH, Input, SMALL_BATCH, Shift, Wiring};
use super::proof::proves;
use super::{Program, Simd, Vector, each};
use crate::life::{Count, Orientation, Rule, Transition};

/// The circuit for one generation.
#[derive(Clone)]
pub enum Circuit {
    Life,
    Other(Arc<Programs>),
}

/// One netlist, wired for the two ways in which cells are stored.
pub struct Programs {
    /// A cell's left and right neighbours are in the arrays before and after its own.
    pub for_columns: Program,
    /// They are the bits beside it, and there is only one array.
    pub for_rows: Program,
}

impl Circuit {
    fn compile(transition: &Transition, simd: Simd) -> Self {
        let netlist = for_window(transition);
        // As in `life::next`, mirroring every second window lets two of them share gates.
        let may_mirror = transition.reoriented(Orientation::UPSIDE_DOWN) == *transition;
        let rows = [[0, 1, 2], if may_mirror { [2, 1, 0] } else { [0, 1, 2] }];
        let program = |row: [(usize, Option<Shift>); 3], batch| {
            let inputs_in =
                |index| row.map(|(array, shift)| Input { at: Address { array, index }, shift });
            let inputs = rows.map(|rows| rows.into_iter().flat_map(inputs_in).collect());
            Program::new(netlist.clone(), Wiring { inputs, batch }, simd)
        };
        Self::Other(Arc::new(Programs {
            for_columns: program([(0, None), (1, None), (2, None)], BATCH),
            for_rows: program(
                [(0, Some(Shift::Left)), (0, None), (0, Some(Shift::Right))],
                SMALL_BATCH,
            ),
        }))
    }

    /// The programs of a rule other than B3/S23.
    #[inline(always)]
    pub fn programs(&self) -> &Programs {
        let Self::Other(programs) = self else { unreachable!("B3/S23 needs none") };
        programs
    }

    /// The length of a [walk](Self::walk) must be a multiple of this, which divides [`BATCH`].
    #[inline(always)]
    pub fn batch(&self) -> usize {
        if let Self::Life = self { LIFE_BATCH } else { BATCH }
    }

    /// Fills `to` with next states. `columns` are three columns of cells side by side, and the
    /// window for `to[i]` is their rows `i` to `i + 2`. See [`Program::run`] for `P` and `scratch`.
    #[inline(always)]
    pub fn walk<P: Vector>(&self, columns: [&[P]; 3], to: &mut [P], scratch: &mut Vec<P>) {
        match self {
            Self::Life => walk_life(columns, to),
            Self::Other(programs) => programs.for_columns.run(columns, to, scratch),
        }
    }
}

const LIFE_BATCH: usize = 4;

#[inline(always)]
fn walk_life<P: Vector>(columns @ [left, middle, right]: [&[P]; 3], to: &mut [P]) {
    let mut behind =
        [Line::new(left[0], middle[0], right[0]), Line::new(left[1], middle[1], right[1])];
    let [left, middle, right] = columns.map(|column| column[2..].as_chunks::<LIFE_BATCH>().0);
    let batches = to.as_chunks_mut::<LIFE_BATCH>().0.iter_mut().zip(left).zip(middle).zip(right);
    for (((to, left), middle), right) in batches {
        each::<(), LIFE_BATCH>(
            #[inline(always)]
            |i| {
                let ([first, second], ahead) = (behind, Line::new(left[i], middle[i], right[i]));
                behind = [second, ahead];
                to[i] = life::next([first, second, ahead], i);
            },
        );
    }
}

/// A 2D rule made ready for one instruction set.
#[derive(Clone)]
pub struct CompiledRule {
    pub simd: Simd,
    /// The two phases, as transitions and as circuits.
    transitions: Arc<[Transition; 2]>,
    circuits: [Circuit; 2],
    /// Which of the two comes next.
    phase: usize,
    /// Whether odd and even generations differ, as they do for most rules with birth on 0.
    pub alternates: bool,
    /// Roughly how many nanoseconds it takes to step one vector by one generation.
    pub vector_time: f64,
}

impl CompiledRule {
    /// `phases` are the transitions of the next generation and of the one after it.
    pub fn new(phases: &[Transition; 2], simd: Simd) -> Self {
        const GATE_TIME: f64 = 0.105;
        let is_life = *phases == Rule::life().phases(&Count::ZERO);
        let alternates = phases[0] != phases[1];
        let first = if is_life { Circuit::Life } else { Circuit::compile(&phases[0], simd) };
        let second = if alternates { Circuit::compile(&phases[1], simd) } else { first.clone() };
        let gates = |circuit: &Circuit| match circuit {
            Circuit::Life if simd == Simd::Avx512 => 8.0,
            Circuit::Life => 17.0,
            Circuit::Other(programs) => programs.for_columns.cost(),
        };
        // Most processors run AVX-512's gates at half the rate of narrower ones.
        let registers = 8.0 / simd.lanes().min(4) as f64;
        let vector_time = (gates(&first) + gates(&second)) / 2.0 * registers * GATE_TIME;
        let (transitions, circuits) = (phases.clone().into(), [first, second]);
        let rule = Self { simd, transitions, circuits, phase: 0, alternates, vector_time };
        rule.prove();
        rule
    }

    /// Panics if a circuit is wrong, which would be a fault in this program or in the processor.
    fn prove(&self) {
        /// The circuit of B3/S23 never changes, so one proof for each instruction set is enough.
        static LIFE: [OnceLock<bool>; Simd::ALL.len()] = [const { OnceLock::new() }; _];
        let holds = |phase| proves(&Self { phase, ..self.clone() }, &self.transitions[phase]);
        let is_right = match self.is_life() {
            true => *LIFE[self.simd as usize].get_or_init(|| holds(0)),
            false => holds(0) && (!self.alternates || holds(1)),
        };
        assert!(is_right, "the circuit for {} does not compute its rule", self.simd);
    }

    /// The same rule for cells that are laid out in `orientation`.
    pub fn reoriented(&self, orientation: Orientation) -> Self {
        match self.is_symmetric(orientation) {
            true => self.clone(),
            false => {
                let phases = self.transitions.each_ref().map(|it| it.reoriented(orientation));
                Self { phase: self.phase, ..Self::new(&phases, self.simd) }
            }
        }
    }

    pub fn is_symmetric(&self, orientation: Orientation) -> bool {
        orientation == Orientation::default()
            || self.is_life()
            || self.transitions.iter().all(|it| it.reoriented(orientation) == *it)
    }

    #[inline(always)]
    pub fn is_life(&self) -> bool {
        matches!(self.circuits[0], Circuit::Life)
    }

    /// The circuit for the step that comes after `generations` others.
    #[inline(always)]
    pub fn circuit(&self, generations: usize) -> &Circuit {
        &self.circuits[(self.phase + generations) % 2]
    }

    /// Records that the cells have taken `generations` steps.
    #[inline]
    pub fn advance_phases(&mut self, generations: u64) {
        self.phase ^= generations as usize % 2;
    }
}
