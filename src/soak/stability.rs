//! Telling when a pattern has settled, from its population in every generation.

use crate::common::error::Result;
use crate::{Cell, Cells, Control, MemoryLimit, Rule, Stepper, Summary};

/// How and when a pattern settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stability {
    /// What the pattern does from then on.
    pub settled: Settled,
    /// The number of generations until the population became periodic, or until the last cell died.
    pub lifespan: u64,
    /// The period of the cells if they repeat, and otherwise that of the population.
    pub period: u64,
}

/// What has become of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Settled {
    /// No cell is left.
    Died,
    /// All cells come back after each period, moved by this offset. On a bounded grid it is always
    /// 0.
    Repeats(Cell),
    /// A heuristic: the population has long been periodic. Gliders may yet collide.
    Population,
    /// A heuristic: the population has long gained this many cells in each period.
    Grows(u64),
}

/// The fewest generations for which the population must be periodic before the heuristic is
/// trusted.
const MIN_INTERVAL: usize = 1024;

/// Up to this age, there are too few populations to tell that a pattern is not repeating.
const YOUNG: usize = 64;

/// Steps a pattern, and tells when it has settled.
///
/// The run is divided into intervals, which grow to a quarter of the age at which they start. There
/// are two tests:
///
/// - Each generation is compared with the first one of its interval. That finds an oscillator or a
///   spaceship exactly.
/// - At the end of an interval, a heuristic asks whether the population was periodic all through
///   it. That finds ash from which gliders escape, and guns.
///
/// The first test needs one call for each generation. So it is made only if the populations before
/// the interval suggest a repeat. Any other interval is stepped in one call, which only counts.
pub struct StabilityDetector {
    /// The low 64 bits of each generation's population.
    populations: Vec<u64>,
    /// The ages at which the current interval starts and ends.
    interval: (usize, usize),
    /// The cells at the start of the interval, if each generation is compared with them.
    first: Option<Summary>,
    alternates: bool,
    can_move: bool,
    reports_growth: bool,
    memory: MemoryLimit,
}

impl StabilityDetector {
    pub fn new(
        start: &dyn Cells,
        rule: &Rule,
        reports_growth: bool,
        memory: MemoryLimit,
    ) -> Result<Self> {
        Ok(Self {
            populations: vec![start.population()?.low_bits()],
            interval: (0, 0),
            first: None,
            alternates: rule.alternates(),
            can_move: rule.topology().is_unbounded(),
            reports_growth,
            memory,
        })
    }

    fn age(&self) -> usize {
        self.populations.len() - 1
    }

    /// Takes up to `most` generations, and returns how many. [`Self::verdict`] must be called
    /// before each call of this.
    pub fn advance(
        &mut self,
        stepper: &mut dyn Stepper,
        most: u64,
        control: &Control,
    ) -> Result<u64> {
        let wanted = if self.first.is_some() { 1 } else { self.interval.1 - self.age() };
        stepper.advance_counting(most.min(wanted as u64), &mut self.populations, control)
    }

    /// How the pattern has settled, if that is known by now. `cells` is its current generation.
    pub fn verdict(&mut self, cells: &dyn Cells) -> Result<Option<Stability>> {
        let (age, (start, end)) = (self.age(), self.interval);
        if self.populations[age] == 0 && cells.population()? == 0 {
            return Ok(Some(Stability { settled: Settled::Died, lifespan: age as u64, period: 1 }));
        }
        let length = age - start;
        if let Some(first) = self.first.as_ref().filter(|_| length > 0)
            && self.populations[age] == self.populations[start]
            && !(self.alternates && length % 2 == 1)
            && let Some(by) = displacement(first, &cells.summary()?)
            && (self.can_move || by == Cell::default())
        {
            let differs = |&at: &usize| self.populations[at] != self.populations[at + length];
            let lifespan = (0..start).rfind(differs).map_or(0, |at| at as u64 + 1);
            let settled = Settled::Repeats(by);
            return Ok(Some(Stability { settled, lifespan, period: length as u64 }));
        }
        if age < end {
            return Ok(None);
        }
        let next_length = (age / 4).max(MIN_INTERVAL.min(age)).max(1);
        // This counts the populations with room to grow, and the table that `periodic_tail` makes.
        let bytes = 32 * (age + next_length) as u128;
        self.memory.less(cells.bytes_held()).check(bytes, "the list of populations")?;
        let has_compared = self.first.take().is_some();
        self.interval = (age, age + next_length);
        if age <= YOUNG || self.may_repeat_within(next_length) {
            self.first = Some(cells.summary()?);
        }
        // The heuristic has its say only after the exact test has had its chance.
        let guess = (length >= MIN_INTERVAL).then(|| self.periodic_tail(length)).flatten();
        Ok(guess.filter(|guess| has_compared || guess.settled != Settled::Population))
    }

    /// Whether the latest populations have occurred before, at most `period` generations earlier.
    fn may_repeat_within(&self, period: usize) -> bool {
        const LATEST: usize = 8;
        let mut runs = self.populations.windows(LATEST).rev();
        let latest = runs.next();
        runs.take(period).any(|earlier| Some(earlier) == latest)
    }

    /// The verdict for a run that has reached its limit of generations. It accepts weaker evidence.
    pub fn best_guess(&self) -> Option<Stability> {
        self.periodic_tail(MIN_INTERVAL / 4)
    }

    /// Looks for the longest suffix in which the changes of population are periodic. The suffix
    /// must span `min_length` generations and four periods.
    ///
    /// The Knuth-Morris-Pratt failure table of the reversed series gives the least period of every
    /// suffix in one pass.
    fn periodic_tail(&self, min_length: usize) -> Option<Stability> {
        let age = self.age();
        let gain = |back: usize, over: usize| {
            self.populations[age - back].wrapping_sub(self.populations[age - back - over]) as i64
        };
        let (mut borders, mut best) = (vec![0; age + 1], None);
        for length in 2..=age {
            let (mut border, change) = (borders[length - 1], gain(length - 1, 1));
            while border > 0 && gain(border, 1) != change {
                border = borders[border];
            }
            borders[length] = border + usize::from(gain(border, 1) == change);
            let period = length - borders[length];
            if length >= min_length.max(4 * period) && period <= min_length {
                best = Some((length, period));
            }
        }
        let (length, period) = best?;
        let settled = match gain(0, period) {
            0 => Settled::Population,
            cells @ 1.. if self.reports_growth => Settled::Grows(cells as u64),
            _ => return None,
        };
        Some(Stability { settled, lifespan: (age - length) as u64, period: period as u64 })
    }
}

/// The offset from the cells of `before` to those of `after`, if they are the same cells moved.
fn displacement(before: &Summary, after: &Summary) -> Option<Cell> {
    let (from, to) = (before.bounds.as_ref()?, after.bounds.as_ref()?);
    let [x, y, z] = [0, 1, 2].map(|axis| i64::try_from(&to.min[axis].0 - &from.min[axis].0).ok());
    let by = Cell::new_3d(x?, y?, z?);
    (from.size() == to.size() && before.digest.translated(by) == after.digest).then_some(by)
}
