//! Moving all the agents of one kind, in parallel.
//!
//! An agent's step depends only on the distance field, its own cell and its own random number, so
//! the agents can be divided among threads in any way. They are moved in batches of 32, in three
//! stages:
//!
//! 1. Gather the distances of the 3 x 3 cells around each agent, and which of those cells are free.
//! 2. Find each agent's best cells. That is the same arithmetic for every agent, with no branch, so
//!    the compiler vectorises it across the batch.
//! 3. Pick one of each agent's best cells at random, and prefetch what the next batch will gather.
//!
//! A set of the 3 x 3 cells around an agent is nine bits, in reading order.

use rayon::prelude::*;

use super::Kind;
use crate::Simd;
use crate::common::random::RandomStream;
use crate::graph::{Arcs, Grid, Vertex};
use crate::kernel::{self, Vector, VectorKernel, prefetch};

const BATCH: usize = 32;
/// The number of agents that a thread takes at a time.
const CHUNK: usize = 1 << 11;
/// The cells that a zombie can choose: its own, and those above, left, right and below.
const STRAIGHT: u32 = 0b010_111_010;
const MIN_CELLS_PER_TASK: usize = 1 << 14;

/// A number for each agent of a batch.
type PerAgent = [u32; BATCH];

/// For each set of the 3 x 3 cells, its size and its members in reading order.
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

/// What one move of all the agents of `kind` depends on.
pub struct Step<'a> {
    pub kind: Kind,
    pub neighbours: &'a FreeNeighbours,
    /// The distances to the other kind.
    pub field: &'a [u32],
    pub random: RandomStream,
}

/// The cells and indices of the agents that one task moves.
struct Chunk<'a> {
    step: &'a Step<'a>,
    cells: &'a mut [Vertex],
    indices: &'a [u32],
}

impl Step<'_> {
    /// Moves the agents on `cells`. Their `indices` select their random numbers.
    pub fn move_agents(&self, cells: &mut [Vertex], indices: &[u32], simd: Simd) {
        let chunks = cells.par_chunks_mut(CHUNK).zip(indices.par_chunks(CHUNK));
        chunks.for_each(|(cells, indices)| kernel::run(simd, Chunk { step: self, cells, indices }));
    }
}

/// This uses no `Vector`. It is a `VectorKernel` only so that its loops are compiled for each
/// instruction set.
impl VectorKernel for Chunk<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { step: &Step { kind, neighbours, field, random }, cells, indices } = self;
        let width = neighbours.width;
        // Negative offsets are taken modulo 2^32.
        let offsets: [Vertex; 9] = std::array::from_fn(|place| {
            let (column, row) = (place as Vertex % 3, place as Vertex / 3);
            row.wrapping_sub(1).wrapping_mul(width as Vertex).wrapping_add(column).wrapping_sub(1)
        });
        // A zombie wants the least distance, which is the greatest once its bits are flipped.
        let (steps, flip) = match kind {
            Kind::Human => (u32::MAX, 0),
            Kind::Zombie => (STRAIGHT, u32::MAX),
        };
        let (mut open, mut distances) = ([0; BATCH], [[0; BATCH]; 9]);
        for start in (0..cells.len()).step_by(BATCH) {
            let batch = start..cells.len().min(start + BATCH);
            for (agent, &cell) in (0..BATCH).zip(&cells[batch.clone()]) {
                open[agent] = neighbours.of(cell) & steps;
                for (distances, distance) in distances.iter_mut().zip(around(cell, field, width)) {
                    distances[agent] = distance;
                }
            }
            for (agent, &best) in batch.zip(&greatest(&distances, flip, &open)) {
                if let Some(&later) = cells.get(agent + BATCH) {
                    neighbours.prefetch(later);
                    rows_around(later, field, width).into_iter().flatten().for_each(prefetch);
                }
                let (size, members) = &MEMBERS[best as usize];
                let place = members[random.index(indices[agent].into(), usize::from(*size))];
                cells[agent] = cells[agent].wrapping_add(offsets[usize::from(place)]);
            }
        }
    }
}

