//! The class of work that a Life engine runs: its grids, rules, sizes and numbers of generations.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;

use crate::common::text::{joined, quoted};
use crate::{Area, Count, Error, GridKind, Result, Rule};

/// The work that a Life engine declares it can run. A check draws cases from all of the class, and
/// neither a check nor a benchmark gives the engine anything else.
///
/// ```
/// use lifebench::GridKind;
/// use lifebench::check::Class;
///
/// // Life on a torus whose rows are whole 64-bit words.
/// let class = Class::new([GridKind::Torus]).with_size_multiple([64, 1]);
/// ```
///
/// A size is a width and a height. On the plane only the largest size counts, and it limits the
/// bounding box of the cells at the start.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Class {
    /// These two are empty if the engine has not declared them.
    pub(crate) grids: Vec<GridKind>,
    pub(crate) rules: Vec<Rules>,
    min_size: [u64; 2],
    pub(crate) max_size: [u64; 2],
    size_multiple: [u64; 2],
    pub(crate) is_square: bool,
    is_power_of_two: bool,
    pub(crate) gens_multiple: u64,
    pub(crate) max_gens: Option<u64>,
}

/// One rule, or a family of them. It parses from a rule, `life-like` or `any`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// This rule. Its grid does not matter.
    One(Rule),
    /// The rules that count the eight neighbours, such as B36/S23, without birth on 0.
    LifeLike,
    /// Every 2D rule without birth on 0.
    Any,
}

/// A class that declares nothing. Its engine gets any pattern that you name, and random cases of
/// B3/S23 on the plane.
impl Default for Class {
    fn default() -> Self {
        Self {
            grids: Vec::new(),
            rules: Vec::new(),
            min_size: [1; 2],
            max_size: [u64::MAX; 2],
            size_multiple: [1; 2],
            is_square: false,
            is_power_of_two: false,
            gens_multiple: 1,
            max_gens: None,
        }
    }
}

impl Class {
    /// B3/S23 on these kinds of grid, of any size and for any number of generations.
    pub fn new(grids: impl IntoIterator<Item = GridKind>) -> Self {
        Self { grids: grids.into_iter().collect(), ..Self::default() }.with_rules([Rule::life()])
    }

    /// These rules instead.
    pub fn with_rules(self, rules: impl IntoIterator<Item = impl Into<Rules>>) -> Self {
        Self { rules: rules.into_iter().map(Into::into).collect(), ..self }
    }

    /// No grid that is narrower or lower than this.
    pub fn with_min_size(self, min_size: [u64; 2]) -> Self {
        Self { min_size: min_size.map(|side| side.max(1)), ..self }
    }

    /// No grid that is wider or higher than this.
    pub fn with_max_size(self, max_size: [u64; 2]) -> Self {
        Self { max_size, ..self }
    }

    /// Only grids whose width and height are multiples of these.
    pub fn with_size_multiple(self, size_multiple: [u64; 2]) -> Self {
        Self { size_multiple: size_multiple.map(|side| side.max(1)), ..self }
    }

    /// Only square grids.
    pub fn with_square_grids(self) -> Self {
        Self { is_square: true, ..self }
    }

    /// Only grids whose sides are powers of two.
    pub fn with_power_of_two_sides(self) -> Self {
        Self { is_power_of_two: true, ..self }
    }

    /// Only multiples of this number of generations.
    pub fn with_gens_multiple(self, gens_multiple: u64) -> Self {
        Self { gens_multiple: gens_multiple.max(1), ..self }
    }

    /// At most this many generations in a run.
    pub fn with_max_gens(self, max_gens: u64) -> Self {
        Self { max_gens: Some(max_gens), ..self }
    }

    /// Fills in what is not declared with the transition of `rule`, and its kind of grid. If `rule`
    /// has no grid, the kind is `usual_grid`.
    pub(crate) fn or_like(mut self, rule: &Rule, usual_grid: GridKind) -> Self {
        if self.rules.is_empty() {
            self.rules.push(rule.clone().into());
        }
        if self.grids.is_empty() {
            let has_grid = !rule.topology().is_unbounded();
            self.grids.push(if has_grid { rule.grid_kind() } else { usual_grid });
        }
        self
    }

    /// The least side along `axis` that is allowed and is at least `wanted`, or else the largest
    /// that is allowed.
    pub(crate) fn side_near(&self, axis: usize, wanted: u64) -> Option<u64> {
        let other = if self.is_square { 1 - axis } else { axis };
        let least = self.min_size[axis].max(self.min_size[other]);
        let most = self.max_size[axis].min(self.max_size[other]).min(1 << 61);
        let step = least_common_multiple(self.size_multiple[axis], self.size_multiple[other]);
        let wanted = wanted.max(least);
        let (above, largest) = match self.is_power_of_two {
            true => (wanted.max(step).checked_next_power_of_two()?, 1 << most.checked_ilog2()?),
            false => (wanted.checked_next_multiple_of(step)?, most / step * step),
        };
        Some(above.min(largest)).filter(|&side| side >= least && side.is_multiple_of(step))
    }

