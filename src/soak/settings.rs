//! The settings of a soak, and the part of them that its checkpoints remember.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::history::Schedule;
use super::team::Team;
use crate::common::as_text::Text;
use crate::{Backend, Count, Engine, Options, Rule};

/// How to run a soak.
///
/// The folder remembers the five fields from `generations` to `sample_every`. When a soak resumes,
/// `None` in one of them keeps the value of the earlier run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The goal: how many generations to take in all runs together. The default is 2^62.
    pub generations: Option<Count>,
    /// The longest that one run may take. If you resume with a new goal and no time limit, the time
    /// limit of the earlier run no longer applies.
    pub time_limit: Option<Duration>,
    /// The time between checkpoints. The default is five minutes.
    pub checkpoint_every: Option<Duration>,
    /// The time between spot checks. The default is a second, or longer if the checks would take
    /// more than 1% of the time.
    pub check_every: Option<Duration>,
    /// The number of generations between samples. By default it grows with the age of the soak.
    pub sample_every: Option<Count>,
    /// The time at which the process will be killed, such as the end of a batch job. The soak stops
    /// early enough to save before then. A deadline in the past is ignored.
    pub deadline: Option<SystemTime>,
    /// The backend to step with, or an engine of your own.
    pub engine: Engine,
    /// The memory limit and the instruction set for the engine.
    pub options: Options,
    /// If this is given, resuming a soak that has a different rule is refused.
    pub rule: Option<Rule>,
    /// The processes that share the soak. The default is this process alone.
    pub team: Team,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            generations: None,
            time_limit: None,
            checkpoint_every: None,
            check_every: None,
            sample_every: None,
            deadline: None,
            engine: Backend::default().into(),
            options: Options::default(),
            rule: None,
            team: Team::default(),
        }
    }
}

/// The settings as a checkpoint stores them. Times are in seconds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub generations: Option<Text<Count>>,
    pub time_limit: Option<f64>,
    pub checkpoint_every: Option<f64>,
    pub check_every: Option<f64>,
    #[serde(flatten)]
    pub schedule: Schedule,
}

impl Plan {
    /// This plan with the new `settings` applied, for a soak that has taken `age` generations.
    pub fn updated(&self, settings: &Settings, age: &Count) -> Self {
        let mut plan = self.clone();
        let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
        if let Some(generations) = &settings.generations {
            (plan.generations, plan.time_limit) = (Some(Text(generations.clone())), None);
        } else if settings.time_limit.is_some() && self.goal() <= *age {
            plan.generations = None;
        }
        plan.time_limit = seconds(settings.time_limit).or(plan.time_limit);
        plan.checkpoint_every = seconds(settings.checkpoint_every).or(plan.checkpoint_every);
        plan.check_every = seconds(settings.check_every).or(plan.check_every);
        plan.schedule.sample_every =
            settings.sample_every.clone().map(Text).or(plan.schedule.sample_every);
        plan
    }

    /// The age at which the soak ends. There is always one, because `hashlife` would otherwise leap
    /// on until the digits of the generation filled the disk.
    pub fn goal(&self) -> Count {
        self.generations.clone().map_or((1 << 62).into(), |Text(goal)| goal)
    }
}
