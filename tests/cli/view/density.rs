//! Each backend's density, against a count of its cells one by one.

use lifebench::render::{Film, FilmOptions, PictureFormat};
use lifebench::{
    Area, Backend, Cells, Density, MemoryLimit, Options, Pattern, ReadOptions, Stepper, Universe,
};
use rstest::rstest;

fn load(pattern: &str, rule: &str) -> Universe {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse().unwrap());
    lifebench::load(pattern, &options).unwrap().universe
}

fn counted(cells: &dyn Cells, like: &Density) -> Vec<f64> {
    let (area, [width, height, depth]) = (like.area(), like.size());
    let mut counts = vec![0.0; width * height * depth];
    let all = cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
    for cell in all.iter().filter(|&cell| area.contains(cell)) {
        let [cell, min] = [cell, area.min()].map(|at| at.to_array().map(|at| at >> like.scale()));
        let [x, y, z] = [0, 1, 2].map(|axis| (cell[axis] - min[axis]) as usize);
        counts[(z * height + y) * width + x] += 1.0;
    }
    counts
}

fn build(backend: &str, universe: &Universe) -> Box<dyn Stepper> {
    backend.parse::<Backend>().unwrap().build(universe, &Options::default()).unwrap()
}

#[rstest]
#[case("soup:300x270", "B3/S23")]
#[case("soup:300x270", "B3/S23:T301,275")]
#[case("soup:40x40", "B3/S23:K900*,900")]
#[case("soup:20000x3", "B3/S23:T20000,3")]
#[case("soup:70x20x5", "3D4,5/5")]
fn small_universes_are_counted_exactly(#[case] pattern: &str, #[case] rule: &str) {
    let universe = load(pattern, rule);
    let areas = [Area::new([-200, -200, -3], [200, 200, 3]), Area::new((-3, 1), (70, 35))];
    for backend in Backend::all().filter(|backend| backend.can_run(&universe.rule)) {
        let mut stepper = backend.build(&universe, &Options::default()).unwrap();
        for (area, scale) in
            areas.into_iter().flat_map(|area| [0, 1, 5, 6, 7, 11, 62].map(|s| (area, s)))
        {
            stepper.step(1).unwrap();
            let density = stepper.density(area, scale).unwrap();
            assert_eq!(density.area().intersection(area), Some(area));
            assert!(density.is_exact(), "{backend} {area:?} {scale}");
            assert!(density.counts() == counted(&*stepper, &density), "{backend} {area:?} {scale}");
        }
        let window = stepper.snapshot(areas[1], MemoryLimit::default()).unwrap();
        let all = stepper.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
        assert!(window.iter().eq(all.iter().filter(|&cell| areas[1].contains(cell))), "{backend}");
        assert_eq!(stepper.population().unwrap(), all.len(), "{backend}");
    }
}

/// Each way of sampling, over a box of this size from the soup's first corner.
#[rstest]
#[case::rows_of_tiles("tiles", "soup:3072x3072", "B3/S23", [3072, 3072, 1], 8)]
#[case::rows_of_bands("tiles", "soup:3072x3072", "B3/S23:T3100,3101", [3072, 3072, 1], 8)]
#[case::cells_of_bands("tiles", "soup:8650752x2", "B3/S23:T8650752,2", [8650752, 2, 1], 17)]
#[case::rows_of_bricks("tiles", "soup:192x192x256", "3D4,5/5", [192, 192, 256], 5)]
#[case::bricks_by_place("tiles", "soup:5120x5120x1", "3D4,5/5", [5120, 5120, 1], 10)]
#[case::bricks_by_number("tiles", "soup:5120x5120x1", "3D4,5/5", [5120; 3], 10)]
#[cfg_attr(feature = "gpu", case::gpu("gpu", "soup:2048x2048", "B3/S23:T2051,2051", [2048, 2048, 1], 8))]
fn a_sample_is_near_the_truth(
    #[case] backend: &str,
    #[case] pattern: &str,
    #[case] rule: &str,
    #[case] size: [i64; 3],
    #[case] scale: u32,
) {
    let universe = load(pattern, rule);
    let hull = universe.cells.outline().unwrap().hull.unwrap();
    let area = Area::new(hull.min(), [0, 1, 2].map(|i| hull.min().to_array()[i] + size[i] - 1));
    let sampled = build(backend, &universe).density(area, scale).unwrap();
    let exact = Density::count(&*universe.cells, area, scale).unwrap();
    assert!(!sampled.is_exact() && exact.is_exact());
    for (sampled, exact) in sampled.counts().iter().zip(exact.counts()) {
        assert!((sampled - exact).abs() <= 0.2 * exact, "{sampled} for {exact}");
    }
}

#[rstest]
#[case("dense", "soup:3072x3072")]
#[case("sparse-count", "soup:768x768")]
#[case("sparse-set", "soup:896x896")]
fn a_classic_backend_counts_every_cell(#[case] backend: &str, #[case] pattern: &str) {
    let universe = load(pattern, "B3/S23");
    let area = universe.cells.outline().unwrap().hull.unwrap();
    let density = build(backend, &universe).density(area, 8).unwrap();
    assert!(density.is_exact());
    assert!(density.counts() == Density::count(&*universe.cells, area, 8).unwrap().counts());
}

/// Cells that lie far apart, around a soup that is too large to be counted in full or around none.
#[rstest]
#[case("tiles", "soup:2560x2560")]
#[case("dense", "soup:1x1")]
#[case("changes", "soup:1x1")]
fn lone_cells_are_not_lost(#[case] backend: &str, #[case] soup: &str) {
    let start = load(soup, "B3/S23");
    let mut cells: Pattern =
        start.cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
    cells.extend((-12..12).flat_map(|at| [(151 * at, -2000 - at), (3000 + at, 151 * at)]));
    let area = cells.bounds().unwrap();
    let seen = |density: Density| Vec::from_iter(density.counts().iter().map(|&count| count > 0.0));
    let expected = seen(cells.density(area, 7).unwrap());
    let stepper = build(backend, &Universe::new(cells, start.rule));
    assert!(seen(stepper.density(area, 7).unwrap()) == expected);
}

#[test]
fn a_picture_is_never_sampled() {
    let universe = load("soup:3072x3072", "B3/S23:T3072,3072");
    let tiles = build("tiles", &universe);
    let [of_tiles, of_soup] = [&*tiles as &dyn Cells, &*universe.cells].map(|cells| {
        let (mut options, mut png) = (FilmOptions::default(), Vec::new());
        options.size = [64; 2];
        let mut film = Film::new(options).unwrap();
        film.add_cells(cells, &universe.rule).unwrap();
        film.write(PictureFormat::Png, &mut png).unwrap();
        png
    });
    assert!(of_tiles == of_soup);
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
        let [tight, plain] = [&tight, &plain].map(|stepper| stepper.density(area, 7).unwrap());
        assert_eq!(tight.counts(), plain.counts());
    }
}
