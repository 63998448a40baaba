//! `lifebench bfs` and `sssp`, and `check` and `bench` on graphs.

use std::fs;

use lifebench::graph::{BellmanFordKernel, BfsKernel};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Printed, assert_has, exits, json, lifebench, stdout};

const MAP: &str = "..#.\n.#..\n....\n";
const ROADS: &str = "from,to,km\nEl Paso,Reno,2.5\nReno,Waco,-1\nEl Paso,Waco,2\nOgden,Reno,1\n";

#[track_caller]
fn on(input: &str, status: i32, line: &str) -> Printed {
    exits(status, lifebench(line).write_stdin(input))
}

fn fields<const N: usize>(object: &Value, names: [&str; N]) -> Value {
    names.iter().map(|name| object[name].clone()).collect()
}

#[test]
fn bfs_reports_on_a_map() {
    for kernel in BfsKernel::ALL.iter().map(|kernel| kernel.name()) {
        let report =
            on(MAP, 0, &format!("bfs - --source 0,0 --to 2,1 --kernel {kernel} --verify --json"))
                .json();
        let names = [
            "kernel",
            "vertices",
            "edges",
            "reached",
            "max_distance",
            "sum_distance",
            "distance",
            "verified",
        ];
        assert_eq!(fields(&report, names), json!([kernel, 10, 20, 10, "7", "34", "5", true]));
        assert_eq!(report["path"], json!(["0,0", "0,1", "0,2", "1,2", "2,2", "2,1"]));
        assert!(report["seconds"].is_f64() && report["load_seconds"].is_f64());
    }
}

#[rstest]
#[case("--moves 4", "6")]
#[case("--moves 8", "6")]
#[case("--moves 8 --cut-corners", "1")]
fn corners_are_cut_only_on_request(#[case] flags: &str, #[case] distance: &str) {
    assert_eq!(
        on(MAP, 0, &format!("bfs - --source 1,0 --to 2,1 --json {flags}")).json()["distance"],
        distance
    );
}

#[test]
fn sssp_speaks_in_the_files_terms() {
    for kernel in BellmanFordKernel::ALL.iter().map(|kernel| kernel.name()) {
        let mut command = lifebench(&format!("sssp - --to Waco --kernel {kernel} --verify --json"));
        let report = exits(0, command.args(["--source", "El Paso"]).write_stdin(ROADS)).json();
        let names =
            ["reached", "max_distance", "sum_distance", "distance", "path", "negative_cycle"];
        assert_eq!(
            fields(&report, names),
            json!([3, "2.5", "4", "1.5", ["El Paso", "Reno", "Waco"], null])
        );

        let line = format!(
            "sssp tests/graph/cases/cycle_feeds_source.gr --source 1 --kernel {kernel} --verify"
        );
        let report = exits(1, lifebench(&line).arg("--json")).json();
        assert_eq!(
            fields(&report, ["negative_cycle", "cycle_weight", "verified"]),
            json!([["2", "4"], "-5", true])
        );
        assert_has(&exits(1, &mut lifebench(&line)).stdout, "2 -> 4 -> 2, of weight -5");
    }
}

#[test]
fn no_path_is_null() {
    let report = on(ROADS, 0, "bfs - --source Reno --to Ogden --json").json();
    assert_eq!(
        (report.get("distance"), report.get("path")),
        (Some(&Value::Null), Some(&Value::Null))
    );
    assert_eq!(
        on(ROADS, 0, "bfs - --source Reno --to Ogden --undirected --json").json()["distance"],
        "1"
    );
}

#[test]
fn each_source_has_its_totals() {
    let report = on(ROADS, 0, "bfs - --source Ogden --source Waco --each --verify --json").json();
    let each = json!([
        { "source": "Ogden", "reached": 3, "max_distance": "2", "sum_distance": "3" },
        { "source": "Waco", "reached": 1, "max_distance": "0", "sum_distance": "0" },
    ]);
    assert_eq!(fields(&report, ["each", "verified"]), json!([each, true]));
}

#[test]
fn sources_come_from_a_file_and_distances_go_to_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |status, line: &str| exits(status, lifebench(line).current_dir(&folder));
    fs::write(folder.path().join("starts"), "\u{feff}# corners\r\n0,0\r\n\r\n2 0\r\n").unwrap();
    run(0, "bfs grid:3x1 --sources starts --out field.csv");
    let table = "x,y,distance\n0,0,0\n1,0,1\n2,0,0\n";
    assert_eq!(fs::read_to_string(folder.path().join("field.csv")).unwrap(), table);
    assert_eq!(run(0, "bfs grid:3x1 --sources starts --out -").stdout, table);
    run(0, "bfs grid:3x1 --sources starts --out field.png");
    assert!(fs::read(folder.path().join("field.png")).unwrap().starts_with(b"\x89PNG"));
    assert_has(&run(2, "bfs grid:2x1 --sources starts").stderr, "starts: line 4: `2 0` is outside");
    fs::write(folder.path().join("starts"), "0,0\n".repeat(10_000)).unwrap();
    assert_has(&run(3, "bfs grid:2x1 --sources starts --memory 100K").stderr, "the sources would");
    assert_has(&run(3, "bfs grid:2x1 --sources starts --memory 1M --each").stderr, "--each would");
}

