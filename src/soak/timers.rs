//! When the next checkpoint, spot check and progress event are due, and when a run has to end.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::report::Progress;
use super::settings::Plan;
use crate::{Control, Count};

/// The timers of one run. Every `f64` that is a time is in seconds, counted from `began`.
pub struct Timers {
    pub began: Instant,
    /// The age of the soak when this run began.
    first_age: f64,
    plan: Plan,
    /// A little before the process will be killed. The margin allows for clocks that differ, and
    /// for the exit itself.
    deadline: Option<Instant>,
    /// The longest that a checkpoint has taken to write or to read.
    checkpoint_time: Duration,
    next_checkpoint: f64,
    next_check: f64,
    next_progress: f64,
    /// These two never stop the backend. They wait for the next pause, which progress brings.
    next_plot: f64,
    next_publishing: f64,
}

/// What a rank finds when it polls its timers and its control. The ranks merge their polls, so
/// that whatever is due on one of them is due on all.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Poll {
    pub is_stopped: bool,
    pub is_out_of_time: bool,
    pub wants_checkpoint: bool,
    pub wants_check: bool,
    pub wants_plot: bool,
    pub wants_publishing: bool,
    /// The resident memory, in bytes.
    pub memory: u64,
}

impl Poll {
    pub fn merged(self, other: Self) -> Self {
        Self {
            is_stopped: self.is_stopped || other.is_stopped,
            is_out_of_time: self.is_out_of_time || other.is_out_of_time,
            wants_checkpoint: self.wants_checkpoint || other.wants_checkpoint,
            wants_check: self.wants_check || other.wants_check,
            wants_plot: self.wants_plot || other.wants_plot,
            wants_publishing: self.wants_publishing || other.wants_publishing,
            memory: self.memory + other.memory,
        }
    }
}

const DEFAULT_CHECKPOINT_EVERY: f64 = 300.0;

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

impl Timers {
    /// `deadline` is when the process will be killed, and `checkpoint_time` is a first estimate of
    /// how long a checkpoint takes.
    pub fn new(
        plan: &Plan,
        age: &Count,
        deadline: Option<SystemTime>,
        checkpoint_time: Duration,
    ) -> Self {
        const MARGIN: Duration = Duration::from_secs(60);
        let began = Instant::now();
        let left = deadline.and_then(|at| at.duration_since(SystemTime::now()).ok());
        Self {
            began,
            first_age: age.to_f64(),
            plan: plan.clone(),
            deadline: left.and_then(|left| began.checked_add(left - MARGIN.min(left / 4))),
            checkpoint_time,
            next_checkpoint: plan.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY),
            next_check: 0.0,
            next_progress: 0.0,
            next_plot: 0.4,
            next_publishing: 0.0,
        }
    }

    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// When the run has to stop stepping. Before a deadline, this leaves time for a checkpoint that
    /// takes twice as long as any so far.
    fn end(&self) -> f64 {
        let since_began = |at: Instant| at.saturating_duration_since(self.began).as_secs_f64();
        let deadline = self.deadline.map_or(f64::INFINITY, since_began);
        let last_moment = deadline - 2.0 * self.checkpoint_time.as_secs_f64();
        self.plan.time_limit.unwrap_or(f64::INFINITY).min(last_moment).max(0.0)
    }

    pub fn poll(&self, control: &Control, memory: u64) -> Poll {
        let now = self.now();
        Poll {
            is_stopped: control.should_stop(),
            is_out_of_time: now >= self.end(),
            wants_checkpoint: now >= self.next_checkpoint,
            wants_check: now >= self.next_check,
            wants_plot: now >= self.next_plot,
            wants_publishing: now >= self.next_publishing,
            memory,
        }
    }

    /// A copy of `control` that also makes the backend return when the next timer expires. The
    /// timer for spot checks is left out if `is_checking`, because a check is under way already.
    pub fn until_next(&self, control: &Control, is_checking: bool) -> Control {
        let next_check = if is_checking { f64::INFINITY } else { self.next_check };
        let next = self.next_progress.min(self.next_checkpoint).min(next_check);
        let control = control.with_time_limit(duration(self.end() - self.now()));
        control.pausing_after(duration(next - self.now()))
    }

    /// A copy of `control` for work after the last checkpoint. It allows at least one second, even
    /// if that passes the time limit.
    pub fn until_end(&self, control: &Control) -> Control {
        control.with_time_limit(duration((self.end() - self.now()).max(1.0)))
    }

    /// Restarts the timer for checkpoints, after one that took `cost`.
    pub fn checkpoint_done(&mut self, cost: Duration) {
        self.checkpoint_time = self.checkpoint_time.max(cost);
        self.next_checkpoint =
            self.now() + self.plan.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY);
    }

    /// Restarts the timer for spot checks, after one that took `cost`.
    ///
    /// A backend that `leaps` is checked only once a minute by default. After each check its leaps
    /// must start short again, and that costs more than the check itself.
    pub fn check_done(&mut self, cost: Duration, leaps: bool) {
        const MAX_SHARE_OF_TIME: f64 = 0.01;
        let default = (cost.as_secs_f64() / MAX_SHARE_OF_TIME).max(if leaps { 60.0 } else { 1.0 });
        self.next_check = self.now() + self.plan.check_every.unwrap_or(default);
    }

    /// Restarts the timer for the plot, after one that took `cost`. A soak's curves change less and
    /// less, so the wait grows with the length of the run.
    pub fn plot_done(&mut self, cost: Duration) {
        const MAX_SHARE_OF_TIME: f64 = 0.002;
        let wait = (cost.as_secs_f64() / MAX_SHARE_OF_TIME).max(self.now() / 4.0).max(1.0);
        self.next_plot = self.now() + wait;
    }

    /// Leaves the plot to the checkpoints, so that its warning does not come every second.
    #[cfg(feature = "report")]
    pub fn plot_failed(&mut self) {
        self.next_plot = f64::INFINITY;
    }

    /// Restarts the timer for the status and the viewers' pictures, after a round that took `cost`.
    pub fn publishing_done(&mut self, cost: Duration) {
        const MAX_SHARE_OF_TIME: f64 = 0.007;
        self.next_publishing = self.now() + (cost.as_secs_f64() / MAX_SHARE_OF_TIME).max(0.4);
    }

    /// Whether it is time to report progress. If so, this restarts that timer.
    pub fn take_progress_due(&mut self) -> bool {
        let is_due = self.now() >= self.next_progress;
        if is_due {
            self.next_progress = self.now() + 0.5;
        }
        is_due
    }

    pub fn progress(&self, generation: &Count, age: &Count, memory: u64) -> Progress {
        let (now, age) = (self.now(), age.to_f64());
        let rate = (age - self.first_age) / now;
        let goal = self.plan.generations.as_ref().map(|goal| goal.0.to_f64());
        let seconds_to_goal = goal.map_or(f64::INFINITY, |goal| (goal - age) / rate);
        let fraction_of_goal = goal.map_or(0.0, |goal| age / goal);
        let seconds_left = seconds_to_goal.min(self.end() - now).max(0.0);
        Progress {
            generation: generation.clone(),
            rate: rate.max(0.0),
            memory,
            fraction: fraction_of_goal.max(now / self.end()).min(1.0),
            time_left: Duration::try_from_secs_f64(seconds_left).ok(),
        }
    }
}
