//! A disagreement between two engines with its counterexample, and how it is printed.

use std::fmt;

use super::counterexample::{Dispute, Witness, shrink};
use super::state::Harness;
use crate::common::text::{columns, counted, printable};
use crate::engine::life::Case;
use crate::life::Edge;
use crate::{Area, Cell, Count, MemoryLimit, Pattern, Topology, Universe, render};

/// The most cells on a side of a picture. Three such pictures fit in 100 columns.
const WIDEST: i64 = 13;

/// Two engines that give different answers, and a small case that shows it.
///
/// It prints as a few sentences, and pictures of the start and of each engine's final cells.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// An engine with the commonest answer, and one with another.
    pub engines: [String; 2],
    /// The engines that differ from the majority. Empty if there is no majority.
    pub outvoted: Vec<String>,
    /// The first generation at which the two were seen to differ. For a random case, it is the
    /// last generation of the counterexample.
    pub generation: Count,
    /// A case with as few cells and generations as still make the engines differ.
    pub counterexample: Case,
    /// The first engine's cells at the end of the counterexample.
    pub expected: Pattern,
    /// The second engine's cells at the end of the counterexample. If either engine gave no
    /// position, they are moved to the corner of `expected`.
    pub actual: Pattern,
    /// The first cell in which `expected` and `actual` differ, or `None` if only the engines'
    /// summaries differ. That is also so if an engine has too many cells to list, and then both
    /// patterns are empty.
    pub first_difference: Option<Cell>,
    /// How the second engine's summary differs from the first's, if it does.
    summary_difference: Option<String>,
}

impl Disagreement {
    pub(super) fn of(dispute: &Dispute<'_>, witness: Witness, outvoted: Vec<String>) -> Self {
        let Harness { time_limit, is_random, .. } = *dispute.harness;
        let deadline = |limits| dispute.control.with_time_limit(time_limit.saturating_mul(limits));
        let control = &if is_random { deadline(1) } else { dispute.control.clone() };
        let located = Dispute { control, ..*dispute }.locate(witness);
        let first_bad = located.case.end();
        let control = &deadline(if is_random { 1 } else { 3 });
        let mut small = shrink(&Dispute { control, ..*dispute }, located);

        let start = match is_random {
            true => Count::ZERO,
            false => Count(&first_bad.0 - small.case.generations().0),
        };
        if start != small.case.start.generation {
            small = dispute.reproduce(small.case.starting_at(start)).unwrap_or(small);
        }
        let [expected, actual] = small.endings();
        Self {
            engines: dispute.engines.map(|engine| engine.profile().name),
            outvoted,
            generation: if is_random { small.case.end() } else { first_bad },
            first_difference: small.first_difference(),
            summary_difference: small.states[1].facts().difference_from(&small.states[0].facts()),
            counterexample: small.case,
            expected,
            actual,
        }
    }

    /// Draws the start and the two ends side by side, around the first difference.
    fn draw(&self, difference: Cell, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Universe { cells, rule, .. } = &self.counterexample.start;
        let start = cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap_or_default();
        let grid = rule.topology();
        let mut scenes =
            [&start, &self.expected, &self.actual].map(|it| around(it, difference, grid));
        let mut windows = [scenes.iter().filter_map(Pattern::bounds).reduce(Area::hull); 3];
        let Some(window) = windows[0] else { return Ok(()) };
        write!(f, "; the pictures span {} to {}", window.min(), window.max())?;
        if !grid.area().encloses(window) {
            write!(f, ", across the grid's edge")?;
        }
        // In a long run, the cells may have come from far away.
        if let Some(first) = start.iter().next().filter(|_| scenes[0].is_empty()) {
            scenes[0] = around(&start, first, grid);
            windows[0] = scenes[0].bounds();
            write!(f, ", but that of the start is around {first}")?;
        }

        let [first, second] = self.engines.each_ref().map(|name| printable(name));
        let titles = match self.outvoted.is_empty() {
            true => ["start".to_owned(), first, second],
            false => ["start".to_owned(), "expected".to_owned(), format!("actual, from {second}")],
        };
        let mut pictures = titles.map(|title| vec![title]);
        for ((column, cells), window) in pictures.iter_mut().zip(&scenes).zip(windows) {
            for (window, z) in window.into_iter().flat_map(|it| it.zs().map(move |z| (it, z))) {
                let plane = Area::new(Cell { z, ..window.min() }, Cell { z, ..window.max() });
                let picture = render::text(cells, rule, Some(plane), MemoryLimit::default());
                column.extend(picture.unwrap_or_default().lines().map(str::to_owned));
            }
        }
        let row =
            |line: usize| pictures.each_ref().map(|it| it.get(line).cloned().unwrap_or_default());
        let lines = pictures.iter().map(Vec::len).max().unwrap_or(0);
        write!(f, "\n{}", columns(&Vec::from_iter((0..lines).map(row)), &[]))
    }
}

/// The cells that are seen near `middle`. A cell across a joined edge is placed where it is seen,
/// which is outside the grid.
fn around(cells: &Pattern, middle: Cell, grid: &Topology) -> Pattern {
    let (corner, sides) = (grid.area().min().to_array(), grid.sides());
    let (mut least, mut most) = (middle.to_array(), middle.to_array());
    for (axis, &side) in sides.iter().enumerate() {
        let widest = if axis == 2 { 3 } else { WIDEST };
        if (1..=widest).contains(&side) {
            (least[axis], most[axis]) = (corner[axis], corner[axis] + side - 1);
        } else {
            least[axis] = least[axis].saturating_sub(widest / 2);
            most[axis] = most[axis].saturating_add(widest / 2);
        }
    }
    let wrapped = |place: Cell| {
        let mut at = place.to_array();
        for (axis, &side) in sides.iter().enumerate().filter(|(_, side)| **side > 0) {
            at[axis] = corner[axis] + (at[axis] - corner[axis]).rem_euclid(side);
        }
        Cell::from(at)
    };
    let is_alive = |&place: &Cell| match grid.edge() {
        Edge::Torus => cells.contains(wrapped(place)),
        _ => cells.contains(grid.resolve(place).unwrap_or(place)),
    };
    // An engine may have put a cell outside the grid.
    let is_shown = |place: &Cell| is_alive(place) || cells.contains(*place);
    Area::new(least, most).cells().filter(is_shown).collect()
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.engines.each_ref().map(|name| printable(name));
        write!(f, "{first} and {second} first differ in generation {}; ", self.generation)?;
        match &self.outvoted[..] {
            [] => writeln!(f, "there is no majority")?,
            [one] => writeln!(f, "the odd one out is {}", printable(one))?,
            some => writeln!(f, "the odd ones out are {}", printable(&some.join(", ")))?,
        }
        let case = &self.counterexample;
        let cells = counted(case.start.cells.population().unwrap_or_default(), "cell");
        write!(f, "shrunk to {cells} and {}", counted(case.generations(), "generation"))?;
        if case.calls.len() > 1 {
            write!(f, " in {} calls", case.calls.len())?;
        }
        match (self.first_difference, &self.summary_difference) {
            (Some(cell), _) => {
                write!(f, ", after which they differ at {cell}")?;
                self.draw(cell, f)
            }
            (None, Some(how)) => write!(f, ", after which {second} differs: {how}"),
            (None, None) => write!(f, ", after which the summaries differ"),
        }
    }
}
