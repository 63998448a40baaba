//! Each 2D layout against `dense`, whether or not it would be chosen, and the moves between them.

use rstest::rstest;

use super::bands::Bands;
use super::columns::{Columns, Shape};
use super::*;
use crate::backends::dense;
use crate::{Area, Pattern, Simd, Soup, Summary, thread_pool};

/// A table without any symmetry, and with birth on 0.
const MAP: &str =
    "MAPl7ZOWtQ2bKk5VqSZcpeIRVKYp1Gkw5ChSYtmMeKbkNQkk1KJvEiiEYoRlNAjRI8pE0GIxFCCoQhEmSIVkQQIQA";

fn soup_in(rule: &str, area: Option<Area>) -> Universe {
    let rule: Rule = rule.parse().unwrap();
    Universe::new(Soup::new(area.unwrap_or(rule.topology().area()), 0.35, 3).unwrap(), rule)
}

fn tiles(start: &Universe) -> Tiles {
    Tiles::new(&*start.cells, &start.rule, &start.generation, &Options::default()).unwrap()
}

/// The summary after each call, and the population in every generation.
fn reference(start: &Universe, calls: &[u64]) -> (Vec<Summary>, Vec<u64>) {
    let mut dense = (dense::BACKEND.build)(start, &Options::default()).unwrap();
    let mut populations = Vec::new();
    let summaries = Vec::from_iter(calls.iter().map(|&generations| {
        for _ in 0..generations {
            dense.step(1).unwrap();
            populations.push(dense.population().unwrap().low_bits());
        }
        dense.summary().unwrap()
    }));
    (summaries, populations)
}

fn every_layout(start: &Universe, simd: Simd) -> Vec<(&'static str, Box<dyn Layout>)> {
    let (cells, grid, memory) = (&*start.cells, start.rule.topology(), MemoryLimit::default());
    let rule = CompiledRule::new(&start.rule.phases(&start.generation), simd);
    let columns = |is_transposed| {
        Columns::new(cells, Shape::new(grid, is_transposed, simd.lanes()), &rule, memory).unwrap()
    };
    let mut layouts: Vec<(_, Box<dyn Layout>)> = vec![
        ("plane", Box::new(Plane::new(cells, grid, &rule, memory).unwrap())),
        ("columns", Box::new(columns(false))),
        ("transposed columns", Box::new(columns(true))),
        ("columns in shares", Box::new(columns(false).in_shares(3, false))),
        ("columns in place", Box::new(columns(true).in_shares(2, true))),
    ];
    if Bands::can_hold(grid) {
        layouts.push(("bands", Box::new(Bands::new(cells, grid, &rule, memory).unwrap())));
    }
    layouts
}

/// Every second call counts the populations too.
fn assert_every_layout_matches(start: &Universe, calls: &[u64]) {
    let (summaries, populations) = reference(start, calls);
    for simd in Simd::available() {
        for (name, mut layout) in every_layout(start, simd) {
            let mut age = 0;
            for (index, (&call, expected)) in calls.iter().zip(&summaries).enumerate() {
                let case = format!("{name} with {simd} under {} in call {index}", start.rule);
                let (mut left, mut counted) = (call, Vec::new());
                while left > 0 {
                    left -= match index % 2 {
                        0 => layout.stride(left).unwrap(),
                        _ => layout.stride_counting(left, &mut counted).unwrap(),
                    };
                }
                assert_eq!(layout.summary().unwrap(), *expected, "{case}");
                assert_eq!(layout.population().unwrap(), expected.population, "{case}");
                assert_eq!(counted, populations[age..][..index % 2 * call as usize], "{case}");
                age += call as usize;
            }
        }
    }
}

/// The sides lie around the sizes of a halo, a tile, a word and a register.
#[rstest]
fn full_grids(
    #[values("B3/S23", "B1357/S02468", "B2/S34H", "B2e3-cnq4e/S23-a4iyz5n", MAP)] rule: &str,
    #[values((1, 1), (2, 7), (3, 130), (57, 59), (60, 64), (65, 56), (113, 9), (128, 117), (531, 190))]
    size: (i64, i64),
) {
    let (w, h) = size;
    let grids =
        format!("P{w},{h} T{w},{h} T{w}-7,{h} T{w},{h}+61 K{w}*+1,{h} K{w},{h}* C{w},{h} S{h}");
    for grid in grids.split(' ') {
        assert_every_layout_matches(&soup_in(&format!("{rule}:{grid}"), None), &[1, 9, 8, 3]);
    }
}

/// Ash and gliders meet the edges, so that tiles there fall asleep and are woken from the far side.
#[rstest]
fn settling_grids(
    #[values("B3/S23", "B36/S23", "B2/S34H")] rule: &str,
    #[values(
        "P170,115",
        "T170,115",
        "T170+33,115",
        "K170*,115",
        "K115,170*+1",
        "C170,115",
        "S171"
    )]
    grid: &str,
) {
    let mut start = soup_in(&format!("{rule}:{grid}"), None);
    let (grid, mut cells) = (start.rule.topology().area(), Pattern::new());
    for corner in [grid.min(), grid.max(), (grid.min().x, 0).into(), (9, grid.max().y).into()] {
        let patch = Area::from(corner).padded((12, 12).into()).intersection(grid).unwrap();
        cells.extend(start.cells.snapshot(patch, MemoryLimit::default()).unwrap().iter());
    }
    start.cells = std::sync::Arc::new(cells);
    assert_every_layout_matches(&start, &[400, 200, 1, 1, 300, 6, 100]);
}

