//! Spaceships that have been lifted off the board, and move by arithmetic.
//!
//! A *ship* here is any set of spaceships that move alike, such as two gliders side by side.

use ahash::AHashMap;

use super::PASS;
use super::board::{Board, cells_of_row};
use super::rect::Rect;
use crate::ensemble::census::tally::{Catalogue, ObjectId};
use crate::ensemble::objects::{Path, SPANS};
use crate::kernel::life::{self, Line};
use crate::{Control, Pattern};

/// The period of a ship divides 4. In between, it reaches at most this far beyond its box.
const SPARKS: i32 = 3;
/// A cell of the board that is further than this from a ship's box cannot affect it. That allows
/// for the sparks, one cell for an oscillator's other phase, and two for a common neighbour.
const CLEARANCE: i32 = SPARKS + 3;

struct Kind {
    rows: Vec<u64>,
    /// How far it moves in a pass.
    shift: [i32; 2],
    objects: Vec<ObjectId>,
}

struct Ship {
    /// The box of its cells, and the box that they pass through in the next pass.
    rect: Rect,
    sweep: Rect,
    shift: [i32; 2],
    kind: usize,
}

impl Ship {
    fn path(&self) -> Path {
        let velocity = self.shift.map(|cells| f64::from(cells) / f64::from(PASS));
        Path::new(self.rect.padded(SPARKS + 2).area(), velocity)
    }
}

#[derive(Default)]
pub struct Ships {
    flying: Vec<Ship>,
    kinds: Vec<Kind>,
    /// Maps the rows of some cells to their kind, if they are a ship.
    known: AHashMap<Vec<u64>, Option<usize>>,
    rows: Vec<u64>,
}

