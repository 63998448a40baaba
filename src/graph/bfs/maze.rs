//! Breadth-first search of a maze, with four-way moves, on one thread.
//!
//! It returns the level of each cell, or `u32::MAX`. In corridors that seldom rejoin, the frontier
//! is a few scattered cells, so the tiled search would spend its vectors on nothing. A plain queue
//! spends its time on mispredicted branches instead, because the way that a corridor continues is
//! unpredictable.
//!
//! This search has no branch that depends on the walls. It always writes all four neighbours of a
//! cell to the next frontier, and advances the write position by one only if the neighbour was
//! open. A border of closed cells around the grid makes tests for its edges unnecessary.

use super::{UNREACHED, Watch};
use crate::common::error::Result;
use crate::common::memory::refill;
use crate::graph::{Grid, Moves, Vertex};

/// The most pairs of rows that are sampled to recognise a maze.
const SAMPLE_ROWS: usize = 16;
/// A grid is a maze if it has less than one loop per this many free cells.
const CELLS_PER_LOOP: usize = 16;
/// With more than one source per this many cells, the tiled search has enough to do even in a maze.
const CELLS_PER_SOURCE: usize = 1 << 10;

#[derive(Default)]
pub struct Maze {
    /// A bit for each free cell that has not been reached, with a border of closed cells all round.
    open: Vec<u64>,
    /// The column and row of each cell, counted from the border.
    frontier: Vec<[u32; 2]>,
    next: Vec<[u32; 2]>,
}

impl Maze {
    /// Whether `grid` looks like a maze, and a search from `sources` cells is sparse enough.
    pub fn suits(grid: &Grid, sources: usize) -> bool {
        if grid.moves() != Moves::Four || sources > grid.width() * grid.height() / CELLS_PER_SOURCE
        {
            return false;
        }
        // A tree has about as many edges as cells, and each further edge closes a loop. Rows are
        // sampled in pairs, because every other row of a maze is mostly wall.
        let (mut cells, mut steps) = (0, 0);
        let pairs = (0..grid.height() as isize).step_by(grid.height().div_ceil(SAMPLE_ROWS).max(8));
        for y in pairs.flat_map(|y| [y, y + 1]) {
            for x in (0..grid.width() as isize).step_by(63) {
                let row = grid.free_bits(x, y);
                let own = row & u64::MAX >> 1;
                cells += own.count_ones() as usize;
                for onwards in [row >> 1, grid.free_bits(x, y + 1)] {
                    steps += (own & onwards).count_ones() as usize;
                }
            }
        }
        steps < cells + cells / CELLS_PER_LOOP
    }

    pub fn search(
        &mut self,
        grid: &Grid,
        sources: &[Vertex],
        levels: &mut [u32],
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        let Self { open, frontier, next } = self;
        let (width, words) = (grid.width(), (grid.width() + 1).div_ceil(64));
        refill(open, words * (grid.height() + 2), 0)?;
        for (y, row) in (-1..).zip(open.chunks_mut(words)) {
            for (x, word) in (-1..).step_by(64).zip(row) {
                *word = grid.free_bits(x, y);
            }
        }
        let open = &mut open[..];
        // Closes a cell, and returns 1 if it was open. A step off the right side lands on a closed
        // bit: padding, or the left border of the next row.
        let mut close = |[x, y]: [u32; 2]| {
            let word = &mut open[y as usize * words + x as usize / 64];
            let was_open = *word >> (x % 64) & 1;
            *word &= !(1 << (x % 64));
            was_open as usize
        };
        levels.fill(UNREACHED);
        let cells = sources.iter().map(|&source| grid.cell(source));
        frontier.clear();
        frontier
            .extend(cells.map(|(x, y)| [x as u32 + 1, y as u32 + 1]).filter(|&at| close(at) == 1));
        let (mut level, mut count) = (0, frontier.len());
        while count > 0 {
            watch.count(count)?;
            if next.len() < 4 * count {
                refill(next, 4 * count, [0; 2])?;
            }
            for &[x, y] in &frontier[..std::mem::take(&mut count)] {
                levels[(y as usize - 1) * width + x as usize - 1] = level;
                for neighbour in [[x, y - 1], [x - 1, y], [x + 1, y], [x, y + 1]] {
                    next[count] = neighbour;
                    count += close(neighbour);
                }
            }
            std::mem::swap(frontier, next);
            level += 1;
        }
        Ok(())
    }
}
