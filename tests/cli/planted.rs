//! The engines of `planted/`, each with one realistic bug, against `check` and `bench` with their
//! default settings.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::place::Place;
use crate::support::assert_has;

const GRID: &str = include_str!("planted/grid.c");
const PLANE: &str = include_str!("planted/plane.c");
const PATHS: &str = include_str!("planted/paths.c");

/// A folder in which `source` is compiled as `./engine`.
fn compiled(source: &str) -> Place {
    let place = Place::new();
    place.write("engine.c", source);
    place.shell(0, "cc -O2 engine.c -o engine");
    place
}

/// The names of the bugs in `source`, and `none`.
fn bugs(source: &str) -> BTreeSet<&str> {
    let names = source.split("BUG(\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    names.filter(|name| !name.starts_with("claims-")).chain(["none"]).collect()
}

/// Writes `engines.toml`, with an engine for each bug. `keys` gives the rest of its table.
fn declare<'a>(
    place: &Place,
    arguments: &str,
    bugs: impl IntoIterator<Item = &'a str>,
    keys: impl Fn(&str) -> &'static str,
) {
    let table = |bug| {
        format!(
            "[[engine]]\nname = '{bug}'\ncommand = './engine {arguments} {bug}'\n{}\n",
            keys(bug)
        )
    };
    place.write("engines.toml", &String::from_iter(bugs.into_iter().map(table)));
}

/// Checks an engine for each bug of `source`. Only the one without a bug may pass. Returns the entry
/// of each.
fn caught(
    source: &str,
    arguments: &str,
    flags: &str,
    keys: fn(&str) -> &'static str,
) -> BTreeMap<String, Value> {
    let place = compiled(source);
    declare(&place, arguments, bugs(source), keys);
    let report = place.exits(1, &format!("check {flags} --engines engines.toml --json")).json();
    let entry = |engine: &Value| (engine["name"].as_str().unwrap().to_owned(), engine.clone());
    let engines = BTreeMap::from_iter(report["engines"].as_array().unwrap().iter().map(entry));
    assert!(engines.keys().eq(bugs(source)));
    for (bug, engine) in &engines {
        let expected = match &**bug {
            "none" => "pass",
            "crashes-if-empty" | "forgets-the-last-vertex" => "failed",
            _ => "wrong",
        };
        assert_eq!(engine["verdict"], expected, "{engine}");
    }
    engines
}

#[test]
fn every_bug_on_a_grid_is_caught() {
    let engines = caught(GRID, "{input} {gens} {output} {grid}", "--random 200", |bug| match bug {
        "none" | "box-leaks-into-the-next-row" => "format = 'pbm'\ngrids = ['torus', 'box']",
        _ => "format = 'pbm'",
    });
    assert!(engines.len() > 20);
    let [covered, gaps] = ["covered", "not_covered"].map(|list| engines["none"][list].to_string());
    for part in ["the torus", "the box", "all 512 neighbourhoods", "generations from 0 to 100"] {
        assert_has(&covered, part);
    }
    assert_has(&gaps, "the plane");
}

#[test]
fn every_bug_on_the_plane_is_caught() {
    assert!(caught(PLANE, "{input} {gens} {output}", "--random 200", |_| "").len() > 5);
}

#[test]
fn every_bug_in_a_search_is_caught_and_shrunk() {
    let flags = "--random 100 --search sssp";
    let engines = caught(PATHS, "{input} {source} {output}", flags, |bug| match bug {
        "none" | "skips-negative-loops" => "negative_cycles = true",
        _ => "",
    });
    assert_has(&engines["none"]["covered"].to_string(), "negative cycles");
    let needs_many = ["none", "follows-1000-arcs", "has-16-bit-vertices"];
    for (bug, engine) in engines.iter().filter(|(bug, _)| !needs_many.contains(&bug.as_str())) {
        let arcs = engine["counterexample"].as_str().unwrap().lines().count() - 1;
        assert!(arcs <= 6, "{bug}: {engine}");
    }
}

#[test]
fn a_picture_shows_the_cells_across_the_edge() {
    let place = compiled(GRID);
    declare(&place, "{input} {gens} {output} torus", ["forgets-the-corners"], |_| "format = 'pbm'");
    // Three corners of the torus meet at the fourth.
    place.write("corners.lif", "#Life 1.06\n19 -20\n-20 19\n19 19\n");
    let line = "check corners.lif --rule B3/S23:T40,40 --gens 1 --engines engines.toml";
    let text = place.exits(1, line).stdout;
    assert_has(&text, "the pictures span (-21, -21) to (-20, -20), across the grid's edge");
    assert_has(&text, "║ ■ ■ ║  ║ ■ ■ ║");
}

#[test]
fn a_time_that_does_not_grow_with_the_work_is_not_believed() {
    let (place, names) = (compiled(GRID), ["none", "claims-no-time", "claims-a-tenth"]);
    declare(&place, "{input} {gens} {output} torus", names, |_| "format = 'pbm'");
    let report = place.json("bench --sizes 16 --gens 2 --engines engines.toml --backends tiles");
    let timing = |name: &str| {
        let row = report["results"].as_array().unwrap().iter().find(|row| row["engine"] == name);
        row.map(|row| (row["timing"].as_str().unwrap(), row["stated_time_rejected"] == true))
    };
    assert_eq!(
        names.map(timing),
        [("self", false), ("process", true), ("process", true)].map(Some)
    );
}

#[test]
fn one_command_ranks_several_engines_over_sizes_densities_and_grids() {
    let place = compiled(GRID);
    let keys = |_: &str| "format = 'pbm'\ngrids = ['torus', 'box']";
    declare(&place, "{input} {gens} {output} {grid}", ["none", "is-highlife"], keys);
    let line = "bench --sizes 32,64x48 --densities 0.4,0.5 --gens 20 --engines engines.toml";
    let text =
        place.exits(1, &format!("{line} --backends dense,tiles --runs 1 --out r.json")).stdout;
    let summary = &text[text.find("Summary").unwrap()..];
    for part in [
        "Life on the torus, on all 4 workloads: ",
        "Life in a box",
        " none ",
        "is-highlife on torus/size=32,density=0.4,generations=20: wrong",
    ] {
        assert_has(summary, part);
    }
    assert_has(&place.exits(0, "report r.json --list").stdout, "map-density-2 ");
}
