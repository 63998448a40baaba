//! Turning a disagreement into a small counterexample.
//!
//! [`Dispute::locate`] cuts the run at the first generation in which the two engines differ. Then
//! [`shrink`] tries one simplification after another: a later start, fewer cells, fewer calls, and
//! a place nearer the origin. It keeps each one only if the engines still differ.

use std::iter;

use num_bigint::BigUint;

use super::state::{Harness, State};
use crate::backends::class::least_common_multiple;
use crate::engine::life::{Case, LifeEngine, advance_fully};
use crate::engine::{Shortfall, catching_panics};
use crate::{Area, Block, Cell, Cells, Control, Count, Pattern, Stepper};

/// A fault that shows only between single steps is reproduced with at most this many calls.
const MOST_CALLS: u64 = 10_000;

/// Two engines that are known to end a case in different states.
pub struct Dispute<'a> {
    pub harness: &'a Harness<'a>,
    /// The engine with the commonest answer comes first.
    pub engines: [&'a LifeEngine; 2],
    pub control: &'a Control,
}

/// A case on which two engines have been seen to differ, and the state that each ended in.
pub struct Witness {
    pub case: Case,
    pub states: [State; 2],
}

impl Dispute<'_> {
    /// Cuts the run at the first generation in which the engines differ.
    pub fn locate(&self, mut witness: Witness) -> Witness {
        if witness.case.calls.len() > 1 {
            let in_one_call = witness.case.in_calls([witness.case.generations()]);
            witness = self.reproduce(in_one_call).unwrap_or(witness);
        }
        let case = &witness.case;
        let in_lockstep = catching_panics(|| self.first_bad_step(case)).ok().flatten();
        let shortest = in_lockstep.and_then(|step| {
            let singly = || case.in_calls(iter::repeat_n(1.into(), step.min(MOST_CALLS) as usize));
            self.reproduce(case.cut_at(&step.into())).or_else(|| self.reproduce(singly()))
        });
        shortest.unwrap_or_else(|| self.scan(self.bisect(witness)))
    }

    /// Runs both engines on `case`, and returns a witness if both finish and their states differ.
    pub fn reproduce(&self, case: Case) -> Option<Witness> {
        let finish = |engine, held| self.harness.run(engine, &case, held, self.control).ok();
        let first = finish(self.engines[0], 0)?;
        let second = finish(self.engines[1], first.cells.bytes_held())?;
        (first != second).then_some(Witness { case, states: [first, second] })
    }

    /// Both engines can be asked only for multiples of this number of generations.
    pub fn gens_multiple(&self) -> u64 {
        let [first, second] = self.engines.map(LifeEngine::gens_multiple);
        least_common_multiple(first, second)
    }

    /// Steps both engines side by side, and returns the number of generations after which they
    /// first differ. Unlike bisection, this finds a difference that later disappears.
    fn first_bad_step(&self, case: &Case) -> Result<Option<u64>, Shortfall> {
        let [LifeEngine::Stepper(first), LifeEngine::Stepper(second)] = self.engines else {
            return Ok(None);
        };
        if self.gens_multiple() > 1 {
            return Ok(None);
        }
        let Harness { options, time_limit, .. } = self.harness;
        let control = self.control.with_time_limit(*time_limit);
        let mut first = first.build(&case.start, options)?;
        let options = options.with_memory(options.memory.less(first.bytes_held()));
        let mut second = second.build(&case.start, &options)?;
        let step = |stepper: &mut dyn Stepper| advance_fully(stepper, &1.into(), &control);
        for done in 0..=case.generations().to_u64().unwrap_or(u64::MAX) {
            if first.summary()? != second.summary()? {
                return Ok(Some(done));
            }
            if control.should_stop() {
                break;
            }
            step(&mut *first)?;
            step(&mut *second)?;
        }
        Ok(None)
    }

    /// Finds a short run that still shows the fault, by bisection on its length. It is used where
    /// stepping side by side fails: for a program, and for a fault that needs a long call or comes
    /// very late.
    fn bisect(&self, mut shortest: Witness) -> Witness {
        let gens_multiple = self.gens_multiple();
        let (mut low, mut high) =
            (BigUint::from(1u8), shortest.case.generations().0 / gens_multiple);
        while low < high && !self.control.should_stop() {
            let middle = (&low + &high) / 2u8;
            match self.reproduce(shortest.case.cut_at(&(&middle * gens_multiple))) {
                Some(shorter) => (shortest, high) = (shorter, middle),
                None => low = middle + 1u8,
            }
        }
        shortest
    }

    /// Tries every shorter run, shortest first, for up to a quarter of the time limit. Bisection
    /// can miss an earlier difference that disappeared again. A random case gets only a few tries.
    fn scan(&self, witness: Witness) -> Witness {
        let deadline = self.control.with_time_limit(self.harness.time_limit / 4);
        let (gens_multiple, end) =
            (BigUint::from(self.gens_multiple()), witness.case.generations());
        let lengths = (1..if self.harness.is_random { 8 } else { u64::MAX })
            .map(|multiples| Count(&gens_multiple * multiples));
        let mut lengths = lengths.take_while(|length| *length < end && !deadline.should_stop());
        let earlier = lengths.find_map(|length| self.reproduce(witness.case.cut_at(&length.0)));
        earlier.unwrap_or(witness)
    }
}

