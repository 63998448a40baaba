//! Writing and then reading is the identity, for all that a format records.

use lifebench::{Area, Cell, Count, Format, Pattern, Universe};
use proptest::prelude::*;
use rstest::rstest;

use crate::support::{cells_of, loaded, parsed, rule, seeded, written};

/// Rows of live cells that start within `reach` of `centre` and cross word boundaries.
fn cluster(centre: [i64; 3], reach: [i64; 3]) -> impl Strategy<Value = Vec<Cell>> {
    let row = (reach.map(|reach| -reach..=reach), prop_oneof![1..4i64, 60..70i64, 128..131i64]);
    prop::collection::vec(row, 0..12).prop_map(move |rows| {
        let offsets = rows
            .into_iter()
            .flat_map(|([x, y, z], length)| (x..x + length).map(move |x| Cell::new_3d(x, y, z)));
        offsets.filter_map(|offset| Cell::from(centre).checked_add(offset)).collect()
    })
}

/// Clusters near the origin and as far as `far` from it.
fn scattered(far: i64, depth: i64) -> impl Strategy<Value = Pattern> {
    let centre = || prop::sample::select(vec![0, 0, far / 3, far, -far - 1]);
    let clusters = [centre(), centre(), centre()]
        .prop_flat_map(move |[x, y, z]| cluster([x, y, z * depth.signum()], [70, 70, depth]));
    prop::collection::vec(clusters, 0..4).prop_map(|cells| cells.into_iter().flatten().collect())
}

#[rstest]
#[case(Format::Rle, "B36/S23", i64::MAX)]
#[case(Format::Rle, "B3/S2-i34q:K131*+1,100", 0)]
#[case(Format::Macrocell, "B36/S23", i64::MAX)]
#[case(Format::Macrocell, "B2/S34H:T100,0", 1000)]
#[case(Format::Rle3, "3D4,5/5E:T99,99,99", 0)]
#[case(Format::Rle3, "3D4,5/5:T100,100,100", 0)]
#[case(Format::Xyz, "B2/S2H", i64::MAX)]
#[case(Format::Xyz, "3D4,5/5", i64::MAX)]
#[case(Format::Cube, "B24/S35H:T200,200", 0)]
#[case(Format::Cube, "B2/S2H", 1 << 60)]
#[case(Format::Axial, "B2/S34H", 1 << 60)]
#[case(Format::Mm2, "B2/S34H", 1 << 60)]
fn cells_rule_and_generation_come_back(
    #[case] format: Format,
    #[case] spelling: &str,
    #[case] far: i64,
) {
    let rule = rule(spelling);
    let depth = if rule.dimensions() == 3 { 3 } else { 0 };
    proptest!(seeded(100), |(cells in scattered(far, depth), age in "0|[1-9][0-9]{0,30}")| {
        let cells: Pattern = cells.iter().filter(|&at| rule.topology().area().contains(at)).collect();
        let age: Count = age.parse().unwrap();
        let universe = Universe::new(cells.clone(), rule.clone()).at_generation(age.clone());
        let back = parsed(written(&universe, format));
        prop_assert_eq!(back.universe.cells.summary().unwrap(), universe.cells.summary().unwrap());
        prop_assert_eq!(cells_of(&*back.universe.cells), cells);
        prop_assert_eq!((&back.universe.rule, back.universe.generation), (&rule, age));
        prop_assert_eq!(back.warnings, [""; 0]);
    });
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn life106_keeps_the_cells(cells in scattered(i64::MAX, 0)) {
        let file = written(&Universe::new(cells.clone(), rule("Life")), Format::Life106);
        prop_assert_eq!(cells_of(&*parsed(file).universe.cells), cells);
    }

    #[test]
    fn plaintext_keeps_the_shape(cells in scattered(200, 0)) {
        let file = written(&Universe::new(cells.clone(), rule("Life")), Format::Plaintext);
        let corner = cells.bounds().map(Area::min).unwrap_or_default();
        prop_assert_eq!(cells_of(&*parsed(file).universe.cells).translated(corner).unwrap(), cells);
    }
}

#[rstest]
#[case("soup:9000x9000,density=0.001", Format::Rle)]
#[case("soup:200x200x1500,density=0.001", Format::Xyz)]
fn a_universe_of_several_bands_comes_back(#[case] source: &str, #[case] format: Format) {
    let universe = loaded(source).universe;
    let back = parsed(written(&universe, format)).universe;
    assert_eq!(back.cells.summary().unwrap(), universe.cells.summary().unwrap());
}
