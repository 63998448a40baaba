//! Closing the terminal saves a soak, unless it was started under `nohup` to outlive that.

use lifebench::Control;

/// Unlike a second SIGINT, a second hang-up does not end the process, since one terminal sends two.
/// If the signal cannot be caught, it costs what any crash does.
#[cfg(unix)]
pub fn stop_on(control: &Control) {
    use signal_hook::consts::SIGHUP;
    use signal_hook::iterator::Signals;
    use std::io::{IsTerminal, stderr};

    // Where the system does not say, a terminal shows that `nohup` has not redirected it.
    if ignored_signals().map_or(!stderr().is_terminal(), |mask| mask >> (SIGHUP - 1) & 1 == 1) {
        return;
    }
    if let Ok(mut signals) = Signals::new([SIGHUP]) {
        let control = control.clone();
        std::thread::spawn(move || signals.forever().for_each(|_| control.stop()));
    }
}

#[cfg(not(unix))]
pub fn stop_on(_: &Control) {}

/// A bit for each, on Linux. Asking `sigaction` would take `unsafe`.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
