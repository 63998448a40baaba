//! The column layout for a sweep, which runs thousands of small grids and often goes back in time.
//!
//! A snapshot is the grid's own words, without the ghosts and with the bits beyond the grid
//! cleared. So saving and restoring are plain copies.

use super::{Columns, Shape, convert};
use crate::backends::replay::{Replay, Snapshot, stopped};
use crate::backends::tiles::Layout;
use crate::kernel::CompiledRule;
use crate::life::Edge;
use crate::{Cells, Control, Count, Options, Pattern, Result, Rule, Soup};

/// One finite 2D grid that fits a second-level cache, on one thread.
pub struct SmallGrid {
    columns: Columns,
    generation: u64,
}

impl SmallGrid {
    /// Whether this is the fastest way to run `rule`. On a larger grid it pays to skip the parts
    /// that have settled.
    pub fn suits(rule: &Rule) -> bool {
        const MOST_CELLS: u128 = 1 << 20;
        let grid = rule.topology();
        rule.dimensions() == 2 && grid.is_finite() && grid.area().volume() <= MOST_CELLS
    }

    pub fn new(rule: &Rule, options: Options) -> Result<Self> {
        let shape = Columns::best_shape(rule.topology(), options.simd);
        Ok(Self { columns: empty(shape, rule, options)?, generation: 0 })
    }
}

fn empty(shape: Shape, rule: &Rule, options: Options) -> Result<Columns> {
    let rule = CompiledRule::new(&rule.phases(&Count::ZERO), options.simd);
    Columns::on_threads(&Pattern::new(), shape, &rule, 1, options.memory)
}

fn step(columns: &mut Columns, mut generations: u64, control: &Control) -> Result<()> {
    while generations > 0 {
        if control.should_stop() {
            return Err(stopped());
        }
        generations -= columns.stride(generations)?;
    }
    Ok(())
}

fn snapshot_of(cells: Vec<u64>) -> Snapshot<Vec<u64>> {
    Snapshot { key: cells.iter().fold(0, |sum, &word| word.wrapping_add(sum)), cells }
}

impl SmallGrid {
    fn set_generation(&mut self, generation: u64) {
        self.columns.rule.advance_phases(self.generation ^ generation);
        self.generation = generation;
    }
}

impl Replay for SmallGrid {
    type Saved = Vec<u64>;
    const SAVE_INTERVAL: u64 = 64;

    fn start(&mut self, soup: Soup) -> Result<()> {
        self.columns.grids[0] = convert::load(&soup, &self.columns.shape)?;
        self.set_generation(0);
        Ok(())
    }

    fn step(&mut self, generations: u64, control: &Control) -> Result<()> {
        self.generation += generations;
        step(&mut self.columns, generations, control)
    }

    fn save(&self) -> Result<Snapshot<Vec<u64>>> {
        let shape = &self.columns.shape;
        let length = shape.rows * shape.lanes;
        let mut cells = Vec::with_capacity(shape.columns * length);
        for x in 0..shape.columns {
            let (column, mask) =
                (&self.columns.words()[shape.word(x + 1, 1, 0)..], shape.cell_mask(x));
            cells.extend(column[..length].iter().map(|word| word & mask));
            for (row, lane) in (shape.height..length).map(|y| shape.row_and_lane(y)) {
                cells[x * length + (row - 1) * shape.lanes + lane] = 0;
            }
        }
        Ok(snapshot_of(cells))
    }

    fn restore(&mut self, snapshot: &Snapshot<Vec<u64>>, generation: u64) -> Result<()> {
        let Columns { shape, grids: [grid, _], .. } = &mut self.columns;
        let words: &mut [u64] = bytemuck::cast_slice_mut(grid);
        for (x, column) in snapshot.cells.chunks_exact(shape.rows * shape.lanes).enumerate() {
            words[shape.word(x + 1, 1, 0)..][..column.len()].copy_from_slice(column);
        }
        self.set_generation(generation);
        Ok(())
    }

    fn cells(&self) -> &dyn Cells {
        &self.columns
    }

    fn bytes_of(snapshot: &Snapshot<Vec<u64>>) -> u64 {
        8 * snapshot.cells.len() as u64
    }
}

/// Several tiny grids that are stepped together, one in each lane of the registers.
///
/// Alone, a grid of 64 x 64 cells is only eight registers, and each generation has to wait for the
/// last one's results. Here it is 64 registers that serve eight grids.
///
/// The grids exchange snapshots with a [`SmallGrid`] of the same rule, at even generations.
pub struct SharedGrids {
    columns: Columns,
    /// For each y, its place in a column of a snapshot.
    places: Vec<usize>,
    /// The length of a column of a snapshot.
    length: usize,
}

impl SharedGrids {
    /// Returns `None` if the grid is faster alone, or has twisted edges.
    pub fn new(rule: &Rule, options: Options) -> Result<Option<Self>> {
        /// Two copies of this size fit a first-level cache.
        const MOST_BYTES: u128 = 22 << 10;
        let alone = Columns::best_shape(rule.topology(), options.simd);
        let shape = alone.with_grid_in_each_lane();
        let is_plain = matches!(rule.topology().edge(), Edge::Torus | Edge::Dead);
        if !is_plain || shape.lanes == 1 || shape.bytes() > MOST_BYTES {
            return Ok(None);
        }
        let place = |(row, lane): (usize, usize)| (row - 1) * alone.lanes + lane;
        Ok(Some(Self {
            columns: empty(shape, rule, options)?,
            places: (0..alone.height).map(|y| place(alone.row_and_lane(y))).collect(),
            length: alone.rows * alone.lanes,
        }))
    }

    pub fn lanes(&self) -> usize {
        self.columns.shape.lanes
    }

    /// Steps all the grids by an even number of `generations`.
    pub fn step(&mut self, generations: u64, control: &Control) -> Result<()> {
        step(&mut self.columns, generations, control)
    }

    pub fn save(&self, lane: usize) -> Snapshot<Vec<u64>> {
        let shape = &self.columns.shape;
        let mut cells = vec![0; shape.columns * self.length];
        for (x, saved) in cells.chunks_exact_mut(self.length).enumerate() {
            let (column, mask) =
                (&self.columns.words()[shape.word(x + 1, 1, lane)..], shape.cell_mask(x));
            for (&place, register) in self.places.iter().zip(column.chunks_exact(shape.lanes)) {
                saved[place] = register[0] & mask;
            }
        }
        snapshot_of(cells)
    }

    pub fn restore(&mut self, lane: usize, snapshot: &Snapshot<Vec<u64>>) {
        let Columns { shape, grids: [grid, _], .. } = &mut self.columns;
        let words: &mut [u64] = bytemuck::cast_slice_mut(grid);
        for (x, saved) in snapshot.cells.chunks_exact(self.length).enumerate() {
            let column = words[shape.word(x + 1, 1, lane)..].chunks_exact_mut(shape.lanes);
            self.places
                .iter()
                .zip(column)
                .for_each(|(&place, register)| register[0] = saved[place]);
        }
    }
}
