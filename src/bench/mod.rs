//! Benchmarking: time several engines on one universe, and count only the answers that agree.
//! [`Benchmark::of_searches`] times graph kernels in the same way, and proves their answers.
//!
//! Each engine runs once to warm up and to give its answer. Those whose answers stand are then
//! timed in turn, round after round, so that a slow spell of the machine falls on all alike. Every
//! timed run's answer is checked too, after the clock has stopped.
//!
//! ```
//! use lifebench::bench::{Benchmark, Status};
//! use lifebench::{Area, Control, Rule, Soup, Universe};
//!
//! let soup = Universe::new(Soup::new(Area::new((0, 0), (31, 31)), 0.5, 0)?, Rule::life());
//! let report = Benchmark::new("small soup", soup, 50.into()).runs(3).run(&Control::new())?;
//! assert!(report.results.iter().all(|row| row.status == Status::Ok));
//! println!("{report}");
//! # Ok::<(), lifebench::Error>(())
//! ```

mod entrant;
mod machine;
mod report;
mod searching;
mod stepping;
mod table;
mod work;

use std::time::{Duration, Instant};

use crate::check::{DEFAULT_TIME_LIMIT, Vote};
use crate::{Control, Error, Result, Simd};
use entrant::Entrant;
pub use machine::Machine;
pub use report::{Answer, Params, Report, Row, SearchingParams, Status, SteppingParams, Timing};
pub use searching::Searching;
pub use stepping::Stepping;
use work::Clock;
pub use work::Work;

/// Without a set number of runs, an engine is timed until it has used its share of time, but
/// within these bounds.
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;
const SHARE_OF_TIME: Duration = Duration::from_secs(2);

/// A race of engines over one piece of work: [`Stepping`] or [`Searching`].
#[must_use]
pub struct Benchmark<'a, W = Stepping> {
    name: String,
    work: W,
    threads: Vec<usize>,
    simd: Vec<Simd>,
    time_limit: Duration,
    runs: Option<usize>,
    clock: Box<Clock<'a>>,
    on_run: Box<dyn Fn(&str) + Sync + 'a>,
}

impl<'a, W: Work> Benchmark<'a, W> {
    fn of(name: String, work: W) -> Self {
        let start = Instant::now();
        Self {
            name,
            work,
            threads: distinct([1, rayon::current_num_threads()]),
            simd: vec![Simd::default()],
            time_limit: DEFAULT_TIME_LIMIT,
            runs: None,
            clock: Box::new(move || start.elapsed()),
            on_run: Box::new(|_| ()),
        }
    }

    /// The thread counts at which to time each engine that uses threads. The default is one, and
    /// as many as the current rayon pool has.
    pub fn threads(self, threads: impl IntoIterator<Item = usize>) -> Self {
        Self { threads: distinct(threads), ..self }
    }

    /// The instruction sets with which to time each engine that has a choice. The default is the
    /// widest.
    pub fn simd(self, simd: impl IntoIterator<Item = Simd>) -> Self {
        Self { simd: distinct(simd), ..self }
    }

    /// Cuts off an engine whose first run takes longer than this. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Times each engine exactly so many times. The default is 3 to 15, the more the faster it is.
    pub fn runs(self, runs: usize) -> Self {
        Self { runs: Some(runs), ..self }
    }

    /// Measures with another clock, such as processor time or a test's. The time limit keeps to
    /// real time.
    pub fn clock(self, clock: impl Fn() -> Duration + Sync + 'a) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    /// Calls `on_run` with an engine's name whenever it starts a run.
    pub fn on_run(self, on_run: impl Fn(&str) + Sync + 'a) -> Self {
        Self { on_run: Box::new(on_run), ..self }
    }

    /// Runs the race. If `control` stops it, the report has the rows that were measured by then.
    ///
    /// An engine that gives no answer or a wrong one is a row that says so. Only work that no
    /// engine could run is an error.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let mut entrants = self.entrants()?;
        let mut vote = Vote::new();
        for entrant in &mut entrants {
            if let Some(answer) = entrant.warm_up(self, control) {
                vote.cast(entrant.engine, answer);
            }
        }
        vote.discount(|engine, other| self.work.draws_on(engine, other));
        entrants.iter_mut().for_each(|entrant| entrant.judge(self, &vote));

        let is_due =
            |entrant: &Entrant<W>| entrant.samples().is_some_and(|so_far| self.wants_more(so_far));
        while entrants.iter().any(is_due) && !control.should_stop() {
            for entrant in entrants.iter_mut().filter(|entrant| is_due(entrant)) {
                entrant.sample(self, control);
            }
        }
        self.report(entrants, &vote)
    }

    fn entrants(&self) -> Result<Vec<Entrant<W>>> {
        if self.runs == Some(0) {
            return Err(Error::invalid("a benchmark needs at least one run"));
        }
        if self.threads.is_empty() || self.threads.contains(&0) || self.simd.is_empty() {
            return Err(Error::invalid(
                "a benchmark needs at least one thread and instruction set",
            ));
        }
        self.simd.iter().try_for_each(|&simd| self.work.validate(simd))?;
        let mut entrants = Vec::new();
        for (index, engine) in self.work.profiles().iter().enumerate() {
            let threads = if engine.uses_threads { &self.threads[..] } else { &[1] };
            let simd = self.simd.iter().map(|&simd| engine.uses_simd.then_some(simd));
            for simd in distinct(simd) {
                for &threads in threads {
                    entrants.push(Entrant::new(index, &engine.name, threads, simd)?);
                }
            }
        }
        Ok(entrants)
    }

    fn wants_more(&self, samples: &[Duration]) -> bool {
        let has_time_left = samples.iter().sum::<Duration>() < SHARE_OF_TIME;
        samples.len() < self.runs.unwrap_or(if has_time_left { MOST_RUNS } else { FEWEST_RUNS })
    }

    /// The answer that counts, if there is one.
    fn confirmed(vote: &Vote<Answer>) -> Option<&Answer> {
        let camp = match vote.camps() {
            [only] if W::PROVES_ANSWERS => Some(only),
            _ => vote.confirmed(),
        };
        camp.map(|camp| &camp.answer)
    }

    fn report(&self, entrants: Vec<Entrant<W>>, vote: &Vote<Answer>) -> Result<Report> {
        let end = vote.camps().first().map(|camp| &camp.answer);
        let params = self.work.params(end)?;
        let rows = entrants.into_iter().filter_map(|entrant| entrant.into_row(self, &params));
        let answer = Self::confirmed(vote).cloned();
        Ok(Report::new(rows.collect(), answer, vote.camps().len() <= 1))
    }
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
