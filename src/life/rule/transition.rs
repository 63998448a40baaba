//! The function from a cell and its neighbours to its next state.

use bitvec::BitArr;

use crate::life::{Cell, Neighbourhood, Orientation};

/// The eight neighbours of a square, clockwise from north. Neighbour `i` is bit `i` of a shape.
const COMPASS: [Cell; 8] = [
    Cell::new(0, -1),
    Cell::new(1, -1),
    Cell::new(1, 0),
    Cell::new(1, 1),
    Cell::new(0, 1),
    Cell::new(-1, 1),
    Cell::new(-1, 0),
    Cell::new(-1, -1),
];

/// What a rule does with one cell.
///
/// The neighbours are summed up in a one-byte *index*, which is the sum of the weights of the live
/// ones. Under a totalistic rule every weight is 1, so the index is their number. Under any other
/// rule each neighbour has its own bit as its weight, so the index is their *shape*. Code that can
/// add up neighbours can therefore run both kinds of rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transition {
    neighbourhood: Neighbourhood,
    /// Whether the index is a shape rather than a count.
    by_shape: bool,
    /// Bit `256 * alive + index` is the next state.
    table: BitArr!(for 512, in u64),
}

impl Transition {
    /// A rule that looks only at the number of live neighbours.
    pub fn totalistic(neighbourhood: Neighbourhood, next: impl Fn(bool, u8) -> bool) -> Self {
        let most = neighbourhood.size() as u8;
        Self::tabulate(neighbourhood, false, |alive, count| count <= most && next(alive, count))
    }

    /// A 2D rule that looks at which neighbours are alive. If `next` turns out to depend only on
    /// their number, the result is totalistic, so that equal rules compare as equal.
    pub fn by_shape(neighbourhood: Neighbourhood, next: impl Fn(bool, u8) -> bool) -> Self {
        let seen: u8 = neighbourhood.offsets().map(compass_bit).sum();
        let general = Self::tabulate(neighbourhood, true, |alive, shape| next(alive, shape & seen));
        let count = |shape: u8| (shape & seen).count_ones() as u8;
        let counted = Self::totalistic(neighbourhood, |alive, neighbours| {
            (0..=255).any(|shape| count(shape) == neighbours && general.next(alive, shape))
        });
        let expanded =
            Self::tabulate(neighbourhood, true, |alive, shape| counted.next(alive, count(shape)));
        if expanded == general { counted } else { general }
    }

    fn tabulate(
        neighbourhood: Neighbourhood,
        by_shape: bool,
        next: impl Fn(bool, u8) -> bool,
    ) -> Self {
        let mut transition = Self { neighbourhood, by_shape, table: Default::default() };
        for (bit, mut state) in transition.table.iter_mut().enumerate() {
            *state = next(bit >= 256, bit as u8);
        }
        transition
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    pub fn is_totalistic(&self) -> bool {
        !self.by_shape
    }

    /// Each neighbour's offset from the cell, and what it adds to the index when it is alive.
    pub fn weights(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        let weight = |offset| if self.by_shape { compass_bit(offset) } else { 1 };
        self.neighbourhood.offsets().map(move |offset| (offset, weight(offset)))
    }

    /// The next state of a cell whose live neighbours' weights add up to `index`.
    pub fn next(&self, alive: bool, index: u8) -> bool {
        self.table[256 * usize::from(alive) + usize::from(index)]
    }

    /// Whether a 2D rule does the same in all eight orientations.
    pub fn is_isotropic(&self) -> bool {
        [Orientation::TRANSPOSED, Orientation::UPSIDE_DOWN]
            .iter()
            .all(|&it| self.reoriented(it) == *self)
    }

    /// The same 2D rule for cells that are laid out in `orientation`.
    pub fn reoriented(&self, orientation: Orientation) -> Self {
        let moved = |offset| compass_bit(orientation.apply(offset));
        let weights = Vec::from_iter(self.weights().map(|(at, weight)| (moved(at), weight)));
        let keeps_neighbours = self.neighbourhood.offsets().map(compass_bit).sum::<u8>()
            == weights.iter().map(|(bit, _)| bit).sum::<u8>();
        if keeps_neighbours && self.is_totalistic() {
            return self.clone();
        }
        let neighbourhood =
            if keeps_neighbours { self.neighbourhood } else { Neighbourhood::Moore };
        Self::by_shape(neighbourhood, |alive, shape| {
            let live = weights.iter().filter(|(bit, _)| shape & bit != 0);
            self.next(alive, live.map(|(_, weight)| weight).sum())
        })
    }

    /// The transitions to apply to the stored cells in even and in odd generations.
    ///
    /// With birth on 0 the background comes alive, so the stored cells are those that differ from
    /// it, as in Golly. Neither of the returned transitions has birth on 0.
    pub fn phases(&self) -> [Self; 2] {
        let all: u8 = self.weights().map(|(_, weight)| weight).sum();
        let relative = |background_before: bool, background_after: bool| {
            let next = |alive: bool, index: u8| {
                let index = if background_before { all - index } else { index };
                self.next(alive != background_before, index) != background_after
            };
            if self.by_shape {
                Self::by_shape(self.neighbourhood, next)
            } else {
                Self::totalistic(self.neighbourhood, next)
            }
        };
        match self.backgrounds() {
            [false, false] => [self.clone(), self.clone()],
            [even, odd] => [relative(even, odd), relative(odd, even)],
        }
    }

    /// Whether empty space is alive in even generations, and whether it is in odd ones.
    pub fn backgrounds(&self) -> [bool; 2] {
        if !self.next(false, 0) {
            return [false, false];
        }
        let survives_when_surrounded = self.next(true, self.weights().map(|(_, w)| w).sum());
        [survives_when_surrounded, true]
    }
}

/// The bit that stands for the neighbour at `offset` in a shape, or 0 for the cell itself.
pub(crate) fn compass_bit(offset: Cell) -> u8 {
    COMPASS.iter().position(|&point| point == offset).map_or(0, |index| 1 << index)
}
