//! Finding the generation in which two engines part ways.

use std::iter;

use num_bigint::BigUint;

use super::contender::{Contender, State};
use super::{Case, Check, Shortfall, advance_fully, catching_panics};
use crate::{Cell, Cells, Control, Count, Pattern, Stepper};

/// A fault that shows only between single steps is kept as so many calls at most.
const MOST_CALLS: u64 = 10_000;

/// Two engines that are known to end a case in different states.
pub(super) struct Dispute<'a> {
    pub check: &'a Check<'a>,
    /// The one with the commonest answer comes first.
    pub engines: [&'a Contender; 2],
    pub control: &'a Control,
}

/// A case on which the two have been seen to differ, and what each made of it.
pub(super) struct Witness {
    pub case: Case,
    pub states: [State; 2],
}

impl Dispute<'_> {
    /// Cuts the run at its first bad generation.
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

    /// Runs both engines, and returns what they made of the case if it differs.
    pub fn reproduce(&self, case: Case) -> Option<Witness> {
        let finish = |engine, held| self.check.finish(engine, &case, held, self.control).ok();
        let first = finish(self.engines[0], 0)?;
        let second = finish(self.engines[1], first.cells.bytes_held())?;
        (first != second).then_some(Witness { case, states: [first, second] })
    }

    /// Every run must be a multiple of so many generations.
    pub fn stride(&self) -> u64 {
        let [first, second] = self.engines.map(Contender::stride);
        if first == second { first } else { first.saturating_mul(second) }
    }

    /// Steps both a generation at a time. Unlike bisection, this sees a difference that heals.
    fn first_bad_step(&self, case: &Case) -> Result<Option<u64>, Shortfall> {
        let [Some(first), Some(second)] = self.engines.map(Contender::engine) else {
            return Ok(None);
        };
        let Check { options, time_limit, .. } = self.check;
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

    /// For a program, and for a fault that shows only in long calls or too late for lockstep.
    fn bisect(&self, mut shortest: Witness) -> Witness {
        let stride = self.stride();
        let (mut low, mut high) = (BigUint::from(1u8), shortest.case.generations().0 / stride);
        while low < high && !self.control.should_stop() {
            let middle = (&low + &high) / 2u8;
            match self.reproduce(shortest.case.cut_at(&(&middle * stride))) {
                Some(shorter) => (shortest, high) = (shorter, middle),
                None => low = middle + 1u8,
            }
        }
        shortest
    }

    /// Tries the shorter runs in turn for a while, in case bisection passed a difference that healed.
    fn scan(&self, witness: Witness) -> Witness {
        let patience = self.control.with_time_limit(self.check.time_limit / 4);
        let (stride, end) = (BigUint::from(self.stride()), witness.case.generations());
        let lengths = (1u64..).map(|strides| Count(&stride * strides));
        let mut lengths = lengths.take_while(|length| *length < end && !patience.should_stop());
        let earlier = lengths.find_map(|length| self.reproduce(witness.case.cut_at(&length.0)));
        earlier.unwrap_or(witness)
    }
}

impl Witness {
    /// The first engine's cells and the second's, in the same frame.
    pub fn endings(&self) -> [Pattern; 2] {
        let [first, second] = &self.states;
        [first.cells.clone(), second.cells_beside(first)]
    }

    /// The first cell, in reading order, that is alive in one ending only.
    pub fn first_difference(&self) -> Option<Cell> {
        let [first, second] = &self.endings();
        let only_in = |one: &Pattern, other: &Pattern| one.iter().find(|&at| !other.contains(at));
        only_in(first, second).into_iter().chain(only_in(second, first)).min()
    }
}
