//! The class that an engine declares, in a file or with flags.
#![cfg(unix)]

use rstest::rstest;
use serde_json::{Value, json};

use crate::place::Place;
use crate::support::{BINARY, assert_has};

/// A folder with `us.sh`, a right engine for RLE that logs the arguments after its first three.
fn with_logging_engine() -> Place {
    let place = Place::new();
    let run = format!("'{BINARY}' run $1 --gens $2 --out $3 --threads 1");
    place.write("us.sh", &format!("{run}; shift 3; echo $* >> log"));
    place
}

const US: &str = "[[engine]]\ncommand = 'sh us.sh {input} {gens} {output} {width} {height} {gens} {grid} {rule}'\n";

fn verdicts(report: &Value) -> Value {
    report["engines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["verdict"]]))
        .collect()
}

#[test]
fn an_engine_gets_all_of_its_class_and_nothing_else() {
    let place = with_logging_engine();
    let class = "grids = ['torus', 'box']\nrules = ['B36/S23', 'B2/S34H']\nsize_multiple = '16x1'\n\
                 min_size = 3\nmax_size = '64x9'\ngens_multiple = 4\nmax_gens = 13";
    place.write("e.toml", &format!("\u{feff}{US}{class}").replace('\n', "\r\n"));
    place.exits(0, "check --random 100 --engines e.toml");
    let log = place.read("log");
    let column = |index| {
        let mut values =
            Vec::from_iter(log.lines().map(|line| line.split(' ').nth(index).unwrap()));
        values.sort_by_key(|value| (value.len(), *value));
        values.dedup();
        values.join(" ")
    };
    let expected = ["16 32 48 64", "3 4 5 6 7 8 9", "0 4 8 12", "box torus", "B2/S34H B36/S23"];
    assert_eq!([0, 1, 2, 3, 4].map(column), expected);
}

#[test]
fn small_cases_come_first_and_one_size_is_named_as_a_gap() {
    let place = with_logging_engine();
    place.write("e.toml", &format!("{US}grids = ['torus']\nmax_size = 300\nmax_gens = 1"));
    place.exits(0, "check --random 40 --engines e.toml");
    let cells = |line: &str| line.split(' ').take(2).map(|it| it.parse::<u64>().unwrap()).product();
    assert!(Vec::<u64>::from_iter(place.read("log").lines().skip(1).map(cells)).is_sorted());

    let text = place.exits(0, "check --random 5 --engines e.toml --rule B3/S23:T70,50").stdout;
    assert_has(&text, "not covered: any other widths; any other heights;");
}

#[test]
fn each_engine_has_its_own_verdict() {
    let place = with_logging_engine();
    let other = |name, script| {
        format!(
            "[[engine]]\nname = '{name}'\ncommand = \"sh -c '{script}' _ {{input}} {{gens}} {{output}}\"\n"
        )
    };
    let (idle, broken) = (other("idle", "cp $1 $3"), other("broken", "exit 1"));
    place.write(
        "e.toml",
        &format!("{idle}{broken}{US}name = 'right'\n{US}name = 'tori'\ngrids = ['torus']"),
    );
    let expected =
        |last| json!([["idle", "wrong"], ["broken", "failed"], ["right", "pass"], ["tori", last]]);
    let report = place.exits(1, "check --random 6 --gens 9 --engines e.toml --json").json();
    assert_eq!((verdicts(&report), &report["engines"][2]["cases"]), (expected("pass"), &json!(6)));
    assert_eq!(
        verdicts(&place.exits(1, "check acorn --engines e.toml --json").json()),
        expected("untested")
    );

    place.write("e.toml", &format!("{US}{US}grids = ['torus']"));
    let report = place.exits(3, "check acorn --engines e.toml --json").json();
    assert_eq!(verdicts(&report), json!([["sh us.sh", "pass"], ["sh us.sh 2", "untested"]]));
}

#[test]
fn a_command_is_found_beside_its_file() {
    let place = with_logging_engine();
    place.write("e.toml", US);
    place.shell(0, "mkdir elsewhere; cd elsewhere; lifebench check acorn --engines ../e.toml");
}

#[test]
fn output_with_too_many_cells_to_list_is_still_compared() {
    let place = Place::new();
    let nodes =
        String::from_iter((4..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)));
    place.write("huge.mc", &format!("[M2]\n#R B3/S23\n**$**$\n{nodes}"));
    place.write(
        "e.toml",
        "[[engine]]\nformat = 'mc'\ncommand = \"sh -c 'cp huge.mc $3' _ {input} {gens} {output}\"",
    );
    for subject in ["--random 3", "glider"] {
        let text = place.exits(1, &format!("check {subject} --engines e.toml")).stdout;
        assert_has(&text, &format!("its population is {}, not 0", 4_u128 << (2 * 37)));
    }
}

