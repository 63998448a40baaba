//! Moving a whole crowd, on every thread.
//!
//! An agent's step depends only on the field, its cell and its own throw of the dice, so the crowd
//! can be divided in any way. Most of the time goes on cache misses, so agents are taken in batches,
//! and the next batch's surroundings are fetched while this one moves. Finding the best places is the
//! same for every agent, so it is done in vectors with no branch to mispredict.

use rayon::prelude::*;

use super::Kind;
use super::exits::Exits;
use crate::games::dice::Dice;
use crate::graph::Vertex;
use crate::kernel::prefetch;

const BATCH: usize = 32;
/// The agents in a thread's piece of work.
const PIECE: usize = 1 << 11;
/// Staying, and the steps up, left, right and down.
const STRAIGHT: u32 = 0b010_111_010;

/// A number for each agent of a batch.
type Each = [u32; BATCH];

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
pub fn step_all(kind: Kind, cells: &mut [Vertex], exits: &Exits, field: &[u32], dice: Dice) {
    let width = exits.width();
    // Steps back are taken modulo 2^32.
    let offsets: [Vertex; 9] = std::array::from_fn(|place| {
        let (column, row) = (place as Vertex % 3, place as Vertex / 3);
        row.wrapping_sub(1).wrapping_mul(width as Vertex).wrapping_add(column).wrapping_sub(1)
    });
    // A zombie wants the least distance, which is the greatest once its bits are flipped.
    let (steps, flip) = match kind {
        Kind::Human => (u32::MAX, 0),
        Kind::Zombie => (STRAIGHT, u32::MAX),
    };
    cells.par_chunks_mut(PIECE).enumerate().for_each(|(piece, cells)| {
        for first in (0..cells.len()).step_by(BATCH) {
            let batch = first..cells.len().min(first + BATCH);
            let mut open = [0; BATCH];
            for (open, &cell) in open.iter_mut().zip(&cells[batch.clone()]) {
                *open = exits.of(cell) & steps;
            }
            let best = greatest(&look_around(&cells[batch.clone()], field, width), flip, &open);
            for (agent, best) in batch.zip(best) {
                if let Some(&later) = cells.get(agent + BATCH) {
                    exits.prefetch(later);
                    let middle = later as usize;
                    let column = [middle.wrapping_sub(width), middle, middle + width];
                    column.iter().filter_map(|&at| field.get(at)).for_each(prefetch);
                }
                let (size, members) = &MEMBERS[best as usize];
                let place = members[dice.throw((piece * PIECE + agent) as u64, usize::from(*size))];
                cells[agent] = cells[agent].wrapping_add(offsets[usize::from(place)]);
            }
        }
    });
}

/// For each of the 3 x 3 places, its distance for each agent. Those off the grid mean nothing.
#[inline(always)]
fn look_around(cells: &[Vertex], field: &[u32], width: usize) -> [Each; 9] {
    let mut distances = [[0; BATCH]; 9];
    for (agent, &cell) in (0..BATCH).zip(cells) {
        for row in 0..3 {
            let first = (cell as usize + row * width).wrapping_sub(width + 1);
            let whole = field.get(first..first.wrapping_add(3));
            for column in 0..3 {
                distances[3 * row + column][agent] = match whole {
                    Some(three) => three[column],
                    None => field.get(first.wrapping_add(column)).copied().unwrap_or(0),
                };
            }
        }
    }
    distances
}

/// For each agent, those of its `open` places whose distance is greatest after `flip`.
#[inline(always)]
fn greatest(distances: &[Each; 9], flip: u32, open: &Each) -> Each {
    let mut best = [0; BATCH];
    for agent in 0..BATCH {
        let mut top = 0;
        for (place, distances) in distances.iter().enumerate() {
            top = top.max((distances[agent] ^ flip) & (open[agent] >> place & 1).wrapping_neg());
        }
        for (place, distances) in distances.iter().enumerate() {
            best[agent] |= u32::from(distances[agent] ^ flip == top) << place;
        }
        best[agent] &= open[agent];
    }
    best
}

/// How many of `humans` share a cell with one of `zombies`. `marks` has a clear bit for each cell,
/// and is left so.
pub fn count_bites(humans: &[Vertex], zombies: &[Vertex], marks: &mut [u64]) -> u64 {
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] |= 1 << (cell % 64));
    let is_bitten = |&cell: &Vertex| marks[cell as usize / 64] >> (cell % 64) & 1;
    let bites =
        humans.par_chunks(4 * PIECE).map(|some| some.iter().map(is_bitten).sum::<u64>()).sum();
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] = 0);
    bites
}
