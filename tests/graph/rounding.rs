//! Weights with too many digits for 64 bits, against Bellman-Ford on exact 128-bit integers.

use std::fmt::Write;

use lifebench::graph::Vertex;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{graph_of, parse, sssp};

const VERTICES: usize = 5;
/// The exact weights count units of 10^-PLACES.
const PLACES: u32 = 24;

/// The distances from vertex 0, or `None` if it reaches a negative cycle.
fn exact_distances(arcs: &[(usize, usize, i128)]) -> Option<[Option<i128>; VERTICES]> {
    let mut distances = [None; VERTICES];
    distances[0] = Some(0);
    for _ in 0..=VERTICES {
        let before = distances;
        for &(tail, head, weight) in arcs {
            let through = distances[tail].map(|distance| distance + weight);
            distances[head] = distances[head].into_iter().chain(through).min();
        }
        if distances == before {
            return Some(distances);
        }
    }
    None
}

/// A decimal number in the units of the exact weights.
fn units(decimal: &str) -> i128 {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    format!("{whole}{fraction:0<width$}", width = PLACES as usize).parse().unwrap()
}

/// Each arc falls by the difference of two large heights, so that every cycle adds up to only its
/// tiny parts, which the rounding loses.
fn graphs() -> impl Strategy<Value = Vec<(usize, usize, i128)>> {
    let heights = prop::array::uniform5(0..10i128.pow(PLACES + 9));
    let arcs = prop::collection::vec((0..VERTICES, 0..VERTICES, -3..9i128, 0..14u32), 3..10);
    (heights, arcs).prop_map(|(heights, arcs)| {
        let chain = (1..VERTICES).map(|head| (head - 1, head, 0, 0));
        let weighed =
            chain.chain(arcs).map(|(tail, head, tiny, power): (usize, usize, i128, u32)| {
                (tail, head, heights[tail] - heights[head] + tiny * 10i128.pow(power))
            });
        weighed.collect()
    })
}

#[test]
fn rounding_hides_no_cycle_and_keeps_its_bound() {
    let config =
        Config { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() };
    let (hidden, settled) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let check = |arcs: Vec<(usize, usize, i128)>| {
        let mut file = String::new();
        for (tail, head, weight) in &arcs {
            writeln!(file, "{tail} {head} {weight}e-{PLACES}").unwrap();
        }
        let loaded = parse(file).unwrap();
        let (rounding, expected) = (loaded.rounding.as_ref().unwrap(), exact_distances(&arcs));
        let Ok(found) = sssp(graph_of(&loaded), &[0]) else {
            prop_assert_eq!(expected, None);
            return Ok(());
        };
        let cycle = rounding.hidden_cycle(&[0], &found).unwrap();
        prop_assert_eq!(cycle.is_some(), expected.is_none());
        prop_assert_eq!(loaded.check_rounding(&[0]).is_err(), expected.is_none());
        let count = if expected.is_none() { &hidden } else { &settled };
        count.set(count.get() + 1);
        for (vertex, exact) in expected.into_iter().flatten().enumerate() {
            let rounded = loaded.scale.format(found.distance(vertex as Vertex).unwrap());
            let error = units(&rounded) - exact.unwrap();
            prop_assert!((0..units(&rounding.max_error())).contains(&error));
        }
        Ok(())
    };
    TestRunner::new(config).run(&graphs(), check).unwrap();
    assert!(hidden.get() > 30 && settled.get() > 30, "{hidden:?}, {settled:?}");
}