#[rstest]
#[case("grid = ['torus']", "line 3: unknown field `grid`")]
#[case("grids = ['donut']", "line 3: `donut` is not one of plane, torus, box")]
#[case("format = 'png'", "line 3: `png` is not one of")]
#[case("rules = ['B3/S23:T8,8']", "line 3: `B3/S23:T8,8` has a grid")]
#[case("max_size = 0", "line 3: `0` is not a size")]
#[case("grids = []", "line 1: the engine's class has no cases")]
#[case("format = 'pbm'\ngrids = ['plane']", "line 1: the engine's class has no cases on the plane")]
#[case(
    "min_size = 70\nmax_size = 100\nsize_multiple = 64",
    "line 1: the engine's class has no cases: no width"
)]
#[case("power_of_two = true\nsize_multiple = '1x3'", "no height")]
#[case("gens_multiple = 8\nmax_gens = 5", "line 1: the engine's class has no cases: at most 5")]
#[case("negative_arcs = true", "line 1: an engine with {gens} steps patterns")]
#[case(
    "name = 'a'\n[[engine]]\nname = 'a'\ncommand = 'b {input} {gens} {output}'",
    "line 4: a second engine"
)]
#[case(
    "[[engine]]\ncommand = 'b {input} {source} {output}'",
    "line 3: an engine with {source} must say which search"
)]
#[case("[[engine]]\ncommand = 'b {input} {output}'", "line 4: `b {input} {output}` has no {gens}")]
#[case("[[engine]]\nname = 'b'", "line 3: missing field `command`")]
#[case("[[engines]]", "line 3: unknown field `engines`")]
fn a_bad_file_is_refused_with_its_line(#[case] rest: &str, #[case] cause: &str) {
    let place = Place::new();
    place.write("e.toml", &format!("{US}{rest}"));
    for command in ["check --random 1", "bench --quick"] {
        let stderr = place.exits(2, &format!("{command} --engines e.toml")).stderr;
        assert_has(&stderr, "e.toml: ");
        assert_has(&stderr, cause);
    }
}

#[rstest]
#[case("vertex,distance\\r\\n3, \\r\\n2,5.0\\r\\n1,0", 0, "reached 2")]
#[case("1,0\\n2,4\\n3,", 1, "for vertex 2 it gives 4, and the answer is 5")]
#[case("1,0\\n2,5\\n3,9223372036854775807", 1, "and the answer is no path")]
#[case("1,0\\n2,5\\n3,inf", 1, "line 3: `3,inf` has no whole number")]
#[case("0,0\\n1,5\\n2,", 1, "has no vertex from 1 to 3")]
#[case("1,0\\n2,5", 1, "no line for vertex 3")]
#[case("1,0\\n2,5\\n3,\\n3,", 1, "repeats a vertex")]
#[case("negative cycle", 1, "a negative cycle that is not there")]
fn a_graph_programs_output_is_read_strictly(
    #[case] output: &str,
    #[case] status: i32,
    #[case] said: &str,
) {
    let place = Place::new();
    place.write("g.gr", "p sp 3 1\na 1 2 5\n");
    place.write("fixed.sh", &format!("printf '{output}' > $3"));
    let mut command = place.command("check --graph g.gr --source 1 --search sssp --engine");
    let printed =
        crate::support::exits(status, command.arg("sh fixed.sh {input} {source} {output}"));
    assert_has(printed.stdout.lines().find(|line| line.starts_with("sssp sh ")).unwrap(), said);
}

#[test]
fn a_graph_program_gets_negative_arcs_only_if_it_declares_them() {
    let place = Place::new();
    let us = format!("'{BINARY}' sssp {{input}} --source {{source}} --out {{output}}");
    let line = "--graph mesh:9x9,potential=999 --search sssp --json";
    let run = |status, line: &str| {
        crate::support::exits(status, place.command(line).args(["--engine", &us])).json()
    };
    assert_eq!(
        verdicts(&run(3, &format!("check {line}"))),
        json!([["lifebench sssp", "untested"]])
    );
    assert_eq!(
        verdicts(&run(0, &format!("check {line} --negative-arcs"))),
        json!([["lifebench sssp", "pass"]])
    );
    let report = run(0, &format!("bench {line} --negative-arcs --runs 1"));
    assert!(
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["origin"] == "user" && it["status"] == "ok")
    );
}
