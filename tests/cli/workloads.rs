//! `lifebench bench` on the suite and on files of workloads.

use std::collections::HashSet;
use std::fs;

use assert_cmd::Command;
use lifebench::bench::Workload;
use lifebench::{Area, Cells, MemoryLimit};
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{assert_has, exits, lifebench, stdout};

fn rows(report: &Value) -> &[Value] {
    report["results"].as_array().unwrap()
}

/// The command, and a folder in which `sub/mine.toml` has the text.
fn with_file(text: &str, flags: &str) -> (TempDir, Command) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/mine.toml"), text).unwrap();
    let mut command = lifebench(&format!(
        "bench --workloads sub/mine.toml --runs 1 --threads 1 --time-limit 10m {flags}"
    ));
    command.current_dir(&folder);
    (folder, command)
}

#[test]
fn every_workload_of_the_suite_has_an_answer_and_is_listed() {
    let suite = Workload::suite();
    assert!(suite.iter().all(|workload| workload.expected().is_some()));
    assert!(stdout("bench --list").lines().eq(suite.iter().map(Workload::name)));
    assert_eq!(stdout("bench --list torus/2 rail"), "torus/256\nrail/tournament\n");
}

#[test]
fn the_quick_suite_needs_no_file_and_every_time_is_verified() {
    let folder = tempfile::tempdir().unwrap();
    let line = "bench --quick --runs 1 --threads 2 --time-limit 5m --json --out saved.json";
    let report = exits(0, lifebench(line).current_dir(&folder)).json();
    assert!(
        rows(&report).iter().all(|row| row["status"] == "ok" || row["status"] == "unsupported")
    );
    let timed = rows(&report).iter().filter(|row| row["status"] == "ok");
    let groups = HashSet::<_>::from_iter(
        timed.map(|row| row["workload"].as_str().unwrap().split('/').next()),
    );
    for group in ["size", "density", "regular", "hexagonal", "3d", "bfs", "sssp", "zombies", "rail"]
    {
        assert!(groups.contains(&Some(group)), "{group}");
    }
    let saved = fs::read(folder.path().join("saved.json")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&saved).unwrap(), report);
}

#[test]
fn the_manuals_file_runs_and_its_answers_confirm_a_lone_engine() {
    let manual = include_str!("../../docs/workloads.md");
    let text = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (_folder, mut command) = with_file(&saved_on_windows, "--backends tiles,queue --json");
    let report = exits(0, &mut command).json();
    assert_eq!(Vec::from_iter(rows(&report).iter().map(|row| &row["status"])), ["ok", "ok"]);
    // Nothing confirms the lone engine's other facts. A search proves its own.
    assert_eq!(report["answers"]["mine/acorn"], json!({ "population": "633" }));
    assert_eq!(
        report["answers"]["mine/maze"]["sum_distance"],
        (2 * 64 * (63 * 64 / 2)).to_string()
    );
}

#[test]
fn engines_that_agree_are_still_wrong_against_a_stored_answer() {
    let text = "[[workload]]\nname = 'a'\nlife = { pattern = 'row.rle', generations = 1 }\nexpect.population = 4";
    let (folder, mut command) = with_file(text, "--backends dense,tiles --json");
    fs::write(folder.path().join("sub/row.rle"), "3o!").unwrap();
    let report = exits(1, &mut command).json();
    assert_eq!(rows(&report).len(), 2);
    for row in rows(&report) {
        assert_eq!((&row["status"], &row["samples"]), (&json!("wrong"), &json!([])));
        assert_has(row["reason"].as_str().unwrap(), "its population is 3, not 4");
    }
}

const GLIDER: &str = "[[workload]]\nname = 'a'\nlife = { pattern = 'glider', generations = 4 }\n";

#[test]
fn lists_expand_to_every_combination() {
    let text = "[[workload]]\nname = 'a'\n\
                life = { size = [4, '6x5'], grid = ['torus', 'plane'], density = 1, generations = 1 }\n\
                expect = [{ population = 0 }, { population = 12 }, { population = 0 }, { population = 18 }]\n\
                [[workload]]\nname = 'b'\nbfs = { graph = 'mesh:3x3', sources = [[0], [0, 8]] }";
    let (_folder, mut command) = with_file(text, "--backends dense,queue --json");
    let report = exits(0, &mut command).json();
    let names = rows(&report).iter().filter(|it| it["status"] == "ok").map(|it| &it["workload"]);
    let expected = [
        "a/size=4,grid=torus",
        "a/size=4,grid=plane",
        "a/size=6x5,grid=torus",
        "a/size=6x5,grid=plane",
        "b/sources=[0]",
        "b/sources=[0, 8]",
    ];
    assert_eq!(Vec::from_iter(names), expected);
}

