//! Each backend's density, against a count of its cells one by one.

use lifebench::{Area, Backend, Cell, Cells, Density, MemoryLimit, Options, ReadOptions, Universe};
use rstest::rstest;

fn load(pattern: &str, rule: &str) -> Universe {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse().unwrap());
    lifebench::load(pattern, &options).unwrap().universe
}

fn counted(cells: &dyn Cells, like: &Density) -> Vec<f64> {
    let (area, [width, height]) = (like.area(), like.size());
    let mut counts = vec![0.0; width * height];
    let all = cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
    for Cell { x, y, .. } in all.iter().filter(|&cell| area.contains(cell)) {
        let [column, row] = [x.abs_diff(area.min().x), y.abs_diff(area.min().y)];
        counts[(row >> like.scale()) as usize * width + (column >> like.scale()) as usize] += 1.0;
    }
    counts
}

#[rstest]
#[case("soup:300x270", "B3/S23")]
#[case("soup:300x270", "B3/S23:T301,275")]
#[case("soup:40x40", "B3/S23:K900*,900")]
#[case("soup:70x20x5", "3D4,5/5")]
fn small_universes_are_counted_exactly(#[case] pattern: &str, #[case] rule: &str) {
    let universe = load(pattern, rule);
    let areas = [Area::new([-500, -500, -9], [500, 500, 9]), Area::new((-3, 1), (70, 65))];
    for backend in Backend::all().filter(|backend| backend.can_run(&universe.rule)) {
        let mut stepper = backend.build(&universe, &Options::default()).unwrap();
        for (area, scale) in
            areas.into_iter().flat_map(|area| [0, 1, 5, 6, 7, 11, 62].map(|s| (area, s)))
        {
            stepper.step(1).unwrap();
            let density = stepper.density(area, scale).unwrap();
            assert_eq!(density.area().intersection(area), Some(area));
            assert!(density.counts() == counted(&*stepper, &density), "{backend} {area:?} {scale}");
        }
    }
}

#[rstest]
fn a_sample_is_near_the_truth(#[values("B3/S23", "B3/S23:T4700,4600")] rule: &str) {
    let universe = load("soup:4608x4608,density=0.3", rule);
    let tiles = "tiles".parse::<Backend>().unwrap().build(&universe, &Options::default()).unwrap();
    let area = universe.cells.outline().unwrap().hull.unwrap();
    let (sampled, exact) =
        (tiles.density(area, 8).unwrap(), universe.cells.density(area, 8).unwrap());
    assert_ne!(sampled, exact);
    let error = sampled.counts().iter().zip(exact.counts()).map(|(a, b)| (a - b).abs());
    assert!(error.fold(0.0, f64::max) < 0.04 * 256.0 * 256.0);
}

/// Under B1357/S1357 a cell is eight copies of itself, 2^k apart, after 2^k generations.
#[test]
fn hashlife_counts_what_it_cannot_list() {
    let universe = load("replicator-one-cell", "B1357/S1357");
    let backend = "hashlife".parse::<Backend>().unwrap();
    let mut stepper = backend.build(&universe, &Options::default()).unwrap();
    stepper.step(0x5555_5555).unwrap();
    let everywhere = Area::new((i64::MIN, i64::MIN), (i64::MAX, i64::MAX));
    let total = |density: Density| density.counts().iter().sum::<f64>();
    assert_eq!(stepper.population().unwrap(), 1 << 48);
    assert_eq!(total(stepper.density(everywhere, 56).unwrap()), 2_f64.powi(48));
    assert!(stepper.density(everywhere, 40).is_err() && stepper.density(everywhere, 63).is_err());
}

#[test]
fn hashlife_counts_right_after_collecting_garbage() {
    let universe = load("soup:200x200", "B3/S23");
    let build = |name: &str, bytes| {
        let options = Options::default().with_memory(MemoryLimit::new(bytes));
        name.parse::<Backend>().unwrap().build(&universe, &options).unwrap()
    };
    let (mut tight, mut plain) = (build("hashlife", 1 << 20), build("tiles", 1 << 30));
    let area = Area::new((-999, -999), (999, 999));
    for _ in 0..40 {
        [&mut tight, &mut plain].into_iter().for_each(|stepper| stepper.step(32).unwrap());
        assert_eq!(tight.density(area, 7).unwrap(), plain.density(area, 7).unwrap());
    }
}
