//! `lifebench check`.

use lifebench::Backend;
use serde_json::{Value, json};

use crate::support::{assert_has, exits, json, lifebench, plane_backends, stdout};

#[test]
fn every_backend_is_compared() {
    let report = json("check pi-heptomino --gens 173 --time-limit 10m");
    assert_eq!((&report["agree"], &report["cases"]), (&json!(true), &json!(1)));
    assert_eq!(report["backends"], Value::from_iter(plane_backends().map(Backend::name)));
    let results = report["results"].as_array().unwrap().iter();
    for result in results.filter(|result| result["status"] != "unsupported") {
        assert_eq!(result["population"], "55");
    }
}

#[test]
fn backends_can_be_chosen() {
    let report = stdout("check glider --gens 4 --backends changes,dense");
    assert_has(&report, "all 2 backends agree cell for cell at generation 4");
}

#[test]
fn a_backend_that_cannot_follow_is_named_and_left_out() {
    let far_apart = "#Life 1.06\n0 0\n1 0\n2 0\n1000000000 1000000000\n";
    let report = exits(0, lifebench("check - --json").write_stdin(far_apart)).json();
    let dense = &report["results"][0];
    assert_eq!([&dense["backend"], &dense["status"]], ["dense", "memory"]);
    assert_eq!(report["backends"].as_array().unwrap().len(), plane_backends().count() - 1);
}

#[test]
fn a_check_that_compared_nothing_does_not_pass() {
    let printed = exits(
        3,
        &mut lifebench("check glider --gens 2^50 --rule B3/S23:T9,9 --time-limit 1ms --json"),
    );
    assert_eq!(printed.json()["agree"], Value::Null);
    assert_eq!(printed.json()["results"][0]["status"], "timeout");
    assert_has(&printed.stderr, "--time-limit");
}

#[test]
fn random_cases_cover_every_backend_and_kernel() {
    let report = json("check --random 60 --seed 3");
    assert_eq!((&report["agree"], &report["cases"]), (&json!(true), &json!(60)));
    let kernels = ["bfs queue", "bfs parallel", "sssp classic", "sssp tarjan"];
    for name in ["dense", "changes", "tiles", "hashlife"].into_iter().chain(kernels) {
        assert!(report["compared"][name].as_u64().unwrap() >= 5, "{report}");
    }
}

#[test]
fn a_check_for_a_time_ends_by_itself() {
    let report =
        json("check --for 200ms --time-limit 10m --backends tiles,dense --rule B2/S34H:T30,20");
    assert_eq!(report["backends"], json!(["tiles", "dense"]));
    assert_eq!(report["compared"]["tiles"], report["cases"]);
}

#[test]
fn random_cases_that_only_one_backend_can_run_do_not_pass() {
    let line = "check --random 3 --backends tiles,hashlife --rule B3/S23:T9,9 --json";
    assert_eq!(exits(3, &mut lifebench(line)).json()["agree"], Value::Null);
}
