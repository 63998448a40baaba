//! Random Life cases for engines that declare no class: a rule, a grid, cells and a run length,
//! small enough for the slowest backend.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use crate::common::random::Rng;
use crate::engine::life::Case;
use crate::{Area, Cell, Cells, Count, MemoryLimit, Pattern, Result, Rule, Soup, Universe};

/// The constraints on the random cases.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    pub rule: Option<Rule>,
    pub most_generations: Option<u64>,
}

impl Scope {
    pub const ANYTHING: Self = Self { rule: None, most_generations: None };

    pub fn case(&self, rng: &mut Rng) -> Result<Case> {
        let is_large = rng.one_in(40);
        let rule = match &self.rule {
            Some(rule) => rule.clone(),
            None => random_rule(rng, is_large)?,
        };
        let cells = self.cells(rng, &rule, is_large)?;
        let most = self.most_generations.unwrap_or_else(|| affordable_generations(&cells, &rule));
        let generations = rng.size_up_to(most.clamp(1, 1 << 62) as i64);
        let calls = split(rng, generations).into_iter().map(Count::from).collect();
        let parity = u64::from(rng.one_in(4));
        Ok(Case { start: Universe::new(cells, rule).at_generation(parity.into()), calls })
    }

    fn cells(&self, rng: &mut Rng, rule: &Rule, is_large: bool) -> Result<Pattern> {
        let grid = rule.topology().area();
        if grid.volume() <= if is_large { 1 << 19 } else { 1 << 14 } && rng.one_in(2) {
            return soup(rng, grid);
        }
        let is_flat = rule.dimensions() == 2;
        let (clumps, spread, widest) = match (is_large, is_flat) {
            (true, true) => (200, 450, 12),
            (true, false) => (20, 70, 5),
            (false, true) => (rng.size_up_to(4), rng.size_up_to(70), 40),
            (false, false) => (rng.size_up_to(2), rng.size_up_to(10), 8),
        };
        let axes = [0, 1, 2].map(|axis| Axis::new(grid, axis));
        let centre = axes.map(|axis| self.centre(rng, axis));
        let mut cells = Pattern::new();
        for _ in 0..clumps {
            let size = axes.map(|axis| rng.within(1..=widest).min(axis.length.unwrap_or(widest)));
            let corner =
                [0, 1, 2].map(|at| centre[at] + rng.within(-spread..=spread) - size[at] / 2);
            let area = Area::new(corner, Cell::from(corner).plus(size.map(|side| side - 1).into()));
            let wrap = |cell: Cell| [0, 1, 2].map(|at| axes[at].wrap(cell.to_array()[at]));
            cells.extend(soup(rng, area)?.iter().map(wrap));
        }
        Ok(cells)
    }

    /// A coordinate for the middle of the cells. It favours the places where faults are likely: the
    /// edges of the grid, the boundaries between 64-bit words, and the limits of the integer types.
    fn centre(&self, rng: &mut Rng, axis: Axis) -> i64 {
        let choice = rng.within(0..=4);
        match (axis.length, choice) {
            (_, 0) => 0,
            (Some(_), 1) => axis.least,
            (Some(length), _) => axis.least + rng.within(0..=length - 1),
            (None, 1) => 64 * rng.within(-3..=3),
            (None, 2) => rng.within(-300..=300),
            (None, 3) => rng.pick(&[1, -1]) << rng.pick(&[15, 16, 31, 32, 53, 62]),
            (None, _) => rng.pick(&[1, -1]) * rng.size_up_to(1 << 62),
        }
    }
}

#[derive(Clone, Copy)]
struct Axis {
    least: i64,
    /// `None` if it is infinite.
    length: Option<i64>,
}

impl Axis {
    fn new(grid: Area, axis: usize) -> Self {
        Self { least: grid.min().to_array()[axis], length: grid.size()[axis].try_into().ok() }
    }

    fn wrap(self, at: i64) -> i64 {
        self.length.map_or(at, |length| self.least + (at - self.least).rem_euclid(length))
    }
}

fn soup(rng: &mut Rng, area: Area) -> Result<Pattern> {
    let density = rng.pick(&[0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 0.5, 0.65, 0.85, 1.0]);
    Soup::new(area, density, rng.word())?.snapshot(Area::EVERYWHERE, MemoryLimit::default())
}

/// The longest run that the slow backends finish quickly. Most rules can fill their whole light
/// cone. Life thins out and spreads at a quarter of that speed, so it gets longer runs.
fn affordable_generations(cells: &Pattern, rule: &Rule) -> u64 {
    let is_life = rule.phases(&Count::ZERO) == Rule::life().phases(&Count::ZERO);
    let (budget, speed) = if is_life { (2e7, 0.25) } else { (1e6, 1.0) };
    let (start, grid) = (cells.bounds().map_or([1; 3], Area::size), rule.topology().area().size());
    let cost = |generations: u64| {
        let reach = 2.0 * speed * generations as f64;
        let sides = (0..3).map(|axis| (start[axis] as f64 + reach).min(grid[axis] as f64));
        sides.product::<f64>() * generations as f64 * rule.neighbourhood().size() as f64 / 8.0
    };
    (5..=600).take_while(|&generations| cost(generations) <= budget).last().unwrap_or(4)
}

