//! `sweep`, `census` and `run --objects`.

use std::fs;
use std::process::Command;

use rstest::rstest;

use crate::place::Place;
use crate::support::{BINARY, assert_has, exits, json, lifebench, stdout};

const SWEEP: &str = "sweep --rule B3/S23:T24,24 --densities 0.1..0.3:0.1,0.5";

#[test]
fn any_row_of_a_sweep_can_be_replayed() {
    let rows = stdout(&format!("{SWEEP} --seeds 7 --out -"));
    let rows = csv::Reader::from_reader(rows.as_bytes()).into_records().map(Result::unwrap);
    let densities = Vec::from_iter(rows.map(|row| {
        let [rule, size, density, seed, _, _, _, generation, population, digest] =
            Vec::from_iter(&row)[..]
        else {
            panic!()
        };
        let run = json(&format!(
            "run soup:{size},density={density},seed={seed} --rule {rule} --gens {generation}"
        ));
        assert_eq!([&run["population"], &run["digest"]], [population, digest]);
        density.to_owned()
    }));
    assert_eq!(densities, ["0.1", "0.2", "0.3", "0.5"]);
}

#[test]
fn runs_that_do_not_settle_are_said_to() {
    let printed =
        exits(0, &mut lifebench("sweep --rule B2/S:T32,32 --seeds 1..3 --gens 50 --json"));
    assert_has(&printed.stderr, "3 of 3 runs did not settle");
    assert!(printed.json()["points"][0]["lifespan"].is_null());
}

#[rstest]
#[case("sweep --rule B3/S23", "pass --gens")]
#[case("sweep --rule B3/S23:T0,9", "pass --gens")]
#[case("sweep --rule B3/S23:T8,8 --seeds 9..1", "empty range")]
#[case("sweep --rule B3/S23:T8,8 --seeds 0..1,000", "group of digits")]
#[case("sweep --rule B3/S23:T8,8 --densities 0.9..0.1:0.1", "empty range")]
#[case("sweep --rule B3/S23:T8,8 --densities 0..1:0", "step")]
#[case("sweep --rule B3/S23:T8,8 --densities 50", "from 0 to 1")]
#[case("sweep --rule B3/S23:T8,8 --seeds 0..1e9", "10^9 runs")]
#[case("sweep --rule B3/S23:T8,8 --size 9x9", "does not fit")]
#[case("sweep --rule B3/S23:T8,8 --shard 5/4", "no part 5 of 4")]
#[case("sweep --rule B3/S23:T8,8 --out runs.xlsx", "must end in .csv")]
#[case("census --root a --soups 0", "at least 1")]
#[case("census --root a --soups 9 --first 18446744073709551615", "below 2^64")]
#[case("census --root a --soups 9 --symmetry C3", "C2_1")]
#[case("run hexlife --objects", "square lattice")]
#[case("run r-pentomino --out - --out-format apgcode", "do not come back")]
fn bad_input_is_refused(#[case] line: &str, #[case] cause: &str) {
    assert_has(&Place::new().exits(2, line).stderr, cause);
}

#[rstest]
#[case(format!("{SWEEP} --seeds 0..1e8"), format!("{SWEEP} --seeds 0..3"))]
#[case("census --root a --soups 1e12".to_owned(), "census --root a --soups 3".to_owned())]
fn work_survives_a_kill_and_is_not_overwritten(#[case] endless: String, #[case] other: String) {
    let place = Place::new();
    let mut rows = 1;
    for _ in 0..2 {
        let mut running =
            place.spawn(Command::new(BINARY).args(endless.split(' ')).args(["--out", "a.csv"]));
        running.wait_until(|| place.lines_in("a.csv") > rows + 9);
        assert_has(&place.exits(2, &format!("{endless} --out a.csv")).stderr, "another process");
        drop(running);
        rows = place.lines_in("a.csv") - 9;
    }
    let kept = fs::read(place.path("a.csv")).unwrap();
    assert_has(&place.exits(2, &format!("{other} --out a.csv")).stderr, "another file");
    assert_eq!(fs::read(place.path("a.csv")).unwrap(), kept);
    let command = endless.split(' ').next().unwrap();
    assert!(place.json(&format!("{command} --merge a.csv"))["resumed"].as_u64().unwrap() > 0);
}

#[test]
fn no_file_depends_on_the_threads() {
    let place = Place::new();
    for threads in [1, 3] {
        place.exits(
            0,
            &format!("{SWEEP} --threads {threads} --out s{threads}.csv --out s{threads}.svg"),
        );
        place.exits(
            0,
            &format!("census --root <b> --soups 700 --threads {threads} --out c{threads}.html"),
        );
    }
    let read = |name: String| fs::read_to_string(place.path(&name)).unwrap();
    for name in ["s?.csv", "s?.svg", "c?.html"] {
        assert_eq!(read(name.replace('?', "1")), read(name.replace('?', "3")));
    }
    let page = read("c1.html".into());
    assert!(page.contains("&lt;b&gt;0") && page.contains("<b>block</b>") && page.contains("<svg"));
    assert_eq!(place.files(".").len(), 6);
}

#[test]
fn the_seed_of_a_rare_object_makes_it_again() {
    let census = json("census --root k_lifebenchCup --soups 300");
    let (apgcode, count) = census["objects"].as_object().unwrap().iter().next_back().unwrap();
    let run = json(&format!(
        "run hashsoup:{} --gens 9000 --objects",
        census["seeds"][apgcode].as_str().unwrap()
    ));
    assert_eq!((count, &run["objects"][apgcode]), (&1.into(), &1.into()));
}
