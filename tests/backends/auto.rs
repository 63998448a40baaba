//! `auto` chooses by the clock, so these tests only check the choices that it must make.

use lifebench::bench::{Benchmark, Status};
use lifebench::check::{Check, Verdict};
use lifebench::{Area, Backend, Control, Hint, MemoryLimit, Options, Pattern, Universe};
use rstest::rstest;

use crate::hashlife::as_macrocell;
use crate::support::{build, glider, loaded, soup, universe};

fn backend(name: &str) -> Backend {
    name.parse().unwrap()
}

/// Returns the backends that `auto` used.
fn assert_agrees_with(other: &str, start: &Universe, calls: &[&str]) -> Vec<&'static str> {
    let [mut auto, mut other] = ["auto", other].map(|name| build(backend(name), start));
    for generations in calls {
        for stepper in [&mut auto, &mut other] {
            stepper.advance(&generations.parse().unwrap(), &Control::new()).unwrap();
        }
        assert_eq!(auto.summary().unwrap(), other.summary().unwrap(), "after {generations}");
    }
    auto.backends_used().to_vec()
}

#[test]
fn a_grid_stays_on_tiles() {
    let start = loaded("r-pentomino-on-torus", None);
    assert_eq!(assert_agrees_with("dense", &start, &["1000"]), ["tiles"]);
}

#[rstest]
fn a_soup_that_runs_for_ages_moves_to_hashlife(
    #[values("B3/S23", "B0123478/S01234678")] rule: &str,
) {
    let start = universe(rule, soup(Area::new((0, 0), (99, 99)), 0.4, 1));
    let used = assert_agrees_with("hashlife", &start, &["7", "1e12", "3"]);
    assert_eq!(used[..2], ["tiles", "hashlife"]);
}

#[test]
fn a_rule_that_alternates_keeps_its_phase_across_a_change() {
    let start = universe("B013568/S01", Pattern::from_iter([(0, 0), (1, 0), (0, 1), (1, 1)]));
    assert_eq!(assert_agrees_with("hashlife", &start, &["1", "2^64"]), ["tiles", "hashlife"]);
}

#[test]
fn chaos_in_a_large_macrocell_comes_out_right() {
    let start = as_macrocell(&universe("B3/S23", soup(Area::new((0, 0), (4200, 4200)), 0.1, 1)));
    assert_eq!(assert_agrees_with("tiles", &start, &["100"])[0], "hashlife");
}

#[test]
fn it_goes_on_where_tiles_runs_out_of_coordinates() {
    let start = universe("B3/S23", glider((i64::MAX - 500, 0)));
    assert_eq!(assert_agrees_with("hashlife", &start, &["4001"]).last(), Some(&"hashlife"));
}

#[test]
fn it_keeps_to_the_memory_limit() {
    let start = universe("B2/S", soup(Area::new((0, 0), (19, 19)), 0.3, 0));
    let options = Options::default().with_memory(MemoryLimit::new(1 << 20));
    let mut stepper = backend("auto").build(&start, &options).unwrap();
    assert_eq!(stepper.step(1_000_000).unwrap_err().hint(), Some(Hint::RaiseMemoryLimit));
    assert!(stepper.bytes_held() <= 1 << 20);
}

#[rstest]
#[case("tiles", false)]
#[case("hashlife", false)]
#[case("dense", true)]
fn it_confirms_only_a_backend_that_it_does_not_use(#[case] other: &str, #[case] confirms: bool) {
    let (start, engines) = (universe("B3/S23", glider((0, 0))), ["auto", other].map(backend));
    let check = Check::new(start.clone(), 8.into()).engines(engines).run(&Control::new()).unwrap();
    assert_eq!(check.verdict(), if confirms { Verdict::Agree } else { Verdict::Inconclusive });
    let race = Benchmark::new("glider", start, 8.into()).engines(engines).runs(1);
    let expected = if confirms { Status::Ok } else { Status::Unverified };
    let rows = race.run(&Control::new()).unwrap().results;
    assert!(!rows.is_empty() && rows.iter().all(|row| row.status == expected), "{rows:?}");
}

/// On `tiles` the first 10,000 generations alone would pass this limit.
#[test]
fn a_soup_that_explodes_in_a_regular_way_is_not_left_to_settle() {
    let start = universe("B1357/S1357", soup(Area::new((0, 0), (63, 63)), 0.5, 0));
    let options = Options::default().with_memory(MemoryLimit::new(100 << 20));
    let mut stepper = backend("auto").build(&start, &options).unwrap();
    stepper.step(1 << 20).unwrap();
    let copies = 8 * start.cells.outline().unwrap().population;
    assert_eq!(stepper.population().unwrap(), copies);
}
