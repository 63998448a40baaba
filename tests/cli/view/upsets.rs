//! Signals, resizes, and terminals that are odd or go away.

use std::io::Read;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;
use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rstest::rstest;

use super::terminal::{PATIENCE, Terminal};
use crate::support::BINARY;

const SIZE: [u16; 2] = [120, 30];

fn pid(terminal: &Terminal) -> Pid {
    Pid::from_raw(terminal.child.process_id().unwrap() as i32)
}

#[rstest]
fn the_terminal_is_restored_after_a_signal(
    #[values(Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT)] signal: Signal,
) {
    let mut terminal = Terminal::open("view acorn", SIZE);
    // The signal is sent twice, as `timeout` does. The process may have ended before the second.
    kill(pid(&terminal), signal).unwrap();
    let _ = kill(pid(&terminal), signal);
    terminal.ends_with(130);
}

#[rstest]
#[case("view acorn --paused", "x.xyz")]
#[case("view hexlife --paused", "x.xyz")]
#[case("view soup:4x4x4 --paused", "x.xyz")]
#[case("zombies --view", "x.txt")]
fn any_size_of_window_works(#[case] line: &str, #[case] file: &str) {
    let mut terminal = Terminal::open(line, SIZE);
    terminal.wait_for("? keys");
    for size in [[40, 10], [12, 4], [1, 1], [9, 2], [3, 3], [20, 1]] {
        terminal.resize(size).press("f+w?").click([0, 0]).press("v?").save_and_delete(file);
    }
    // Nothing need be drawn at this size, so there is nothing to wait for.
    terminal.shrink([0, 0]).press("f+w").save_and_delete(file);
    let has_status_at =
        |screen: &vt100::Screen| screen.rows(0, 90).nth(18).unwrap().contains("paused");
    // A message may cover that line, and a key takes it away.
    terminal.shrink([90, 20]).settle().wait_until("the status line", has_status_at);
    terminal.press("q").ends_with(0);
}

/// A process that was stopped meets the resize and the key at once. An edge-triggered reader loses
/// the key if it comes second, which it does in most of the rounds that type after the signal.
#[test]
fn a_key_that_comes_with_a_resize_is_read() {
    let mut terminal = Terminal::open("view glider --paused", [60, 6]);
    terminal.press("o").wait_for("save as");
    let (pid, mut typed) = (pid(&terminal), String::from("]: "));
    for (round, key) in (0..).zip('a'..='z') {
        kill(pid, Signal::SIGSTOP).unwrap();
        waitpid(pid, Some(WaitPidFlag::WUNTRACED)).unwrap();
        terminal.shrink([59 - round % 2, 6]);
        if round % 4 == 0 {
            terminal.press(&key.to_string());
            kill(pid, Signal::SIGCONT).unwrap();
        } else {
            kill(pid, Signal::SIGCONT).unwrap();
            terminal.press(&key.to_string());
        }
        typed.push(key);
        terminal.wait_for(&typed);
    }
}

#[test]
fn more_keys_than_one_read_takes_are_all_read() {
    let mut terminal = Terminal::open("view glider --paused", [60, 6]);
    terminal.press(&format!("{}q", "0".repeat(3000))).ends_with(0);
}

#[rstest]
#[case::a_pattern("printf 'x = 3, y = 1\\n3o!' | \"$0\" view - --paused")]
#[case::nothing("\"$0\" view blinker --paused </dev/null")]
fn keys_come_from_the_terminal_whatever_is_on_standard_input(#[case] script: &str) {
    let mut command = CommandBuilder::new("sh");
    command.args(["-c", script, BINARY]);
    let mut terminal = Terminal::spawn(command, SIZE);
    terminal.press(" ").wait_for("generation 1 · population 3").press("q").ends_with(0);
}

/// Only a process that a terminal controls is sent a signal when it closes.
#[rstest]
fn it_ends_when_the_terminal_closes(
    #[values(true, false)] is_signalled: bool,
    #[values("--paused", "--interval=0")] pace: &str,
) {
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(BINARY);
    command.args(["view", "acorn", pace]);
    command.env("TERM", "xterm");
    command.set_controlling_tty(is_signalled);
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let (mut reader, mut written) = (pty.master.try_clone_reader().unwrap(), Vec::new());
    while !written.ends_with(b"population") {
        written.push(0);
        reader.read_exact(written.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    drop((reader, pty.master));

    let deadline = Instant::now() + PATIENCE;
    while child.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(child.wait().unwrap().exit_code(), 130);
}
