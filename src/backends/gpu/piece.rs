//! Splits a grid into *pieces*: rectangles that each fit one buffer binding on the device.
//!
//! Most grids are a single piece. Pieces that lie side by side read each other's edge columns
//! through `seams.wgsl`. Pieces that lie one above another store [`HALO`] *ghost rows* of each
//! other, which are copied before each pass.

use std::iter::successors;
use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::context::Context;
use super::shader::{COUNTERS, Kernel, WORKGROUP, dispatch};
use super::strips::{self, HALO, STRIP_BYTES, STRIP_CELLS, strips_across};
use crate::{Area, Block, Cells, MemoryLimit, Result, Visit};

/// The most bytes that move between host and device at once, unless one row of blocks is larger.
pub const TRANSFER_BYTES: u64 = 4 << 20;

/// Where a grid is cut. Cuts fall between blocks, so that each block belongs to one piece.
#[derive(Clone, Copy)]
pub struct Plan {
    pub grid: Area,
    widest: u64,
    tallest: u64,
    /// The number of threads that transfer cells. Converting the cells takes far longer than moving
    /// them.
    pub transfers_at_once: usize,
}

impl Plan {
    pub fn new(grid: Area, binding_bytes: u64) -> Self {
        /// A row of blocks this wide takes 10 MB on its way to the host.
        const WIDEST: u64 = 1 << 20;
        /// The seams take an invocation a row, and a dispatch may have only 65,535 workgroups.
        const TALLEST: u64 = 1 << 21;
        /// A binding must hold this many rows, which leaves a row of blocks between any two cuts.
        const MIN_ROWS: u64 = 128;
        let strips = binding_bytes / STRIP_BYTES;
        let widest = WIDEST.min(strips / MIN_ROWS * STRIP_CELLS);
        let across = strips_across(widest.min(grid.size()[0] as u64));
        Self {
            grid,
            widest,
            tallest: TALLEST.min(strips / across - 2 * HALO),
            transfers_at_once: 1,
        }
    }

    /// The same plan with one transfer for each thread, or fewer if the grid is small or `memory`
    /// is short.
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

    /// The number of pieces that lie side by side.
    pub fn columns(self) -> usize {
        cut(self.grid.xs(), self.widest).count()
    }

    /// The number of ghost rows above each piece, and below it.
    pub fn ghost_rows(self) -> u64 {
        if self.grid.size()[1] > self.tallest.into() { HALO } else { 0 }
    }

    /// An upper bound on the memory for two generations, the seams and the transfers. It is
    /// computed without listing the pieces, because a grid that is refused may have any number of
    /// them.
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
        // Cells in transit are held three times: as strips, as plain rows and in wgpu's staging
        // buffer.
        let in_transit = self.transfers_at_once as u64 * TRANSFER_BYTES.max(row_of_blocks);
        stored.saturating_add(3 * (stored / 2).min(in_transit.into()))
    }
}

/// The parts in which the rows `ys` of `piece` move between host and device.
fn transfers(piece: Area, ys: RangeInclusive<i64>) -> impl Iterator<Item = Area> {
    let row_bytes = strips_across(piece.size()[0] as u64) * STRIP_BYTES;
    let rows = ((TRANSFER_BYTES / row_bytes) as i64 & -Block::SIDE).max(Block::SIDE);
    let (first, last) = ys.into_inner();
    let end_from = move |top: i64| last.min((top & -Block::SIDE) + rows - 1);
    let tops = successors(Some(first), move |&top| Some(end_from(top) + 1).filter(|&y| y <= last));
    tops.map(move |top| Area::new((piece.min().x, top), (piece.max().x, end_from(top))))
}

/// Cuts `range` into parts of at most `most` cells. If there are several, each is long enough to
/// fill a halo.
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

pub const COUNTER_BYTES: u64 = COUNTERS * size_of::<u32>() as u64;
const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// The same struct as `Shape` in `common.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    width: u32,
    height: u32,
    ghost_rows: u32,
    band_rows: u32,
    west_width: u32,
    east_width: u32,
    grid_xs: [i32; 2],
    grid_ys: [i32; 2],
}

