//! Delta-stepping (Meyer and Sanders, "Δ-stepping: A Parallelizable Shortest Path Algorithm",
//! 2003), for graphs without negative arcs.
//!
//! # The plain algorithm
//!
//! Dijkstra's algorithm scans one nearest vertex at a time. Delta-stepping takes the distances in
//! *ranges*, each one [step](super::step) wide. It scans all vertices of the nearest range
//! together, and again whenever their distance falls, until none does. A vertex may then be scanned
//! more than once, but [buckets](super::buckets) replace the heap, and each batch can be prefetched
//! and shared among threads.
//!
//! # The threads
//!
//! Each thread *owns* some of the vertices, in runs of a few thousand, and has buckets of its own.
//! Only the owner writes a distance, so there is no atomic minimum. An [offer](super::offers) to
//! another thread's vertex is posted, and is applied after the threads have met. They meet about
//! once in each range, and a range with little work is done by one thread for all of them.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rayon::prelude::*;

use super::buckets::{Buckets, Entry};
use super::dijkstra::Dijkstra;
use super::offers::Offers;
use super::step::{Step, Work};
use super::{Abort, Algorithm, Meter, UNREACHED};
use crate::graph::atomics::share_distances;
use crate::graph::{Arcs, Vertex};

/// A thread owns runs of 2^this vertices.
const RUN_BITS: u32 = 13;
const MOST_OWNERS: usize = 16;
/// Less work than this between two meetings is not worth another thread.
const LEAST_SHARED_WORK: usize = 2048;
/// The threads meet after at most about this much work, so that the search can be stopped.
const MOST_WORK: usize = 1 << 22;
/// The indices of [`Queues::near`].
const FRESH: usize = 0;
const AGAIN: usize = 1;

/// `delta-stepping` as a kernel. It leaves a graph with a negative arc to [`Dijkstra`].
#[derive(Default)]
pub struct WithFallback(DeltaStepping, Dijkstra);

impl Algorithm for WithFallback {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        match self.0.relax(graph, sources, distances, meter) {
            Err(Abort::Unsuited) => self.1.relax(graph, sources, distances, meter),
            result => result,
        }
    }
}

#[derive(Default)]
pub struct DeltaStepping {
    owners: Owners,
    samples: Vec<(i64, f32)>,
}

#[derive(Default)]
struct Owners {
    /// Only the first `count` are in use. The others keep their memory for a later search.
    all: Vec<Owner>,
    count: usize,
    /// Their buckets hold 2^this distances each.
    bucket_bits: u32,
    /// Entries on their way into new buckets.
    pending: Vec<Entry>,
}

/// What belongs to one thread.
#[derive(Default)]
#[repr(align(128))]
struct Owner {
    queues: Queues,
    batch: Vec<Entry>,
    offers: Offers,
    /// The offers from each other owner.
    inboxes: Vec<Vec<Entry>>,
}

/// Where an owner puts the offers that it makes.
#[derive(Default)]
struct Queues {
    /// Its vertices that have come into the current range, and those that have fallen again within
    /// it. The former go first, so that a hub which a long path keeps bringing nearer waits for the
    /// path's end.
    near: [Vec<Entry>; 2],
    /// Its vertices beyond the range.
    far: Buckets,
    /// The offers to each other owner, and the least of those.
    outboxes: Vec<Vec<Entry>>,
    least_posted: Option<i64>,
}

/// What the owners share while they work on one range.
struct Range<'a, G> {
    graph: &'a G,
    distances: &'a [AtomicI64],
    /// The last distance of the range.
    last: i64,
    owners: usize,
    /// An owner breaks off after it has repeated this much work.
    patience: usize,
}

impl Algorithm for DeltaStepping {
    fn relax(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        distances: &mut [i64],
        meter: &mut Meter<'_>,
    ) -> Result<(), Abort> {
        if graph.negative_arcs().is_some_and(|count| count > 0) {
            return Err(Abort::Unsuited);
        }
        let Self { owners, samples } = self;
        distances.fill(UNREACHED);
        owners.all.iter_mut().for_each(|owner| owner.empty_into(0, &mut owners.pending));
        owners.pending.clear();
        for &vertex in sources {
            if std::mem::take(&mut distances[vertex as usize]) == UNREACHED {
                owners.pending.push(Entry { distance: 0, vertex });
            }
        }
        let most_owners = (distances.len() >> (RUN_BITS + 3))
            .clamp(1, rayon::current_num_threads().min(MOST_OWNERS));
        let (distances, mut step) = (share_distances(distances), Step::estimate(graph, samples));
        owners.deal(1, step.bits, distances);

        let mut work = Work::default();
        while let Some(nearest) = owners.deliver() {
            let (last, patience) = (step.end_of_range(nearest), step.patience());
            let range = Range { graph, distances, last, owners: owners.count, patience };
            // The work of the last range predicts that of this one.
            work = owners.run(&range, work.all)?;
            meter.spend(work.all)?;
            step.adapt(work);
            let count = if work.all >= LEAST_SHARED_WORK { most_owners } else { owners.count };
            if count > owners.count || step.bits < owners.bucket_bits {
                owners.deal(count, step.bits.min(owners.bucket_bits), distances);
            }
        }
        Ok(())
    }
}

