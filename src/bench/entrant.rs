//! One engine at one thread count and instruction set, on its way through a race.

use std::time::Duration;

use super::benchmark::distinct;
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
}

enum Standing {
    Waiting,
    Racing { answer: Answer, is_confirmed: bool, laps: Vec<Lap> },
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
                entrants.push(Self { profile, runner, threads, simd, standing: Standing::Waiting });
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
        let Standing::Racing { laps, .. } = &self.standing else { return None };
        Some((laps.len(), laps.iter().map(|lap| lap.cost).sum()))
    }

    /// The first run, whose time is not kept.
    pub fn warm_up(
        &mut self,
        expected: Option<&Answer>,
        settings: &Settings<'_>,
        control: &Control,
    ) {
        let Some(Lap { answer, .. }) = self.run(settings, settings.time_limit, control) else {
            return;
        };
        match expected.and_then(|expected| answer.difference_from(expected)) {
            Some(why) => {
                self.retire(Status::Wrong, format!("disagrees with the stored answer: {why}"))
            }
            None => {
                self.standing = Standing::Racing { answer, is_confirmed: false, laps: Vec::new() }
            }
        }
    }

    pub fn confirm(&mut self) {
        if let Standing::Racing { is_confirmed, .. } = &mut self.standing {
            *is_confirmed = true;
        }
    }

    pub fn retire(&mut self, status: Status, reason: String) {
        self.standing = Standing::Out(Dropout { status, reason });
        self.runner.release();
    }

    /// One timed run.
    pub fn sample(&mut self, settings: &Settings<'_>, control: &Control) {
        // Noise should not cut off an engine whose first run was just inside the limit.
        let Some(lap) = self.run(settings, settings.time_limit.saturating_mul(2), control) else {
            return;
        };
        match &mut self.standing {
            Standing::Racing { answer, laps, .. } if *answer == lap.answer => laps.push(lap),
            _ => self.retire(Status::Wrong, "gives different answers from run to run".to_owned()),
        }
    }

    fn run(&mut self, settings: &Settings<'_>, limit: Duration, control: &Control) -> Option<Lap> {
        if control.should_stop() {
            return None;
        }
        (settings.on_run)(&self.profile.name);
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
        let (status, reason, laps) = match self.standing {
            Standing::Waiting => return None,
            Standing::Racing { laps, .. } if laps.is_empty() => return None,
            Standing::Racing { is_confirmed: true, laps, .. } => (Status::Ok, None, laps),
            Standing::Racing { laps, .. } => {
                (Status::Unverified, Some("no other engine confirmed it".to_owned()), laps)
            }
            Standing::Out(Dropout { status, reason }) => (status, Some(reason), Vec::new()),
        };
        let is_own = laps.iter().all(|lap| lap.timing == Timing::Own);
        let row = Row {
            workload: workload.to_owned(),
            engine: self.profile.name,
            threads: self.threads,
            simd: self.simd,
            origin: self.profile.origin,
            device: self.profile.device.as_ref().map(|device| device.name().to_owned()),
            is_emulated: self.profile.device.is_some_and(|device| device.is_software()),
            without_position: laps.iter().any(|lap| lap.answer.is_shape_only()),
            params: params.clone(),
            status,
            reason,
            samples: laps.iter().map(|lap| lap.time.as_secs_f64()).collect(),
            median: None,
            interval: None,
            rate: None,
            timing: if is_own { Timing::Own } else { Timing::Process },
            peak_bytes: laps.iter().filter_map(|lap| lap.peak_bytes).max(),
        };
        Some(row.with_statistics())
    }
}
