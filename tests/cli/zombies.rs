//! `lifebench zombies`.

use std::fs;

use rstest::rstest;
use serde_json::json;

use crate::support::{Printed, assert_has, exits, json, lifebench};

#[track_caller]
fn on_map(status: i32, map: &str, flags: &str) -> Printed {
    exits(status, lifebench(&format!("zombies - {flags}")).write_stdin(map))
}

#[test]
fn it_prints_the_state_the_field_and_the_bites() {
    let text = on_map(0, "H.Z\n###\n", "--turns 2 --field zombies").stdout;
    assert!(text.starts_with("B..\n###\n\n0 1 2\n6 6 6\n\ngrid "), "{text}");
    assert_has(&text, "bites    1\n");
}

#[test]
fn json_lists_the_agents_in_the_order_of_adding() {
    let flags = "--human 0,0 --zombie 1,0 --obstacle 0,1 --turns 0 --field humans --json";
    let report = on_map(0, "..H\n.Z.\n", flags).json();
    assert_eq!(report["humans"], json!([[2, 0], [0, 0]]));
    assert_eq!(report["zombies"], json!([[1, 1], [1, 0]]));
    assert_eq!(report["field"], json!([["0", "1", "0"], ["6", "2", "1"]]));
    assert_eq!((&report["turns"], &report["bites"]), (&json!(0), &json!(0)));
    assert!(report["seconds"].is_f64());
}

#[test]
fn the_default_grid_is_peopled_unless_agents_are_named() {
    let figures = |line| {
        let report = json(line);
        let count = |kind: &str| report[kind].as_array().unwrap().len();
        json!([report["width"], report["height"], count("humans"), count("zombies")])
    };
    assert_eq!(figures("zombies"), json!([40, 30, 20, 4]));
    assert_eq!(figures("zombies --humans 1e2"), json!([40, 30, 100, 0]));
    assert_has(&on_map(0, "...\n", "").stderr, "nobody is on the map");
}

#[test]
fn only_the_seed_changes_the_outcome() {
    let digest = |flags| {
        let line = "zombies grid:99x80,obstacles=0.2 --humans 5000 --zombies 50 --verify";
        let report = json(&format!("{line} {flags}"));
        assert_eq!(report["verified"], true);
        report["digest"].clone()
    };
    let first = digest("--threads 1");
    assert_eq!(digest("--threads 3 --kernel queue"), first);
    assert_ne!(digest("--seed 1"), first);
}

#[test]
fn out_writes_the_state_or_the_history() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |name: &str| {
        let path = folder.path().join(name);
        exits(0, lifebench("zombies - --turns 2 --out").arg(&path).write_stdin("H.Z#\n"));
        fs::read_to_string(path).unwrap()
    };
    assert_eq!(saved("end.txt"), "B..#\n");
    assert_eq!(saved("end.map"), "type octile\nheight 1\nwidth 4\nmap\nB..@\n");
    assert!(saved("turns.csv").ends_with("total_bites\n1,1,1,1,1,0,0\n2,1,1,1,1,1,1\n"));
    let printed = on_map(0, "HH.Z\n", "--turns 1 --out -");
    assert_eq!(printed.stdout, "H.Z.\n");
    assert_has(&printed.stderr, "leaves out 1 of the agents");
}

#[rstest]
#[case(2, ".#\n", "--human 1,0", "the human at 1,0 is on an obstacle")]
#[case(2, ".#\n", "--zombie 0,1", "the zombie at 0,1 is off the grid")]
#[case(2, ".#\n", "--zombie -1,0", "off the grid")]
#[case(2, ".#\n", "--zombie 7", "not a column and a row")]
#[case(2, "H..\n.Z\n", "", "standard input: line 2: the row `.Z` has 2 cells")]
#[case(2, "##\n", "--humans 1", "no free cell")]
#[case(2, "..\n", "--turns -1", "not a whole number")]
#[case(2, "..\n", "--out end.xyz", "does not end in")]
#[case(2, "..\n", "--out - --field humans", "both need standard output")]
#[case(3, "..\n", "--humans 1e15", "--memory")]
#[case(3, "H.\n", "--turns 1e15 --out turns.csv", "--memory")]
#[case(3, "height 99999\nwidth 9999\nmap\n", "--memory 1G", "--memory")]
fn bad_input_is_refused_with_the_cause(
    #[case] status: i32,
    #[case] map: &str,
    #[case] flags: &str,
    #[case] cause: &str,
) {
    assert_has(&on_map(status, map, flags).stderr, cause);
}
