//! `dense`: a byte a cell, over the box of the live cells.
//!
//! A step pads the live box by two cells, works out every cell but the outermost, and trims the
//! result to its own live box. Its time follows the size of that box, whatever is in it. The inner
//! loops run over short arrays, which the compiler turns into vector instructions.

mod grid;

use std::array::from_fn;

use super::Options;
use super::driver::{Algorithm, Driver, for_each_cell};
use super::law::Law;
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::life::Edge;
use crate::{Area, Cell, Cells, Density, MemoryLimit, Result, Stepper, Universe, Visit};
use grid::{ALIVE, Grid, RUN, rows};

pub(super) const BACKEND: Backend = Backend {
    name: "dense",
    description: "a byte a cell, over the box of the live cells",
    capabilities: Capabilities {
        estimate_seconds: |work| work.box_updates * 0.6e-9,
        ..Capabilities::PLAIN
    },
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    Ok(Box::new(Driver::<Dense>::new(universe, options)?))
}

/// While fewer rows than this are alive, a picture reads just those, if they fit its budget.
const MANY_ROWS: usize = 1 << 12;

struct Dense {
    cells: Grid,
    live: Option<Area>,
    /// A cell in each row that has live ones, or in the first [`MANY_ROWS`] of them.
    live_rows: Vec<Cell>,
    /// What a step reads: the cells that it works out, and a ring of one more around them.
    padded: Grid,
    /// Where edges are joined: each place in that ring, and the cell across the edge that it shows.
    seams: Vec<(usize, usize)>,
}

impl Algorithm for Dense {
    fn load(cells: &dyn Cells, law: &Law, memory: MemoryLimit) -> Result<Self> {
        let (live, mut grid) = (cells.outline()?.hull, Grid::new());
        if let Some(live) = live {
            check_room(live, law, memory)?;
            grid.reset(live)?;
        }
        for_each_cell(cells, |cell| {
            grid.row_mut(cell, 1).fill(ALIVE);
            Ok(())
        })?;
        let (live_rows, seams) = Default::default();
        let mut dense = Self { cells: grid, live, live_rows, padded: Grid::new(), seams };
        if live.is_some() {
            dense.trim();
        }
        Ok(dense)
    }

    fn step(&mut self, law: &Law, memory: MemoryLimit) -> Result<()> {
        let Some(live) = self.live else { return Ok(()) };
        let next = within_reach(live, law);
        check_room(next, law, memory)?;
        self.pad(live, next.padded(law.reach), law)?;
        self.cells.reset(next)?;

        let kernel = Kernel::new(law, &self.padded);
        for (start, width) in rows(next) {
            let (from, to) = (self.padded.index(start), self.cells.index(start));
            // The last run spills into the next row, which is written after this one.
            for x in (0..width).step_by(RUN) {
                self.cells.bytes[to + x..][..RUN].copy_from_slice(&kernel.next_run(from + x));
            }
        }
        self.trim();
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.live.is_none()
    }
}

impl Dense {
    fn trim(&mut self) {
        self.live_rows.clear();
        self.live = self.cells.live_box(|start| {
            if self.live_rows.len() < MANY_ROWS {
                self.live_rows.push(start);
            }
        });
    }

    fn pad(&mut self, live: Area, frame: Area, law: &Law) -> Result<()> {
        let has_moved = self.padded.area != frame;
        self.padded.reset(frame)?;
        self.padded.copy_from(&self.cells, live);
        if has_moved && law.topology.edge() != Edge::Dead {
            self.seams = seams(&self.padded, law);
        }
        for &(outside, inside) in &self.seams {
            self.padded.bytes[outside] = self.padded.bytes[inside];
        }
        Ok(())
    }
}

/// A box that holds every cell that can be alive in the next generation.
fn within_reach(live: Area, law: &Law) -> Area {
    let (grid, grown) = (law.topology.area(), live.padded(law.reach));
    let corners = |area: Area| [area.min().to_array(), area.max().to_array()];
    let ([grid_min, grid_max], [min, max]) = (corners(grid), corners(grown));
    let crosses = |axis: usize| min[axis] < grid_min[axis] || max[axis] > grid_max[axis];
    let spans_grid = |axis| match law.topology.edge() {
        Edge::Dead => false,
        Edge::Torus => crosses(axis),
        // Twists and shifts can carry a cell anywhere along the edge.
        _ => !grid.encloses(grown),
    };
    Area::new(
        from_fn(
            |axis| if spans_grid(axis) { grid_min[axis] } else { min[axis].max(grid_min[axis]) },
        ),
        from_fn(
            |axis| if spans_grid(axis) { grid_max[axis] } else { max[axis].min(grid_max[axis]) },
        ),
    )
}

