//! Choosing the window of a spot check, and finding the cells that its future depends on.

use crate::common::error::{Error, Result};
use crate::common::random::Rng;
use crate::life::{Clipped, Edge};
use crate::{Area, Cell, Cells, Pattern, Rule, Topology};

/// Windows stay within this, so that no light cone comes near the end of the coordinates.
pub fn within_reach() -> Area {
    Area::new([-(1 << 62); 3], [1 << 62; 3])
}

fn cell_in(rng: &mut Rng, area: Area) -> [i64; 3] {
    let (min, max) = (area.min().to_array(), area.max().to_array());
    [0, 1, 2].map(|axis| rng.within(min[axis]..=max[axis]))
}

/// A window's centre in `region`. Half are at live cells, a quarter are on the region's rim, where
/// edges and ranks meet, and a quarter are anywhere, in case cells appear from nothing.
pub fn centre(rng: &mut Rng, cells: &dyn Cells, region: Area, rule: &Rule) -> Result<Cell> {
    let mut centre = cell_in(rng, region);
    match rng.within(0..=3) {
        0 => {}
        1 => {
            let axis = rng.pick(&[0, 1, 2][..rule.dimensions()]);
            centre[axis] = rng.pick(&[region.min(), region.max()]).to_array()[axis];
        }
        _ if has_life(cells, Area::from(Cell::from(centre)).padded([2; 3].into()))? => {}
        _ => return live_cell(rng, cells, region),
    }
    Ok(centre.into())
}

/// Halves the region again and again, keeping a random half that has life.
fn live_cell(rng: &mut Rng, cells: &dyn Cells, mut region: Area) -> Result<Cell> {
    loop {
        let axis = (0..3).max_by_key(|&axis| region.size()[axis]).unwrap_or(0);
        if region.size()[axis] <= 4 {
            return Ok(cell_in(rng, region).into());
        }
        let first = rng.pick(&[0, 1]);
        let half = |index| region.slice(axis, index, 2).expect("it is over four cells long");
        region = if has_life(cells, half(first))? { half(first) } else { half(1 - first) };
    }
}

fn has_life(cells: &dyn Cells, area: Area) -> Result<bool> {
    let mut found = false;
    // An error is the way to end a stream early.
    let listed = Clipped(cells, area).blocks(area, &mut |_| {
        found = true;
        Err(Error::invalid(""))
    });
    if found { Ok(true) } else { listed.map(|()| false) }
}

fn reach(rule: &Rule, cells: i64) -> Cell {
    rule.neighbourhood().reach().zip([cells; 3].into(), |unit, cells| unit * cells)
}

/// The window around `centre`, and for how many generations to follow it.
///
/// Only a referee that is quick on a crowded box gets a `large` one, and only away from joined
/// edges, where its box would have to span the grid.
pub fn window_at(centre: Cell, rule: &Rule, large: bool) -> (Area, i64) {
    let grid = rule.topology();
    let depth = match (rule.dimensions(), large) {
        (2, true) => 64,
        (2, false) => 16,
        (_, true) => 8,
        (_, false) => 4,
    };
    let window = Area::from(centre).padded(reach(rule, depth));
    let cone = window.padded(reach(rule, depth));
    if grid.area().volume() <= cone.volume() {
        (grid.area(), depth)
    } else if large && grid.edge() != Edge::Dead && !grid.area().encloses(cone) {
        window_at(centre, rule, false)
    } else {
        (window.intersection(grid.area()).unwrap_or(grid.area()), depth)
    }
}

/// The cells that can affect a window within some generations.
pub struct Cone {
    areas: Vec<Area>,
    /// Where `areas` hold more than the cone: the places that are in it.
    mask: Option<Pattern>,
    /// The rule to step it under.
    pub rule: Rule,
}

impl Cone {
    pub fn new(window: Area, depth: i64, rule: &Rule) -> Self {
        let (grid, padded) = (rule.topology(), window.padded(reach(rule, depth)));
        let boxed = |area, rule| Self { areas: vec![area], mask: None, rule };
        if grid.area().encloses(padded) {
            return boxed(padded, rule.clone().on(Topology::unbounded(rule.dimensions())));
        }
        if grid.edge() == Edge::Dead || window == grid.area() {
            return boxed(padded.intersection(grid.area()).unwrap_or(window), rule.clone());
        }
        // Across twisted and shifted edges it can have any shape, so it is grown a ring at a time.
        let offsets: Vec<Cell> = rule.neighbourhood().offsets().collect();
        let (mut mask, mut ring) =
            (Pattern::from_iter(window.cells()), Vec::from_iter(window.cells()));
        for _ in 0..depth {
            for cell in std::mem::take(&mut ring) {
                for seen in offsets.iter().filter_map(|&step| grid.resolve(cell.plus(step))) {
                    if !mask.contains(seen) {
                        mask.insert(seen);
                        ring.push(seen);
                    }
                }
            }
        }
        let areas = mask.corners().filter_map(|corner| mask.block(corner)?.bounds()).collect();
        Self { areas, mask: Some(mask), rule: rule.clone() }
    }

    /// Those of `cells` that are in the cone.
    pub fn cut_from(&self, cells: &dyn Cells) -> Result<Pattern> {
        let mut cut = Pattern::new();
        for &area in &self.areas {
            Clipped(cells, area).blocks(area, &mut |block| {
                let mut block = block.clone();
                if let Some(mask) = self.mask.as_ref().and_then(|mask| mask.block(block.corner())) {
                    block
                        .rows_mut()
                        .iter_mut()
                        .zip(mask.rows())
                        .for_each(|(row, mask)| *row &= mask);
                }
                cut.insert_block(&block);
                Ok(())
            })?;
        }
        Ok(cut)
    }
}
