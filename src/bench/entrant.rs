//! One engine at one thread count and instruction set, on its way through a race.

use std::time::Duration;

use super::distinct;
use super::race::Settings;
use super::runners::{Dropout, Lap, Runner};
use super::tasks::Profile;
use super::{Answer, Params, Row, Status, Timing};
use crate::{Control, Result, Simd};

pub struct Entrant<'a> {
    pub profile: Profile,
    pub runner: Box<dyn Runner + 'a>,
    threads: usize,
    simd: Option<Simd>,
    standing: Standing,
    record: Record,
}

/// What the timed runs have come to.
#[derive(Default)]
struct Record {
    seconds: Vec<f64>,
    cost: Duration,
    timing: Timing,
    peak_bytes: Option<u64>,
}

impl Record {
    fn add(&mut self, lap: Lap) {
        self.seconds.push(lap.time.as_secs_f64());
        self.cost += lap.cost;
        self.peak_bytes = self.peak_bytes.max(lap.peak_bytes);
        if lap.timing != Timing::Own {
            self.timing = lap.timing;
        }
    }
}

enum Standing {
    Waiting,
    Racing { answer: Answer, is_confirmed: bool },
    Out(Dropout),
}

impl<'a> Entrant<'a> {
    /// An entrant for each setting that the engine uses.
    pub fn each(
        profile: &Profile,
        settings: &Settings<'_>,
        mut runner: impl FnMut(usize, Simd) -> Result<Box<dyn Runner + 'a>>,
    ) -> Result<Vec<Self>> {
        let mut entrants = Vec::new();
        for simd in distinct(settings.simd.iter().map(|&simd| profile.uses_simd.then_some(simd))) {
            for &threads in if profile.uses_threads { &settings.threads[..] } else { &[1] } {
                let (profile, runner) =
                    (profile.clone(), runner(threads, simd.unwrap_or_default())?);
                let (standing, record) = (Standing::Waiting, Record::default());
                entrants.push(Self { profile, runner, threads, simd, standing, record });
            }
        }
        Ok(entrants)
    }

    /// Its answer, if it is still in the race.
    pub fn answer(&self) -> Option<&Answer> {
        match &self.standing {
            Standing::Racing { answer, .. } => Some(answer),
            _ => None,
        }
    }

    /// Its timed runs so far and what they cost, if it is still in the race.
    pub fn progress(&self) -> Option<(usize, Duration)> {
        self.answer().map(|_| (self.record.seconds.len(), self.record.cost))
    }

    /// The first run, whose time is not kept.
    pub fn warm_up(
        &mut self,
        expected: Option<&Answer>,
        settings: &Settings<'_>,
        control: &Control,
    ) {
        let Some(Lap { answer, .. }) = self.run(settings.time_limit, control) else {
            return;
        };
        match expected.and_then(|expected| answer.difference_from(expected)) {
            Some(why) => {
                self.retire(Status::Wrong, format!("disagrees with the stored answer: {why}"))
            }
            None => self.standing = Standing::Racing { answer, is_confirmed: false },
        }
    }

    pub fn confirm(&mut self) {
        if let Standing::Racing { is_confirmed, .. } = &mut self.standing {
            *is_confirmed = true;
        }
    }

    pub fn retire(&mut self, status: Status, reason: String) {
        self.standing = Standing::Out(Dropout { status, reason });
        self.record = Record::default();
        self.runner.release();
    }

    /// One timed run.
    pub fn sample(&mut self, settings: &Settings<'_>, control: &Control) {
        // Noise should not cut off an engine whose first run was just inside the limit.
        let Some(lap) = self.run(settings.time_limit.saturating_mul(2), control) else {
            return;
        };
        match self.answer() == Some(&lap.answer) {
            true => self.record.add(lap),
            false => {
                self.retire(Status::Wrong, "gives different answers from run to run".to_owned())
            }
        }
    }

    fn run(&mut self, limit: Duration, control: &Control) -> Option<Lap> {
        if control.should_stop() {
            return None;
        }
        match self.runner.run(limit, control) {
            Ok(lap) => return Some(lap),
            // Being interrupted is not held against it.
            Err(_) if control.should_stop() => {}
            Err(Dropout { status, reason }) => self.retire(status, reason),
        }
        None
    }

    /// `None` if the race was stopped before there was anything to say.
    pub fn into_row(self, workload: &str, params: &Params) -> Option<Row> {
        let without_position = self.answer().is_some_and(Answer::is_shape_only);
        let (status, reason) = match self.standing {
            Standing::Out(Dropout { status, reason }) => (status, Some(reason)),
            _ if self.record.seconds.is_empty() => return None,
            Standing::Racing { is_confirmed: true, .. } => (Status::Ok, None),
            _ => (Status::Unverified, Some("no other engine confirmed it".to_owned())),
        };
        let row = Row {
            workload: workload.to_owned(),
            engine: self.profile.name,
            threads: self.threads,
            simd: self.simd,
            origin: self.profile.origin,
            device: self.profile.device.as_ref().map(|device| device.name().to_owned()),
            software_adapter: self.profile.device.is_some_and(|device| device.is_software()),
            without_position,
            params: params.clone(),
            status,
            reason,
            samples: self.record.seconds,
            median: None,
            interval: None,
            rate: None,
            timing: self.record.timing,
            peak_bytes: self.record.peak_bytes,
        };
        Some(row.with_statistics())
    }
}
