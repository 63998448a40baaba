//! Stopping a run, and watching one.

use std::thread;
use std::time::Duration;

use lifebench::{Area, ChangeList, Control, Count, Options, Pattern, Stepper};
use rstest::rstest;

use crate::reference::Reference;
use crate::support::{assert_same_cells, backends, build, cells_of, glider, soup, universe};

#[rstest]
fn a_stopped_or_expired_control_takes_no_steps(#[values("B3/S23", "B3/S23:T20,20")] rule: &str) {
    let stopped = Control::new();
    stopped.stop();
    for control in [stopped, Control::new().with_time_limit(Duration::ZERO)] {
        for backend in backends(rule) {
            let mut stepper = build(backend, &universe(rule, glider((0, 0))));
            assert_eq!(stepper.advance(&100.into(), &control).unwrap(), 0, "{backend}");
            assert_same_cells(&cells_of(&*stepper), &glider((0, 0)), backend.name());
        }
    }
}

#[rstest]
#[case("B3/S23", i64::MAX)]
#[case("B3/S23:T20,20", 20)]
fn a_run_that_is_stopped_says_how_far_it_got_and_can_go_on(#[case] rule: &str, #[case] side: i64) {
    let endless = Count::from(1 << 60);
    for backend in backends(rule) {
        let (mut stepper, control) =
            (build(backend, &universe(rule, glider((0, 0)))), Control::new());
        let done = thread::scope(|scope| {
            let run = scope.spawn(|| stepper.advance(&endless, &control).unwrap());
            while control.progress() < 100.0 && !run.is_finished() {
                thread::yield_now();
            }
            control.stop();
            run.join().unwrap().to_u64().unwrap()
        });
        assert_eq!(control.progress(), done as f64, "{backend}");
        stepper.step(4 - done % 4).unwrap();
        let moved = done as i64 / 4 + 1;
        let wrapped = |at: i64| (at + 10) % side - 10;
        let expected =
            glider((moved, moved)).iter().map(|it| (wrapped(it.x), wrapped(it.y))).collect();
        assert_same_cells(&cells_of(&*stepper), &expected, backend.name());
    }
}

#[rstest]
fn a_universe_that_has_died_out_takes_any_number_of_generations_at_once(
    #[values("B3/S23", "B3/S23:T64,64", "B3/S23:K9*,9", "3D4,5/5")] rule: &str,
) {
    let start = universe(rule, Pattern::from_iter([(0, 0), (1, 0)]));
    for backend in backends(rule) {
        let mut stepper = build(backend, &start);
        assert_eq!(stepper.advance(&(1 << 60).into(), &Control::new()).unwrap(), 1 << 60);
        assert_eq!(stepper.population().unwrap(), 0, "{backend}");
    }
}

#[rstest]
fn the_change_list_has_the_difference_between_two_generations(
    #[values("B3/S23", "B2/S2H:T12,12", "B026/S13", "B4/S")] rule: &str,
) {
    let start = soup(Area::new((-6, -6), (5, 5)), 0.4, 0);
    let mut reference = Reference::new(rule, &start, 0);
    let mut changes = ChangeList::new(&universe(rule, start), &Options::default()).unwrap();
    assert_eq!((changes.births(), changes.deaths()), (&[][..], &[][..]));
    for generations in [1, 1, 1, 4, 1, 7] {
        reference.step(generations - 1);
        let before = reference.pattern();
        reference.step(1);
        let after = reference.pattern();
        changes.step(generations).unwrap();
        let born: Vec<_> = after.iter().filter(|&cell| !before.contains(cell)).collect();
        let died: Vec<_> = before.iter().filter(|&cell| !after.contains(cell)).collect();
        assert_eq!((changes.births(), changes.deaths()), (&*born, &*died));
    }
}
