//! The places where a run can happen: this process, a child of it, or someone else's program.

mod program;
mod remote;
mod worker;

use std::time::Duration;

use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use super::entrant::Entrant;
use super::race::Settings;
use super::tasks::{Attempt, Clock, Task};
use super::{Answer, Status, Timing};
use crate::check::{Shortfall, catching_panics};
use crate::{Control, Error, Result, Simd};
pub(super) use program::{GraphProgram, LifeProgram, ReadClock, stated_seconds};
pub(super) use remote::Remote;
pub(super) use worker::Job;
pub use worker::serve;

/// One run.
#[derive(Serialize, Deserialize)]
pub struct Lap {
    pub answer: Answer,
    /// The time that counts.
    pub time: Duration,
    /// What the run took of the engine's share of time.
    pub cost: Duration,
    pub timing: Timing,
    pub peak_bytes: Option<u64>,
}

/// Why an engine has left the race.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dropout {
    pub status: Status,
    pub reason: String,
}

pub trait Runner {
    fn run(&mut self, limit: Duration, control: &Control) -> Result<Lap, Dropout>;

    /// How much of the memory limit it holds between runs.
    fn share_of_memory(&self) -> f64 {
        0.0
    }

    /// Lets go of that, at the price of a slower start.
    fn release(&mut self) {}
}

/// An engine that is known not to take part.
impl Runner for Dropout {
    fn run(&mut self, _: Duration, _: &Control) -> Result<Lap, Dropout> {
        Err(self.clone())
    }
}

impl From<Shortfall> for Dropout {
    fn from(shortfall: Shortfall) -> Self {
        let status = match shortfall {
            Shortfall::Unsupported(_) => Status::Unsupported,
            Shortfall::Memory(_) => Status::Memory,
            Shortfall::Timeout(_) => Status::Timeout,
            Shortfall::Wrong(_) => Status::Wrong,
            Shortfall::Failed(_) => Status::Failed,
        };
        Self { status, reason: shortfall.to_string() }
    }
}

impl From<Error> for Dropout {
    fn from(error: Error) -> Self {
        Shortfall::from(error).into()
    }
}

/// An engine of this process, in a pool of its own.
struct Local<'a> {
    attempt: Attempt<'a>,
    pool: ThreadPool,
    clock: &'a Clock<'a>,
}

impl<'a> Local<'a> {
    fn new(
        task: &'a dyn Task,
        engine: usize,
        threads: usize,
        simd: Simd,
        clock: &'a Clock<'a>,
    ) -> Result<Self> {
        Ok(Self { attempt: task.attempt(engine, simd), pool: crate::thread_pool(threads)?, clock })
    }
}

impl Runner for Local<'_> {
    fn run(&mut self, limit: Duration, control: &Control) -> Result<Lap, Dropout> {
        let Self { attempt, pool, clock } = self;
        let limited = control.with_time_limit(limit);
        let (answer, time) = catching_panics(|| pool.install(|| attempt(&limited, clock)))?;
        Ok(Lap { answer, time, cost: time, timing: Timing::Own, peak_bytes: None })
    }
}

/// The task's engines with the `wanted` names, to be run in this process.
pub(super) fn local_entrants<'a>(
    task: &'a dyn Task,
    settings: &'a Settings<'_>,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Entrant<'a>>> {
    let mut entrants = Vec::new();
    for (engine, profile) in task.profiles().iter().enumerate().filter(|(_, it)| wanted(&it.name)) {
        entrants.extend(Entrant::each(profile, settings, |threads, simd| {
            Ok(Box::new(Local::new(task, engine, threads, simd, &*settings.clock)?))
        })?);
    }
    Ok(entrants)
}
