//! Every vector kernel against plain code, on work that is small enough for an emulator.
//!
//! The other tests cover far more with the instruction sets that the processor has. `.ci/arm` runs
//! these with NEON.

use lifebench::ensemble::{Census, Sweep};
use lifebench::graph::{BfsKernel, Distances, Grid, Moves};
use lifebench::{
    Area, Backend, Bitmap, Cells, Control, MemoryLimit, Options, Rule, Simd, Soup, Universe,
};
use rstest::rstest;

/// Each kind of circuit, on each layout of `tiles` and on `hashlife`.
#[rstest]
fn life_matches_dense(
    #[values("B3/S23", "B1357/S02468", "B3/S2-i34q", "B013/S2H")] rule: &str,
    #[values("", ":T531,9", ":P70,23", ":K61*,20")] grid: &str,
) {
    assert_matches_dense(&format!("{rule}{grid}"), Area::new((-35, -9), (34, 9)), &[1, 8, 16]);
}

#[rstest]
fn life_in_3d_matches_dense(#[values("3D4..7/6..8", "3D1,2/1,3F:T70,9,5")] rule: &str) {
    assert_matches_dense(rule, Area::new((-9, -5, -2), (9, 5, 2)), &[1, 3]);
}

/// Up to 16 generations are stepped in plain rows, and more on a stepper.
#[rstest]
fn life_in_a_bitmap_matches_dense(
    #[values("B3/S23", "B013/S2H", "B2n3r/S1e23")] rule: &str,
    #[values("T100,1", "T512,3", "P531,9", "T129,66")] grid: &str,
) {
    let rule: Rule = format!("{rule}:{grid}").parse().unwrap();
    let (area, memory) = (rule.topology().area(), MemoryLimit::default());
    let soup = Soup::new(area, 0.35, 1).unwrap();
    let start = Bitmap::of(&soup, area, memory).unwrap();
    let dense: Backend = "dense".parse().unwrap();
    let mut dense = dense.build(&Universe::new(soup, rule.clone()), &Options::default()).unwrap();
    for (more, generations) in [(1, 1), (2, 3), (14, 17)] {
        dense.step(more).unwrap();
        for simd in Simd::available() {
            let (options, control) = (Options::default().with_simd(simd), Control::new());
            let end = Backend::default().step_bitmap(
                start.clone(),
                &rule,
                &generations.into(),
                &options,
                &control,
            );
            assert_eq!(end.unwrap().summary().unwrap(), dense.summary().unwrap(), "{simd}");
        }
    }
}

/// A finite grid is filled with soup, and otherwise `area` is.
fn assert_matches_dense(rule: &str, area: Area, calls: &[u64]) {
    let rule: Rule = rule.parse().unwrap();
    let area = if rule.topology().is_finite() { rule.topology().area() } else { area };
    let start = Universe::new(Soup::new(area, 0.35, 1).unwrap(), rule.clone());
    let states = |backend: Backend, simd| {
        let options = Options::default().with_simd(simd);
        let mut stepper = backend.build(&start, &options).unwrap();
        Vec::from_iter(calls.iter().map(|&generations| {
            stepper.step(generations).unwrap();
            stepper.summary().unwrap()
        }))
    };
    let expected = states("dense".parse().unwrap(), Simd::Scalar);
    assert!(expected.iter().all(|state| state.bounds.is_some()));
    // The default backend only chooses among the others.
    for backend in Backend::all().filter(|&backend| backend != Backend::default()) {
        if backend.uses_simd() && backend.can_run(&rule) {
            assert_eq!(states(backend, Simd::default()), expected, "{backend}");
        }
    }
}

#[rstest]
fn bfs_on_a_grid_matches_the_queue(
    #[values(Moves::Four, Moves::Eight, Moves::EightCuttingCorners)] moves: Moves,
) {
    let mut grid = Grid::from_fn(150, 101, |x, y| (x * x + 3 * y * y + x * y) % 11 != 5).unwrap();
    grid.set_moves(moves);
    let sources = [0, grid.vertex(121, 99).unwrap()];
    let search = |kernel: &BfsKernel| {
        let mut distances = Distances::new();
        kernel.build().search(&grid, &sources, &mut distances).unwrap();
        distances
    };
    let expected = search(&BfsKernel::Queue);
    assert!(expected.totals().reached > 10_000);
    assert!(BfsKernel::ALL.iter().all(|kernel| search(kernel) == expected));
}

/// Both fail if their own check, which uses other code, gets another result.
#[test]
fn life_in_a_sweep_and_in_a_census_passes_its_check() {
    let sweep = Sweep::new("B3/S23:T9,7".parse().unwrap(), [0.4], 0..=2).with_generations(70);
    let checked = sweep.run(&Control::new()).unwrap().checked;
    assert_eq!((checked.runs, checked.mismatch.is_none()), (3, true));
    let report = Census::new("k_lifebenchCup", 1..=1).run(&Control::new()).unwrap();
    assert_eq!((report.checked, report.object_count()), (1, 6));
}
