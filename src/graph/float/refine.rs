//! Correcting the distances that a kernel has found with rounded weights.
//!
//! The true weights are first added up along the kernel's paths. Nearly always no arc then offers a
//! shorter way, and that is the end. Otherwise Dijkstra's algorithm goes on from the arcs that do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{FloatGraph, FloatOutcome, FloatPaths};
use crate::common::memory::refill;
use crate::graph::bellman_ford::cycles_among_parents;
use crate::graph::{Arcs, Distances, NO_VERTEX, Tree, Vertex, check_stop};
use crate::{Control, Result};

/// With negative arcs, a gain of less than this share is ignored. Otherwise the errors of addition
/// could make a cycle of weight 0 look negative.
const NOISE: f64 = 1.0 / (1_u64 << 44) as f64;

struct Labels<'a> {
    graph: &'a FloatGraph,
    distances: Vec<f64>,
    /// A root is its own parent.
    parents: Vec<Vertex>,
    tolerance: f64,
}

pub fn refine(
    graph: &FloatGraph,
    found: &Distances<i64>,
    control: &Control,
) -> Result<FloatOutcome> {
    let (mut labels, vertices) =
        (Labels::along_paths(graph, found)?, graph.vertex_count() as Vertex);
    let offers_a_gain =
        |&tail: &Vertex| labels.arcs(tail).any(|arc| labels.gain(tail, arc).is_some());
    let mut waiting: Vec<_> =
        (0..vertices).into_par_iter().with_min_len(1 << 14).filter(offers_a_gain).collect();
    let (mut round, mut last_scans) = (0_u64, Vec::new());
    while !waiting.is_empty() {
        round += 1;
        last_scans.resize(vertices as usize, 0);
        waiting = labels.scan_nearest_first(waiting, (round, &mut last_scans), control)?;
        if (round.is_power_of_two() || waiting.is_empty())
            && let Some(cycle) = labels.cycle()
        {
            return Ok(FloatOutcome::NegativeCycle(cycle));
        }
    }
    let Labels { distances, parents, .. } = labels;
    Ok(FloatOutcome::Settled(FloatPaths { distances, tree: Some(Tree::from_parents(parents)) }))
}

impl<'a> Labels<'a> {
    /// Walks from the sources along the arcs that lie on shortest paths by the rounded weights.
    fn along_paths(graph: &'a FloatGraph, found: &Distances<i64>) -> Result<Self> {
        const LOOK_AHEAD: usize = 8;
        let (mut distances, mut parents, mut queue) = (Vec::new(), Vec::new(), Vec::new());
        refill(&mut distances, graph.vertex_count(), f64::INFINITY)?;
        refill(&mut parents, graph.vertex_count(), NO_VERTEX)?;
        let (rounded, units) = (&graph.rounded, found.as_slice());
        for &source in found.sources().iter().filter(|&&source| units[source as usize] == 0) {
            (distances[source as usize], parents[source as usize]) = (0.0, source);
            queue.push(source);
        }
        let mut next = 0;
        while let Some(&tail) = queue.get(next) {
            next += 1;
            if let Some(&soon) = queue.get(next + LOOK_AHEAD) {
                rounded.prefetch_arcs(soon);
                graph
                    .weights
                    .get(rounded.arc_range(soon).start)
                    .into_iter()
                    .for_each(crate::kernel::prefetch);
            }
            let weights = &graph.weights[rounded.arc_range(tail)];
            for ((head, length), weight) in rounded.arcs(tail).zip(weights) {
                let is_tight = units[tail as usize] + length == units[head as usize];
                if is_tight && parents[head as usize] == NO_VERTEX {
                    distances[head as usize] = distances[tail as usize] + weight;
                    parents[head as usize] = tail;
                    rounded.prefetch_row(head);
                    queue.push(head);
                }
            }
        }
        let has_negative_arcs =
            graph.weights.iter().fold(false, |any, &weight| any | (weight < 0.0));
        Ok(Self {
            graph,
            distances,
            parents,
            tolerance: if has_negative_arcs { NOISE } else { 0.0 },
        })
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, f64)> + use<'a> {
        let FloatGraph { rounded, weights, .. } = self.graph;
        rounded.heads(tail).zip(weights[rounded.arc_range(tail)].iter().copied())
    }

    /// The distance that an arc offers its head, if that is less than it has.
    fn gain(&self, tail: Vertex, (head, weight): (Vertex, f64)) -> Option<f64> {
        let from = self.distances[tail as usize];
        let margin = self.tolerance * from.abs().max(weight.abs());
        (from + weight + margin < self.distances[head as usize]).then_some(from + weight)
    }

    /// One round of Dijkstra's algorithm. Returns the vertices that a negative arc has brought
    /// nearer after their scan, which need another round.
    fn scan_nearest_first(
        &mut self,
        starts: Vec<Vertex>,
        (round, last_scans): (u64, &mut [u64]),
        control: &Control,
    ) -> Result<Vec<Vertex>> {
        let entry = |distance: f64, vertex| Reverse((in_order(distance), vertex));
        let mut heap = BinaryHeap::from_iter(
            starts.into_iter().map(|it| entry(self.distances[it as usize], it)),
        );
        let mut for_next_round = Vec::new();
        while let Some(Reverse((_, tail))) = heap.pop() {
            if std::mem::replace(&mut last_scans[tail as usize], round) == round {
                continue;
            }
            check_stop(control)?;
            for arc @ (head, _) in self.arcs(tail) {
                let Some(distance) = self.gain(tail, arc) else { continue };
                self.distances[head as usize] = distance;
                // A loop must not look like a root.
                self.parents[head as usize] = if head == tail { LOOP } else { tail };
                match last_scans[head as usize] == round {
                    true => for_next_round.push(head),
                    false => heap.push(entry(distance, head)),
                }
            }
        }
        Ok(for_next_round)
    }

    /// A cycle among the parents, which is always negative.
    fn cycle(&self) -> Option<Vec<Vertex>> {
        let parent = |vertex: Vertex| match self.parents[vertex as usize] {
            LOOP => vertex,
            root if root == vertex => NO_VERTEX,
            parent => parent,
        };
        let vertices = self.parents.len();
        cycles_among_parents(vertices, 0..vertices as Vertex, parent, &mut Vec::new()).next()
    }
}

/// The parent of a vertex whose own negative loop has lowered its distance. No graph has so many
/// vertices.
const LOOP: Vertex = NO_VERTEX - 1;

/// An integer that sorts as `value` does.
fn in_order(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
