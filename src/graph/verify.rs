//! The verifier, which proves a kernel's answer right or returns the first [`Flaw`] in it.
//!
//! It is serial, takes linear time, and shares no code with any kernel. It does not search for the
//! answer again, but checks conditions that only a right answer meets. `check` and `bench`
//! therefore need no vote among graph kernels.
//!
//! Distances are right if both of these hold:
//!
//! 1. No distance is too long. Every source is at 0 or less, and no arc is a short cut:
//!    `distance(head) <= distance(tail) + length`. By induction along any path, no path is then
//!    shorter than the distance of its end.
//! 2. No distance is too short. Every vertex with a distance can be reached from a source at 0
//!    along *tight* arcs, for which the two sides are equal. A path of exactly that length then
//!    exists.
//!
//! One walk from the sources along tight arcs checks both. It is not enough that each vertex has a
//! tight arc into it, because the vertices on a cycle of weight 0 could vouch for each other.
//!
//! A negative cycle is right if a source reaches it, it has no vertex twice, its arcs exist, and
//! their weights add up to less than 0. All sums are taken in 128 bits, so they cannot overflow.

use std::fmt;

use super::{Arcs, Distance, Distances, NegativeCycle, Totals, Vertex};

/// Why an answer is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flaw {
    /// The vertex at which the answer is wrong, if the flaw lies at a single vertex.
    pub vertex: Option<Vertex>,
    cause: &'static str,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.cause)?;
        self.vertex.map_or(Ok(()), |vertex| write!(f, " (the vertex with index {vertex})"))
    }
}

impl std::error::Error for Flaw {}

fn require(holds: bool, vertex: Option<Vertex>, cause: &'static str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw { vertex, cause }) }
}

impl<D: Distance> Distances<D> {
    /// Proves that these are the distances from `sources`.
    ///
    /// No distance is too long if no source is above 0 and no arc is a short cut. No distance is
    /// too short if its vertex can be reached from a source at 0 along arcs that add up to it
    /// exactly.
    pub fn verify(&self, graph: &impl Arcs, sources: &[Vertex]) -> Result<(), Flaw> {
        let vertices = graph.vertex_count();
        require(self.as_slice().len() == vertices, None, "there is not one distance a vertex")?;
        let claimed = |vertex| self.distance(vertex).map(|distance| i128::from(distance.into()));

        let mut is_walked_to = vec![false; vertices];
        let mut pending = Vec::new();
        for &source in sources {
            let at_most_zero = claimed(source).is_some_and(|distance| distance <= 0);
            require(at_most_zero, Some(source), "a source is farther than 0")?;
            if claimed(source) == Some(0) && !is_walked_to[source as usize] {
                is_walked_to[source as usize] = true;
                pending.push(source);
            }
        }
        while let Some(tail) = pending.pop() {
            let walked = i128::from(self.as_slice()[tail as usize].into());
            for (head, weight) in graph.arcs(tail) {
                let onwards = walked + i128::from(D::length(weight));
                let is_no_short_cut = claimed(head).is_some_and(|distance| distance <= onwards);
                require(is_no_short_cut, Some(head), "a path is shorter than the distance")?;
                if claimed(head) == Some(onwards) && !is_walked_to[head as usize] {
                    is_walked_to[head as usize] = true;
                    pending.push(head);
                }
            }
        }
        let is_unfounded =
            |&vertex: &Vertex| self.reaches(vertex) && !is_walked_to[vertex as usize];
        let unfounded = (0..vertices as Vertex).find(is_unfounded);
        require(unfounded.is_none(), unfounded, "no shortest path is as long as the distance")
    }

    /// Proves these distances, and that `distance`, which another search reported, is that of
    /// `target`.
    #[doc(hidden)]
    pub fn verify_distance(
        &self,
        graph: &impl Arcs,
        sources: &[Vertex],
        target: Vertex,
        distance: Option<D>,
    ) -> Result<(), Flaw> {
        self.verify(graph, sources)?;
        require(self.distance(target) == distance, Some(target), "the length of a path is wrong")
    }

    /// Proves these distances, and that `totals`, which another search reported, are their totals.
    #[doc(hidden)]
    pub fn verify_totals(
        &self,
        graph: &impl Arcs,
        sources: &[Vertex],
        totals: Totals,
    ) -> Result<(), Flaw> {
        self.verify(graph, sources)?;
        require(
            self.totals() == totals,
            sources.first().copied(),
            "the totals of a source are wrong",
        )
    }
}

impl NegativeCycle {
    /// Proves that this is a cycle of `graph`, that it is negative, and that `sources` reach it.
    pub fn verify(&self, graph: &impl Arcs, sources: &[Vertex]) -> Result<(), Flaw> {
        let mut is_reached = vec![false; graph.vertex_count()];
        let mut pending = sources.to_vec();
        while let Some(tail) = pending.pop() {
            if let Some(is_reached @ false) = is_reached.get_mut(tail as usize) {
                *is_reached = true;
                pending.extend(graph.heads(tail));
            }
        }
        let (cycle, mut total) = (self.vertices(), 0);
        for (&tail, &head) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            let is_new = is_reached.get_mut(tail as usize).is_some_and(std::mem::take);
            require(is_new, Some(tail), "a vertex of the cycle is out of reach, or comes twice")?;
            let weights = graph.arcs(tail).filter(|arc| arc.0 == head).map(|arc| arc.1);
            let missing =
                Flaw { vertex: Some(tail), cause: "the cycle takes an arc that is not there" };
            total += i128::from(weights.min().ok_or(missing)?);
        }
        require(total == self.weight(), None, "the cycle's weight is not that of its arcs")?;
        require(total < 0, None, "the cycle is not negative")
    }
}
