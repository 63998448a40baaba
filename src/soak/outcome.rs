//! What a soak tells its caller, on the way and at the end.

use std::path::PathBuf;
use std::time::Duration;

use crate::{Area, Count, Error, Rule, Summary};

/// News from a running soak. Every rank gets the same.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something is amiss, and the soak goes on.
    Warning(&'a str),
    /// It goes on from a checkpoint of this generation.
    Resumed(&'a Count),
    /// About twice a second, unless one stride of the backend takes longer.
    Progress(&'a Progress),
    /// A checkpoint is in place.
    Saved(&'a Progress),
    /// The universe has died, or its exact period has been found.
    Repeats(&'a Repetition),
    /// The run is about to return an error, and has saved what it could. This is how it stands.
    Failed(&'a Report),
}

/// How a soak stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The generation that it has reached.
    pub generation: Count,
    /// Generations a second in this run, with the time of checks and checkpoints counted in.
    pub rate: f64,
    /// The resident memory of all ranks, in bytes.
    pub memory: u64,
    /// From 0 to 1, towards the goal or the time limit, whichever is nearer.
    pub fraction: f64,
    /// At this rate. It is `None` if there is no end in sight.
    pub time_left: Option<Duration>,
}

/// A universe that has come back to an earlier state, in the same place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repetition {
    /// The earliest sample that is known to be in the cycle.
    pub since: Count,
    /// The least number of generations after which it repeats.
    pub period: Count,
    /// False if the run ended while `period` was known only to be a multiple of the least.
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
    /// The generation that both backends started from. They differ at the report's generation.
    pub from: Count,
    /// The name of the backend that gave another result.
    pub referee: &'static str,
    /// The folder with the cells before and after, unless it could not be written.
    pub evidence: Option<PathBuf>,
}

/// Why a run ended. Except after a mismatch or a failure, its last generation is in a checkpoint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// It reached its goal.
    Goal,
    /// It reached its time limit, or the last moment to save before its deadline.
    TimeLimit,
    /// Its control stopped it.
    Stopped,
    /// A spot check failed.
    Mismatch(Box<Mismatch>),
    /// It met an error, such as the memory limit or a full disk. Only [`Event::Failed`] has this.
    Failed(Error),
}

/// The result of one run of a soak.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Why it ended.
    pub ending: Ending,
    /// The rule, with its lattice and edges.
    pub rule: Rule,
    /// The backends of this run, in order of use.
    pub backends: Vec<String>,
    /// The generation that it ended at.
    pub generation: Count,
    /// The universe at that generation.
    pub summary: Summary,
    /// The generation of the checkpoint that this run began at, if it resumed.
    pub resumed_from: Option<Count>,
    /// The generation of the newest checkpoint.
    pub checkpoint: Count,
    /// Whether the samples show that the universe has died or repeats.
    pub repetition: Option<Repetition>,
    /// The spot checks that have passed, in this run and those that it continues.
    pub spot_checks: u64,
    /// The share of all live cells times generations that lay in those checks' windows.
    pub checked_share: f64,
    /// This run's time for the stepping alone.
    pub stepping: Duration,
    /// The same, with the runs that it continues.
    pub total_stepping: Duration,
}
