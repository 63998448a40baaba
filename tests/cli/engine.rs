//! `--engine`: other people's programs, right and wrong.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Printed, assert_has, exits, lifebench};

/// The engine of the manual, with one change to its source.
fn engine(old: &str, new: &str) -> (TempDir, String) {
    let source = crate::recipes::block("A C program", "c");
    assert_has(source, old);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("life.c"), source.replacen(old, new, 1)).unwrap();
    let compiled =
        Command::new("cc").args(["-O2", "life.c", "-o", "life"]).current_dir(&folder).status();
    assert!(compiled.unwrap().success());
    let line = format!("'{}/life' {{input}} {{gens}} {{output}}", folder.path().display());
    (folder, line)
}

#[track_caller]
fn with_pbm(status: i32, line: &str, engine: &str) -> Printed {
    // The limit also ends shrinking, whose result must not depend on the machine's speed.
    let flags = ["--engine", engine, "--engine-format", "pbm", "--time-limit", "10m"];
    exits(status, lifebench(line).args(flags))
}

fn script(text: &str) -> String {
    format!("sh -c '{text}' script {{input}} {{gens}} {{output}}")
}

fn row_of<'a>(report: &'a Value, engine: &str) -> &'a Value {
    report["results"].as_array().unwrap().iter().find(|row| row["engine"] == engine).unwrap()
}

#[test]
fn the_manuals_engine_is_right_and_gets_a_rank() {
    let (_folder, life) = engine("", "");
    let report =
        with_pbm(0, "check --random 25 --rule B3/S23:T70,50 --backends tiles --json", &life).json();
    assert_eq!(
        (&report["compared"]["life"], &report["without_position"]),
        (&json!(25), &json!([]))
    );

    let report = with_pbm(0, "bench torus/256 --backends tiles --runs 1 --json", &life).json();
    let row = row_of(&report, "life");
    assert_eq!([&row["status"], &row["timing"], &row["origin"]], ["ok", "self", "user"]);
}

#[test]
fn a_wrong_engine_gets_a_small_counterexample_and_no_time() {
    let (folder, life) = engine("n == 3 ||", "n == 3 || (n == 6 && !now[y * w + x]) ||");
    let file = folder.path().join("found.rle");
    let line = format!(
        "check --random 100 --rule B3/S23:T70,50 --backends dense,tiles --out {}",
        file.display()
    );
    let report = with_pbm(1, &format!("{line} --json"), &life).json();
    assert_eq!((&report["agree"], &report["outvoted"]), (&json!(false), &json!(["life"])));
    assert_eq!([&report["generation"], &report["counterexample_gens"]], ["1", "1"]);
    assert_eq!(report["counterexample"], fs::read_to_string(&file).unwrap());
    assert_eq!(crate::support::json(&format!("run {}", file.display()))["population"], "6");

    let text = with_pbm(1, &format!("check {} --gens 1", file.display()), &life).stdout;
    assert_has(&text, "the odd one out is life\nshrunk to 6 cells and 1 generation,");
    assert_has(&text, "actual, from life\n╔");
    let replay = format!("{line} --json --seed {}", report["seed"].as_str().unwrap());
    let again = with_pbm(1, &replay, &life).json();
    assert_eq!((&again["cases"], &again["counterexample"]), (&json!(1), &report["counterexample"]));

    let report = with_pbm(1, "bench torus/256 --backends tiles --runs 1 --json", &life).json();
    let row = row_of(&report, "life");
    assert_eq!(
        (&row["status"], &row["samples"], &row["rate"]),
        (&json!("wrong"), &json!([]), &Value::Null)
    );
}

#[test]
fn the_first_bad_generation_of_a_pattern_is_found_in_a_program() {
    let (_folder, life) = engine("left > 0", "left > (atol(argv[2]) >= 37)");
    let report =
        with_pbm(1, "check glider --rule B3/S23:T20,20 --gens 300 --backends tiles --json", &life)
            .json();
    assert_eq!(report["generation"], "37");
}

#[test]
fn an_engine_of_several_steps_at_a_time_is_asked_for_no_others() {
    let (_folder, life) = engine("atol(argv[2])", "atol(argv[2]) / 16 * 16");
    let line = "check --random 10 --rule B3/S23:T32,32 --backends tiles";
    with_pbm(1, line, &life);
    with_pbm(0, &format!("{line} --gens-multiple 16"), &life);
    let refused =
        with_pbm(2, "check glider --rule B3/S23:T32,32 --gens 5 --gens-multiple 16", &life);
    assert_has(&refused.stderr, "not a multiple of 16");
}

