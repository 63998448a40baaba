//! Bellman-Ford in topological order (Goldberg and Radzik, "A Heuristic Improvement of the
//! Bellman-Ford Algorithm", 1993).
//!
//! Each pass starts with a depth-first search from the vertices whose distance has fallen. It
//! follows the arcs that lower a distance, and relaxes them on the way. The vertices that it visits
//! are then scanned in the reverse of the order in which it left them, so that a vertex comes
//! before those that it improves. This is the variant that Cherkassky, Goldberg and Radzik call
//! GOR1, in "Shortest Paths Algorithms: Theory and Experimental Evaluation" (1996).
//!
//! It takes linear time on a graph without cycles, however long its paths are. An arc that lowers
//! the distance of a vertex on the search's own path closes a negative cycle.

use super::{Abort, Algorithm, Meter, NegativeCycle, Parents, UNREACHED, add_weight};
use crate::common::memory::refill;
use crate::graph::{Arcs, Vertex};

#[derive(Default)]
pub struct GoldbergRadzik {
    states: Vec<State>,
    /// The vertices from which the next pass starts.
    fallen: Vec<Vertex>,
    /// The vertices in the order in which the depth-first search left them.
    order: Vec<Vertex>,
    parents: Parents,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// None of its arcs can lower a distance.
    Idle,
    /// It is in `fallen`.
    Fallen,
    /// It is on the path of the depth-first search.
    OnPath,
    /// It is in `order`, and its distance has not fallen since the search relaxed its arcs.
    Ordered,
    /// It is in `order`, and needs a scan.
    Due,
}

impl Algorithm for GoldbergRadzik {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        self.start(sources, distances)?;
        self.resume(graph, distances, usize::MAX, meter)
    }
}

impl GoldbergRadzik {
    pub fn start(&mut self, sources: &[Vertex], distances: &mut [i64]) -> Result<(), Abort> {
        refill(&mut self.states, distances.len(), State::Idle)?;
        self.parents.reset(distances.len())?;
        distances.fill(UNREACHED);
        for &source in sources {
            (distances[source as usize], self.states[source as usize]) = (0, State::Fallen);
        }
        sources.clone_into(&mut self.fallen);
        self.order.clear();
        Ok(())
    }

    /// Goes on with a search, but starts no pass once `meter` has counted `until`. Another call can
    /// then take it further.
    pub fn resume(
        &mut self,
        graph: &impl Arcs,
        distances: &mut [i64],
        until: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        while !self.fallen.is_empty() {
            if meter.spent() >= until {
                return Err(Abort::Unsuited);
            }
            self.parents.check(graph, meter)?;
            self.sort(graph, distances, meter)?;
            self.scan(graph, distances, meter)?;
        }
        Ok(())
    }

    /// The depth-first search. It empties `fallen`, and fills `order`.
    fn sort(
        &mut self,
        graph: &impl Arcs,
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        let (Self { states, fallen, order, parents }, mut path) = (self, Vec::new());
        for root in fallen.drain(..) {
            if states[root as usize] == State::Fallen {
                states[root as usize] = State::OnPath;
                path.push((root, graph.arcs(root)));
            }
            while let Some((tail, arcs)) = path.last_mut() {
                let tail = *tail;
                meter.spend(1)?;
                let Some((head, weight)) = arcs.next() else {
                    states[tail as usize] = State::Ordered;
                    order.push(tail);
                    path.pop();
                    continue;
                };
                let distance = add_weight(distances[tail as usize], weight)?;
                if distance >= distances[head as usize] {
                    continue;
                }
                (distances[head as usize], parents.tails[head as usize]) = (distance, tail);
                match states[head as usize] {
                    State::Idle | State::Fallen => {
                        states[head as usize] = State::OnPath;
                        path.push((head, graph.arcs(head)));
                    }
                    State::Ordered | State::Due => states[head as usize] = State::Due,
                    State::OnPath => {
                        let cycle = path.iter().map(|step| step.0).skip_while(|&at| at != head);
                        return Err(NegativeCycle::found(graph, cycle.collect()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Empties `order`, and fills `fallen` with the vertices that fell too late for it.
    fn scan(
        &mut self,
        graph: &impl Arcs,
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        let Self { states, fallen, order, parents } = self;
        while let Some(tail) = order.pop() {
            if std::mem::replace(&mut states[tail as usize], State::Idle) != State::Due {
                continue;
            }
            let (so_far, mut work) = (distances[tail as usize], 1);
            for (head, weight) in graph.arcs(tail) {
                let distance = add_weight(so_far, weight)?;
                if distance < distances[head as usize] {
                    (distances[head as usize], parents.tails[head as usize]) = (distance, tail);
                    let state = &mut states[head as usize];
                    if *state == State::Idle {
                        *state = State::Fallen;
                        fallen.push(head);
                    } else if *state == State::Ordered {
                        *state = State::Due;
                    }
                }
                work += 1;
            }
            meter.spend(work)?;
        }
        Ok(())
    }
}
