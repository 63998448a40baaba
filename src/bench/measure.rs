//! The measuring loop.
//!
//! 1. Each [`Candidate`] runs once, to warm up and to give its answer.
//! 2. The answers are put to the vote, and a candidate with a wrong or disputed one drops out.
//! 3. The others are timed in turn, round after round, so that a period in which the machine is
//!    slow affects all of them alike. The answer of every timed run is checked too, and a control
//!    loop is timed before each, to record how fast the machine was.

use std::time::Duration;

use super::noise::{Ticks, time_control_loop};
use super::results::{Params, Report, Row, median};
use super::task::TaskInfo;
use crate::Simd;
use crate::common::text::joined;
use crate::engine::{Answer, AnswerGroup, Limits, Profile, Runner, Shortfall, Status, Timed};
use crate::engine::{Timing, Vote, independent};

const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;

/// How many timed runs each row gets.
#[derive(Clone, Copy)]
pub struct Sampling {
    /// An exact number. Without one, a row runs until it has used `time_per_row`.
    pub runs: Option<usize>,
    pub time_per_row: Duration,
}

/// One engine at one thread count and instruction set. It becomes one row of the report.
pub struct Candidate<'a> {
    profile: Profile,
    threads: usize,
    simd: Option<Simd>,
    /// The runner, or why the candidate has dropped out.
    runner: Result<Runner<'a, Answer>, Shortfall>,
    /// The answer of the warm-up run. It is `None` before that, and after dropping out.
    answer: Option<Answer>,
    is_confirmed: bool,
    samples: Vec<Timed<()>>,
    controls: Vec<f64>,
}

/// Measures `candidates` on the workload called `name`, whose stored answer is `expected`.
pub fn measure(
    name: &str,
    info: &TaskInfo,
    mut candidates: Vec<Candidate<'_>>,
    expected: Option<&Answer>,
    sampling: Sampling,
    limits: &Limits<'_>,
) -> Report {
    let start = Ticks::now();
    candidates.iter_mut().for_each(|candidate| candidate.warm_up(expected, limits));
    let (confirmed, is_unanimous) = judge(&mut candidates, expected.is_some());

    // Noise should not cut off an engine whose first run was just inside the limit.
    let limits = Limits { time_limit: limits.time_limit.saturating_mul(2), ..*limits };
    while candidates.iter().any(|it| it.needs_more(sampling)) && !limits.control.should_stop() {
        for candidate in candidates.iter_mut().filter(|it| it.needs_more(sampling)) {
            candidate.take_sample(&limits);
        }
    }

    let params = info.params(candidates.iter().find_map(|it| it.answer.as_ref()));
    let confirmed = confirmed.map(|answer| confirmed_facts(answer, &candidates, expected));
    // This drops the runners and so ends their workers. Only then does the system count the
    // workers' processor time as ours, and not as noise.
    let rows =
        candidates.into_iter().filter_map(|it| it.into_row(name, &info.pattern, &params)).collect();
    let mut report = Report::new(name, rows, confirmed, is_unanimous, Ticks::now().since(start));
    report.partial = limits.control.should_stop();
    report
}

