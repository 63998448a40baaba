//! Built-in names, soups and the other things that a `PATTERN` argument can be.

use lifebench::{Area, Pattern, ReadOptions, builtins, load};
use rstest::rstest;

use crate::support::{cells_of, loaded, rule, stepped, under};

#[test]
fn every_built_in_loads_cleanly_and_the_list_is_sorted() {
    assert!(builtins().is_sorted_by(|a, b| a.name < b.name));
    for builtin in builtins() {
        let loaded = loaded(builtin.name);
        assert!(loaded.warnings.is_empty() && loaded.universe.cells.population().unwrap() != 0);
    }
    assert_eq!(loaded("Gosper Gun").universe.cells.population().unwrap(), 36);
}

#[rstest]
#[case("blinker", &[(-1, 0), (0, 0), (1, 0)])]
#[case("toad", &[(0, 0), (1, 0), (2, 0), (1, -1), (0, -1), (-1, -1)])]
#[case("beacon", &[(0, 0), (1, 0), (0, 1), (1, 1), (-1, -1), (-1, -2), (-2, -1), (-2, -2)])]
#[case("spaceship", &[(0, 2), (0, 1), (0, 0), (-1, 0), (-2, 1)])]
fn the_classics_keep_their_place_on_a_board(#[case] name: &str, #[case] cells: &[(i64, i64)]) {
    let universe = load(name, &under("B3/S23:P60,28")).unwrap().universe;
    assert_eq!(cells_of(&*universe.cells), cells.iter().copied().collect());
}

#[test]
fn the_xkcd_figure_leaves_as_a_glider() {
    let rows = "..OOO.. ..O.O.. ..O.O.. ...O... O.OOO.. .O.O.O. ...O..O ..O.O.. ..O.O..";
    let xkcd = loaded("xkcd").universe;
    assert_eq!(cells_of(&*xkcd.cells), Pattern::from_rows(rows.split(' '), (0, 0), 'O').unwrap());
    assert_eq!([0, 1, 10, 20].map(|generation| stepped(&xkcd, generation).len()), [21, 18, 11, 5]);
    assert_eq!(stepped(&xkcd, 20).bounds(), Some(Area::new((6, -6), (8, -4))));
}

#[rstest]
#[case("5x3", "B3/S23", Area::new((0, 0), (4, 2)), 0)]
#[case("5x3", "B3/S23:T20,20", Area::new((-2, -1), (2, 1)), 0)]
#[case("9x3", "B3/S23:T8,8", Area::new((-4, -4), (3, -2)), 1)]
#[case("4x4x4", "3D4/5:T4,4,4", Area::new([-2; 3], [1; 3]), 0)]
fn a_soup_is_placed_as_an_rle_file_would_be(
    #[case] size: &str,
    #[case] spelling: &str,
    #[case] area: Area,
    #[case] warnings: usize,
) {
    let loaded = load(format!("soup:{size},density=1"), &under(spelling)).unwrap();
    assert_eq!(cells_of(&*loaded.universe.cells), area.cells().collect());
    assert_eq!(loaded.warnings.len(), warnings);
}

#[test]
fn a_soups_default_rule_follows_its_dimensions() {
    assert_eq!(loaded("soup:4x4").universe.rule, rule("B3/S23"));
    assert_eq!(loaded("soup:4x4x4").universe.rule, rule("3D2,3/3"));
    assert!(load("soup:4x4x4", &under("B3/S23")).unwrap_err().to_string().contains("3D rule"));
}

#[rstest]
#[case("soup:64", "two or three sides")]
#[case("soup:0x5", "two or three sides")]
#[case("soup:5x5,density=2", "from 0 to 1")]
#[case("soup:5x5,density=NaN", "from 0 to 1")]
#[case("soup:5x5,seed=-1", "a seed")]
#[case("soup:5x5,sed=1", "`sed=1`")]
#[case("acron", "the built-in patterns are acorn,")]
#[case("xs4_33.rle", "no such file")]
#[case("zz_LINEAR", "holds no cells")]
#[case(env!("CARGO_MANIFEST_DIR"), "directory")]
fn a_bad_source_is_named_with_the_cause(#[case] source: &str, #[case] cause: &str) {
    let message = load(source, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.starts_with(source) && message.contains(cause), "{message}");
}