#[test]
fn output_without_a_position_is_compared_by_shape_and_says_so() {
    let check = |status, engine: &str| {
        exits(status, lifebench("check glider --gens 4 --json --engine").arg(script(engine))).json()
    };
    assert_eq!(check(0, "grep -v CXRLE $1 > $3")["without_position"], json!(["sh"]));
    assert_eq!(check(1, "cp $1 $3")["without_position"], json!([]));
    assert_eq!(check(1, "echo 3o! > $3")["outvoted"], json!(["sh"]));
}

#[test]
fn a_program_without_a_clock_is_timed_as_a_process_at_each_thread_count() {
    let us = format!(
        "'{}' run {{input}} --gens {{gens}} --threads {{threads}} --out {{output}}",
        crate::support::BINARY
    );
    let line = "bench --pattern acorn --gens 50 --backends dense --threads 1,2 --runs 1 --time-limit 10m --json --engine";
    let report = exits(0, lifebench(line).arg(us)).json();
    let rows = report["results"].as_array().unwrap().iter().filter(|row| row["origin"] == "user");
    assert_eq!(rows.filter(|row| row["timing"] == "process" && row["status"] == "ok").count(), 2);
}

#[test]
fn a_time_that_rests_on_shape_alone_says_so() {
    let line = "bench --pattern glider --gens 4 --backends dense --runs 1 --engine";
    let table = exits(0, lifebench(line).arg(script("grep -v CXRLE $1 > $3"))).stdout;
    assert_has(&table, "ok, by shape alone");
    assert_has(&table, "verified: population 5, shape ");
}

#[test]
fn copies_of_a_wrong_program_do_not_outvote_a_backend() {
    let twice = ["--engine", &script("cp $1 $3"), "--engine", &script("cp $1 $3")];
    let report = exits(1, lifebench("check acorn --backends dense --json").args(twice)).json();
    assert_eq!(report["outvoted"], json!([]));
    let report = exits(1, lifebench("check acorn --json").args(twice)).json();
    assert_eq!(report["outvoted"], json!(["sh", "sh 2"]));
    let line = "bench --pattern acorn --gens 20 --backends dense --json";
    let report = exits(1, lifebench(line).args(twice)).json();
    assert_eq!(["dense", "sh", "sh 2"].map(|it| &row_of(&report, it)["status"]), ["unverified"; 3]);
}

#[rstest]
#[case("", 0, "unsupported")]
#[case("--rule B2/S34H:T9,9", 0, "unsupported")]
#[case("--rule B2/S34H", 1, "wrong")]
#[case("--any-rule", 1, "wrong")]
fn a_program_gets_only_the_workloads_of_its_rule(
    #[case] flags: &str,
    #[case] exit: i32,
    #[case] status: &str,
) {
    let line = format!("bench hexagonal/128 --backends tiles --runs 1 --time-limit 10m {flags}");
    let engine = ["--json", "--engine", &script("cp $1 $3")];
    let report = exits(exit, lifebench(&line).args(engine)).json();
    assert_eq!(row_of(&report, "sh")["status"], status);
}

#[rstest]
#[case("sleep 600", "hangs")]
#[case("echo the end >&2; kill -SEGV $$", "crashed with signal: 11")]
#[case("echo out of luck >&2; exit 7", "exit status: 7, saying: out of luck")]
#[case("yes", "floods its output")]
#[case("true", "wrote no output file")]
#[case("mkfifo $3", "wrote no output file")]
#[case("echo this is no pattern > $3", "nonsense")]
#[case(": > $3", "nonsense")]
#[case("echo 99999999999999999o! > $3", "nonsense")]
fn a_broken_engine_is_reported_as_that(#[case] text: &str, #[case] reason: &str) {
    let limit = if reason == "hangs" { "300ms" } else { "10m" };
    for subject in ["glider", "--random 5"] {
        let line = format!("check {subject} --backends dense,tiles --time-limit {limit} --engine");
        assert_has(&exits(1, lifebench(&line).arg(script(text))).stdout, reason);
    }
}

#[test]
fn an_input_that_cannot_be_written_is_a_limit_and_no_fault_of_the_engines() {
    let line =
        "check glider --rule B3/S23:T1000000,1000000 --backends changes,tiles --memory 1G --json";
    let report = with_pbm(3, line, &script("cp $1 $3")).json();
    assert_eq!(
        (&report["agree"], &report["results"][2]["status"]),
        (&Value::Null, &json!("memory"))
    );
}

#[cfg(target_os = "linux")]
#[rstest]
fn no_process_is_left_behind(#[values("yes", "true")] ending: &str) {
    let folder = tempfile::tempdir().unwrap();
    let child = r#"sh -c "echo \$\$ >> ids; exec sleep 600""#;
    let until_both_run = "until [ $(wc -l < ids) = 2 ]; do sleep 0.01; done";
    let engine = script(&format!(": > ids; {child} & setsid {child} & {until_both_run}; {ending}"));
    exits(1, lifebench("check glider --time-limit 10m --engine").arg(engine).current_dir(&folder));
    let ids = fs::read_to_string(folder.path().join("ids")).unwrap();
    assert_eq!(ids.lines().count(), 2);
    assert_all_end(&ids);
}

