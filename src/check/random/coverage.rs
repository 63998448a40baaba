//! What the cases that an engine has passed have covered, and what they have not.

use std::collections::{BTreeSet, HashSet};

use crate::common::text::joined;
use crate::engine::graph_program::GraphCase;
use crate::engine::life::Case;
use crate::engine::life_program::frame_of;
use crate::engine::search::{Finding, Search};
use crate::{Area, Cell, GridKind, MemoryLimit};

/// Up to this many rules are named, and up to `MOST_RULES` are counted.
const NAMED_RULES: usize = 3;
const MOST_RULES: usize = 1000;

/// What some cases have covered. It is worked out from the cases themselves, and not from what they
/// were meant to be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    rules: BTreeSet<String>,
    /// The least and the greatest value of each quantity, such as `widths`.
    ranges: Vec<(&'static str, [u128; 2])>,
    /// Whether each kind of case has occurred.
    features: Vec<(&'static str, bool)>,
    /// The windows of 3 x 3 cells that have been stepped for one generation. In a longer run, a
    /// wrong cell could vanish again.
    windows: BTreeSet<u16>,
    /// The number of cases that were left out because the engine is slow.
    pub(super) too_large: u64,
}

impl Coverage {
    pub(super) fn of_pattern(case: &Case) -> Self {
        use GridKind::*;
        let (rule, frame) = (&case.start.rule, frame_of(&case.start));
        let [width, height, _] = frame.map_or([1; 3], Area::size);
        let generations = case.generations().to_u64().unwrap_or(u64::MAX);
        let (kind, population) =
            (rule.grid_kind(), case.start.cells.population().unwrap_or_default());
        let mut features = vec![
            ("the plane", kind == Unbounded),
            ("the torus", kind == Torus),
            ("the box", kind == Box),
            ("shifted or twisted edges", ![Unbounded, Torus, Box].contains(&kind)),
            ("empty starts", population == 0),
            ("single cells", population == 1),
            ("0 generations", generations == 0),
        ];
        if rule.topology().is_finite() {
            features.push(("grids one cell thin", width.min(height) == 1));
            features.push(("grids that are not square", width != height));
        }
        let ranges = [("widths", width), ("heights", height), ("generations", generations.into())];
        let is_small = |frame: &Area| generations == 1 && frame.volume() <= 1 << 15;
        Self {
            rules: [rule.without_grid().to_string()].into(),
            ranges: ranges.map(|(name, value)| (name, [value; 2])).into(),
            features,
            windows: frame.filter(is_small).map(|frame| windows(case, frame)).unwrap_or_default(),
            too_large: 0,
        }
    }

    /// Records whether the engine said where its cells are.
    pub(super) fn with_positions(mut self, has_positions: bool) -> Self {
        self.features.push(("the positions of the cells", has_positions));
        self
    }

    pub(super) fn of_graph_size(vertices: usize, arcs: usize) -> Self {
        let ranges = vec![("vertices", [vertices as u128; 2]), ("arcs", [arcs as u128; 2])];
        Self { ranges, ..Self::default() }
    }

    pub(super) fn of_graph(case: &GraphCase, search: Search, finding: Finding) -> Self {
        let GraphCase { vertices, arcs, .. } = case;
        let totals = if let Finding::Distances(totals) = finding { Some(totals) } else { None };
        let pairs = HashSet::<_>::from_iter(arcs.iter().map(|&(tail, head, _)| (tail, head)));
        let mut features = vec![
            ("repeated arcs", pairs.len() < arcs.len()),
            ("loops", arcs.iter().any(|(tail, head, _)| tail == head)),
            ("unreachable vertices", totals.is_some_and(|it| it.reached < *vertices as u64)),
        ];
        let mut coverage = Self::of_graph_size(*vertices, arcs.len());
        coverage.ranges.push(("distances", [0, totals.map_or(0, |it| it.max.max(0) as u128)]));
        if search == Search::Sssp {
            let heaviest = arcs.iter().map(|arc| arc.2.unsigned_abs().into()).max();
            coverage.ranges.push(("weights", [0, heaviest.unwrap_or(0)]));
            features.extend([
                ("weights of 0", arcs.iter().any(|arc| arc.2 == 0)),
                ("negative arcs", arcs.iter().any(|arc| arc.2 < 0)),
                ("negative cycles", totals.is_none()),
            ]);
        }
        Self { features, ..coverage }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.rules.extend(other.rules.iter().take(MOST_RULES - self.rules.len()).cloned());
        merge(&mut self.ranges, &other.ranges, |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        merge(&mut self.features, &other.features, |a, b| a || b);
        self.windows.extend(&other.windows);
        self.too_large += other.too_large;
    }

    /// What was covered, in phrases such as `widths from 1 to 65537`.
    pub fn covered(&self) -> Vec<String> {
        let rules = match self.rules.len() {
            0 => None,
            1..=NAMED_RULES => Some(joined(&self.rules, ", ")),
            MOST_RULES => Some(format!("at least {MOST_RULES} rules")),
            count => Some(format!("{count} rules")),
        };
        let range = |&(name, [least, most]): &(&str, [u128; 2])| match least == most {
            true => format!("{name} of {least} only"),
            false => format!("{name} from {least} to {most}"),
        };
        let windows = self.has_every_window().then(|| "all 512 neighbourhoods".to_owned());
        let ranges = self.ranges.iter().map(range);
        rules.into_iter().chain(ranges).chain(windows).chain(self.features_that(true)).collect()
    }

    /// What was not covered, in phrases such as `negative arcs`.
    pub fn not_covered(&self) -> Vec<String> {
        let fixed = self.ranges.iter().filter(|(_, [least, most])| least == most);
        let mut gaps = Vec::from_iter(fixed.map(|(name, _)| format!("any other {name}")));
        if self.too_large > 0 {
            gaps.push(format!("{} of the larger cases, for which it is too slow", self.too_large));
        }
        gaps.extend((!self.ranges.is_empty()).then(|| "anything beyond those ranges".to_owned()));
        gaps.extend((!self.rules.is_empty()).then(|| "other rules".to_owned()));
        if self.rules.len() == 1 && !self.has_every_window() {
            gaps.push("each neighbourhood in a single generation".to_owned());
        }
        gaps.extend(self.features_that(false));
        gaps
    }

    /// With several rules, the windows are not known to have occurred under each.
    fn has_every_window(&self) -> bool {
        self.rules.len() == 1 && self.windows.len() == 512
    }

    fn features_that(&self, have_occurred: bool) -> impl Iterator<Item = String> {
        self.features.iter().filter(move |it| it.1 == have_occurred).map(|it| it.0.to_owned())
    }
}

fn merge<T: Copy>(
    all: &mut Vec<(&'static str, T)>,
    more: &[(&'static str, T)],
    both: fn(T, T) -> T,
) {
    for &(name, value) in more {
        match all.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = both(*known, value),
            None => all.push((name, value)),
        }
    }
}

/// The windows at the start of `case`, if it is 2D.
fn windows(case: &Case, frame: Area) -> BTreeSet<u16> {
    let (cells, grid) = (&case.start.cells, case.start.rule.topology());
    let cells = cells.snapshot(frame, MemoryLimit::default()).unwrap_or_default();
    let window = |middle: Cell| {
        let places = Area::new((-1, -1), (1, 1)).cells().map(|offset| middle.checked_add(offset));
        let is_alive = |place: Option<Cell>| Some(cells.contains(grid.resolve(place?)?));
        places.fold(0, |window, place| 2 * window + u16::from(is_alive(place) == Some(true)))
    };
    frame.cells().filter(|_| case.start.rule.dimensions() == 2).map(window).collect()
}
