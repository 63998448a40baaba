//! What `run` and `show` share: their flags, and stepping a pattern under a progress bar.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use lifebench::ensemble::{Objects, count_objects};
use lifebench::{
    Area, Backend, Cells, Count, MemoryLimit, Options, Pattern, Rule, Simulation, Stepper, Summary,
    Universe, WriteOptions,
};

use crate::args::{PATTERN_HELP, Processor, Reading};
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pub pattern: OsString,

    /// How many generations to step, such as 1000, 1_000, 1e6 or 2^40 [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub gens: Option<Count>,

    /// The backend to step with; `lifebench list` shows their names [default: auto]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    pub processor: Processor,
}

impl Args {
    /// `--gens`, or its default.
    pub fn generations(&self) -> Count {
        self.gens.clone().unwrap_or_default()
    }
}

/// A loaded pattern that becomes a [`Simulation`] only when it has to be stepped. So a pattern that
/// is too large for any backend can still be described and converted.
pub struct LazySimulation {
    /// The pattern as it was loaded. Its cells are freed once a backend has copied them.
    start: Universe,
    running: Option<Simulation>,
    /// The backend that the user has named.
    backend: Option<Backend>,
    pub options: Options,
    pub write_options: WriteOptions,
    /// The time for reading the pattern and copying it into the backend.
    pub load_time: Duration,
}

impl LazySimulation {
    pub fn load(args: &Args) -> Result<Self> {
        let options = args.processor.options(args.reading.memory())?;
        let began = Instant::now();
        let loaded = args.reading.load(&args.pattern)?;
        Ok(Self {
            start: loaded.universe,
            running: None,
            backend: args.backend,
            options,
            write_options: loaded.write_options,
            load_time: began.elapsed(),
        })
    }

    /// Steps `generations` times. If a signal or a limit stops it on the way, it tells the user and
    /// returns false. The cells are then those of the generation that it reached.
    pub fn advance(&mut self, generations: &Count, job: &Job) -> Result<bool> {
        if *generations == 0 && self.running.is_none() && self.backend.is_none() {
            return Ok(true);
        }
        self.advance_with(Some(generations), job, |simulation| {
            simulation.advance(generations, &job.control).map(drop)
        })
    }

    /// Like [`Self::advance`], but `step` does the stepping. `generations` is the number that
    /// `step` intends to take, if that is known.
    pub fn advance_with(
        &mut self,
        generations: Option<&Count>,
        job: &Job,
        step: impl FnOnce(&mut Simulation) -> lifebench::Result<()>,
    ) -> Result<bool> {
        let backend = self.backend.unwrap_or_default();
        let simulation = match &mut self.running {
            Some(simulation) => simulation,
            none @ None => {
                let began = Instant::now();
                let simulation = Simulation::with_engine(&self.start, backend, &self.options)?;
                self.start.cells = Arc::new(Pattern::new());
                self.load_time += began.elapsed();
                none.insert(simulation)
            }
        };
        job.begin_work();
        let first = simulation.generation().clone();
        let outcome = match generations {
            Some(generations) => job.stepping(generations, |label| {
                label.set(backend.name());
                step(simulation)
            }),
            None => job.waiting(backend.name(), || step(simulation)),
        };
        let reached = simulation.generation();
        let is_at_goal = generations.is_some_and(|generations| &first + generations == *reached);
        let how = match outcome {
            Ok(()) if is_at_goal || !job.is_interrupted() => return Ok(true),
            Ok(()) => "interrupted",
            // There is no work to save if no generation was taken, or if nobody knows how many.
            Err(error) if *reached == first || error.generations_taken().is_none() => {
                return Err(error.into());
            }
            error => {
                job.attempt(error);
                "stopped"
            }
        };
        output::note(format_args!("{how} at generation {reached}"));
        Ok(false)
    }

    /// Whether a backend has been built, so that there may be work to lose.
    pub fn has_begun(&self) -> bool {
        self.running.is_some()
    }

    pub fn rule(&self) -> &Rule {
        &self.start.rule
    }

    pub fn cells(&self) -> &dyn Cells {
        self.running.as_ref().map_or(&*self.start.cells, |simulation| simulation)
    }

    pub fn stepping_time(&self) -> Duration {
        self.running.as_ref().map(Simulation::stepping_time).unwrap_or_default()
    }

    pub fn summary(&self) -> Result<Summary> {
        let cells = self.cells();
        if self.running.is_none() && cells.bytes_held() == 0 {
            // A soup is generated on demand, so it can be large enough to take years. Refuse one
            // that could not be held in memory.
            let bits = u128::from(cells.outline()?.blocks) * 64 * 64;
            self.options.memory.check(bits / 8, "the pattern")?;
        }
        Ok(cells.summary()?)
    }

    /// Counts the objects among the current cells, and warns of any cells that have not settled.
    pub fn objects(&self, job: &Job) -> Result<Objects> {
        let cells = self.cells().snapshot(Area::EVERYWHERE, self.options.memory)?;
        let generation =
            self.running.as_ref().map_or(&self.start.generation, Simulation::generation);
        let universe = Universe::new(cells, self.rule().clone()).at_generation(generation.clone());
        let options = self.options.with_memory(MemoryLimit::new(
            self.options.memory.bytes().saturating_sub(self.cells().bytes_held()),
        ));
        let objects =
            job.waiting("objects", || count_objects(&universe, &options, &job.control))?;
        if objects.unsettled_cells > 0 {
            output::warn(&[format!(
                "{} cells have not settled, and are not counted; step further with --gens or --until-stable",
                objects.unsettled_cells
            )]);
        }
        Ok(objects)
    }

    /// The part of the report that `run` and `show` share. `summary` is that of the current cells.
    pub fn state<'a>(&'a self, summary: &'a Summary) -> output::State<'a> {
        let (backends, generation) = match &self.running {
            Some(simulation) => (simulation.backend_names(), simulation.generation()),
            None => (vec!["none"], &self.start.generation),
        };
        output::State { rule: self.rule(), backends, generation, summary }
    }

    pub fn into_universe(self) -> Universe {
        self.running.map_or(self.start, Simulation::into_universe)
    }
}
