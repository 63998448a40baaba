//! Soaks that meet kills, signals, a full disk or a second soak in the same folder.

use std::process::Command;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rstest::rstest;

use crate::place::{Place, Running, TORUS, state};
use crate::support::{BINARY, assert_has, exits, json};

fn endless(place: &Place, checkpoint_every: &str) -> Running {
    let line = format!("soak {TORUS} --dir d --every 50 --checkpoint-every {checkpoint_every}");
    place.spawn(Command::new(BINARY).args(line.split(' ')))
}

fn rows(place: &Place) -> usize {
    place.lines_in("d/history.csv")
}

/// Ends the soak a little further on, and compares its result and its history with a plain run's.
pub fn assert_unbroken(place: &Place) {
    let saved: u64 = place.json("run d")["generation"].as_str().unwrap().parse().unwrap();
    let goal = saved + 75;
    let finished = place.exits(0, &format!("soak --dir d --gens {goal} --json"));
    // A kill may leave a checkpoint unfinished, but never a damaged one.
    let mut warnings = finished.stderr.lines().filter(|line| line.contains("warning"));
    assert!(warnings.all(|line| line.contains("was not finished")), "{}", finished.stderr);
    let plain = place.json(&format!("run {TORUS} --gens {goal} --history h.csv --every 50"));
    assert_eq!(state(&finished.json()), state(&plain));
    assert_eq!(place.history("d/history.csv"), place.history("h.csv"));
}

#[test]
fn fifty_kills_end_in_the_digest_of_an_unbroken_run() {
    let (place, mut kills, mut in_mid_checkpoint) = (Place::new(), 0, 0);
    while kills < 50 || in_mid_checkpoint < 5 {
        let before = place.newest(".cells");
        let mut soak = endless(&place, "1ms");
        // A third of the soaks are killed as a `.cells` file appears, a third after a checkpoint,
        // and a third while starting.
        match kills % 3 {
            0 => soak.wait_until(|| place.newest(".cells") > before),
            1 => soak.wait_until(|| place.newest(".head") > before),
            _ => {}
        }
        std::thread::sleep(Duration::from_micros(kills % 3 * (kills * 7919 % 10_000)));
        drop(soak);
        kills += 1;
        in_mid_checkpoint += u64::from(place.newest(".cells") > place.newest(".head"));
    }
    assert_unbroken(&place);
    // Two heads, their cells, the history, its plot and the lock.
    assert_eq!(place.files("d").len(), 7, "{:?}", place.files("d").keys());
}

#[rstest]
#[case(Signal::SIGINT)]
#[case(Signal::SIGTERM)]
#[case(Signal::SIGUSR1)]
#[cfg_attr(target_os = "linux", case(Signal::SIGHUP))]
fn a_signal_saves_and_exits_130(#[case] signal: Signal) {
    // If these tests run under `nohup`, a child would inherit that. It does not inherit a handler.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    let place = Place::new();
    let mut soak = endless(&place, "1h");
    soak.wait_until(|| rows(&place) > 3);
    kill(Pid::from_raw(soak.0.id() as i32), signal).unwrap();
    assert_eq!(soak.0.wait().unwrap().code(), Some(130));
    let last_row = place.history("d/history.csv").pop().unwrap();
    assert_eq!(place.json("run d")["generation"], last_row[0]);
    assert_unbroken(&place);
}

/// `timeout` sends its signal twice in a row.
#[test]
fn a_signal_that_is_repeated_at_once_is_one_request() {
    let place = Place::new();
    let mut soak =
        place.start("soak soup:4096x4096 --rule B34/S34:T4096,4096 --dir d --every 8 --json");
    soak.wait_until(|| rows(&place) > 3);
    for signal in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGTERM] {
        soak.signal(signal);
    }
    assert_eq!(soak.status(), Some(130));
    assert_eq!(state(&place.json("run d")), state(&place.printed_json()));
}

#[test]
fn at_the_limit_on_processor_time_it_saves_and_exits_3() {
    let place = Place::new();
    let line =
        format!("ulimit -t 2; lifebench soak {TORUS} --dir d --every 50000 --threads 1 --json");
    let printed = place.shell(3, &line);
    assert_has(&printed.stderr, "ulimit -t");
    assert_ne!(printed.json()["generation"], "0");
    assert_eq!(state(&place.json("run d")), state(&printed.json()));
}

