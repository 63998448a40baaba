//! The textbook Bellman-Ford algorithm (Bellman, "On a Routing Problem", 1958).
//!
//! It returns the distances, or a negative cycle. Each round scans every reached vertex in order,
//! and the search ends after a round that changes nothing. That takes O(vertices x arcs) time at
//! worst.
//!
//! Each vertex records its parent, the tail of the arc that last lowered its distance. A cycle
//! among the parents is a negative cycle. The textbook looks for one only after as many rounds as
//! there are vertices; this kernel looks after rounds 1, 2, 4, 8 and so on.

use super::{Abort, Algorithm, Meter, NegativeCycle, UNREACHED, add_weight};
use crate::common::memory::refill;
use crate::graph::{Arcs, NO_VERTEX, Vertex};

#[derive(Default)]
pub struct Classic {
    parents: Vec<Vertex>,
    walks: Vec<Vertex>,
}

impl Algorithm for Classic {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        let Self { parents, walks } = self;
        refill(parents, distances.len(), NO_VERTEX)?;
        distances.fill(UNREACHED);
        sources.iter().for_each(|&source| distances[source as usize] = 0);
        for round in 1u64.. {
            let (mut has_changed, mut work) = (false, distances.len());
            for tail in 0..distances.len() as Vertex {
                let so_far = distances[tail as usize];
                if so_far == UNREACHED {
                    continue;
                }
                for (head, weight) in graph.arcs(tail) {
                    work += 1;
                    let distance = add_weight(so_far, weight)?;
                    if distance < distances[head as usize] {
                        (distances[head as usize], parents[head as usize]) = (distance, tail);
                        has_changed = true;
                    }
                }
            }
            if !has_changed {
                break;
            }
            meter.spend(work)?;
            // A negative cycle usually shows among the parents long before the last round, and an
            // occasional check costs little.
            if round.is_power_of_two() {
                let cycle = NegativeCycle::among_parents(
                    graph,
                    0..graph.vertex_count() as Vertex,
                    |at| parents[at as usize],
                    walks,
                );
                cycle.map_or(Ok(()), |cycle| Err(Abort::Cycle(cycle)))?;
            }
        }
        Ok(())
    }
}
