//! Noticing from samples that a universe repeats, and finding its exact period.
//!
//! Two equal samples are a multiple of the period apart. The period is then the least divisor of
//! that distance after which the state comes back, and the run stops to look after each in turn.

use std::collections::BTreeSet;

use ahash::AHashMap;
use num_bigint::BigUint;

use super::outcome::Repetition;
use super::state::{State, since};
use crate::{Count, Digest, Rule};

/// Whether odd and even generations differ, so that equal cells need not be equal states.
pub fn alternates(rule: &Rule) -> bool {
    let [even, odd] = rule.phases(&Count::ZERO);
    even != odd
}

/// Earlier samples. When they get too many, every other one is forgotten.
pub struct Seen {
    alternates: bool,
    /// The number and the generation of each, by digest and phase.
    samples: AHashMap<(Digest, bool), (u64, Count)>,
    added: u64,
    stride: u64,
    /// The first two generations that were equal. An empty universe gives the same one twice.
    pub pair: Option<[Count; 2]>,
}

impl Seen {
    pub fn new(rule: &Rule) -> Self {
        let (alternates, samples) = (alternates(rule), AHashMap::new());
        Self { alternates, samples, added: 0, stride: 1, pair: None }
    }

    pub fn add(&mut self, State { generation, summary }: &State) {
        const MOST: usize = 1 << 14;
        if self.pair.is_some() {
            return;
        }
        let key = (summary.digest, self.alternates && generation.is_odd());
        let earlier = self.samples.get(&key).map(|(_, generation)| generation);
        let earlier = earlier.or((summary.population == 0).then_some(generation));
        self.pair = earlier.map(|earlier| [earlier.clone(), generation.clone()]);
        if self.added.is_multiple_of(self.stride) {
            self.samples.insert(key, (self.added, generation.clone()));
        }
        self.added += 1;
        if self.samples.len() > MOST {
            self.stride *= 2;
            self.samples.retain(|_, (number, _)| number.is_multiple_of(self.stride));
        }
    }
}

/// The search for the period.
pub struct Probe {
    pub repetition: Repetition,
    alternates: bool,
    /// A state in the cycle.
    start: State,
    primes: Vec<BigUint>,
    /// The divisors that come next. Each that is taken out brings in its multiples.
    divisors: BTreeSet<BigUint>,
}

impl Probe {
    pub fn new([earlier, later]: [Count; 2], now: State, rule: &Rule) -> Self {
        let was_empty = earlier == later;
        // A row that was read back from the history may have been edited.
        let has_died = was_empty && now.summary.population == 0;
        let period = if was_empty { 1.into() } else { since(&earlier, &later) };
        Self {
            primes: prime_factors(period.0.clone()),
            divisors: BTreeSet::from_iter((!was_empty).then(|| 1_u8.into())),
            repetition: Repetition { since: earlier, period, is_exact: has_died, has_died },
            alternates: alternates(rule),
            start: now,
        }
    }

    /// The generation to look at next, while the search goes on.
    pub fn due(&self) -> Option<Count> {
        self.divisors.first().map(|divisor| Count(&self.start.generation.0 + divisor))
    }

    /// Takes the state that was due.
    pub fn look(&mut self, state: &State) {
        let Some(divisor) = self.divisors.pop_first() else { return };
        if state.summary == self.start.summary && !(self.alternates && divisor.bit(0)) {
            (self.repetition.period, self.repetition.is_exact) = (Count(divisor), true);
            return self.divisors.clear();
        }
        let multiples = self.primes.iter().map(|prime| prime * &divisor);
        let distance = &self.repetition.period.0;
        self.divisors.extend(multiples.filter(|multiple| distance % multiple == BigUint::ZERO));
    }

    /// Whether even the whole distance has not brought the state back: the digests met by chance,
    /// or a row was false.
    pub fn is_refuted(&self) -> bool {
        self.divisors.is_empty() && !self.repetition.is_exact
    }
}

/// The distinct primes of `number`. What has no factor below 2^22 is taken to be one.
fn prime_factors(mut number: BigUint) -> Vec<BigUint> {
    let mut primes = Vec::new();
    for factor in 2..1_u64 << 22 {
        if BigUint::from(factor * factor) > number {
            break;
        }
        if &number % factor == BigUint::ZERO {
            primes.push(factor.into());
        }
        while &number % factor == BigUint::ZERO {
            number /= factor;
        }
    }
    primes.extend((number.bits() > 1).then_some(number));
    primes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cells, Pattern};

    /// One cell that goes round a cycle of `period` places.
    fn state(generation: u64, period: u64) -> State {
        let cells = Pattern::from_iter([((generation % period) as i64, 0)]);
        State { generation: generation.into(), summary: cells.summary().unwrap() }
    }

    #[test]
    fn every_period_is_found_exactly_even_after_samples_are_forgotten() {
        for (period, every) in (1..=60).map(|period| (period, 24)).chain([(40_009, 7)]) {
            let (mut seen, mut generation) = (Seen::new(&Rule::life()), 0);
            while seen.pair.is_none() {
                generation += every;
                seen.add(&state(generation, period));
            }
            assert!(seen.samples.len() <= 1 << 14);
            let mut probe =
                Probe::new(seen.pair.unwrap(), state(generation, period), &Rule::life());
            while let Some(due) = probe.due() {
                probe.look(&state(due.to_u64().unwrap(), period));
            }
            assert!(probe.repetition.is_exact && probe.repetition.period == period);
        }
    }
}
