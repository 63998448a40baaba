//! Adding up the runs of a sweep, and the result.

use std::sync::Arc;
use std::time::Duration;

use super::check::Checked;
use super::mean::{Mean, Moments};
use super::run::{Run, Setting};
use crate::Rule;
use crate::common::text::joined;
use crate::ensemble::Ranges;

/// The runs that have the same rule and density.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point {
    /// The rule, with its grid.
    pub rule: Rule,
    /// The size of the soups, such as `64x64`.
    pub size: String,
    /// The chance that a cell of a soup is alive.
    pub density: f64,
    /// The number of runs that are finished.
    pub runs: u64,
    /// How many of those did not settle.
    pub unsettled: u64,
    /// The final population, of all the runs.
    pub population: Mean,
    /// The final population over the cells of the grid or, if it is infinite, of the soup.
    pub final_density: Mean,
    /// The lifespan, of only the runs that settled.
    pub lifespan: Option<Mean>,
}

/// The result of a [`Sweep`](super::Sweep).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepReport {
    /// A point for each rule and density that has a finished run.
    pub points: Vec<Point>,
    /// The number of generations that was asked for.
    pub generations: Option<u64>,
    /// False if the sweep was stopped before its end.
    pub is_complete: bool,
    /// How many of the runs were read from a file, and not made in this call.
    pub resumed: u64,
    /// The time for the other runs, without the check.
    pub time: Duration,
    /// Their cells times their lifespans. A run that did not settle counts with all its
    /// generations.
    pub cell_updates: f64,
    /// What the check of a sample has found.
    pub checked: Checked,
}

impl SweepReport {
    /// The number of runs that are finished.
    pub fn runs(&self) -> u64 {
        self.points.iter().map(|point| point.runs).sum()
    }

    /// How many of those did not settle.
    pub fn unsettled(&self) -> u64 {
        self.points.iter().map(|point| point.unsettled).sum()
    }
}

/// A [`Point`] while its runs come in.
pub struct Sums {
    pub setting: Arc<Setting>,
    /// The seeds of the runs that have been added.
    pub seeds: Ranges,
    populations: Moments,
    lifespans: Moments,
}

impl Sums {
    pub fn new(setting: Arc<Setting>) -> Self {
        let (populations, lifespans) = Default::default();
        Self { setting, seeds: Ranges::default(), populations, lifespans }
    }

    pub fn add(&mut self, run: &Run) {
        self.seeds.insert(run.seed..=run.seed);
        self.populations.add(&run.population);
        if let Some(lifespan) = run.lifespan() {
            self.lifespans.add(&lifespan.into());
        }
    }

    pub fn point(&self) -> Option<Point> {
        let (setting, population) = (&self.setting, self.populations.mean()?);
        Some(Point {
            rule: setting.rule.clone(),
            size: joined(&setting.sides, "x"),
            density: setting.density,
            runs: self.populations.count,
            unsettled: self.populations.count - self.lifespans.count,
            population,
            final_density: population.over(setting.cells()),
            lifespan: self.lifespans.mean(),
        })
    }
}
