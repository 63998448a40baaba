//! Setting up a race.

use std::time::{Duration, Instant};

use super::Report;
use super::race::{self, Settings};
use super::runners::local_entrants;
use super::tasks::{Stepping, Task};
use crate::check::DEFAULT_TIME_LIMIT;
use crate::{Control, Result, Simd};

/// A race of engines over one piece of work: [`Stepping`], [`Searching`](super::Searching) or a
/// [`Workload`](super::Workload).
#[must_use]
pub struct Benchmark<'a, W = Stepping> {
    pub(super) work: W,
    pub(super) settings: Settings<'a>,
}

/// What a [`Benchmark`] can time. It cannot be implemented outside this crate.
pub trait Work: Measure {}

impl<T: Measure> Work for T {}

pub trait Measure {
    fn measure(&self, settings: &Settings<'_>, control: &Control) -> Result<Report>;
}

impl<T: Task> Measure for T {
    fn measure(&self, settings: &Settings<'_>, control: &Control) -> Result<Report> {
        self.validate()?;
        Ok(race::run(self, local_entrants(self, settings, |_| true)?, None, settings, control))
    }
}

impl<'a, W: Work> Benchmark<'a, W> {
    pub(super) fn of(name: String, work: W) -> Self {
        let start = Instant::now();
        let settings = Settings {
            name,
            threads: distinct([1, rayon::current_num_threads()]),
            simd: vec![Simd::default()],
            time_limit: DEFAULT_TIME_LIMIT,
            runs: None,
            share_of_time: Duration::from_secs(2),
            clock: Box::new(move || start.elapsed()),
            on_run: Box::new(|_| ()),
        };
        Self { work, settings }
    }

    /// The thread counts at which to time each engine that uses threads. The default is one, and
    /// as many as the current rayon pool has.
    pub fn threads(mut self, threads: impl IntoIterator<Item = usize>) -> Self {
        self.settings.threads = distinct(threads);
        self
    }

    /// The instruction sets with which to time each engine that has a choice. The default is the
    /// widest.
    pub fn simd(mut self, simd: impl IntoIterator<Item = Simd>) -> Self {
        self.settings.simd = distinct(simd);
        self
    }

    /// Cuts off an engine whose first run takes longer than this. The default is 10 seconds.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.settings.time_limit = time_limit;
        self
    }

    /// Times each engine exactly so many times.
    pub fn runs(mut self, runs: usize) -> Self {
        self.settings.runs = Some(runs);
        self
    }

    /// Without a number of runs, times each engine until it has used so much time, but at least 3
    /// times and at most 15. The default is 2 seconds.
    pub fn share_of_time(mut self, share: Duration) -> Self {
        self.settings.share_of_time = share;
        self
    }

    /// Measures the engines of this process with another clock, such as processor time or a
    /// test's. The time limit keeps to real time.
    pub fn clock(mut self, clock: impl Fn() -> Duration + Sync + 'a) -> Self {
        self.settings.clock = Box::new(clock);
        self
    }

    /// Calls `on_run` with an engine's name whenever it starts a run.
    pub fn on_run(mut self, on_run: impl Fn(&str) + Sync + 'a) -> Self {
        self.settings.on_run = Box::new(on_run);
        self
    }

    /// Runs the race. If `control` stops it, the report has the rows that were measured by then.
    ///
    /// An engine that gives no answer or a wrong one is a row that says so. Only work that no
    /// engine could run is an error.
    pub fn run(&self, control: &Control) -> Result<Report> {
        self.settings.validate()?;
        self.work.measure(&self.settings, control)
    }
}

pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
