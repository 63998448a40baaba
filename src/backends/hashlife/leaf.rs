//! The bottom of the tree: squares of 32 x 32 cells, stepped four at a time in vector registers.

use super::store::{Quarters, Store};
use crate::kernel::{Circuit, Lanes, RuleJob, Vector, each, square_scratch, step_square};

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// Two rows to a word, in the order in which [`step_square`] wants them.
pub type Leaf = [u64; 16];

/// The word that holds row `y`, and the row's shift in it.
fn place_of(y: usize) -> (usize, usize) {
    (y % 8 / 2 * 4 + y / 8, y % 2 * 32)
}

pub fn row(leaf: &Leaf, y: usize) -> u32 {
    let (word, shift) = place_of(y);
    (leaf[word] >> shift) as u32
}

pub fn add_row(leaf: &mut Leaf, y: usize, row: u32) {
    let (word, shift) = place_of(y);
    leaf[word] |= u64::from(row) << shift;
}

/// Finds the middle leaf of each square of four leaves, up to 16 generations later.
pub struct StepLeaves<'a> {
    pub store: &'a Store,
    pub squares: &'a [Quarters],
    pub generations: u32,
    pub middles: &'a mut [Leaf],
}

impl RuleJob for StepLeaves<'_> {
    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, phases: [C; 2]) {
        let low_halves = V::splat(u32::MAX.into());
        let mut scratch = square_scratch::<V>(phases);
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
            let rows = step_square(rows, self.generations, phases, &mut scratch);
            for (words, &[even, odd]) in middle.chunks_exact_mut(4).zip(rows.as_chunks().0) {
                let pairs = low_halves.select(even.shr(16), odd.shl(16));
                words.copy_from_slice(&pairs.lanes().0[2..6]);
            }
        }
    }
}

/// One leaf above another, two rows to a lane.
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
