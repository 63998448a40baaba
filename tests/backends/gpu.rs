//! What only `gpu` has. The other tests take it from the registry, like any backend.

use lifebench::{Area, Backend, ErrorKind, Hint, MemoryLimit, Options, Pattern, Rule, Soup};
use rstest::rstest;

use crate::reference::Reference;
use crate::support::{assert_same_cells, build, cells_of, glider, soup, universe};

fn gpu() -> Backend {
    "gpu".parse().unwrap()
}

fn grid_of(rule: &str) -> Area {
    rule.parse::<Rule>().unwrap().topology().area()
}

/// A pass takes eight generations or one, so these use both kinds from both parities.
fn assert_matches_reference(rule: &str) {
    let start = soup(grid_of(rule), 0.4, 7);
    let mut reference = Reference::new(rule, &start, 0);
    let mut stepper = build(gpu(), &universe(rule, start));
    for generations in [8, 1, 18] {
        reference.step(generations);
        stepper.step(generations).unwrap();
        let expected = reference.pattern();
        assert_same_cells(&cells_of(&*stepper), &expected, &format!("{rule} after {generations}"));
        assert_eq!(stepper.population().unwrap(), expected.len(), "{rule}");
    }
}

/// A strip holds 112 cells and sees 8 more on each side. A band is 32 rows, and a workgroup takes
/// 64 bands. Under these parity rules a wrong cell spreads instead of dying out.
#[rstest]
fn every_size_around_a_strip_or_a_band(
    #[values("B1357/S02468", "B135/S0246H")] rule: &str,
    #[values('P', 'T')] kind: char,
) {
    let widths = (1..=18).chain(103..=122).chain(223..=233).chain([64 * 112 - 1, 64 * 112 + 1]);
    let heights = (1..=18).chain(31..=34).chain(63..=66).chain([64 * 32 - 1, 64 * 32 + 1]);
    let sizes = widths.map(|width| (width, 5)).chain(heights.map(|height| (11, height)));
    for (width, height) in sizes.chain([(113, 33), (337, 97)]) {
        assert_matches_reference(&format!("{rule}:{kind}{width},{height}"));
    }
}

/// The grid takes 154 MB, and the software adapter binds at most 128 MiB.
#[test]
fn a_grid_beyond_128_mib_matches_tiles() {
    let rule = "B3/S23:T32771,32801";
    let start = universe(rule, Soup::new(grid_of(rule), 0.5, 0).unwrap());
    let [on_gpu, on_tiles] = [gpu(), "tiles".parse().unwrap()].map(|backend| {
        let mut stepper = build(backend, &start);
        stepper.step(9).unwrap();
        (stepper.summary().unwrap(), stepper.population().unwrap())
    });
    assert_eq!(on_gpu, on_tiles);
}

#[rstest]
#[case("B3/S23", "finite box")]
#[case("B3/S23:T0,9", "finite box")]
#[case("B3/S23:K9*,9", "plain torus")]
#[case("B3/S23:T9+1,9", "plain torus")]
#[case("B3/S2-i34q:T9,9", "count their neighbours")]
#[case("3D4,5/5:T9,9,9", "2D")]
fn what_it_cannot_run_is_refused_with_the_reason(#[case] rule: &str, #[case] reason: &str) {
    let start = universe(rule, glider((0, 0)));
    assert!(!gpu().can_run(&start.rule));
    let error = gpu().build(&start, &Options::default()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains(reason), "{error}");
}

#[rstest]
fn a_vast_grid_is_refused_at_once(
    #[values("T100000,100000", "P1,2305843009213693952", "T2305843009213693952")] grid: &str,
) {
    let start = universe(&format!("B3/S23:{grid}"), Pattern::new());
    assert!(gpu().can_run(&start.rule));
    let options = Options::default().with_memory(MemoryLimit::new(1 << 30));
    let error = gpu().build(&start, &options).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_eq!(error.hint(), Some(Hint::RaiseMemoryLimit), "{error}");
}

#[test]
fn it_alone_has_a_device() {
    for backend in Backend::all() {
        assert_eq!(backend.device().is_some(), backend == gpu(), "{backend}");
    }
    let device = gpu().device().unwrap();
    assert!(device.is_software() || !device.name().contains("llvmpipe"));
}

#[test]
fn threads_can_read_one_stepper_at_once() {
    let rule = "B3/S23:T300,200";
    let start = soup(grid_of(rule), 0.4, 0);
    let stepper = build(gpu(), &universe(rule, start.clone()));
    let read = || {
        for _ in 0..20 {
            assert_eq!(stepper.population().unwrap(), start.len());
            assert_same_cells(&cells_of(&*stepper), &start, rule);
        }
    };
    std::thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(read))));
}
