//! Runs one soup of B3/S23 to its end, and counts its ash.
//!
//! # The plain algorithm
//!
//! Step every cell until the pattern has settled, and then look for its objects.
//!
//! # The optimisations
//!
//! **Only *regions* are stepped.** The [board] holds an even generation. A region is a box around
//! cells that differ from two generations earlier, so still lifes and blinkers cost nothing. When
//! no region is left, that proves that the board has period 2.
//!
//! **A region stays in registers for a whole *pass*.** It is grown by a margin into a *zone*, and a
//! [window] steps that. The margin is a guess, far below what the speed of light would need. If a
//! change leaves the zone, the zone is grown and stepped again. Zones that come near each other are
//! merged, and nothing is written to the board until all have succeeded.
//!
//! **[Ships](ships) move by arithmetic.** A spaceship with empty space around it is lifted off the
//! board. It lands again as soon as anything is near, so no collision is missed.
//!
//! **The [ash] is looked up** in a table, one island at a time.
//!
//! Ash that has other periods or unusual objects is counted by the general
//! [`Finder`](crate::ensemble::objects::Finder). A soup that outgrows the board, or does not end,
//! is given up here.

mod ash;
mod board;
mod rect;
mod ships;
mod window;

use super::tally::{Catalogue, ObjectId};
use crate::ensemble::objects::SPANS;
use crate::kernel::{self, Vector, VectorKernel};
use crate::life::SoupRows;
use crate::{Control, Pattern, Result, Simd};
use ash::Ash;
use board::Board;
use rect::Rect;
use ships::Ships;
use window::{LARGEST, RIM, Window, height_for};

/// The generations of a pass. It is a multiple of 4, the period of the common spaceships.
const PASS: i32 = 16;
/// The cells between a region and the edge of its zone.
const MARGIN: i32 = 6;
/// A zone that a change has left is grown this far beyond that change.
const REGROWTH: i32 = 2;
/// Regions are split at a gap of this many cells. Any nearer, their zones would be merged again.
const GAP: u32 = (2 * MARGIN + RIM) as u32;
/// Setting up a window takes as long as stepping about this many rows.
const SPARE_ROWS: i32 = 32;
/// The regions are compared at this interval, which is a multiple of nearly all natural periods.
const COMMON_PERIOD: i32 = 240;
const MOST_GENERATIONS: i32 = 250 * COMMON_PERIOD;

pub struct FastPath {
    simd: Simd,
    board: Board,
    /// A box around everything that has been on the board.
    hull: Rect,
    generation: i32,
    regions: Vec<Rect>,
    /// The regions before the last pass, and at the last multiple of [`COMMON_PERIOD`].
    last_regions: Vec<Rect>,
    old_regions: Vec<Rect>,
    /// The zones of this pass that have yet to be stepped.
    zones: Vec<Rect>,
    /// The zones that have been stepped, with the indices of their windows.
    stepped: Vec<(Rect, std::ops::Range<usize>)>,
    windows: Vec<Window>,
    ships: Ships,
    ash: Ash,
}

/// Why the stepping has ended. In the first two cases, every ship is escaping.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    HasPeriod2,
    /// The regions are as they were [`COMMON_PERIOD`] generations ago.
    MayOscillate,
    GivenUp,
}

impl FastPath {
    pub fn new(simd: Simd) -> Self {
        Self {
            simd,
            board: Board::new(),
            hull: Rect::default(),
            generation: 0,
            regions: Vec::new(),
            last_regions: Vec::new(),
            old_regions: Vec::new(),
            zones: Vec::new(),
            stepped: Vec::new(),
            windows: Vec::new(),
            ships: Ships::default(),
            ash: Ash::new(),
        }
    }

    /// Appends the objects that `soup` leaves to `objects`. Returns false if it has given up.
    pub fn count(
        &mut self,
        soup: &SoupRows,
        catalogue: &mut Catalogue,
        objects: &mut Vec<ObjectId>,
    ) -> Result<bool> {
        self.start(soup);
        let is_counted = loop {
            let mut outcome = Outcome::GivenUp;
            kernel::run(self.simd, Settle { path: self, catalogue, outcome: &mut outcome });
            if outcome == Outcome::GivenUp {
                break false;
            }
            if outcome == Outcome::HasPeriod2
                && self.ash.count(&mut self.board, self.hull, self.simd, catalogue, objects)
            {
                self.ships.count(objects);
                return Ok(true);
            }
            let cells = Pattern::from_iter(self.board.cells(self.hull));
            let found = catalogue.finder.find(&cells, &SPANS[..2], &Control::new())?;
            if found.unsettled.is_empty() && !found.has_spaceships() {
                catalogue.list(&found.objects, objects);
                self.ships.count(objects);
                break true;
            }
            if outcome == Outcome::HasPeriod2 {
                break false;
            }
        };
        self.board.clear(self.hull);
        Ok(is_counted)
    }

    /// Puts `soup` on the board, which is empty.
    fn start(&mut self, soup: &SoupRows) {
        let ([x, y], mut columns, mut rows) = (Board::ORIGIN, 1, 1);
        for (index, &row) in soup.iter().enumerate() {
            (columns, rows) = (columns | row, rows | u64::from(row != 0) << index);
        }
        self.board.flip(x, y, soup);
        (self.hull, self.generation) = (Rect::of_bits(Board::ORIGIN, columns, rows), 0);
        self.regions.clear();
        self.regions.push(self.hull);
        self.old_regions.clear();
        self.ships.clear();
    }

