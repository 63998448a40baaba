//! A rectangle of the grid, in buffers on the device.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::context::Context;
use super::dispatch;
use super::plan::transfers;
use super::shader::{Kernel, TALLIES, WORKGROUP};
use super::strips::{self, HALO, STRIP_BYTES, STRIP_CELLS, strips_across};
use crate::common::error::Result;
use crate::life::{Area, Cells, Visit};

pub const TALLY_BYTES: u64 = TALLIES * size_of::<u32>() as u64;
const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// `Shape` in `common.wgsl`.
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
    /// A pass reads one *side* and writes the other.
    sides: [wgpu::Buffer; 2],
    shape: wgpu::Buffer,
    seams: wgpu::Buffer,
    pub tallies: wgpu::Buffer,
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
            tallies: context.buffer(TALLY_BYTES, STORAGE),
        })
    }

    /// What a kernel is given to read each side.
    pub fn bind(
        &self,
        context: &Context,
        [west, east]: [&Self; 2],
        grid: Area,
    ) -> Result<[wgpu::BindGroup; 2]> {
        // An edge that is further off than this might as well be.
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

    /// Only within [`Context::attempt`].
    fn bind_group(
        &self,
        context: &Context,
        [own, west, east, next]: [&wgpu::Buffer; 4],
    ) -> wgpu::BindGroup {
        let buffers = [&self.shape, own, west, east, next, &self.seams, &self.tallies];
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

    /// The workgroups that give each band an invocation.
    pub fn band_workgroups(&self) -> u32 {
        let bands = strips_across(self.width()) * self.height().div_ceil(self.band_rows());
        bands.div_ceil(WORKGROUP) as u32
    }

    /// The workgroups that give each stored row an invocation.
    pub fn row_workgroups(&self) -> u32 {
        (self.height() + 2 * self.ghost_rows).div_ceil(WORKGROUP) as u32
    }

    /// A band reads a halo above and below, so a tall one wastes less. But a large GPU needs about
    /// 50,000 invocations at once, and several rounds of them to end evenly.
    fn band_rows(&self) -> u64 {
        const BANDS_WANTED: u64 = 1 << 18;
        (strips_across(self.width()) * self.height() / BANDS_WANTED).clamp(4 * HALO, 32 * HALO)
    }

    /// Fills the ghost rows on both sides of the cut between this piece and the one `below`.
    pub fn trade_rows(&self, below: &Self, side: usize, encoder: &mut wgpu::CommandEncoder) {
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

    /// Copies its share of `cells` to side 0, on at most so many `threads`.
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

    /// Visits its blocks that meet `area`.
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

    /// The cells of each of its `runs`, which have at most 64 each. Only they leave the device.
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

    /// Where row `y`, which may be a ghost, starts in a side.
    fn offset(&self, y: i64) -> u64 {
        (y - self.area.min().y + self.ghost_rows as i64) as u64 * self.row_bytes()
    }
}
