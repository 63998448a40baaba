//! Short ways to read, write, step and measure.

use lifebench::{
    Area, Backend, Cells, Loaded, MemoryLimit, Options, Pattern, ReadOptions, Universe,
};

pub fn cells_of(cells: &dyn Cells) -> Pattern {
    cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap()
}

pub fn stepped(universe: &Universe, generations: u64) -> Pattern {
    let backend: Backend = "sparse-count".parse().unwrap();
    let mut stepper = backend.build(universe, &Options::default()).unwrap();
    stepper.step(generations).unwrap();
    cells_of(&*stepper)
}

/// Population, width and height, as the tables of expected values spell them.
pub fn figures(cells: &dyn Cells) -> [String; 3] {
    let summary = cells.summary().unwrap();
    let [width, height, _] = summary.bounds.map(|bounds| bounds.size()).unwrap_or_default();
    [summary.population, width, height].map(|count| count.to_string())
}

/// The rows of a tab-separated table, without its heading.
pub fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

pub fn loaded(source: impl AsRef<std::ffi::OsStr>) -> Loaded {
    lifebench::load(source, &ReadOptions::default()).unwrap()
}
