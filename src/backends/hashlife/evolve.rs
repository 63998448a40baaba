//! Gosper's recursion: the future of a square's middle, from the futures of smaller squares.
//!
//! Threads do not divide the work in advance. Each runs the whole recursion, notes which squares it
//! has begun, and puts off those that another has begun until it has nothing else to do. Then it
//! goes into them too, and the same happens a level down. So no thread ever waits, and the answer
//! is the same whoever finds it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::leaf::{LEAF_LEVEL, StepLeaves};
use super::store::{Claims, EMPTY, Future, Id, Quarters, Span, Store};
use super::table::Full;
use crate::kernel::CompiledRule;
use crate::life::Control;

/// The level whose quarters are leaves.
pub const BASE_LEVEL: u32 = LEAF_LEVEL + 1;

/// A square of side 2^`level`, centred on the origin, that holds every live cell.
#[derive(Clone, Copy)]
pub struct Root {
    pub id: Id,
    pub level: u32,
}

/// Why a thread came back without an answer. What it found on the way is remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Full,
    /// By the caller, or by another thread's coming back.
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
    /// It takes 2^`power` generations.
    pub power: u32,
    /// Whether it starts in the second phase of a rule that alternates.
    pub is_odd: bool,
    /// Calls the other threads back. It guards no data.
    pub is_over: AtomicBool,
}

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

    /// A square can look a quarter of its side ahead, and does unless the leap is shorter.
    #[inline(always)]
    fn power_at(&self, level: u32) -> u32 {
        self.leap.power.min(level - 2)
    }

    #[inline(always)]
    fn span_at(&self, level: u32) -> Span {
        2 * (self.power_at(level) + 1) + u32::from(self.leap.is_odd)
    }

    #[inline(always)]
    fn futures<const N: usize>(&mut self, squares: [Id; N], level: u32) -> Result<[Id; N], Halt> {
        if level == BASE_LEVEL {
            return self.base_futures(squares);
        }
        let span = self.span_at(level);
        let (mut futures, mut put_off) = ([EMPTY; N], 0_u32);
        for (i, square) in squares.into_iter().enumerate() {
            match self.store.future(square, span) {
                Future::Known(future) => futures[i] = future,
                Future::Begun => put_off |= 1 << i,
                Future::Unknown => futures[i] = self.work_out(square, level)?,
            }
        }
        while put_off != 0 {
            let i = put_off.ilog2() as usize;
            put_off ^= 1 << i;
            futures[i] = match self.store.future(squares[i], span) {
                Future::Known(future) => future,
                _ => self.work_out(squares[i], level)?,
            };
        }
        Ok(futures)
    }

    #[inline(always)]
    fn base_futures<const N: usize>(&mut self, squares: [Id; N]) -> Result<[Id; N], Halt> {
        let span = self.span_at(BASE_LEVEL);
        let mut futures = [EMPTY; N];
        let (mut unknown, mut quarters, mut count) = ([0; N], [[EMPTY; 4]; N], 0);
        for (i, square) in squares.into_iter().enumerate() {
            if let Future::Known(future) = self.store.future(square, span) {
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
                self.store.remember(squares[i], span, future);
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
        self.leap.rule.run(StepLeaves { store: self.store, squares, generations, middles });
        self.store.add_leaves(middles, &mut self.claims)
    }

    /// The future of a square above the base level.
    fn work_out(&mut self, square: Id, level: u32) -> Result<Id, Halt> {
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
        let mut parts = Parts::default();
        let future = if level.is_multiple_of(LEVELS_PER_STACK_CHECK) {
            self.combine_on_a_deep_stack(square, level, &mut parts)
        } else {
            self.combine(square, level, &mut parts)
        };
        match future {
            Ok(future) => self.store.remember(square, self.span_at(level), future),
            Err(_) => self.in_use.extend(parts.first.iter().chain(&parts.second)),
        }
        future
    }

    #[cold]
    fn combine_on_a_deep_stack(
        &mut self,
        square: Id,
        level: u32,
        parts: &mut Parts,
    ) -> Result<Id, Halt> {
        stacker::maybe_grow(512 << 10, 8 << 20, || self.combine(square, level, parts))
    }

    /// Nine overlapping squares of half the side give a 3 x 3 grid of middles. The four squares in
    /// that grid give the quarters of the answer. Each round takes half of the generations, or, in a
    /// short leap, the second takes all.
    #[inline(always)]
    fn combine(&mut self, square: Id, level: u32, parts: &mut Parts) -> Result<Id, Halt> {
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

    /// The middles of squares as they are now.
    #[inline(never)]
    fn middles(&mut self, squares: &[Quarters; 9], level: u32) -> Result<[Id; 9], Full> {
        if level == BASE_LEVEL {
            return self.step_leaves(squares, 0);
        }
        let inner = |square: Quarters| [0, 1, 2, 3].map(|i| self.store.quarters(square[i])[3 - i]);
        self.store.join_all(&squares.map(inner), &mut self.claims)
    }
}

/// The squares whose futures make up that of a larger one.
#[derive(Default)]
struct Parts {
    first: [Id; 9],
    second: [Id; 4],
}