impl Ships {
    pub fn clear(&mut self) {
        const MOST_KNOWN: usize = 1 << 15;
        self.flying.clear();
        if self.known.len() > MOST_KNOWN {
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub fn fly(&mut self) {
        for ship in &mut self.flying {
            // This keeps the compiler from moving several at once, with slow gathers and scatters.
            let ship = std::hint::black_box(ship);
            (ship.rect, ship.sweep) = (ship.rect.moved(ship.shift), ship.sweep.moved(ship.shift));
        }
    }

    /// The index of a ship that may enter `rect` in the next pass.
    #[inline(always)]
    pub fn find_near(&self, rect: Rect) -> Option<usize> {
        self.flying.iter().position(|ship| ship.sweep.overlaps(rect.padded(SPARKS - 1)))
    }

    /// Puts a ship back on the board, and returns a zone for it. It is `None` if that is off the
    /// board.
    pub fn land(&mut self, index: usize, board: &mut Board, hull: &mut Rect) -> Option<Rect> {
        let ship = self.flying.swap_remove(index);
        let (zone, [x, y]) = (ship.sweep.padded(SPARKS), ship.rect.start());
        Board::USABLE.encloses(zone).then(|| {
            board.flip(x, y, &self.kinds[ship.kind].rows);
            *hull = hull.hull(zone);
            zone
        })
    }

    /// Lands each ship that has ash or another ship ahead, and appends a zone for it. Returns false
    /// if one is off the board.
    #[inline(always)]
    pub fn land_obstructed(
        &mut self,
        board: &mut Board,
        hull: &mut Rect,
        zones: &mut Vec<Rect>,
    ) -> bool {
        for index in (0..self.flying.len()).rev() {
            let ship = &self.flying[index];
            let needed = ship.sweep.padded(CLEARANCE);
            let may_meet =
                |other: &Ship| other.sweep.overlaps(needed.padded(2)) && other.shift != ship.shift;
            let has_ash_ahead =
                needed.overlaps(*hull) && !board.is_empty(needed.intersection(*hull));
            // The zone of a ship that lands makes the other ship land too.
            if has_ash_ahead || self.flying[..index].iter().any(may_meet) {
                let Some(zone) = self.land(index, board, hull) else { return false };
                zones.push(zone);
            }
        }
        true
    }

    /// Lifts each region that is a ship. It looks only at those that have the size of a glider, or
    /// have moved as a ship would from one of `last_regions`.
    #[inline(always)]
    pub fn lift(
        &mut self,
        regions: &mut Vec<Rect>,
        last_regions: &[Rect],
        board: &mut Board,
        catalogue: &mut Catalogue,
    ) {
        for index in (0..regions.len()).rev() {
            let region = regions[index];
            let has_flown_from = |last: &Rect| {
                let [x, y] = [0, 1].map(|axis| region.start()[axis] - last.start()[axis]);
                (x.abs() + y.abs() == PASS / 2) & (last.size() == region.size())
            };
            let may_be_glider = region.size().iter().all(|side| (3..=4).contains(side));
            if (may_be_glider || last_regions.iter().any(has_flown_from))
                && self.try_to_lift(region, regions, board, catalogue)
            {
                regions.swap_remove(index);
            }
        }
    }

    fn try_to_lift(
        &mut self,
        region: Rect,
        regions: &[Rect],
        board: &mut Board,
        catalogue: &mut Catalogue,
    ) -> bool {
        // What stays on the board must be too far from the ship to have depended on it.
        let (inner, outer) = (region.padded(2), region.padded(6));
        let is_crowded = regions.iter().filter(|other| other.overlaps(outer)).count() > 1;
        if is_crowded || outer.size().iter().any(|&side| side > 64) {
            return false;
        }
        let ([x, y], mask, mut columns, mut rows) =
            (outer.start(), outer.columns(outer.start()[0]), 0, 0);
        self.rows.clear();
        for index in 0..outer.size()[1] {
            let row = board.read::<u64>(x, y + index) & mask;
            (columns, rows) = (columns | row, rows | u64::from(row != 0) << index);
            self.rows.push(row);
        }
        let rect = Rect::of_bits(outer.start(), columns, rows);
        if rows == 0 || !inner.encloses(rect) {
            return false;
        }
        let cells = &mut self.rows[(rect.start()[1] - y) as usize..(rect.end()[1] - y) as usize];
        cells.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
        let kind = self.known.get(cells).copied().unwrap_or_else(|| {
            let kind = identify(cells, catalogue)
                .map(|kind| self.kinds.push(kind))
                .map(|()| self.kinds.len() - 1);
            *self.known.entry(cells.to_vec()).or_insert(kind)
        });
        let Some(kind) = kind else { return false };
        board.flip(rect.start()[0], rect.start()[1], cells);
        let shift = self.kinds[kind].shift;
        self.flying.push(Ship { rect, sweep: rect.hull(rect.moved(shift)), shift, kind });
        true
    }

    /// Whether no ship will ever come near `hull` or another ship.
    pub fn are_escaping(&self, hull: Rect) -> bool {
        let ash = Path::new(hull.padded(1).area(), [0.0; 2]);
        let paths = self.flying.iter().map(Ship::path);
        paths.clone().enumerate().all(|(index, path)| {
            !path.meets(ash) && !paths.clone().take(index).any(|other| path.meets(other))
        })
    }

    pub fn count(&self, objects: &mut Vec<ObjectId>) {
        objects.extend(self.flying.iter().flat_map(|ship| &self.kinds[ship.kind].objects));
    }
}

/// The kind of ship that `rows` are, if they are one.
fn identify(rows: &[u64], catalogue: &mut Catalogue) -> Option<Kind> {
    let shift = shift_in_4_generations(rows)?.map(|cells| cells * PASS / 4);
    let cells = (0..).zip(rows).flat_map(|(y, &row)| cells_of_row([0, y], row));
    // Most new kinds are gliders side by side, and the finder has each of those in its cache.
    let found = catalogue.finder.find(&Pattern::from_iter(cells), &SPANS[..1], &Control::new());
    let found = found.ok().filter(|found| found.unsettled.is_empty())?;
    let mut objects = Vec::new();
    catalogue.list(&found.objects, &mut objects);
    Some(Kind { rows: rows.to_vec(), shift, objects })
}

/// How far `rows` have moved after four generations, if they are then the same in another place.
/// They are at most 56 cells wide.
fn shift_in_4_generations(rows: &[u64]) -> Option<[i32; 2]> {
    const BORDER: usize = 4;
    let mut cells = vec![0; rows.len() + 2 * BORDER];
    cells[BORDER..].iter_mut().zip(rows).for_each(|(moved, row)| *moved = row << BORDER);
    let line = |row: u64| Line::new(row << 1, row, row >> 1);
    for _ in 0..4 {
        let mut above = 0;
        for y in 0..cells.len() {
            let window = [above, cells[y], cells.get(y + 1).copied().unwrap_or(0)];
            above = std::mem::replace(&mut cells[y], life::next(window.map(line), 0));
        }
    }
    let top = cells.iter().position(|&row| row != 0)?;
    let left = cells.iter().fold(0, |all, row| all | row).trailing_zeros() as usize;
    let expected = rows.iter().copied().chain(std::iter::repeat(0));
    let is_same = cells[top..].iter().zip(expected).all(|(now, row)| now >> left == row);
    let shift = [left, top].map(|at| at as i32 - BORDER as i32);
    (is_same && shift != [0; 2]).then_some(shift)
}
