//! Finds the exact lifespan and period of a run, for little more than the cost of stepping it.
//!
//! # The plain algorithm
//!
//! Keep every generation, and compare each new one with all the earlier ones. The first that comes
//! back is at the *lifespan*, and the distance is the *period*.
//!
//! # The optimisations
//!
//! **Only one generation in each *interval* is kept and compared.** Two equal snapshots are both in
//! the cycle, and their distance is a multiple of the period. The period is then the least divisor
//! that brings the cells back. The lifespan lies within one interval, and a bisection finds it.
//! With an interval of 64, ash of period 2 that settles at generation 1,000 goes like this:
//!
//! ```text
//!  generation   896     960    1024    1088
//!                |-------|----x--|-------|      1088 equals 1024, and so does 1026
//!                        '-------'              bisect: does t equal t + 2?
//! ```
//!
//! **The snapshots are thinned out** when there are too many, and the interval doubles.
//!
//! **A *probe* compares every generation of one interval.** One of those is a whole number of
//! periods after some snapshot, so a probe finds any cycle that has been completed. Without it an
//! odd period p would take p intervals to show. There is a probe at each thinning, and one at the
//! end.
//!
//! Cells are compared bit by bit. No answer rests on a hash.

use crate::backends::replay::{Replay, Snapshot};
use crate::{Control, Result};

#[derive(Clone, Copy)]
pub struct Cycle {
    pub lifespan: u64,
    pub period: u64,
}

impl Cycle {
    /// The first generation that has the same cells as `generation`, which is in the cycle.
    pub fn first_like(self, generation: u64) -> u64 {
        self.lifespan + (generation - self.lifespan) % self.period
    }
}

/// The snapshots of one run.
pub struct History<G: Replay> {
    /// The generations rise from 0, by no more than `interval` at a time.
    saved: Vec<(u64, Snapshot<G::Saved>)>,
    interval: u64,
    /// The memory that the snapshots take, and the most that they should.
    bytes: u64,
    most_bytes: u64,
    /// The period is a multiple of this, which is 2 if the rule alternates.
    least_period: u64,
    /// Two generations that have equal cells.
    repeat: Option<[u64; 2]>,
}

impl<G: Replay> History<G> {
    pub fn new(
        start: Snapshot<G::Saved>,
        interval: u64,
        most_bytes: u64,
        alternates: bool,
    ) -> Self {
        let (bytes, least_period) = (G::bytes_of(&start), 1 + u64::from(alternates));
        Self { saved: vec![(0, start)], interval, bytes, most_bytes, least_period, repeat: None }
    }

    /// The generation of the newest snapshot.
    pub fn age(&self) -> u64 {
        self.saved.last().map_or(0, |(generation, _)| *generation)
    }

    /// Whether the caller may step another interval by itself, and [`add`](Self::add) the result.
    pub fn wants_more(&self, horizon: u64) -> bool {
        self.repeat.is_none() && !self.is_full() && self.age() + self.interval <= horizon
    }

    fn is_full(&self) -> bool {
        const FEWEST: usize = 4;
        const MOST: usize = 256;
        let count = self.saved.len() - 1;
        count.is_multiple_of(2)
            && (count >= MOST || count >= FEWEST && self.bytes > self.most_bytes)
    }

    pub fn add(&mut self, generation: u64, snapshot: Snapshot<G::Saved>) {
        self.compare(generation, &snapshot);
        self.bytes += G::bytes_of(&snapshot);
        self.saved.push((generation, snapshot));
    }

    fn compare(&mut self, generation: u64, snapshot: &Snapshot<G::Saved>) {
        let is_same = |(earlier, saved): &&(u64, _)| {
            saved == snapshot && (generation - earlier).is_multiple_of(self.least_period)
        };
        self.repeat = self.saved.iter().rfind(is_same).map(|&(earlier, _)| [earlier, generation]);
    }

