//! However a command ends, it saves what it can, prints its report, and exits with the right
//! status.
#![cfg(target_os = "linux")]

use std::time::Duration;

use nix::sys::signal::Signal;
use rstest::rstest;

use crate::place::{Place, TORUS, state};
use crate::support::{assert_has, json};

/// The gun outgrows this limit after some tens of thousands of generations.
const OUTGROWN: &str = "gosper-gun --backend tiles --gens 1e7 --memory 1M";

#[test]
fn a_run_at_its_memory_limit_keeps_its_history_its_cells_and_its_report() {
    let place = Place::new();
    let line = format!("run {OUTGROWN} --history h.csv --every 1000 --out o.rle --json");
    let report = place.exits(3, &line).json();
    assert_eq!(report["partial"], true);
    let generation = report["generation"].as_str().unwrap();
    let line = format!("run gosper-gun --gens {generation} --history all.csv --every 1000");
    assert_eq!(state(&report), state(&place.json(&line)));
    assert_eq!(state(&report), state(&place.json("run o.rle")));
    let history = place.history("h.csv");
    assert!(history.len() > 10 && place.history("all.csv").starts_with(&history));
}

#[test]
fn a_gif_at_the_memory_limit_keeps_the_frames_that_fit() {
    let place = Place::new();
    let printed = place.exits(3, "run soup:500x500 --gens 99 --out x.gif --memory 6M --json");
    assert_has(&printed.stderr, "--frames");
    assert_eq!(printed.json()["partial"], true);
    assert!(place.files(".")["x.gif"].starts_with(b"GIF89a"));
}

#[test]
fn a_picture_that_is_too_large_does_not_cost_show_its_report() {
    let printed = Place::new().exits(3, &format!("show {OUTGROWN} --json"));
    assert_has(&printed.stderr, "--window");
    let report = printed.json();
    assert!(report["picture"].is_null() && report["partial"] == true);
    let generation = report["generation"].as_str().unwrap();
    assert_eq!(state(&report), state(&json(&format!("run gosper-gun --gens {generation}"))));
}

#[test]
fn a_partial_result_does_not_replace_a_file() {
    let place = Place::new();
    place.write("o.rle", "3o!");
    let printed = place.exits(3, &format!("run {OUTGROWN} --out o.rle --json"));
    assert_has(&printed.stderr, "o.partial.rle");
    assert_eq!(place.read("o.rle"), "3o!");
    assert_eq!(state(&printed.json()), state(&place.json("run o.partial.rle")));
}

#[rstest]
fn a_signal_saves_the_generation_that_a_run_has_reached(
    #[values(Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGUSR1)] signal: Signal,
) {
    // If these tests run under `nohup`, a child would inherit that. It does not inherit a handler.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    let place = Place::new();
    let mut run = place
        .start(&format!("run {TORUS} --gens 2^60 --history h.csv --every 50 --out o.rle --json"));
    run.wait_until(|| place.lines_in("h.csv") > 3);
    run.signal(signal);
    assert_eq!(run.status(), Some(130));
    let report = place.printed_json();
    let generation = report["generation"].as_str().unwrap();
    assert_eq!(state(&report), state(&json(&format!("run {TORUS} --gens {generation}"))));
    assert_eq!(state(&report), state(&place.json("run o.rle")));
    assert_eq!(place.history("h.csv").pop().unwrap()[0], generation);
}

/// The second row would never come, so the first cannot be waiting in a buffer.
#[rstest]
#[case("h.csv", "h.csv")]
#[case("-", "stdout")]
fn a_history_is_written_as_it_comes(#[case] flag: &str, #[case] file: &str) {
    let place = Place::new();
    let mut run = place.start(&format!("run {TORUS} --gens 2^60 --every 2^59 --history {flag}"));
    run.wait_until(|| place.lines_in(file) == 2);
    drop(run);
    assert_eq!(place.history(file)[0][1], json(&format!("run {TORUS}"))["population"]);
}

#[rstest]
fn what_could_be_stepped_within_the_limit_can_be_written(
    #[values("rle", "cells", "lif")] ending: &str,
) {
    let place = Place::new();
    let line = "run soup:8192x8192,density=0.02 --rule B3/S23:T8192,8192 --gens 4 --memory 14M";
    let report = place.json(&format!("{line} --out o.{ending}"));
    assert_eq!(place.json(&format!("run o.{ending}"))["population"], report["population"]);
}

#[test]
fn a_tree_that_leaves_no_memory_for_a_copy_is_written_as_macrocell() {
    let place = Place::new();
    let line = "run soup:600x600 --backend hashlife --gens 64";
    let (tight, roomy) =
        (format!("{line} --memory 600k --out o.mc"), format!("{line} --out all.mc"));
    let expected = place.json("run soup:600x600 --backend dense --gens 64");
    for line in [tight, roomy] {
        place.json(&line);
    }
    for name in ["o.mc", "all.mc"] {
        assert_eq!(state(&place.json(&format!("run {name}"))), state(&expected));
    }
    assert!(place.read("o.mc").len() > place.read("all.mc").len(), "the copy did fit");
}

