//! Rules: what they do, and the notations in which they are written.

mod birth_survival;
mod map;
mod names;
mod three_d;
mod transition;

use std::fmt;
use std::str::FromStr;

use super::{Cell, Count, GridKind, Neighbourhood, Topology};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
pub(crate) use transition::Transition;

/// A two-state rule, with its lattice and its edges.
///
/// It parses from Golly's notations and from common names, and prints in one canonical form.
/// `docs/rules.md` lists the notations.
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

    /// Which cells are the neighbours of a cell.
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.transition.neighbourhood()
    }

    /// The grid and its edges.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The number of dimensions of the lattice, which is 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.neighbourhood().dimensions()
    }

    /// The kind of grid, which says how its edges are joined.
    pub fn grid_kind(&self) -> GridKind {
        self.topology.kind()
    }

    /// The width, height and depth of the grid in cells, with `None` for an infinite axis. The
    /// depth of a 2D grid is 1. [`Topology::area`] gives the coordinates of the grid's corners.
    ///
    /// ```
    /// use lifebench::{GridKind, Rule};
    ///
    /// let rule: Rule = "B3/S23:T64,48".parse()?;
    /// assert_eq!(rule.grid_kind(), GridKind::Torus);
    /// assert_eq!(rule.grid_size(), [Some(64), Some(48), Some(1)]);
    /// assert_eq!(Rule::life().grid_size(), [None, None, Some(1)]);
    /// # Ok::<(), lifebench::Error>(())
    /// ```
    pub fn grid_size(&self) -> [Option<u64>; 3] {
        self.topology.size()
    }

    /// Whether a cell is alive in the generation after `generation`.
    ///
    /// `alive` is the cell's state at `generation`. `is_neighbour_alive` is called with each of the
    /// neighbourhood's [offsets](Neighbourhood::offsets), and returns the state of the neighbour at
    /// that offset from the cell. On a bounded grid, [`Topology::resolve`] finds that neighbour.
    /// This covers every rule: totalistic or not, on squares, hexagons or cubes.
    ///
    /// `generation` matters only to a rule with birth on 0. Under such a rule "alive" means
    /// "different from the background", here as in every pattern and file. So under any rule, a
    /// dead cell with no live neighbours stays dead, and a stepper can skip empty space.
    ///
    /// The method is meant to be simple rather than fast. A fast stepper can call it once for each
    /// case, to fill a table of its own.
    ///
    /// ```
    /// use lifebench::{Cell, Count, Pattern, Rule, neighbour_counts};
    ///
    /// /// One generation of any rule on any grid.
    /// fn step(cells: &Pattern, rule: &Rule, generation: &Count) -> Pattern {
    ///     let next_state = |&cell: &Cell| {
    ///         rule.next_state(generation, cells.contains(cell), |offset| {
    ///             let neighbour = cell.checked_add(offset).and_then(|at| rule.topology().resolve(at));
    ///             neighbour.is_some_and(|neighbour| cells.contains(neighbour))
    ///         })
    ///     };
    ///     // Only live cells and their neighbours can be alive in the next generation.
    ///     cells.iter().chain(neighbour_counts(cells, rule).into_keys()).filter(next_state).collect()
    /// }
    ///
    /// let blinker = Pattern::from_iter([(-1, 0), (0, 0), (1, 0)]);
    /// let upright = Pattern::from_iter([(0, -1), (0, 0), (0, 1)]);
    /// assert_eq!(step(&blinker, &Rule::life(), &Count::ZERO), upright);
    /// ```
    pub fn next_state(
        &self,
        generation: &Count,
        alive: bool,
        mut is_neighbour_alive: impl FnMut(Cell) -> bool,
    ) -> bool {
        let mut backgrounds = self.transition.backgrounds();
        backgrounds.rotate_left(generation.is_odd().into());
        let [before, after] = backgrounds;
        let live = self.transition.weights().filter(|&(at, _)| is_neighbour_alive(at) != before);
        self.transition.next(alive != before, live.map(|(_, weight)| weight).sum()) != after
    }

    /// The same rule on a grid of this `kind`. `sides` are its width, its height and in 3D its
    /// depth. Any shift of an edge is by one cell. It and any single twist are along the width.
    pub fn on_grid(self, kind: GridKind, sides: &[u64]) -> Result<Self> {
        if sides.len() != self.dimensions() {
            return Err(Error::invalid(format!(
                "a grid for {self} has {} sides",
                self.dimensions()
            )));
        }
        Ok(self.on(kind.with_sides(sides)?))
    }

    /// The same rule on another grid, which must have the same number of dimensions.
    pub(crate) fn on(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// The same rule on the unbounded lattice.
    pub(crate) fn without_grid(&self) -> Self {
        self.clone().on(Topology::unbounded(self.dimensions()))
    }

    /// Whether it can be written as counts of the eight neighbours, such as B36/S23, without birth
    /// on 0.
    pub(crate) fn is_life_like(&self) -> bool {
        self.neighbourhood() == Neighbourhood::Moore
            && self.transition.is_totalistic()
            && !self.has_birth_on_0()
    }

    /// Whether empty space is alive at `generation`, as it can be under a rule with birth on 0. The
    /// cells of a pattern are those that differ from it.
    pub fn is_background_alive(&self, generation: &Count) -> bool {
        self.transition.backgrounds()[usize::from(generation.is_odd())]
    }

    /// Whether a dead cell with no live neighbour is born.
    pub fn has_birth_on_0(&self) -> bool {
        self.transition.next(false, 0)
    }

    /// Whether odd and even generations are stepped differently, as they are under most rules with
    /// birth on 0. Equal cells are then the same state only if their generations have the same
    /// parity.
    pub(crate) fn alternates(&self) -> bool {
        let [even, odd] = self.phases(&Count::ZERO);
        even != odd
    }

    /// The transitions to apply at `generation` and at the next one. They then alternate. They
    /// differ only under a rule with birth on 0, and neither has birth on 0 itself.
    pub(crate) fn phases(&self, generation: &Count) -> [Transition; 2] {
        let mut phases = self.transition.phases();
        phases.rotate_left(generation.is_odd().into());
        phases
    }

    /// Parses a rule, and also returns whether it was a `History` rule. The caller must then drop
    /// the extra states with which such a rule marks cells.
    pub(crate) fn parse_with_history(text: &str) -> Result<(Self, bool)> {
        let compact: String = text.split_whitespace().collect();
        let (name, grid) =
            compact.split_once(':').map_or((&*compact, None), |(name, grid)| (name, Some(grid)));
        let without_history = strip_suffix_in_any_case(name, "History");
        // LifeViewer takes `History` alone for `LifeHistory`.
        let transition = parse_transition(
            without_history.map_or(name, |it| if it.is_empty() { "life" } else { it }),
        )
        .map_err(|why| Error::invalid(format!("the rule {} {why}", quoted(text.trim()))))?;
        let dimensions = transition.neighbourhood().dimensions();
        let topology = match grid {
            Some(grid) => Topology::parse(grid, dimensions)?,
            None => Topology::unbounded(dimensions),
        };
        Ok((Self { transition, topology }, without_history.is_some()))
    }
}

/// Why a rule is refused, worded to follow "the rule `...`" in a message.
type Reason = String;

const MANY_STATES: &str = "rules of more than two states are not supported";

fn parse_transition(text: &str) -> Result<Transition, Reason> {
    let text = names::rule_named(text)?.unwrap_or(text);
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
        Ok(Self::parse_with_history(text)?.0)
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
            3 => three_d::format(&self.transition),
            _ => birth_survival::format(&self.transition)
                .unwrap_or_else(|| map::format(&self.transition)),
        };
        f.pad(&format!("{spelling}{}", self.topology))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
