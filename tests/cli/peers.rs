//! `lifebench bench --peers`.

use std::collections::HashSet;

use lifebench::bench::{Peers, Workload};
use serde_json::Value;

use crate::support::{exits, json, lifebench};

fn peers(report: &Value) -> impl Iterator<Item = &Value> {
    report["results"].as_array().unwrap().iter().filter(|row| row["origin"] == "peer")
}

const SMALL: &str = "bench size/32 bfs/grid-512 sssp/positive --peers --backends tiles,queue,auto --runs 1 --time-limit 5m";

fn assert_all_are(status: &str, report: &Value) {
    assert!(peers(report).all(|row| row["status"] == status), "{report:#}");
    let names = HashSet::<_>::from_iter(peers(report).map(|row| row["engine"].as_str().unwrap()));
    assert_eq!(names, HashSet::from_iter(Peers::names()));
}

#[test]
fn a_missing_peer_is_a_row_that_says_so() {
    let nowhere = tempfile::tempdir().unwrap();
    let mut command = lifebench(SMALL);
    command.arg("--json").env("LIFEBENCH_PEERS", nowhere.path()).env("PATH", nowhere.path());
    assert_all_are("missing", &exits(0, &mut command).json());
}

#[test]
#[ignore = "needs benches/peers/install"]
fn every_peer_gives_the_stored_answers() {
    assert_all_are("ok", &json(SMALL));
}

/// It leaves out the largest workloads, which take the peers minutes.
#[test]
#[ignore = "needs benches/peers/install"]
fn the_suites_answers_are_those_of_golly_and_scipy() {
    let large = ["large", "4096", "1024", "2048", "kronecker", "random", "ash", "torus-512"];
    for workload in Workload::suite() {
        let (name, group) = (workload.name(), workload.name().split('/').next().unwrap());
        let peer = match group {
            _ if large.iter().any(|part| name.contains(part)) => continue,
            "3d" | "zombies" | "rail" | "census" => continue,
            "bfs" | "sssp" => "scipy",
            _ if ["generations", "switch-engine", "gun"].iter().any(|part| name.contains(part)) => {
                "golly-hashlife"
            }
            _ => "golly-quicklife",
        };
        let report = json(&format!("bench {name} --backends {peer} --runs 1 --time-limit 5m"));
        let row = peers(&report).find(|row| row["workload"] == name).unwrap();
        assert_eq!(row["status"], "ok", "{row}");
    }
}
