//! Gosper's recursion, which computes the future of a square from the futures of smaller squares.
//!
//! Cut the square into 4 x 4 parts. Nine overlapping squares of 2 x 2 parts fit in it, and their
//! futures form a 3 x 3 grid. Four overlapping squares fit in that grid, and their futures are the
//! quarters of the answer.
//!
//! ```text
//!   the square        after round 1       after round 2
//! +--+--+--+--+
//! |  |  |  |  |        +--+--+--+
//! +--+--+--+--+        |  |  |  |           +--+--+
//! |  |  |  |  |        +--+--+--+           |  |  |
//! +--+--+--+--+  --->  |  |  |  |   --->    +--+--+
//! |  |  |  |  |        +--+--+--+           |  |  |
//! +--+--+--+--+        |  |  |  |           +--+--+
//! |  |  |  |  |        +--+--+--+
//! +--+--+--+--+
//! ```
//!
//! Each round takes half of the generations. If the leap is shorter than the square allows, round 1
//! only cuts out the nine middles, and round 2 takes all of the generations.
//!
//! Threads do not divide the work in advance. Each runs the whole recursion and marks the squares
//! that it has begun. A thread defers a square that another has begun until it has nothing else to
//! do in that round. Then it enters that square too, and the two share its work in the same way one
//! level down. So no thread ever waits, and the answer is the same whichever thread finds it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::store::{BASE_LEVEL, Claims, EMPTY, Future, FutureKey, Id, Leaf, Quarters, Root, Store};
use super::table::Full;
use crate::kernel::{self, CompiledRule, Lanes, Vector, VectorKernel, each, step_square};
use crate::life::Control;

/// Why a thread returned without an answer. The futures that it found on the way are remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// The store has no space for another square.
    Full,
    /// The caller has stopped the run, or another thread has returned.
    Stopped,
}

impl From<Full> for Halt {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// What the threads of one leap share.
pub struct Leap<'a> {
    pub store: &'a Store,
    pub rule: &'a CompiledRule,
    pub control: &'a Control,
    /// The leap takes 2^`power` generations.
    pub power: u32,
    /// Whether the leap starts in the second phase of a rule that alternates.
    pub is_odd: bool,
    /// Tells the other threads to return. It guards no data, so relaxed ordering is enough.
    pub is_over: AtomicBool,
}

/// One thread's state during a leap.
pub struct Worker<'a> {
    leap: &'a Leap<'a>,
    store: &'a Store,
    claims: Claims,
    squares_begun: u32,
    /// After a halt, the squares that the recursion was in the middle of using.
    pub in_use: Vec<Id>,
}

impl<'a> Worker<'a> {
    pub fn new(leap: &'a Leap<'a>) -> Self {
        let (claims, in_use) = (Claims::default(), Vec::new());
        Self { leap, store: leap.store, claims, squares_begun: 0, in_use }
    }

    pub fn leap_from(&mut self, mut root: Root) -> Result<Root, Halt> {
        // Only the middle half of a square has a known future, and the cells spread into it.
        for _ in root.level..(root.level + 2).max(self.leap.power + 3) {
            let [nw, ne, sw, se] = self.store.quarters(root.id);
            let o = EMPTY;
            let padded = [[o, o, o, nw], [o, o, ne, o], [o, sw, o, o], [se, o, o, o]];
            let quarters = self.store.join_all(&padded, &mut self.claims)?;
            root = Root { id: self.store.join(quarters, &mut self.claims)?, level: root.level + 1 };
        }
        self.in_use.push(root.id);
        let [id] = self.futures([root.id], root.level)?;
        self.cropped(Root { id, level: root.level - 1 })
    }

    /// Strips empty margins from `root` while its live cells all lie in its middle.
    fn cropped(&mut self, mut root: Root) -> Result<Root, Halt> {
        while root.level > BASE_LEVEL {
            let parts = self.store.quarters(root.id).map(|quarter| self.store.quarters(quarter));
            let outside = |i: usize| (0..4).any(|part| part != 3 - i && parts[i][part] != EMPTY);
            if (0..4).any(outside) {
                break;
            }
            let middle = [0, 1, 2, 3].map(|i| parts[i][3 - i]);
            root = Root { id: self.store.join(middle, &mut self.claims)?, level: root.level - 1 };
        }
        Ok(root)
    }

