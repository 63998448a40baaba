//! `lifebench run`. The populations and bounds are Golly's.

use std::fs;

use lifebench::Simd;
use rstest::rstest;
use serde_json::{Value, json};

use crate::place::state;
use crate::support::{assert_has, exits, json, lifebench, plane_backends, stdout};

#[test]
fn the_json_has_every_field_on_every_backend() {
    for backend in plane_backends() {
        let report = json(&format!("run b-heptomino --gens 148 --backend {backend}"));
        assert_eq!(report["rule"], "B3/S23");
        // What `auto` ends on depends on the clock.
        let used = if backend.name() == "auto" { "tiles hashlife" } else { backend.name() };
        assert!(used.split(' ').any(|name| report["backend"] == name), "{report}");
        assert_eq!(report["generation"], "148");
        assert_eq!(report["population"], "28");
        assert_eq!(report["bounds"], json!({ "min": ["-33", "-19"], "max": ["27", "30"] }));
        assert_eq!(report["digest"].as_str().unwrap().len(), 16);
        assert!(report["seconds"].is_f64() && report["load_seconds"].is_f64());
    }
}

#[test]
fn the_report_in_words() {
    let report = stdout("run acorn --gens 5206");
    assert_has(&report, "generation  5206\npopulation  633\n");
    assert_has(&report, "bounds      2325 x 2497 at -1123..1201,-1247..1249\n");
}

#[test]
fn the_default_says_which_backend_it_used() {
    assert_eq!(json("run glider --gens 1")["backend"], "tiles");
    let far = json("run glider --gens 2^70");
    assert_eq!(far["backend"], "hashlife");
    assert_eq!(far["backends_used"], json!(["tiles", "hashlife"]));
    assert_eq!(json("run glider --gens 1 --backend auto")["backend"], "tiles");
    assert_eq!(json("run glider")["backend"], "none");
}

#[test]
fn bounds_are_null_when_empty_and_have_three_values_in_3d() {
    assert_eq!(json("run diehard --gens 130")["bounds"], Value::Null);
    let bounds = json!({ "min": ["0", "-1", "-1"], "max": ["0", "1", "1"] });
    assert_eq!(json("run blinker --rule 3D2,3/3 --gens 1")["bounds"], bounds);
}

#[rstest]
fn generations_have_many_spellings(#[values("1000", "1_000", "1e3", "10^3")] spelling: &str) {
    assert_eq!(json(&format!("run gosper-gun --gens {spelling}"))["population"], "213");
}

#[test]
fn generations_count_from_the_files_own() {
    let file = "#CXRLE Pos=-5,7 Gen=18446744073709551615\nx = 3, y = 1\n3o!";
    let report = exits(0, lifebench("run - --gens 2 --json").write_stdin(file)).json();
    assert_eq!(report["generation"], "18446744073709551617");
    assert_eq!(report["bounds"], json!({ "min": ["-5", "7"], "max": ["-3", "7"] }));
}

#[test]
fn threads_and_instruction_sets_do_not_change_the_answer() {
    let work = "run soup:300x200,seed=3 --gens 50";
    let expected = json(&format!("{work} --backend dense"));
    for (simd, threads) in Simd::available().flat_map(|simd| [(simd, 1), (simd, 3)]) {
        let report = json(&format!("{work} --simd {simd} --threads {threads}"));
        assert_eq!(state(&report), state(&expected));
    }
}

#[rstest]
#[case("r-pentomino", "out.rle")]
#[case("r-pentomino", "out.mc.gz")]
#[case("r-pentomino --rule B026/S13:K20*,20", "out.rle")]
#[case("hex-spaceship", "out.cube")]
#[case("toad --rule 3D2,3/3", "out.xyz")]
fn a_run_can_go_on_from_its_file(#[case] pattern: &str, #[case] file: &str) {
    let folder = tempfile::tempdir().unwrap();
    exits(0, lifebench(&format!("run {pattern} --gens 7 --out {file}")).current_dir(&folder));
    let resumed = exits(0, lifebench(&format!("run {file} --gens 4 --json")).current_dir(&folder));
    assert_eq!(state(&resumed.json()), state(&json(&format!("run {pattern} --gens 11"))));
}

#[test]
fn standard_output_gets_the_pattern_alone() {
    let printed = exits(0, &mut lifebench("run blinker --gens 1 --out -"));
    assert_eq!(printed.stdout, "#CXRLE Pos=0,-1 Gen=1\nx = 1, y = 3, rule = B3/S23\no$o$o!\n");
    assert_has(&printed.stderr, "population  3");
}

#[test]
fn cube_coordinates_keep_the_inputs_sum() {
    let printed = stdout("run hexlife --gens 1 --out - --out-format cube");
    let mut cells: Vec<_> = printed.lines().filter(|line| !line.starts_with('#')).collect();
    cells.sort();
    assert_eq!(cells, ["0 3 1", "1 1 2", "1 2 1"]);
}

