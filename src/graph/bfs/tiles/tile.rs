//! One tile, and the eight levels of a pass.
//!
//! A row is a lane and eight rows are a vector. A tile's own cells are bits 8 to 55 of six vectors.
//! Its *window* adds the rim: the other bits, and a vector above and below.

use crate::graph::{Grid, Moves};
use crate::kernel::{Lanes, Vector, each, prefetch};

pub const SIDE: usize = 48;
/// The width of the rim, and so the levels in a pass.
pub const RIM: usize = 8;
const OWN_BITS: u64 = ((1 << SIDE) - 1) << RIM;

/// A set of a tile's own cells.
pub type Cells = [Lanes; SIDE / 8];
pub const NO_CELLS: Cells = [Lanes([0; 8]); _];

/// A set of the 3 x 3 tiles around one, in reading order.
pub type Around = u16;
pub const CENTRE: usize = 4;

pub fn add_cell(cells: &mut Cells, x: usize, y: usize) {
    cells[y / 8].0[y % 8] |= 1 << (x + RIM);
}

#[derive(Clone, Default)]
pub struct Tile {
    /// The free cells of the window.
    free: [Lanes; 8],
    reached: Cells,
    /// Plane `b` holds bit `b` of each cell's code: its level less [`Self::base`], or 0 if it has
    /// none. The three lowest are the level within a pass. A tile that is not loaded has no planes.
    pub planes: Vec<Cells>,
    first_pass: u32,
    /// The tiles around it that are on the grid.
    neighbours: Around,
}

impl Tile {
    pub fn forget(&mut self) {
        self.planes.clear();
    }

    #[inline(always)]
    pub fn is_loaded(&self) -> bool {
        !self.planes.is_empty()
    }

    /// The level that code 0 would stand for, modulo 2^32. Pass `p` ends with level `8p`, and the
    /// tile's first pass has the codes 8 to 15.
    #[inline(always)]
    pub fn base(&self) -> u32 {
        (RIM as u32).wrapping_mul(self.first_pass).wrapping_sub(15)
    }

    /// Copies its window from the grid, the first time that a search wakes it.
    pub fn load(&mut self, grid: &Grid, index: usize, pass: u32) {
        let columns = grid.width().div_ceil(SIDE);
        let (left, top) = (index % columns * SIDE, index / columns * SIDE);
        let rows = self.free.iter_mut().flat_map(|lanes| &mut lanes.0);
        for (y, row) in (top as isize - RIM as isize..).zip(rows) {
            *row = grid.free_bits(left as isize - RIM as isize, y);
        }
        self.reached = NO_CELLS;
        self.planes.reserve_exact(8);
        self.planes.resize(3, NO_CELLS);
        self.first_pass = pass;
        let sides = |start, end| u16::from(start > 0) | 0b010 | u16::from(start + SIDE < end) << 2;
        let (across, down) = (sides(left, grid.width()), sides(top, grid.height()));
        self.neighbours = (0..3).map(|row| (across * (down >> row & 1)) << (3 * row)).sum();
    }

    /// Asks for what a pass reads, and for the planes that it most often writes.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.free.iter().chain(&self.reached).for_each(prefetch);
        self.planes.iter().take(4).flatten().for_each(prefetch);
    }

    /// Pass 0, which reaches the sources in its last level. Returns the tiles to call.
    #[inline(always)]
    pub fn take_sources<V: Vector>(&mut self, sources: &Cells) -> Around {
        let sources: [V; 6] = each(
            #[inline(always)]
            |row| V::load(sources[row]),
        );
        self.record(sources, [sources; 3], 0);
        self.calls(sources)
    }

    /// Takes eight levels from the frontiers `around` it, and writes its own new `frontier`.
    /// Returns the tiles to call.
    ///
    /// The frontier may flow back over cells that were reached before. That does no harm, for it
    /// cannot get anywhere sooner that way, and only cells that are new are recorded.
    #[inline(always)]
    pub fn advance<V: Vector>(
        &mut self,
        moves: Moves,
        around: [&Cells; 9],
        pass: u32,
        frontier: &mut Cells,
    ) -> Around {
        let mut within = window::<V>(around);
        // A cell that is first within reach at step s is missing from the s sets before. These
        // planes count that in binary: plane b flips with every 2^b-th set that it is missing from.
        // Each looks at an odd number of sets, so it can as well start at 1 and flip with the others.
        let mut steps = [[V::splat(u64::MAX); 6]; 3];
        for step in 1..RIM + 1 {
            within = grow(moves, within, &self.free);
            for (bit, plane) in steps.iter_mut().enumerate() {
                if step % (1 << bit) == 0 && step < RIM {
                    for row in 0..6 {
                        plane[row] = plane[row].xor(within[row + 1]);
                    }
                }
            }
        }
        let (mut fresh, mut last) = ([V::zeroed(); 6], [V::zeroed(); 6]);
        for row in 0..6 {
            fresh[row] =
                within[row + 1].and(V::splat(OWN_BITS)).and(V::load(self.reached[row]).not());
            last[row] = fresh[row].and(steps[0][row]).and(steps[1][row]).and(steps[2][row]);
            frontier[row] = last[row].lanes();
        }
        // Behind the frontier there is often nothing new.
        if fresh[0].or(fresh[1]).or(fresh[2]).or(fresh[3]).or(fresh[4]).or(fresh[5]).is_zero() {
            return 0;
        }
        self.record(fresh, steps, pass);
        self.calls(last)
    }

    /// Notes that `fresh` cells were reached in `pass`, after so many `steps` of it.
    #[inline(always)]
    fn record<V: Vector>(&mut self, fresh: [V; 6], steps: [[V; 6]; 3], pass: u32) {
        let mut passes = pass - self.first_pass + 1;
        let planes = 4 + passes.ilog2() as usize;
        if self.planes.len() < planes {
            self.planes.resize(planes, NO_CELLS);
        }
        add(&mut self.reached, fresh, fresh);
        for (plane, bits) in self.planes.iter_mut().zip(steps) {
            add(plane, fresh, bits);
        }
        while passes != 0 {
            add(&mut self.planes[3 + passes.trailing_zeros() as usize], fresh, fresh);
            passes &= passes - 1;
        }
    }

    /// The tiles that have some of `frontier` in their window.
    #[inline(always)]
    fn calls<V: Vector>(&self, frontier: [V; 6]) -> Around {
        let [top, a, b, c, d, bottom] = frontier;
        let all = top.or(a).or(b).or(c).or(d).or(bottom);
        self.neighbours & (across(top) | across(all) << 3 | across(bottom) << 6)
    }
}