impl Witness {
    /// The final cells of the two engines, or none if either has too many to list. If either gave
    /// no position, the second's are moved so that the corners of the two bounding boxes meet.
    pub fn endings(&self) -> [Pattern; 2] {
        match &self.states {
            [first, second] if first.is_listed && second.is_listed => {
                [first.cells.clone(), second.cells_beside(first)]
            }
            _ => Default::default(),
        }
    }

    /// The first cell, in reading order, that is alive at the end for only one of the engines.
    pub fn first_difference(&self) -> Option<Cell> {
        let [first, second] = &self.endings();
        let only_in = |one: &Pattern, other: &Pattern| one.iter().find(|&at| !other.contains(at));
        only_in(first, second).into_iter().chain(only_in(second, first)).min()
    }
}

/// A counterexample of this many cells is small enough, so `try_parts_of_its_future` is skipped.
const FEW_CELLS: u64 = 8;

struct Shrinker<'a> {
    dispute: &'a Dispute<'a>,
    best: Witness,
    /// The cells that `best` starts from.
    cells: Pattern,
}

/// Makes `witness` small. If the dispute's control stops, it returns the smallest case so far.
pub fn shrink(dispute: &Dispute<'_>, witness: Witness) -> Witness {
    let harness = dispute.harness;
    // Shrinking lists the coordinates of the cells, which takes far more memory than their bits.
    let has_room = |cells: &Pattern| {
        let lists = u128::from(cells.len()) * 4 * size_of::<Cell>() as u128;
        harness.options.memory.check(lists, "shrinking").is_ok()
    };
    let listed = witness.case.start.cells.snapshot(Area::EVERYWHERE, harness.options.memory);
    let Some(cells) = listed.ok().filter(has_room) else { return witness };
    let mut shrinker = Shrinker { dispute, best: witness, cells };
    loop {
        let before = shrinker.size();
        shrinker.start_later();
        shrinker.crop_to_light_cone();
        shrinker.drop_cells(|cell| (cell.z, cell.y, cell.x));
        shrinker.drop_cells(|cell| (cell.x, cell.y, cell.z));
        shrinker.join_calls();
        if !dispute.control.should_stop() {
            shrinker.best = dispute.locate(shrinker.best);
        }
        if shrinker.size() >= before && !shrinker.try_parts_of_its_future() {
            break;
        }
    }
    shrinker.move_towards_origin();
    shrinker.best
}

