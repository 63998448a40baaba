//! A disagreement between two engines with its counterexample, and how it is printed.

use std::fmt;

use super::counterexample::{Dispute, Witness, shrink};
use crate::common::text::{columns, counted, printable};
use crate::engine::life::Case;
use crate::{Area, Cell, Count, MemoryLimit, Pattern, render};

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
    /// summaries differ.
    pub first_difference: Option<Cell>,
}

impl Disagreement {
    pub(super) fn of(
        dispute: &Dispute<'_>,
        witness: Witness,
        outvoted: Vec<String>,
        is_random: bool,
    ) -> Self {
        let located = dispute.locate(witness);
        let first_bad = located.case.end();
        let mut small = shrink(dispute, located);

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
            counterexample: small.case,
            expected,
            actual,
        }
    }

    /// The area to draw: all the cells if they fit, or else those around the first difference.
    fn window(&self) -> Option<Area> {
        let start = self.counterexample.start.cells.outline().ok()?.hull;
        let boxes = [start, self.expected.bounds(), self.actual.bounds()];
        let all = boxes.into_iter().flatten().reduce(Area::hull)?;
        if all.size().iter().all(|&side| side <= WIDEST as u128) {
            return Some(all);
        }
        let margin = Cell::new_3d(WIDEST / 2, WIDEST / 2, 1);
        Area::from(self.first_difference?).padded(margin).intersection(all)
    }

    fn draw(&self, window: Area, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = &self.counterexample.start;
        let [first, second] = self.engines.each_ref().map(|name| printable(name));
        let titles = match self.outvoted.is_empty() {
            true => ["start".to_owned(), first, second],
            false => ["start".to_owned(), "expected".to_owned(), format!("actual, from {second}")],
        };
        let mut pictures = titles.map(|title| vec![title]);
        for z in window.zs() {
            let plane = Area::new(Cell { z, ..window.min() }, Cell { z, ..window.max() });
            let scenes = [&*start.cells, &self.expected, &self.actual];
            for (column, cells) in pictures.iter_mut().zip(scenes) {
                let picture = render::text(cells, &start.rule, Some(plane), MemoryLimit::default());
                column.extend(picture.unwrap_or_default().lines().map(str::to_owned));
            }
        }
        let row =
            |line: usize| pictures.each_ref().map(|it| it.get(line).cloned().unwrap_or_default());
        write!(f, "\n{}", columns(&Vec::from_iter((0..pictures[0].len()).map(row)), &[]))
    }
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
        match self.first_difference {
            Some(cell) => write!(f, ", after which they differ at {cell}")?,
            None => write!(f, ", after which the cells agree but the summaries do not")?,
        }
        let Some(window) = self.window() else { return Ok(()) };
        writeln!(f, "; the pictures span {} to {}", window.min(), window.max())?;
        self.draw(window, f)
    }
}
