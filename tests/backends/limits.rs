//! Work that cannot be done ends in an error, with the cells left on a whole generation.

use lifebench::{
    Area, Backend, Error, ErrorKind, Hint, MemoryLimit, Options, Pattern, Simd, Soup, Universe,
};
use rstest::rstest;

use crate::reference::Reference;
use crate::support::{assert_same_cells, at_origin, backends, build, cells_of, glider, universe};

fn within(bytes: u64) -> Options {
    Options::default().with_memory(MemoryLimit::new(bytes))
}

/// A quadtree has no last coordinate and holds a regular pattern of any size, so it meets neither
/// limit.
fn backends_without_quadtrees(rule: &str) -> impl Iterator<Item = Backend> {
    backends(rule).into_iter().filter(|backend| !backend.holds_quadtrees())
}

fn refusal(backend: Backend, start: &Universe, options: &Options) -> Error {
    backend.build(start, options).err().unwrap_or_else(|| panic!("{backend} took {start:?}"))
}

#[rstest]
#[case("B3/S23", Area::new((0, 0), (1 << 30, 1 << 30)))]
#[case("B3/S23:T2000000,2000000", Area::new((-1_000_000, -1_000_000), (999_999, 999_999)))]
#[case("3D4,5/5", Area::new((0, 0, 0), (1 << 50, 1 << 50, 1 << 50)))]
fn a_soup_that_cannot_fit_is_refused_before_it_is_made(#[case] rule: &str, #[case] area: Area) {
    let start = universe(rule, Soup::new(area, 0.5, 0).unwrap());
    for backend in backends(rule) {
        let error = refusal(backend, &start, &within(1 << 30));
        assert_eq!(error.kind(), ErrorKind::Limit, "{backend}");
        assert_eq!(error.hint(), Some(Hint::RaiseMemoryLimit), "{backend}: {error}");
    }
}

#[test]
fn growth_stops_at_the_memory_limit_on_a_whole_generation() {
    // One cell grows into a solid square.
    let start = universe("B12345678/S012345678", Pattern::from_iter([(0, 0)]));
    for backend in backends_without_quadtrees("B3/S23") {
        let mut stepper = backend.build(&start, &within(1 << 20)).unwrap();
        let error = stepper.step(100_000).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{backend}");
        let cells = cells_of(&*stepper);
        let radius = cells.bounds().unwrap().max().x;
        assert!(radius > 10, "{backend} stopped at generation {radius}");
        assert_eq!(cells.bounds(), Some(Area::new((-radius, -radius), (radius, radius))));
        assert_eq!(cells.len(), (2 * radius + 1).pow(2) as u64, "{backend}");
    }
}

#[test]
fn distance_costs_memory_only_where_every_cell_is_held() {
    const FAR: i64 = 1_000_000_000_000;
    let pair = |at: i64| [glider((at, at)), glider((FAR + at, at - FAR))];
    let joined = |pair: [Pattern; 2]| pair.iter().flat_map(Pattern::iter).collect::<Pattern>();
    for backend in backends("B3/S23") {
        let built = backend.build(&universe("B3/S23", joined(pair(0))), &within(10 << 20));
        if backend.holds_every_cell() {
            assert_eq!(built.err().unwrap().kind(), ErrorKind::Limit);
        } else {
            let mut stepper = built.unwrap();
            stepper.step(400).unwrap();
            assert_same_cells(&cells_of(&*stepper), &joined(pair(100)), backend.name());
        }
    }
}

#[rstest]
fn a_small_pattern_on_a_vast_grid_is_cheap(#[values('P', 'T')] kind: char) {
    let rule = format!("B3/S23:{kind}1000000000000,1000000000000");
    let start = universe(&rule, glider((0, 0)));
    // A device holds the whole grid.
    for backend in backends(&rule).into_iter().filter(|backend| !backend.uses_device()) {
        let mut stepper = backend.build(&start, &within(10 << 20)).unwrap();
        stepper.step(400).unwrap();
        assert_same_cells(&cells_of(&*stepper), &glider((100, 100)), backend.name());
    }
}

