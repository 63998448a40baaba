//! A run without a folder that takes samples, or waits for the pattern to settle.

use std::io::Write;
use std::time::{Duration, Instant};

use super::history::{Gauge, Schedule, write_header};
use super::stability::{Settling, Stability};
use super::state::{State, since};
use crate::common::error::Result;
use crate::{Control, Count, MemoryLimit, Stepper, Universe};

/// Steps a universe and looks at it on the way.
///
/// ```
/// use lifebench::soak::Observer;
/// use lifebench::{Backend, Control, Options, ReadOptions, load};
///
/// let start = load("r-pentomino", &ReadOptions::default())?.universe;
/// let mut stepper = Backend::default().build(&start, &Options::default())?;
/// let mut observer = Observer::default();
/// observer.until_stable = true;
/// let observed = observer.run(&mut *stepper, &start, None, &Control::new())?;
/// assert_eq!(observed.stability.map(|stability| stability.lifespan), Some(1103));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Observer {
    /// The most to step. Without a limit, steady growth also counts as having settled.
    pub generations: Option<Count>,
    /// The generations between samples. By default they are those of a soak.
    pub sample_every: Option<Count>,
    /// Whether to stop once the pattern has settled. It then takes one generation at a time.
    pub until_stable: bool,
    /// The limit on the stepper and the list of its populations together.
    pub memory: MemoryLimit,
}

/// What an [`Observer`] has seen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Observed {
    /// How many generations it took.
    pub generations: Count,
    /// The time for the stepping alone.
    pub stepping: Duration,
    /// `None` if it was not asked for, or the pattern has not settled.
    pub stability: Option<Stability>,
}

impl Observer {
    /// Steps `stepper`, which has the rule and the generation of `start`, and writes its samples
    /// to `history` as CSV. Each row is flushed as it is taken, and the last generation always has
    /// one. After an error, [`Error::generations_taken`](crate::Error::generations_taken) tells
    /// how far it got.
    pub fn run(
        &self,
        stepper: &mut dyn Stepper,
        start: &Universe,
        history: Option<&mut dyn Write>,
        control: &Control,
    ) -> Result<Observed> {
        let mut history = history.map(|output| History::begin(output, start)).transpose()?;
        let schedule =
            Schedule::new(self.sample_every.clone(), &start.rule, &stepper.population()?);
        let mut settling = (self.until_stable)
            .then(|| Settling::new(&start.rule, self.generations.is_none(), self.memory));
        let mut next_sample = Count::ZERO;
        let mut seen =
            Observed { generations: Count::ZERO, stepping: Duration::ZERO, stability: None };
        let failure = loop {
            let age = &seen.generations;
            let is_at_limit = self.generations.as_ref() == Some(age);
            if let Some(settling) = &mut settling {
                let at_the_limit =
                    |settling: &Settling| is_at_limit.then(|| settling.at_the_limit());
                seen.stability = match settling.add(stepper) {
                    Ok(stability) => stability.or_else(|| at_the_limit(settling)?),
                    Err(error) => break error.after_generations(age.clone()),
                };
            }
            let is_over = is_at_limit || seen.stability.is_some() || control.should_stop();
            if let Some(history) = history.as_mut().filter(|_| is_over || *age == next_sample) {
                history.add(stepper, age).map_err(|error| error.after_generations(age.clone()))?;
            }
            if is_over {
                return Ok(seen);
            }
            next_sample = schedule.after(age);
            let next = self.generations.iter().fold(&next_sample, Ord::min);
            let wanted = if self.until_stable { 1.into() } else { since(age, next) };
            let rest = self.generations.as_ref().filter(|_| !self.until_stable);
            stepper.plan_ahead(&rest.map(|limit| since(next, limit)).unwrap_or_default());
            let (began, control) = (Instant::now(), control.counting_from(age.to_f64()));
            let done = match stepper.advance(&wanted, &control) {
                Ok(done) => done,
                Err(error) => break error.after_earlier_calls(age),
            };
            seen.stepping += began.elapsed();
            seen.generations += &done;
            // A stop can come before any generation is taken, and then there is nothing new to see.
            settling.take_if(|_| done == 0);
        };
        if let Some((history, age)) = history.as_mut().zip(failure.generations_taken()) {
            // The first error is the one to report.
            let _ = history.add(stepper, age);
        }
        Err(failure)
    }
}

/// The CSV output of an [`Observer`].
struct History<'a> {
    output: &'a mut dyn Write,
    gauge: Gauge,
    first_generation: Count,
    /// The age of the last row.
    written: Option<Count>,
}

impl<'a> History<'a> {
    fn begin(output: &'a mut dyn Write, start: &Universe) -> Result<Self> {
        write_header(output)?;
        let (gauge, first_generation) = (Gauge::new(&start.generation), start.generation.clone());
        Ok(Self { output, gauge, first_generation, written: None })
    }

    /// Writes a row for `stepper`, which has taken `age` generations, unless that age has one.
    fn add(&mut self, stepper: &dyn Stepper, age: &Count) -> Result<()> {
        if self.written.replace(age.clone()).as_ref() == Some(age) {
            return Ok(());
        }
        let state = State { generation: &self.first_generation + age, summary: stepper.summary()? };
        let memory = self.gauge.memory();
        self.gauge.sample(state, memory).write(self.output)?;
        Ok(self.output.flush()?)
    }
}