    #[inline(always)]
    fn settle<V: Vector>(&mut self, catalogue: &mut Catalogue) -> Outcome {
        while self.generation < MOST_GENERATIONS && self.pass::<V>() {
            self.generation += PASS;
            self.ships.lift(&mut self.regions, &self.last_regions, &mut self.board, catalogue);
            if self.regions.is_empty() {
                if self.ships.are_escaping(self.hull) {
                    return Outcome::HasPeriod2;
                }
            } else if self.generation % COMMON_PERIOD == 0 {
                if self.regions == self.old_regions && self.ships.are_escaping(self.hull) {
                    return Outcome::MayOscillate;
                }
                self.old_regions.clone_from(&self.regions);
            }
        }
        Outcome::GivenUp
    }

    /// Takes [`PASS`] generations. Returns false if that needs a larger board.
    #[inline(always)]
    fn pass<V: Vector>(&mut self) -> bool {
        std::mem::swap(&mut self.regions, &mut self.last_regions);
        self.regions.clear();
        self.stepped.clear();
        self.zones.clear();
        self.zones.extend(self.last_regions.iter().map(|region| region.padded(MARGIN)));
        if !self.ships.land_obstructed(&mut self.board, &mut self.hull, &mut self.zones) {
            return false;
        }
        let mut used = 0;
        while let Some(zone) = self.zones.pop() {
            let Some(zone) = self.merged(zone) else { return false };
            let (filled, first) = (self.filled(zone), used);
            if !Board::USABLE.encloses(filled) {
                return false;
            }
            match self.step_zone(filled, &mut used) {
                Ok(()) => self.stepped.push((filled, first..used)),
                Err(leaks) => self.zones.push(zone.hull(leaks.padded(REGROWTH))),
            }
        }
        for (zone, windows) in &self.stepped {
            self.hull = self.hull.hull(*zone);
            for window in &self.windows[windows.clone()] {
                window.write::<V>(&mut self.board);
                self.regions.extend(window.regions.iter().copied());
            }
        }
        self.ships.fly();
        true
    }

    /// Steps `zone` in the next windows after the `used` ones. It fails as [`Window::step`] does.
    #[inline(always)]
    fn step_zone(&mut self, zone: Rect, used: &mut usize) -> Result<(), Rect> {
        let reach = zone.padded(RIM);
        // The windows go across and then down, and each owns what the ones before it did not.
        let (mut corner, mut owned_from) = (reach.start(), reach.start());
        loop {
            let frame = Rect::new([0; 2], LARGEST).moved(corner).intersection(reach);
            let is_cut = [0, 1].map(|axis| frame.end()[axis] < reach.end()[axis]);
            let owned_to = [0, 1].map(|axis| frame.end()[axis] - PASS * i32::from(is_cut[axis]));
            if *used == self.windows.len() {
                self.windows.push(Window::EMPTY);
            }
            let owned = Rect::new(owned_from, owned_to);
            self.windows[*used].step(self.simd, &self.board, frame, zone, owned)?;
            *used += 1;
            if is_cut == [false; 2] {
                return Ok(());
            }
            let axis = usize::from(!is_cut[0]);
            (corner[0], owned_from[0]) = (reach.start()[0], reach.start()[0]);
            (corner[axis], owned_from[axis]) = (owned_to[axis] - PASS, owned_to[axis]);
        }
    }

    /// Merges `zone` with every zone and ship that is near it. Returns `None` if such a ship is off
    /// the board.
    #[inline(always)]
    fn merged(&mut self, mut zone: Rect) -> Option<Rect> {
        loop {
            // A tall window needs an even number of rows.
            zone = zone.grown([0, 0, 0, zone.size()[1] & 1]);
            let reach = zone.padded(RIM);
            let should_merge = |other: &Rect| {
                let [width, height] = reach.hull(other.padded(RIM)).size();
                let is_cheaper = (width <= LARGEST[0])
                    & (height <= reach.size()[1] + other.size()[1] + SPARE_ROWS);
                is_cheaper | other.overlaps(reach)
            };
            zone = zone.hull(if let Some(index) = self.zones.iter().position(should_merge) {
                self.zones.swap_remove(index)
            } else if let Some(index) = self.stepped.iter().position(|it| it.0.overlaps(reach)) {
                self.stepped.swap_remove(index).0
            } else if let Some(index) = self.ships.find_near(reach) {
                self.ships.land(index, &mut self.board, &mut self.hull)?
            } else {
                return Some(zone);
            });
        }
    }

    /// `zone`, grown to fill its window if nothing is in the way.
    #[inline(always)]
    fn filled(&self, zone: Rect) -> Rect {
        let [width, height] = zone.padded(RIM).size();
        let [across, down] = [(LARGEST[0] - width).max(0), (height_for(height) - height).max(0)];
        let filled = zone.grown([across / 2, down / 2, across - across / 2, down - down / 2]);
        let reach = filled.padded(RIM);
        let mut others = self.zones.iter().chain(self.stepped.iter().map(|it| &it.0));
        let is_blocked =
            others.any(|it| it.overlaps(reach)) || self.ships.find_near(reach).is_some();
        if is_blocked { zone } else { filled }
    }
}

struct Settle<'a> {
    path: &'a mut FastPath,
    catalogue: &'a mut Catalogue,
    outcome: &'a mut Outcome,
}

impl VectorKernel for Settle<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        *self.outcome = self.path.settle::<V>(self.catalogue);
    }
}
