//! What the tests share.

use std::ffi::OsStr;
use std::fmt;
use std::sync::LazyLock;

use lifebench::{
    Area, Backend, Cell, Cells, MemoryLimit, Options, Pattern, ReadOptions, Rule, Simd, Soup,
    Stepper, Universe,
};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::reference::Reference;

/// A backend with one of its instruction sets and thread counts.
#[derive(Clone, Copy)]
pub struct Variant {
    backend: Backend,
    simd: Simd,
    pool: &'static ThreadPool,
}

/// Three threads divide no power of two evenly.
static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
    [1, 2, 3].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
});

/// The backends of the registry that can run `rule`.
pub fn backends(rule: &str) -> Vec<Backend> {
    let rule: Rule = rule.parse().unwrap();
    Backend::all().filter(|&backend| is_chosen(backend) && backend.can_run(&rule)).collect()
}

/// With `LIFEBENCH_TEST_BACKEND=gpu`, the tests cover that backend alone. CI uses this to avoid
/// testing the others again in its build with the feature.
fn is_chosen(backend: Backend) -> bool {
    static ONLY: LazyLock<Option<Backend>> = LazyLock::new(|| {
        std::env::var("LIFEBENCH_TEST_BACKEND").ok().map(|it| it.parse().unwrap())
    });
    ONLY.is_none_or(|only| only == backend)
}

/// Each backend that can run `rule`, with every instruction set and thread count that can affect
/// it.
pub fn variants(rule: &str) -> Vec<Variant> {
    let mut all = Vec::new();
    for backend in backends(rule) {
        if backend == Backend::default() {
            // `auto` only chooses among the other backends, so one variant of it is enough.
            all.push(Variant { backend, simd: Simd::default(), pool: &POOLS[1] });
            continue;
        }
        let pools = if backend.uses_threads() { &POOLS[..] } else { &POOLS[..1] };
        for simd in Simd::available().filter(|&simd| backend.uses_simd() || simd == Simd::Scalar) {
            all.extend(pools.iter().map(|pool| Variant { backend, simd, pool }));
        }
    }
    all
}

impl Variant {
    /// Steps by each number of generations in `calls`, and returns the cells after each call.
    pub fn run(&self, universe: &Universe, calls: &[u64]) -> Vec<Pattern> {
        self.pool.install(|| {
            let options = Options::default().with_simd(self.simd);
            let mut stepper = self.backend.build(universe, &options).unwrap();
            let step = |&generations: &u64| {
                stepper.step(generations).unwrap();
                let cells = cells_of(&*stepper);
                assert_eq!(stepper.summary().unwrap(), cells.summary().unwrap(), "{self}");
                assert_eq!(stepper.population().unwrap(), cells.len(), "{self}");
                cells
            };
            calls.iter().map(step).collect()
        })
    }

    /// The cells after `generations`.
    pub fn after(&self, universe: &Universe, generations: u64) -> Pattern {
        self.run(universe, &[generations]).remove(0)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.pool.current_num_threads();
        write!(f, "{} ({}, {threads} threads)", self.backend, self.simd)
    }
}

/// Compares every variant with the reference after each call. `calls` gives their numbers of
/// generations.
pub fn assert_all_match_reference(rule: &str, start: &Pattern, generation: u64, calls: &[u64]) {
    if backends(rule).is_empty() {
        return;
    }
    let mut reference = Reference::new(rule, start, generation);
    let step = |&generations: &u64| {
        reference.step(generations);
        reference.pattern()
    };
    let expected: Vec<Pattern> = calls.iter().map(step).collect();
    let universe = universe(rule, start.clone()).at_generation(generation.into());
    for variant in variants(rule) {
        for (index, actual) in variant.run(&universe, calls).iter().enumerate() {
            let case = format!("{variant} under {rule} after {:?}", &calls[..=index]);
            assert_same_cells(actual, &expected[index], &case);
        }
    }
}

/// Like `assert_eq!`, but shows the difference and not two long lists.
#[track_caller]
pub fn assert_same_cells(actual: &Pattern, expected: &Pattern, case: &str) {
    let without = |all: &Pattern, those: &Pattern| -> Vec<String> {
        let rest = all.iter().filter(|&cell| !those.contains(cell));
        rest.take(10).map(|cell| cell.to_string()).collect()
    };
    assert!(
        actual == expected,
        "{case}: {} cells for {}; extra {:?}, missing {:?}",
        actual.len(),
        expected.len(),
        without(actual, expected),
        without(expected, actual)
    );
}

pub fn universe(rule: &str, cells: impl Cells + 'static) -> Universe {
    Universe::new(cells, rule.parse().unwrap())
}

pub fn build(backend: Backend, universe: &Universe) -> Box<dyn Stepper> {
    backend.build(universe, &Options::default()).unwrap()
}

pub fn cells_of(cells: &dyn Cells) -> Pattern {
    cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap()
}

pub fn soup(area: Area, density: f64, seed: u64) -> Pattern {
    cells_of(&Soup::new(area, density, seed).unwrap())
}

/// Patches of soup, `radius` cells each way, on the middle and the corners of the rule's grid.
/// Along an infinite axis they lie across the origin.
pub fn patches(rule: &str, radius: i64, seed: u64) -> Pattern {
    let grid = rule.parse::<Rule>().unwrap().topology().area();
    let ends = |low: i64, high: i64| if low == i64::MIN { [0, 0] } else { [low, high] };
    let (min, max) = (grid.min(), grid.max());
    let (xs, ys, zs) = (ends(min.x, max.x), ends(min.y, max.y), ends(min.z, max.z));
    let mut centres: Vec<_> =
        (0..8).map(|bits| Cell::new_3d(xs[bits & 1], ys[bits >> 1 & 1], zs[bits >> 2])).collect();
    centres.push(Cell::default());
    centres.sort();
    centres.dedup();
    let mut cells = Pattern::new();
    for (seed, centre) in (16 * seed..).zip(centres) {
        let corner = |by: i64| centre.to_array().map(|at| at + by);
        let patch = Area::new(corner(-radius), corner(radius)).intersection(grid).unwrap();
        cells.extend(soup(patch, 0.35, seed).iter());
    }
    cells
}

/// The same shape, with its top-left corner at (0, 0).
pub fn at_origin(cells: &Pattern) -> Pattern {
    let corner = cells.bounds().map(Area::min).unwrap_or_default();
    cells.iter().map(|cell| (cell.x - corner.x, cell.y - corner.y)).collect()
}

/// A file or a built-in pattern, under its own rule or another.
pub fn loaded(source: impl AsRef<OsStr>, rule: Option<&str>) -> Universe {
    let mut options = ReadOptions::default();
    options.rule = rule.map(|rule| rule.parse().unwrap());
    lifebench::load(source, &options).unwrap().universe
}

pub fn drawn(rows: &[&str], origin: (i64, i64)) -> Pattern {
    Pattern::from_rows(rows, origin, 'O').unwrap()
}

/// A glider that moves by (1, 1) every four generations.
pub fn glider(origin: (i64, i64)) -> Pattern {
    drawn(&[".O.", "..O", "OOO"], origin)
}

pub fn r_pentomino() -> Pattern {
    drawn(&[".OO", "OO.", ".O."], (0, 0))
}
