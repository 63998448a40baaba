//! Graphs for a program that searches them. As [for Life](super::life_recipes), a seed picks a
//! recipe by its remainder.

use std::ops::RangeInclusive;

use crate::common::random::{Rng, mix};
use crate::engine::graph_program::{GraphCase, GraphClass};
use crate::engine::search::Search;
use crate::graph::Vertex;

/// Each weight fits a 32-bit integer, but a path of two arcs need not.
const HEAVIEST: u64 = 2_000_000_000;

#[derive(Clone, Copy)]
enum Shape {
    /// This many arcs for each vertex, between any two. Some are loops or are repeated.
    Random(i64),
    /// One path through all vertices.
    Path,
    /// A path with arcs that skip ahead, so that most vertices are first reached by a longer way.
    Ladder,
    /// An arc from the source to each vertex, and as many others.
    Star,
    /// A square mesh, in which many paths are equally short.
    Mesh,
    /// Two parts, with arcs only from the part without the source to the other.
    Islands,
}

/// The shapes, with their numbers of vertices. The step from one size to the next is small, so that
/// a slow program shows itself as slow.
const RECIPES: &[(Shape, RangeInclusive<i64>)] = {
    use Shape::*;
    &[
        (Random(2), 3..=6),
        (Random(0), 1..=1),
        (Random(2), 1..=2),
        (Random(0), 2..=5),
        (Random(1), 3..=8),
        (Random(3), 2..=6),
        (Random(4), 4..=12),
        (Path, 2..=8),
        (Ladder, 4..=12),
        (Islands, 4..=12),
        (Star, 3..=12),
        (Random(2), 8..=30),
        (Random(3), 10..=60),
        (Random(8), 10..=40),
        (Mesh, 9..=100),
        (Ladder, 12..=60),
        (Islands, 12..=60),
        (Random(40), 30..=100),
        (Path, 257..=300),
        (Star, 257..=300),
        (Random(4), 100..=600),
        (Ladder, 100..=600),
        (Path, 1025..=1100),
        (Mesh, 1025..=3000),
        (Star, 1025..=5000),
        (Random(6), 2000..=5000),
        (Path, 4097..=5000),
        (Random(3), 10_001..=12_000),
        (Path, 16_385..=17_000),
        (Random(4), 32_769..=34_000),
        (Path, 65_537..=70_000),
    ]
};

/// A case whose arcs have not been made yet.
pub struct Plan {
    class: GraphClass,
    shape: Shape,
    vertices: i64,
    rng: Rng,
}

impl Plan {
    pub fn new(class: GraphClass, seed: u64) -> Self {
        let ((shape, vertices), mut rng) =
            (RECIPES[seed as usize % RECIPES.len()].clone(), Rng::new(mix(seed, 1)));
        let vertices = (rng.within(vertices) as u64).min(class.max_vertices.max(1)) as i64;
        Self { class, shape, vertices, rng }
    }

    pub fn work(&self) -> f64 {
        self.vertices as f64
    }

    pub fn into_case(mut self) -> GraphCase {
        let (ends, count) = (self.ends(), self.vertices as usize);
        let mut arcs = Vec::from_iter(
            ends.iter().zip(self.weights(&ends)).map(|(ends, it)| (ends[0], ends[1], it)),
        );
        // So far the source is vertex 0, and the numbers follow the paths.
        let (mut numbers, rng) = (Vec::from_iter(0..count as Vertex), &mut self.rng);
        match rng.within(0..=3) {
            0 => {}
            1 => numbers.reverse(),
            _ => shuffle(&mut numbers, rng),
        }
        if !rng.one_in(4) {
            shuffle(&mut arcs, rng);
        }
        let number = |vertex: i64| numbers[vertex as usize];
        let arcs =
            arcs.into_iter().map(|(tail, head, weight)| (number(tail), number(head), weight));
        GraphCase { vertices: count, arcs: arcs.collect(), source: number(0) }
    }

    fn ends(&mut self) -> Vec<[i64; 2]> {
        let (count, rng) = (self.vertices, &mut self.rng);
        let mut random = |arcs, tails: RangeInclusive<i64>, heads: RangeInclusive<i64>| {
            Vec::from_iter(
                (0..arcs).map(|_| [rng.within(tails.clone()), rng.within(heads.clone())]),
            )
        };
        let (all, half) = (0..=count - 1, count / 2);
        let ahead = |by| (by..count).map(move |head| [head - by, head]);
        let mut ends = match self.shape {
            Shape::Random(degree) => random(degree * count, all.clone(), all),
            Shape::Path => return ahead(1).collect(),
            Shape::Ladder => [1, 2, 5].into_iter().flat_map(ahead).collect(),
            Shape::Star => {
                (1..count).map(|head| [0, head]).chain(random(count, all.clone(), all)).collect()
            }
            Shape::Mesh => {
                let edges = ahead(1).chain(ahead(count.isqrt()));
                edges.flat_map(|[a, b]| [[a, b], [b, a]]).collect()
            }
            Shape::Islands => {
                let near = 0..=(half - 1).max(0);
                [random(count, near.clone(), near), random(count, half..=count - 1, all)].concat()
            }
        };
        ends.extend_from_within(..ends.len() / 6);
        ends
    }

    fn weights(&mut self, ends: &[[i64; 2]]) -> Vec<i64> {
        let Self { class, rng, vertices, .. } = self;
        if class.search == Search::Bfs {
            return vec![1; ends.len()];
        }
        let most = class.max_weight.min(HEAVIEST) as i64;
        let ranges = [(0, 1), (0, 3), (1, 9), (0, 99), (1, 1000), (1, most), (most / 2, most)];
        let (lightest, heaviest) = rng.pick(&ranges);
        let heaviest = heaviest.min(most);
        let is_negative = class.has_negative_arcs && !rng.one_in(3);
        // A difference of heights makes arcs negative, and leaves the weight of each cycle as it
        // is.
        let highest = if is_negative { heaviest.max(2) / 2 } else { 0 };
        let heights = Vec::from_iter((0..*vertices).map(|_| rng.within(0..=highest)));
        let weight = |&[tail, head]: &[i64; 2]| {
            let base = rng.within(lightest..=heaviest) / if is_negative { 2 } else { 1 };
            base + heights[tail as usize] - heights[head as usize]
        };
        let mut weights = Vec::from_iter(ends.iter().map(weight));
        // Finding a cycle may take a round for each vertex, so only small graphs get one.
        if class.has_negative_cycles && *vertices <= 600 && !weights.is_empty() && rng.one_in(2) {
            weights[rng.within(0..=ends.len() as i64 - 1) as usize] = -(4 * heaviest).min(most);
        }
        weights
    }
}

fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    for last in 1..items.len() {
        items.swap(last, rng.within(0..=last as i64) as usize);
    }
}
