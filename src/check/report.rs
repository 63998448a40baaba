//! What a check found.

use super::{Disagreement, Shortfall};
use crate::Summary;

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
    /// Whether it is a program whose output has no position, so that only its shape was compared.
    pub without_position: bool,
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
    /// Fewer than two engines finished, not counting `auto` beside a backend that it uses, or a
    /// limit kept the input from one of the programs.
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
