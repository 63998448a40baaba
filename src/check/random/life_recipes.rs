//! Life cases for an engine that declares its class. They aim at the bugs that engines really have.
//!
//! Drawing every size at random would seldom give a width of exactly 1,025. So there is a list of
//! *recipes*, each of which says roughly what size, cells and length a case has. A seed picks one
//! by its remainder, and [`seeds`](super::seeds) goes through all remainders in turn. Whatever the
//! class does not allow is then moved to the nearest thing that it does.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::life_fills::Fill;
use super::patterns::{split, totalistic, transition_2d};
use crate::backends::class::{Class, Rules};
use crate::common::random::{Rng, mix};
use crate::engine::life::Case;
use crate::{Area, Cell, Count, GridKind, Result, Rule, Universe};

/// The most cell updates in a case. A plain C program makes them in under a second.
const MOST_UPDATES: f64 = 2e7;
/// The most cells in a grid, unless the class has none so small.
const MOST_CELLS: u64 = 1 << 25;

type Range = RangeInclusive<i64>;

#[derive(Clone)]
struct Recipe {
    sides: [Range; 2],
    fill: Fill,
    generations: Range,
}

/// The first twenty are small, because a check starts with the recipe of the user's own seed.
static RECIPES: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    use Fill::*;
    let mut all = Vec::new();
    let mut add = |times, sides: [Range; 2], fill, generations| {
        all.extend(std::iter::repeat_n(Recipe { sides, fill, generations }, times));
    };
    let both = |side: Range| [side.clone(), side];
    let either_way = |long: Range, short: Range| [[long.clone(), short.clone()], [short, long]];

    add(4, both(3..=20), Soup, 1..=12);
    add(2, both(1..=3), Soup, 1..=2);
    add(1, both(1..=1), Full, 1..=2);
    for thin in [1, 2] {
        for sides in either_way(9..=70, thin..=thin) {
            add(1, sides, Soup, 1..=2);
        }
    }
    add(1, both(3..=40), Empty, 1..=4);
    add(2, both(3..=40), OneCell, 0..=2);
    add(1, both(8..=70), Full, 1..=2);
    add(2, both(3..=40), Soup, 0..=0);
    // A PBM reader may take these for part of the header.
    for bytes in [&b" \n"[..], b"#", b"\t\r\x0b\x0c\x1a"] {
        add(1, [8..=40, 4..=12], FirstByte(bytes), 1..=2);
    }
    add(2, both(69..=130), EveryWindow, 1..=1);

    // Words, bytes, buffers and 16-bit indices end at these sides.
    for side in [64, 256, 1024, 65536].into_iter().flat_map(|it| [it - 1, it, it + 1]) {
        let short = if side > 4096 { 3..=6 } else { 8..=24 };
        for sides in either_way(side..=side, short) {
            add(1, sides, Soup, 1..=3);
        }
    }
    for side in [8, 32, 128, 512, 4096, 32768] {
        for sides in either_way(side - 1..=side + 1, 4..=12) {
            add(1, sides, Soup, 1..=3);
        }
    }
    for sides in either_way(66_000..=70_000, 1..=4) {
        add(1, sides, Soup, 1..=2);
    }
    for side in [64..=64, 256..=256, 257..=400, 1024..=1024, 1025..=1100, 4097..=4200] {
        add(1, both(side), Soup, 1..=2);
    }

    // An engine that skips dead or settled regions can miss what enters them.
    add(6, both(5..=100), Clumps, 1..=30);
    add(3, both(60..=200), Clumps, 30..=200);
    add(4, both(70..=200), Traffic, 100..=400);
    // The step from one length to the next is small, so that a slow engine shows itself as slow.
    for generations in [130, 260, 520, 1030, 2050, 4100, 10_010] {
        add(1, both(19..=31), Clock, generations..=generations + 60);
    }
    add(3, both(8..=24), Soup, 300..=3000);
    add(2, both(30..=90), Soup, 100..=2500);
    add(6, both(8..=140), Soup, 1..=60);
    all
});

