//! Golly's own figures for well-known patterns and for its whole collection.
//!
//! The tables are in `../shared/life`. Each backend gets the rows that it can do in seconds, judged
//! from the table's figures. The number of those rows is asserted, so that none is skipped by
//! mistake.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use lifebench::{Backend, Control, ReadOptions, Summary, Universe};

use crate::support::{at_origin, build, cells_of, loaded};

fn is_tuned(backend: Backend) -> bool {
    backend.uses_simd() || backend.uses_device()
}

type Row = HashMap<String, String>;

fn table(name: &str) -> Vec<Row> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/life").join(name);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header = lines.next().unwrap();
    lines.map(|fields| header.clone().zip(fields).collect()).collect()
}

/// The collection's table has no sizes for five small files.
const NOT_RECORDED: &str = "-";

fn number(row: &Row, column: &str) -> f64 {
    if row[column] == NOT_RECORDED { 0.0 } else { row[column].parse().unwrap() }
}

/// Population, width, height, left and top, as the tables write them.
fn figures(Summary { population, bounds, .. }: Summary) -> [String; 5] {
    let Some(bounds) = bounds else { return ["0", "0", "0", "-", "-"].map(String::from) };
    let ([width, height, _], [left, top, _]) = (bounds.size(), &bounds.min);
    [&population as &dyn ToString, &width, &height, left, top].map(ToString::to_string)
}

/// The built-in pattern of the row's name, which must have the row's rule and cells.
fn builtin_for(row: &Row) -> Universe {
    let builtin = loaded(&row["name"], None);
    let listed = lifebench::read(row["rle"].as_bytes(), &ReadOptions::default()).unwrap().universe;
    assert_eq!(builtin.rule.to_string(), row["rule"]);
    assert_eq!(at_origin(&cells_of(&*builtin.cells)), cells_of(&*listed.cells));
    builtin
}

#[test]
#[ignore = "needs ../shared"]
fn famous_patterns() {
    let rows = table("famous.tsv");
    let peak_population = |row: &Row| {
        let so_far = rows.iter().filter(|other| {
            other["name"] == row["name"] && number(other, "generation") <= number(row, "generation")
        });
        so_far.map(|other| number(other, "population")).fold(1.0, f64::max)
    };
    for backend in Backend::all() {
        let (most_work, expected_rows) = match (backend.holds_quadtrees(), is_tuned(backend)) {
            (true, _) => (f64::INFINITY, 43),
            (false, true) => (3e9, 34),
            (false, false) => (4e6, 23),
        };
        let is_quick = |row: &&Row| number(row, "generation") * peak_population(row) <= most_work;
        assert_eq!(rows.iter().filter(is_quick).count(), expected_rows, "{backend}");
        let can_run = |row: &&Row| backend.can_run(&row["rule"].parse().unwrap());
        for row in rows.iter().filter(is_quick).filter(can_run) {
            let start = builtin_for(row);
            let mut stepper = build(backend, &start);
            stepper.advance(&row["generation"].parse().unwrap(), &Control::new()).unwrap();
            let expected = ["population", "width", "height", "left", "top"].map(|key| &*row[key]);
            let case = format!("{} at {} on {backend}", row["name"], row["generation"]);
            assert_eq!(figures(stepper.summary().unwrap()), expected, "{case}");
        }
    }
}

/// Returns how many files count as quick at generation 0, 1, 100 and 1000. The backend is given
/// those of them whose rule it can run.
fn run_collection(backend: Backend, is_quick: impl Fn(&Row, u64) -> bool) -> [usize; 4] {
    let (rows, mut counts) = (table("golly_expected.tsv"), [0; 4]);
    assert_eq!(rows.len(), 206);
    for row in rows.iter().filter(|row| is_quick(row, 0)) {
        let start = loaded(Path::new("/usr/share/golly/Patterns").join(&row["file"]), None);
        let mut stepper = backend.can_run(&start.rule).then(|| build(backend, &start));
        let mut done = 0;
        let generations = [0, 1, 100, 1000].into_iter().take_while(|&at| is_quick(row, at));
        for (generation, count) in generations.zip(&mut counts) {
            *count += 1;
            let Some(stepper) = &mut stepper else { continue };
            stepper.step(generation - done).unwrap();
            done = generation;
            let expected = ["pop", "w", "h"].map(|key| &*row[&format!("{key}{generation}")]);
            let case = format!("{} after {generation} on {backend}", row["file"]);
            let known = if expected[1] == NOT_RECORDED { 1 } else { 3 };
            assert_eq!(figures(stepper.summary().unwrap())[..known], expected[..known], "{case}");
        }
    }
    counts
}

/// Two files have over 10^8 cells, and only a quadtree is given those.
#[test]
#[ignore = "needs Golly and ../shared"]
fn gollys_collection_on_the_tuned_backends() {
    for backend in Backend::all().filter(|&backend| is_tuned(backend)) {
        let (most, files) =
            if backend.holds_quadtrees() { (f64::INFINITY, 206) } else { (1e8, 204) };
        let counts = run_collection(backend, |row, _| number(row, "pop0") <= most);
        assert_eq!(counts, [files; 4], "{backend}");
    }
}

#[test]
#[ignore = "needs Golly and ../shared"]
fn gollys_collection_on_the_classic_backends() {
    let is_quick = |row: &Row, generation: u64| {
        let figure = |key: &str| number(row, &format!("{key}{generation}"));
        let (steps, area) = (generation as f64, figure("w") * figure("h"));
        area <= 1e8 && steps * area <= 3e8 && steps * figure("pop") <= 2e5
    };
    for backend in Backend::all().filter(|&backend| !is_tuned(backend)) {
        assert_eq!(run_collection(backend, is_quick), [194, 194, 104, 17], "{backend}");
    }
}
