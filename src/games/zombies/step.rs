//! Moving a whole crowd, on every thread.
//!
//! An agent's step depends only on the field, its cell and its own throw of the dice, so the crowd
//! can be divided in any way. Which step is best is as good as random, so a branch on it would be
//! mispredicted; the 3 x 3 cells around an agent are handled as a set of bits instead.

use rayon::prelude::*;

use super::Kind;
use crate::games::dice::Dice;
use crate::graph::{Grid, Vertex};

/// The agents in a thread's piece of work.
const PIECE: usize = 1 << 11;
/// Staying, and the steps up, left, right and down.
const STRAIGHT: u32 = 0b010_111_010;

/// For each set of the 3 x 3 places, its size and its members in reading order.
static MEMBERS: [(u8, [u8; 9]); 512] = {
    let mut sets = [(0, [0; 9]); 512];
    let mut index = 0;
    while index < 512 * 9 {
        let (set, place) = (index / 9, index % 9);
        let (size, members) = &mut sets[set];
        if set >> place & 1 == 1 {
            members[*size as usize] = place as u8;
            *size += 1;
        }
        index += 1;
    }
    sets
};

/// Moves each of `cells` by `field`, which holds the distances to the other kind.
pub fn step_all(kind: Kind, cells: &mut [Vertex], grid: &Grid, field: &[u32], dice: Dice) {
    let width = grid.width() as Vertex;
    // Steps back are taken modulo 2^32.
    let offsets: [Vertex; 9] = std::array::from_fn(|place| {
        let (column, row) = (place as Vertex % 3, place as Vertex / 3);
        row.wrapping_sub(1).wrapping_mul(width).wrapping_add(column).wrapping_sub(1)
    });
    cells.par_chunks_mut(PIECE).enumerate().for_each(|(piece, cells)| {
        for (index, cell) in (piece * PIECE..).zip(cells) {
            let open = grid.free_around(*cell);
            let around = around(field, *cell as usize, width as usize);
            let best = match kind {
                Kind::Human => greatest(around, open),
                Kind::Zombie => greatest(around.map(|distance| !distance), open & STRAIGHT),
            };
            let (size, members) = &MEMBERS[best as usize];
            let place = members[dice.throw(index as u64, usize::from(*size))];
            *cell = cell.wrapping_add(offsets[usize::from(place)]);
        }
    });
}

/// The distances of the 3 x 3 cells around one. Those of places off the grid mean nothing.
#[inline(always)]
fn around(field: &[u32], cell: usize, width: usize) -> [u32; 9] {
    let three = |middle: usize| {
        let whole = field.get(middle.wrapping_sub(1)..).and_then(<[u32]>::first_chunk);
        whole.copied().unwrap_or_else(|| three_at_an_end(field, middle))
    };
    bytemuck::cast([three(cell.wrapping_sub(width)), three(cell), three(cell + width)])
}

#[cold]
fn three_at_an_end(field: &[u32], middle: usize) -> [u32; 3] {
    [-1, 0, 1].map(|side| field.get(middle.wrapping_add_signed(side)).copied().unwrap_or(0))
}

/// Those of the `open` places that have the greatest value. The middle is always open.
#[inline(always)]
fn greatest(values: [u32; 9], open: u32) -> u32 {
    let mut top = 0;
    for (place, value) in values.into_iter().enumerate() {
        top = top.max(value & (open >> place & 1).wrapping_neg());
    }
    let mut equals = 0;
    for (place, value) in values.into_iter().enumerate() {
        equals |= u32::from(value == top) << place;
    }
    equals & open
}

/// How many of `humans` share a cell with one of `zombies`. `marks` has a clear bit for each cell,
/// and is left so.
pub fn count_bites(humans: &[Vertex], zombies: &[Vertex], marks: &mut [u64]) -> u64 {
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] |= 1 << (cell % 64));
    let is_bitten = |&cell: &Vertex| marks[cell as usize / 64] >> (cell % 64) & 1;
    let bites = humans.iter().map(is_bitten).sum();
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] = 0);
    bites
}
