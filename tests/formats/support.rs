//! Helpers that read, write, step and measure patterns.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use lifebench::{
    Area, Backend, Cells, Error, Format, Loaded, MemoryLimit, Options, Pattern, ReadOptions, Rule,
    Universe, WriteOptions,
};
use proptest::test_runner::{Config, RngSeed};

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

pub fn parsed(file: impl AsRef<[u8]>) -> Loaded {
    lifebench::read(file.as_ref(), &ReadOptions::default()).unwrap()
}

pub fn cells_in(file: impl AsRef<[u8]>) -> Pattern {
    cells_of(&*parsed(file).universe.cells)
}

pub fn refusal(file: impl AsRef<[u8]>) -> Error {
    lifebench::read(file.as_ref(), &ReadOptions::default()).unwrap_err()
}

pub fn rule(spelling: &str) -> Rule {
    spelling.parse().unwrap()
}

pub fn under(spelling: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.rule = Some(rule(spelling));
    options
}

pub fn written(universe: &Universe, format: Format) -> String {
    let mut file = Vec::new();
    lifebench::write(universe, format, &WriteOptions::default(), &mut file).unwrap();
    String::from_utf8(file).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Property tests try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2293), failure_persistence: None, ..Config::default() }
}
