//! Properties that hold for any pattern.

use lifebench::{Area, Cell, MemoryLimit, Pattern};
use proptest::prelude::*;

use crate::strategies::{
    distance, flat_pattern, flat_rule, grid, isotropic, seeded, solid_pattern, solid_rule,
    totalistic,
};
use crate::support::{
    assert_all_match_reference, assert_same_cells, backends, build, cells_of, patches, soup,
    universe, variants,
};

fn assert_commutes(rule: &str, start: &Pattern, generations: u64, map: impl Fn(Cell) -> Cell) {
    let mapped = |pattern: &Pattern| pattern.iter().map(&map).collect::<Pattern>();
    for variant in variants(rule) {
        let stepped_first = mapped(&variant.after(&universe(rule, start.clone()), generations));
        let mapped_first = variant.after(&universe(rule, mapped(start)), generations);
        assert_same_cells(&mapped_first, &stepped_first, &variant.to_string());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_flat_rules_match_the_reference(
        rule in flat_rule(), grid in grid(), seed in 0..1000u64, first in 0..12u64, then in 0..12u64,
    ) {
        let rule = rule + &grid;
        assert_all_match_reference(&rule, &patches(&rule, 5, seed), seed, &[first, then]);
    }

    #[test]
    fn random_solid_rules_match_the_reference(
        rule in solid_rule(), grid in "(:[TP][0-9],[0-9],[0-9])?", seed in 0..1000u64,
    ) {
        let rule = rule + &grid;
        assert_all_match_reference(&rule, &patches(&rule, 2, seed), 0, &[1, 4]);
    }

    #[test]
    fn translation_commutes_with_stepping(
        rule in flat_rule(), start in flat_pattern(), generations in 0..20u64,
        x in distance(), y in distance(),
    ) {
        assert_commutes(&rule, &start, generations, |cell| Cell::new(cell.x + x, cell.y + y));
    }

    #[test]
    fn translation_commutes_with_stepping_in_3d(
        rule in solid_rule(), start in solid_pattern(), generations in 0..5u64,
        by in [distance(), distance(), distance()],
    ) {
        assert_commutes(&rule, &start, generations, |cell| cell.checked_add(by.into()).unwrap());
    }

    #[test]
    fn the_symmetries_of_a_square_commute_with_stepping(
        rule in prop_oneof![totalistic(8, ""), totalistic(4, "V"), isotropic()],
        start in flat_pattern(), generations in 0..20u64, mirror: bool,
    ) {
        let turn = |cell: Cell| Cell::new(-cell.y, if mirror { -cell.x } else { cell.x });
        assert_commutes(&rule, &start, generations, turn);
    }

    #[test]
    fn a_sixth_of_a_turn_commutes_with_stepping_hexagons(
        rule in totalistic(6, "H"), start in flat_pattern(), generations in 0..20u64,
    ) {
        assert_commutes(&rule, &start, generations, |cell| Cell::new(cell.x - cell.y, cell.x));
    }

    #[test]
    fn cycling_the_axes_commutes_with_stepping_in_3d(
        rule in solid_rule(), start in solid_pattern(), generations in 0..5u64,
    ) {
        assert_commutes(&rule, &start, generations, |cell| Cell::new_3d(cell.y, cell.z, cell.x));
    }

    #[test]
    fn a_plus_b_steps_equal_a_and_then_b(
        rule in flat_rule(), grid in grid(), seed in 0..1000u64, a in 0..20u64, b in 0..20u64,
    ) {
        let rule = rule + &grid;
        let start = universe(&rule, patches(&rule, 5, seed));
        for variant in variants(&rule) {
            let (at_once, split) = (variant.after(&start, a + b), variant.run(&start, &[a, b]));
            assert_same_cells(&split[1], &at_once, &format!("{variant}, in two calls"));
            let halfway = universe(&rule, split[0].clone()).at_generation(a.into());
            assert_same_cells(&variant.after(&halfway, b), &at_once, &format!("{variant}, rebuilt"));
        }
    }

    #[test]
    fn the_input_is_never_changed(rule in flat_rule(), pattern in flat_pattern()) {
        let start = universe(&rule, pattern.clone());
        for variant in variants(&rule) {
            variant.after(&start, 5);
            assert_same_cells(&cells_of(&*start.cells), &pattern, &variant.to_string());
        }
    }

    #[test]
    fn a_window_holds_the_cells_that_are_in_it(
        rule in "B3/S23(:T200,150)?", corner in (-110..110i64, -90..90i64),
        opposite in (-110..110i64, -90..90i64),
    ) {
        let window = Area::new(corner, opposite);
        for backend in backends(&rule) {
            let start = universe(&rule, soup(Area::new((-100, -75), (99, 74)), 0.1, 0));
            let mut stepper = build(backend, &start);
            stepper.step(2).unwrap();
            let inside = cells_of(&*stepper).iter().filter(|&cell| window.contains(cell)).collect();
            let seen = stepper.snapshot(window, MemoryLimit::default()).unwrap();
            assert_same_cells(&seen, &inside, backend.name());
        }
    }
}
