//! How a grid is cut into pieces that each fit one buffer binding.

use std::iter::successors;
use std::ops::RangeInclusive;

use super::strips::{HALO, STRIP_BYTES, STRIP_CELLS, strips_across};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Block};

/// The most that moves between host and device at once, unless one row of blocks is larger.
pub const TRANSFER_BYTES: u64 = 4 << 20;

/// Cuts fall between blocks, so that each block belongs to one piece.
#[derive(Clone, Copy)]
pub struct Plan {
    pub grid: Area,
    widest: u64,
    tallest: u64,
    /// Converting cells for a transfer takes far longer than moving them, so threads share that.
    pub transfers_at_once: usize,
}

impl Plan {
    pub fn new(grid: Area, binding_bytes: u64) -> Self {
        /// A row of blocks this wide takes 10 MB on its way to the host.
        const WIDEST: u64 = 1 << 20;
        /// The seams take an invocation a row, and a dispatch may have only 65,535 workgroups.
        const TALLEST: u64 = 1 << 21;
        /// Leaves a row of blocks between any two cuts.
        const LEAST_ROWS: u64 = 128;
        let strips = binding_bytes / STRIP_BYTES;
        let widest = WIDEST.min(strips / LEAST_ROWS * STRIP_CELLS);
        let across = strips_across(widest.min(grid.size()[0] as u64));
        Self {
            grid,
            widest,
            tallest: TALLEST.min(strips / across - 2 * HALO),
            transfers_at_once: 1,
        }
    }

    /// With a transfer for each thread, as far as the grid needs them and `memory` has room.
    pub fn with_threads(self, memory: MemoryLimit) -> Self {
        let needed = self.grid.volume().div_ceil(8 * u128::from(TRANSFER_BYTES));
        let most = needed.min(rayon::current_num_threads() as u128) as usize;
        let mut plans =
            (1..=most).rev().map(|transfers_at_once| Self { transfers_at_once, ..self });
        plans.find(|plan| plan.bytes() <= memory.bytes().into()).unwrap_or(self)
    }

    /// The pieces in reading order.
    pub fn pieces(self) -> impl Iterator<Item = Area> {
        cut(self.grid.ys(), self.tallest).flat_map(move |ys| {
            cut(self.grid.xs(), self.widest)
                .map(move |xs| Area::new((*xs.start(), *ys.start()), (*xs.end(), *ys.end())))
        })
    }

    /// The pieces that lie side by side.
    pub fn columns(self) -> usize {
        cut(self.grid.xs(), self.widest).count()
    }

    /// The rows above and below each piece that copy its neighbours'.
    pub fn ghost_rows(self) -> u64 {
        if self.grid.size()[1] > self.tallest.into() { HALO } else { 0 }
    }

    /// At least what two generations, the seams and the transfers take. It is worked out without
    /// listing the pieces, since a grid that is refused may have any number.
    pub fn bytes(self) -> u128 {
        let [width, height, _] = self.grid.size();
        let parts = |length: u128, most: u64| match length > most.into() {
            true => length / spacing(most) as u128 + 2,
            false => 1,
        };
        let columns = parts(width, self.widest);
        let across = width / u128::from(STRIP_CELLS) + columns;
        let rows = height + parts(height, self.tallest) * u128::from(2 * self.ghost_rows());
        let stored = (rows * u128::from(STRIP_BYTES)).saturating_mul(2 * across + columns);
        let row_of_blocks =
            Block::SIDE as u64 * strips_across(width.min(self.widest.into()) as u64) * STRIP_BYTES;
        // The strips, their plain form and wgpu's staging buffer.
        let in_transit = self.transfers_at_once as u64 * TRANSFER_BYTES.max(row_of_blocks);
        stored.saturating_add(3 * (stored / 2).min(in_transit.into()))
    }
}

/// The parts in which the rows `ys` of `piece` move between host and device.
pub fn transfers(piece: Area, ys: RangeInclusive<i64>) -> impl Iterator<Item = Area> {
    let row_bytes = strips_across(piece.size()[0] as u64) * STRIP_BYTES;
    let rows = ((TRANSFER_BYTES / row_bytes) as i64 & -Block::SIDE).max(Block::SIDE);
    let (first, last) = ys.into_inner();
    let end_from = move |top: i64| last.min((top & -Block::SIDE) + rows - 1);
    let tops = successors(Some(first), move |&top| Some(end_from(top) + 1).filter(|&y| y <= last));
    tops.map(move |top| Area::new((piece.min().x, top), (piece.max().x, end_from(top))))
}

/// Parts of at most `most` cells. If there are several, each is long enough to fill a halo.
fn cut(range: RangeInclusive<i64>, most: u64) -> impl Iterator<Item = RangeInclusive<i64>> {
    let (first, last) = range.into_inner();
    let (spacing, halo) = (spacing(most), HALO as i64);
    let end_from = move |start: i64| {
        let end = ((start + halo - 1).div_euclid(spacing) + 1) * spacing - 1;
        if last - first < most as i64 || last - end < halo { last } else { end }
    };
    let starts =
        successors(Some(first), move |&start| Some(end_from(start) + 1).filter(|&at| at <= last));
    starts.map(move |start| start..=end_from(start))
}

/// The distance between cuts. A part at either end may be longer by less than a halo.
fn spacing(most: u64) -> i64 {
    (most - 2 * HALO) as i64 & -Block::SIDE
}
