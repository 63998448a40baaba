//! A set of seeds or of soup numbers.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::common::text::{joined, quoted};
use crate::{Count, Error, Result};

/// A set of whole numbers, stored as ranges. It parses from text such as `0..999` or `1,5,10..19`,
/// in which a range includes both of its ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranges {
    /// Maps the first number of each range to its last. No two ranges touch.
    ends: BTreeMap<u64, u64>,
}

impl Ranges {
    /// How many numbers it has.
    pub fn len(&self) -> u128 {
        self.ends.iter().map(|(first, last)| u128::from(last - first) + 1).sum()
    }

    /// Whether it has no numbers.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Its ranges, in rising order.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u64>> + '_ {
        self.ends.iter().map(|(&first, &last)| first..=last)
    }

    pub(super) fn contains(&self, number: u64) -> bool {
        self.ends.range(..=number).next_back().is_some_and(|(_, &last)| number <= last)
    }

    pub(super) fn insert(&mut self, range: RangeInclusive<u64>) {
        if range.is_empty() {
            return;
        }
        let (mut first, mut last) = range.into_inner();
        while let Some((&start, &end)) = self.ends.range(..=last.saturating_add(1)).next_back()
            && first <= end.saturating_add(1)
        {
            self.ends.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        self.ends.insert(first, last);
    }

    /// The numbers that are not in `other`.
    pub(super) fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for (first, last) in self.ranges().map(RangeInclusive::into_inner) {
            let mut next = Some(first);
            for (&start, &end) in other.ends.range(..=last).filter(|&(_, &end)| end >= first) {
                rest.extend(next.filter(|&next| next < start).map(|next| next..=start - 1));
                next = end.checked_add(1);
            }
            rest.extend(next.map(|next| next..=last));
        }
        rest
    }

    /// Cuts the numbers, in rising order, into `count` parts of nearly equal length, and returns
    /// the part with the given `index`.
    pub(super) fn part(&self, index: u64, count: u64) -> Self {
        let [start, end] =
            [index, index + 1].map(|at| self.len() * u128::from(at) / u128::from(count));
        let (mut part, mut before) = (Self::default(), 0);
        for (first, last) in self.ranges().map(RangeInclusive::into_inner) {
            let after = before + u128::from(last - first) + 1;
            let (from, to) = (start.max(before), end.min(after));
            let number = |place: u128| first + (place - before) as u64;
            part.extend((from < to).then(|| number(from)..=number(to - 1)));
            before = after;
        }
        part
    }
}

impl Extend<RangeInclusive<u64>> for Ranges {
    fn extend<I: IntoIterator<Item = RangeInclusive<u64>>>(&mut self, ranges: I) {
        ranges.into_iter().for_each(|range| self.insert(range));
    }
}

impl From<RangeInclusive<u64>> for Ranges {
    fn from(range: RangeInclusive<u64>) -> Self {
        let mut set = Self::default();
        set.insert(range);
        set
    }
}

impl FromIterator<u64> for Ranges {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut set = Self::default();
        set.extend(numbers.into_iter().map(|number| number..=number));
        set
    }
}

impl FromStr for Ranges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut set = Self::default();
        for item in text.split(',').map(str::trim) {
            let refuse = |why: &str| Error::invalid(format!("{} {why}", quoted(item)));
            // In `0..1,000` the comma would silently make the range `0..1`.
            if item.len() == 3 && item.starts_with('0') && !set.is_empty() {
                return Err(refuse("looks like a group of digits; write 1000 or 1_000"));
            }
            let number = |text: &str| text.trim().parse::<Count>().ok()?.to_u64();
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let (first, last) = (number(first).zip(number(last.trim_start_matches('='))))
                .ok_or_else(|| {
                    refuse("is not a whole number below 2^64, or a range such as 0..999")
                })?;
            if first > last {
                return Err(refuse("is an empty range"));
            }
            set.insert(first..=last);
        }
        Ok(set)
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&joined(self.ends.iter().map(|(first, last)| format!("{first}..{last}")), ","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The set whose members are the bits of `mask`, counted from `base`.
    fn set(base: u64, mask: u32) -> Ranges {
        (0..6).filter(|bit| mask >> bit & 1 == 1).map(|bit| base + bit).collect()
    }

    #[test]
    fn it_behaves_as_a_set_of_bits_at_both_ends_of_the_numbers() {
        for base in [0, u64::MAX - 5] {
            for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
                assert_eq!(set(base, a).without(&set(base, b)), set(base, a & !b));
                let mut union = set(base, a);
                union.extend(set(base, b).ranges());
                assert_eq!(union, set(base, a | b));
            }
            for (mask, count) in (0..64).flat_map(|mask| (1..8).map(move |count| (mask, count))) {
                let whole = set(base, mask);
                let parts = Vec::from_iter((0..count).map(|index| whole.part(index, count)));
                assert!(
                    parts.iter().flat_map(Ranges::ranges).flatten().eq(whole.ranges().flatten())
                );
            }
        }
    }
}
