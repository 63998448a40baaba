//! Signals and the progress bar.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lifebench::{Control, Count};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};

use crate::exit::Exit;

/// Work that is over sooner shows no bar.
const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const BAR_STEPS: u64 = 10_000;

/// How much work there is and what it is counted in, if that is known.
type Total<'a> = Option<(f64, &'a str)>;

/// A signal ends the process at once, except inside [`Self::finishing`]. There the first one only
/// stops `control`, and it takes a second to end the process.
pub struct Watch {
    pub control: Control,
    exits_at_once: Arc<AtomicBool>,
    stop: Arc<AtomicBool>,
    /// The handlers that end the process.
    exits: Vec<SigId>,
}

impl Watch {
    pub fn install() -> Result<Self> {
        let (stop, exits_at_once) = (Arc::default(), Arc::new(AtomicBool::new(true)));
        let mut exits = Vec::new();
        for signal in [SIGINT, SIGTERM] {
            // These run in order, so a signal arms the exit only for the next one.
            exits.push(exit_on(signal, &exits_at_once)?);
            flag::register(signal, Arc::clone(&exits_at_once))?;
            flag::register(signal, Arc::clone(&stop))?;
        }
        // A limit on the size of files then gives an error, as a full disk does.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        Ok(Self { control: Control::with_stop_flag(Arc::clone(&stop)), exits_at_once, stop, exits })
    }

    pub fn is_interrupted(&self) -> bool {
        self.control.is_stopped()
    }

    /// Does work that should get the chance to end in good order.
    pub fn finishing<T>(&self, work: impl FnOnce() -> T) -> T {
        self.exits_at_once.store(false, SeqCst);
        let result = work();
        self.exits_at_once.store(true, SeqCst);
        result
    }

    /// Does the last work of a command, which has to end in good order however many signals come,
    /// as when the terminal must be restored. Hanging up and quitting then stop `control` too.
    pub fn holding_signals<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let signals = [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
            #[cfg(unix)]
            signal_hook::consts::SIGQUIT,
        ];
        for signal in signals {
            flag::register(signal, Arc::clone(&self.stop))?;
        }
        for &exit in &self.exits {
            low_level::unregister(exit);
        }
        let result = work();
        signals
            .into_iter()
            .try_for_each(|signal| exit_on(signal, &self.exits_at_once).map(drop))?;
        Ok(result)
    }

    /// Does work that steps through `generations` under `control`, perhaps many times, with a bar
    /// if standard error is a terminal.
    pub fn stepping<T>(&self, generations: &Count, work: impl FnOnce(&Label) -> T) -> T {
        let label = Label(ProgressBar::hidden());
        let total = Some((generations.to_f64(), "generations"));
        self.under_bar(&label.0, total, || self.finishing(|| work(&label)))
    }

    /// Does work that counts so many `units` in `control`, with a bar if standard error is a terminal.
    pub fn counting<T>(&self, total: u64, units: &str, work: impl FnOnce() -> T) -> T {
        self.under_bar(&ProgressBar::hidden(), Some((total as f64, units)), work)
    }

    /// Does work of unknown length, with a spinner if standard error is a terminal.
    pub fn waiting<T>(&self, activity: &'static str, work: impl FnOnce() -> T) -> T {
        self.under_bar(&ProgressBar::hidden().with_prefix(activity), None, work)
    }

    fn under_bar<T>(&self, bar: &ProgressBar, total: Total<'_>, work: impl FnOnce() -> T) -> T {
        if ProgressDrawTarget::stderr().is_hidden() {
            return work();
        }
        let (working, finished) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || self.draw(bar, total, &finished));
            let _hangs_up_at_the_end = working;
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

fn exit_on(signal: i32, condition: &Arc<AtomicBool>) -> Result<SigId> {
    Ok(flag::register_conditional_shutdown(
        signal,
        Exit::Interrupted as i32,
        Arc::clone(condition),
    )?)
}

/// The name at the left of the bar.
pub struct Label(ProgressBar);

impl Label {
    pub fn set(&self, backend: &str) {
        self.0.set_prefix(backend.to_owned());
    }
}