/// Whether some cells are near the left side, are there at all, and are near the right side.
#[inline(always)]
fn across<V: Vector>(cells: V) -> Around {
    let left = cells.lanes_meeting(V::splat(0xff << RIM)) != 0;
    let right = cells.lanes_meeting(V::splat(0xff << SIDE)) != 0;
    u16::from(left) | u16::from(!cells.is_zero()) << 1 | u16::from(right) << 2
}

/// Adds the cells that are in both `these` and `those`.
#[inline(always)]
fn add<V: Vector>(cells: &mut Cells, these: [V; 6], those: [V; 6]) {
    for row in 0..6 {
        cells[row] = V::load(cells[row]).or(these[row].and(those[row])).lanes();
    }
}

/// The cells of nine tiles that lie in the window of the middle one.
#[inline(always)]
fn window<V: Vector>(around: [&Cells; 9]) -> [V; 8] {
    each(
        #[inline(always)]
        |vector| {
            let (first, row) = match vector {
                0 => (0, 5),
                7 => (6, 0),
                _ => (3, vector - 1),
            };
            let left = V::load(around[first][row]).shr(SIDE as u32);
            let right = V::load(around[first + 2][row]).shl(SIDE as u32);
            left.or(V::load(around[first + 1][row])).or(right)
        },
    )
}

/// The free cells that are at most one move from `cells`.
#[inline(always)]
fn grow<V: Vector>(moves: Moves, cells: [V; 8], free: &[Lanes; 8]) -> [V; 8] {
    macro_rules! rows {
        (|$row:ident| $value:expr) => {
            each::<V, 8>(
                #[inline(always)]
                |$row| $value,
            )
        };
    }
    let free = rows!(|row| V::load(free[row]));
    let (left, right) = (rows!(|row| cells[row].shr(1)), rows!(|row| cells[row].shl(1)));
    let wide = rows!(|row| left[row].or(cells[row]).or(right[row]));
    let reach = match moves {
        Moves::Four => rows!(|row| wide[row].or(up(&cells, row)).or(down(&cells, row))),
        Moves::EightCuttingCorners => {
            rows!(|row| wide[row].or(up(&wide, row)).or(down(&wide, row)))
        }
        // A diagonal is open if it can be walked across then along, and along then across.
        Moves::Eight => {
            let left = rows!(|row| left[row].and(free[row]));
            let right = rows!(|row| right[row].and(free[row]));
            rows!(|row| {
                let (above, below) =
                    (up(&cells, row).and(free[row]), down(&cells, row).and(free[row]));
                let upwards =
                    above.shr(1).and(up(&left, row)).or(above.shl(1).and(up(&right, row)));
                let downwards =
                    below.shr(1).and(down(&left, row)).or(below.shl(1).and(down(&right, row)));
                wide[row].or(above).or(below).or(upwards).or(downwards)
            })
        }
    };
    rows!(|row| reach[row].and(free[row]))
}

/// One vector of a window whose cells have all moved up a row.
#[inline(always)]
fn up<V: Vector>(cells: &[V; 8], row: usize) -> V {
    cells[row].next_lanes(if row < 7 { cells[row + 1] } else { V::zeroed() })
}

#[inline(always)]
fn down<V: Vector>(cells: &[V; 8], row: usize) -> V {
    cells[row].previous_lanes(if row > 0 { cells[row - 1] } else { V::zeroed() })
}