#[rstest]
#[case(MAP, 2, "bfs - --source 2,0", "2,0 is on an obstacle")]
#[case(MAP, 2, "bfs - --source -1,0", "from 0,0 to 3,2")]
#[case(MAP, 2, "bfs -", "--source")]
#[case(MAP, 2, "bfs - --random-sources 11", "only 10")]
#[case(MAP, 2, "bfs - --source 0,0 --cut-corners", "--moves 8")]
#[case(MAP, 2, "bfs - --source 0,0 --out x.jpg", ".png")]
#[case(ROADS, 2, "bfs - --source Reno --out x.png", "only a grid")]
#[case(ROADS, 2, "bfs - --source Reno --moves 8", "for grids")]
#[case(ROADS, 2, "sssp - --source Reno --to Rome", "`Rome` is outside")]
#[case("1 2 1\n2 3 nan", 2, "sssp - --source 1", "standard input: line 2: the weight `nan`")]
#[case("1 2 9e18\n2 3 9e18", 3, "sssp - --source 1", "64 bits")]
#[case("p sp 1000000000000 0", 3, "bfs - --source 1", "line 1")]
#[case("", 3, "bfs kron:20 --source 0 --memory 10M", "--memory")]
#[case("", 2, "bfs missing.gr --source 1", "missing.gr: there is no such file")]
#[case("", 2, "check --graph mesh:3x3 --kernels tiles", "queue")]
#[case("", 2, "check glider --graph mesh:3x3", "cannot be used")]
#[case("", 2, "bench --pattern glider --source 1", "cannot be used")]
fn refusals_name_their_cause(
    #[case] input: &str,
    #[case] status: i32,
    #[case] line: &str,
    #[case] cause: &str,
) {
    let printed = on(input, status, line);
    assert_has(&printed.stderr, cause);
    assert_eq!(printed.stdout, "");
}

#[test]
fn check_proves_every_listed_kernel() {
    let (report, list) = (json("check --graph mesh:20x20,potential=99"), json("list"));
    let listed = ["bfs", "sssp"].into_iter().flat_map(|search| {
        let kernels = list[format!("{search}_kernels")].as_array().unwrap();
        kernels.iter().map(move |kernel| json!([search, kernel["name"], "finished", 400]))
    });
    let results = report["results"].as_array().unwrap().iter();
    let results = results.map(|run| fields(run, ["search", "backend", "status", "reached"]));
    assert_eq!(Vec::from_iter(results), Vec::from_iter(listed));
    assert_eq!(fields(&report, ["agree", "cases"]), json!([true, 2]));
    assert_has(
        &stdout("check --graph mesh:9x9,cycle --kernels tarjan"),
        "sssp tarjan  a negative cycle",
    );
}

#[test]
fn bench_has_a_row_for_each_kernel_and_thread_count() {
    let report = json("bench --graph mesh:9x9 --kernels parallel,tarjan --threads 1,2 --runs 2");
    let rows = report["results"].as_array().unwrap();
    let mut keys = Vec::from_iter(
        rows.iter().map(|row| fields(row, ["workload", "engine", "threads"]).to_string()),
    );
    keys.sort();
    let expected = [
        ("bfs", "parallel", 1),
        ("bfs", "parallel", 2),
        ("sssp", "parallel", 1),
        ("sssp", "parallel", 2),
        ("sssp", "tarjan", 1),
    ];
    assert_eq!(
        keys,
        expected.map(|(search, kernel, threads)| format!(
            r#"["{search}/mesh:9x9","{kernel}",{threads}]"#
        ))
    );
    let params = json!({ "vertices": 81, "edges": 288, "sources": 1 });
    assert!(rows.iter().all(|row| fields(row, ["status", "params"]) == json!(["ok", params])));
    assert_has(&stdout("bench --graph grid:50x50 --runs 1"), "verified: reached 2500,");
}

#[test]
fn a_negative_cycle_that_rounding_would_hide_is_found() {
    let (arcs, place) = ("a b 1e-12\nb a -2e-12\na c 1e9\n", crate::place::Place::new());
    place.write("g.txt", arcs);
    let report = place.exits(1, "sssp g.txt --source a --verify --json").json();
    assert_eq!(report["cycle_weight"], "-0.000000000001");
    assert_eq!(report["negative_cycle"].as_array().unwrap().len(), 2);
    for command in ["check", "bench"] {
        let printed = place.exits(3, &format!("{command} --graph g.txt --source a"));
        assert_has(&printed.stderr, "hides a negative cycle");
    }

    place.write("g.txt", &arcs.replace("-2e-12", "-1e-12"));
    let report = place.json("sssp g.txt --source a --to b --verify");
    let number = |value: &serde_json::Value| value.as_str().unwrap().parse::<f64>().unwrap();
    let error = number(&report["distance"]) - 1e-12;
    assert!((0.0..number(&report["rounding"]["max_error"])).contains(&error));

    place.write("g.txt", "a b 0.1\n");
    assert_eq!(place.json("sssp g.txt --source a").get("rounding"), Some(&serde_json::Value::Null));
}

/// The generator's vertex 0 is vertex 1 of a file that counts from 1.
#[rstest]
#[case("kron:6,potential=99", "0", "g.gr", "1")]
#[case("kron:6,potential=99", "0", "g.mtx.gz", "1")]
#[case("random:50,400", "7", "g.csv", "7")]
#[case("grid:9x7,obstacles=0.1", "2,1", "g.map", "2,1")]
#[case("grid:9x7,obstacles=0.1", "2,1", "g.gr", "12")]
fn a_generated_file_has_the_same_distances(
    #[case] graph: &str,
    #[case] source: &str,
    #[case] file: &str,
    #[case] renamed: &str,
) {
    let place = crate::place::Place::new();
    place.exits(0, &format!("generate {graph} --out {file}"));
    let [direct, read] = [(graph, source), (file, renamed)].map(|(graph, source)| {
        let report = place.json(&format!("sssp {graph} --source {source}"));
        ["reached", "max_distance", "sum_distance"].map(|field| report[field].to_string())
    });
    assert_eq!(direct, read);
    assert!(!direct.contains(&"null".to_owned()));
}
