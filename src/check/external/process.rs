//! Running someone else's program to its end, whatever it does.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use super::Family;
use crate::check::Shortfall;
use crate::common::text::{printable, quoted};
use crate::{Control, Error, MemoryLimit};

const MOST_PRINTED: u64 = 64 << 20;
const MOST_WRITTEN: u64 = 1 << 30;

/// What a program that ended well has to say.
pub(crate) struct Finished {
    /// The end of its standard output and, after that, of its standard error.
    pub printed: String,
    pub time: Duration,
    pub peak_bytes: Option<u64>,
}

/// Runs `words` without a shell. What it prints is kept in `folder`, and `output` is watched for
/// size. `control` holds the time limit.
pub(crate) fn run(
    words: &[OsString],
    folder: &Path,
    output: Option<&Path>,
    memory: MemoryLimit,
    control: &Control,
) -> Result<Finished, Shortfall> {
    // Files, because a pipe stays open for as long as any descendant lives.
    let logs = ["stdout", "stderr"].map(|name| folder.join(name));
    let [stdout, stderr] = logs.each_ref().map(|log| File::create(log).map_err(Error::from));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);

    let mut family = Family::start_marked(&mut command, folder).map_err(|error| {
        let program = quoted(&words[0].to_string_lossy());
        Shortfall::failed(format!("{program} cannot be started: {error}"))
    })?;
    let mut peak_bytes = None;
    let (status, time) = loop {
        let ended = family.child.try_wait().map_err(Error::from)?;
        let time = family.started.elapsed();
        check_for_flood(&logs, output)?;
        if let Some(status) = ended {
            break (status, time);
        }
        if control.should_stop() {
            return Err(Shortfall::Timeout(None));
        }
        peak_bytes = peak_bytes.max(family.peak_bytes());
        memory.check(peak_bytes.unwrap_or(0).into(), "it")?;
        // The time is good to a part in a hundred, and a long run is seldom disturbed.
        thread::sleep((time / 100).clamp(Duration::from_micros(200), Duration::from_millis(10)));
    };
    drop(family);
    // So few looks may all have come before it had set itself up.
    let peak_bytes = peak_bytes.filter(|_| time >= Duration::from_millis(20));

    let [stdout, stderr] = logs.map(|log| tail(&log).unwrap_or_default());
    if !status.success() {
        return Err(crash(status, &stderr));
    }
    Ok(Finished { printed: format!("{stdout}\n{stderr}"), time, peak_bytes })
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

fn tail(path: &Path) -> io::Result<String> {
    const KEPT: u64 = 64 << 10;
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT)))?;
    file.take(KEPT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Tells how a process ended, with its last words.
pub(crate) fn crash(status: ExitStatus, stderr: &str) -> Shortfall {
    let last_line = stderr.lines().rev().map(str::trim).find(|line| !line.is_empty());
    let said = last_line.map(|line| printable(&String::from_iter(line.chars().take(200))));
    let said = said.map(|line| format!(", saying: {line}")).unwrap_or_default();
    Shortfall::failed(format!("it crashed with {status}{said}"))
}
