//! The default kernel, which watches its own work and changes method when that is too much.
//!
//! 1. [`DeltaStepping`] takes a graph without negative arcs, in linear time.
//! 2. Otherwise [`Tarjan`] starts, and does a small part of the work. That finds a negative cycle
//!    near the sources, and shows how wide the frontier is.
//! 3. A wide frontier suggests that paths have few arcs. Tarjan's algorithm then saves few scans,
//!    and there is work for every thread, so [`Parallel`] gets a turn.
//! 4. Tarjan's algorithm goes on for as long as it keeps reaching new vertices. On roads and meshes
//!    it saves about nine scans in ten.
//! 5. Now the graph is one on which a queue is slow. [`GoldbergRadzik`], Tarjan's algorithm,
//!    [`Classic`] and [`Dijkstra`] take turns, and the first to finish wins. They are slow on
//!    different graphs, and this costs a constant multiple of the best one's work. `Classic` is
//!    fast if the vertices are numbered along the shortest paths.
//!
//! Budgets count arcs and not seconds, so the choice does not depend on the machine's load.

use super::classic::Classic;
use super::delta_stepping::DeltaStepping;
use super::dijkstra::Dijkstra;
use super::goldberg_radzik::GoldbergRadzik;
use super::parallel::Parallel;
use super::tarjan::Tarjan;
use super::{Abort, Algorithm, Budget, Meter};
use crate::common::memory::zeroed;
use crate::graph::{Arcs, Vertex};

/// A frontier is wide if its arcs are more than this many times the square root of the graph's
/// size. That of a mesh has about once as many when it is judged.
const WIDE: usize = 8;
/// The most rounds for `Parallel`, and its most work as a multiple of the graph's size.
const PARALLEL_ROUNDS: usize = 256;
const PARALLEL_PASSES: usize = 12;
/// The most scans of a vertex, on average, with which Tarjan's algorithm counts as doing well on a
/// narrow frontier. A 3000 x 3000 mesh stays within it.
const TARJAN_SCANS: usize = 7;

#[derive(Default)]
pub struct Auto {
    delta_stepping: DeltaStepping,
    tarjan: Tarjan,
    parallel: Parallel,
}

/// Returns the result of an algorithm, unless it did not suit the graph.
macro_rules! return_if_suited {
    ($result:expr) => {
        match $result {
            Err(Abort::Unsuited) => {}
            result => return result,
        }
    };
}

impl Algorithm for Auto {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        let Self { delta_stepping, tarjan, parallel } = self;
        return_if_suited!(delta_stepping.relax(graph, sources, distances, meter));

        let size = graph.vertex_count() + graph.arc_count();
        let fixed = |allowance| meter.with(Budget::fixed(allowance));
        return_if_suited!(tarjan.relax(graph, sources, distances, &mut fixed(size / 32 + 4096)));
        let is_wide = frontier_arcs(graph, tarjan) > WIDE * size.isqrt();
        if is_wide {
            let meter = &mut fixed(PARALLEL_PASSES * size);
            return_if_suited!(parallel.run(graph, sources, distances, PARALLEL_ROUNDS, meter));
            tarjan.start(sources, distances)?;
        }
        let budget = Budget { allowance: size, per_useful: if is_wide { 2 } else { TARJAN_SCANS } };
        return_if_suited!(tarjan.resume(graph, distances, &mut meter.with(budget)));

        // Few graphs get this far, so the memory for the rest is not kept for another search.
        *parallel = Parallel::default();
        let (mut goldberg_radzik, mut ordered) =
            (GoldbergRadzik::default(), zeroed(distances.len())?);
        goldberg_radzik.start(sources, &mut ordered)?;
        let (mut until, mut restart_at) = (3 * size, 0);
        // A unit of work takes several times longer in Tarjan's and Dijkstra's algorithms, so they get
        // less. The last two start afresh each time, with a budget that grows.
        loop {
            let result = goldberg_radzik.resume(graph, &mut ordered, until, meter);
            return_if_suited!(result.map(|()| distances.copy_from_slice(&ordered)));
            return_if_suited!(tarjan.resume(
                graph,
                distances,
                &mut meter.with(Budget::fixed(size / 4))
            ));
            if until >= restart_at {
                let (mut fresh, allowance) = (zeroed(distances.len())?, until / 32 + 2 * size);
                let budget = |allowance| meter.with(Budget::fixed(allowance));
                let result = Classic::default().relax(
                    graph,
                    sources,
                    &mut fresh,
                    &mut budget(2 * allowance),
                );
                return_if_suited!(result.map(|()| distances.copy_from_slice(&fresh)));
                let result =
                    Dijkstra::default().relax(graph, sources, &mut fresh, &mut budget(allowance));
                return_if_suited!(result.map(|()| distances.copy_from_slice(&fresh)));
                restart_at = (4 * until).max(64 * size);
            }
            until = meter.spent() + 2 * size;
        }
    }
}

/// Estimates the arcs out of the vertices in Tarjan's queue, from a sample.
fn frontier_arcs(graph: &impl Arcs, tarjan: &Tarjan) -> usize {
    let every = tarjan.queue().len() / 64 + 1;
    every * tarjan.queue().iter().step_by(every).map(|&tail| graph.degree(tail)).sum::<usize>()
}
