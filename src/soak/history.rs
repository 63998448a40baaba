//! The history of a run: when samples are taken, what they measure, and how they are written as
//! CSV.

use std::io::Write;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::state::{State, StateText, since};
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::common::memory::resident_bytes;
use crate::{Count, Rule};

/// The ages at which samples are taken. They depend on no clock, so a soak has the same rows
/// however often it is killed and resumed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// A fixed number of generations between samples. It overrides the two fields below.
    pub sample_every: Option<Text<Count>>,
    /// The fewest generations between samples. It is a power of two.
    pub least_interval: u64,
    /// The number of samples in each doubling of the age, from age 4,096 on. It is a power of two.
    pub per_doubling: u64,
    /// Whether each doubling has two samples even below `least_interval`, which shows a large
    /// soup's early decay. A head without this field is of a soak that began without those samples.
    #[serde(default)]
    pub starts_early: bool,
}

/// The number of samples in each doubling of the age, below age 4,096 or on a finite grid.
const USUAL_PER_DOUBLING: u64 = 32;

impl Schedule {
    /// A schedule for a universe that starts with `population` cells. A sample costs about as much
    /// as 100 generations, so a large universe gets longer intervals.
    pub fn new(every: Option<Count>, rule: &Rule, population: &Count) -> Self {
        const MAX_INTERVAL: u128 = 4096;
        let cells = match rule.topology() {
            grid if grid.is_finite() => grid.area().volume(),
            _ => 2 * u128::from(population.to_u64().unwrap_or(u64::MAX)),
        };
        let least_interval =
            (cells / MAX_INTERVAL).clamp(1, MAX_INTERVAL).next_power_of_two() as u64;
        // On an unbounded lattice the backends skip settled cells or leap over generations, so a
        // doubling of the age can cost less than 32 samples would.
        let per_doubling = if rule.topology().is_unbounded() { 4 } else { USUAL_PER_DOUBLING };
        Self { sample_every: every.map(Text), least_interval, per_doubling, starts_early: true }
    }

    /// The age of the first sample after `age`.
    pub fn after(&self, age: &Count) -> Count {
        const YOUNG_BITS: u64 = 12;
        let (one, bits) = (BigUint::from(1_u8), age.0.bits());
        let samples =
            if bits <= YOUNG_BITS { USUAL_PER_DOUBLING } else { self.per_doubling.max(1) };
        let early = if self.starts_early { 1 << bits.clamp(2, 64) >> 2 } else { u128::MAX };
        let least = early.min(self.least_interval.max(1).into());
        let interval = match &self.sample_every {
            Some(Text(every)) => every.0.clone().max(one),
            // Numbers this large make long rows, so from here on each age is the square of the
            // last.
            None if bits > 64 => one << bits.next_power_of_two(),
            None => ((one << bits) / samples / 2_u8).max(least.into()),
        };
        Count((&age.0 / &interval + 1_u8) * interval)
    }
}

/// One row of the history.
pub struct Sample {
    pub state: State,
    /// Generations a second since the previous row, or since the run began.
    pub rate: Option<f64>,
    /// The resident memory, in bytes.
    pub memory: u64,
}

pub const COLUMNS: [&str; 11] = [
    "generation",
    "population",
    "min_x",
    "min_y",
    "min_z",
    "max_x",
    "max_y",
    "max_z",
    "digest",
    "rate",
    "memory_bytes",
];

/// Writes the first line of a history. No field of a history ever needs quoting.
pub fn write_header(output: &mut dyn Write) -> Result<()> {
    Ok(output.write_all((COLUMNS.join(",") + "\n").as_bytes())?)
}

impl Sample {
    pub fn write(&self, output: &mut dyn Write) -> Result<()> {
        let StateText { generation, population, bounds, digest } = self.state.clone().into();
        let (bounds, memory) = (bounds.unwrap_or_default().join(","), self.memory);
        let rate = self.rate.map_or_else(String::new, |rate| match rate {
            ..1e9 => format!("{rate:.3}"),
            _ => format!("{rate:.3e}"),
        });
        let row = format!("{generation},{population},{bounds},{digest},{rate},{memory}\n");
        Ok(output.write_all(row.as_bytes())?)
    }

    pub fn parse(row: &csv::StringRecord) -> Option<Self> {
        let fields: Vec<String> = row.iter().map(str::to_owned).collect();
        let [generation, population, bounds @ .., digest, rate, memory]: [String; 11] =
            fields.try_into().ok()?;
        let bounds = (!bounds[0].is_empty()).then_some(bounds);
        if bounds.is_none() != (population == "0") {
            return None;
        }
        let state = StateText { generation, population, bounds, digest }.try_into().ok()?;
        Some(Self { state, rate: rate.parse().ok(), memory: memory.parse().ok()? })
    }
}

/// Makes samples, and measures the rate and the memory that go into them.
pub struct Sampler {
    last_sample: (Instant, Count),
    memory: Option<(Instant, u64)>,
}

impl Sampler {
    pub fn new(generation: &Count) -> Self {
        Self { last_sample: (Instant::now(), generation.clone()), memory: None }
    }

    /// The resident memory of this process, in bytes. The figure is reused for 100 ms, because
    /// asking the system takes longer than the rest of a small universe's sample.
    pub fn memory(&mut self) -> u64 {
        self.memory.take_if(|(read_at, _)| read_at.elapsed() > Duration::from_millis(100));
        self.memory.get_or_insert_with(|| (Instant::now(), resident_bytes())).1
    }

    pub fn sample(&mut self, state: State, memory: u64) -> Sample {
        let now = (Instant::now(), state.generation.clone());
        let (then, before) = std::mem::replace(&mut self.last_sample, now);
        let generations = since(&before, &state.generation).to_f64();
        let rate = Some(generations / then.elapsed().as_secs_f64());
        Sample { state, rate: rate.filter(|rate| rate.is_normal()), memory }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_schedule_is_the_same_from_wherever_it_is_taken_up() {
        let schedule = Schedule::new(None, &"B3/S23:T128,128".parse().unwrap(), &Count::ZERO);
        let next = |age: u64| schedule.after(&age.into()).to_u64().unwrap();
        let mut sample = 0;
        while sample < 5000 {
            assert!((sample..next(sample)).all(|age| next(age) == next(sample)));
            sample = next(sample);
        }
        assert_eq!([0, 4, 8, 252, 256, 4096].map(next), [1, 6, 12, 256, 264, 4224]);
        assert_eq!(schedule.after(&"2^64".parse().unwrap()), "2^128".parse::<Count>().unwrap());
    }
}
