//! The progress bar. It appears only if standard error is a terminal and the work takes over a
//! second.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lifebench::Count;

use crate::job::Job;

/// Work that ends sooner than this shows no bar.
const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const BAR_STEPS: u64 = 10_000;

/// The amount of work and the name of its unit, or `None` if the amount is not known.
type Total<'a> = Option<(f64, &'a str)>;

impl Job {
    /// Does `work` under a bar that counts up to `generations`. The bar reads its position from
    /// [`Job::control`], and `work` may go through the generations several times.
    pub fn stepping<T>(&self, generations: &Count, work: impl FnOnce(&Label) -> T) -> T {
        let label = Label(ProgressBar::hidden());
        let total = Some((generations.to_f64(), "generations"));
        self.under_bar(&label.0, total, || work(&label))
    }

    /// Does `work` under a bar that counts up to `total`. `units` names what is counted, such as
    /// "games". The bar reads its position from [`Job::control`].
    pub fn counting<T>(&self, total: u64, units: &str, work: impl FnOnce() -> T) -> T {
        self.under_bar(&ProgressBar::hidden(), Some((total as f64, units)), work)
    }

    /// Does `work` of unknown length under a spinner that is labelled with `activity`.
    pub fn waiting<T>(&self, activity: &'static str, work: impl FnOnce() -> T) -> T {
        self.under_bar(&ProgressBar::hidden().with_prefix(activity), None, work)
    }

    fn under_bar<T>(&self, bar: &ProgressBar, total: Total<'_>, work: impl FnOnce() -> T) -> T {
        if ProgressDrawTarget::stderr().is_hidden() {
            return work();
        }
        let (working, finished) = mpsc::channel::<()>();
        thread::scope(|scope| {
            // Under a tight `ulimit` there may be no room for the thread. The work goes on without
            // it.
            let _ = thread::Builder::new()
                .spawn_scoped(scope, move || self.draw(bar, total, &finished));
            // Dropping the sender tells that thread to stop, even if `work` panics.
            let _working = working;
            work()
        })
    }

    fn draw(&self, bar: &ProgressBar, total: Total<'_>, finished: &mpsc::Receiver<()>) {
        let outlasts = |wait| finished.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
        if !outlasts(QUIET_START) {
            return;
        }
        let style = ProgressStyle::with_template(match total {
            Some(_) => "{prefix:12} {wide_bar} {msg} {elapsed:>3}",
            None => "{prefix:12} {spinner} {elapsed:>3}",
        });
        bar.set_style(style.expect("the template is well formed"));
        bar.set_length(BAR_STEPS);
        bar.set_draw_target(ProgressDrawTarget::stderr());
        while outlasts(REDRAW) {
            let Some((total, units)) = total else {
                bar.tick();
                continue;
            };
            let done = self.control.progress();
            bar.set_position((done / total * BAR_STEPS as f64) as u64);
            bar.set_message(format!("{done:.0} of {total:.0} {units}"));
        }
        bar.finish_and_clear();
    }
}

/// The name at the left of the bar.
pub struct Label(ProgressBar);

impl Label {
    pub fn set(&self, backend: &str) {
        self.0.set_prefix(backend.to_owned());
    }
}