#[test]
fn calls_add_up_to_the_generations() {
    let text = GLIDER.replace('4', "100, calls = 7");
    let (_folder, mut command) = with_file(&text, "--backends dense,tiles --json");
    assert_eq!(exits(0, &mut command).json()["answers"]["a"]["corner"], "25,25");
}

#[rstest]
#[case("", "the file is empty")]
#[case("# nothing", "it has no [[workload]]")]
#[case("format_version = 2\nnews = 1", "its format_version is 2")]
#[case("[[workload]]\nname = 'a", "line 2: ")]
#[case("[[workload]]\nname = 'a'", "line 1: `a` needs exactly one of")]
#[case(&format!("{GLIDER}quik = true"), "line 4: unknown field `quik`")]
#[case(&format!("{GLIDER}{GLIDER}"), "line 4: a second workload is named `a`")]
#[case(&format!("{GLIDER}skip = ['dence']"), "`dence` is not one of")]
#[case(&format!("{GLIDER}expect.size = '3x3'"), "`expect` needs `population`")]
#[case(&format!("{GLIDER}expect.reached = 5"), "`reached` is not one of the facts")]
#[case(&format!("{GLIDER}expect = {{ population = 5, digest = 12 }}"), "16 hexadecimal digits")]
#[case(&GLIDER.replace('4', "-4"), "line 3: ")]
#[case(&GLIDER.replace('4', "0"), "line 1: a benchmark needs at least one generation")]
#[case(&GLIDER.replace('4', "4, rule = 'B9'"), "line 3: the rule `B9`")]
#[case(&GLIDER.replace('4', "4, calls = 5"), "line 1: `calls` is 5, but must be")]
#[case(&GLIDER.replace('4', "[]"), "line 1: with the list `generations`, this makes 0")]
#[case(&GLIDER.replace('4', "[4,\n'x']"), "line 4: ")]
#[case(&GLIDER.replace('4', "4, density = 0.1"), "line 1: `life` has either a `pattern`, or")]
#[case(&format!("{GLIDER}expect = [{{ population = 5 }}, {{ population = 5 }}]"), "2 answers for 1")]
#[case(&GLIDER.replace("glider", "lost.rle"), "line 1: lost.rle: there is no such file")]
#[case(&GLIDER.replace("glider", "-"), "line 1: a workload's input is a file")]
fn a_damaged_file_is_refused_before_anything_runs(#[case] text: &str, #[case] cause: &str) {
    let (_folder, mut command) = with_file(text, "");
    let printed = exits(2, &mut command);
    assert_has(&printed.stderr, "sub/mine.toml: ");
    assert_has(&printed.stderr, cause);
    assert_eq!(printed.stdout, "");
}

#[test]
fn a_workload_that_does_not_fit_is_a_row_and_the_suite_goes_on() {
    let line = "bench size/8 bfs/kronecker sssp/mesh-64 --backends tiles,queue,tarjan --runs 1 \
                --threads 1 --memory 50M --time-limit 5m --json";
    let report = exits(0, &mut lifebench(line)).json();
    let statuses = rows(&report).iter().map(|row| [&row["workload"], &row["status"]]);
    let mut statuses = Vec::from_iter(statuses);
    statuses.dedup();
    assert_eq!(statuses, [["size/8", "ok"], ["bfs/kronecker", "memory"], ["sssp/mesh-64", "ok"]]);
}

