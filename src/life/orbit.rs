//! Following a few cells until they come back, as those of one object do.

use ahash::AHashMap;

use super::{Area, Cell, Count, Image, Neighbourhood, Orientation, Rule, Transition};
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};

/// The offsets of the eight neighbours. In reverse order, they are their opposites.
const OFFSETS: [Cell; 8] = [
    Cell::new(-1, -1),
    Cell::new(0, -1),
    Cell::new(1, -1),
    Cell::new(-1, 0),
    Cell::new(1, 0),
    Cell::new(-1, 1),
    Cell::new(0, 1),
    Cell::new(1, 1),
];

/// A rule on the square lattice, for cells that are kept in lists.
#[derive(Clone)]
pub struct PlainRule {
    pub rule: Rule,
    /// The transitions of the first generation and of the next, in turn.
    pub phases: [Transition; 2],
    /// The orientations in which the rule does the same.
    pub symmetries: Vec<Orientation>,
    /// Whether the first generation is an odd one.
    is_odd: bool,
    /// The cells whose neighbours are all inside the grid.
    interior: Option<Area>,
    /// The copies of the grid that lie around it.
    images: Vec<Image>,
}

/// A cell, with the labels of the live cells around it.
pub struct Surroundings<'a, L> {
    pub own: Option<L>,
    /// Each live cell among the eight, and what it adds to the index of the transition.
    pub neighbours: &'a [(L, u8)],
    pub will_live: bool,
}

impl PlainRule {
    /// The cells that it is used for start at `generation`.
    pub fn new(rule: &Rule, generation: &Count) -> Result<Self> {
        if rule.dimensions() == 3 || rule.neighbourhood() == Neighbourhood::Hexagonal {
            let cause =
                format!("objects are named only on the square lattice, and the rule is {rule}");
            return Err(Error::unsupported(cause));
        }
        let shortest = rule.topology().sides().iter().filter(|&&side| side > 0).min();
        let images = shortest.map_or_else(Vec::new, |side| rule.topology().images(side / 2 + 1));
        let phases = rule.phases(generation);
        let orientation = |bits: u8| Orientation {
            is_transposed: bits >= 4,
            flips: [bits & 1 != 0, bits & 2 != 0],
        };
        let is_symmetry = |&to: &Orientation| phases.iter().all(|it| it.reoriented(to) == *it);
        let symmetries = (0..8).map(orientation).filter(is_symmetry).collect();
        let (min, max) = (
            rule.topology().area().min().plus(Cell::new(1, 1)),
            rule.topology().area().max().minus(Cell::new(1, 1)),
        );
        let interior = (min.x <= max.x && min.y <= max.y).then(|| Area::new(min, max));
        Ok(Self {
            rule: rule.clone(),
            interior,
            phases,
            symmetries,
            is_odd: generation.is_odd(),
            images,
        })
    }

    fn alternates(&self) -> bool {
        self.phases[0] != self.phases[1]
    }

    #[inline]
    fn is_interior(&self, cell: Cell) -> bool {
        self.interior.is_some_and(|interior| interior.contains(cell))
    }

    /// The cells at the eight [`OFFSETS`] from `cell`, as far as the grid has them.
    #[inline]
    pub fn around(&self, cell: Cell) -> [Option<Cell>; 8] {
        match self.is_interior(cell) {
            true => OFFSETS.map(|offset| Some(cell.plus(offset))),
            false => OFFSETS.map(|offset| self.rule.topology().resolve(cell.checked_add(offset)?)),
        }
    }

