//! When a soak's timed duties fall due, and how long it has left.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::outcome::Progress;
use super::settings::Plan;
use crate::{Control, Count};

/// Times are in seconds since the run began.
pub struct Clock {
    began: Instant,
    /// The generations that were done by then, and those that are to be done in all.
    first_age: f64,
    goal: Option<f64>,
    time_limit: f64,
    deadline: Deadline,
    checkpoint_every: f64,
    check_every: Option<f64>,
    next_checkpoint: f64,
    next_check: f64,
    next_news: f64,
}

/// When the process will be killed, and what has to be done before then.
#[derive(Clone, Copy)]
pub struct Deadline {
    /// It is a little early, to allow for clocks that differ and for the exit itself.
    at: Option<Instant>,
    /// The longest that a checkpoint has taken to write or to read.
    checkpoint_time: Duration,
}

impl Deadline {
    pub fn new(at: Option<SystemTime>, checkpoint_time: Duration) -> Self {
        const MARGIN: Duration = Duration::from_secs(60);
        let left = at.and_then(|at| at.duration_since(SystemTime::now()).ok());
        let at = left.and_then(|left| Instant::now().checked_add(left - MARGIN.min(left / 4)));
        Self { at, checkpoint_time }
    }

    /// The seconds from `start` until stepping has to stop. It leaves time for a checkpoint that
    /// takes twice as long as any so far.
    fn seconds_from(self, start: Instant) -> f64 {
        let left = |at: Instant| at.saturating_duration_since(start).as_secs_f64();
        self.at.map_or(f64::INFINITY, left) - 2.0 * self.checkpoint_time.as_secs_f64()
    }
}

/// What one rank sees. Whatever is due on any rank is due on all.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reading {
    pub is_stopped: bool,
    pub is_out_of_time: bool,
    pub wants_checkpoint: bool,
    pub wants_check: bool,
    pub memory: u64,
}

impl Reading {
    pub fn merged(self, other: Self) -> Self {
        Self {
            is_stopped: self.is_stopped || other.is_stopped,
            is_out_of_time: self.is_out_of_time || other.is_out_of_time,
            wants_checkpoint: self.wants_checkpoint || other.wants_checkpoint,
            wants_check: self.wants_check || other.wants_check,
            memory: self.memory + other.memory,
        }
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

impl Clock {
    pub fn start(plan: &Plan, age: &Count, deadline: Deadline) -> Self {
        let checkpoint_every = plan.checkpoint_every.unwrap_or(300.0);
        Self {
            began: Instant::now(),
            first_age: age.to_f64(),
            goal: plan.generations.as_ref().map(|goal| goal.0.to_f64()),
            time_limit: plan.time_limit.unwrap_or(f64::INFINITY),
            deadline,
            checkpoint_every,
            check_every: plan.check_every,
            next_checkpoint: checkpoint_every,
            next_check: 0.0,
            next_news: 0.0,
        }
    }

    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// When the run has to stop stepping.
    fn end(&self) -> f64 {
        self.time_limit.min(self.deadline.seconds_from(self.began)).max(0.0)
    }

    /// Begins the run now.
    pub fn restart(&mut self) {
        self.began = Instant::now();
    }

    pub fn read(&self, control: &Control, memory: u64) -> Reading {
        let now = self.now();
        Reading {
            is_stopped: control.should_stop(),
            is_out_of_time: now >= self.end(),
            wants_checkpoint: now >= self.next_checkpoint,
            wants_check: now >= self.next_check,
            memory,
        }
    }

    /// A control that hands back in time for the next duty. While a check is under way, only the
    /// news are one.
    pub fn pace(&self, control: &Control, is_checking: bool) -> Control {
        let duty = if is_checking { f64::INFINITY } else { self.next_check };
        let next = self.next_news.min(self.next_checkpoint).min(duty);
        let control = control.with_time_limit(duration(self.end() - self.now()));
        control.pausing_after(duration(next - self.now()))
    }

    /// A control for work after the end of the run, which may pass the time limit by a moment.
    pub fn overtime(&self, control: &Control) -> Control {
        control.with_time_limit(duration((self.end() - self.now()).max(1.0)))
    }

    /// A checkpoint has been written, which took `cost`.
    pub fn saved(&mut self, cost: Duration) {
        self.deadline.checkpoint_time = self.deadline.checkpoint_time.max(cost);
        self.next_checkpoint = self.now() + self.checkpoint_every;
    }

    /// A check has ended that took `cost`. One breaks the rhythm of a backend that `leaps`, whose
    /// next leaps must start short again, and that costs more than the check itself.
    pub fn checked(&mut self, cost: Duration, leaps: bool) {
        const MOST_SHARE: f64 = 0.01;
        let usual = (cost.as_secs_f64() / MOST_SHARE).max(if leaps { 60.0 } else { 1.0 });
        self.next_check = self.now() + self.check_every.unwrap_or(usual);
    }

    pub fn has_news(&mut self) -> bool {
        let is_due = self.now() >= self.next_news;
        if is_due {
            self.next_news = self.now() + 0.5;
        }
        is_due
    }

    pub fn progress(&self, generation: &Count, age: &Count, memory: u64) -> Progress {
        let (now, age) = (self.now(), age.to_f64());
        let rate = (age - self.first_age) / now;
        let to_goal = self.goal.map_or(f64::INFINITY, |goal| (goal - age) / rate);
        let of_goal = self.goal.map_or(0.0, |goal| age / goal);
        let left = to_goal.min(self.end() - now).max(0.0);
        Progress {
            generation: generation.clone(),
            rate: rate.max(0.0),
            memory,
            fraction: of_goal.max(now / self.end()).min(1.0),
            time_left: Duration::try_from_secs_f64(left).ok(),
        }
    }
}
