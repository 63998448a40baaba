//! What a check found.

use super::Shortfall;
use crate::{Cell, Count, Summary, Universe};

/// The outcome of a [`Check`](super::Check).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// One for each engine, in order. A check that was stopped has fewer.
    pub runs: Vec<Run>,
    /// Where the engines part ways, if they do.
    pub disagreement: Option<Disagreement>,
    pub(super) is_confirmed: bool,
}

/// What one engine made of the universe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The engine's name.
    pub engine: String,
    /// The state that it ended in, or why it did not get there.
    pub outcome: Result<Summary, Shortfall>,
}

/// Two engines that give different answers, and a short run that shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// An engine with the commonest answer, and one with another.
    pub engines: [String; 2],
    /// The engines that differ from the majority. Empty if there is no majority.
    pub outvoted: Vec<String>,
    /// The first generation at which the two were seen to differ.
    pub generation: Count,
    /// The first cell that differs then, or `None` if only their summaries do.
    pub first_difference: Option<Cell>,
    /// A universe from which they reach different states.
    pub counterexample: Universe,
    /// How many generations that takes: 1, unless the fault needs a longer run to show.
    pub counterexample_generations: Count,
}

/// A check in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// At least two engines finished, and all that did have the same cells.
    Agree,
    /// Two engines have different cells.
    Disagree,
    /// An engine [failed](Shortfall::Failed).
    Broken,
    /// Fewer than two engines finished, not counting `auto` beside a backend that it uses.
    Inconclusive,
}

impl Report {
    /// The check in one word.
    pub fn verdict(&self) -> Verdict {
        if self.disagreement.is_some() {
            Verdict::Disagree
        } else if self.runs.iter().any(|run| matches!(run.outcome, Err(Shortfall::Failed(_)))) {
            Verdict::Broken
        } else if !self.is_confirmed {
            Verdict::Inconclusive
        } else {
            Verdict::Agree
        }
    }

    /// How many engines gave an answer.
    pub fn finished(&self) -> usize {
        self.runs.iter().filter(|run| run.outcome.is_ok()).count()
    }
}
