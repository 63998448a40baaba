//! Finding where two engines part ways.

use num_bigint::BigUint;

use super::{Check, Shortfall, State, advance_fully};
use crate::{Cell, Cells, Control, Count, Engine, Pattern, Stepper, Universe};

/// Two engines that are known to end a check in different states.
pub(super) struct Dispute<'a> {
    pub check: &'a Check<'a>,
    pub engines: [&'a Engine; 2],
    pub control: &'a Control,
}

/// A run on which the two have been seen to differ.
pub(super) struct Counterexample {
    pub start: Universe,
    pub generations: Count,
    pub first_difference: Option<Cell>,
}

impl Counterexample {
    fn new(start: &Universe, generations: Count, states: [&State; 2]) -> Self {
        let first_difference = first_difference(&states[0].cells, &states[1].cells);
        Self { start: start.clone(), generations, first_difference }
    }
}

impl Dispute<'_> {
    /// The shortest counterexample that can be found, given the states at the end of the check.
    pub fn locate(&self, first: &State, second: &State) -> Counterexample {
        let Check { universe, generations, .. } = self.check;
        let in_lockstep = self.first_bad_step().ok().flatten().and_then(|step| {
            self.last_step_alone(step).or_else(|| self.reproduce(universe, step.into()))
        });
        in_lockstep.unwrap_or_else(|| {
            self.bisect(Counterexample::new(universe, generations.clone(), [first, second]))
        })
    }

    /// Steps both a generation at a time. Unlike bisection, this sees a difference that heals.
    fn first_bad_step(&self) -> Result<Option<u64>, Shortfall> {
        let Check { universe, generations, options, time_limit, .. } = self.check;
        let control = self.control.with_time_limit(*time_limit);
        let mut first = self.engines[0].build(universe, options)?;
        let options = options.with_memory(options.memory.less(first.bytes_held()));
        let mut second = self.engines[1].build(universe, &options)?;
        let step = |stepper: &mut dyn Stepper| advance_fully(stepper, &1.into(), &control);
        for done in 0..=generations.to_u64().unwrap_or(u64::MAX) {
            if first.summary()? != second.summary()? {
                return Ok(Some(done));
            }
            step(&mut *first)?;
            step(&mut *second)?;
        }
        Ok(None)
    }

    /// One generation from the last state that both agree on. A fault that depends on an engine's
    /// history does not show this way.
    fn last_step_alone(&self, step: u64) -> Option<Counterexample> {
        let (universe, before) = (&self.check.universe, step.checked_sub(1)?.into());
        let agreed = self.check.finish(self.engines[0], universe, &before, 0, self.control).ok()?;
        let start = Universe::new(agreed.cells, universe.rule.clone());
        self.reproduce(&start.at_generation(&universe.generation + &before), 1.into())
    }

    /// For a fault that shows only in long calls, or too late to be reached step by step.
    fn bisect(&self, mut shortest: Counterexample) -> Counterexample {
        let mut agreed_below = BigUint::ZERO;
        while agreed_below < shortest.generations.0 && !self.control.should_stop() {
            let middle = (&agreed_below + &shortest.generations.0) / 2u8;
            match self.reproduce(&self.check.universe, Count(middle.clone())) {
                Some(shorter) => shortest = shorter,
                None => agreed_below = middle + 1u8,
            }
        }
        shortest
    }

    fn reproduce(&self, start: &Universe, generations: Count) -> Option<Counterexample> {
        let finish =
            |engine, held| self.check.finish(engine, start, &generations, held, self.control);
        let first = finish(self.engines[0], 0).ok()?;
        let second = finish(self.engines[1], first.cells.bytes_held()).ok()?;
        (first != second).then(|| Counterexample::new(start, generations, [&first, &second]))
    }
}

/// The first cell, in reading order, that is alive in one pattern only.
fn first_difference(first: &Pattern, second: &Pattern) -> Option<Cell> {
    let only_in = |one: &Pattern, other: &Pattern| one.iter().find(|&cell| !other.contains(cell));
    only_in(first, second).into_iter().chain(only_in(second, first)).min()
}
