//! One engine at one thread count and instruction set, on its way through a benchmark.

use std::time::Duration;

use rayon::ThreadPool;

use super::{Answer, Benchmark, Params, Row, Status, Timing, Work};
use crate::check::Vote;
use crate::{Control, Result, Simd};

pub(super) struct Entrant<W: Work> {
    /// An index into the work's engines.
    pub engine: usize,
    name: String,
    kept: W::Kept,
    simd: Option<Simd>,
    pool: ThreadPool,
    standing: Standing,
}

enum Standing {
    Waiting,
    Racing { answer: Answer, is_confirmed: bool, samples: Vec<Duration> },
    Out { status: Status, reason: String },
}

impl<W: Work> Entrant<W> {
    pub fn new(engine: usize, name: &str, threads: usize, simd: Option<Simd>) -> Result<Self> {
        let pool = crate::thread_pool(threads)?;
        let (name, kept) = (name.to_owned(), W::Kept::default());
        Ok(Self { engine, name, kept, simd, pool, standing: Standing::Waiting })
    }

    /// Its times so far, if it is still in the race.
    pub fn samples(&self) -> Option<&[Duration]> {
        match &self.standing {
            Standing::Racing { samples, .. } => Some(samples),
            _ => None,
        }
    }

    /// The first run, whose time is not kept.
    pub fn warm_up(&mut self, benchmark: &Benchmark<'_, W>, control: &Control) -> Option<Answer> {
        let (answer, _) = self.run(benchmark, benchmark.time_limit, control)?;
        let kept = answer.clone();
        self.standing = Standing::Racing { answer: kept, is_confirmed: false, samples: Vec::new() };
        Some(answer)
    }

    /// Holds its answer against those of the others.
    pub fn judge(&mut self, benchmark: &Benchmark<'_, W>, vote: &Vote<Answer>) {
        let Standing::Racing { answer, is_confirmed, .. } = &mut self.standing else { return };
        *is_confirmed = Benchmark::<W>::confirmed(vote) == Some(answer);
        let rivals = vote.camps().iter().find(|camp| camp.answer != *answer);
        if let Some(rivals) = rivals.filter(|_| !*is_confirmed) {
            let profiles = benchmark.work.profiles();
            let names = rivals.engines.iter().map(|&index| profiles[index].name.as_str());
            let reason = format!("disagrees with {}", names.collect::<Vec<_>>().join(", "));
            // Without a majority nobody is known to be wrong, but nobody gets a time either.
            let status =
                if vote.confirmed().is_some() { Status::Wrong } else { Status::Unverified };
            self.standing = Standing::Out { status, reason };
        }
    }

    /// One timed run.
    pub fn sample(&mut self, benchmark: &Benchmark<'_, W>, control: &Control) {
        // Noise should not cut off an engine whose first run was just inside the limit.
        let limit = benchmark.time_limit.saturating_mul(2);
        let Some((result, time)) = self.run(benchmark, limit, control) else { return };
        match &mut self.standing {
            Standing::Racing { answer, samples, .. } if *answer == result => samples.push(time),
            standing => {
                let reason = "gives different answers from run to run".to_owned();
                *standing = Standing::Out { status: Status::Wrong, reason };
            }
        }
    }

    /// Returns the answer and the time that counts, or else retires from the race.
    fn run(
        &mut self,
        benchmark: &Benchmark<'_, W>,
        limit: Duration,
        control: &Control,
    ) -> Option<(Answer, Duration)> {
        if control.should_stop() {
            return None;
        }
        (benchmark.on_run)(&self.name);
        let (simd, limited) = (self.simd.unwrap_or_default(), control.with_time_limit(limit));
        let Self { engine, kept, pool, .. } = self;
        let outcome =
            pool.install(|| benchmark.work.run(*engine, simd, kept, &limited, &*benchmark.clock));
        // Being interrupted is not held against it.
        if let (Err(shortfall), false) = (&outcome, control.should_stop()) {
            self.standing =
                Standing::Out { status: shortfall.into(), reason: shortfall.to_string() };
        }
        outcome.ok()
    }

    /// `None` if the benchmark was stopped before there was anything to say.
    pub fn into_row(self, benchmark: &Benchmark<'_, W>, params: &Params) -> Option<Row> {
        let (status, reason, samples) = match self.standing {
            Standing::Waiting => return None,
            Standing::Racing { samples, .. } if samples.is_empty() => return None,
            Standing::Racing { is_confirmed: true, samples, .. } => (Status::Ok, None, samples),
            Standing::Racing { samples, .. } => {
                (Status::Unverified, Some("no other engine confirmed it".to_owned()), samples)
            }
            Standing::Out { status, reason } => (status, Some(reason), Vec::new()),
        };
        let mut row = Row {
            workload: benchmark.name.clone(),
            engine: self.name,
            threads: self.pool.current_num_threads(),
            simd: self.simd,
            params: params.clone(),
            status,
            reason,
            samples: samples.iter().map(Duration::as_secs_f64).collect(),
            rate: None,
            timing: Timing::Own,
            peak_bytes: None,
        };
        row.rate =
            row.median().filter(|&median| median > 0.0).map(|median| params.amount() / median);
        Some(row)
    }
}
