//! One part of some work that is split over the tasks of a job array.

use std::str::FromStr;

use super::Ranges;
use crate::{Error, Result};

/// One of several equal parts of a sweep or a census. It parses from text such as `2/8`.
///
/// Job arrays count from 0 or from 1, and both work: part 0 is the same as the last part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// It is counted from 0, so it is one less than the number that users write.
    index: u64,
    count: u64,
}

impl Shard {
    /// Part `number` of `count`. It fails if `count` is 0, or is less than `number`.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        if count == 0 || number > count {
            return Err(Error::invalid(format!("there is no part {number} of {count}")));
        }
        let count = u64::from(count);
        Ok(Self { index: (u64::from(number) + count - 1) % count, count })
    }

    /// This shard's share of `numbers`. Each `turn` moves the shares on to the next shard, which
    /// evens out the load if there are fewer numbers than shards.
    pub(super) fn share(self, numbers: &Ranges, turn: usize) -> Ranges {
        numbers.part((self.index + turn as u64) % self.count, self.count)
    }
}

/// The default is all of the work.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(number, count): (&str, &str)| {
            number.trim().parse().ok().zip(count.trim().parse().ok())
        };
        let (number, count) = (text.split_once('/').and_then(parse))
            .ok_or_else(|| Error::invalid("a shard is written I/N, such as 2/8"))?;
        Self::new(number, count)
    }
}
