//! The recipes of `docs/your-engine.md`, run as they are written. The one in Rust is a doctest.
#![cfg(unix)]

use std::path::Path;

use crate::place::Place;
use crate::support::{BINARY, assert_has};

const MANUAL: &str = include_str!("../../docs/your-engine.md");

/// The block of code in `language` under `heading`.
pub fn block(heading: &str, language: &str) -> &'static str {
    let section = MANUAL.split_once(&format!("## {heading}\n")).unwrap().1;
    section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

/// Runs `script` with the command under test, and the peers' Python, first on the `PATH`.
#[track_caller]
fn run(place: &Place, status: i32, script: &str) -> String {
    let peers = std::env::var("LIFEBENCH_PEERS").unwrap_or_default();
    let ours = Path::new(BINARY).parent().unwrap().display();
    place
        .write("recipe.sh", &format!("set -e; PATH='{ours}':'{peers}/python/bin':$PATH\n{script}"));
    place.shell(status, "sh recipe.sh").stdout
}

#[test]
fn a_c_program() {
    let place = Place::new();
    place.write("life.c", block("A C program", "c"));
    let printed = run(&place, 0, block("A C program", "sh"));
    assert_has(&printed, "life  pass  200 cases");
    assert_has(&printed, "Life on the torus, on all 2 workloads: ");
}

#[test]
#[ignore = "needs numpy from benches/peers/install"]
fn a_numpy_program() {
    let place = Place::new();
    place.write("life.py", block("A numpy program", "python"));
    place.write("engines.toml", block("A numpy program", "toml"));
    assert_has(&run(&place, 0, block("A numpy program", "sh")), "numpy  pass  100 cases");
    assert_has(&place.read("mine.html"), "<figure id=\"map-density\">");
    assert!(place.files(".")["map.png"].starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs Python"]
fn a_dijkstra_program() {
    let place = Place::new();
    place.write("dijkstra.py", block("A Dijkstra program", "python"));
    let printed = run(&place, 0, block("A Dijkstra program", "sh"));
    assert_has(&printed, "python3 dijkstra.py  pass  100 cases");
    assert_has(&printed, "ok, timed as a whole process");
}

/// The two builds differ a hundredfold, so that the outcome does not depend on the machine's noise.
#[test]
fn a_regression_gate() {
    let (place, source) = (Place::new(), block("A C program", "c"));
    let start = "timespec_get(&start, TIME_UTC);";
    let delay =
        "if (w == 128 && h == 128) nanosleep(&(struct timespec){atol(argv[2]) / 50, 0}, NULL);";
    place.write("slow.c", &source.replace(start, &format!("{start} {delay}")));
    place.write("fast.c", source);
    // The check is that of the first recipe, and one run is enough here.
    let gate = block("A regression gate in CI", "bash");
    place.write(
        "gate.sh",
        &gate.replace("--random 100", "--random 1").replace("--runs 9", "--runs 1 --threads 1"),
    );
    run(&place, 0, "cc -O2 slow.c -o slow; cc -O2 fast.c -o fast");
    assert_has(&run(&place, 1, "sh gate.sh ./fast ./slow"), "slower: a regression");
}
