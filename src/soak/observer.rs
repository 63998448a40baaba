//! Watching a run that has no folder: writing its history, and telling when its pattern has
//! settled.

use std::io::Write;
use std::time::{Duration, Instant};

use super::history::{Sampler, Schedule, write_header};
use super::stability::{Stability, StabilityDetector};
use super::state::{State, since};
use crate::common::error::Result;
use crate::{Cells, Control, Count, MemoryLimit, Simulation, Stepper};

/// Steps a simulation, and on the way takes samples or watches for the pattern to settle.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    /// The most generations to take. Without this limit, steady growth also counts as settled.
    pub generations: Option<Count>,
    /// The number of generations between samples. The default is the schedule of a soak.
    pub sample_every: Option<Count>,
    /// Whether to stop once the pattern has settled.
    pub until_stable: bool,
    /// The limit on the backend and the list of past populations together.
    pub memory: MemoryLimit,
}

impl Observer {
    /// Steps `simulation`, and writes its samples to `history` as CSV. Each row is flushed at once,
    /// and the last generation always has one.
    ///
    /// Returns how the pattern has settled, if `until_stable` is set and it has. The time for
    /// finding that out counts as [stepping time](Simulation::stepping_time). After an error,
    /// [`Error::generations_taken`](crate::Error::generations_taken) tells how far it got.
    pub fn run(
        &self,
        simulation: &mut Simulation,
        history: Option<&mut dyn Write>,
        control: &Control,
    ) -> Result<Option<Stability>> {
        let mut history = history.map(|output| History::begin(output, simulation)).transpose()?;
        let (began, stepped) = (Instant::now(), simulation.stepping_time());
        let outcome = self.step(simulation, &mut history, control);
        if self.until_stable {
            let writing = history.as_ref().map_or(Duration::ZERO, |history| history.time);
            simulation.set_stepping_time(stepped + began.elapsed().saturating_sub(writing));
        }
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
        let detector = || StabilityDetector::new(simulation, rule, limit.is_none(), self.memory);
        let mut detector = self.until_stable.then(detector).transpose()?;
        let (mut age, mut next_sample) = (Count::ZERO, Count::ZERO);
        loop {
            let at_this_age = |error: crate::Error| error.after_generations(age.clone());
            let (is_at_limit, mut stability) = (limit == Some(&age), None);
            if let Some(detector) = &mut detector {
                stability = detector.verdict(simulation).map_err(at_this_age)?;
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
            let control = control.counting_from(age.to_f64());
            let taken = match &mut detector {
                Some(detector) => {
                    let pause = if history.is_some() { Some(next) } else { limit };
                    let most = pause.and_then(|pause| since(&age, pause).to_u64());
                    detector
                        .advance(simulation, most.unwrap_or(u64::MAX), &control)
                        .map(Count::from)
                }
                None => {
                    simulation
                        .plan_ahead(&limit.map(|limit| since(next, limit)).unwrap_or_default());
                    simulation.advance(&since(&age, next), &control)
                }
            };
            age += &taken.map_err(|error| error.after_earlier_calls(&age))?;
        }
    }
}

/// The CSV output of an [`Observer`].
struct History<'a> {
    output: &'a mut dyn Write,
    sampler: Sampler,
    /// The generation of the last row.
    written: Option<Count>,
    /// The time that the rows have taken.
    time: Duration,
}

impl<'a> History<'a> {
    fn begin(output: &'a mut dyn Write, simulation: &Simulation) -> Result<Self> {
        write_header(output)?;
        Ok(Self {
            output,
            sampler: Sampler::new(simulation.generation()),
            written: None,
            time: Duration::ZERO,
        })
    }

    /// Writes a row for the current generation, unless it has one already.
    fn add(&mut self, simulation: &Simulation) -> Result<()> {
        let generation = simulation.generation().clone();
        if self.written.replace(generation.clone()).as_ref() == Some(&generation) {
            return Ok(());
        }
        let began = Instant::now();
        let state = State { generation, summary: simulation.summary()? };
        let memory = self.sampler.memory();
        self.sampler.sample(state, memory).write(self.output)?;
        self.output.flush()?;
        self.time += began.elapsed();
        Ok(())
    }
}
