//! Every distinct square, held once, and what each is known to become.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::leaf::Leaf;
use super::summary::Summaries;
use super::table::{Claim, Full, Table};
use crate::kernel::prefetch;
use crate::life::quadtree::Weights;

/// Names a square. Its level is known from where it is found.
pub type Id = u32;

/// The empty square of any level. No other square is empty.
pub const EMPTY: Id = 0;

/// Set in the id of a leaf, so that squares of different levels never have the same quarters.
pub const LEAF: Id = 1 << 31;

/// North-west, north-east, south-west and south-east.
pub type Quarters = [Id; 4];

/// Tells apart the futures of one square: how far ahead, and from which phase of the rule. Never 0.
pub type Span = u32;

/// What is known of a square's middle after some span. A square remembers one span at a time.
pub enum Future {
    Unknown,
    /// Some thread is working on it. This only steers other threads away; none ever waits.
    Begun,
    Known(Id),
}

/// A branch is two words of quarters, and one with a span above the id of its future.
pub type Branches = Table<2, 3>;
pub type Leaves = Table<16, 16>;
pub const FUTURE_WORD: usize = 2;
const BEGUN: u64 = 1;

pub struct Store {
    pub branches: Branches,
    pub leaves: Leaves,
    /// Kept between generations, so that counting the cells again costs only the new squares.
    pub weights: Mutex<Weights>,
    pub summaries: Mutex<Summaries>,
}

/// Where one thread puts its new squares. It lasts until the store is next resized.
#[derive(Default)]
pub struct Claims {
    branches: Claim,
    leaves: Claim,
}

impl Store {
    pub fn weights(&self) -> MutexGuard<'_, Weights> {
        self.weights.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn summaries(&self) -> MutexGuard<'_, Summaries> {
        self.summaries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes_of_counts(&self) -> u64 {
        self.weights().bytes() + self.summaries().bytes()
    }

    pub fn forget_counts_over(&mut self, bytes: u64) {
        if self.bytes_of_counts() > bytes {
            (self.weights, self.summaries) = Default::default();
        }
    }

    #[inline(always)]
    pub fn quarters(&self, branch: Id) -> Quarters {
        bytemuck::cast(self.branches.key(branch))
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: Id) -> Leaf {
        self.leaves.key(leaf & !LEAF)
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        let words = self.leaves.item(leaf & !LEAF);
        [0, 8, 15].into_iter().for_each(|word| prefetch(&words[word]));
    }

    /// The squares that have these quarters. They are looked up side by side, so that their waits
    /// for memory overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(
        &self,
        squares: &[Quarters; N],
        claims: &mut Claims,
    ) -> Result<[Id; N], Full> {
        let mut ids = [EMPTY; N];
        let keys: [[u64; 2]; N] = bytemuck::cast(*squares);
        intern_all::<2, 3, N>(&self.branches, &keys, &mut claims.branches, &mut ids)?;
        Ok(ids)
    }

    pub fn join(&self, quarters: Quarters, claims: &mut Claims) -> Result<Id, Full> {
        self.join_all(&[quarters], claims).map(|[id]| id)
    }

    /// The ids of up to `N` leaves.
    #[inline(always)]
    pub fn add_leaves<const N: usize>(
        &self,
        leaves: &[Leaf],
        claims: &mut Claims,
    ) -> Result<[Id; N], Full> {
        let mut ids = [EMPTY; N];
        intern_all(&self.leaves, leaves, &mut claims.leaves, &mut ids)?;
        Ok(ids.map(|number| if number == EMPTY { EMPTY } else { number | LEAF }))
    }

    #[inline(always)]
    pub fn future(&self, branch: Id, span: Span) -> Future {
        match self.branches.item(branch)[FUTURE_WORD].load(Acquire) {
            _ if branch == EMPTY => Future::Known(EMPTY),
            word if word >> 32 == u64::from(span) => Future::Known(word as Id),
            BEGUN => Future::Begun,
            _ => Future::Unknown,
        }
    }

    /// If this overwrites what another thread has just found, it is found again.
    #[inline(always)]
    pub fn begin(&self, branch: Id) {
        self.branches.item(branch)[FUTURE_WORD].store(BEGUN, Relaxed);
    }

    #[inline(always)]
    pub fn remember(&self, branch: Id, span: Span, future: Id) {
        let word = u64::from(span) << 32 | u64::from(future);
        self.branches.item(branch)[FUTURE_WORD].store(word, Release);
    }

    /// The future that a branch remembers, whatever its span.
    pub fn any_future(&self, branch: Id) -> Id {
        let word = self.branches.item(branch)[FUTURE_WORD].load(Acquire);
        if word == BEGUN { EMPTY } else { word as Id }
    }
}

/// Leaves 0 as the number of a key that is all zeros.
#[inline(always)]
fn intern_all<const KEY: usize, const WORDS: usize, const N: usize>(
    table: &Table<KEY, WORDS>,
    keys: &[[u64; KEY]],
    claim: &mut Claim,
    numbers: &mut [u32; N],
) -> Result<(), Full> {
    let mut hashes = [0; N];
    hashes.iter_mut().zip(keys).for_each(|(hash, key)| *hash = table.locate(key));
    if N > 1 {
        hashes[..keys.len()].iter().for_each(|&hash| table.prefetch_likely(hash));
    }
    for ((key, hash), number) in keys.iter().zip(hashes).zip(numbers) {
        if key.iter().fold(0, |any, word| any | word) != 0 {
            *number = table.intern(key, hash, claim)?;
        }
    }
    Ok(())
}
