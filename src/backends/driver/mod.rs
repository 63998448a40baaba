//! What the classic backends share: the loop over generations, and the limits.

pub mod table;

use super::Options;
use super::law::Law;
use crate::life::out_of_coordinates;
use crate::{
    Area, Cell, Cells, Control, Count, Density, MemoryLimit, Result, Stepper, Universe, Visit,
    advance_by_strides,
};

/// A way of holding cells and of working out their next generation.
pub(super) trait Algorithm: Cells + Sized {
    /// Copies `cells`, which are inside the grid.
    fn load(cells: &dyn Cells, law: &Law, memory: MemoryLimit) -> Result<Self>;

    /// Takes one generation, or fails and leaves the cells as they were.
    ///
    /// Coordinates do not overflow within [`MARGIN`] cells of a live one.
    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()>;

    fn is_empty(&self) -> bool;
}

/// A step looks at the neighbours of the neighbours of the live cells.
const MARGIN: u64 = 2;

/// Makes a [`Stepper`] of an [`Algorithm`].
pub(super) struct Driver<A> {
    pub algorithm: A,
    /// The laws of this generation and the next.
    laws: [Box<Law>; 2],
    memory: MemoryLimit,
    /// For how many more generations the coordinates are known to fit.
    safe_generations: u64,
}

impl<A: Algorithm> Driver<A> {
    pub fn new(universe: &Universe, options: &Options) -> Result<Self> {
        let phases = universe.rule.phases(&universe.generation);
        let (alternates, topology) = (phases[0] != phases[1], *universe.rule.topology());
        let laws = phases.map(|transition| Box::new(Law::new(&transition, alternates, topology)));
        let memory = options.memory.less(universe.cells.bytes_held());
        let outline = universe.cells.outline()?;
        let safe_generations = safe_generations(outline.hull)?;
        let algorithm = A::load(&*universe.cells, &laws[0], memory)?;
        Ok(Self { algorithm, laws, memory, safe_generations })
    }

    fn stride(&mut self, left: u64) -> Result<u64> {
        // Neither law has birth on 0, so an empty universe stays empty.
        if self.algorithm.is_empty() {
            return Ok(left);
        }
        if self.safe_generations == 0 {
            self.safe_generations = safe_generations(self.algorithm.outline()?.hull)?;
        }
        self.algorithm.step(&self.laws[0], self.memory)?;
        self.safe_generations -= 1;
        self.laws.swap(0, 1);
        Ok(1)
    }
}

/// A pattern grows by at most a cell a generation. It can jump across a grid, but no grid comes
/// within 2^62 cells of the limit.
fn safe_generations(hull: Option<Area>) -> Result<u64> {
    let corners = hull.into_iter().flat_map(|hull| [hull.min(), hull.max()]);
    let room = |at: i64| at.abs_diff(i64::MIN).min(at.abs_diff(i64::MAX));
    let least = corners.flat_map(Cell::to_array).map(room).fold(1 << 62, u64::min);
    if least < MARGIN { Err(out_of_coordinates()) } else { Ok(least - MARGIN + 1) }
}

impl<A: Algorithm> Stepper for Driver<A> {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        advance_by_strides(generations, control, |left| self.stride(left))
    }
}

impl<A: Algorithm> Cells for Driver<A> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.algorithm.blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.algorithm.population()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.algorithm.density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.algorithm.bytes_held()
    }
}

/// Visits each live cell, in any order.
pub(super) fn for_each_cell(
    cells: &dyn Cells,
    mut visit: impl FnMut(Cell) -> Result<()>,
) -> Result<()> {
    cells.blocks(Area::EVERYWHERE, &mut |block| block.cells().try_for_each(&mut visit))
}

/// The most that a list of cells takes: it doubles when it is full.
pub(super) fn list_bytes(cells: usize) -> u128 {
    cells as u128 * size_of::<Cell>() as u128 * 2
}

/// The most that a hash table keyed by cells takes. It has a byte of its own for each slot, grows
/// when 7/8 full, and holds both the old slots and twice as many new ones while it does.
pub(super) fn table_bytes<Value>(entries: usize) -> u128 {
    entries as u128 * ((size_of::<(Cell, Value)>() + 1) * 3 * 8).div_ceil(7) as u128
}

/// The population of `cells`, or an estimate of it, to refuse what cannot fit before loading it.
pub(super) fn expected_population(cells: &dyn Cells) -> Result<usize> {
    Ok(cells.outline()?.population.try_into().unwrap_or(usize::MAX))
}
