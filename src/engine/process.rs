//! Running an external program under limits on its time, memory and output. Every process that it
//! starts is killed when the run ends.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use super::{Limits, Shortfall, Timed, Timing};
use crate::common::text::{printable, quoted};
use crate::common::threads::unpinned;
use crate::{Error, MemoryLimit};

const MOST_PRINTED: u64 = 64 << 20;
const MOST_WRITTEN: u64 = 1 << 30;

/// Finds the time that a program states for its own work, in the text that it printed. `None` means
/// that it stated no time.
pub type ReadTime = fn(&str) -> Result<Option<Duration>, Shortfall>;

/// The value of the last `seconds=S` in `printed`.
pub fn stated_seconds(printed: &str) -> Result<Option<Duration>, Shortfall> {
    let parse = |text: &str| {
        let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        time.ok_or_else(|| Shortfall::failed(format!("it printed {} as its seconds", quoted(text))))
    };
    stated(printed, "seconds").map(parse).transpose()
}

/// The value of the last `name=VALUE` in `printed`.
pub fn stated<'a>(printed: &'a str, name: &str) -> Option<&'a str> {
    printed.split_whitespace().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

/// Runs the command line `words` without a shell. The answer is the program's standard output,
/// followed by its standard error.
///
/// Those two streams go to files in `folder`. The program is killed if it prints over 64 MiB, if
/// its `output` file grows past 1 GiB, or if it exceeds `memory` or the time limit.
pub fn run(
    words: &[OsString],
    folder: &Path,
    output: Option<&Path>,
    read_time: ReadTime,
    memory: MemoryLimit,
    limits: &Limits<'_>,
) -> Result<Timed<String>, Shortfall> {
    let (start, control) = (Instant::now(), limits.start());
    // The program prints to files, because a pipe would stay open for as long as any descendant
    // lives.
    let logs = ["stdout", "stderr"].map(|name| folder.join(name));
    let [stdout, stderr] = logs.each_ref().map(|log| File::create(log).map_err(Error::from));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);

    let mut group = ProcessGroup::start_marked(&mut command, folder).map_err(|error| {
        let program = quoted(&words[0].to_string_lossy());
        Shortfall::failed(format!("{program} cannot be started: {error}"))
    })?;
    let mut peak_bytes = None;
    let (status, time) = loop {
        let ended = group.child.try_wait().map_err(Error::from)?;
        let time = group.started.elapsed();
        check_for_flood(&logs, output)?;
        if let Some(status) = ended {
            break (status, time);
        }
        if control.should_stop() {
            return Err(Shortfall::Timeout(None));
        }
        peak_bytes = peak_bytes.max(group.peak_bytes());
        memory.check(peak_bytes.unwrap_or(0).into(), "it")?;
        // Polling at a hundredth of the time so far measures the time to within 1%.
        thread::sleep((time / 100).clamp(Duration::from_micros(200), Duration::from_millis(10)));
    };
    drop(group);
    // In a run of under 20 ms, every reading of the memory may have come before the program
    // allocated anything.
    let peak_bytes = peak_bytes.filter(|_| time >= Duration::from_millis(20));

    let [stdout, stderr] =
        logs.map(|log| String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned());
    if !status.success() {
        return Err(crash_report(status, &stderr));
    }
    let printed = format!("{stdout}\n{stderr}");
    let process_time = Some(time);
    let (time, timing) = match read_time(&printed)? {
        Some(stated) if stated > time => {
            let cause = format!("it says that it took {stated:?}, but it ran for {time:?}");
            return Err(Shortfall::failed(cause));
        }
        Some(stated) => (stated, Timing::Own),
        None => (time, Timing::Process),
    };
    Ok(Timed { answer: printed, time, cost: start.elapsed(), timing, process_time, peak_bytes })
}