    /// A square of `level` steps 2 to this power generations: a quarter of its side, unless the
    /// leap is shorter.
    #[inline(always)]
    fn power_at(&self, level: u32) -> u32 {
        self.leap.power.min(level - 2)
    }

    #[inline(always)]
    fn key_at(&self, level: u32) -> FutureKey {
        2 * (self.power_at(level) + 1) + u32::from(self.leap.is_odd)
    }

    /// The futures of the squares of one round.
    #[inline(always)]
    fn futures<const N: usize>(&mut self, squares: [Id; N], level: u32) -> Result<[Id; N], Halt> {
        if level == BASE_LEVEL {
            return self.base_futures(squares);
        }
        let key = self.key_at(level);
        let (mut futures, mut deferred) = ([EMPTY; N], 0_u32);
        for (i, square) in squares.into_iter().enumerate() {
            match self.store.future(square, key) {
                Future::Known(future) => futures[i] = future,
                Future::Begun => deferred |= 1 << i,
                Future::Unknown => futures[i] = self.compute_future(square, level)?,
            }
        }
        while deferred != 0 {
            let i = deferred.ilog2() as usize;
            deferred ^= 1 << i;
            futures[i] = match self.store.future(squares[i], key) {
                Future::Known(future) => future,
                _ => self.compute_future(squares[i], level)?,
            };
        }
        Ok(futures)
    }

    /// The futures of squares of four leaves. Those that are unknown are stepped in one batch.
    #[inline(always)]
    fn base_futures<const N: usize>(&mut self, squares: [Id; N]) -> Result<[Id; N], Halt> {
        let key = self.key_at(BASE_LEVEL);
        let mut futures = [EMPTY; N];
        let (mut unknown, mut quarters, mut count) = ([0; N], [[EMPTY; 4]; N], 0);
        for (i, square) in squares.into_iter().enumerate() {
            if let Future::Known(future) = self.store.future(square, key) {
                futures[i] = future;
            } else {
                (unknown[count], quarters[count]) = (i, self.store.quarters(square));
                quarters[count].into_iter().for_each(|leaf| self.store.prefetch_leaf(leaf));
                count += 1;
            }
        }
        if count > 0 {
            let generations = 1 << self.power_at(BASE_LEVEL);
            let found: [Id; N] = self.step_leaves(&quarters[..count], generations)?;
            for (&i, future) in unknown[..count].iter().zip(found) {
                self.store.remember(squares[i], key, future);
                futures[i] = future;
            }
        }
        Ok(futures)
    }

    #[inline(never)]
    fn step_leaves<const N: usize>(
        &mut self,
        squares: &[Quarters],
        generations: u32,
    ) -> Result<[Id; N], Full> {
        let middles = &mut [[0; 16]; N][..squares.len()];
        let (store, rule) = (self.store, self.leap.rule);
        kernel::run(rule.simd, StepLeaves { store, squares, generations, middles, rule });
        self.store.add_leaves(middles, &mut self.claims)
    }

    /// Computes and remembers the future of a square above the base level.
    fn compute_future(&mut self, square: Id, level: u32) -> Result<Id, Halt> {
        /// A tree can have more levels than a thread has stack for.
        const LEVELS_PER_STACK_CHECK: u32 = 16;
        const SQUARES_PER_CLOCK_CHECK: u32 = 64;
        self.squares_begun = self.squares_begun.wrapping_add(1);
        if self.squares_begun.is_multiple_of(SQUARES_PER_CLOCK_CHECK)
            && (self.leap.is_over.load(Relaxed) || self.leap.control.should_stop())
        {
            return Err(Halt::Stopped);
        }
        self.store.begin(square);
        let mut parts = Subsquares::default();
        let future = if level.is_multiple_of(LEVELS_PER_STACK_CHECK) {
            self.combine_on_a_deep_stack(square, level, &mut parts)
        } else {
            self.combine(square, level, &mut parts)
        };
        match future {
            Ok(future) => self.store.remember(square, self.key_at(level), future),
            Err(_) => self.in_use.extend(parts.first.iter().chain(&parts.second)),
        }
        future
    }

