//! Signals and pipes.
#![cfg(unix)]

use std::io::Write;
use std::process::{Child, Command, Stdio};

use rstest::rstest;

use crate::support::BINARY;

fn spawn(line: &str) -> Child {
    let mut command = Command::new(BINARY);
    command.args(line.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The file is longer than a pipe holds, so the command is under way by the time this returns.
fn feed_glider(child: &mut Child) {
    let file = "#C padding\n".repeat(100_000) + "x = 3, y = 3\nbo$2bo$3o!";
    child.stdin.take().unwrap().write_all(file.as_bytes()).unwrap();
}

#[rstest]
fn a_signal_ends_endless_work_with_130(
    #[values("run", "show", "check --time-limit 1h", "bench --time-limit 1h --pattern")] line: &str,
    #[values("INT", "TERM")] signal: &str,
) {
    let mut child = spawn(&format!("{line} - --gens 2^60 --rule B3/S23:T9,9"));
    feed_glider(&mut child);
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[rstest]
fn a_closed_pipe_is_no_failure(
    #[values("run -", "run - --out -", "show -", "check -", "bench --runs 1 --pattern -")]
    line: &str,
) {
    let mut child = spawn(line);
    drop((child.stdout.take(), child.stderr.take()));
    feed_glider(&mut child);
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_limit() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let finished = Command::new(BINARY).arg("list").stdout(full).output().unwrap();
    assert_eq!(finished.status.code(), Some(3), "{finished:?}");
}
