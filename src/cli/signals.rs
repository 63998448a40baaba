//! Signals that ask the process to stop.
//!
//! A background thread receives them. What it does depends on the [`Phase`] of the command. While
//! there is no work to lose, it exits at once. After that it only sets the flag that stops the
//! work, and the command saves and exits by itself.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use lifebench::Control;
use signal_hook::consts::signal::*;

use crate::exit::Exit;
use crate::output;

/// Interrupts that come within this time of the first count as one request. `timeout` signals its
/// child and then its whole process group, so one request can arrive twice.
const SAME_REQUEST: Duration = Duration::from_secs(1);

/// What the command is doing, as far as a signal is concerned.
#[derive(Clone, Copy, Default)]
pub enum Phase {
    /// There is nothing to save, so a signal ends the process at once.
    #[default]
    Idle,
    /// A signal asks the command to stop and save. A second request ends the process at once.
    Working,
    /// The command has to restore the terminal, so every signal only asks it to stop.
    HoldingTerminal,
}

/// Why the process has been asked to stop.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Request {
    /// SIGINT or SIGTERM. Only these can be repeated to end the process at once.
    Interrupt,
    /// SIGHUP: the terminal has gone.
    HangUp,
    /// SIGUSR1, which `mpirun` forwards and which batch systems send ahead of a job's end.
    Warning,
    /// SIGXCPU: the limit of `ulimit -t` is near.
    ProcessorTime,
}

/// A handle on the signal thread's state.
#[derive(Clone, Default)]
pub struct Signals {
    stop: Arc<AtomicBool>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    phase: Phase,
    first_request: Option<Request>,
    first_interrupt: Option<Instant>,
}

impl Signals {
    pub fn install() -> Result<Self> {
        let signals = Self::default();
        listen(signals.clone())?;
        Ok(signals)
    }

    /// A control whose stop flag every request sets.
    pub fn control(&self) -> Control {
        Control::with_stop_flag(Arc::clone(&self.stop))
    }

    pub fn enter(&self, phase: Phase) {
        self.state().phase = phase;
    }

    /// Does `work`, which has to restore the terminal before the process ends. From this call on,
    /// SIGQUIT too only asks the command to stop.
    pub fn holding_terminal<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        #[cfg(unix)]
        signal_hook::flag::register(SIGQUIT, Arc::clone(&self.stop))?;
        self.enter(Phase::HoldingTerminal);
        let result = work();
        self.enter(Phase::Working);
        Ok(result)
    }

    pub fn first_request(&self) -> Option<Request> {
        self.state().first_request
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn receive(&self, request: Request) {
        let mut state = self.state();
        state.first_request.get_or_insert(request);
        let is_second_request = request == Request::Interrupt
            && state.first_interrupt.get_or_insert_with(Instant::now).elapsed() >= SAME_REQUEST;
        let exits_now = match state.phase {
            Phase::Idle => true,
            Phase::Working => is_second_request,
            Phase::HoldingTerminal => false,
        };
        if exits_now {
            lifebench::files::remove_temporary_files();
            signal_hook::low_level::exit(request.explain() as i32);
        }
        self.stop.store(true, SeqCst);
    }
}

impl Request {
    /// Returns the exit status for this request. For SIGXCPU it also prints the cause, because the
    /// user did not send that signal.
    pub fn explain(self) -> Exit {
        if self != Self::ProcessorTime {
            return Exit::Interrupted;
        }
        output::note("error: the limit on processor time was reached; raise it with ulimit -t");
        Exit::Limit
    }
}

#[cfg(unix)]
fn listen(signals: Signals) -> Result<()> {
    // With a handler for SIGXFSZ, a write past `ulimit -f` returns an error, as on a full disk.
    // Without one it would kill the process.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let hang_up = (!ignores_hang_up()).then_some(SIGHUP);
    let wanted = [SIGINT, SIGTERM, SIGUSR1, SIGXCPU].into_iter().chain(hang_up);
    let mut incoming = signal_hook::iterator::Signals::new(wanted)?;
    lower_soft_cpu_limit();
    spawn(move || {
        for signal in incoming.forever() {
            signals.receive(match signal {
                SIGHUP => Request::HangUp,
                SIGUSR1 => Request::Warning,
                SIGXCPU => Request::ProcessorTime,
                _ => Request::Interrupt,
            });
        }
    })
}

/// On these systems signal-hook cannot wait for a signal, so the thread polls a flag.
#[cfg(not(unix))]
fn listen(signals: Signals) -> Result<()> {
    let has_come = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&has_come))?;
    }
    spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(50));
            if has_come.swap(false, SeqCst) {
                signals.receive(Request::Interrupt);
            }
        }
    })
}

fn spawn(listener: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().name("signals".into()).spawn(listener)?;
    Ok(())
}

/// Makes sure that there is time to save before the limit on processor time. The system sends
/// SIGXCPU at the soft limit and SIGKILL at the hard one. `ulimit -t` sets both to the same value,
/// so in that case this lowers the soft limit by a tenth.
#[cfg(unix)]
fn lower_soft_cpu_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    if let limit @ Rlimit { current: Some(seconds @ 2..), maximum } = getrlimit(Resource::Cpu)
        && maximum == Some(seconds)
    {
        let current = Some(seconds - seconds.div_ceil(10));
        // If this fails, reaching the limit kills the process without warning.
        let _ = setrlimit(Resource::Cpu, Rlimit { current, ..limit });
    }
}

/// Whether the process was started to outlive its terminal, as by `nohup`.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    use std::io::{IsTerminal, stderr};
    // Linux lists the ignored signals here as a bit mask. Asking `sigaction` would need `unsafe`.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask >> (SIGHUP - 1) & 1 == 1,
        // On other systems, guess. `nohup` redirects standard error if it is a terminal.
        None => !stderr().is_terminal(),
    }
}
