//! The classic examples, with their known values.

use lifebench::hex::Cube;
use lifebench::{Area, Pattern};
use rstest::rstest;

use crate::support::{cells_of, loaded, variants};

fn assert_populations(name: &str, rule: &str, calls: [u64; 4], expected: [u64; 4]) {
    for variant in variants(rule) {
        let states = variant.run(&loaded(name, Some(rule)), &calls);
        assert_eq!(Vec::from_iter(states.iter().map(Pattern::len)), expected, "{variant}");
    }
}

#[rstest]
#[case("blinker", [3, 3, 3, 3])]
#[case("toad", [6, 6, 6, 6])]
#[case("beacon", [8, 6, 8, 8])]
#[case("spaceship", [5, 5, 5, 5])]
fn populations_at_0_1_2_and_4(
    #[case] name: &str,
    #[case] expected: [u64; 4],
    #[values("B3/S23", "B3/S23:P60,28")] rule: &str,
) {
    assert_populations(name, rule, [0, 1, 1, 2], expected);
}

#[rstest]
#[case("blinker", [9, 16, 36, 472])]
#[case("toad", [18, 32, 44, 412])]
#[case("beacon", [6, 24, 6, 0])]
#[case("spaceship", [11, 21, 38, 380])]
fn populations_in_3d_at_1_2_3_and_10(#[case] name: &str, #[case] expected: [u64; 4]) {
    assert_populations(name, "3D2,3/3", [1, 1, 1, 7], expected);
}

#[test]
fn the_spaceship_heads_north_east() {
    let start = loaded("spaceship", None);
    let moved = cells_of(&*start.cells).translated((1, -1)).unwrap();
    for variant in variants("Life") {
        assert_eq!(variant.after(&start, 4), moved, "{variant}");
    }
}

#[test]
fn the_xkcd_tribute_leaves_as_a_glider() {
    for variant in variants("Life") {
        let states = variant.run(&loaded("xkcd", None), &[0, 1, 9, 10]);
        assert_eq!(Vec::from_iter(states.iter().map(Pattern::len)), [21, 18, 11, 5], "{variant}");
        assert_eq!(states[3].bounds(), Some(Area::new((6, -6), (8, -4))), "{variant}");
    }
}

#[test]
fn three_hexagons_have_period_two() {
    let hexagons = |cubes: [[i64; 3]; 3]| {
        Pattern::from_iter(cubes.map(|[q, r, s]| Cube { q, r, s }.to_cell().unwrap()))
    };
    let even = hexagons([[2, 1, 1], [1, 2, 1], [1, 3, 0]]);
    let odd = hexagons([[1, 2, 1], [1, 1, 2], [0, 3, 1]]);
    for variant in variants("B2/S2H") {
        let states = variant.run(&loaded("hexlife", None), &[0, 1, 1]);
        assert_eq!(states, [even.clone(), odd.clone(), even.clone()], "{variant}");
    }
}
