//! The textbook algorithm: relax every arc, round after round, until nothing changes.

use super::{Abort, Algorithm, NegativeCycle, UNREACHED, add_weight, check_stop};
use crate::Control;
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
        control: &Control,
    ) -> Result<(), Abort> {
        let Self { parents, walks } = self;
        refill(parents, distances.len(), NO_VERTEX)?;
        distances.fill(UNREACHED);
        sources.iter().for_each(|&source| distances[source as usize] = 0);
        for round in 1u64.. {
            check_stop(control)?;
            let mut has_changed = false;
            for tail in 0..distances.len() as Vertex {
                let so_far = distances[tail as usize];
                if so_far == UNREACHED {
                    continue;
                }
                for (head, weight) in graph.arcs(tail) {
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
            // After as many rounds as vertices, a change means that the parents form a negative
            // cycle. They usually do much sooner, and a look now and then costs little.
            if round.is_power_of_two() {
                let cycle = NegativeCycle::among_parents(graph, |at| parents[at as usize], walks);
                cycle.map_or(Ok(()), |cycle| Err(Abort::Cycle(cycle)))?;
            }
        }
        Ok(())
    }
}
