//! Several targets, the costs of cells, and `sssp --scenario`.

use std::fs;

use serde_json::json;

use crate::place::Place;
use crate::support::{assert_has, json};

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n...W\n...W\n";

#[test]
fn each_target_gets_a_path_and_is_drawn() {
    let place = Place::new();
    place.write("m.map", MAP);
    let report =
        place.json("sssp m.map --octile --source 0,0 --to 1,1 --to 3,0 --to 2,0 --out m.png");
    let expected = json!([
        { "to": "1,1", "distance": "1.414213562", "path": ["0,0", "1,1"] },
        { "to": "3,0", "distance": null, "path": null },
        { "to": "2,0", "distance": "2", "path": ["0,0", "1,0", "2,0"] },
    ]);
    assert_eq!(report["targets"], expected);
    assert_eq!(
        [&report["distance"], &report["path"]],
        [&expected[0]["distance"], &expected[0]["path"]]
    );

    let mut decoder =
        png::Decoder::new(std::io::Cursor::new(fs::read(place.path("m.png")).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = [[0; 3]; 8];
    decoder.read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    assert_eq!(Vec::from_iter((0..8).filter(|&cell| pixels[cell] == [0, 220, 190])), [1, 2, 5]);
}

#[test]
fn costs_reach_every_command() {
    let place = Place::new();
    place.write("c.csv", "1,9,1\n1,1.5,1\n");
    let flags = "grid:3x2 --costs c.csv --source 0,0";
    assert_eq!(place.json(&format!("sssp {flags} --to 2,0 --verify"))["distance"], "4.5");
    assert_eq!(place.json(&format!("bfs {flags} --to 2,0"))["distance"], "2");
    place.exits(0, "generate grid:3x2 --costs c.csv --out c.gr");
    assert_eq!(place.json("sssp c.gr --source 1 --to 3")["distance"], "4.5");
    let work = "sssp = { graph = 'grid:3x2', costs = 'c.csv', sources = ['0,0'] }";
    place.write(
        "w.toml",
        &format!("[[workload]]\nname = 'c'\n{work}\nexpect = {{ reached = 6, max_distance = 9 }}"),
    );
    place.exits(0, "bench --workloads w.toml --runs 1 --backends dijkstra");

    assert_has(&place.exits(2, &format!("sssp {flags} --out c.csv")).stderr, "costs");
    place.write("c.csv", "1,9,1\n1,-1,1\n");
    assert_has(&place.exits(2, &format!("sssp {flags}")).stderr, "c.csv: line 2: the cost `-1`");
}

#[test]
fn a_mismatch_is_status_1_and_another_map_is_status_2() {
    let place = Place::new();
    let scenarios = |name: &str, lengths: [&str; 3]| {
        let lines = ["0 0 2 1", "3 0 3 1", "1 1 1 1"].iter().zip(lengths);
        let lines = lines.map(|(ends, length)| format!("0 maps/{name} 4 2 {ends} {length}\n"));
        place.write("m.scen", &format!("version 1\n{}", String::from_iter(lines)));
    };
    place.write("m.map", MAP);
    scenarios("renamed.map", ["2.41421", "1", "0"]);
    let report = place.json("sssp m.map --scenario m.scen --verify");
    assert_eq!(
        json!([report["scenarios"], report["mismatches"], report["verified"]]),
        json!([3, 0, true])
    );

    scenarios("m.map", ["3", "2", "0"]);
    let report = place.exits(1, "sssp m.map --scenario m.scen --json").json();
    let first = json!({ "line": 2, "start": "0,0", "goal": "2,1", "published": "3", "distance": "2.414213562" });
    assert_eq!([&report["mismatches"], &report["mismatched"][0]], [&json!(2), &first]);

    scenarios("other.map", ["3", "2", "0"]);
    let refusal = place.exits(2, "sssp m.map --scenario m.scen").stderr;
    assert_has(&refusal, "m.scen: line 2: the scenario is for another map");
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_scenarios_match() {
    let folder = "../shared/graph/maps";
    for (map, file, count) in [
        ("arena.map", "arena.map.scen", 160),
        ("Berlin_0_1024.map.gz", "Berlin_0_1024.map.scen.gz", 3850),
    ] {
        let report = json(&format!("sssp {folder}/{map} --scenario {folder}/{file}"));
        assert_eq!([&report["scenarios"], &report["mismatches"]], [count, 0]);
    }
}