/// The cases of one class.
#[derive(Clone, PartialEq)]
pub struct LifeCases {
    /// It has at least one rule and one kind of grid.
    pub class: Class,
    /// A rule that all cases have. If it has a grid, they all have that too.
    pub rule: Option<Rule>,
    /// Programs start near the origin. Steppers may start far away, and get several calls.
    pub are_for_programs: bool,
}

/// A case whose cells have not been made yet.
pub struct Plan {
    rule: Rule,
    area: Area,
    fill: Fill,
    calls: Vec<u64>,
    rng: Rng,
}

impl LifeCases {
    pub fn plan(&self, seed: u64) -> Result<Plan> {
        let (class, mut rng, recipes) = (&self.class, Rng::new(mix(seed, 1)), RECIPES.len() as u64);
        let Recipe { sides, fill, generations } = RECIPES[(seed % recipes) as usize].clone();
        let kind = class.grids[(seed / recipes) as usize % class.grids.len()];
        let mut rule = self.rule.clone().map_or_else(|| self.draw_rule(&mut rng), Ok)?;
        let size = self.size_near(sides.map(|side| rng.within(side) as u64), kind);
        if rule.topology().is_unbounded() {
            let sides = &[size[0], size[1], rng.within(1..=4) as u64][..rule.dimensions()];
            rule = rule.on_grid(kind, sides)?;
        }
        let area = self.place(&rule, size, &mut rng);
        let is_life = rule.without_grid() == Rule::life();
        let fill = fill.adapted(area, is_life, rule.topology().is_finite());

        // A pattern spreads by at most one cell in a generation, and in Life by about a quarter.
        let speed = if fill == Fill::Clock {
            0.0
        } else if is_life {
            0.25
        } else {
            1.0
        };
        let longest = if rule.topology().is_finite() { u64::MAX } else { 4200 };
        let mut generations = (rng.within(generations) as u64).min(longest);
        while generations > 1 && updates(&rule, area, speed, generations) > MOST_UPDATES {
            generations -= generations.div_ceil(8);
        }
        let (multiple, most) = (class.gens_multiple, class.max_gens.unwrap_or(u64::MAX));
        let multiples = generations.div_ceil(multiple).min(most / multiple);
        let calls =
            if self.are_for_programs { vec![multiples] } else { split(&mut rng, multiples as i64) };
        Ok(Plan { rule, area, fill, calls: calls.iter().map(|it| it * multiple).collect(), rng })
    }

    fn draw_rule(&self, rng: &mut Rng) -> Result<Rule> {
        let rules = rng.pick(&Vec::from_iter(&self.class.rules));
        loop {
            let rule: Rule = match rules {
                Rules::One(rule) => return Ok(rule.without_grid()),
                Rules::LifeLike if rng.one_in(3) => Rule::life(),
                Rules::LifeLike => totalistic(rng, 8, "").parse()?,
                Rules::Any => transition_2d(rng).parse()?,
            };
            if !rule.has_birth_on_0() {
                return Ok(rule);
            }
        }
    }

    fn size_near(&self, mut wanted: [u64; 2], kind: GridKind) -> [u64; 2] {
        if kind == GridKind::Unbounded {
            return [0, 1].map(|axis| wanted[axis].min(self.class.max_size[axis]));
        }
        let mut class = self.class.clone();
        class.is_square |= kind == GridKind::Sphere;
        if class.is_square {
            // The long recipes would all become the largest square.
            let side = wanted[0].max(wanted[1]);
            wanted = [if side > 4200 { side / 128 } else { side }; 2];
        }
        loop {
            let size = [0, 1].map(|axis| class.side_near(axis, wanted[axis]).unwrap_or(1));
            if size[0].saturating_mul(size[1]) <= MOST_CELLS || wanted == [1, 1] {
                return size;
            }
            wanted = wanted.map(|side| side.div_ceil(2));
        }
    }