/// The time that `tiles` estimates for `generations` more, for each generation. The grid must not
/// move meanwhile.
fn pace(tiles: &mut Tiles, generations: u64) -> f64 {
    let before = tiles.layout.work();
    tiles.step(generations).unwrap();
    assert!(tiles.layout.work() >= before);
    (tiles.layout.work() - before) / generations as f64
}

#[rstest]
fn a_grid_that_settles_comes_to_cost_little(#[values("T", "P", "C")] kind: &str) {
    let mut start = soup_in(&format!("B3/S23:{kind}700,700"), None);
    start.cells = std::sync::Arc::new(Soup::new(start.rule.topology().area(), 0.85, 1).unwrap());
    let mut tiles = tiles(&start);
    let at_first = pace(&mut tiles, 4);
    tiles.step(1596).unwrap();
    assert!(pace(&mut tiles, 400) < at_first / 2.0);
    assert_eq!(tiles.summary().unwrap(), reference(&start, &[2000]).0[0]);
}

/// Under this rule a patch fills the grid with chaos, and the rule alternates in the second case.
#[rstest]
fn a_grid_that_fills_becomes_dense(
    #[values("B2/S", "B03/S23")] rule: &str,
    #[values("T600,500", "K600*,500")] grid: &str,
) {
    let start = soup_in(&format!("{rule}:{grid}"), Some(Area::new((0, 0), (9, 9))));
    let mut tiles = tiles(&start);
    let is_on_plane = |tiles: &Tiles| tiles.choice.as_ref().unwrap().horizon() == u64::MAX;
    assert!(is_on_plane(&tiles));
    (0..201).for_each(|_| tiles.step(7).unwrap());
    assert!(!is_on_plane(&tiles));
    assert_eq!(tiles.summary().unwrap(), reference(&start, &[1407]).0[0]);
}

#[test]
fn only_the_tiles_of_an_oscillator_stay_awake() {
    let rule: Rule = "B3/S23:P100000,100000".parse().unwrap();
    let blocks =
        Area::new((0, 0), (59, 59)).cells().map(|it| (100 * it.x - 50_000, 100 * it.y - 50_000));
    let blocks = blocks.flat_map(|(x, y)| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]);
    // A row of ten cells becomes a pentadecathlon.
    let pentadecathlon = Pattern::from_iter((0..10).map(|x| (x, 0)));
    let with_blocks = Pattern::from_iter(pentadecathlon.iter().chain(blocks.map(Into::into)));
    let [alone, among_blocks] = [pentadecathlon, with_blocks].map(|cells| {
        let mut tiles = tiles(&Universe::new(cells, rule.clone()));
        tiles.step(60).unwrap();
        pace(&mut tiles, 600).round()
    });
    assert_eq!(alone, among_blocks);
}

#[rstest]
#[case::pulsar("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "B3/S23:T300,300", 3)]
#[case::pentadecathlon("xp15_4r4z4r4", "B3/S23:P20,20", 15)]
#[case("glider", "B3/S23:T64,32", 256)]
fn a_grid_that_repeats_takes_any_number_of_generations(
    #[case] name: &str,
    #[case] rule: &str,
    #[case] period: u64,
) {
    let options = crate::ReadOptions { rule: Some(rule.parse().unwrap()), ..Default::default() };
    let start = crate::load(name, &options).unwrap().universe;
    let (mut tiles, generations) = (tiles(&start), 1_000_000_000_000_007);
    tiles.step(generations).unwrap();
    assert_eq!(tiles.summary().unwrap(), reference(&start, &[generations % period]).0[0]);
}

/// Finds each size at which the dense layout or its number of threads changes, and runs the grids
/// on both sides. They are too large for `dense`, so the plane is the reference.
#[rstest]
fn both_sides_of_each_change_of_layout(#[values("B3/S23:T", "B36/S23:C")] rule: &str) {
    thread_pool(3).unwrap().install(|| {
        let start = |side: i64| soup_in(&format!("{rule}{},{side}", 2 * side), None);
        let compiled = CompiledRule::new(&start(1).rule.phases(&Count::ZERO), Simd::default());
        let memory = MemoryLimit::default();
        let kind =
            |side| choice::Dense::best(start(side).rule.topology(), &compiled, memory).describe();
        let mut seen = vec![kind(1)];
        for side in 2..6000 {
            if seen.contains(&kind(side)) {
                continue;
            }
            seen.push(kind(side));
            for start in [start(side - 1), start(side)] {
                let mut plane =
                    Plane::new(&*start.cells, start.rule.topology(), &compiled, memory).unwrap();
                let mut tiles = tiles(&start);
                tiles.step(plane.stride(4).unwrap()).unwrap();
                assert_eq!(tiles.summary().unwrap(), plane.summary().unwrap(), "{}", start.rule);
            }
        }
        assert!(seen.len() >= 3, "{seen:?}");
    });
}