#[cfg(target_os = "linux")]
#[test]
fn an_engine_does_not_outlive_a_check_that_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let engine = script("echo $$ > ids; dirname $1 > scratch; kill -KILL $PPID; exec sleep 600");
    lifebench("check glider --engine").arg(engine).current_dir(&folder).assert().interrupted();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_all_end(&read("ids"));
    assert!(!fs::exists(read("scratch").trim()).unwrap());
}

#[cfg(target_os = "linux")]
fn assert_all_end(ids: &str) {
    // A process that has been killed has no command line, even before it is reaped.
    let is_alive = |id| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty());
    let waits = (0..10_000).map(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    assert!(waits.into_iter().any(|()| !ids.lines().any(is_alive)));
}

#[rstest]
#[case("./life {input} {output}", "rle", "has no {gens}")]
#[case("./search {input} {source} {output}", "rle", "searches graphs, so it has no format")]
#[case("./life '{input} {gens} {output}", "rle", "missing closing quote")]
#[case("./life {input} {gens} {output}", "pbm", "PBM holds only a finite grid")]
fn an_engine_that_cannot_be_asked_is_bad_usage(
    #[case] line: &str,
    #[case] format: &str,
    #[case] cause: &str,
) {
    let flags = ["--engine", line, "--engine-format", format];
    assert_has(&exits(2, lifebench("check glider").args(flags)).stderr, cause);
}

#[test]
#[ignore = "needs Golly"]
fn golly_agrees_on_random_cases() {
    let golly = "bgolly -q -q -m {gens} -o {output} {input}";
    for rule in ["B3/S23", "B2/S34H", "B3/S2-i34q:T40,30"] {
        let line = format!("check --random 30 --rule {rule} --json --engine");
        let report = exits(0, lifebench(&line).arg(golly)).json();
        assert_eq!(
            (&report["compared"]["bgolly"], &report["without_position"]),
            (&json!(30), &json!(["bgolly"]))
        );
    }
}

#[cfg(target_os = "linux")]
#[rstest]
fn an_engine_may_use_all_of_the_users_processors(
    #[values("check glider", "check --random 3", "bench --runs 1 --pattern glider")] line: &str,
) {
    let place = crate::place::Place::new();
    let engine = script("grep Cpus_allowed_list /proc/self/status >> seen; exit 1");
    exits(1, place.command(line).args(["--threads", "2", "--engine", &engine]));
    let own = place.shell(0, "grep Cpus_allowed_list /proc/self/status").stdout;
    assert!(
        place.read("seen").lines().all(|seen| seen == own.trim_end()),
        "{}",
        place.read("seen")
    );
}

#[test]
fn a_placeholder_in_the_temporary_folders_name_is_left_as_it_is() {
    let place = crate::place::Place::new();
    fs::create_dir(place.path("{output}")).unwrap();
    let mut command = place.command("check blinker --gens 2 --engine");
    exits(0, command.arg(script("cp $1 $3")).env("TMPDIR", place.path("{output}")));
}

#[rstest]
fn a_missing_temporary_folder_is_not_blamed_on_the_engine(
    #[values("check blinker", "check --random 3", "bench --pattern blinker")] line: &str,
) {
    let mut command = lifebench(line);
    command.args(["--engine", &script("cp $1 $3")]).env("TMPDIR", "/no/such/folder");
    assert_has(&exits(2, &mut command).stderr, "set TMPDIR");
}

#[test]
fn a_program_with_the_name_of_a_backend_still_confirms_auto() {
    let place = crate::place::Place::new();
    std::os::unix::fs::symlink("/bin/sh", place.path("hashlife")).unwrap();
    let engine = format!("./hashlife{}", script("cp $1 $3").strip_prefix("sh").unwrap());
    exits(0, place.command("check blinker --gens 2 --backends auto --engine").arg(engine));
}

/// A program's output is read whole. Golly prints a line for each generation of a bounded grid, and
/// its time starts at the first.
#[test]
fn a_time_that_is_followed_by_much_other_output_is_found() {
    let (_folder, life) = engine("", "");
    let life = life.split('\'').nth(1).unwrap();
    let chatty = script(&format!("{life} $1 $2 $3; seq 100000"));
    let report = with_pbm(0, "bench torus/256 --backends tiles --runs 1 --json", &chatty).json();
    assert_eq!(row_of(&report, "sh")["timing"], "self");
}
