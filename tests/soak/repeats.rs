//! Universes that die or repeat.

use rstest::rstest;
use tempfile::tempdir;

use crate::support::{engine, pattern, soak, until};

/// A glider moves a cell diagonally in 4 generations, so it goes round a w x h torus in 4 lcm(w,
/// h). Under B0/S, cells that are stored alike in every generation stand for two different states.
#[rstest]
#[case("xs4_33", "B3/S23", 1)]
#[case("blinker", "B3/S23", 2)]
#[case("xp15_4r4z4r4", "B3/S23", 15)]
#[case("glider", "B3/S23:T10,15", 120)]
#[case("glider", "B3/S23:T23,23", 92)]
#[case("soup:4x4,density=1", "B08/S:T4,4", 2)]
fn the_period_is_exact_whatever_the_samples(
    #[case] source: &str,
    #[case] rule: &str,
    #[case] period: u64,
    #[values(None, Some(70))] every: Option<u64>,
) {
    let mut settings = until("4000", engine("tiles"));
    settings.sample_every = every.map(Into::into);
    let report = soak(tempdir().unwrap().path(), Some(&pattern(source, rule)), &settings);
    let repetition = report.repetition.unwrap();
    assert!(repetition.is_exact && !repetition.has_died);
    assert_eq!((repetition.period, report.generation), (period.into(), 4000.into()));
}

#[test]
fn samples_from_before_a_resume_count_and_the_last_one_is_followed_up() {
    let (folder, start) = (tempdir().unwrap(), pattern("glider", "B3/S23:T10,10"));
    let mut settings = until("110", engine("tiles"));
    settings.sample_every = Some(100.into());
    assert_eq!(soak(folder.path(), Some(&start), &settings).repetition, None);
    let report = soak(folder.path(), None, &until("200", engine("dense")));
    let repetition = report.repetition.unwrap();
    assert_eq!((repetition.since, repetition.period), (0.into(), 40.into()));
    assert_eq!(report.summary, start.cells.summary().unwrap());
}

#[test]
fn death_is_noticed_and_a_spaceship_on_the_plane_is_no_repeat() {
    let run = |source| {
        let mut settings = until("300", engine("tiles"));
        settings.sample_every = Some(10.into());
        soak(tempdir().unwrap().path(), Some(&pattern(source, "B3/S23")), &settings).repetition
    };
    assert!(run("diehard").is_some_and(|it| it.has_died && it.since == 130));
    assert_eq!(run("glider"), None);
}
