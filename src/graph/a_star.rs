//! The A* search from one cell of a grid to another, with octile moves (Hart, Nilsson and Raphael,
//! "A Formal Basis for the Heuristic Determination of Minimum Cost Paths", 1968).
//!
//! It is Dijkstra's algorithm with another order. A cell's *estimate* is its distance from the
//! start plus what would be left to the goal if there were no obstacles. No path through the cell
//! is shorter than that. So the search scans the least estimate first, and stops when that is no
//! less than the goal's distance.

use super::bellman_ford::buckets::{Buckets, Entry};
use super::grid::OCTILE_WEIGHTS;
use super::{Arcs, Distance, Grid, Vertex};
use crate::common::bits::set_bits;
use crate::common::error::Result;
use crate::common::memory::resize;

const STRAIGHT: i64 = OCTILE_WEIGHTS[0];
const DIAGONAL: i64 = OCTILE_WEIGHTS[1];
/// The columns and rows of each step, in the order of [`Grid::neighbours`].
const STEPS: [[i64; 2]; 8] = [[0, -1], [-1, 0], [1, 0], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
/// A step leaves the estimate as it is, or raises it by at least 2 - √2. Buckets are narrower than
/// that, so that few cells are scanned twice.
const BUCKET_BITS: u32 = (2 * STRAIGHT - DIAGONAL).ilog2();

/// For each cell, a bit for each of [`STEPS`] that can be taken from it. All searches share this.
pub struct StepMasks {
    masks: Vec<u8>,
    width: u32,
}

impl StepMasks {
    pub fn of(grid: &Grid) -> Self {
        let mask =
            |cell| grid.neighbours(cell).iter().rfold(0, |mask, it| mask << 1 | u8::from(it.1));
        Self {
            masks: (0..grid.vertex_count() as Vertex).map(mask).collect(),
            width: grid.width() as u32,
        }
    }
}

#[derive(Default)]
pub struct AStar {
    /// Between searches, all are unreached.
    estimates: Vec<i64>,
    /// The cells whose estimate has to be reset.
    reached: Vec<Vertex>,
    buckets: Buckets,
    batch: Vec<Entry>,
}

impl AStar {
    /// The weight of a shortest path, if there is one.
    pub fn length(&mut self, grid: &StepMasks, start: Vertex, goal: Vertex) -> Result<Option<i64>> {
        let Self { estimates, reached, buckets, batch } = self;
        resize(estimates, grid.masks.len(), i64::UNREACHED)?;
        let place = |cell: Vertex| [cell % grid.width, cell / grid.width].map(i64::from);
        let [goal_x, goal_y] = place(goal);
        let left_from = |[x, y]: [i64; 2]| {
            let (across, down) = ((x - goal_x).abs(), (y - goal_y).abs());
            STRAIGHT * across.max(down) + (DIAGONAL - STRAIGHT) * across.min(down)
        };
        buckets.reset(BUCKET_BITS, batch);
        batch.clear();
        estimates[start as usize] = left_from(place(start));
        reached.push(start);
        buckets.push(Entry { distance: estimates[start as usize], vertex: start });
        while let Some(least) = buckets.lower_bound().filter(|&it| it < estimates[goal as usize]) {
            buckets.take(least + (1 << BUCKET_BITS) - 1, batch);
            for Entry { distance: estimate, vertex: cell } in batch.drain(..) {
                if estimate != estimates[cell as usize] {
                    continue;
                }
                let [x, y] = place(cell);
                let so_far = estimate - left_from([x, y]);
                for step in set_bits(grid.masks[cell as usize].into()) {
                    let [right, down] = STEPS[step as usize];
                    let next = (i64::from(cell) + down * i64::from(grid.width) + right) as Vertex;
                    let estimate = so_far
                        + OCTILE_WEIGHTS[step as usize / 4]
                        + left_from([x + right, y + down]);
                    let known = &mut estimates[next as usize];
                    if estimate < *known {
                        if std::mem::replace(known, estimate) == i64::UNREACHED {
                            reached.push(next);
                        }
                        buckets.push(Entry { distance: estimate, vertex: next });
                    }
                }
            }
        }
        let length = Some(estimates[goal as usize]).filter(|&length| length != i64::UNREACHED);
        reached.drain(..).for_each(|cell| estimates[cell as usize] = i64::UNREACHED);
        Ok(length)
    }
}
