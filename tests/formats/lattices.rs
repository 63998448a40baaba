//! Hexagons and cubes: their coordinates, their files and their neighbours.

use std::collections::{BTreeMap, BTreeSet};

use lifebench::hex::Cube;
use lifebench::{Cell, Format, Pattern, load, neighbour_counts, read, write};
use rstest::rstest;

use crate::support::{cells_in, cells_of, loaded, parsed, rule, stepped, under};

fn cube(cell: Cell) -> [i64; 3] {
    let Cube { q, r, s } = Cube::from_cell(cell, 4).unwrap();
    [q, r, s]
}

#[test]
fn hexlife_has_period_two() {
    let hexlife = loaded("hexlife").universe;
    let at = |generation| stepped(&hexlife, generation).iter().map(cube).collect::<BTreeSet<_>>();
    assert_eq!(at(0), [[2, 1, 1], [1, 2, 1], [1, 3, 0]].into());
    assert_eq!(at(1), [[1, 2, 1], [1, 1, 2], [0, 3, 1]].into());
    assert_eq!(at(2), at(0));
}

#[test]
fn hexlife_has_these_neighbour_counts() {
    let hexlife = loaded("hexlife").universe;
    let counts = neighbour_counts(&cells_of(&*hexlife.cells), &hexlife.rule);
    let counts: BTreeMap<_, _> = counts.into_iter().map(|(cell, n)| (cube(cell), n)).collect();
    let ones = [[3, 1, 0], [3, 0, 1], [2, 1, 1], [2, 0, 2], [1, 3, 0], [0, 4, 0], [0, 2, 2]];
    let ones = [[1, 4, -1], [2, 3, -1]].into_iter().chain(ones);
    let twos = [[1, 2, 1], [1, 1, 2], [0, 3, 1]];
    let expected = ones.map(|at| (at, 1)).chain(twos.map(|at| (at, 2)));
    assert_eq!(counts, expected.chain([([2, 2, 0], 3)]).collect());
}

#[rstest]
#[case("B3/S23", 8)]
#[case("B1/SV", 4)]
#[case("B1/SH", 6)]
#[case("3D/1", 26)]
#[case("3D/1F", 6)]
#[case("3D/1C", 8)]
#[case("3D/1E", 12)]
#[case("3D/1H", 12)]
fn each_neighbourhood_has_its_number_of_neighbours(#[case] spelling: &str, #[case] neighbours: u8) {
    let cell = Pattern::from_iter([(0, 0)]);
    assert_eq!(neighbour_counts(&cell, &rule(spelling)).len(), usize::from(neighbours));
    // On a torus of one cell, every one of them is the cell itself.
    let alone = neighbour_counts(&cell, &rule(&format!("{spelling}:T1")));
    assert_eq!(alone, [(Cell::default(), neighbours)].into());
}

#[rstest]
#[case("2 1 1", (3, 1))]
#[case("2 1", (3, 1))]
#[case("#Life 1.06\n2 1", (2, 1))]
#[case("# coords=xy\n2 1", (2, 1))]
fn a_hexagonal_rule_makes_coordinates_cube_or_axial(#[case] file: &str, #[case] cell: (i64, i64)) {
    let universe = read(file.as_bytes(), &under("B2/S2H")).unwrap().universe;
    assert_eq!(cells_of(&*universe.cells), Pattern::from_iter([cell]));
}

#[rstest]
#[case(Format::Cube, "2 1 1\n-1 2 3\n")]
#[case(Format::Axial, "2 1\n-1 2\n")]
#[case(Format::Mm2, "(alive ((S (S Z)) (S Z) (S Z)))\n(alive ((P Z) (S (S Z)) (S (S (S Z)))))\n")]
fn hexagons_are_written_with_the_inputs_sum(#[case] format: Format, #[case] expected: &str) {
    let (input, mut file) = (parsed("q r s\n2 1 1\n-1 2 3"), Vec::new());
    write(&input.universe, format, &input.write_options, &mut file).unwrap();
    assert_eq!(String::from_utf8(file).unwrap().split_once('\n').unwrap().1, expected);
}

#[test]
fn an_mm2_program_is_read_for_its_alive_facts_alone() {
    let program = r#"
        ; (alive (Z Z Z))
        (note "a ) and a \" ; in a string")
        (exec 0 (, (alive $cell)) (, (alive (Z Z Z))))
        (alive ((S (P (S 1))) ; two
                (S Z) 1))"#;
    assert_eq!(cells_in(program), Pattern::from_iter([(3, 1)]));
    let deep = format!("(alive ({}Z{} Z Z))", "(S ".repeat(500_000), ")".repeat(500_000));
    assert_eq!(cells_in(deep), Pattern::from_iter([(500_000, 0)]));
}

#[rstest]
#[case("blinker", [9, 16, 36, 472])]
#[case("toad", [18, 32, 44, 412])]
#[case("beacon", [6, 24, 6, 0])]
#[case("spaceship", [11, 21, 38, 380])]
fn a_flat_pattern_grows_in_3d(#[case] name: &str, #[case] populations: [u64; 4]) {
    let universe = load(name, &under("3D2,3/3")).unwrap().universe;
    assert_eq!([1, 2, 3, 10].map(|generation| stepped(&universe, generation).len()), populations);
}

#[rstest]
fn a_flat_pattern_lies_in_the_middle_plane(#[values("acorn", "OOO", "o!")] source: &str) {
    let options = under("3D2,3/3:T4,4,8");
    let loaded = load(source, &options).or_else(|_| read(source.as_bytes(), &options)).unwrap();
    let planes: BTreeSet<_> = cells_of(&*loaded.universe.cells).iter().map(|cell| cell.z).collect();
    assert_eq!(planes, [0].into());
}

#[test]
fn rle3_counts_from_the_corner_of_its_torus_under_any_rule() {
    let file = "3D version=1 size=30 pos=14,15,16\n# a comment\nx=2 y=2 z=3\noo$$o2/bo!";
    let expected = Pattern::from_iter([(-1, 0, 1), (0, 0, 1), (-1, 2, 1), (0, 0, 3)]);
    assert_eq!(cells_in(file), expected);
    let other = read(file.as_bytes(), &under("3D4,5/5")).unwrap().universe;
    assert_eq!((cells_of(&*other.cells), other.rule), (expected, rule("3D4,5/5:T30,30,30")));
}
