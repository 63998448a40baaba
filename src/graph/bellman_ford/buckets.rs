//! A queue that hands out all vertices in a range of distances at once.
//!
//! A *bucket* holds 2^`shift` consecutive distances, and a range is one or more buckets. An array
//! with a list for each bucket would be too long if some arcs are far heavier than others. So this
//! is a radix heap in base 64 (Denardo and Fox, "Shortest-Route Methods", 1979): the buckets near
//! the current one have a list each, and those further away share lists, which are split when their
//! turn comes.
//!
//! An entry's *level* is the highest digit in which its bucket differs from the current one. Each
//! level has a list for each value of that digit. If the current bucket is 70, for example:
//!
//! ```text
//! buckets   70 to 127       level 0, a list for each bucket
//! buckets  128 to 4095      level 1, a list for each 64 buckets
//! buckets 4096 to 262143    level 2, a list for each 4096 buckets
//! ```

use crate::graph::Vertex;

const DIGIT: u32 = 6;
const LEVELS: usize = 63_u32.div_ceil(DIGIT) as usize;

/// A vertex, and the distance that it had when it was pushed. That is not negative.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct Entry {
    pub distance: i64,
    pub vertex: Vertex,
}

#[derive(Default)]
pub struct Buckets {
    shift: u32,
    current: u64,
    lists: Vec<Vec<Entry>>,
    /// For each level, a bit for each list that is not empty.
    occupied: [u64; LEVELS],
}

impl Buckets {
    /// Empties the queue into `entries`, and starts again with buckets of 2^`shift` distances.
    pub fn reset(&mut self, shift: u32, entries: &mut Vec<Entry>) {
        self.lists.resize_with(LEVELS << DIGIT, Vec::new);
        for (level, occupied) in self.occupied.iter_mut().enumerate() {
            for digit in crate::common::bits::set_bits(std::mem::take(occupied)) {
                entries.append(&mut self.lists[level << DIGIT | digit as usize]);
            }
        }
        (self.shift, self.current) = (shift, 0);
    }

    /// The entry must not lie before the current bucket.
    #[inline]
    pub fn push(&mut self, entry: Entry) {
        let bucket = entry.distance as u64 >> self.shift;
        let level = ((bucket ^ self.current) | 1).ilog2() / DIGIT;
        let digit = (bucket >> (level * DIGIT)) % 64;
        self.occupied[level as usize] |= 1 << digit;
        self.lists[(level as usize) << DIGIT | digit as usize].push(entry);
    }

    /// The level and the digit of the first list that is not empty, and its first bucket.
    #[inline]
    fn first_list(&self) -> Option<(u32, u32, u64)> {
        let level = self.occupied.iter().position(|&lists| lists != 0)? as u32;
        let digit = self.occupied[level as usize].trailing_zeros();
        let higher_digits = self.current >> (level * DIGIT) & !63;
        Some((level, digit, (higher_digits | u64::from(digit)) << (level * DIGIT)))
    }

    /// No entry is nearer than this, though all may be much farther. It is `None` if the queue is
    /// empty.
    #[inline]
    pub fn lower_bound(&self) -> Option<i64> {
        self.first_list().map(|(.., bucket)| (bucket << self.shift) as i64)
    }

    /// Appends to `batch` all entries up to the distance `last`, which ends a bucket.
    ///
    /// The caller takes the distances in ranges of 2^k, each of which starts at a multiple of its
    /// width. It must not push an entry that lies before the latest range.
    #[inline]
    pub fn take(&mut self, last: i64, batch: &mut Vec<Entry>) {
        let last = last as u64 >> self.shift;
        while let Some((level, digit, first)) = self.first_list().filter(|list| list.2 <= last) {
            self.occupied[level as usize] ^= 1 << digit;
            let index = (level << DIGIT | digit) as usize;
            if first + (1 << (level * DIGIT)) - 1 > last {
                let mut list = std::mem::take(&mut self.lists[index]);
                self.current = first;
                list.drain(..).for_each(|entry| self.push(entry));
                self.lists[index] = list;
            } else if batch.is_empty() {
                std::mem::swap(batch, &mut self.lists[index]);
            } else {
                batch.append(&mut self.lists[index]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::common::random::Rng;

    #[test]
    fn entries_come_out_as_from_a_sorted_set() {
        for shift in [0, 5, 40] {
            let (mut buckets, mut batch, mut rng) = (Buckets::default(), Vec::new(), Rng::new(1));
            let (mut sorted, mut pushed) = (BTreeSet::from([(0, 0)]), 0);
            buckets.reset(shift, &mut batch);
            buckets.push(Entry::default());
            while let Some(nearest) = buckets.lower_bound() {
                let last = nearest | ((1 << (shift + rng.size_up_to(12) as u32 - 1)) - 1);
                buckets.take(last, &mut batch);
                let due = Vec::from_iter(sorted.extract_if(.., |it| it.0 <= last));
                let taken = BTreeSet::from_iter(batch.drain(..).map(|it| (it.distance, it.vertex)));
                assert_eq!(Vec::from_iter(taken), due);
                for _ in due.repeat(3).into_iter().take(9000 - pushed as usize) {
                    let entry = Entry { distance: last + rng.size_up_to(1 << 50), vertex: pushed };
                    sorted.insert((entry.distance, entry.vertex));
                    buckets.push(entry);
                    pushed += 1;
                }
            }
            assert_eq!((sorted.len(), pushed), (0, 9000));
        }
    }
}