    #[cold]
    fn combine_on_a_deep_stack(
        &mut self,
        square: Id,
        level: u32,
        parts: &mut Subsquares,
    ) -> Result<Id, Halt> {
        stacker::maybe_grow(512 << 10, 8 << 20, || self.combine(square, level, parts))
    }

    /// The two rounds that the top of this file shows.
    #[inline(always)]
    fn combine(&mut self, square: Id, level: u32, parts: &mut Subsquares) -> Result<Id, Halt> {
        let store = self.store;
        let [nw, ne, sw, se] = store.quarters(square);
        let (a, b) = (store.quarters(nw), store.quarters(ne));
        let (c, d) = (store.quarters(sw), store.quarters(se));
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let m = if self.power_at(level) == level - 2 {
            let [north, west, middle, east, south] = store.join_all(&between, &mut self.claims)?;
            parts.first = [nw, north, ne, west, middle, east, sw, south, se];
            self.futures(parts.first, level - 1)?
        } else {
            let [north, west, middle, east, south] = between;
            self.middles(&[a, north, b, west, middle, east, c, south, d], level - 1)?
        };
        let overlapping = [0, 1, 3, 4].map(|i| [m[i], m[i + 1], m[i + 3], m[i + 4]]);
        parts.second = store.join_all(&overlapping, &mut self.claims)?;
        let quarters = self.futures(parts.second, level - 1)?;
        Ok(store.join(quarters, &mut self.claims)?)
    }

    /// The middles of nine squares, without any stepping.
    #[inline(never)]
    fn middles(&mut self, squares: &[Quarters; 9], level: u32) -> Result<[Id; 9], Full> {
        if level == BASE_LEVEL {
            return self.step_leaves(squares, 0);
        }
        let inner = |square: Quarters| [0, 1, 2, 3].map(|i| self.store.quarters(square[i])[3 - i]);
        self.store.join_all(&squares.map(inner), &mut self.claims)
    }
}

/// The squares of the two rounds. They must survive a garbage collection after a halt.
#[derive(Default)]
struct Subsquares {
    first: [Id; 9],
    second: [Id; 4],
}

/// Computes the middle leaf of each square of four leaves, from 0 to 16 `generations` later.
struct StepLeaves<'a> {
    store: &'a Store,
    squares: &'a [Quarters],
    generations: u32,
    middles: &'a mut [Leaf],
    rule: &'a CompiledRule,
}

impl VectorKernel for StepLeaves<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let low_halves = V::splat(u32::MAX.into());
        let mut scratch = Default::default();
        for (&[nw, ne, sw, se], middle) in self.squares.iter().zip(self.middles) {
            let west: [V; 4] = stacked(self.store.leaf(nw), self.store.leaf(sw));
            let east: [V; 4] = stacked(self.store.leaf(ne), self.store.leaf(se));
            let rows = each(
                #[inline(always)]
                |j| match j % 2 {
                    0 => low_halves.select(west[j / 2], east[j / 2].shl(32)),
                    _ => low_halves.select(west[j / 2].shr(32), east[j / 2]),
                },
            );
            let rows = step_square::<V, 8>(rows, 0..self.generations, self.rule, &mut scratch);
            for (words, &[even, odd]) in middle.chunks_exact_mut(4).zip(rows.as_chunks().0) {
                let pairs = low_halves.select(even.shr(16), odd.shl(16));
                words.copy_from_slice(&pairs.lanes().0[2..6]);
            }
        }
    }
}

/// The 64 rows of two leaves, one above the other, with two rows in each lane.
#[inline(always)]
fn stacked<V: Vector>(north: Leaf, south: Leaf) -> [V; 4] {
    each(
        #[inline(always)]
        |pair| {
            V::load(Lanes(each(
                #[inline(always)]
                |lane| if lane < 4 { north } else { south }[4 * pair + lane % 4],
            )))
        },
    )
}
