//! Short ways to read, write, step and measure.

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

/// A small file in each format.
pub const SAMPLES: [&str; 11] = [
    "#N glider\n#CXRLE Pos=-1,-1 Gen=40\nx = 3, y = 3, rule = B36/S23\nbo$2\nbo$3o!\n",
    "!Name: glider\n.O.\n\n..O\nOOO\n",
    "#Life 1.05\n#R 23/36\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "[M2]\n#R B36/S23\n#G 7\n.*$..*$***$\n4 0 0 0 1\n5 2 0 0 2\n",
    "3D version=1 size=30 pos=14,14,14 gen=3\nx=2 y=2 z=2 rule=3D4,5/5\n2o$2o/o$bo!\n",
    "xp15_4r4z4r4\n",
    "# rule=3D2,3/3 gen=5 coords=xyz\n0 0 0\n1 -2 3\n",
    "# rule=B2/S2H gen=0 coords=cube\n2 1 1\n1 2 1\n1 3 0\n",
    "# rule=B2/S2H gen=0 coords=axial\n2 1\n1 2\n",
    "; cells\n(alive ((S Z)\n (P Z) Z))\n(alive (2 -2 0))\n",
];
