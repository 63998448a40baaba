//! Rules: what they do, and every way of spelling them.

mod birth_survival;
mod hensel;
mod map;
mod names;
mod three_d;
mod transition;

use std::fmt;
use std::str::FromStr;

use super::{Count, Neighbourhood, Topology};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
pub(crate) use transition::Transition;

/// A two-state rule, with its lattice and its edges.
///
/// It parses from Golly's spellings and common names, and prints in one canonical spelling.
///
/// ```
/// use lifebench::Rule;
///
/// let rule: Rule = "HighLife:t64".parse()?;
/// assert_eq!(rule, "23/36:T64,64".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23:T64,64");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    transition: Transition,
    topology: Topology,
}

impl Rule {
    /// Conway's B3/S23 on the unbounded plane.
    pub fn life() -> Self {
        let next = |alive, count| count == 3 || (alive && count == 2);
        Self {
            transition: Transition::totalistic(Neighbourhood::Moore, next),
            topology: Topology::unbounded(2),
        }
    }

    /// The cells that a cell looks at.
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.transition.neighbourhood()
    }

    /// The grid and its edges.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.neighbourhood().dimensions()
    }

    /// The same rule on another grid of as many dimensions.
    pub(crate) fn on(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// What to apply at `generation` and at the one after, in turn. Neither has birth on 0.
    pub(crate) fn phases(&self, generation: &Count) -> [Transition; 2] {
        let mut phases = self.transition.phases();
        phases.rotate_left(generation.is_odd().into());
        phases
    }

    /// Parses a rule, and tells whether it was a `History` rule, whose marks the caller must drop.
    pub(crate) fn parse_marked(text: &str) -> Result<(Self, bool)> {
        let squeezed: String = text.split_whitespace().collect();
        let (name, grid) =
            squeezed.split_once(':').map_or((&*squeezed, None), |(name, grid)| (name, Some(grid)));
        let unmarked = strip_suffix_in_any_case(name, "History");
        let transition = parse_transition(unmarked.unwrap_or(name))
            .map_err(|why| Error::invalid(format!("the rule {} {why}", quoted(text.trim()))))?;
        let dimensions = transition.neighbourhood().dimensions();
        let topology = match grid {
            Some(grid) => Topology::parse(grid, dimensions)?,
            None => Topology::unbounded(dimensions),
        };
        Ok((Self { transition, topology }, unmarked.is_some()))
    }
}

/// Why a spelling is refused, worded to follow "the rule `...`".
type Refusal = String;

const MANY_STATES: &str = "rules of more than two states are not supported";

fn parse_transition(text: &str) -> Result<Transition, Refusal> {
    let text = names::spelling_of(text)?.unwrap_or(text);
    let lower = text.to_ascii_lowercase();
    if lower.starts_with("map") {
        map::parse(&text[3..])
    } else if let Some(lists) = lower.strip_prefix("3d") {
        three_d::parse(lists)
    } else if let Some(number) = lower.strip_prefix('w').and_then(|rest| rest.parse().ok()) {
        map::wolfram(number)
    } else {
        birth_survival::parse(&lower)
    }
}

fn strip_suffix_in_any_case<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(head)
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self::parse_marked(text)?.0)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = match self.dimensions() {
            3 => three_d::spell(&self.transition),
            _ => birth_survival::spell(&self.transition)
                .unwrap_or_else(|| map::spell(&self.transition)),
        };
        f.pad(&format!("{spelling}{}", self.topology))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
