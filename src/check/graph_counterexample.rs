//! Running a graph program on one case, and shrinking a case that it gets wrong.

use std::time::Duration;

use crate::engine::graph_program::GraphCase;
use crate::engine::program::External;
use crate::engine::search::{Finding, Search};
use crate::engine::{Limits, Setup, Shortfall, Timed};
use crate::graph::Vertex;
use crate::{Control, Options};

/// A graph program, with the limits of its runs.
#[derive(Clone, Copy)]
pub struct GraphHarness<'a> {
    pub program: &'a External,
    pub options: Options,
    pub time_limit: Duration,
    pub control: &'a Control,
}

impl GraphHarness<'_> {
    pub fn run(&self, case: &GraphCase) -> Result<Timed<Finding>, Shortfall> {
        let limits = Limits::new(self.time_limit, self.control);
        let mut runner = self.program.search_runner(case, Setup::in_current_pool(self.options))?;
        runner(&limits).map_err(|why| why.held_against_program(&limits))
    }

    /// A small case on which the program goes wrong in the same way as it did on `case`, and what
    /// it does there. This takes at most the time limit, so a case that makes it hang stays as it
    /// is.
    pub fn shrink(&self, case: GraphCase, why: Shortfall) -> (GraphCase, Shortfall) {
        let control = &self.control.with_time_limit(self.time_limit);
        let mut shrinker = Shrinker { harness: GraphHarness { control, ..*self }, best: case, why };
        loop {
            let before = shrinker.best.clone();
            shrinker.drop_arcs();
            shrinker.attempt(renumbered(&shrinker.best));
            shrinker.contract_arcs();
            if shrinker.best == before {
                break;
            }
        }
        shrinker.lighten_arcs();
        (shrinker.best, shrinker.why)
    }
}

struct Shrinker<'a> {
    harness: GraphHarness<'a>,
    best: GraphCase,
    why: Shortfall,
}

impl Shrinker<'_> {
    fn is_out_of_time(&self) -> bool {
        self.harness.control.should_stop()
    }

    /// Keeps `case` if it is new and still shows the fault.
    fn attempt(&mut self, case: GraphCase) -> bool {
        let run = (case != self.best && !self.is_out_of_time()).then(|| self.harness.run(&case));
        match run {
            Some(Err(why)) if why.status() == self.why.status() => {
                (self.best, self.why) = (case, why);
                true
            }
            _ => false,
        }
    }

    /// Delta debugging: tries to drop all arcs, then each half, and so on down to single arcs.
    fn drop_arcs(&mut self) {
        let mut length = self.best.arcs.len();
        while length > 0 {
            let mut at = 0;
            while at < self.best.arcs.len() && !self.is_out_of_time() {
                let mut case = self.best.clone();
                case.arcs.drain(at..case.arcs.len().min(at + length));
                at += if self.attempt(case) { 0 } else { length };
            }
            length = if length == 1 { 0 } else { length.min(self.best.arcs.len()).div_ceil(2) };
        }
    }

    /// No arc of a path can be dropped. So this tries to merge each arc's head into its tail, and
    /// adds its weight to the arcs that left the head.
    fn contract_arcs(&mut self) {
        for index in (0..self.best.arcs.len()).rev() {
            if self.is_out_of_time() {
                return;
            }
            let mut case = self.best.clone();
            let (kept, merged, extra) = case.arcs.remove(index);
            let moved = |vertex| if vertex == merged { kept } else { vertex };
            for (tail, head, weight) in &mut case.arcs {
                let is_weighted = self.harness.program.search() == Some(Search::Sssp);
                let extra = if *tail == merged && is_weighted { extra } else { 0 };
                (*tail, *head, *weight) =
                    (moved(*tail), moved(*head), weight.saturating_add(extra));
            }
            case.source = moved(case.source);
            self.attempt(case);
        }
    }

    fn lighten_arcs(&mut self) {
        for index in 0..self.best.arcs.len() {
            let weight = self.best.arcs[index].2;
            for size in [1, 2, 3, 10].into_iter().filter(|&size| size < weight.unsigned_abs()) {
                if self.is_out_of_time() {
                    return;
                }
                let mut case = self.best.clone();
                case.arcs[index].2 = weight.signum() * size as i64;
                if self.attempt(case) {
                    break;
                }
            }
        }
    }
}

/// The case without the vertices that no arc uses, except that one stays if there are no arcs.
fn renumbered(case: &GraphCase) -> GraphCase {
    let ends = case.arcs.iter().flat_map(|&(tail, head, _)| [tail, head]);
    let mut used = Vec::from_iter(ends.chain([case.source]));
    used.sort_unstable();
    used.dedup();
    let number = |vertex| used.partition_point(|&it| it < vertex) as Vertex;
    let arcs = case.arcs.iter().map(|&(tail, head, weight)| (number(tail), number(head), weight));
    let vertices = case.vertices.min(used.len() + usize::from(case.arcs.is_empty()));
    GraphCase { vertices, arcs: arcs.collect(), source: number(case.source) }
}