fn seams(padded: &Grid, law: &Law) -> Vec<(usize, usize)> {
    let grid = law.topology.area();
    let ring = rows(padded.area).flat_map(|(start, width)| {
        let only_ends = grid.contains(start.plus(Cell::new(1, 0)));
        let columns = (0..width as i64).step_by(if only_ends { width - 1 } else { 1 });
        columns.map(move |x| start.plus(Cell::new(x, 0)))
    });
    let seam = |outside| {
        let inside = law.topology.resolve(outside).filter(|&cell| padded.area.contains(cell))?;
        Some((padded.index(outside), padded.index(inside)))
    };
    ring.filter(|&cell| !grid.contains(cell)).filter_map(seam).collect()
}

fn check_room(area: Area, law: &Law, memory: MemoryLimit) -> Result<()> {
    let frame = area.padded(law.reach).volume();
    let seams = if law.topology.edge() == Edge::Dead { 0 } else { frame - area.volume() };
    let seam_bytes = seams.saturating_mul(size_of::<(usize, usize)>() as u128);
    memory.check(frame.saturating_mul(2).saturating_add(seam_bytes), "the grid of `dense`")
}

/// A law laid over the bytes of one grid.
struct Kernel<'a> {
    law: &'a Law,
    bytes: &'a [u8],
    /// Each neighbour's distance in bytes, and its weight.
    neighbours: Vec<(isize, u8)>,
    /// The states and tallies after which a cell is alive, under a totalistic rule.
    live_cases: Vec<u8>,
}

/// A state and a number of neighbours in one byte.
fn case(cell: u8, tally: u8) -> u8 {
    cell & 0x80 | tally
}

impl<'a> Kernel<'a> {
    fn new(law: &'a Law, grid: &'a Grid) -> Self {
        let cases = (0..=law.neighbours.len() as u8).flat_map(|tally| [(0, tally), (ALIVE, tally)]);
        let live_cases = cases.filter(|&(cell, tally)| law.next(cell == ALIVE, tally));
        Self {
            law,
            bytes: &grid.bytes,
            neighbours: law
                .neighbours
                .iter()
                .map(|&(at, weight)| (grid.distance(at), weight))
                .collect(),
            live_cases: live_cases.map(|(cell, tally)| case(cell, tally)).collect(),
        }
    }

    /// The next state of the cells from `index` on.
    fn next_run(&self, index: usize) -> [u8; RUN] {
        let run_at = |distance| &self.bytes[index.wrapping_add_signed(distance)..][..RUN];
        let mut tallies = [0u8; RUN];
        for &(distance, weight) in &self.neighbours {
            tallies
                .iter_mut()
                .zip(run_at(distance))
                .for_each(|(tally, cell)| *tally = tally.wrapping_add(cell & weight));
        }
        let cells = run_at(0);
        let byte = |alive: bool| if alive { ALIVE } else { 0 };
        if !self.law.is_totalistic {
            return from_fn(|x| byte(self.law.next(cells[x] == ALIVE, tallies[x])));
        }
        // A few comparisons of whole vectors beat a look-up for each cell.
        let cases: [u8; RUN] = from_fn(|x| case(cells[x], tallies[x]));
        let mut next = [0; RUN];
        for &live_case in &self.live_cases {
            next.iter_mut().zip(&cases).for_each(|(next, &case)| *next |= byte(case == live_case));
        }
        next
    }
}

impl Cells for Dense {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let wanted = self.live.and_then(|live| live.intersection(area));
        wanted.map_or(Ok(()), |wanted| self.cells.blocks(wanted, visit))
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        let mut density = Density::new(area, scale)?;
        let Some(area) = self.live.and_then(|live| live.intersection(density.area())) else {
            return Ok(density);
        };
        let rows = self.live_rows.iter().filter_map(|&start| {
            Area::new(start, Cell { x: i64::MAX, ..start }).intersection(area)
        });
        let (budget, words) = (density.budget(), area.coarsened([6, 0, 0]).size()[0] as u64);
        let are_few =
            self.live_rows.len() < MANY_ROWS && rows.clone().count() as u64 <= budget / words;
        for part in if are_few { rows.collect() } else { vec![area] } {
            Density::sample(part, 64, budget).for_each(part, 0, |run, weight| {
                let word = self.cells.word(run.min(), run.size()[0] as usize);
                density.add_word(run.min(), word, weight);
            });
        }
        Ok(density)
    }

    fn bytes_held(&self) -> u64 {
        (self.cells.bytes.len() + self.padded.bytes.len() + size_of_val(&*self.seams)) as u64
    }
}
