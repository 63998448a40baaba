//! `dense`: one byte for each cell in the bounding box of the live cells.
//!
//! A step copies that box into a grid that is two cells larger on every side, computes every cell
//! but the outermost, and finds the bounding box of the result. The time is proportional to the
//! size of the box, whatever is in it. The inner loops run over arrays of 64 bytes, which the
//! compiler turns into vector instructions.

use std::array::from_fn;

use super::classic::{Algorithm, Driver, RuleTable};
use super::{Backend, Storage};
use crate::common::capabilities::Capabilities;
use crate::common::memory::refused_by_system;
use crate::life::Edge;
use crate::{Area, Block, Cell, Cells, MemoryLimit, Result, Visit};

pub(super) const BACKEND: Backend = Backend {
    name: "dense",
    description: "a byte a cell, over the box of the live cells",
    capabilities: Capabilities {
        is_classic: true,
        estimate_seconds: |work| work.box_updates * 0.6e-9,
        ..Capabilities::PLAIN
    },
    storage: Storage::EveryCell,
    can_run: |_| true,
    build: Driver::<Dense>::build,
};

struct Dense {
    cells: Grid,
    /// The bounding box of the live cells.
    live: Option<Area>,
    /// The input of a step: the cells that it computes, and a border of one more cell around them.
    padded: Grid,
    /// Where edges are joined, pairs of indices into `padded`: a position just outside the grid,
    /// and the cell across the edge that it must copy.
    seams: Vec<(usize, usize)>,
}

impl Algorithm for Dense {
    fn load(cells: &dyn Cells, rule: &RuleTable, memory: MemoryLimit) -> Result<Self> {
        let (live, mut grid) = (cells.outline()?.hull, Grid::new());
        if let Some(live) = live {
            check_memory(live, rule, memory)?;
            grid.reset(live)?;
        }
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            block.cells().for_each(|cell| grid.row_mut(cell, 1).fill(ALIVE));
            Ok(())
        })?;
        // The hull of a soup is only an estimate.
        let live = live.and_then(|_| grid.live_box());
        Ok(Self { cells: grid, live, padded: Grid::new(), seams: Vec::new() })
    }

    fn step(&mut self, rule: &RuleTable, memory: MemoryLimit) -> Result<()> {
        let Some(live) = self.live else { return Ok(()) };
        let next = within_reach(live, rule);
        check_memory(next, rule, memory)?;
        self.pad(live, next.padded(rule.reach), rule)?;
        self.cells.reset(next)?;

        let kernel = Kernel::new(rule, &self.padded);
        for (start, width) in rows(next) {
            let (from, to) = (self.padded.index(start), self.cells.index(start));
            // The last run spills into the next row, which is written after this one.
            for x in (0..width).step_by(RUN) {
                self.cells.bytes[to + x..][..RUN].copy_from_slice(&kernel.next_run(from + x));
            }
        }
        self.live = self.cells.live_box();
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.live.is_none()
    }
}

impl Dense {
    /// Copies the `live` box into `padded`, which then covers `frame`, and fills in the seams.
    fn pad(&mut self, live: Area, frame: Area, rule: &RuleTable) -> Result<()> {
        let has_moved = self.padded.area != frame;
        self.padded.reset(frame)?;
        self.padded.copy_from(&self.cells, live);
        if has_moved && rule.topology.edge() != Edge::Dead {
            self.seams = seams(&self.padded, rule);
        }
        for &(outside, inside) in &self.seams {
            self.padded.bytes[outside] = self.padded.bytes[inside];
        }
        Ok(())
    }
}

