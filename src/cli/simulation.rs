//! A pattern on its way through the generations, for `run` and `show`.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use lifebench::{
    Backend, Cells, Count, Options, Pattern, Stepper, Summary, Universe, WriteOptions,
};
use serde_json::Value;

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

    /// The backend to step with; `lifebench list` names them [default: auto]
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

pub struct Simulation {
    /// Its cells are those of the input only until a backend takes over.
    pub universe: Universe,
    pub options: Options,
    pub write_options: WriteOptions,
    pub load_time: Duration,
    pub step_time: Duration,
    /// The backend that the user named.
    chosen: Option<Backend>,
    running: Option<(Backend, Box<dyn Stepper>)>,
}

impl Simulation {
    pub fn load(args: &Args) -> Result<Self> {
        let options = args.processor.options(args.reading.memory())?;
        let start = Instant::now();
        let loaded = args.reading.load(&args.pattern)?;
        Ok(Self {
            universe: loaded.universe,
            options,
            write_options: loaded.write_options,
            load_time: start.elapsed(),
            step_time: Duration::ZERO,
            chosen: args.backend,
            running: None,
        })
    }

    /// Returns false, having told the user, if a signal or a limit stopped it on the way. The
    /// simulation then stands at the generation that it reached.
    pub fn advance(&mut self, generations: &Count, job: &Job) -> Result<bool> {
        // With no backend, a pattern too large for any can still be described and converted.
        if *generations == 0 && self.running.is_none() && self.chosen.is_none() {
            return Ok(true);
        }
        self.drive(Some(generations), job, |stepper, _| {
            let start = Instant::now();
            Ok((stepper.advance(generations, &job.control)?, start.elapsed()))
        })
    }

    /// Like [`Self::advance`], with `work` doing the stepping. That is told the rule and the
    /// generation, and returns how far it got and its time for the stepping alone.
    pub fn drive(
        &mut self,
        generations: Option<&Count>,
        job: &Job,
        work: impl FnOnce(&mut dyn Stepper, &Universe) -> lifebench::Result<(Count, Duration)>,
    ) -> Result<bool> {
        let (backend, stepper) = match &mut self.running {
            Some(running) => running,
            none @ None => {
                let (backend, start) = (self.chosen.unwrap_or_default(), Instant::now());
                let stepper = backend.build(&self.universe, &self.options)?;
                self.universe.cells = Arc::new(Pattern::new());
                self.load_time += start.elapsed();
                none.insert((backend, stepper))
            }
        };
        job.begin_work();
        let (work, start) = (|| work(&mut **stepper, &self.universe), Instant::now());
        let outcome = match generations {
            Some(generations) => job.stepping(generations, |label| {
                label.set(backend.name());
                work()
            }),
            None => job.waiting(backend.name(), work),
        };
        let (done, time, early_end) = match outcome {
            Ok((done, time)) => {
                let is_cut_short = job.is_interrupted() && generations != Some(&done);
                (done, time, is_cut_short.then_some("interrupted"))
            }
            Err(error) => {
                // An error before the first generation is a refusal, with no work to report.
                let Some(done) = error.generations_taken().filter(|done| **done != 0).cloned()
                else {
                    return Err(error.into());
                };
                job.attempt(Err::<(), _>(error));
                (done, start.elapsed(), Some("stopped"))
            }
        };
        self.step_time += time;
        self.universe.generation += &done;
        if let Some(how) = early_end {
            output::note(format_args!("{how} at generation {}", self.universe.generation));
        }
        Ok(early_end.is_none())
    }

    /// Whether a backend has taken over, so that there may be work to lose.
    pub fn has_begun(&self) -> bool {
        self.running.is_some()
    }

    pub fn cells(&self) -> &dyn Cells {
        self.running.as_ref().map_or(&*self.universe.cells, |(_, stepper)| &**stepper)
    }

    /// In order of use. There is more than one if `auto` has changed over.
    pub fn backends_used(&self) -> Vec<&'static str> {
        match &self.running {
            None => vec!["none"],
            Some((backend, stepper)) if stepper.backends_used().is_empty() => vec![backend.name()],
            Some((_, stepper)) => stepper.backends_used().to_vec(),
        }
    }

    pub fn summary(&self) -> Result<Summary> {
        let cells = self.cells();
        if self.running.is_none() && cells.bytes_held() == 0 {
            // A soup takes no memory until it is made, and so can be large enough to take years.
            let bits = u128::from(cells.outline()?.blocks) * 64 * 64;
            self.options.memory.check(bits / 8, "the pattern")?;
        }
        Ok(cells.summary()?)
    }

    /// The fields that `run` and `show` share.
    pub fn json(&self, summary: &Summary) -> Value {
        let Universe { rule, generation, .. } = &self.universe;
        output::State { rule, backends: &self.backends_used(), generation, summary }.json()
    }

    pub fn into_universe(mut self) -> Universe {
        if let Some((_, stepper)) = self.running {
            self.universe.cells = Arc::<dyn Stepper>::from(stepper);
        }
        self.universe
    }
}