#[rstest]
fn a_glider_stops_before_its_coordinates_wrap(
    #[values(1, -1)] direction: i64,
    #[values((i64::MAX - 5000, 0), (0, i64::MAX - 5000))] origin: (i64, i64),
) {
    let flip = |cells: &Pattern| -> Pattern {
        cells.iter().map(|cell| (cell.x * direction, cell.y * direction)).collect()
    };
    let mut reference = Reference::new("B3/S23", &glider((0, 0)), 0);
    let phases = [(); 4].map(|()| {
        reference.step(1);
        at_origin(&reference.pattern())
    });
    for backend in backends_without_quadtrees("B3/S23") {
        let mut stepper = build(backend, &universe("B3/S23", flip(&glider(origin))));
        let error = stepper.step(100_000).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{backend}");
        assert!(error.to_string().contains("coordinates"), "{backend}: {error}");
        let cells = cells_of(&*stepper);
        let end = cells.bounds().unwrap().min();
        assert!([end.x, end.y].iter().any(|at| at.abs_diff(i64::MAX * direction) < 1000));
        let shape = at_origin(&flip(&at_origin(&cells)));
        assert!(phases.contains(&shape), "{backend} left {cells:?}");
    }
}

#[rstest]
#[case("B1/S", [i64::MAX, 0, 0])]
#[case("B1/S", [0, i64::MIN, 0])]
#[case("B1/S:T0,10", [i64::MIN, 0, 0])]
#[case("3D/1", [0, 0, i64::MAX])]
#[case("3D/1", [0, 0, i64::MIN])]
fn a_cell_on_the_last_coordinate_cannot_grow(#[case] rule: &str, #[case] cell: [i64; 3]) {
    let start = universe(rule, Pattern::from_iter([cell]));
    for backend in backends_without_quadtrees(rule) {
        let stepped = backend.build(&start, &Options::default()).and_then(|mut it| it.step(1));
        assert_eq!(stepped.unwrap_err().kind(), ErrorKind::Limit, "{backend}");
    }
}

#[rstest]
#[case("B3/S23:T10,10", [5, 0, 0])]
#[case("B3/S23", [0, 0, 1])]
fn cells_outside_the_grid_are_refused(#[case] rule: &str, #[case] cell: [i64; 3]) {
    let start = universe(rule, Pattern::from_iter([cell]));
    for backend in Backend::all() {
        let error = refusal(backend, &start, &Options::default());
        assert_eq!(error.kind(), ErrorKind::Invalid, "{backend}");
    }
}

#[test]
fn an_instruction_set_that_the_processor_lacks_is_refused() {
    let absent = *Simd::ALL.iter().find(|simd| !simd.is_available()).unwrap();
    let (start, options) =
        (universe("B3/S23", glider((0, 0))), Options::default().with_simd(absent));
    for backend in Backend::all() {
        let error = refusal(backend, &start, &options);
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{backend}");
    }
}

/// The first case needs over half of its limit. The second must move from tiles to bands while
/// there is still memory for both.
#[rstest]
#[case("B3/S23", 1023, 1_700_000, 20)]
#[case("B2/S:T4096,4096", 8, 2_900_000, 1500)]
fn tiles_does_what_fits(
    #[case] rule: &str,
    #[case] radius: i64,
    #[case] bytes: u64,
    #[case] generations: u64,
) {
    let area = Area::new((-radius, -radius), (radius, radius));
    let start = universe(rule, Soup::new(area, 0.5, 0).unwrap());
    lifebench::thread_pool(2).unwrap().install(|| {
        let [tight, loose] = [within(bytes), Options::default()].map(|options| {
            let mut stepper = "tiles".parse::<Backend>().unwrap().build(&start, &options).unwrap();
            stepper.step(generations).unwrap();
            stepper.summary().unwrap()
        });
        assert_eq!(tight, loose);
    });
}
