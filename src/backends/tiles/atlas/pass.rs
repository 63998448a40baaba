//! Deals the tiles that are awake out to the threads.
//!
//! The list is in order of number, so each part of it falls in its own range of the store, and the
//! borrow checker can see that no two threads write to one tile.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Alarms, Atlas, Links, Store};
use crate::common::error::Result;
use crate::life::Cell;

/// With several shares each, a thread that runs ahead can take work from one that falls behind.
const MOST_SHARES_PER_THREAD: usize = 8;
/// Such a share moves between caches, so it has to be this many times the least size to pay.
const SPARE_SHARE_FACTOR: usize = 4;

/// A part of a pass.
pub struct Share<'a, W, const N: usize> {
    pub awake: &'a [u32],
    /// The tiles that it may write to, which start at number `first`.
    pub tiles: W,
    pub first: usize,
    pub places: &'a [Cell],
    pub links: &'a [Links<N>],
    /// For each awake tile, by number, which parts of it or its halo have changed.
    pub calls: &'a [u8],
    pub alarms: &'a mut Alarms,
}

/// Writable tiles, which can be dealt out.
pub trait Divisible: Send {
    /// Gives away the first `count` tiles.
    fn take_front(&mut self, count: usize) -> Self;
}

impl<T: Send> Divisible for &mut [T] {
    fn take_front(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).expect("awake tiles exist")
    }
}

impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    fn take_front(&mut self, count: usize) -> Self {
        (self.0.take_front(count), self.1.take_front(count))
    }
}

impl<S: Store, const N: usize> Atlas<S, N> {
    /// Has `step` work through the tiles that are awake, and returns how many there were.
    ///
    /// `split` divides the store into what all threads read and what each writes a part of.
    /// A share has at least `least_share` tiles, since fewer are not worth the hand-over.
    pub fn pass<'a, R: Sync, W: Divisible>(
        &'a mut self,
        least_share: usize,
        split: impl FnOnce(&'a mut S) -> (R, W),
        step: impl Fn(&R, Share<'_, W, N>) + Sync,
    ) -> Result<usize> {
        self.make_wanted_tiles()?;
        // Asking for the pool's size starts the global pool, which a small pattern never needs.
        let is_small = self.ids.len() < 2 * least_share;
        let threads = if is_small { 1 } else { rayon::current_num_threads() };
        while threads > 1 && self.thread_alarms.len() < threads {
            let mut alarms = Alarms::default();
            alarms.resize(self.links.len())?;
            self.thread_alarms.push(Mutex::new(alarms));
        }
        self.alarms.drain_into(&mut self.awake, &mut self.answered);

        let (awake, places, links) = (&self.awake[..], &self.places[..], &self.links[..]);
        let calls = self.answered.calls();
        let (shared, mut tiles) = split(&mut self.store);
        let useful = awake.len() / least_share;
        if threads == 1 || useful < 2 {
            step(
                &shared,
                Share { awake, tiles, first: 0, places, links, calls, alarms: &mut self.alarms },
            );
            return Ok(awake.len());
        }
        let each = (useful / threads / SPARE_SHARE_FACTOR).clamp(1, MOST_SHARES_PER_THREAD);
        let mut end = 0;
        let shares = awake.chunks(awake.len().div_ceil(useful.min(threads * each)));
        let shares = shares.map(|awake| {
            let first = std::mem::replace(&mut end, awake[awake.len() - 1] as usize + 1);
            (awake, tiles.take_front(end - first), first)
        });
        let shares = shares.collect::<Vec<_>>().into_par_iter().with_max_len(1);
        shares.for_each(|(awake, tiles, first)| {
            // Only this thread takes this lock, so it never waits.
            let own = &self.thread_alarms[rayon::current_thread_index().unwrap_or(0)];
            let alarms = &mut *own.lock().unwrap_or_else(PoisonError::into_inner);
            step(&shared, Share { awake, tiles, first, places, links, calls, alarms });
        });
        for alarms in &mut self.thread_alarms {
            self.alarms.absorb(alarms.get_mut().unwrap_or_else(PoisonError::into_inner));
        }
        Ok(awake.len())
    }
}
