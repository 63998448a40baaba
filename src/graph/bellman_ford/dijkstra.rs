//! Dijkstra's algorithm with a binary heap (Dijkstra, "A Note on Two Problems in Connexion with
//! Graphs", 1959).
//!
//! It always scans the nearest vertex that has not been scanned. If no arc is negative, that
//! vertex's distance is final, so each vertex is scanned once.
//!
//! A negative arc can lower the distance of a vertex that has been scanned. Scanning it again at
//! once could take exponential time, so it waits for the next *round* (Dinitz and Itzhak, "Hybrid
//! Bellman-Ford-Dijkstra Algorithm", 2017). There are at most two more rounds than there are
//! negative arcs on a shortest path.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Abort, Algorithm, Meter, Parents, UNREACHED, add_weight};
use crate::common::memory::refill;
use crate::graph::{Arcs, Vertex};

#[derive(Default)]
pub struct Dijkstra {
    /// A vertex is pushed again whenever its distance falls, and its older entries are ignored.
    heap: BinaryHeap<Reverse<(i64, Vertex)>>,
    next_round: Vec<Vertex>,
    /// The last round in which each vertex was scanned, from 1 on.
    scanned_in: Vec<u32>,
    parents: Parents,
}

impl Algorithm for Dijkstra {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        let Self { heap, next_round, scanned_in, parents } = self;
        refill(scanned_in, distances.len(), 0)?;
        parents.reset(distances.len())?;
        distances.fill(UNREACHED);
        sources.iter().for_each(|&source| distances[source as usize] = 0);
        sources.clone_into(next_round);
        heap.clear();
        for round in 1.. {
            heap.extend(next_round.drain(..).map(|at| Reverse((distances[at as usize], at))));
            while let Some(Reverse((so_far, tail))) = heap.pop() {
                if std::mem::replace(&mut scanned_in[tail as usize], round) == round {
                    continue;
                }
                let mut work = 1;
                for (head, weight) in graph.arcs(tail) {
                    let distance = add_weight(so_far, weight)?;
                    if distance < distances[head as usize] {
                        (distances[head as usize], parents.tails[head as usize]) = (distance, tail);
                        match scanned_in[head as usize] == round {
                            true => next_round.push(head),
                            false => heap.push(Reverse((distance, head))),
                        }
                    }
                    work += 1;
                }
                meter.spend(work)?;
            }
            if next_round.is_empty() {
                break;
            }
            parents.check(graph, meter)?;
        }
        Ok(())
    }
}