    /// Takes one generation, after `age` others. It visits each cell that is alive or has a live
    /// neighbour. A cell that lives on keeps its label, and a new one takes a neighbour's.
    pub fn step<L: Copy>(
        &self,
        cells: &AHashMap<Cell, L>,
        age: usize,
        mut visit: impl FnMut(Surroundings<'_, L>),
    ) -> AHashMap<Cell, L> {
        let transition = &self.phases[age % 2];
        let weight = |offset| transition.weights().find(|it| it.0 == offset).map_or(0, |it| it.1);
        let weights = OFFSETS.map(weight);
        // Each candidate has its own label, and a bit for each offset that may have a live cell.
        let mut candidates = AHashMap::<Cell, (Option<L>, u8)>::with_capacity(5 * cells.len());
        for (&cell, &label) in cells {
            candidates.entry(cell).or_default().0 = Some(label);
            for (index, other) in self.around(cell).into_iter().enumerate() {
                // The way back is the opposite offset, unless it crosses an edge, which may twist.
                let ways_back = if self.is_interior(cell) { 0x80 >> index } else { 0xff };
                if let Some(other) = other {
                    candidates.entry(other).or_default().1 |= ways_back;
                }
            }
        }
        let (mut next, mut neighbours) = (AHashMap::with_capacity(cells.len()), Vec::new());
        for (cell, (own, offsets)) in candidates {
            let around = self.around(cell);
            neighbours.clear();
            for index in set_bits(offsets.into()).map(|index| index as usize) {
                if let Some(&label) = around[index].as_ref().and_then(|other| cells.get(other)) {
                    neighbours.push((label, weights[index]));
                }
            }
            let will_live = transition.next(own.is_some(), neighbours.iter().map(|it| it.1).sum());
            let label = own.or(neighbours.first().map(|it| it.0));
            next.extend(label.filter(|_| will_live).map(|label| (cell, label)));
            visit(Surroundings { own, neighbours: &neighbours, will_live });
        }
        next
    }

    /// `cells` in one piece, in reading order. Where they lie across a joined edge, each is moved
    /// to the copy of the grid in which it is nearest to the first.
    fn in_one_piece(&self, cells: &[Cell]) -> Vec<Cell> {
        let nearest = |&cell: &Cell| {
            let shown = self.images.iter().filter(|image| image.source.contains(cell));
            let places = [cell].into_iter().chain(shown.map(|image| image.position_of(cell)));
            places
                .min_by_key(|at| at.x.abs_diff(cells[0].x) / 2 + at.y.abs_diff(cells[0].y) / 2)
                .unwrap_or(cell)
        };
        let mut moved = Vec::from_iter(cells.iter().map(nearest));
        moved.sort_unstable();
        moved
    }
}

pub fn hull(cells: &[Cell]) -> Option<Area> {
    cells.iter().copied().map(Area::from).reduce(Area::hull)
}

/// One period of a still life, an oscillator or a spaceship.
pub struct Orbit {
    /// The cells in each generation of the period, as they lie on the grid.
    pub phases: Vec<Vec<Cell>>,
    /// How far they move in a period, or `None` if they stay.
    pub shift: Option<Cell>,
}

impl Orbit {
    /// Reads `generations` until one has the shape of the first. Each must be in reading order.
    pub fn find(
        generations: impl IntoIterator<Item = Vec<Cell>>,
        rule: &PlainRule,
    ) -> Option<Self> {
        let mut generations = generations.into_iter();
        let first = generations.next().filter(|cells| !cells.is_empty())?;
        let (shape, mut phases) = (rule.in_one_piece(&first), vec![first]);
        for cells in generations {
            if cells.len() == shape.len() && (phases.len().is_multiple_of(2) || !rule.alternates())
            {
                let later = rule.in_one_piece(&cells);
                let shift = later[0].minus(shape[0]);
                if shape.iter().zip(later).all(|(&before, after)| after.minus(before) == shift) {
                    let shift = (cells != phases[0]).then_some(shift);
                    return Some(Self { phases, shift });
                }
            }
            phases.push(cells);
        }
        None
    }

    /// The phases that an apgcode may show, each in one piece. A code is read as generation 0, so
    /// under a rule that alternates those are the even generations.
    pub fn shapes<'a>(&'a self, rule: &'a PlainRule) -> impl Iterator<Item = Vec<Cell>> + 'a {
        let (skipped, stride) = if rule.alternates() { (rule.is_odd.into(), 2) } else { (0, 1) };
        self.phases.iter().skip(skipped).step_by(stride).map(|cells| rule.in_one_piece(cells))
    }
}