/// A box that holds every cell that can be alive in the next generation.
fn within_reach(live: Area, rule: &RuleTable) -> Area {
    let (grid, grown) = (rule.topology.area(), live.padded(rule.reach));
    let corners = |area: Area| [area.min().to_array(), area.max().to_array()];
    let ([grid_min, grid_max], [min, max]) = (corners(grid), corners(grown));
    let crosses = |axis: usize| min[axis] < grid_min[axis] || max[axis] > grid_max[axis];
    let spans_grid = |axis| match rule.topology.edge() {
        Edge::Dead => false,
        Edge::Torus => crosses(axis),
        // Twists and shifts can carry a cell anywhere along the edge.
        _ => !grid.encloses(grown),
    };
    let low = |axis| if spans_grid(axis) { grid_min[axis] } else { min[axis].max(grid_min[axis]) };
    let high = |axis| if spans_grid(axis) { grid_max[axis] } else { max[axis].min(grid_max[axis]) };
    Area::new(from_fn(low), from_fn(high))
}

/// Lists the pairs for [`Dense::seams`].
fn seams(padded: &Grid, rule: &RuleTable) -> Vec<(usize, usize)> {
    let grid = rule.topology.area();
    let border = rows(padded.area).flat_map(|(start, width)| {
        let only_ends = grid.contains(start.plus(Cell::new(1, 0)));
        let columns = (0..width as i64).step_by(if only_ends { width - 1 } else { 1 });
        columns.map(move |x| start.plus(Cell::new(x, 0)))
    });
    let seam = |outside| {
        let inside = rule.topology.resolve(outside).filter(|&cell| padded.area.contains(cell))?;
        Some((padded.index(outside), padded.index(inside)))
    };
    border.filter(|&cell| !grid.contains(cell)).filter_map(seam).collect()
}

/// Checks that there is memory for both grids and the seams, if the cells cover `area`.
fn check_memory(area: Area, rule: &RuleTable, memory: MemoryLimit) -> Result<()> {
    let frame = area.padded(rule.reach).volume();
    let seams = if rule.topology.edge() == Edge::Dead { 0 } else { frame - area.volume() };
    let seam_bytes = seams.saturating_mul(size_of::<(usize, usize)>() as u128);
    memory.check(frame.saturating_mul(2).saturating_add(seam_bytes), "the grid of `dense`")
}

/// A rule, prepared for the bytes of one grid.
struct Kernel<'a> {
    rule: &'a RuleTable,
    bytes: &'a [u8],
    /// Each neighbour's distance in bytes, and its weight.
    neighbours: Vec<(isize, u8)>,
    /// Each [`case`] that gives a live cell. Only totalistic rules use this.
    live_cases: Vec<u8>,
}

/// Packs a cell's state and its number of live neighbours into one byte.
fn case(cell: u8, tally: u8) -> u8 {
    cell & 0x80 | tally
}

impl<'a> Kernel<'a> {
    fn new(rule: &'a RuleTable, grid: &'a Grid) -> Self {
        let cases =
            (0..=rule.neighbours.len() as u8).flat_map(|tally| [(0, tally), (ALIVE, tally)]);
        let live_cases = cases.filter(|&(cell, tally)| rule.next(cell == ALIVE, tally));
        Self {
            rule,
            bytes: &grid.bytes,
            neighbours: rule
                .neighbours
                .iter()
                .map(|&(at, weight)| (grid.distance(at), weight))
                .collect(),
            live_cases: live_cases.map(|(cell, tally)| case(cell, tally)).collect(),
        }
    }

    /// The next states of the [`RUN`] cells from `index` on.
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
        if !self.rule.is_totalistic {
            return from_fn(|x| byte(self.rule.next(cells[x] == ALIVE, tallies[x])));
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

    fn bytes_held(&self) -> u64 {
        (self.cells.bytes.len() + self.padded.bytes.len() + size_of_val(&*self.seams)) as u64
    }
}

/// A live cell has every bit set, so that `cell & weight` is what it adds to a tally.
const ALIVE: u8 = 0xff;

/// The number of cells that are computed at once. A grid has this many spare bytes at its end, so
/// that a run can start at any cell.
const RUN: usize = 64;

/// The cells of `area` in reading order.
struct Grid {
    area: Area,
    bytes: Vec<u8>,
    /// The distance in bytes from one row to the next, and from one plane to the next.
    pitches: [isize; 2],
}

impl Grid {
    /// A grid that holds nothing until it is reset.
    fn new() -> Self {
        Self { area: Cell::default().into(), bytes: Vec::new(), pitches: [0; 2] }
    }