#[test]
fn a_soak_saves_a_regular_pattern_as_a_tree_even_without_memory_for_a_copy() {
    let (place, work) = (Place::new(), "glider --rule B12/S012345678 --gens 2048");
    let sizes = ["400k", "100M"].map(|memory| {
        place.json(&format!("soak {work} --backend hashlife --memory {memory} --dir {memory}"));
        place.read(&format!("{memory}/checkpoint-000002.0.mc")).len()
    });
    assert!(sizes[0] > sizes[1], "the copy did fit");
    let expected = place.json(&format!("run {work} --backend tiles"));
    assert_eq!(state(&place.json("run 400k")), state(&expected));
}

#[test]
fn a_full_disk_costs_neither_the_report_nor_the_other_outputs() {
    let place = Place::new();
    let printed = place.exits(3, "run acorn --gens 5206 --out /dev/full --history h.csv --json");
    assert_has(&printed.stderr, "/dev/full");
    assert_eq!(printed.json()["population"], "633");
    assert_eq!(place.history("h.csv").pop().unwrap()[1], "633");

    let printed = place.exits(3, "run acorn --gens 5206 --history /dev/full --out o.rle --json");
    assert_eq!(state(&printed.json()), state(&place.json("run o.rle")));
}

#[rstest]
#[case("run soup:512x512 --out o.rle", "population")]
#[case("bfs grid:300x300 --source 0,0 --out o.csv", "reached")]
#[case("sssp mesh:300x300 --source 0 --out o.csv", "reached")]
#[case("bench --pattern acorn --gens 9 --runs 1 --out o.json", "results")]
fn a_write_that_fails_leaves_the_answer_and_no_debris(#[case] line: &str, #[case] field: &str) {
    let place = Place::new();
    let report = place.shell(3, &format!("ulimit -f 1; lifebench {line} --json")).json();
    assert!(!report[field].is_null());
    assert_eq!(place.names(), [""; 0]);
}

#[rstest]
#[case("run acorn --gens 9", "o.rle")]
#[case("bfs grid:30x30 --source 0,0", "o.csv")]
#[case("sssp mesh:30x30 --source 0", "o.csv")]
#[case("bench --pattern acorn --gens 9 --runs 1", "o.json")]
fn files_are_written_although_standard_output_fails(#[case] line: &str, #[case] file: &str) {
    let place = Place::new();
    place.shell(3, &format!("lifebench {line} --out {file} > /dev/full"));
    assert!(place.read(file).len() > 20);
}

#[rstest]
#[case(300_000, "soup:14000x14000 --gens 1 --out o.mc")]
#[case(1_000_000, "soup:6000x6000 --gens 1 --backend sparse-count --threads 16")]
#[case(200_000, "soup:512x512 --gens 1 --threads 1024")]
fn running_out_of_address_space_is_a_limit(#[case] kilobytes: u32, #[case] work: &str) {
    let printed = Place::new().shell(3, &format!("ulimit -v {kilobytes}; lifebench run {work}"));
    assert_has(&printed.stderr, "error: ");
}

#[test]
fn a_second_request_ends_it_at_once_and_leaves_no_temporary_file() {
    let place = Place::new();
    // Listing these cells would take minutes.
    let mut run = place.start("run soup:30000x30000 --out o.lif.gz");
    let open_files = format!("/proc/{}/fd", run.0.id());
    let is_output = |file: std::fs::DirEntry| {
        let is_here = file.path().read_link().is_ok_and(|it| it.starts_with(place.path("")));
        is_here && file.path().metadata().is_ok_and(|it| it.is_file() && it.len() > 1000)
    };
    let is_writing = || std::fs::read_dir(&open_files).unwrap().flatten().any(is_output);
    run.wait_until(is_writing);
    while run.0.try_wait().unwrap().is_none() {
        run.signal(Signal::SIGINT);
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(run.status(), Some(130));
    assert_eq!(place.names(), ["stdout"]);
}

#[test]
fn an_interrupted_benchmark_leaves_old_results_alone_and_marks_its_own() {
    let place = Place::new();
    place.exits(0, "bench --pattern acorn --gens 9 --runs 1 --out old.json");
    let old = place.read("old.json");
    let mut bench = place.start("bench --backends dense,tiles --out old.json");
    bench.wait_until(|| place.path("old.partial.json").exists());
    bench.signal(Signal::SIGINT);
    assert_eq!(bench.status(), Some(130));
    assert_eq!(place.read("old.json"), old);
    let saved: serde_json::Value = serde_json::from_str(&place.read("old.partial.json")).unwrap();
    assert_eq!(saved["partial"], true);
    assert_has(&place.exits(0, "report old.partial.json").stdout, "partial");

    place.exits(0, "bench size/ --quick --backends dense,tiles --runs 1 --out old.json");
    assert!(
        place.read("old.json").contains("size/32") && !place.read("old.json").contains("partial")
    );
    assert_eq!(place.names(), ["old.json", "old.partial.json", "stdout"]);
}
