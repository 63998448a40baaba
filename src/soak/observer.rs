//! A run without a folder that takes samples, or waits for the pattern to settle.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::history::{Gauge, Schedule, write_header};
use super::stability::{Settling, Stability};
use super::state::{State, since};
use crate::error::Result;
use crate::{Control, Count, MemoryLimit, Stepper, Universe, files};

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
    /// to `history` as CSV. The last generation is always among them.
    pub fn run(
        &self,
        stepper: &mut dyn Stepper,
        start: &Universe,
        history: Option<&mut dyn Write>,
        control: &Control,
    ) -> Result<Observed> {
        let mut history = history.map(BufWriter::new);
        history.iter_mut().try_for_each(|output| write_header(output))?;
        let schedule =
            Schedule::new(self.sample_every.clone(), &start.rule, &stepper.population()?);
        let mut settling = (self.until_stable)
            .then(|| Settling::new(&start.rule, self.generations.is_none(), self.memory));
        let (mut gauge, mut next_sample) = (Gauge::new(&start.generation), Count::ZERO);
        let mut is_written = false;
        let mut seen =
            Observed { generations: Count::ZERO, stepping: Duration::ZERO, stability: None };
        loop {
            let age = &seen.generations;
            let is_at_limit = self.generations.as_ref() == Some(age);
            if let Some(settling) = &mut settling {
                let at_the_limit =
                    |settling: &Settling| is_at_limit.then(|| settling.at_the_limit());
                seen.stability = settling.add(stepper)?.or_else(|| at_the_limit(settling)?);
            }
            let is_over = is_at_limit || seen.stability.is_some() || control.should_stop();
            let is_due = !is_written && (is_over || *age == next_sample);
            if let Some(output) = history.as_mut().filter(|_| is_due) {
                is_written = true;
                let state =
                    State { generation: &start.generation + age, summary: stepper.summary()? };
                let memory = gauge.memory();
                gauge.sample(state, memory).write(output)?;
            }
            if is_over {
                history.iter_mut().try_for_each(Write::flush)?;
                return Ok(seen);
            }
            next_sample = schedule.after(age);
            let next = self.generations.iter().fold(&next_sample, Ord::min);
            let wanted = if self.until_stable { 1.into() } else { since(age, next) };
            let rest = self.generations.as_ref().filter(|_| !self.until_stable);
            let rest = rest.map_or(0.0, |limit| since(next, limit).to_f64());
            let (began, control) = (Instant::now(), control.counting_from(age.to_f64()));
            let done = stepper.advance(&wanted, &control.followed_by(rest))?;
            seen.stepping += began.elapsed();
            seen.generations += &done;
            // A stop can come before any generation is taken, and then there is nothing new to see.
            settling.take_if(|_| done == 0);
            is_written &= done == 0;
        }
    }

    /// [`Self::run`], with the history in a file that is written whole or not at all.
    pub fn run_and_save(
        &self,
        stepper: &mut dyn Stepper,
        start: &Universe,
        path: &Path,
        control: &Control,
    ) -> Result<Observed> {
        files::save(path, |file| self.run(stepper, start, Some(file), control))
    }
}
