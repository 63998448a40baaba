//! What a soak tells its caller, while it runs and when it ends.

use std::path::PathBuf;
use std::time::Duration;

use crate::{Area, Count, Error, Rule, Summary};

/// Something that has happened in a running soak. Every rank gets these events.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something is wrong, but the soak goes on.
    Warning(&'a str),
    /// The soak resumes from a checkpoint of this generation.
    Resumed(&'a Count),
    /// This comes about twice a second, or less often if the backend cannot pause that soon.
    Progress(&'a Progress),
    /// A checkpoint has been written.
    Saved(&'a Progress),
    /// The universe has died, or its exact period has been found.
    Repeats(&'a Repetition),
    /// The run is about to return an error. It has saved what it could, and this is its report.
    Failed(&'a Report),
}

/// How far a running soak has got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The current generation.
    pub generation: Count,
    /// Generations a second in this run. The time includes spot checks and checkpoints.
    pub rate: f64,
    /// The resident memory of all ranks, in bytes.
    pub memory: u64,
    /// The fraction done, from 0 to 1, of the goal or of the time limit, whichever is nearer.
    pub fraction: f64,
    /// The time until the run ends at the current rate, or `None` if it has no foreseeable end.
    pub time_left: Option<Duration>,
}

/// A universe that has come back to an earlier state, in the same place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repetition {
    /// The generation of the earliest sample that is known to be in the cycle.
    pub since: Count,
    /// The least number of generations after which it repeats.
    pub period: Count,
    /// False if the run ended before the search for the period did. Then `period` is a multiple of
    /// the true period.
    pub is_exact: bool,
    /// Whether no cell is left.
    pub has_died: bool,
}

/// A spot check that failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// The cells that were compared.
    pub window: Area,
    /// The generation that both backends started from. They differ at [`Report::generation`].
    pub from: Count,
    /// The number of generations that both backends took.
    pub generations: u64,
    /// The name of the backend that made the check, and got a different result.
    pub referee: &'static str,
    /// The folder that holds the cells before and after, or `None` if it could not be written.
    pub evidence: Option<PathBuf>,
}

/// Why a run ended. Its last generation is in a checkpoint, except after a mismatch and after some
/// failures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// The soak has taken [`Settings::generations`](super::Settings::generations).
    Goal,
    /// The run reached its time limit, or the last moment at which it could save before its
    /// deadline.
    TimeLimit,
    /// The run's [`Control`](crate::Control) stopped it.
    Stopped,
    /// A spot check failed.
    Mismatch(Box<Mismatch>),
    /// The run met an error, such as the memory limit or a full disk. Only the report in
    /// [`Event::Failed`] has this ending.
    Failed(Error),
}

/// The result of one run of a soak.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Why the run ended.
    pub ending: Ending,
    /// The rule, with its lattice and edges.
    pub rule: Rule,
    /// The backends of this run, in order of use.
    pub backends: Vec<String>,
    /// The generation that the run ended at.
    pub generation: Count,
    /// The universe at that generation.
    pub summary: Summary,
    /// The generation of the checkpoint that this run resumed from, or `None` for a new soak.
    pub resumed_from: Option<Count>,
    /// The generation of the newest checkpoint.
    pub checkpoint: Count,
    /// This is `Some` if the samples show that the universe has died or repeats.
    pub repetition: Option<Repetition>,
    /// The number of spot checks that have passed, in this run and all earlier ones.
    pub spot_checks: u64,
    /// The share of the work that those checks covered, from 0 to 1. Work is counted in live cells
    /// times generations.
    pub checked_share: f64,
    /// The time that this run spent stepping, without spot checks, samples and checkpoints.
    pub stepping: Duration,
    /// The time spent stepping in this run and all earlier ones.
    pub total_stepping: Duration,
}
