//! The series of samples: when they are taken, and their CSV form.

mod log;
#[cfg(feature = "report")]
mod plot;

use std::io::Write;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::state::{Spelled, State};
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::common::memory::resident_bytes;
use crate::{Count, Rule};
pub use log::Log;

/// At which ages samples are taken. That depends on no clock, so a soak that was killed many times
/// has the rows of one that never was.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub sample_every: Option<Text<Count>>,
    /// Without `sample_every`: the shortest interval, and the samples in each doubling of an age
    /// that is no longer young. Both are powers of two.
    pub least_interval: u64,
    pub per_doubling: u64,
}

/// The samples in each doubling of a young age, or of any age on a grid.
const DENSE: u64 = 32;

impl Schedule {
    /// A sample costs as much as a hundred generations, which matters only in a large universe.
    pub fn new(every: Option<Count>, rule: &Rule, population: &Count) -> Self {
        const MOST: u128 = 4096;
        let cells = match rule.topology() {
            grid if grid.is_finite() => grid.area().volume(),
            _ => 2 * u128::from(population.to_u64().unwrap_or(u64::MAX)),
        };
        let least_interval = (cells / MOST).clamp(1, MOST).next_power_of_two() as u64;
        // Here cells sleep or are leapt over, so that a doubling can cost less than 32 samples do.
        let per_doubling = if rule.topology().is_unbounded() { 4 } else { DENSE };
        Self { sample_every: every.map(Text), least_interval, per_doubling }
    }

    /// The first age of a sample after `age`.
    pub fn after(&self, age: &Count) -> Count {
        const YOUNG_BITS: u64 = 12;
        let (one, bits) = (BigUint::from(1_u8), age.0.bits());
        let samples = if bits <= YOUNG_BITS { DENSE } else { self.per_doubling.max(1) };
        let interval = match &self.sample_every {
            Some(Text(every)) => every.0.clone().max(one),
            // Such numbers make long rows, so from here on each age is the square of the last.
            None if bits > 64 => one << bits.next_power_of_two(),
            None => ((one << bits) / samples / 2_u8).max(self.least_interval.max(1).into()),
        };
        Count((&age.0 / &interval + 1_u8) * interval)
    }
}

/// One row.
pub struct Sample {
    pub state: State,
    /// Generations a second since the row before, or since the run began.
    pub rate: Option<f64>,
    pub memory: u64,
}

const COLUMNS: [&str; 11] = [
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

/// No field ever needs quoting.
pub fn write_header(output: &mut dyn Write) -> Result<()> {
    Ok(output.write_all((COLUMNS.join(",") + "\n").as_bytes())?)
}

impl Sample {
    pub fn write(&self, output: &mut dyn Write) -> Result<()> {
        let Spelled { generation, population, bounds, digest } = self.state.clone().into();
        let (bounds, memory) = (bounds.unwrap_or_default().join(","), self.memory);
        let rate = self.rate.map_or_else(String::new, |rate| match rate {
            ..1e9 => format!("{rate:.3}"),
            _ => format!("{rate:.3e}"),
        });
        let row = format!("{generation},{population},{bounds},{digest},{rate},{memory}\n");
        Ok(output.write_all(row.as_bytes())?)
    }

    fn parse(row: &csv::StringRecord) -> Option<Self> {
        let fields: Vec<String> = row.iter().map(str::to_owned).collect();
        let [generation, population, bounds @ .., digest, rate, memory]: [String; 11] =
            fields.try_into().ok()?;
        let bounds = (!bounds[0].is_empty()).then_some(bounds);
        if bounds.is_none() != (population == "0") {
            return None;
        }
        let state = Spelled { generation, population, bounds, digest }.try_into().ok()?;
        Some(Self { state, rate: rate.parse().ok(), memory: memory.parse().ok()? })
    }
}

/// Measures what a sample says about the run.
pub struct Gauge {
    last_sample: (Instant, Count),
    memory: Option<(Instant, u64)>,
}

impl Gauge {
    pub fn new(generation: &Count) -> Self {
        Self { last_sample: (Instant::now(), generation.clone()), memory: None }
    }

    /// This process's. Asking the system takes longer than a small universe's sample does.
    pub fn memory(&mut self) -> u64 {
        self.memory.take_if(|(asked, _)| asked.elapsed() > Duration::from_millis(100));
        self.memory.get_or_insert_with(|| (Instant::now(), resident_bytes())).1
    }

    pub fn sample(&mut self, state: State, memory: u64) -> Sample {
        let now = (Instant::now(), state.generation.clone());
        let (then, before) = std::mem::replace(&mut self.last_sample, now);
        let generations = super::state::since(&before, &state.generation).to_f64();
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
        assert_eq!([0, 252, 256, 4096].map(next), [4, 256, 264, 4224]);
        assert_eq!(schedule.after(&"2^64".parse().unwrap()), "2^128".parse::<Count>().unwrap());
    }
}
