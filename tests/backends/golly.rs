//! Random rules of each family, on random grids, against Golly's `bgolly`.

use std::process::Command;

use lifebench::{Format, Pattern, Universe, WriteOptions};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use rstest::rstest;

use crate::strategies::{grid, isotropic, seeded, totalistic};
use crate::support::{assert_same_cells, at_origin, cells_of, loaded, patches, universe, variants};

/// Golly is given the rule as it was spelled. It writes no position, so only the shape comes back.
fn shape_from_golly(rule: &str, start: &Universe, generations: u64) -> Pattern {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.rle"), folder.path().join("out.rle"));
    let mut file = Vec::new();
    lifebench::write(start, Format::Rle, &WriteOptions::default(), &mut file).unwrap();
    let file = String::from_utf8(file).unwrap().replace(&start.rule.to_string(), rule);
    std::fs::write(&input, file).unwrap();

    let mut golly = Command::new("bgolly");
    golly.args(["-q", "-q", "-a", "QuickLife", "-m", &generations.to_string(), "-o"]);
    let finished = golly.arg(&output).arg(&input).output().expect("bgolly is installed");
    assert!(finished.status.success(), "{finished:?}");
    at_origin(&cells_of(&*loaded(output, Some("B3/S23")).cells))
}

#[rstest]
#[case::square(totalistic(8, ""))]
#[case::hexagonal(totalistic(6, "H"))]
#[case::von_neumann(totalistic(4, "V"))]
#[case::isotropic(isotropic())]
#[case::square_map("MAP[A-Za-z0-9+/]{85}[AQgw]")]
#[case::hexagonal_map("MAP[A-Za-z0-9+/]{21}[AQgw]")]
#[case::von_neumann_map("MAP[A-Za-z0-9+/]{5}[AQgw]")]
#[case::wolfram((0..128).prop_map(|half| format!("W{}", 2 * half)))]
#[ignore = "needs Golly"]
fn random_rules_and_edges(#[case] family: impl Strategy<Value = String>) {
    let cases = (family, grid(), 0..1000u64, 1..24u64);
    let outcome = TestRunner::new(seeded(40)).run(&cases, |(rule, grid, seed, generations)| {
        let rule = rule + &grid;
        let start = universe(&rule, patches(&rule, 6, seed));
        let expected = shape_from_golly(&rule, &start, generations);
        for variant in variants(&rule) {
            let actual = at_origin(&variant.after(&start, generations));
            assert_same_cells(&actual, &expected, &format!("{variant} under {rule}"));
        }
        Ok(())
    });
    outcome.unwrap();
}