impl Owners {
    /// Moves all entries into buckets of 2^`bucket_bits` distances, among `count` owners.
    fn deal(&mut self, count: usize, bucket_bits: u32, distances: &[AtomicI64]) {
        (self.count, self.bucket_bits) = (count, bucket_bits);
        self.all.resize_with(self.all.len().max(count), Owner::default);
        for owner in &mut self.all {
            for posted in &mut owner.queues.outboxes {
                posted.retain(|it| {
                    distances[it.vertex as usize].fetch_min(it.distance, Relaxed) > it.distance
                });
            }
            owner.empty_into(bucket_bits, &mut self.pending);
            owner.queues.outboxes.resize_with(count, Vec::new);
            owner.inboxes.resize_with(count, Vec::new);
        }
        for entry in self.pending.drain(..) {
            self.all[owner_of(entry.vertex, count)].queues.far.push(entry);
        }
    }

    /// Swaps each outbox that has been filled for the matching inbox, which is empty. Returns a
    /// distance that no entry is nearer than, or `None` if there are no entries left.
    fn deliver(&mut self) -> Option<i64> {
        let mut nearest = UNREACHED;
        for from in 0..self.count {
            nearest = nearest.min(self.all[from].queues.far.lower_bound().unwrap_or(UNREACHED));
            let Some(least) = self.all[from].queues.least_posted.take() else { continue };
            nearest = nearest.min(least);
            for to in 0..self.count {
                let posted = std::mem::take(&mut self.all[from].queues.outboxes[to]);
                let empty = std::mem::replace(&mut self.all[to].inboxes[from], posted);
                self.all[from].queues.outboxes[to] = empty;
            }
        }
        (nearest != UNREACHED).then_some(nearest)
    }

    fn run(&mut self, range: &Range<'_, impl Arcs>, mut expected: usize) -> Result<Work, Abort> {
        let owners = &mut self.all[..self.count];
        for Owner { queues, .. } in owners.iter_mut() {
            queues.far.take(range.last, &mut queues.near[FRESH]);
            expected += 8 * queues.near[FRESH].len();
        }
        let run = |(index, owner): (usize, &mut Owner)| owner.run(index, range);
        let add = |mut sum: Work, work| {
            sum += work;
            Ok(sum)
        };
        match owners.len() > 1 && expected >= LEAST_SHARED_WORK {
            true => owners.par_iter_mut().enumerate().map(run).try_reduce(Work::default, add),
            false => owners
                .iter_mut()
                .enumerate()
                .map(run)
                .try_fold(Work::default(), |sum, it| add(sum, it?)),
        }
    }
}

/// The runs are scattered by a hash, so that no regular shape of graph gives one owner all the
/// work.
#[inline]
fn owner_of(vertex: Vertex, owners: usize) -> usize {
    (((vertex >> RUN_BITS).wrapping_mul(0x9e37_79b9) as usize >> 16) * owners) >> 16
}

impl Queues {
    /// Takes an offer to one of its own vertices, if that is still lower.
    #[inline]
    fn accept(&mut self, offer: Entry, range: &Range<'_, impl Arcs>) {
        let distance = &range.distances[offer.vertex as usize];
        let before = distance.load(Relaxed);
        if offer.distance >= before {
            return;
        }
        distance.store(offer.distance, Relaxed);
        match offer.distance <= range.last {
            true => self.near[if before <= range.last { AGAIN } else { FRESH }].push(offer),
            false => self.far.push(offer),
        }
    }

    /// Accepts or posts each of `offers`, which the owner with this `index` has made.
    #[inline(never)]
    fn sort(&mut self, offers: &[Entry], index: usize, range: &Range<'_, impl Arcs>) {
        for &offer in offers {
            let owner = owner_of(offer.vertex, range.owners);
            if owner == index {
                self.accept(offer, range);
            } else {
                self.least_posted =
                    Some(self.least_posted.unwrap_or(UNREACHED).min(offer.distance));
                self.outboxes[owner].push(offer);
            }
        }
    }
}

impl Owner {
    fn empty_into(&mut self, bucket_bits: u32, entries: &mut Vec<Entry>) {
        let Queues { near, far, outboxes, least_posted } = &mut self.queues;
        far.reset(bucket_bits, entries);
        let lists =
            outboxes.iter_mut().chain(&mut self.inboxes).chain(near).chain([&mut self.batch]);
        lists.for_each(|list| entries.append(list));
        *least_posted = None;
    }

    /// Applies the offers that it has been sent, and scans its vertices of the range until there
    /// are none.
    fn run(&mut self, index: usize, range: &Range<'_, impl Arcs>) -> Result<Work, Abort> {
        let (Self { queues, batch, offers, inboxes }, mut work) = (self, Work::default());
        for inbox in inboxes {
            inbox.drain(..).for_each(|offer| queues.accept(offer, range));
        }
        while let Some(list) = queues.near.iter().position(|list| !list.is_empty()) {
            if work.repeated > range.patience || work.all > MOST_WORK {
                queues
                    .near
                    .iter_mut()
                    .flat_map(|it| it.drain(..))
                    .for_each(|it| queues.far.push(it));
                break;
            }
            std::mem::swap(batch, &mut queues.near[list]);
            let sort = |offers: &[Entry]| queues.sort(offers, index, range);
            let all = offers.scan(range.graph, range.distances, batch, sort)?;
            work += Work { all, repeated: if list == AGAIN { all } else { 0 } };
        }
        Ok(work)
    }
}