/// Puts the answers to the vote, and confirms or drops each candidate. Returns the accepted answer
/// if there is one, and whether all candidates agreed.
fn judge(candidates: &mut [Candidate<'_>], has_stored_answer: bool) -> (Option<Answer>, bool) {
    let mut vote = Vote::new(|one: &Answer, other| one.difference_from(other).is_none());
    for Candidate { profile, answer, .. } in &*candidates {
        answer.iter().for_each(|answer| vote.cast(profile, answer.clone()));
    }
    let groups = vote.ranked();
    // Every answer that is left matches the stored one, so it needs no second engine.
    let winner = match groups[..] {
        [only] if has_stored_answer => Some(only),
        _ => vote.winner(),
    };
    for candidate in candidates {
        let Some(answer) = &candidate.answer else { continue };
        let objection = |group: &AnswerGroup<Answer>| {
            let names = joined(group.voters().iter().map(|voter| &voter.name), ", ");
            Some(format!("disagrees with {names}: {}", answer.difference_from(&group.answer)?))
        };
        match winner.map(objection) {
            Some(None) => candidate.is_confirmed = true,
            Some(Some(reason)) => candidate.drop_out(Shortfall::Other(Status::Wrong, reason)),
            // Without a majority no engine is known to be wrong, but none is timed either.
            None => {
                if let Some(reason) = groups.iter().copied().find_map(objection) {
                    candidate.drop_out(Shortfall::Other(Status::Unverified, reason));
                }
            }
        }
    }
    (winner.map(|group| group.answer.clone()), groups.len() <= 1)
}

/// Keeps the facts of `answer` that a stored answer, two independent engines or a proof confirm.
/// For example, it drops the position if the only other engine reports none.
fn confirmed_facts(
    answer: Answer,
    candidates: &[Candidate<'_>],
    expected: Option<&Answer>,
) -> Answer {
    let has = |answer: Option<&Answer>, fact: &str| answer.is_some_and(|it| it.get(fact).is_some());
    answer.filtered(|fact| {
        let givers = candidates.iter().filter(|candidate| has(candidate.answer.as_ref(), fact));
        let givers = Vec::from_iter(givers.map(|candidate| candidate.profile.clone()));
        // A stored digest identifies the whole result, so it confirms every other fact.
        let is_stored = has(expected, fact) || has(expected, "digest");
        is_stored || independent(&givers).len() > 1 || givers.iter().any(|it| it.proves_answer)
    })
}

impl<'a> Candidate<'a> {
    pub fn new(
        profile: &Profile,
        threads: usize,
        simd: Option<Simd>,
        runner: Runner<'a, Answer>,
    ) -> Self {
        let (profile, runner) = (profile.clone(), Ok(runner));
        Self {
            profile,
            threads,
            simd,
            runner,
            answer: None,
            is_confirmed: false,
            samples: Vec::new(),
            controls: Vec::new(),
        }
    }

    /// The first run, whose time is not kept.
    fn warm_up(&mut self, expected: Option<&Answer>, limits: &Limits<'_>) {
        let Some(Timed { answer, .. }) = self.run(limits) else { return };
        match expected.and_then(|expected| answer.difference_from(expected)) {
            Some(why) => self.drop_out(Shortfall::Other(
                Status::Wrong,
                format!("disagrees with the stored answer: {why}"),
            )),
            None => self.answer = Some(answer),
        }
    }

    fn needs_more(&self, sampling: Sampling) -> bool {
        let spent: Duration = self.samples.iter().map(|sample| sample.cost).sum();
        let by_time = if spent < sampling.time_per_row { MOST_RUNS } else { FEWEST_RUNS };
        self.answer.is_some() && self.samples.len() < sampling.runs.unwrap_or(by_time)
    }

    fn take_sample(&mut self, limits: &Limits<'_>) {
        self.controls.push(time_control_loop());
        let Some(run) = self.run(limits) else { return };
        let differs = "gives different answers from run to run";
        match run.and_then(|answer| (Some(answer) == self.answer).then_some(()).ok_or(differs)) {
            Ok(sample) => self.samples.push(sample),
            Err(why) => self.drop_out(Shortfall::Other(Status::Wrong, why.to_owned())),
        }
    }

    fn run(&mut self, limits: &Limits<'_>) -> Option<Timed<Answer>> {
        let runner = self.runner.as_mut().ok().filter(|_| !limits.control.should_stop())?;
        match runner(limits) {
            Ok(run) => return Some(run),
            // Being interrupted is not held against an engine.
            Err(_) if limits.control.should_stop() => {}
            Err(why) => self.drop_out(why),
        }
        None
    }

    /// Takes the candidate out of the benchmark, and discards any times that it has.
    fn drop_out(&mut self, why: Shortfall) {
        (self.runner, self.answer, self.samples) = (Err(why), None, Vec::new());
    }

    /// `None` if the benchmark was stopped before there was anything to say about this candidate.
    fn into_row(self, workload: &str, pattern: &Option<String>, params: &Params) -> Option<Row> {
        let (status, reason) = match &self.runner {
            Err(why) => (why.status(), Some(why.to_string())),
            Ok(_) if self.samples.is_empty() => return None,
            Ok(_) if self.is_confirmed => (Status::Ok, None),
            Ok(_) => (Status::Unverified, Some("no other engine confirmed it".to_owned())),
        };
        let device = self.profile.capabilities.find_device.and_then(|find| find());
        let timings = Vec::from_iter(self.samples.iter().map(|sample| sample.timing));
        let is_own = timings.iter().all(|&timing| timing == Timing::Own);
        // If any run has to be timed as a process, all are, so that the samples are alike.
        let time = |run: &Timed<()>| run.process_time.filter(|_| !is_own).unwrap_or(run.time);
        let row = Row {
            workload: workload.to_owned(),
            engine: self.profile.name,
            threads: self.threads,
            simd: self.simd,
            origin: self.profile.origin,
            device: device.as_ref().map(|device| device.name().to_owned()),
            software_adapter: device.is_some_and(|device| device.is_software()),
            without_position: self.answer.is_some_and(|answer| answer.is_shape_only()),
            pattern: pattern.clone(),
            params: params.clone(),
            status,
            reason,
            samples: self.samples.iter().map(|sample| time(sample).as_secs_f64()).collect(),
            median: None,
            interval: None,
            rate: None,
            timing: if is_own { Timing::Own } else { Timing::Process },
            stated_time_rejected: timings.contains(&Timing::Disbelieved),
            control: median(&self.controls).filter(|_| !self.samples.is_empty()),
            peak_bytes: self.samples.iter().filter_map(|sample| sample.peak_bytes).max(),
        };
        Some(row.with_statistics())
    }
}
