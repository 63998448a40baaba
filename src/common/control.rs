//! Stopping a run from outside, and watching it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Lets the caller stop a run, limit its time and watch its progress.
///
/// It holds a stop flag, a deadline and a progress counter. Clones share the flag and the counter,
/// so one thread can stop a run that another thread is making.
///
/// ```
/// use std::time::Duration;
///
/// let control = lifebench::Control::new();
/// let for_the_run = control.with_time_limit(Duration::from_secs(3600));
/// control.stop();
/// assert!(for_the_run.should_stop());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// No atomic here guards other data, so relaxed ordering is enough for all.
    stop: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// The progress as the bits of an `f64`, because a count of generations can pass 64 bits.
    progress: Arc<AtomicU64>,
    /// The generations that earlier calls took, when several calls make up one run.
    done_before: f64,
    pause: Option<Arc<Pause>>,
}

/// A deadline that takes effect only when progress is next reported.
#[derive(Debug)]
struct Pause {
    at: Instant,
    has_come: AtomicBool,
}

impl Control {
    /// A control with no time limit, whose flag is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// A control that stops when `stop` is set, for example by a signal handler.
    pub fn with_stop_flag(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// Returns a clone that also stops once `limit` has passed, counted from this call.
    #[must_use]
    pub fn with_time_limit(&self, limit: Duration) -> Self {
        let deadlines = [self.deadline, Instant::now().checked_add(limit)];
        Self { deadline: deadlines.into_iter().flatten().min(), ..self.clone() }
    }

    /// Returns a clone that stops at the first report of progress after `wait` has passed. Unlike a
    /// time limit, this never throws away a leap that is under way, so every call makes progress.
    pub(crate) fn pausing_after(&self, wait: Duration) -> Self {
        let pause = Instant::now().checked_add(wait).map(|at| Pause { at, has_come: false.into() });
        Self { pause: pause.map(Arc::new), ..self.clone() }
    }

    /// Returns a clone that adds `generations` to the progress that it is told.
    pub(crate) fn counting_from(&self, generations: f64) -> Self {
        Self { done_before: generations, ..self.clone() }
    }

    /// Returns a clone whose progress nobody sees, for a small part of a call.
    pub(crate) fn without_progress(&self) -> Self {
        Self { progress: Arc::default(), ..self.clone() }
    }

    /// Asks the run to stop at the next whole generation.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Whether the stop flag is set. The deadline plays no part.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Whether the stop flag is set or the deadline has passed. A backend checks this between
    /// generations.
    pub fn should_stop(&self) -> bool {
        self.is_stopped()
            || self.pause.as_ref().is_some_and(|pause| pause.has_come.load(Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Records how many generations the current call to `advance` has done.
    pub fn set_progress(&self, generations: f64) {
        self.progress.store((self.done_before + generations).to_bits(), Relaxed);
        if let Some(pause) = self.pause.as_ref().filter(|_| generations > 0.0) {
            pause.has_come.store(Instant::now() >= pause.at, Relaxed);
        }
    }

    /// How many generations the current or last call to `advance` has done.
    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Relaxed))
    }
}
