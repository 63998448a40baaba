//! Four-way search of a maze, a cell at a time.
//!
//! In corridors that seldom meet again, the frontier is a few scattered cells, and a tile would
//! spend its vectors on nothing. A plain queue spends its time on mispredicted branches, because
//! there is no telling which way a corridor goes on. This one has none.

use super::UNREACHED;
use crate::common::error::Result;
use crate::common::memory::refill;
use crate::graph::{Grid, Moves, Vertex};

/// So many rows are looked at to tell a maze.
const SAMPLE_ROWS: usize = 16;
/// A maze has under one loop for so many free cells.
const CELLS_PER_LOOP: usize = 16;
/// With more than one source in so many cells, tiles have enough to do even in a maze.
const CELLS_PER_SOURCE: usize = 1 << 10;

#[derive(Default)]
pub struct Maze {
    /// A bit for each free cell that is not yet reached, with a rim of closed cells all round.
    open: Vec<u64>,
    /// Columns and rows, counted from that rim.
    frontier: Vec<[u32; 2]>,
    next: Vec<[u32; 2]>,
}

impl Maze {
    pub fn suits(grid: &Grid, sources: usize) -> bool {
        if grid.moves() != Moves::Four || sources > grid.width() * grid.height() / CELLS_PER_SOURCE
        {
            return false;
        }
        // Each step beyond one for a cell closes a loop. Rows are taken in pairs, because in a maze
        // every other one is mostly wall.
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

    pub fn search(&mut self, grid: &Grid, sources: &[Vertex], levels: &mut [u32]) -> Result<()> {
        let Self { open, frontier, next } = self;
        let (width, words) = (grid.width(), (grid.width() + 1).div_ceil(64));
        refill(open, words * (grid.height() + 2), 0)?;
        for (y, row) in (-1..).zip(open.chunks_mut(words)) {
            for (x, word) in (-1..).step_by(64).zip(row) {
                *word = grid.free_bits(x, y);
            }
        }
        let open = &mut open[..];
        // A step off the right side lands on the left rim of the next row.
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
