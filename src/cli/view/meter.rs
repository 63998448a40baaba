//! The rate in the status line.

use std::time::{Duration, Instant};

/// A shorter time would make the figures flicker.
const WINDOW: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Rate {
    /// Generations or turns by the clock, with the waits and the drawing.
    pub per_second: f64,
    /// The stepping alone.
    pub seconds_each: f64,
}

#[derive(Default)]
pub struct Meter {
    /// When the current window began: the end of a step, so that each later one brings its wait.
    since: Option<Instant>,
    steps: f64,
    work: Duration,
    pub rate: Option<Rate>,
}

impl Meter {
    /// Counts what a call that began at `start` has just done.
    pub fn add(&mut self, done: u64, start: Instant) {
        self.steps += done as f64;
        self.work += start.elapsed();
        let elapsed = self.since.map_or(self.work, |since| since.elapsed());
        if done > 0 && (self.since.is_none() || elapsed >= WINDOW) {
            let is_timed = elapsed >= WINDOW;
            let rate = Rate {
                per_second: if is_timed { self.steps / elapsed.as_secs_f64() } else { 0.0 },
                seconds_each: self.work.as_secs_f64() / self.steps,
            };
            *self = Self { since: Some(Instant::now()), rate: Some(rate), ..Self::default() };
        }
    }
}