#[test]
fn what_a_format_loses_is_a_warning() {
    let printed = exits(0, &mut lifebench("run glider --gens 4 --out - --out-format plaintext"));
    assert_has(&printed.stderr, "warning: the plaintext format does not record");
}

#[test]
fn a_pattern_too_large_to_list_is_described_and_stepped() {
    // One cell, and four copies of it at each of 50 levels.
    let levels = (1..=50).map(|node| format!("{} {node} {node} {node} {node}\n", node + 3));
    let file = "[M2]\n*$\n".to_owned() + &levels.collect::<String>();
    let report = exits(0, lifebench("run - --json").write_stdin(&*file)).json();
    assert_eq!(report["population"], (1u128 << 100).to_string());
    let stepped = exits(0, lifebench("run - --gens 1 --json").write_stdin(&*file)).json();
    assert_eq!([&stepped["backend"], &stepped["population"]], ["hashlife", "0"]);
    let refused = exits(3, lifebench("run - --gens 1 --backend tiles").write_stdin(file));
    assert_has(&refused.stderr, "hashlife");
}

#[test]
fn a_run_that_takes_no_generation_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.rle"), "old").unwrap();
    let line = "run soup:4096x4096 --backend dense --gens 1 --memory 4M --out out.rle";
    exits(3, lifebench(line).current_dir(&folder));
    assert_eq!(fs::read_to_string(folder.path().join("out.rle")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_history_has_a_row_for_each_sample_and_for_the_end() {
    let printed = exits(0, &mut lifebench("run gosper-gun --gens 1000 --every 30 --history -"));
    let rows: Vec<Vec<_>> = printed.stdout.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0][..3], ["generation", "population", "min_x"]);
    let generations = rows[1..].iter().map(|row| row[0].parse::<u64>().unwrap());
    assert!(generations.eq((0..1000).step_by(30).chain([1000])));
    assert_eq!(rows[2][..8], ["30", "41", "0", "0", "0", "35", "11", "0"]);
    let last = &rows[rows.len() - 1];
    assert_eq!(last[..8], ["1000", "213", "0", "0", "0", "267", "254", "0"]);
    assert_eq!(json("run gosper-gun --gens 1000")["digest"], last[8]);
    assert!(last[9].parse::<f64>().unwrap() > 0.0 && last[10].parse::<u64>().unwrap() > 0);
}

#[rstest]
#[case("acorn", "population", "5206", "1", Value::Null)]
#[case("acorn --gens 6000", "population", "5206", "1", Value::Null)]
#[case("r-pentomino --backend hashlife", "population", "1103", "1", Value::Null)]
#[case("diehard", "died", "130", "1", Value::Null)]
#[case("pi-heptomino", "repeats", "173", "2", json!(["0", "0"]))]
#[case("xp15_4r4z4r4", "repeats", "0", "15", json!(["0", "0"]))]
#[case("glider", "repeats", "0", "4", json!(["1", "1"]))]
#[case("glider --rule B3/S23:T16,16", "repeats", "0", "64", json!(["0", "0"]))]
#[case("gosper-gun", "grows", "0", "30", Value::Null)]
fn until_stable_tells_what_became_of_a_pattern(
    #[case] pattern: &str,
    #[case] settled: &str,
    #[case] lifespan: &str,
    #[case] period: &str,
    #[case] displacement: Value,
) {
    let report = json(&format!("run {pattern} --until-stable"));
    let found = ["settled", "lifespan", "period", "displacement"].map(|field| &report[field]);
    assert_eq!(found, [&json!(settled), &json!(lifespan), &json!(period), &displacement]);
    assert_eq!(report["heuristic"], displacement.is_null() && settled != "died");
}

/// `dense` finds the cycle by the plain method, and `tiles` counts the cells while it steps.
#[rstest]
fn until_stable_finds_the_same_cycle_in_every_layout(
    #[values("T64,64", "T130,97", "P200,77", "K90*,100")] grid: &str,
) {
    let found = |backend| {
        let line = format!("run soup:64x64 --rule B3/S23:{grid} --until-stable");
        let report = json(&format!("{line} --backend {backend}"));
        assert_eq!(report["settled"], "repeats");
        ["lifespan", "period"].map(|field| report[field].clone())
    };
    assert_eq!(found("tiles"), found("dense"));
}

#[test]
fn until_stable_says_that_it_guesses_and_stops_at_gens() {
    assert_has(&stdout("run b-heptomino --until-stable"), "(a heuristic)\nlifespan    148\n");
    for (pattern, most) in [("acorn", "3000"), ("gosper-gun", "3000"), ("acorn", "0")] {
        let report = json(&format!("run {pattern} --until-stable --gens {most}"));
        assert_eq!([&report["stable"], &report["generation"]], [&json!(false), &json!(most)]);
    }
}
