//! Reading the cells of a hash table, which has no order, for less than all of them cost.

use crate::{Area, Block, Cell, Density, Pattern, Result, Visit};

/// Looking a cell up costs as much as passing over this many entries.
const LOOK_UP: u64 = 8;

/// A hash table of cells.
pub trait Table {
    fn is_alive(&self, cell: Cell) -> bool;

    /// Each cell in the table, and whether it is alive. They come in the order of their hashes, so
    /// the first few are a fair sample.
    fn entries(&self) -> impl ExactSizeIterator<Item = (Cell, bool)>;
}

fn is_cheaper_to_look_up(table: &impl Table, area: Area) -> bool {
    area.volume() < u128::from(table.entries().len() as u64 / LOOK_UP)
}

/// Implements [`Cells::blocks`](crate::Cells::blocks).
pub fn blocks(table: &impl Table, area: Area, visit: &mut Visit<'_>) -> Result<()> {
    if !is_cheaper_to_look_up(table, area) {
        let live = table.entries().filter_map(|(cell, alive)| alive.then_some(cell));
        return Pattern::stream(live, area, visit);
    }
    for mut block in Block::corners_in(area).map(Block::covering) {
        for cell in block.area().intersection(area).into_iter().flat_map(Area::cells) {
            let bit = u64::from(table.is_alive(cell)) << (cell.x & 63);
            block.rows_mut()[(cell.y & 63) as usize] |= bit;
        }
        if !block.is_empty() {
            visit(&block)?;
        }
    }
    Ok(())
}

/// Implements [`Cells::density`](crate::Cells::density).
pub fn density(table: &impl Table, area: Area, scale: u32) -> Result<Density> {
    let mut density = Density::new(area, scale)?;
    // An entry costs about half of what a word does.
    let (area, most) = (density.area(), density.budget().saturating_mul(2));
    if is_cheaper_to_look_up(table, area) {
        Density::sample(area, 1, most / LOOK_UP).for_each(area, 0, |run, weight| {
            density.add_word(run.min(), table.is_alive(run.min()).into(), weight);
        });
    } else {
        let entries = table.entries();
        let read = most.min(entries.len() as u64) as usize;
        let weight = entries.len() as f64 / read as f64;
        entries.take(read).for_each(|(cell, alive)| density.add_word(cell, alive.into(), weight));
    }
    Ok(density)
}
