//! Detecting that a universe repeats, and finding its exact period.
//!
//! If two samples are equal, the distance between them is a multiple of the period. The period is
//! then the least divisor of that distance after which the state comes back. For example, equal
//! samples 12 generations apart make the run compare the cells after 1, 2, 3, 4, 6 and 12 more
//! generations.

use std::collections::BTreeSet;

use ahash::AHashMap;
use num_bigint::BigUint;

use super::report::Repetition;
use super::state::{State, since};
use crate::{Count, Digest, Rule};

/// Remembers samples, in order to find two that are equal. Every other one is forgotten whenever
/// there are too many.
pub struct RepeatDetector {
    alternates: bool,
    /// Maps a sample's digest and parity to its index in the history and its generation.
    samples: AHashMap<(Digest, bool), (u64, Count)>,
    added: u64,
    keep_every: u64,
    /// The generations of the first two equal samples. For an empty universe, both are the same.
    pub pair: Option<[Count; 2]>,
}

impl RepeatDetector {
    pub fn new(rule: &Rule) -> Self {
        let (alternates, samples) = (rule.alternates(), AHashMap::new());
        Self { alternates, samples, added: 0, keep_every: 1, pair: None }
    }

    pub fn add(&mut self, State { generation, summary }: &State) {
        const MAX_SAMPLES: usize = 1 << 14;
        if self.pair.is_some() {
            return;
        }
        let key = (summary.digest, self.alternates && generation.is_odd());
        let earlier = self.samples.get(&key).map(|(_, generation)| generation);
        let earlier = earlier.or((summary.population == 0).then_some(generation));
        self.pair = earlier.map(|earlier| [earlier.clone(), generation.clone()]);
        if self.added.is_multiple_of(self.keep_every) {
            self.samples.insert(key, (self.added, generation.clone()));
        }
        self.added += 1;
        if self.samples.len() > MAX_SAMPLES {
            self.keep_every *= 2;
            self.samples.retain(|_, (number, _)| number.is_multiple_of(self.keep_every));
        }
    }
}

/// The search for the period among the divisors of the distance between two equal samples.
pub struct PeriodSearch {
    pub repetition: Repetition,
    alternates: bool,
    /// The state at which the search began, which is in the cycle.
    start: State,
    /// The prime factors of the distance.
    primes: Vec<BigUint>,
    /// The divisors to try next, least first. Trying one adds its products with each prime, so the
    /// divisors never have to be listed all at once.
    divisors: BTreeSet<BigUint>,
}

impl PeriodSearch {
    pub fn new([earlier, later]: [Count; 2], now: State, rule: &Rule) -> Self {
        let was_empty = earlier == later;
        // A row that was read back from the history may have been edited.
        let has_died = was_empty && now.summary.population == 0;
        let period = if was_empty { 1.into() } else { since(&earlier, &later) };
        Self {
            primes: prime_factors(period.0.clone()),
            divisors: BTreeSet::from_iter((!was_empty).then(|| 1_u8.into())),
            repetition: Repetition { since: earlier, period, is_exact: has_died, has_died },
            alternates: rule.alternates(),
            start: now,
        }
    }

    /// The generation whose state is needed next, or `None` if the search is over.
    pub fn next_generation(&self) -> Option<Count> {
        self.divisors.first().map(|divisor| Count(&self.start.generation.0 + divisor))
    }

    /// Takes the state at [`Self::next_generation`].
    pub fn compare(&mut self, state: &State) {
        let Some(divisor) = self.divisors.pop_first() else { return };
        if state.summary == self.start.summary && !(self.alternates && divisor.bit(0)) {
            (self.repetition.period, self.repetition.is_exact) = (Count(divisor), true);
            return self.divisors.clear();
        }
        let multiples = self.primes.iter().map(|prime| prime * &divisor);
        let distance = &self.repetition.period.0;
        self.divisors.extend(multiples.filter(|multiple| distance % multiple == BigUint::ZERO));
    }

    /// Whether the state has not come back even after the whole distance. Then the two digests were
    /// equal by chance, or a row of the history was false.
    pub fn is_refuted(&self) -> bool {
        self.divisors.is_empty() && !self.repetition.is_exact
    }
}

/// The distinct prime factors of `number`. A remainder with no factor below 2^22 counts as a prime.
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
            let (mut detector, mut generation) = (RepeatDetector::new(&Rule::life()), 0);
            while detector.pair.is_none() {
                generation += every;
                detector.add(&state(generation, period));
            }
            assert!(detector.samples.len() <= 1 << 14);
            let mut search =
                PeriodSearch::new(detector.pair.unwrap(), state(generation, period), &Rule::life());
            while let Some(due) = search.next_generation() {
                search.compare(&state(due.to_u64().unwrap(), period));
            }
            assert!(search.repetition.is_exact && search.repetition.period == period);
        }
    }
}