    /// The area for the cells. It is all of the grid along a finite axis.
    fn place(&self, rule: &Rule, [width, height]: [u64; 2], rng: &mut Rng) -> Area {
        let grid = rule.topology().area();
        let (mut least, mut most) = (grid.min().to_array(), grid.max().to_array());
        let is_limited = self.class.max_size != [u64::MAX; 2];
        let sides = rule.topology().sides().iter().zip([width as i64, height as i64, 3]);
        for (axis, (_, side)) in sides.enumerate().filter(|(_, (finite, _))| **finite == 0) {
            least[axis] = match rng.within(0..=if self.are_for_programs { 3 } else { 4 }) {
                _ if is_limited => -side / 2,
                0 => 0,
                1 => -side / 2,
                2 => 64 * rng.within(-3..=3) - side / 2,
                3 => rng.within(-300..=300),
                _ => (rng.pick(&[1, -1]) << rng.pick(&[15, 16, 31, 32, 53, 62])) - side / 2,
            };
            most[axis] = least[axis] + side - 1;
        }
        Area::new(Cell::from(least), Cell::from(most))
    }
}

/// The cell updates of a run, in a box that grows by `speed` cells a generation on each open side.
fn updates(rule: &Rule, area: Area, speed: f64, generations: u64) -> f64 {
    let side = |(axis, &finite): (usize, &i64)| {
        area.size()[axis] as f64 + if finite == 0 { 2.0 * speed * generations as f64 } else { 0.0 }
    };
    rule.topology().sides().iter().enumerate().map(side).product::<f64>()
        * generations.max(1) as f64
}

impl Plan {
    /// The size of the case for the plainest engine, which allows for any growth.
    pub fn work(&self) -> f64 {
        updates(&self.rule, self.area, 1.0, self.calls.iter().sum())
    }

    /// Whether the case is large because it is long, and not because it has many cells.
    pub fn is_long(&self) -> bool {
        self.calls.iter().sum::<u64>() >= 64
    }

    pub fn into_case(mut self) -> Result<Case> {
        let cells = self.fill.cells(self.area, self.rule.grid_kind(), &mut self.rng)?;
        let calls = self.calls.into_iter().map(Count::from).collect();
        Ok(Case { start: Universe::new(cells, self.rule), calls })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::life_program::frame_of;

    #[test]
    fn a_hundred_cases_use_every_recipe() {
        let used = super::super::seeds(12345).take(100).map(|seed| seed as usize % RECIPES.len());
        assert_eq!(std::collections::BTreeSet::from_iter(used).len(), RECIPES.len());
    }

    #[test]
    fn every_case_is_in_its_class() {
        let tori = || Class::new([GridKind::Torus, GridKind::Box]);
        for class in [
            tori().with_size_multiple([64, 3]).with_max_size([1000, 70]).with_gens_multiple(16),
            tori().with_square_grids().with_power_of_two_sides().with_min_size([5, 9]),
            tori().with_rules([Rules::LifeLike, Rules::Any]).with_max_size([2, 2]),
            tori().with_rules(["3D4,5/5".parse::<Rule>().unwrap()]).with_max_size([50, 50]),
            Class::new([GridKind::Unbounded]).with_max_size([30, 40]).with_max_gens(9),
            Class::new([GridKind::Sphere, GridKind::KleinBottle]).with_max_size([99, 99]),
        ] {
            let cases = LifeCases { class: class.clone(), rule: None, are_for_programs: false };
            for seed in super::super::seeds(0).take(200) {
                let case = cases.plan(seed).unwrap().into_case().unwrap();
                crate::backends::validate(&case.start, &Default::default()).unwrap();
                class
                    .accepts(&case.start.rule, || frame_of(&case.start), &case.generations())
                    .unwrap();
            }
        }
    }
}