#[test]
fn standard_input_reaches_every_child() {
    let line = "bench --pattern - --gens 2 --backends dense,tiles --runs 2 --json";
    assert_eq!(exits(0, lifebench(line).write_stdin("3o!")).json()["answers"]["-"]["size"], "3x1");
    assert_has(
        &exits(2, lifebench(line).write_stdin("x = 1, y = 1\n3?!")).stderr,
        "standard input: line 2",
    );
    let line = "bench --graph - --source a --runs 1 --json";
    let report = exits(0, lifebench(line).write_stdin("a b 1.5\nb c 2\n")).json();
    assert_eq!(
        [&report["answers"]["bfs/-"]["max_distance"], &report["answers"]["sssp/-"]["max_distance"]],
        ["2", "3.5"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_measured_and_limited_for_each_engine() {
    let line = "bench --pattern soup:4000x4000 --gens 1 --threads 1 --runs 1 --time-limit 5m --memory 200M --json";
    let report = exits(0, lifebench(line).args(["--backends", "dense,tiles,sparse-count"])).json();
    let row = |engine| rows(&report).iter().find(|row| row["engine"] == engine).unwrap();
    let [dense, tiles] =
        ["dense", "tiles"].map(|engine| row(engine)["peak_bytes"].as_u64().unwrap());
    assert!(dense > 16_000_000 && tiles > 16_000_000 / 8 && tiles < dense, "{dense} {tiles}");
    assert_eq!(row("sparse-count")["status"], "memory");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_the_rows_that_it_finished() {
    let endless = "[[workload]]\nname = 'b'\nlife = { pattern = 'glider', rule = 'B3/S23:T9,9', generations = '2^60' }";
    let (folder, _) = with_file(&format!("{GLIDER}{endless}"), "");
    let mut command = std::process::Command::new(crate::support::BINARY);
    command.args(
        "bench sub/mine.toml --backends dense,changes --runs 1 --time-limit 1h --out kept.json"
            .split(' '),
    );
    let mut child =
        command.current_dir(&folder).stdout(std::process::Stdio::null()).spawn().unwrap();
    let kept = folder.path().join("kept.json");
    while !kept.exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGINT)
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let report: Value = serde_json::from_slice(&fs::read(kept).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(rows(&report).iter().map(|row| [&row["workload"], &row["status"]])),
        [["a", "ok"]; 2]
    );
}

/// An engine whose output has no position could otherwise earn a time by doing nothing.
#[test]
fn no_pattern_of_the_suite_ends_in_the_shape_that_it_starts_in() {
    let suite: toml::Table = toml::from_str(include_str!("../../data/workloads.toml")).unwrap();
    let workloads = suite["workload"].as_array().unwrap();
    let has_pattern = |life: &toml::Value| life.get("pattern").is_some();
    for workload in workloads.iter().filter(|it| it.get("life").is_some_and(has_pattern)) {
        let (life, mut options) = (&workload["life"], lifebench::ReadOptions::default());
        options.rule = life.get("rule").map(|rule| rule.as_str().unwrap().parse().unwrap());
        let start = lifebench::load(life["pattern"].as_str().unwrap(), &options).unwrap().universe;
        let cells = start.cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
        let corner = cells.bounds().unwrap().min().to_array();
        let shape = cells.translated(corner.map(|at| -at)).unwrap().summary().unwrap().digest;
        let expected = workload["expect"].get("shape").and_then(toml::Value::as_str);
        assert_ne!(Some(&*shape.to_string()), expected, "{workload:?}");
    }
}

#[test]
fn slow_engines_are_skipped_by_their_own_estimates_unless_they_are_named() {
    let engines = |name: &str| {
        let workload = Workload::suite().into_iter().find(|it| it.name() == name).unwrap();
        workload.engines().unwrap()
    };
    assert!(
        crate::support::plane_backends().all(|it| engines("size/32").contains(&it.to_string()))
    );
    assert_eq!(engines("regular/switch-engine"), ["hashlife", "auto"]);
    assert_eq!(engines("sssp/mesh-1024"), ["parallel", "tarjan", "goldberg-radzik", "auto"]);

    let endless = GLIDER.replace('4', "'2^40'");
    let rows_of = |text: &str, flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("w.toml"), text).unwrap();
        let line = format!("bench w.toml --runs 1 --time-limit 100ms --json {flags}");
        let printed = lifebench(&line).current_dir(&folder).output().unwrap().stdout;
        let report: Value = serde_json::from_slice(&printed).unwrap();
        rows(&report).iter().filter(|row| row["engine"] == "dense").count()
    };
    let skipping = format!("skip_slow_engines = true\n{endless}");
    assert_eq!(
        [rows_of(&endless, ""), rows_of(&skipping, ""), rows_of(&skipping, "--backends dense")],
        [1, 0, 1]
    );
}
