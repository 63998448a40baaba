//! How one run of an engine can end: with a timed answer, or with a reason why there is none.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::common::text::printable;
use crate::graph::Flaw;
use crate::{Control, Count, Error, ErrorKind};

/// An answer, with the time and the memory that it took.
#[derive(Serialize, Deserialize)]
pub struct Timed<T> {
    pub answer: T,
    /// The time that is reported, measured as `timing` says.
    pub time: Duration,
    /// How long the benchmark had to wait for the run, which may include starting a process. It is
    /// only used to decide how many runs a row gets.
    pub cost: Duration,
    pub timing: Timing,
    /// If the engine is a program, the time for which its process ran.
    pub process_time: Option<Duration>,
    pub peak_bytes: Option<u64>,
}

impl<T> Timed<T> {
    /// Converts the answer with `convert`, and keeps the times. The conversion is not timed.
    pub fn and_then<U, E>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Result<Timed<U>, E> {
        let Self { answer, time, cost, timing, process_time, peak_bytes } = self;
        Ok(Timed { answer: convert(answer)?, time, cost, timing, process_time, peak_bytes })
    }
}

/// What a measured time covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Timing {
    /// Only the stepping or the search, measured inside the engine's own process.
    #[default]
    #[serde(rename = "self")]
    Own,
    /// The whole process, including its start, and reading and writing its files.
    Process,
    /// The whole process too, because the time that the program stated was not believed. Results
    /// store this as [`Self::Process`], with [`Row::stated_time_rejected`](crate::bench::Row).
    #[doc(hidden)]
    Disbelieved,
}

/// Why an engine gave no answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shortfall {
    /// The engine cannot run this rule, or cannot go this far.
    Unsupported(Error),
    /// The engine would pass the memory limit.
    Memory(Error),
    /// The time limit or the caller stopped the engine. For a stepper, the value is the number of
    /// generations that it had taken.
    Timeout(Option<Count>),
    /// The engine is broken: it returned some other error, panicked, or stopped early without being
    /// asked to.
    Failed(Error),
    /// A search gave an answer that the verifier rejects.
    Wrong(Flaw),
    /// A status and a message with no typed error behind them: the reply of a worker process, a
    /// peer that is missing, or an answer that differs from the accepted one.
    #[doc(hidden)]
    Other(Status, String),
}

/// Whether the time in a row of a benchmark's results counts, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// A stored answer, an independent engine or a proof confirms the answer.
    Ok,
    /// Nothing confirmed the answer.
    Unverified,
    /// The answer differs from the confirmed one, or from run to run, or its proof fails.
    Wrong,
    /// The engine was cut off at the time limit.
    Timeout,
    /// The engine would pass the memory limit.
    Memory,
    /// The engine cannot do this work, for example because it does not support the rule.
    Unsupported,
    /// The engine is a peer that is not installed.
    Missing,
    /// The engine crashed, returned an error, wrote output that cannot be read, or stopped early
    /// without being asked to.
    Failed,
}

/// The result of a whole check in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// All engines that finished have the same answer, and a second engine or a proof confirms it.
    Agree,
    /// Two engines have different answers, or a proof refutes one.
    Disagree,
    /// An engine [failed](Shortfall::Failed).
    Broken,
    /// Too few engines finished to confirm an answer, or the input could not be written for one of
    /// the user's programs. `auto` cannot confirm a backend whose code it runs.
    Inconclusive,
}

/// What a check has found out about one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineVerdict {
    /// Another engine or a proof has confirmed its answers, and none was wrong.
    Pass,
    /// It gave a wrong answer.
    Wrong,
    /// It [failed](Shortfall::Failed).
    Failed,
    /// No answer of it was checked.
    Untested,
}

impl EngineVerdict {
    /// `pass`, `wrong`, `failed` or `untested`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Wrong => "wrong",
            Self::Failed => "failed",
            Self::Untested => "untested",
        }
    }
}

impl Shortfall {
    /// The verdict on an engine that has this shortfall.
    pub fn verdict(&self) -> EngineVerdict {
        match self.status() {
            Status::Wrong => EngineVerdict::Wrong,
            Status::Failed => EngineVerdict::Failed,
            _ => EngineVerdict::Untested,
        }
    }

    /// What this means in a check, if the engine is the user's program. One of our backends that
    /// reaches a limit is only left out, but a program must not pass without giving its answer.
    pub(crate) fn held_against_program(self, limits: &super::Limits<'_>) -> Self {
        match self {
            Self::Timeout(_) if !limits.control.should_stop() => Self::failed(format!(
                "it hangs, or needs a higher time limit: it was killed after {:?}",
                limits.time_limit
            )),
            Self::Memory(error) | Self::Unsupported(error) => Self::Failed(error),
            other => other,
        }
    }

    pub(crate) fn failed(cause: impl Into<String>) -> Self {
        Self::Failed(Error::invalid(cause))
    }

    /// Classifies the `error` of work that fails when `control` stops it, as a search does. It is a
    /// time-out if `control` has stopped.
    pub(crate) fn of_stopped(error: Error, control: &Control) -> Self {
        if control.should_stop() { Self::Timeout(None) } else { error.into() }
    }

    /// The status that a benchmark gives to the row of an engine with this shortfall.
    pub fn status(&self) -> Status {
        match self {
            Self::Unsupported(_) => Status::Unsupported,
            Self::Memory(_) => Status::Memory,
            Self::Timeout(_) => Status::Timeout,
            Self::Failed(_) => Status::Failed,
            Self::Wrong(_) => Status::Wrong,
            Self::Other(status, _) => *status,
        }
    }

    /// Its name in results, such as `unsupported`, `memory`, `timeout`, `failed` or `wrong`.
    pub fn name(&self) -> &'static str {
        self.status().name()
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unverified => "unverified",
            Self::Wrong => "wrong",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Unsupported => "unsupported",
            Self::Missing => "missing",
            Self::Failed => "failed",
        }
    }

    /// Whether the engine is at fault. Reaching a limit or declining the work is no fault.
    pub(crate) fn is_faulty(self) -> bool {
        matches!(self, Self::Wrong | Self::Failed)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Error> for Shortfall {
    fn from(error: Error) -> Self {
        match error.kind() {
            _ if error.is_out_of_memory() => Self::Memory(error),
            ErrorKind::Unsupported | ErrorKind::Limit => Self::Unsupported(error),
            ErrorKind::Invalid | ErrorKind::Io(_) => Self::Failed(error),
        }
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported(error) | Self::Memory(error) | Self::Failed(error) => error.fmt(f),
            Self::Timeout(Some(done)) => write!(f, "cut off after {done} generations"),
            Self::Timeout(None) => write!(f, "cut off at the time limit"),
            Self::Wrong(flaw) => flaw.fmt(f),
            Self::Other(_, reason) => f.write_str(reason),
        }
    }
}

/// Turns a panic into a failure of that one engine, so that the others can go on. The caller must
/// not run the engine again.
pub fn catching_panics<T>(run: impl FnOnce() -> Result<T, Shortfall>) -> Result<T, Shortfall> {
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Shortfall::failed(format!("it panicked: {}", printable(message))))
    })
}
