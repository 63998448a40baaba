//! Telling when a pattern has settled, from its population in every generation.
//!
//! The run is cut into ever longer stretches. Within one, each generation is compared with the
//! stretch's first, which finds an oscillator or a spaceship exactly. At its end comes the
//! heuristic: has the population been periodic all through it?

use super::repeats::alternates;
use crate::common::error::Result;
use crate::{Cell, Cells, MemoryLimit, Rule, Summary};

/// How and when a pattern settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stability {
    /// What it does from then on.
    pub settled: Settled,
    /// The generations from the start until its population did that.
    pub lifespan: u64,
    /// The period of the cells if they repeat, and otherwise that of the population.
    pub period: u64,
}

/// What has become of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Settled {
    /// No cell is left.
    Died,
    /// All cells come back after each period, moved by this much. On a grid that is always 0.
    Repeats(Cell),
    /// A heuristic: the population has long been periodic. Gliders may yet collide.
    Population,
    /// A heuristic: the population has long gained this many cells in each period.
    Grows(u64),
}

/// The shortest stretch that the heuristic is trusted over.
const STRETCH: usize = 1024;

pub struct Settling {
    /// The low 64 bits of each generation's.
    populations: Vec<u64>,
    /// The age and the summary at the start of this stretch.
    anchor: (usize, Summary),
    alternates: bool,
    can_move: bool,
    reports_growth: bool,
    memory: MemoryLimit,
}

impl Settling {
    pub fn new(rule: &Rule, reports_growth: bool, memory: MemoryLimit) -> Self {
        let (alternates, can_move) = (alternates(rule), rule.topology().is_unbounded());
        let (populations, anchor) = Default::default();
        Self { populations, anchor, alternates, can_move, reports_growth, memory }
    }

    /// Takes the next generation, starting with the pattern's own.
    pub fn add(&mut self, cells: &dyn Cells) -> Result<Option<Stability>> {
        let (age, population) = (self.populations.len(), cells.population()?);
        self.populations.push(population.0.iter_u64_digits().next().unwrap_or(0));
        if population == 0 {
            return Ok(Some(Stability { settled: Settled::Died, lifespan: age as u64, period: 1 }));
        }
        let (start, first) = &self.anchor;
        let length = age - start;
        if population == first.population
            && !(self.alternates && length % 2 == 1)
            && let Some(by) = displacement(first, &cells.summary()?)
            && (self.can_move || by == Cell::default())
        {
            let differs = |&at: &usize| self.populations[at] != self.populations[at + length];
            let lifespan = (0..*start).rfind(differs).map_or(0, |at| at as u64 + 1);
            let settled = Settled::Repeats(by);
            return Ok(Some(Stability { settled, lifespan, period: length as u64 }));
        }
        if length < (start / 4).max(STRETCH.min(*start)).max(age.min(1)) {
            return Ok(None);
        }
        // The populations, with room to grow, and the table that `periodic_tail` makes.
        self.memory.less(cells.bytes_held()).check(32 * age as u128, "the list of populations")?;
        self.anchor = (age, cells.summary()?);
        Ok((length >= STRETCH).then(|| self.periodic_tail(length)).flatten())
    }

    /// The verdict at the end of a run that was cut short, on weaker evidence.
    pub fn at_the_limit(&self) -> Option<Stability> {
        self.periodic_tail(STRETCH / 4)
    }

    /// The longest periodic end of the series of changes, if it spans `least` generations and
    /// several periods. Knuth, Morris and Pratt's table gives every end's least period at once.
    fn periodic_tail(&self, least: usize) -> Option<Stability> {
        let age = self.populations.len() - 1;
        let gain = |back: usize, over: usize| {
            self.populations[age - back].wrapping_sub(self.populations[age - back - over]) as i64
        };
        let (mut borders, mut best) = (vec![0; age + 1], None);
        for length in 2..=age {
            let (mut border, change) = (borders[length - 1], gain(length - 1, 1));
            while border > 0 && gain(border, 1) != change {
                border = borders[border];
            }
            borders[length] = border + usize::from(gain(border, 1) == change);
            let period = length - borders[length];
            if length >= least.max(4 * period) && period <= least {
                best = Some((length, period));
            }
        }
        let (length, period) = best?;
        let settled = match gain(0, period) {
            0 => Settled::Population,
            cells @ 1.. if self.reports_growth => Settled::Grows(cells as u64),
            _ => return None,
        };
        Some(Stability { settled, lifespan: (age - length) as u64, period: period as u64 })
    }
}

/// How far the cells of `before` have moved, if `after` is of the same cells.
fn displacement(before: &Summary, after: &Summary) -> Option<Cell> {
    let (from, to) = (before.bounds.as_ref()?, after.bounds.as_ref()?);
    let [x, y, z] = [0, 1, 2].map(|axis| i64::try_from(&to.min[axis].0 - &from.min[axis].0).ok());
    let by = Cell::new_3d(x?, y?, z?);
    (from.size() == to.size() && before.digest.translated(by) == after.digest).then_some(by)
}
