//! `Check` catches planted faults, and claims agreement only for engines that it has compared.

mod planted;

use std::time::Duration;

use lifebench::check::{Check, Disagreement, Report, Verdict};
use lifebench::{Backend, Cell, Cells, Control, Engine, ErrorKind, MemoryLimit, Options, Rule};

use crate::faulty::{add_block, refusing, sound, stalling, tampered, wrong_at};
use crate::reference::Reference;
use crate::support::{cells_of, r_pentomino, universe};

/// The backends that can run the R-pentomino.
fn able() -> impl Iterator<Item = Backend> {
    Backend::all().filter(|backend| backend.can_run(&Rule::life()))
}

fn check() -> Check<'static> {
    Check::new(universe("B3/S23", r_pentomino()), 60.into())
}

fn report_on(engines: impl IntoIterator<Item = Engine>) -> Report {
    check().engines(engines).run(&Control::new()).unwrap()
}

/// Checks `faulty` together with the backends, and asserts that it is outvoted and that the
/// counterexample really shows its fault.
fn caught(faulty: Engine) -> Disagreement {
    let report = report_on([faulty.clone()].into_iter().chain(Engine::all()));
    assert_eq!(report.verdict(), Verdict::Disagree);
    let found = report.disagreement.unwrap();
    assert_eq!(found.outvoted, [faulty.name()]);
    let generations = found.counterexample.generations().to_u64().unwrap();
    let mut reference = Reference::new("B3/S23", &cells_of(&*found.counterexample.start.cells), 0);
    reference.step(generations);
    let mut stepper = faulty.build(&found.counterexample.start, &Options::default()).unwrap();
    stepper.step(generations).unwrap();
    assert_ne!(cells_of(&*stepper), reference.pattern());
    found
}

fn statuses(report: &Report) -> Vec<&str> {
    report
        .runs
        .iter()
        .map(|run| run.outcome.as_ref().map_or_else(|why| why.name(), |_| "ok"))
        .collect()
}

#[test]
fn the_backends_agree_with_a_sound_stepper() {
    let report = report_on(able().map(Engine::from).chain([sound("mine")]));
    assert_eq!(report.verdict(), Verdict::Agree);
    assert_eq!(report.finished(), able().count() + 1);
    let mut reference = Reference::new("B3/S23", &r_pentomino(), 0);
    reference.step(60);
    for run in report.runs {
        assert_eq!(run.outcome.unwrap(), reference.pattern().summary().unwrap());
    }
}

#[test]
fn a_fault_is_traced_to_one_generation_and_cell() {
    let found = caught(wrong_at(37));
    assert_eq!(found.generation, 37);
    assert_eq!(found.counterexample.start.generation, 36);
    assert_eq!(found.counterexample.generations(), 1);
    assert_eq!(found.first_difference, Some(Cell::new(-500, 500)));
}

#[test]
fn the_first_bad_generation_is_found_even_if_it_heals() {
    let found = caught(tampered("wrong", |cells, now| match now.generation {
        5 => cells.insert((100, 100)),
        50 => add_block(cells),
        _ => {}
    }));
    assert_eq!(found.generation, 5);
}

#[test]
fn a_fault_that_needs_history_keeps_the_whole_run() {
    let found = caught(tampered("wrong", |cells, now| {
        if now.age == 20 {
            add_block(cells);
        }
    }));
    assert_eq!(found.generation, 20);
    assert_eq!(found.counterexample.generations(), 20);
}

#[test]
fn a_fault_of_long_calls_is_found_by_bisection() {
    let found = caught(tampered("wrong", |cells, now| {
        if now.into_call == 43 {
            add_block(cells);
        }
    }));
    assert_eq!(found.generation, 43);
}

#[test]
fn two_engines_that_differ_outvote_nobody() {
    let found = report_on([sound("sound"), wrong_at(60)]).disagreement.unwrap();
    assert_eq!(found.engines, ["sound", "wrong"]);
    assert_eq!(found.generation, 60);
    assert!(found.outvoted.is_empty());
}

#[test]
fn engines_that_give_no_answer_are_reported_and_the_rest_compared() {
    let engines = [refusing("picky", ErrorKind::Unsupported), stalling("slow", true)];
    let check = check().engines(engines.into_iter().chain([sound("one"), sound("two")]));
    let report = check.time_limit(Duration::ZERO).run(&Control::new()).unwrap();
    assert_eq!(statuses(&report), ["unsupported", "timeout", "ok", "ok"]);
    assert_eq!(report.verdict(), Verdict::Agree);
}

#[test]
fn one_answer_proves_nothing() {
    let report = report_on([sound("one"), sound("one"), refusing("picky", ErrorKind::Unsupported)]);
    assert_eq!(report.verdict(), Verdict::Inconclusive);

    let starved = check().options(Options::default().with_memory(MemoryLimit::new(1)));
    let report = starved.engines(able()).run(&Control::new()).unwrap();
    assert_eq!(statuses(&report), vec!["memory"; able().count()]);
    assert_eq!(report.verdict(), Verdict::Inconclusive);
}

#[test]
fn an_engine_that_errs_or_stops_short_is_broken() {
    for broken in [refusing("broken", ErrorKind::Invalid), stalling("broken", false)] {
        let report = report_on([sound("one"), sound("two"), broken]);
        assert_eq!(statuses(&report), ["ok", "ok", "failed"]);
        assert_eq!(report.verdict(), Verdict::Broken);
    }
}
