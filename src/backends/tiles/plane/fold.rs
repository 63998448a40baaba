//! Steps only half of a tile, where a vector is several registers and little has changed.
//!
//! A cell comes out of a pass as it came out of the last, unless it is within four rows of a
//! change. If all changes are in two adjacent lanes, those and the lane on either side are enough to
//! work out the rest. Any four lanes in a row keep their order when one half of a vector is laid
//! over the other, because the lanes wrap round.

use crate::kernel::{Circuit, Lanes, SquareScratch, Vector, each, step_square};

/// Entry `i` is lane `i` and the two after it.
static THREE_LANES: [Lanes; 8] = {
    let (mut masks, mut i) = ([Lanes([0; 8]); 8], 0);
    while i < 24 {
        masks[i / 3].0[(i / 3 + i % 3) % 8] = u64::MAX;
        i += 1;
    }
    masks
};

/// The first of two adjacent lanes that hold all of `lanes`, if folding is of any use.
#[inline(always)]
pub fn narrow_start<V: Vector>(lanes: u8) -> Option<usize> {
    let first = if lanes == 0b1000_0001 { 7 } else { lanes.trailing_zeros() };
    (V::Half::LANES < V::LANES && lanes.rotate_right(first) <= 0b11).then_some(first as usize)
}

/// Does what [`step_square`] does, if there were changes only in lane `first` and the next.
#[inline(always)]
pub fn step_folded<V: Vector, C: Circuit>(
    rows: [V; 8],
    first: usize,
    generations: u32,
    phases: [C; 2],
    scratch: &mut SquareScratch<V>,
) -> [V; 8] {
    // Four rows are spoiled at each end: the upper ones of one lane, and the lower ones of another.
    let [good_upper, good_lower] = [first % 8, (first + 7) % 8].map(|i| V::load(THREE_LANES[i]));
    let from_first_half: V::Half = good_upper.or(good_lower).part(0);
    let folded = each(
        #[inline(always)]
        |j| from_first_half.select(rows[j].part(0), rows[j].part(1)),
    );
    let stepped = step_square::<V::Half>(folded, generations, phases, scratch);
    each(
        #[inline(always)]
        |j| {
            let mut twice = rows[j];
            twice.set_part(0, stepped[j]);
            twice.set_part(1, stepped[j]);
            if j < 4 { good_upper } else { good_lower }.select(twice, rows[j])
        },
    )
}
