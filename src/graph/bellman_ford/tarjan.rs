//! Bellman-Ford with a first-in first-out queue and Tarjan's subtree disassembly. It is described
//! in Cherkassky and Goldberg, "Negative-Cycle Detection Algorithms" (1999).
//!
//! It returns the distances, or a negative cycle. The kernel keeps the tree of the best paths found
//! so far. When a vertex's distance falls, the distances of all its descendants are going to fall
//! too, so scanning them now would be wasted. They are removed from the tree, and are skipped until
//! they improve. If the tail of the improving arc is one of those descendants, the arc closes a
//! negative cycle, which is thus found as soon as it forms.
//!
//! The tree is stored as a circular doubly linked list in preorder, with a depth for each node. A
//! vertex's subtree is then the run of deeper nodes that follows it:
//!
//! ```text
//!     root          list    root  a  c  d  b
//!     /  \          depth    0    1  2  2  1
//!    a    b                       '--+--'
//!   / \                        the subtree of a
//!  c   d
//! ```

use std::collections::VecDeque;

use super::{Abort, Algorithm, Meter, NegativeCycle, UNREACHED, add_weight};
use crate::common::memory::{refill, zeroed};
use crate::graph::{Arcs, Vertex};

#[derive(Default)]
pub struct Tarjan {
    /// A node for each vertex. One more at the end is the root, whose children are the sources.
    nodes: Vec<Node>,
    queue: VecDeque<Vertex>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    previous: Vertex,
    next: Vertex,
    /// The root has depth 0.
    depth: u32,
    is_in_tree: bool,
    is_queued: bool,
    was_scanned: bool,
}

/// The type that sums are kept in.
pub trait Sum: Copy + Ord + Default {
    const UNREACHED: Self;
    fn plus(self, weight: i64) -> Result<Self, Abort>;
}

impl Sum for i64 {
    const UNREACHED: Self = UNREACHED;

    #[inline]
    fn plus(self, weight: i64) -> Result<Self, Abort> {
        add_weight(self, weight)
    }
}

/// A path in the tree has fewer than 2^32 arcs, so this cannot overflow.
impl Sum for i128 {
    const UNREACHED: Self = Self::MAX;

    fn plus(self, weight: i64) -> Result<Self, Abort> {
        Ok(self + Self::from(weight))
    }
}

impl Algorithm for Tarjan {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        self.start(sources, distances)?;
        self.resume(graph, distances, meter)
    }
}

/// Searches with 128-bit sums, so that it reports an overflow only if a final distance does not fit
/// in 64 bits.
pub fn relax_in_128_bits(
    graph: &impl Arcs,
    sources: &[Vertex],
    distances: &mut [i64],
    meter: &mut Meter<'_>,
) -> Result<(), Abort> {
    let mut sums = zeroed::<i128>(distances.len())?;
    let mut tarjan = Tarjan::default();
    tarjan.start(sources, &mut sums)?;
    tarjan.resume(graph, &mut sums, meter)?;
    for (distance, sum) in distances.iter_mut().zip(sums) {
        *distance = match i64::try_from(sum) {
            _ if sum == i128::UNREACHED => UNREACHED,
            Ok(sum) if sum != UNREACHED => sum,
            _ => return Err(Abort::Overflow),
        };
    }
    Ok(())
}

impl Tarjan {
    /// Begins a search, and queues its sources.
    pub fn start<S: Sum>(&mut self, sources: &[Vertex], distances: &mut [S]) -> Result<(), Abort> {
        let root = distances.len() as Vertex;
        let outside = Node { previous: root, next: root, ..Node::default() };
        refill(&mut self.nodes, distances.len() + 1, outside)?;
        self.queue.clear();
        distances.fill(S::UNREACHED);
        for &source in sources {
            if std::mem::take(&mut distances[source as usize]) == S::UNREACHED {
                self.attach(source, root);
            }
        }
        Ok(())
    }

    /// The vertices that wait for a scan.
    pub fn queue(&self) -> &VecDeque<Vertex> {
        &self.queue
    }

    /// Goes on with a search. If `meter` cuts it off, another call can take it further.
    pub fn resume<S: Sum>(
        &mut self,
        graph: &impl Arcs,
        distances: &mut [S],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        while let Some(tail) = self.queue.pop_front() {
            self.nodes[tail as usize].is_queued = false;
            if !self.nodes[tail as usize].is_in_tree {
                continue;
            }
            let (so_far, mut work) = (distances[tail as usize], 1);
            for (head, weight) in graph.arcs(tail) {
                work += 1;
                let distance = so_far.plus(weight)?;
                if distance < distances[head as usize] {
                    distances[head as usize] = distance;
                    if self.remove_subtree(head, tail) {
                        return Err(self.cycle(graph, head, tail));
                    }
                    self.attach(head, tail);
                }
            }
            if !std::mem::replace(&mut self.nodes[tail as usize].was_scanned, true) {
                meter.earn(work);
            }
            meter.spend(work)?;
        }
        Ok(())
    }

    /// Removes `top` and its descendants from the tree. If `wanted` is one of them, it stops and
    /// returns true.
    #[inline]
    fn remove_subtree(&mut self, top: Vertex, wanted: Vertex) -> bool {
        let Node { previous, mut next, depth, is_in_tree, .. } = self.nodes[top as usize];
        if !is_in_tree || top == wanted {
            return top == wanted;
        }
        while self.nodes[next as usize].depth > depth {
            if next == wanted {
                return true;
            }
            self.nodes[next as usize].is_in_tree = false;
            next = self.nodes[next as usize].next;
        }
        self.nodes[previous as usize].next = next;
        self.nodes[next as usize].previous = previous;
        false
    }

    /// Makes `child` the first child of `parent`, and queues it.
    #[inline]
    fn attach(&mut self, child: Vertex, parent: Vertex) {
        let Node { next, depth, .. } = self.nodes[parent as usize];
        let Node { is_queued, was_scanned, .. } = self.nodes[child as usize];
        if !is_queued {
            self.queue.push_back(child);
        }
        let depth = depth + 1;
        self.nodes[child as usize] =
            Node { previous: parent, next, depth, is_in_tree: true, is_queued: true, was_scanned };
        self.nodes[parent as usize].next = child;
        self.nodes[next as usize].previous = child;
    }

    /// The cycle made of the tree's path from `top` down to `bottom`, and the arc back to `top`.
    fn cycle(&self, graph: &impl Arcs, top: Vertex, bottom: Vertex) -> Abort {
        // In preorder, a node's parent is the nearest one before it that is less deep.
        let node = |vertex: Vertex| self.nodes[vertex as usize];
        let (mut path, mut at, mut depth) = (vec![bottom], bottom, node(bottom).depth);
        while at != top {
            at = node(at).previous;
            if node(at).depth < depth {
                depth = node(at).depth;
                path.push(at);
            }
        }
        path.reverse();
        NegativeCycle::found(graph, path)
    }
}
