//! `lifebench compare`, on results that are made up.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Printed, assert_has, exits, lifebench};

pub fn row(workload: &str, engine: &str, samples: &[f64]) -> Value {
    json!({ "workload": workload, "engine": engine, "threads": 1, "simd": "none", "status": "ok", "samples": samples })
}

pub fn results(rows: impl IntoIterator<Item = Value>) -> Value {
    let machine = json!({ "cpu": "Abacus", "cores": 2, "simd": ["scalar", "avx2"], "os": "linux" });
    json!({ "format_version": 1, "machine": machine, "results": Value::from_iter(rows) })
}

#[track_caller]
fn compare(status: i32, old: &Value, new: &Value, flags: &str) -> Printed {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.json"), old.to_string()).unwrap();
    fs::write(folder.path().join("new.json"), new.to_string()).unwrap();
    exits(status, lifebench(&format!("compare old.json new.json {flags}")).current_dir(&folder))
}

fn before() -> Value {
    results([row("w", "tiles", &[1.0, 1.1, 0.9])])
}

#[rstest]
#[case(&[2.0, 2.1, 1.9], "", 1, Some("slower"))]
#[case(&[0.5, 0.4, 0.6], "", 0, Some("faster"))]
#[case::intervals_overlap(&[2.0, 3.0, 1.0], "", 0, None)]
#[case::within_the_threshold(&[1.15, 1.2, 1.2], "", 0, None)]
#[case::hidden_by_the_old_interval(&[1.3, 1.3, 1.3], "", 3, Some("unjudged"))]
#[case(&[1.2, 1.2, 1.2], "--threshold 5", 1, Some("slower"))]
#[case::one_lucky_run_in_nine(&[2.0, 2.0, 2.0, 2.0, 1.0, 2.0, 2.0, 2.0, 2.0], "", 1, Some("slower"))]
fn only_changes_beyond_noise_count(
    #[case] samples: &[f64],
    #[case] flags: &str,
    #[case] status: i32,
    #[case] change: Option<&str>,
) {
    let printed = compare(
        status,
        &before(),
        &results([row("w", "tiles", samples)]),
        &format!("{flags} --json"),
    );
    assert_eq!(printed.json()["changes"][0]["change"].as_str(), change);
    assert_eq!(
        [&printed.json()["regression"], &printed.json()["judged"]],
        [status == 1, status != 3]
    );
}

#[rstest]
#[case("wrong", 1)]
#[case("failed", 1)]
#[case("timeout", 1)]
#[case("memory", 1)]
#[case("missing", 0)]
fn losing_a_time_is_a_regression(#[case] status: &str, #[case] exit: i32) {
    let mut after = before();
    after["results"][0]["status"] = json!(status);
    assert_has(&compare(exit, &before(), &after, "").stdout, status);
    assert_has(&compare(0, &after, &before(), "").stdout, "mended");
}

#[test]
fn rows_that_get_faster_do_not_excuse_those_that_get_slower() {
    let run = |time: fn(usize) -> f64| {
        results((0..20).map(|at| row(&format!("w{at}"), "tiles", &[time(at)])))
    };
    assert_has(
        &compare(1, &run(|_| 1.0), &run(|at| [3.0, 0.5][at % 2]), "").stdout,
        "10 regressed",
    );
}

#[rstest]
#[case::only_the_row_is_slower(2.0, 1.0, 1)]
#[case::so_is_the_machine(2.0, 2.0, 3)]
#[case::the_row_is_slower_still(6.0, 2.0, 1)]
#[case::a_faster_machine_may_hide_it(1.0, 0.5, 3)]
#[case::both_are_faster(0.5, 0.5, 0)]
#[case::only_the_machine_is_slower(1.0, 2.0, 0)]
fn a_change_in_the_machines_speed_never_passes_a_row(
    #[case] time: f64,
    #[case] control: f64,
    #[case] status: i32,
) {
    let (mut old, mut new) = (before(), results([row("w", "tiles", &[time])]));
    (old["results"][0]["control"], new["results"][0]["control"]) =
        (json!(0.001), json!(0.001 * control));
    compare(status, &old, &new, "");
}

#[test]
fn a_partial_run_another_timing_or_a_lost_engine_does_not_pass() {
    let (mut partial, mut timed_whole) = (before(), before());
    (partial["partial"], timed_whole["results"][0]["timing"]) = (json!(true), json!("process"));
    for new in [partial, timed_whole] {
        assert_has(&compare(3, &before(), &new, "").stderr, "cannot be judged");
    }
    let with =
        |workload, engine| results([row("w", "tiles", &[1.0]), row(workload, engine, &[1.0])]);
    assert_has(&compare(1, &with("w", "mine"), &before(), "").stdout, "gone: a regression");
    assert_has(&compare(0, &with("v", "mine"), &before(), "").stdout, "removed");
}

#[test]
fn other_machines_are_warned_of_and_their_widest_vectors_compared() {
    let (mut old, mut new) = (before(), results([row("w", "tiles", &[3.0])]));
    (old["results"][0]["simd"], new["results"][0]["simd"]) = (json!("avx2"), json!("neon"));
    new["machine"]["simd"] = json!(["scalar", "neon"]);
    let printed = compare(1, &old, &new, "");
    assert_has(&printed.stderr, "the machines differ");
    assert_has(&printed.stdout, "1.00 s  3.00 s  3.00x  slower: a regression");
}

#[test]
fn another_adapter_is_warned_of_and_not_compared() {
    let (mut old, mut new) =
        (results([row("w", "gpu", &[1.0])]), results([row("w", "gpu", &[9.0])]));
    (old["results"][0]["device"], new["results"][0]["device"]) = (json!("Fast"), json!("Slow"));
    let printed = compare(0, &old, &new, "");
    assert_has(&printed.stderr, "the adapters differ");
    assert_has(&printed.stdout, "incomparable");
}

#[test]
fn other_work_is_not_compared_and_nothing_in_common_does_not_pass() {
    let mut longer = results([row("w", "tiles", &[9.0]), row("w", "new", &[1.0])]);
    longer["results"][0]["params"] = json!({ "generations": "9" });
    let changes = &compare(0, &before(), &longer, "--json").json()["changes"];
    assert_eq!([&changes[0]["change"], &changes[1]["change"]], ["added", "incomparable"]);
    assert_has(
        &compare(2, &before(), &results([row("v", "tiles", &[1.0])]), "").stderr,
        "no row in common",
    );
}