    /// Resizes the grid to cover `area`, with every cell dead. The caller has checked the memory
    /// limit.
    fn reset(&mut self, area: Area) -> Result<()> {
        let len = usize::try_from(area.volume() + RUN as u128).map_err(|_| refused_by_system())?;
        let growth = len.saturating_sub(self.bytes.len());
        self.bytes.try_reserve(growth).map_err(|_| refused_by_system())?;
        self.bytes.clear();
        self.bytes.resize(len, 0);
        let [width, height, _] = area.size().map(|side| side as isize);
        (self.area, self.pitches) = (area, [width, width * height]);
        Ok(())
    }

    /// How many bytes apart two cells are, when they are `offset` apart on the lattice.
    fn distance(&self, offset: Cell) -> isize {
        let [row, plane] = self.pitches;
        offset.x as isize + offset.y as isize * row + offset.z as isize * plane
    }

    fn index(&self, cell: Cell) -> usize {
        self.distance(cell.minus(self.area.min())) as usize
    }

    /// The `width` cells from `start` on.
    fn row(&self, start: Cell, width: usize) -> &[u8] {
        &self.bytes[self.index(start)..][..width]
    }

    fn row_mut(&mut self, start: Cell, width: usize) -> &mut [u8] {
        let index = self.index(start);
        &mut self.bytes[index..][..width]
    }

    /// Copies the cells of `area`, which both grids cover.
    fn copy_from(&mut self, other: &Self, area: Area) {
        for (start, width) in rows(area) {
            self.row_mut(start, width).copy_from_slice(other.row(start, width));
        }
    }

    /// The bounding box of the live cells.
    fn live_box(&self) -> Option<Area> {
        let mut columns = vec![0; self.pitches[0] as usize];
        let mut live_rows = None;
        for (start, width) in rows(self.area) {
            let mut any = 0;
            for (column, &cell) in columns.iter_mut().zip(self.row(start, width)) {
                *column |= cell;
                any |= cell;
            }
            if any == ALIVE {
                Area::from(start).add_to(&mut live_rows);
            }
        }
        let left = columns.iter().position(|&column| column == ALIVE)?;
        let right = columns.iter().rposition(|&column| column == ALIVE)?;
        let along = |x: usize| Cell::new(x as i64, 0);
        live_rows.map(|rows| Area::new(rows.min().plus(along(left)), rows.max().plus(along(right))))
    }

    /// The `width` cells from `start` on, as the low bits of a word. `width` is from 1 to 64.
    fn word(&self, start: Cell, width: usize) -> u64 {
        // Byte i keeps bit i, and the product adds all eight up in the top byte.
        let packed = |eight: &[u8; 8]| {
            (u64::from_le_bytes(*eight) & 0x8040_2010_0804_0201).wrapping_mul(u64::MAX / 0xff) >> 56
        };
        let eights = self.row(start, RUN).as_chunks().0.iter().rev();
        eights.fold(0, |word, eight| word << 8 | packed(eight)) & u64::MAX >> (64 - width)
    }

    /// Streams the cells of `area`, which the grid covers.
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        for mut block in Block::corners_in(area).map(Block::covering) {
            for (start, width) in block.area().intersection(area).into_iter().flat_map(rows) {
                let word = self.word(start, width);
                block.rows_mut()[(start.y & 63) as usize] = word << (start.x & 63);
            }
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }
}

/// The first cell and the width of each row of `area`.
fn rows(area: Area) -> impl Iterator<Item = (Cell, usize)> {
    let (x, width) = (area.min().x, area.size()[0] as usize);
    area.zs().flat_map(move |z| area.ys().map(move |y| (Cell { x, y, z }, width)))
}
