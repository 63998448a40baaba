//! Watching a run that has no folder: writing its history, and telling when its pattern has
//! settled.

use std::io::Write;

use super::history::{Sampler, Schedule, write_header};
use super::repeats::alternates;
use super::state::{State, since};
use crate::common::error::Result;
use crate::{Cell, Cells, Control, Count, MemoryLimit, Rule, Simulation, Stepper, Summary};

/// Steps a simulation, and on the way takes samples or watches for the pattern to settle.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    /// The most generations to take. Without this limit, steady growth also counts as settled.
    pub generations: Option<Count>,
    /// The number of generations between samples. The default is the schedule of a soak.
    pub sample_every: Option<Count>,
    /// Whether to stop once the pattern has settled. That takes one generation at a time.
    pub until_stable: bool,
    /// The limit on the backend and the list of past populations together.
    pub memory: MemoryLimit,
}

impl Observer {
    /// Steps `simulation`, and writes its samples to `history` as CSV. Each row is flushed at once,
    /// and the last generation always has one.
    ///
    /// Returns how the pattern has settled, if `until_stable` is set and it has. After an error,
    /// [`Error::generations_taken`](crate::Error::generations_taken) tells how far it got.
    pub fn run(
        &self,
        simulation: &mut Simulation,
        history: Option<&mut dyn Write>,
        control: &Control,
    ) -> Result<Option<Stability>> {
        let mut history = history.map(|output| History::begin(output, simulation)).transpose()?;
        let outcome = self.step(simulation, &mut history, control);
        let Some(history) = &mut history else { return outcome };
        if outcome.as_ref().is_err_and(|error| error.generations_taken().is_some()) {
            // A failure to write this last row must not hide the first error.
            let _ = history.add(simulation);
        }
        outcome
    }

    fn step(
        &self,
        simulation: &mut Simulation,
        history: &mut Option<History<'_>>,
        control: &Control,
    ) -> Result<Option<Stability>> {
        let (rule, limit) = (simulation.rule(), self.generations.as_ref());
        let schedule = Schedule::new(self.sample_every.clone(), rule, &simulation.population()?);
        let mut detector =
            self.until_stable.then(|| StabilityDetector::new(rule, limit.is_none(), self.memory));
        let (mut age, mut next_sample) = (Count::ZERO, Count::ZERO);
        loop {
            let at_this_age = |error: crate::Error| error.after_generations(age.clone());
            let (is_at_limit, mut stability) = (limit == Some(&age), None);
            if let Some(detector) = &mut detector {
                stability = detector.add(simulation).map_err(at_this_age)?;
                if is_at_limit && stability.is_none() {
                    stability = detector.best_guess();
                }
            }
            let is_over = is_at_limit || stability.is_some() || control.should_stop();
            if let Some(history) = history.as_mut().filter(|_| is_over || age == next_sample) {
                history.add(simulation).map_err(at_this_age)?;
            }
            if is_over {
                return Ok(stability);
            }
            next_sample = schedule.after(&age);
            let next = limit.into_iter().fold(&next_sample, Ord::min);
            let wanted = if self.until_stable { 1.into() } else { since(&age, next) };
            let rest = limit.filter(|_| !self.until_stable).map(|limit| since(next, limit));
            simulation.plan_ahead(&rest.unwrap_or_default());
            let taken = simulation.advance(&wanted, &control.counting_from(age.to_f64()));
            let taken = taken.map_err(|error| error.after_earlier_calls(&age))?;
            age += &taken;
            // A stop can come before any generation is taken. The detector must not see the same
            // generation twice, because it would take the pattern for a still life.
            detector.take_if(|_| taken == 0);
        }
    }
}

/// The CSV output of an [`Observer`].
struct History<'a> {
    output: &'a mut dyn Write,
    sampler: Sampler,
    /// The generation of the last row.
    written: Option<Count>,
}

impl<'a> History<'a> {
    fn begin(output: &'a mut dyn Write, simulation: &Simulation) -> Result<Self> {
        write_header(output)?;
        Ok(Self { output, sampler: Sampler::new(simulation.generation()), written: None })
    }

    /// Writes a row for the current generation, unless it has one already.
    fn add(&mut self, simulation: &Simulation) -> Result<()> {
        let generation = simulation.generation().clone();
        if self.written.replace(generation.clone()).as_ref() == Some(&generation) {
            return Ok(());
        }
        let state = State { generation, summary: simulation.summary()? };
        let memory = self.sampler.memory();
        self.sampler.sample(state, memory).write(self.output)?;
        Ok(self.output.flush()?)
    }
}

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

/// Tells when a pattern has settled, from its population in every generation.
///
/// The run is divided into intervals, which grow to a quarter of the age at which they start. There
/// are two tests:
///
/// - Each generation is compared with the first one of its interval. That finds an oscillator or a
///   spaceship exactly.
/// - At the end of an interval, a heuristic asks whether the population was periodic all through
///   it. That finds ash from which gliders escape, and guns.
struct StabilityDetector {
    /// The low 64 bits of each generation's population.
    populations: Vec<u64>,
    /// The age and the summary at the start of the current interval.
    interval_start: (usize, Summary),
    alternates: bool,
    can_move: bool,
    reports_growth: bool,
    memory: MemoryLimit,
}

impl StabilityDetector {
    fn new(rule: &Rule, reports_growth: bool, memory: MemoryLimit) -> Self {
        let (alternates, can_move) = (alternates(rule), rule.topology().is_unbounded());
        let (populations, interval_start) = Default::default();
        Self { populations, interval_start, alternates, can_move, reports_growth, memory }
    }

    /// Takes the cells of the next generation. The first call takes the starting pattern.
    fn add(&mut self, cells: &dyn Cells) -> Result<Option<Stability>> {
        let (age, population) = (self.populations.len(), cells.population()?);
        self.populations.push(population.0.iter_u64_digits().next().unwrap_or(0));
        if population == 0 {
            return Ok(Some(Stability { settled: Settled::Died, lifespan: age as u64, period: 1 }));
        }
        let (start, first) = &self.interval_start;
        let length = age - start;
        if population == first.population
            && !(self.alternates && length % 2 == 1)
            && let Some(by) = displacement(first, &cells.summary()?)
            && (self.can_move || by == Cell::default())
        {
            let differs = |&at: &usize| self.populations[at] != self.populations[at + length];
            let lifespan = (0..*start).rfind(differs).map_or(0, |at| at as u64 + 1);
            let settled = Settled::Repeats(by);
            return Ok(Some(Stability { settled, lifespan, period: length as u64 }));
        }
        if length < (start / 4).max(MIN_INTERVAL.min(*start)).max(age.min(1)) {
            return Ok(None);
        }
        // This counts the populations with room to grow, and the table that `periodic_tail` makes.
        self.memory.less(cells.bytes_held()).check(32 * age as u128, "the list of populations")?;
        self.interval_start = (age, cells.summary()?);
        Ok((length >= MIN_INTERVAL).then(|| self.periodic_tail(length)).flatten())
    }

    /// The verdict for a run that has reached its limit of generations. It accepts weaker evidence.
    fn best_guess(&self) -> Option<Stability> {
        self.periodic_tail(MIN_INTERVAL / 4)
    }

    /// Looks for the longest suffix in which the changes of population are periodic. The suffix
    /// must span `min_length` generations and four periods.
    ///
    /// The Knuth-Morris-Pratt failure table of the reversed series gives the least period of every
    /// suffix in one pass.
    fn periodic_tail(&self, min_length: usize) -> Option<Stability> {
        let age = self.populations.len() - 1;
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
