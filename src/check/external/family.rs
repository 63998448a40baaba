//! A child process and all that it starts, so that none outlives its run.

use std::fs;
use std::io;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::common::threads::unpinned;

/// Descendants inherit this variable, which finds those that leave the process group.
const MARK: &str = "LIFEBENCH_RUN";

/// Dropping it kills them all.
pub(crate) struct Family {
    pub child: Child,
    /// The leader of the process group. See [`guardian`].
    guardian: Option<Child>,
    mark: Option<String>,
    /// Just before `child` was.
    pub started: Instant,
}

impl Family {
    /// For a program that is known to stay in its process group.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Self::under(guardian(None), command)
    }

    /// For any program, with a scratch `folder`. It takes a look at every process to end one.
    pub fn start_marked(command: &mut Command, folder: &Path) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let value = format!("{}-{}", std::process::id(), STARTED.fetch_add(1, Relaxed));
        let mut family = Self::under(guardian(Some(folder)), command.env(MARK, &value))?;
        family.mark = Some(format!("{MARK}={value}"));
        Ok(family)
    }

    fn under(guardian: Option<Child>, command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        command.process_group(guardian.as_ref().map_or(0, |leader| leader.id() as i32));
        let started = Instant::now();
        match unpinned(|| command.spawn()) {
            Ok(child) => Ok(Self { child, guardian, mark: None, started }),
            Err(error) => {
                guardian.into_iter().for_each(|mut guardian| end(&mut guardian));
                Err(error)
            }
        }
    }

    /// The sum of the living members' peak resident sizes, on Linux.
    pub fn peak_bytes(&self) -> Option<u64> {
        peak_with_descendants(&self.child.id().to_string())
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process, kill_process_group};
            // Each of these fails only if its target has gone already.
            let leader = self.guardian.as_ref().unwrap_or(&self.child);
            let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
            let strays = self.mark.iter().flat_map(|mark| processes_with(mark));
            for stray in strays.filter_map(Pid::from_raw) {
                let _ = kill_process(stray, Signal::KILL);
            }
        }
        self.guardian.iter_mut().chain([&mut self.child]).for_each(end);
    }
}

fn end(process: &mut Child) {
    let _ = process.kill();
    let _ = process.wait();
}

/// A process that waits for a pipe from us to close, and then clears up the group that it leads.
/// That happens however this process dies, even when it can run no code of its own.
#[cfg(unix)]
fn guardian(folder: Option<&Path>) -> Option<Child> {
    use std::process::Stdio;
    const SCRIPT: &str = r#"read -r line; [ $# = 1 ] && rm -rf -- "$1"; kill -s KILL 0"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "lifebench-guardian"]).args(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(not(unix))]
fn guardian(_: Option<&Path>) -> Option<Child> {
    None
}

#[cfg(unix)]
fn processes_with(variable: &str) -> Vec<i32> {
    let has_it = |id: &i32| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|entry| entry == variable.as_bytes())
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(has_it).collect()
}

fn peak_with_descendants(id: &str) -> Option<u64> {
    let own = peak_resident_bytes(id)?;
    let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
    Some(own + children.split_whitespace().filter_map(peak_with_descendants).sum::<u64>())
}

/// Of the process with this id, or of `self`, on Linux.
///
/// `getrusage` will not do: there a child starts with the peak of the parent that spawned it.
pub(crate) fn peak_resident_bytes(id: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