pub struct Piece {
    pub area: Area,
    ghost_rows: u64,
    /// The two buffers of cells. A pass reads one *side* and writes the other.
    sides: [wgpu::Buffer; 2],
    shape: wgpu::Buffer,
    seams: wgpu::Buffer,
    pub counters: wgpu::Buffer,
}

impl Piece {
    /// A piece in which every cell is dead.
    pub fn new(context: &Context, area: Area, ghost_rows: u64) -> Result<Self> {
        let [width, height, _] = area.size().map(|side| side as u64);
        let column_bytes = (height + 2 * ghost_rows) * STRIP_BYTES;
        let uniform = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        context.attempt(|| Self {
            area,
            ghost_rows,
            sides: [(); 2].map(|()| context.buffer(strips_across(width) * column_bytes, STORAGE)),
            // Some drivers round a uniform's size up.
            shape: context.buffer(size_of::<Shape>().next_multiple_of(16) as u64, uniform),
            seams: context.buffer(column_bytes, STORAGE),
            counters: context.buffer(COUNTER_BYTES, STORAGE),
        })
    }

    /// Makes the bindings that read side 0, and those that read side 1.
    pub fn bind(
        &self,
        context: &Context,
        [west, east]: [&Self; 2],
        grid: Area,
    ) -> Result<[wgpu::BindGroup; 2]> {
        // An edge that is over 2^30 cells away has no effect, so its distance is clamped to fit 32
        // bits.
        let near = |offset: i64| offset.clamp(-1 << 30, 1 << 30) as i32;
        let (start, last) = (grid.min().minus(self.area.min()), grid.max().minus(self.area.min()));
        let shape = Shape {
            width: self.width() as u32,
            height: self.height() as u32,
            ghost_rows: self.ghost_rows as u32,
            band_rows: self.band_rows() as u32,
            west_width: west.width() as u32,
            east_width: east.width() as u32,
            grid_xs: [start.x, last.x + 1].map(near),
            grid_ys: [start.y, last.y + 1].map(near),
        };
        let bind_side = |side: usize| {
            let [own, west, east] = [self, west, east].map(|piece| &piece.sides[side]);
            self.bind_group(context, [own, west, east, &self.sides[1 - side]])
        };
        context.attempt(|| {
            context.queue.write_buffer(&self.shape, 0, bytemuck::bytes_of(&shape));
            [0, 1].map(bind_side)
        })
    }

