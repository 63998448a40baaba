//! Long runs in which regions come to rest and are disturbed again, since a backend may skip what
//! it believes to be settled.

use lifebench::{Area, Control, Pattern};
use rstest::rstest;

use crate::reference::Reference;
use crate::support::{assert_all_match_reference, backends, build, drawn, glider};
use crate::support::{r_pentomino, soup, universe};

#[rstest]
fn a_soup_settles(
    #[values("B3/S23", "B3/S23:T130,70", "B3/S23:P70,130", "B36/S23", "B2/S2H", "B3/S2-i34q")]
    rule: &str,
) {
    let start = soup(Area::new((-20, -20), (19, 19)), 0.4, 11);
    assert_all_match_reference(rule, &start, 0, &[300, 1, 70, 3, 300, 33, 4, 5]);
}

#[rstest]
fn the_r_pentomino_settles(#[values(&[1300][..], &[1101, 1, 1, 64, 33, 100][..])] calls: &[u64]) {
    assert_all_match_reference("B3/S23", &r_pentomino(), 0, calls);
}

/// The target has been at rest for 300 generations or more when the glider comes, and the distances
/// put it on and beside the edges of tiles.
#[rstest]
fn a_glider_wakes_what_it_hits(
    #[values(&["OO", "OO"][..], &["OOO"][..], &[".OO.", "O..O", ".OO."][..])] target: &[&str],
    #[values("B3/S23", "B3/S23:T512,512")] rule: &str,
    #[values(110, 112, 123, 127)] distance: i64,
) {
    let mut start = glider((30, 30));
    start.extend(drawn(target, (distance, distance + 1)).iter());
    assert_all_match_reference(rule, &start, 0, &[300, 200]);
}

#[rstest]
fn gliders_cross_a_torus_and_hit_ash(#[values("T100,90", "T256,130", "K90*,100")] grid: &str) {
    let mut start = soup(Area::new((-8, -8), (7, 7)), 0.4, 2);
    start.extend([(20, 15), (25, -30), (-40, 30)].map(glider).iter().flat_map(Pattern::iter));
    assert_all_match_reference(&format!("B3/S23:{grid}"), &start, 0, &[700, 5, 700]);
}

/// A backend that compares with 2, 4 or 8 generations ago must not take these for still.
#[rstest]
#[case::period_2(&["OOO"])]
#[case::period_4(&["...OO.", "..O..O", "O..O.O", "....O.", "O.OO..", ".O...."])]
#[case::period_8(&["OOO...", "OOO...", "OOO...", "...OOO", "...OOO", "...OOO"])]
#[case::period_15(&["OOOOOOOOOO"])]
fn an_oscillator_keeps_its_phase(
    #[case] rows: &[&str],
    #[values((20, 20), (-2, -1))] at: (i64, i64),
) {
    let calls = [128, 1, 64, 2, 32, 3, 70, 4, 4, 4, 5, 300, 33];
    assert_all_match_reference("B3/S23", &drawn(rows, at), 0, &calls);
}

#[rstest]
fn solid_patterns_settle(#[values("3D5..7/6", "3D4,5/5", "3D5..7/6:T70,9,9")] rule: &str) {
    let start = soup(Area::new((-6, -4, -4), (6, 4, 4)), 0.3, 4);
    assert_all_match_reference(rule, &start, 0, &[70, 1, 33, 4]);
}

#[rstest]
fn the_population_of_each_generation_is_counted(
    #[values("B3/S23", "B3/S23:T130,70", "B3/S23:K70*,90", "B36/S23:P600,40")] rule: &str,
) {
    let start = soup(Area::new((-20, -20), (19, 19)), 0.4, 11);
    let mut reference = Reference::new(rule, &start, 0);
    let expected = Vec::from_iter((0..400).map(|_| {
        reference.step(1);
        reference.pattern().len()
    }));
    for backend in backends(rule) {
        let (mut stepper, mut counted) = (build(backend, &universe(rule, start.clone())), vec![]);
        for call in [1, 299, 100] {
            assert_eq!(
                stepper.advance_counting(call, &mut counted, &Control::new()).unwrap(),
                call
            );
        }
        assert_eq!(counted, expected, "{backend}");
    }
}