fn check_for_flood(logs: &[impl AsRef<Path>], output: Option<&Path>) -> Result<(), Shortfall> {
    let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
    if logs.iter().map(|log| size(log.as_ref())).sum::<u64>() > MOST_PRINTED {
        Err(Shortfall::failed("it floods its output: it printed over 64 MiB"))
    } else if output.map_or(0, size) > MOST_WRITTEN {
        Err(Shortfall::failed("it floods its output: it wrote a file of over 1 GiB"))
    } else {
        Ok(())
    }
}

/// Says how a process ended, with the last line of its standard error.
pub fn crash_report(status: ExitStatus, stderr: &str) -> Shortfall {
    let last_line = stderr.lines().rev().map(str::trim).find(|line| !line.is_empty());
    let said = last_line.map(|line| printable(&String::from_iter(line.chars().take(200))));
    let said = said.map(|line| format!(", saying: {line}")).unwrap_or_default();
    Shortfall::failed(format!("it crashed with {status}{said}"))
}

/// An environment variable with a different value for each run. Descendants inherit it, so those
/// that leave the process group can still be found and killed.
const MARK: &str = "LIFEBENCH_RUN";

/// A child process and all that it starts. Dropping the group kills them all.
pub struct ProcessGroup {
    pub child: Child,
    /// The leader of the process group. See [`watchdog`].
    watchdog: Option<Child>,
    mark: Option<String>,
    /// The moment just before `child` was started.
    started: Instant,
}

impl ProcessGroup {
    /// Starts a program that is known to stay in its process group.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Self::under(watchdog(None), command)
    }

    /// Starts a program whose descendants may leave its process group. `folder` holds its scratch
    /// files. Dropping this group is slower, because it searches the environment of every process
    /// for `MARK`.
    fn start_marked(command: &mut Command, folder: &Path) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let value = format!("{}-{}", std::process::id(), STARTED.fetch_add(1, Relaxed));
        let mut group = Self::under(watchdog(Some(folder)), command.env(MARK, &value))?;
        group.mark = Some(format!("{MARK}={value}"));
        Ok(group)
    }

    fn under(watchdog: Option<Child>, command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        command.process_group(watchdog.as_ref().map_or(0, |leader| leader.id() as i32));
        let started = Instant::now();
        match unpinned(|| command.spawn()) {
            Ok(child) => Ok(Self { child, watchdog, mark: None, started }),
            Err(error) => {
                watchdog.into_iter().for_each(|mut watchdog| end(&mut watchdog));
                Err(error)
            }
        }
    }

    /// The sum of the living members' peak resident sizes, on Linux.
    pub fn peak_bytes(&self) -> Option<u64> {
        peak_with_descendants(&self.child.id().to_string())
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process, kill_process_group};
            // Each of these fails only if its target has gone already.
            let leader = self.watchdog.as_ref().unwrap_or(&self.child);
            let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
            let strays = self.mark.iter().flat_map(|mark| processes_with(mark));
            for stray in strays.filter_map(Pid::from_raw) {
                let _ = kill_process(stray, Signal::KILL);
            }
        }
        self.watchdog.iter_mut().chain([&mut self.child]).for_each(end);
    }
}

fn end(process: &mut Child) {
    let _ = process.kill();
    let _ = process.wait();
}

/// Starts a shell that leads the process group and waits for a pipe from this process to close. The
/// shell then removes `folder` and kills the group. The pipe closes however this process ends, even
/// under `kill -9`.
#[cfg(unix)]
fn watchdog(folder: Option<&Path>) -> Option<Child> {
    const SCRIPT: &str = r#"read -r line; [ $# = 1 ] && rm -rf -- "$1"; kill -s KILL 0"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "lifebench-watchdog"]).args(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(not(unix))]
fn watchdog(_: Option<&Path>) -> Option<Child> {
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

/// The peak resident size of the process with this `id` in bytes. The id `self` means this process.
/// It needs Linux.
///
/// `getrusage` cannot be used, because it counts the peak of the parent that spawned a child as the
/// child's own.
pub fn peak_resident_bytes(id: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