/// Splits `total` generations into one call or several. A call may have 0 generations.
pub fn split(rng: &mut Rng, total: i64) -> Vec<u64> {
    let cuts = rng.pick(&[0, 0, 0, 1, 2, 5]);
    let mut ends = Vec::from_iter((0..cuts).map(|_| rng.within(0..=total)).chain([0, total]));
    ends.sort_unstable();
    ends.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect()
}

/// A rule of any family on any kind of grid. `is_large` asks for a grid that is worth sharing
/// between threads.
fn random_rule(rng: &mut Rng, is_large: bool) -> Result<Rule> {
    if rng.one_in(6) {
        return format!("{}{}", rule_3d(rng), grid_3d(rng)).parse();
    }
    format!("{}{}", transition_2d(rng), grid_2d(rng, is_large)).parse()
}

/// A 2D rule of any family, without a grid.
pub fn transition_2d(rng: &mut Rng) -> String {
    match rng.within(0..=9) {
        0..=3 => "B3/S23".to_owned(),
        4 | 5 => totalistic(rng, 8, ""),
        6 => totalistic(rng, 6, "H"),
        7 => totalistic(rng, 4, "V"),
        8 => format!("B{}/S{}", isotropic(rng), isotropic(rng)),
        _ => {
            let table = Vec::from_iter((0..rng.pick(&[4, 16, 64])).map(|_| rng.word() as u8));
            format!("MAP{}", BASE64_STANDARD_NO_PAD.encode(table))
        }
    }
}

/// Lists about a third of the neighbour counts from `least` to `most`.
fn counts(rng: &mut Rng, least: u8, most: u8, separator: &str) -> String {
    let chosen = (least..=most).filter(|_| rng.one_in(3)).map(|count| count.to_string());
    Vec::from_iter(chosen).join(separator)
}

pub fn totalistic(rng: &mut Rng, neighbours: u8, suffix: &str) -> String {
    format!("B{}/S{}{suffix}", counts(rng, 0, neighbours, ""), counts(rng, 0, neighbours, ""))
}

/// The list for birth or for survival of an isotropic rule, such as `2ce3ai5`.
fn isotropic(rng: &mut Rng) -> String {
    let mut terms = String::new();
    for count in 1..=7 {
        let letters = &"cekainyqjrtwz"[..[0, 2, 6, 10, 13][count.min(8 - count)]];
        if rng.one_in(2) {
            terms += &count.to_string();
            terms.extend(letters.chars().filter(|_| rng.one_in(2)));
        }
    }
    terms
}

fn rule_3d(rng: &mut Rng) -> String {
    let (most, suffix) = rng.pick(&[(26, ""), (26, ""), (6, "F"), (8, "C"), (12, "E"), (12, "H")]);
    format!("3D{}/{}{suffix}", counts(rng, 0, most, ","), counts(rng, 1, most, ","))
}

/// The side of a grid. It is often within one cell of the width of a word, a tile or a vector.
fn side(rng: &mut Rng) -> i64 {
    match rng.within(0..=2) {
        0 => rng.pick(&[32, 56, 64, 112, 128]) + rng.within(-1..=1),
        1 => rng.within(1..=100),
        _ => rng.size_up_to(40),
    }
}

fn grid_2d(rng: &mut Rng, is_large: bool) -> String {
    let [width, height] = match is_large {
        true => [rng.pick(&[512, 1024]) + rng.within(-1..=1), rng.within(200..=400)],
        false => [side(rng), side(rng)],
    };
    let shift = rng.within(-9..=9);
    match rng.within(0..=19) {
        0..=7 => String::new(),
        8..=10 => format!(":T{width},{height}"),
        11 | 12 => format!(":P{width},{height}"),
        13 => format!(":T{width}{shift:+},{height}"),
        14 => format!(":T{width},{height}{shift:+}"),
        15 => format!(":K{width}*{},{height}", rng.pick(&["", "+1"])),
        16 => format!(":K{width},{height}*"),
        17 => format!(":C{width},{height}"),
        18 => format!(":S{height}"),
        _ if rng.one_in(2) => format!(":{}0,{height}", rng.pick(&["P", "T"])),
        _ => format!(":{}{width},0", rng.pick(&["P", "T"])),
    }
}

fn grid_3d(rng: &mut Rng) -> String {
    let [width, height, depth] = [side(rng), rng.size_up_to(66), rng.size_up_to(20)];
    match rng.pick(&["", "T", "P"]) {
        "" => String::new(),
        kind => format!(":{kind}{width},{height},{depth}"),
    }
}
