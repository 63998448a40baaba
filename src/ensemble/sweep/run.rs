//! One run of a sweep, and its row in the CSV file.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use super::cycle::Cycle;
use crate::common::text::joined;
use crate::ensemble::work_file::Fields;
use crate::life::{SoupDescription, soup_area};
use crate::{Area, Count, Digest, Error, Result, Rule, Soup};

/// Without a number of generations, a run that has not repeated by this one is given up.
pub const DEFAULT_LIMIT: u64 = 1_000_000;

/// What the runs with the same rule and density have in common.
#[derive(Clone)]
pub struct Setting {
    pub rule: Rule,
    /// The sides of the soup, and the cells that it covers.
    pub sides: Vec<i64>,
    pub area: Area,
    pub density: f64,
    pub generations: Option<u64>,
    /// The first three fields of a row. It tells settings apart.
    pub name: String,
}

impl Setting {
    pub fn new(rule: &Rule, sides: &[i64], density: f64, generations: Option<u64>) -> Result<Self> {
        let ((area, is_clipped), size) = (soup_area(sides, rule)?, joined(sides, "x"));
        if is_clipped {
            return Err(Error::invalid(format!(
                "a soup of {size} does not fit the grid of {rule}"
            )));
        }
        let name = format!("\"{rule}\",{size},{density}");
        let setting =
            Self { rule: rule.clone(), sides: sides.to_vec(), area, density, generations, name };
        setting.soup(0).map(|_| setting)
    }

    /// Reads the setting of a row. The row does not say how many generations were asked for.
    pub fn parse(fields: &Fields<'_>) -> Result<Self> {
        let sides = fields.parse("size", |size| SoupDescription::parse_size(size).ok())?;
        let density = fields.parse("density", |text| text.replace(',', ".").parse().ok())?;
        Self::new(&fields.get("rule")?, &sides, density, None)
    }

    pub fn soup(&self, seed: u64) -> Result<Soup> {
        Soup::new(self.area, self.density, seed)
    }

    /// The cells of the grid or, if it is infinite, of the soup.
    pub fn cells(&self) -> f64 {
        let grid = self.rule.topology();
        (if grid.is_finite() { grid.area() } else { self.area }).volume() as f64
    }

    /// The last generation that is compared with earlier ones.
    pub fn horizon(&self) -> u64 {
        /// On an infinite grid one glider is enough to prevent a repeat, and the search would keep
        /// HashLife from leaping.
        const ON_INFINITE_GRIDS: u64 = 1 << 16;
        let most = if self.rule.topology().is_finite() { u64::MAX } else { ON_INFINITE_GRIDS };
        self.generations.unwrap_or(DEFAULT_LIMIT).min(most)
    }

    /// The generation whose cells are reported, for a run that ends in `cycle`.
    pub fn last_generation(&self, cycle: Option<Cycle>) -> u64 {
        self.generations.or(cycle.map(|cycle| cycle.lifespan)).unwrap_or(DEFAULT_LIMIT)
    }
}

/// The result of one soup of a [`Sweep`](super::Sweep).
#[derive(Clone)]
pub struct Run {
    pub(super) setting: Arc<Setting>,
    pub(super) cycle: Option<Cycle>,
    /// The seed of the soup.
    pub seed: u64,
    /// The generation at which the run ended. That is the number of generations that was asked
    /// for. Without one it is the lifespan, or 1,000,000 if the run did not settle.
    pub generation: u64,
    /// The number of live cells at that generation.
    pub population: Count,
    /// The digest of those cells.
    pub digest: Digest,
}

pub const COLUMNS: [&str; 10] = [
    "rule",
    "size",
    "density",
    "seed",
    "settled",
    "lifespan",
    "period",
    "generation",
    "population",
    "digest",
];

impl Run {
    /// The rule, with its grid.
    pub fn rule(&self) -> &Rule {
        &self.setting.rule
    }

    /// The size of the soup, such as `64x64`.
    pub fn size(&self) -> String {
        joined(&self.setting.sides, "x")
    }

    /// The chance that a cell of the soup is alive.
    pub fn density(&self) -> f64 {
        self.setting.density
    }

    /// The soup as [`load`](crate::load) takes it, such as `soup:64x64,density=0.5,seed=7`.
    pub fn pattern(&self) -> String {
        format!("soup:{},density={},seed={}", self.size(), self.density(), self.seed)
    }

    /// The first generation of the final cycle, or `None` if the run did not settle.
    pub fn lifespan(&self) -> Option<u64> {
        self.cycle.map(|cycle| cycle.lifespan)
    }

    /// The length of the final cycle, or `None` if the run did not settle.
    pub fn period(&self) -> Option<u64> {
        self.cycle.map(|cycle| cycle.period)
    }

    /// The first line of a CSV file of runs. Each run displays as one more line.
    pub fn csv_header() -> String {
        COLUMNS.join(",")
    }

    pub(super) fn write(&self, output: &mut impl Write) -> Result<()> {
        Ok(writeln!(output, "{self}")?)
    }

    pub(super) fn parse(setting: Arc<Setting>, fields: &Fields<'_>) -> Result<Self> {
        // A spreadsheet writes `TRUE`.
        let is_settled = fields.parse("settled", |text| text.to_ascii_lowercase().parse().ok())?;
        let number = |heading, least| match fields.whole(heading)? {
            number if (least..=1 << 62).contains(&number) => Ok(number),
            number => Err(Error::invalid(format!("no run has the {heading} {number}"))),
        };
        let cycle = match is_settled {
            true => Some(Cycle { lifespan: number("lifespan", 0)?, period: number("period", 1)? }),
            false => None,
        };
        Ok(Self {
            setting,
            cycle,
            seed: fields.whole("seed")?,
            generation: number("generation", cycle.map_or(0, |cycle| cycle.lifespan))?,
            population: Count(fields.whole("population")?),
            digest: fields.parse("digest", Digest::from_hex)?,
        })
    }
}

/// A row of CSV, without its line end.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { setting, seed, generation, population, digest, .. } = self;
        write!(f, "{},{seed},", setting.name)?;
        match self.cycle {
            Some(Cycle { lifespan, period }) => write!(f, "true,{lifespan},{period}")?,
            None => write!(f, "false,,")?,
        }
        write!(f, ",{generation},{population},{digest}")
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({self})")
    }
}
