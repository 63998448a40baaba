//! Scanning a batch of vertices without a branch for each arc, where no arc is negative.
//!
//! Whether an arc lowers a distance cannot be predicted, and a wrong prediction costs more than the
//! arc. So every arc is written down as an *offer* of a distance to its head, and that head's
//! distance is prefetched. When the list is full, a second loop copies each offer to the front, but
//! counts it only if it is lower.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::buckets::Entry;
use super::{Abort, UNREACHED};
use crate::graph::Arcs;
use crate::graph::float::add_bits;
use crate::kernel::prefetch;

const SLOTS: usize = 128;
/// The arcs of the vertex this many places ahead in a batch are prefetched.
const PREFETCH_DISTANCE: usize = 8;

pub struct Offers([Entry; SLOTS]);

impl Default for Offers {
    fn default() -> Self {
        Self([Entry::default(); SLOTS])
    }
}

impl Offers {
    /// Empties `batch`, and calls `apply` with the offers that are lower than their vertex's
    /// distance. Returns the number of vertices and arcs that it has scanned.
    #[inline]
    pub fn scan<G: Arcs>(
        &mut self,
        graph: &G,
        distances: &[AtomicI64],
        batch: &mut Vec<Entry>,
        mut apply: impl FnMut(&[Entry]),
    ) -> Result<usize, Abort> {
        // An entry is out of date if its vertex has come nearer since.
        let current = keep(batch, |entry| {
            graph.prefetch_row(entry.vertex);
            entry.distance == distances[entry.vertex as usize].load(Relaxed)
        });
        let mut apply_lower = |offers: &mut [Entry]| {
            apply(keep(offers, |offer| {
                offer.distance < distances[offer.vertex as usize].load(Relaxed)
            }));
        };
        let mut arcs = 0;
        for (at, &Entry { distance: so_far, vertex: tail }) in current.iter().enumerate() {
            if let Some(later) = current.get(at + PREFETCH_DISTANCE) {
                graph.prefetch_arcs(later.vertex);
            }
            for (vertex, weight) in graph.arcs(tail) {
                // As an unsigned number, a negative weight is too large as well.
                let distance = if G::HAS_FLOAT_BITS {
                    add_bits(so_far, weight)
                } else if weight as u64 >= (UNREACHED - so_far) as u64 {
                    return Err(if weight < 0 { Abort::Unsuited } else { Abort::Overflow });
                } else {
                    so_far + weight
                };
                self.0[arcs % SLOTS] = Entry { distance, vertex };
                distances.get(vertex as usize).into_iter().for_each(prefetch);
                arcs += 1;
                if arcs % SLOTS == 0 {
                    apply_lower(&mut self.0);
                }
            }
        }
        apply_lower(&mut self.0[..arcs % SLOTS]);
        let work = current.len() + arcs;
        batch.clear();
        Ok(work)
    }
}

/// Moves the entries that pass `test` to the front, without a branch, and returns them.
#[inline(always)]
fn keep(entries: &mut [Entry], test: impl Fn(Entry) -> bool) -> &[Entry] {
    let mut count = 0;
    for at in 0..entries.len() {
        let entry = entries[at];
        entries[count] = entry;
        count += usize::from(test(entry));
    }
    &entries[..count]
}