/// The distances of the 3 x 3 cells centred on `cell`. The values for cells off the grid are
/// arbitrary.
#[inline(always)]
fn around(cell: Vertex, field: &[u32], width: usize) -> [u32; 9] {
    match rows_around(cell, field, width) {
        Some([&[a, b, c], &[d, e, f], &[g, h, i]]) => [a, b, c, d, e, f, g, h, i],
        None => std::array::from_fn(|place| {
            let at = (cell as usize + place / 3 * width + place % 3).wrapping_sub(width + 1);
            field.get(at).copied().unwrap_or(0)
        }),
    }
}

/// The three rows of distances around `cell`, or `None` if they would run past either end of
/// `field`.
#[inline(always)]
fn rows_around(cell: Vertex, field: &[u32], width: usize) -> Option<[&[u32; 3]; 3]> {
    let first = (cell as usize).checked_sub(width + 1)?;
    let rows = field.get(first..)?.get(..2 * width + 3)?;
    Some([rows.first_chunk()?, rows.get(width..)?.first_chunk()?, rows.last_chunk()?])
}

/// For each agent, the set of its `open` cells whose distance is greatest after an XOR with `flip`.
#[inline(always)]
fn greatest(distances: &[PerAgent; 9], flip: u32, open: &PerAgent) -> PerAgent {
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

/// Counts the `humans` that share a cell with one of `zombies`. `marks` is a scratch bitmap with a
/// bit for each cell. It must be clear, and is left clear.
pub fn count_bites(humans: &[Vertex], zombies: &[Vertex], marks: &mut [u64]) -> u64 {
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] |= 1 << (cell % 64));
    let is_bitten = |&cell: &Vertex| marks[cell as usize / 64] >> (cell % 64) & 1;
    let bites =
        humans.par_chunks(4 * CHUNK).map(|some| some.iter().map(is_bitten).sum::<u64>()).sum();
    zombies.iter().for_each(|&cell| marks[cell as usize / 64] = 0);
    bites
}

/// Which of its eight neighbours are free, as a byte for each cell, so that one read tells an agent
/// where it can go.
#[derive(Clone)]
pub struct FreeNeighbours {
    width: usize,
    bytes: Vec<u8>,
}

impl FreeNeighbours {
    pub fn new(grid: &Grid) -> Self {
        let cells =
            (0..grid.vertex_count() as Vertex).into_par_iter().with_min_len(MIN_CELLS_PER_TASK);
        Self { width: grid.width(), bytes: cells.map(|cell| packed(grid, cell)).collect() }
    }

    /// Updates the bytes around the cell `changed`, after it has been blocked or freed in `grid`.
    pub fn update(&mut self, grid: &Grid, changed: Vertex) {
        let (x, y) = grid.cell(changed);
        for row in y.saturating_sub(1)..=y + 1 {
            for cell in (x.saturating_sub(1)..=x + 1).filter_map(|column| grid.vertex(column, row))
            {
                self.bytes[cell as usize] = packed(grid, cell);
            }
        }
    }

    /// The set of free cells among the 3 x 3 centred on `cell`, which must itself be free.
    #[inline]
    fn of(&self, cell: Vertex) -> u32 {
        let byte = u32::from(self.bytes[cell as usize]);
        byte & 0x0f | 0x10 | (byte & 0xf0) << 1
    }

    #[inline]
    fn prefetch(&self, cell: Vertex) {
        prefetch(&self.bytes[cell as usize]);
    }
}

/// The free neighbours of `cell` as eight bits. The bit of the cell itself is left out.
fn packed(grid: &Grid, cell: Vertex) -> u8 {
    let free = grid.free_around(cell);
    (free & 0x0f | free >> 1 & 0xf0) as u8
}
