//! Counts ash of period 2, by taking its islands off the board one at a time.
//!
//! An island is found by a flood fill of both phases in one vector. If it evolves alone just as it
//! does on the board, it is an object. A table remembers the answer for each island. In about one
//! soup of 200, some island is too large or needs another, and the caller has to count in another
//! way.

use ahash::AHashMap;

use super::board::{Board, cells_of_row};
use super::rect::Rect;
use crate::ensemble::census::tally::{Catalogue, ObjectId};
use crate::kernel::life::{self, Line};
use crate::kernel::{self, Lanes, Vector, VectorKernel};
use crate::{Cell, Simd};

/// Eight rows of 16 cells. The low half of a row is the even phase, and the high half the odd one.
type Island = [u32; 8];

/// The column of an [`Island`] in which its top row starts.
const FIRST_COLUMN: i32 = 7;

pub struct Ash {
    /// The next generation of the board. It is empty between calls.
    odd: Board,
    known: AHashMap<[u128; 2], Option<ObjectId>>,
    /// The islands that have been taken, each with its top-left corner.
    taken: Vec<([i32; 2], Island)>,
}

impl Ash {
    pub fn new() -> Self {
        Self { odd: Board::new(), known: AHashMap::new(), taken: Vec::new() }
    }

    /// Appends the objects within `hull`, and leaves `board` empty. If it cannot, it returns false
    /// and changes nothing.
    pub fn count(
        &mut self,
        board: &mut Board,
        hull: Rect,
        simd: Simd,
        catalogue: &mut Catalogue,
        objects: &mut Vec<ObjectId>,
    ) -> bool {
        const MOST_KNOWN: usize = 1 << 16;
        if self.known.len() > MOST_KNOWN {
            self.known.clear();
        }
        let (hull, before, mut has_all) = (hull.padded(1), objects.len(), false);
        self.taken.clear();
        kernel::run(simd, TakeIslands { ash: self, board, hull, has_all: &mut has_all });
        let mut look_up = |(_, island): &(_, Island)| {
            *self
                .known
                .entry(bytemuck::cast(*island))
                .or_insert_with(|| identify(island, catalogue))
        };
        objects.extend(self.taken.iter().map_while(&mut look_up));
        if has_all && objects.len() - before == self.taken.len() {
            return true;
        }
        objects.truncate(before);
        for &([x, y], island) in &self.taken {
            board.flip(x, y, &island.map(|row| u64::from(row as u16)));
        }
        self.odd.clear(hull.grown([0, 0, 0, 8]));
        false
    }
}

struct TakeIslands<'a> {
    ash: &'a mut Ash,
    board: &'a mut Board,
    hull: Rect,
    /// This stays false if an island is too large.
    has_all: &'a mut bool,
}

impl VectorKernel for TakeIslands<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { ash: Ash { odd, taken, .. }, board: even, hull, has_all } = self;
        for x in Board::strips(hull) {
            for y in (hull.start()[1]..hull.end()[1]).step_by(8) {
                let window = [line::<V>(even, x, y - 1), line(even, x, y), line(even, x, y + 1)];
                life::next(window, 0).write(odd.strip_mut(x, y..y + 8));
            }
        }
        // Going row by row makes the first cell that is found one of its island's top row.
        for y in hull.start()[1]..hull.end()[1] {
            for strip in Board::strips(hull) {
                while let live @ 1.. =
                    even.strip(strip, y..y + 1)[0] | odd.strip(strip, y..y + 1)[0]
                {
                    let x = strip + live.trailing_zeros() as i32 - FIRST_COLUMN;
                    let phases = [even.read::<V>(x, y), odd.read::<V>(x, y)];
                    let Some(cells) = flood(phases[0].or(phases[1])) else { return };
                    let phases = [phases[0].and(cells), phases[1].and(cells)];
                    even.flip(x, y, &phases[..1]);
                    odd.flip(x, y, &phases[1..]);
                    taken.push((
                        [x, y],
                        phases[0].or(phases[1].shl(16)).lanes().0.map(|row| row as u32),
                    ));
                }
            }
        }
        *has_all = true;
    }
}

/// Eight rows of the strip that starts at `x`, with their left and right neighbours.
#[inline(always)]
fn line<V: Vector>(board: &Board, x: i32, y: i32) -> Line<V> {
    let cells = V::read(board.strip(x, y..y + 8));
    let before = cells.shl(1).or(V::read(board.strip(x - 64, y..y + 8)).shr(63));
    Line::new(before, cells, cells.shr(1).or(V::read(board.strip(x + 64, y..y + 8)).shl(63)))
}

/// The cells of `live` that are joined to the first of its top row. It is `None` if they reach a
/// side or the bottom of an [`Island`], beyond which there may be more.
#[inline(always)]
fn flood<V: Vector>(live: V) -> Option<V> {
    const SIDES: u64 = !0x7ffe;
    let mut cells = V::load(Lanes([1 << FIRST_COLUMN, 0, 0, 0, 0, 0, 0, 0]));
    loop {
        let before = cells;
        // Three steps fill the commonest objects, so the loop nearly always runs twice.
        for _ in 0..3 {
            let wide = cells.or(cells.shl(1)).or(cells.shr(1));
            cells = wide
                .or(wide.previous_lanes(V::zeroed()))
                .or(wide.next_lanes(V::zeroed()))
                .and(live);
        }
        if cells.xor(before).is_zero() {
            let border =
                V::load(Lanes([SIDES, SIDES, SIDES, SIDES, SIDES, SIDES, SIDES, u64::MAX]));
            return cells.and(border).is_zero().then_some(cells);
        }
    }
}

/// The object that `island` is, if its phases turn into each other with nothing else around.
fn identify(island: &Island, catalogue: &mut Catalogue) -> Option<ObjectId> {
    let [even, odd] = [0, 16].map(|shift| {
        let rows = (0..).zip(island).map(|(y, row)| (y, u64::from((row >> shift) as u16)));
        AHashMap::<Cell, ()>::from_iter(
            rows.flat_map(|(y, row)| cells_of_row([0, y], row)).map(|cell| (cell, ())),
        )
    });
    let rule = &catalogue.finder.rule;
    if rule.step(&even, 0, |_| ()) != odd || rule.step(&odd, 1, |_| ()) != even {
        return None;
    }
    let mut cells = Vec::from_iter(even.into_keys());
    cells.sort_unstable();
    let cluster = catalogue.finder.separate(&cells);
    let [object] = &cluster.objects[..] else { return None };
    Some(catalogue.id(&object.apgcode))
}