    /// Runs on until the cells repeat, and returns the cycle. It is `None` if no generation up to
    /// `horizon` repeats an earlier one. Afterwards [`Self::go_to`] can reach any generation up to
    /// the end of the cycle, or else up to `horizon`.
    pub fn find_cycle(
        &mut self,
        grid: &mut G,
        horizon: u64,
        control: &Control,
    ) -> Result<Option<Cycle>> {
        while self.repeat.is_none() {
            self.go_to(self.age(), grid, control)?;
            while self.repeat.is_none() && !self.is_full() && self.age() < horizon {
                let generations = self.interval.min(horizon - self.age());
                grid.step(generations, control)?;
                self.add(self.age() + generations, grid.save()?);
            }
            self.probe(grid, control)?;
            if self.repeat.is_some() || self.age() == horizon {
                break;
            }
            self.saved = std::mem::take(&mut self.saved).into_iter().step_by(2).collect();
            self.bytes = self.saved.iter().map(|(_, snapshot)| G::bytes_of(snapshot)).sum();
            self.interval *= 2;
        }
        let Some(repeat) = self.repeat else { return Ok(None) };
        let period = self.period(repeat, grid, control)?;
        let lifespan = self.lifespan(repeat[0], period, grid, control)?;
        // A probe looks beyond the horizon, by a distance that differs between kinds of grid.
        Ok((lifespan + period <= horizon).then_some(Cycle { lifespan, period }))
    }

    /// Compares each generation of the next interval. `grid` is at the newest snapshot.
    fn probe(&mut self, grid: &mut G, control: &Control) -> Result<()> {
        let age = self.age();
        for generation in age + 1..=age + self.interval.min(age) {
            if self.repeat.is_some() {
                break;
            }
            grid.step(1, control)?;
            let key = grid.key()?;
            if self.saved.iter().any(|(_, saved)| saved.key == key) {
                self.compare(generation, &grid.save()?);
            }
        }
        Ok(())
    }

    /// The index of the last snapshot at or before `generation`.
    fn index_of(&self, generation: u64) -> usize {
        self.saved.partition_point(|(saved, _)| *saved <= generation) - 1
    }

    pub fn go_to(&self, generation: u64, grid: &mut G, control: &Control) -> Result<()> {
        let (start, snapshot) = &self.saved[self.index_of(generation)];
        grid.restore(snapshot, *start)?;
        grid.step(generation - start, control)
    }

    fn period(&self, [earlier, later]: [u64; 2], grid: &mut G, control: &Control) -> Result<u64> {
        let start = &self.saved[self.index_of(earlier)].1;
        let divisors = divisors(later - earlier).into_iter();
        for period in divisors.filter(|divisor| divisor.is_multiple_of(self.least_period)) {
            self.go_to(earlier + period, grid, control)?;
            if grid.save()? == *start {
                return Ok(period);
            }
        }
        Ok(later - earlier)
    }

    /// The first generation that equals the one `period` later. `in_cycle` is one that does.
    fn lifespan(
        &self,
        mut in_cycle: u64,
        period: u64,
        grid: &mut G,
        control: &Control,
    ) -> Result<u64> {
        // `pair` is the cells at the generation `outside`, and one period later.
        let (mut outside, mut pair) = loop {
            let Some(before) = in_cycle.checked_sub(1) else { return Ok(0) };
            let (generation, first) = &self.saved[self.index_of(before)];
            self.go_to(generation + period, grid, control)?;
            match grid.save()? {
                second if second == *first => in_cycle = *generation,
                second => break (*generation, [first.clone(), second]),
            }
        };
        while in_cycle - outside > 1 {
            let half = (in_cycle - outside) / 2;
            grid.restore(&pair[0], outside)?;
            grid.step(half, control)?;
            let first = grid.save()?;
            if period > half {
                grid.restore(&pair[1], outside + period)?;
            }
            grid.step(period.min(half), control)?;
            match grid.save()? {
                second if second == first => in_cycle = outside + half,
                second => (outside, pair) = (outside + half, [first, second]),
            }
        }
        Ok(in_cycle)
    }
}

/// The divisors of `number` that are less than it, in rising order.
pub fn divisors(number: u64) -> Vec<u64> {
    let small = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor));
    let mut all = Vec::from_iter(small.flat_map(|divisor| [divisor, number / divisor]));
    all.sort_unstable();
    all.dedup();
    all.pop();
    all
}
