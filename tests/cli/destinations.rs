//! Output goes where it was asked to go, and harms nothing else.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use rstest::rstest;

use crate::place::{Place, state};
use crate::support::{assert_has, json};

const WORKLOADS: &str = "format_version = 1
[[workload]]
name = 'own'
life = { pattern = 'b.rle', generations = 2 }
";

fn place_with_inputs() -> Place {
    let place = Place::new();
    place.write("g.csv", "a,b,1\n");
    place.write("g.txt", "a b 1\n");
    place.write("sources.csv", "a\n");
    place.write("b.rle", "3o!");
    place.write("w.toml", WORKLOADS);
    symlink("g.csv", place.path("link.csv")).unwrap();
    place
}

#[rstest]
#[case("sssp g.csv --source a --out g.csv")]
#[case("bfs g.csv --source a --out ./g.csv")]
#[case("sssp g.csv --source a --out link.csv")]
#[case("sssp - --source a --out g.csv < g.csv")]
#[case("sssp g.csv --sources sources.csv --out sources.csv")]
#[case("bench --pattern b.rle --out b.rle")]
#[case("bench --graph g.txt --out g.txt")]
#[case("bench --workloads w.toml --out w.toml")]
#[case("bench --workloads w.toml --out b.rle")]
#[case("check b.rle --out b.rle")]
fn an_input_is_not_replaced_with_something_else(#[case] line: &str) {
    let place = place_with_inputs();
    let before = place.files(".");
    assert_has(&place.shell(2, &format!("lifebench {line}")).stderr, "would overwrite");
    assert_eq!(place.files("."), before);
}

#[test]
fn a_pattern_can_be_stepped_in_place() {
    let place = Place::new();
    place.exits(0, "run acorn --out a.rle");
    place.exits(0, "run a.rle --gens 9 --out a.rle");
    assert_eq!(state(&place.json("run a.rle")), state(&json("run acorn --gens 9")));
}

#[test]
fn the_files_of_a_soak_are_not_replaced() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 9");
    let before = place.files("d");
    place.exits(2, "run d --gens 1 --history d/history.csv");
    assert_eq!(place.files("d"), before);
}

/// None of these runs would ever end, and not even root can make a file in `/proc`.
#[rstest]
#[case("run glider --rule B3/S23:T9,9 --gens 2^60 --backend dense --out /proc/o.rle")]
#[case("run glider --rule B3/S23:T9,9 --gens 2^60 --backend dense --history /proc/h.csv")]
#[case("check --for 1000h --out /proc/o.rle")]
#[case("bench --runs 1000000 --out /proc/o.json")]
fn a_folder_that_cannot_be_written_is_refused_before_the_work(#[case] line: &str) {
    let printed = Place::new().shell(2, &format!("exec lifebench {line}"));
    assert_has(&printed.stderr, "no file can be made in its folder");
}

#[rstest]
fn a_redirected_stream_is_appended_to(
    #[values("/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log")] stream: &str,
) {
    let place = Place::new();
    place.write("log", "earlier\n");
    place.shell(0, &format!("lifebench run blinker --out {stream}"));
    let log = place.read("log");
    assert!(log.starts_with("earlier\n") && log.contains("3o!"), "{log}");
}

#[test]
fn a_dangling_link_is_followed_to_an_ordinary_file() {
    let place = Place::new();
    symlink("target.rle", place.path("link.rle")).unwrap();
    place.shell(0, "umask 022; lifebench run blinker --out link.rle");
    assert!(place.path("link.rle").is_symlink());
    assert_has(&place.read("target.rle"), "3o!");
    assert_eq!(fs::metadata(place.path("target.rle")).unwrap().permissions().mode() & 0o777, 0o644);
}

#[rstest]
fn a_read_only_file_is_refused(#[values("--out", "--history")] flag: &str) {
    let place = Place::new();
    place.write("kept.rle", "o!");
    fs::set_permissions(place.path("kept.rle"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_has(&place.exits(2, &format!("run blinker {flag} kept.rle")).stderr, "read-only");
    assert_eq!(place.read("kept.rle"), "o!");
}

/// Each of these packs to less than a 200th of its size, as a gzip bomb does.
#[rstest]
#[case("r-pentomino --gens 30000", "p.cells.gz")]
#[case("soup:7000x7000,density=1", "p.cells.gz")]
fn it_reads_the_gzip_that_it_writes(#[case] work: &str, #[case] file: &str) {
    let place = Place::new();
    let written = place.json(&format!("run {work} --out {file}"));
    assert_eq!(place.json(&format!("run {file}"))["population"], written["population"]);
}
