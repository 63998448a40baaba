//! Correcting the distances that a kernel has found with rounded weights.
//!
//! The true weights are first added up along the kernel's paths. Nearly always no arc then offers a
//! shorter way, and that is the end. Otherwise Dijkstra's algorithm goes on from the arcs that do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{FloatOutcome, FloatPaths};
use crate::common::memory::refill;
use crate::graph::bellman_ford::cycles_among_parents;
use crate::graph::{Arcs, Graph, NO_VERTEX, Tree, Vertex, check_stop};
use crate::{Control, Result};

/// A gain of less than this share is ignored. Otherwise the errors of addition could make a cycle
/// of weight 0 look negative.
const NOISE: f64 = 1.0 / (1_u64 << 44) as f64;

/// The parent of a vertex whose own negative loop has lowered its distance. No graph has so many
/// vertices.
const LOOP: Vertex = NO_VERTEX - 1;

struct Labels<'a> {
    graph: &'a Graph,
    weights: &'a [f64],
    distances: Vec<f64>,
    /// A root is its own parent.
    parents: Vec<Vertex>,
}

/// `weights` are the true weights of the arcs of `graph`, and `tree` has the kernel's paths.
pub fn refine(
    graph: &Graph,
    weights: &[f64],
    tree: &Tree,
    control: &Control,
) -> Result<FloatOutcome> {
    let (mut labels, vertices) = (Labels::along_paths(graph, weights, tree)?, graph.vertex_count());
    let offers_a_gain =
        |&tail: &Vertex| labels.arcs(tail).any(|arc| labels.gain(tail, arc).is_some());
    let mut waiting = Vec::from_iter((0..vertices as Vertex).filter(offers_a_gain));
    let (mut round, mut last_scans) = (0_u64, Vec::new());
    while !waiting.is_empty() {
        round += 1;
        last_scans.resize(vertices, 0);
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
    /// Adds up the true weights from the roots of `tree` down.
    fn along_paths(graph: &'a Graph, weights: &'a [f64], tree: &Tree) -> Result<Self> {
        let mut labels = Self { graph, weights, distances: Vec::new(), parents: Vec::new() };
        refill(&mut labels.distances, graph.vertex_count(), f64::INFINITY)?;
        refill(&mut labels.parents, graph.vertex_count(), NO_VERTEX)?;
        let is_root = |&vertex: &Vertex| tree.contains(vertex) && tree.parent(vertex).is_none();
        let mut stack = Vec::from_iter((0..graph.vertex_count() as Vertex).filter(is_root));
        for &root in &stack {
            (labels.distances[root as usize], labels.parents[root as usize]) = (0.0, root);
        }
        while let Some(tail) = stack.pop() {
            for (head, weight) in labels.arcs(tail).filter(|arc| tree.parent(arc.0) == Some(tail)) {
                let through_tail = labels.distances[tail as usize] + weight;
                labels.distances[head as usize] = labels.distances[head as usize].min(through_tail);
                if std::mem::replace(&mut labels.parents[head as usize], tail) == NO_VERTEX {
                    stack.push(head);
                }
            }
        }
        Ok(labels)
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, f64)> + use<'a> {
        self.graph.heads(tail).zip(self.weights[self.graph.arc_range(tail)].iter().copied())
    }

    /// The distance that an arc offers its head, if that is less than it has.
    fn gain(&self, tail: Vertex, (head, weight): (Vertex, f64)) -> Option<f64> {
        let from = self.distances[tail as usize];
        let margin = NOISE * from.abs().max(weight.abs());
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

/// An integer that sorts as `value` does.
fn in_order(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
