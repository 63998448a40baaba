//! What a caller asks of a soak, and the part of that which its folder remembers.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Team;
use super::history::Schedule;
use crate::common::as_text::Text;
use crate::{Backend, Count, Engine, Options, Rule};

/// How to run a soak. The folder remembers the first five, so `None` means "as before".
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The goal, counted from the pattern's own generation. Without one it is 2^62.
    pub generations: Option<Count>,
    /// The longest that one run may take. A new goal without it lifts it.
    pub time_limit: Option<Duration>,
    /// The time between checkpoints. The default is five minutes.
    pub checkpoint_every: Option<Duration>,
    /// The time between spot checks. The default is a second, or longer if they are dear.
    pub check_every: Option<Duration>,
    /// The generations between samples. By default they grow with the length of the run.
    pub sample_every: Option<Count>,
    /// When the process will be killed, as at the end of a batch job. The soak stops early enough
    /// to save before then. A deadline that has passed is ignored, since it has not come true.
    pub deadline: Option<SystemTime>,
    /// What does the stepping.
    pub engine: Engine,
    /// What the engine may use.
    pub options: Options,
    /// If given, a folder whose soak has another rule is refused.
    pub rule: Option<Rule>,
    /// The processes that share it. The default is this one alone.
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
    /// The plan under new settings, for a soak that has taken `age` generations.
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

    /// Without an end, a universe that can be leapt through would fill the disk with digits.
    pub fn goal(&self) -> Count {
        self.generations.clone().map_or((1 << 62).into(), |Text(goal)| goal)
    }
}
