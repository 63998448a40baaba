//! Counting an algorithm's work, so that it can be stopped or cut off.

use super::Abort;
use crate::Control;
use crate::graph::check_stop;

/// The work between two looks at the [`Control`].
const STOP_INTERVAL: usize = 1 << 16;

/// Counts work in units of one relaxed arc. A scanned vertex counts as one more.
pub struct Meter<'a> {
    control: &'a Control,
    spent: usize,
    next_look: usize,
    /// The work at which the algorithm is cut off.
    limit: usize,
    budget: Budget,
}

/// The work that an algorithm may do.
#[derive(Clone, Copy)]
pub struct Budget {
    /// What it has at the start, and the most that it can have saved at any time.
    pub allowance: usize,
    /// What it earns for each unit of *useful* work, which is that of a vertex's first scan.
    pub per_useful: usize,
}

impl Budget {
    pub fn fixed(allowance: usize) -> Self {
        Self { allowance, per_useful: 0 }
    }
}

impl<'a> Meter<'a> {
    /// A meter without a limit.
    pub fn new(control: &'a Control) -> Self {
        let budget = Budget::fixed(usize::MAX / 4);
        Self { control, spent: 0, next_look: STOP_INTERVAL, limit: budget.allowance, budget }
    }

    /// A new meter with the same control.
    pub fn with(&self, budget: Budget) -> Self {
        Self { limit: budget.allowance, budget, ..Self::new(self.control) }
    }

    pub fn spent(&self) -> usize {
        self.spent
    }

    /// Counts `work`. It fails if the search has been stopped, or is over its budget.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Abort> {
        self.spent += work;
        if self.spent >= self.next_look {
            self.next_look = self.spent + STOP_INTERVAL;
            self.check_stop()?;
        }
        if self.spent <= self.limit { Ok(()) } else { Err(Abort::Unsuited) }
    }

    /// Records that `work`, which is about to be spent, is useful. Not every algorithm does this.
    #[inline]
    pub fn earn(&mut self, work: usize) {
        let Budget { allowance, per_useful } = self.budget;
        self.limit = (self.limit + per_useful * work).min(self.spent + work + allowance);
    }

    pub fn check_stop(&self) -> Result<(), Abort> {
        Ok(check_stop(self.control)?)
    }
}
