//! `lifebench bench`. How long anything takes is not asserted.

use lifebench::Backend;
use serde_json::{Value, json};

use crate::support::{assert_has, exits, json, lifebench, plane_backends, stdout};

fn rows(report: &Value) -> &[Value] {
    report["results"].as_array().unwrap()
}

#[test]
fn the_table_has_a_verified_row_for_each_backend() {
    let table = stdout("bench --pattern pi-heptomino --gens 173 --runs 1 --time-limit 10m");
    for backend in plane_backends() {
        let row = table.lines().find(|line| line.starts_with(&format!("{backend} "))).unwrap();
        assert!(row.ends_with("  ok"), "{row}");
    }
    assert_has(&table, "\nverified: population 55,");
}

#[test]
fn the_json_has_every_field() {
    let soup = "soup:8x4,density=1";
    let report = json(&format!(
        "bench --pattern {soup} --rule B3/S23:T16,8 --gens 5 --runs 2 \
         --backends dense,tiles --threads 1,3 --simd scalar"
    ));
    assert_eq!(report["format_version"], 1);
    assert_eq!(report["machine"]["version"], env!("CARGO_PKG_VERSION"));

    let key = |row: &Value| format!("{} {} {}", row["engine"], row["threads"], row["simd"]);
    let mut keys: Vec<_> = rows(&report).iter().map(|row| key(row).replace('"', "")).collect();
    keys.sort();
    assert_eq!(keys, ["dense 1 none", "tiles 1 scalar", "tiles 3 scalar"]);

    let params = json!({
        "size": [16, 8], "density": 0.25, "rule": "B3/S23:T16,8", "generations": "5", "updates": 640.0,
    });
    for row in rows(&report) {
        assert_eq!([&row["workload"], &row["status"], &row["timing"]], [soup, "ok", "self"]);
        assert_eq!(row["params"], params);
        assert_eq!(row["samples"].as_array().unwrap().len(), 2);
        assert!(row["rate"].is_f64() && row.get("peak_bytes").is_some());
    }
}

#[test]
fn a_lone_backend_is_unverified() {
    let report = json("bench --pattern glider --backends changes --runs 1");
    assert_eq!(rows(&report)[0]["status"], "unverified");
}

#[test]
fn backends_that_would_take_too_long_are_cut_off() {
    let line = "bench --pattern glider --gens 2^50 --rule B3/S23:T9,9 --time-limit 1ms --json";
    let report = exits(3, &mut lifebench(line)).json();
    assert!(rows(&report).len() >= Backend::all().count());
    for row in rows(&report) {
        let status = if row["engine"] == "hashlife" { "unsupported" } else { "timeout" };
        assert_eq!((&row["status"], &row["samples"]), (&json!(status), &json!([])));
    }
}
