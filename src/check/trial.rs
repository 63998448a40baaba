//! One run of one engine, and the ways in which it can come to nothing.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use crate::common::text::printable;
use crate::graph::Flaw;
use crate::{Control, Count, Error, ErrorKind, Stepper};

/// How long one run may take in a check or a benchmark, unless another limit is set.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why an engine gave no answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shortfall {
    /// It cannot run this rule, or cannot go this far.
    Unsupported(Error),
    /// It would pass the memory limit.
    Memory(Error),
    /// The time limit or the caller stopped it: if it is a stepper, after so many generations.
    Timeout(Option<Count>),
    /// It is broken: it returned some other error, panicked, or stopped for no reason.
    Failed(Error),
    /// A search gave an answer that its proof refutes.
    Wrong(Flaw),
}

impl Shortfall {
    pub(crate) fn failed(cause: impl Into<String>) -> Self {
        Self::Failed(Error::invalid(cause))
    }

    /// The word for it in results: `unsupported`, `memory`, `timeout`, `failed` or `wrong`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unsupported(_) => "unsupported",
            Self::Memory(_) => "memory",
            Self::Timeout(_) => "timeout",
            Self::Wrong(_) => "wrong",
            Self::Failed(_) => "failed",
        }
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
        }
    }
}

/// Takes exactly `generations`, or says why not.
pub(crate) fn advance_fully(
    stepper: &mut dyn Stepper,
    generations: &Count,
    control: &Control,
) -> Result<(), Shortfall> {
    match stepper.advance(generations, control)? {
        done if done == *generations => Ok(()),
        done if done < *generations && control.should_stop() => Err(Shortfall::Timeout(Some(done))),
        done => Err(Shortfall::failed(format!(
            "it took {done} generations when asked for {generations}"
        ))),
    }
}

/// An engine that panics has failed, and the others go on. Nothing of its run is used again.
pub(crate) fn catching_panics<T>(
    run: impl FnOnce() -> Result<T, Shortfall>,
) -> Result<T, Shortfall> {
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Shortfall::failed(format!("it panicked: {}", printable(message))))
    })
}