    /// Fails if no work at all is in the class.
    pub(crate) fn validate(&self) -> Result<()> {
        let is_sizeless = |axis| self.side_near(axis, 1).is_none();
        let cause = if let Some(axis) = (0..2).find(|&axis| is_sizeless(axis)) {
            format!("no {} meets all of its limits on size", ["width", "height"][axis])
        } else if let Some(most) = self.max_gens.filter(|&most| most < self.gens_multiple) {
            format!("at most {most} generations are too few: a case needs {}", self.gens_multiple)
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the engine's class has no cases: {cause}")))
    }

    /// Fails unless the class has the rule and the grid of `rule`.
    pub(crate) fn accepts_rule(&self, rule: &Rule) -> Result<()> {
        let grid = rule.topology();
        let is_strip = !grid.is_finite() && !grid.is_unbounded();
        let size = [0, 1].map(|axis| grid.sides()[axis] as u64);
        let fits = |axis: usize| self.side_near(axis, size[axis]) == Some(size[axis]);
        let why = if !self.rules.is_empty() && !self.rules.iter().any(|it| it.contains(rule)) {
            format!("it runs only {}", joined(&self.rules, ", "))
        } else if !self.grids.is_empty() && (is_strip || !self.grids.contains(&rule.grid_kind())) {
            format!("it runs only on the {}", joined(&self.grids, ", "))
        } else if grid.is_finite() && (!(0..2).all(fits) || self.is_square && size[0] != size[1]) {
            format!("{} is outside its limits on size", joined(size, " x "))
        } else {
            return Ok(());
        };
        Err(Error::unsupported(why))
    }

    /// Fails unless the class has this run. `frame` gives the grid, or else the cells' bounding
    /// box.
    pub(crate) fn accepts(
        &self,
        rule: &Rule,
        frame: impl FnOnce() -> Option<Area>,
        generations: &Count,
    ) -> Result<()> {
        self.accepts_rule(rule)?;
        let is_too_large =
            |frame: Area| (0..2).any(|at| frame.size()[at] > self.max_size[at].into());
        let why = if &generations.0 % self.gens_multiple != BigUint::ZERO {
            format!("{generations} generations are not a multiple of {}", self.gens_multiple)
        } else if let Some(most) = self.max_gens.filter(|&most| generations.0 > most.into()) {
            format!("it takes at most {most} generations")
        } else if self.max_size != [u64::MAX; 2] && frame().is_some_and(is_too_large) {
            "the pattern is over its largest size".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::unsupported(why))
    }
}

/// It saturates.
pub fn least_common_multiple(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).saturating_mul(b)
}

impl Rules {
    fn contains(&self, rule: &Rule) -> bool {
        match self {
            Self::One(own) => own.without_grid() == rule.without_grid(),
            Self::LifeLike => rule.is_life_like(),
            Self::Any => rule.dimensions() == 2 && !rule.has_birth_on_0(),
        }
    }
}

impl From<Rule> for Rules {
    fn from(rule: Rule) -> Self {
        Self::One(rule.without_grid())
    }
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.trim().to_ascii_lowercase() {
            "life-like" => Ok(Self::LifeLike),
            "any" => Ok(Self::Any),
            _ if text.contains(':') => Err(Error::invalid(format!(
                "{} has a grid; an engine declares its grids and sizes apart from its rules",
                quoted(text)
            ))),
            _ => Ok(text.parse::<Rule>()?.into()),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(rule) => rule.fmt(f),
            Self::LifeLike => f.write_str("life-like rules"),
            Self::Any => f.write_str("2D rules without birth on 0"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected side is found by trying every one.
    #[test]
    fn the_nearest_side_is_the_next_allowed_one_or_else_the_last() {
        for (least, most, step) in [(1, 70, 1), (3, 100, 8), (10, 64, 6), (9, 15, 8), (5, 7, 1)] {
            let plain = Class::default().with_min_size([least, 1]).with_max_size([most, 1]);
            let plain = plain.with_size_multiple([step, 1]);
            for class in [plain.clone(), plain.with_power_of_two_sides()] {
                let allowed = (least..=most).filter(|side| side % step == 0);
                let allowed = allowed.filter(|it| it.is_power_of_two() || !class.is_power_of_two);
                for wanted in 1..120 {
                    let next = allowed.clone().find(|&side| side >= wanted);
                    assert_eq!(class.side_near(0, wanted), next.or(allowed.clone().max()));
                }
            }
        }
    }
}