#[test]
fn a_history_that_cannot_grow_does_not_cost_the_cells() {
    let (place, work) = (Place::new(), "glider --rule B3/S23:T64,64");
    let line = format!("ulimit -f 16; lifebench soak {work} --dir d --gens 1000 --every 1 --json");
    let report = place.shell(3, &line).json();
    assert_ne!(report["generation"], "0");
    assert_eq!(state(&place.json("run d")), state(&report));
    place.exits(0, "soak --dir d");
    place.exits(0, &format!("run {work} --gens 1000 --every 1 --history h.csv"));
    assert_eq!(place.history("d/history.csv"), place.history("h.csv"));
}

#[test]
fn the_hint_for_resuming_spells_out_control_characters() {
    let place = Place::new();
    let mut command = place.command("soak gosper-gun --backend tiles --gens 1e7 --memory 1M --dir");
    let printed = exits(3, command.arg("a\x1b[2J'b"));
    assert_has(&printed.stderr, r"--dir $'a\x1b[2J\'b'");
    assert!(!printed.stderr.contains('\x1b'));
}

#[test]
fn under_nohup_it_outlives_a_hang_up() {
    let (place, line) = (Place::new(), format!("soak {TORUS} --dir d --every 50"));
    let mut soak = place.spawn(Command::new("nohup").arg(BINARY).args(line.split(' ')));
    soak.wait_until(|| rows(&place) > 3);
    kill(Pid::from_raw(soak.0.id() as i32), Signal::SIGHUP).unwrap();
    // SIGHUP must still be ignored. A handler would stop the soak, but perhaps too late for the
    // count of rows below to show it.
    #[cfg(target_os = "linux")]
    {
        let status = std::fs::read_to_string(format!("/proc/{}/status", soak.0.id())).unwrap();
        let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
        assert_eq!(u64::from_str_radix(ignored.trim(), 16).unwrap() & 1, 1);
    }
    let seen = rows(&place);
    soak.wait_until(|| rows(&place) > seen + 5);
}

#[test]
fn a_folder_in_use_is_refused_but_can_be_read() {
    let place = Place::new();
    let mut soak = endless(&place, "1ms");
    soak.wait_until(|| place.newest(".head") > 2);
    (0..10).for_each(|_| assert_has(&place.exits(0, "run d").stderr, "the soak is running"));
    let pid = Pid::from_raw(soak.0.id() as i32);
    kill(pid, Signal::SIGSTOP).unwrap();
    nix::sys::wait::waitpid(pid, Some(nix::sys::wait::WaitPidFlag::WUNTRACED)).unwrap();
    let before = place.files("d");
    for line in ["soak --dir d", &format!("soak {TORUS} --dir d")] {
        assert_has(&place.exits(2, line).stderr, "in use by another soak");
    }
    assert_eq!(place.files("d"), before);
    std::fs::remove_file(place.path("d/soak.lock")).unwrap();
    assert_has(&place.exits(2, "soak --dir d --for 1s").stderr, "in use by another soak");
}

/// A limit on the size of a file fails a write as a full disk does.
#[rstest]
#[case::in_a_checkpoint("--every 1000")]
#[case::in_the_history("--every 1")]
fn a_full_disk_is_a_limit_that_leaves_the_last_checkpoint_whole(#[case] every: &str) {
    let place = Place::new();
    let saved = place.json(&format!("soak {TORUS} --dir d --gens 10"));
    let names = Vec::from_iter(place.files("d").into_keys());
    let script = format!("ulimit -f 4; exec \"$0\" soak --dir d --gens 200 {every}");
    let mut limited = assert_cmd::Command::new("sh");
    let printed = exits(3, limited.args(["-c", &script, BINARY]).current_dir(place.path(".")));
    assert_has(&printed.stderr, "free some disk space");
    assert_eq!(Vec::from_iter(place.files("d").into_keys()), names);
    assert_eq!(state(&place.json("run d")), state(&saved));
    assert_eq!(
        state(&place.json("soak --dir d")),
        state(&json(&format!("run {TORUS} --gens 200")))
    );
}