impl Shrinker<'_> {
    fn size(&self) -> (Count, usize, u64) {
        (self.best.case.generations(), self.best.case.calls.len(), self.cells.len())
    }

    fn attempt(&mut self, frame: &Case, cells: Pattern) -> bool {
        let case = (!self.dispute.control.should_stop()).then(|| frame.with_cells(cells.clone()));
        let Some(witness) = case.and_then(|case| self.dispute.reproduce(case)) else {
            return false;
        };
        (self.best, self.cells) = (witness, cells);
        true
    }

    fn attempt_cells(&mut self, cells: Pattern) -> bool {
        self.attempt(&self.best.case.clone(), cells)
    }

    /// The cells after `generations`, according to the engine with the commonest answer.
    fn future(&self, generations: &Count) -> Option<Pattern> {
        let Dispute { harness, engines, .. } = self.dispute;
        let case = self.best.case.in_calls([generations.clone()]);
        let state = harness.run(engines[0], &case, 0, self.dispute.control).ok()?;
        (state.is_placed && state.is_listed).then_some(state.cells)
    }

    /// Skips the start of the run. Most faults show in one step from the last good generation, so
    /// it first keeps only that step. If the engines then agree, it keeps the last 2, 4, 8 and more
    /// steps.
    fn start_later(&mut self) {
        let (case, mut kept) =
            (self.best.case.clone(), BigUint::from(self.dispute.gens_multiple()));
        while kept < case.generations().0 {
            let skipped = Count(case.generations().0 - &kept);
            let Some(cells) = self.future(&skipped) else { return };
            let later = case.in_calls([Count(kept.clone())]);
            if self.attempt(&later.starting_at(&case.start.generation + &skipped), cells) {
                return;
            }
            kept *= 2u8;
        }
    }

    /// Keeps only the light cone of the wrong cell: in g generations, nothing that is over g cells
    /// away can affect it.
    fn crop_to_light_cone(&mut self) {
        let reach = self.best.case.generations().to_u64().and_then(|reach| reach.try_into().ok());
        let Some((wrong, reach)) = self.best.first_difference().zip(reach) else { return };
        let cone = Area::from(wrong).padded(Cell::new_3d(reach, reach, reach));
        let kept = Pattern::from_iter(self.cells.iter().filter(|&cell| cone.contains(cell)));
        if kept != self.cells {
            self.attempt_cells(kept);
        }
    }

    /// Delta debugging: sorts the cells by `key`, and tries to drop each group of consecutive
    /// cells. The groups start as the whole list, and are halved until they are single cells.
    fn drop_cells(&mut self, key: fn(&Cell) -> (i64, i64, i64)) {
        let mut cells = Vec::from_iter(self.cells.iter());
        cells.sort_by_key(key);
        let mut length = cells.len();
        while length > 0 {
            let mut at = 0;
            while at < cells.len() && !self.dispute.control.should_stop() {
                let end = cells.len().min(at + length);
                if self.attempt_cells(cells[..at].iter().chain(&cells[end..]).copied().collect()) {
                    cells.drain(at..end);
                } else {
                    at = end;
                }
            }
            length = if length == 1 { 0 } else { length.min(cells.len()).div_ceil(2) };
        }
    }

    fn join_calls(&mut self) {
        let deadline = self.dispute.control;
        for at in (1..self.best.case.calls.len()).rev().take_while(|_| !deadline.should_stop()) {
            let mut joined = self.best.case.clone();
            let call = joined.calls.remove(at);
            joined.calls[at - 1] += &call;
            self.attempt(&joined, self.cells.clone());
        }
    }

    /// In a long run, every cell of a chaotic start can matter, so that none can be dropped. This
    /// starts from later generations of the pattern instead, which consist of separate objects.
    /// Returns whether that gave a case with fewer cells.
    fn try_parts_of_its_future(&mut self) -> bool {
        let most = self.cells.len();
        if most <= FEW_CELLS {
            return false;
        }
        for multiples in (0..10).map(|power| 1u64 << power) {
            let later = Count(BigUint::from(self.dispute.gens_multiple()) * multiples);
            let Some(cells) = self.future(&later) else { return false };
            let case = self.best.case.with_cells(cells.clone());
            let Some(best) = self.dispute.reproduce(case) else { continue };
            let mut other = Self { best, cells, dispute: self.dispute };
            other.drop_cells(|cell| (cell.z, cell.y, cell.x));
            if other.cells.len() < most {
                *self = other;
                return true;
            }
        }
        false
    }

    /// Moves the cells to the origin. If the fault depends on their place in a 64-bit word, it
    /// moves them by whole words: to the first word after the origin, or else to the one before it.
    fn move_towards_origin(&mut self) {
        let grid = self.best.case.start.rule.topology().area();
        for axis in 0..3 {
            let Some(bounds) = self.cells.bounds() else { return };
            let from = bounds.min().to_array()[axis];
            let in_word = from.rem_euclid(Block::SIDE);
            let targets = [0, in_word, in_word - Block::SIDE].into_iter();
            for to in targets.filter(|to| to.unsigned_abs() < from.unsigned_abs()) {
                let mut offset = [0; 3];
                offset[axis] = to.saturating_sub(from);
                let is_inside =
                    |cells: &Pattern| cells.bounds().is_some_and(|at| grid.encloses(at));
                let moved = self.cells.translated(offset).ok().filter(is_inside);
                if moved.is_some_and(|moved| self.attempt_cells(moved)) {
                    break;
                }
            }
        }
    }
}