    /// Call this only inside [`Context::attempt`].
    fn bind_group(
        &self,
        context: &Context,
        [own, west, east, next]: [&wgpu::Buffer; 4],
    ) -> wgpu::BindGroup {
        let buffers = [&self.shape, own, west, east, next, &self.seams, &self.counters];
        let entries = (0..).zip(buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let (layout, entries) = (&context.bindings, &Vec::from_iter(entries));
        context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        })
    }

    /// The number of workgroups that gives each band one invocation.
    pub fn band_workgroups(&self) -> u32 {
        let bands = strips_across(self.width()) * self.height().div_ceil(self.band_rows());
        bands.div_ceil(WORKGROUP) as u32
    }

    /// The number of workgroups that gives each stored row one invocation.
    pub fn row_workgroups(&self) -> u32 {
        (self.height() + 2 * self.ghost_rows).div_ceil(WORKGROUP) as u32
    }

    /// The height of a band. Each band reads a halo above and below, so a tall one wastes less. But
    /// a large GPU needs about 50,000 invocations at once, and several rounds of them to finish
    /// evenly.
    fn band_rows(&self) -> u64 {
        const BANDS_WANTED: u64 = 1 << 18;
        (strips_across(self.width()) * self.height() / BANDS_WANTED).clamp(4 * HALO, 32 * HALO)
    }

    /// Fills the ghost rows on both sides of the cut between this piece and the one `below`.
    pub fn exchange_ghost_rows(
        &self,
        below: &Self,
        side: usize,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let (halo, bytes) = (HALO as i64, HALO * self.row_bytes());
        let (end, top) = (self.area.max().y + 1, below.area.min().y);
        for ((from, from_y), (to, to_y)) in
            [((self, end - halo), (below, top - halo)), ((below, top), (self, end))]
        {
            let (source, target) = (&from.sides[side], &to.sides[side]);
            encoder.copy_buffer_to_buffer(
                source,
                from.offset(from_y),
                target,
                to.offset(to_y),
                bytes,
            );
        }
    }

    /// Copies this piece's part of `cells` to side 0, on at most `threads` threads.
    pub fn upload(&self, context: &Context, cells: &dyn Cells, threads: usize) -> Result<()> {
        let upload_part = |&part: &Area| {
            let Some(strips) = strips::pack(cells, part)? else { return Ok(()) };
            let (offset, bytes) = (self.offset(part.min().y), bytemuck::cast_slice(&strips));
            context.attempt(|| context.queue.write_buffer(&self.sides[0], offset, bytes))?;
            // wgpu keeps its own copy of each write until that has been carried out.
            context.submit(|_| ())?;
            context.wait()
        };
        let parts = Vec::from_iter(transfers(self.area, self.area.ys()));
        let shares = parts.par_chunks(parts.len().div_ceil(threads));
        shares.try_for_each(|share| share.iter().try_for_each(upload_part))
    }

    /// Reads this piece's blocks that meet `area` from the device, and passes them to `visit`.
    pub fn download(
        &self,
        context: &Context,
        side: usize,
        area: Area,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        let Some(area) = area.intersection(self.area) else { return Ok(()) };
        for part in transfers(self.area, area.ys()) {
            let (offset, bytes) =
                (self.offset(part.min().y), part.size()[1] as u64 * self.row_bytes());
            let strips = context.read(bytes, |encoder, target| {
                encoder.copy_buffer_to_buffer(&self.sides[side], offset, target, 0, bytes);
            })?;
            let wanted = Area::new((area.min().x, part.min().y), (area.max().x, part.max().y));
            strips::unpack(&strips, part, wanted, visit)?;
        }
        Ok(())
    }

    /// Reads each of `runs`, which is at most 64 cells of one row, as a word. Only the strips that
    /// hold them leave the device.
    pub fn gather(&self, context: &Context, side: usize, runs: &[Area]) -> Result<Vec<u64>> {
        let column = |x: i64| x.abs_diff(self.area.min().x);
        let numbers = Vec::from_iter(runs.iter().map(|run| {
            let row = self.offset(run.min().y) / STRIP_BYTES;
            [run.min().x, run.max().x].map(|x| [(row + column(x) / STRIP_CELLS) as u32; 4])
        }));
        let (bytes, kernel) = (size_of_val(&*numbers) as u64, context.pipeline(Kernel::Gather)?);
        let (buffer, bindings) = context.attempt(|| {
            let (buffer, own) = (context.buffer(bytes, STORAGE), &self.sides[side]);
            context.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&numbers));
            let bindings = self.bind_group(context, [own, own, own, &buffer]);
            (buffer, bindings)
        })?;
        let pairs = context.read(bytes, |encoder, target| {
            let mut compute = encoder.begin_compute_pass(&Default::default());
            compute.set_bind_group(0, &bindings, &[]);
            dispatch(&mut compute, &kernel, (bytes / STRIP_BYTES).div_ceil(WORKGROUP) as u32);
            drop(compute);
            encoder.copy_buffer_to_buffer(&buffer, 0, target, 0, bytes);
        })?;
        let word = |(pair, run): (_, &Area)| {
            strips::word_of(pair, column(run.min().x) % STRIP_CELLS, run.size()[0] as u32)
        };
        Ok(pairs.into_iter().zip(runs).map(word).collect())
    }

    fn width(&self) -> u64 {
        self.area.size()[0] as u64
    }

    fn height(&self) -> u64 {
        self.area.size()[1] as u64
    }

    fn row_bytes(&self) -> u64 {
        strips_across(self.width()) * STRIP_BYTES
    }

    /// The byte at which row `y` starts in a side. It may be a ghost row.
    fn offset(&self, y: i64) -> u64 {
        (y - self.area.min().y + self.ghost_rows as i64) as u64 * self.row_bytes()
    }
}
