//! The exit statuses, which scripts rely on.

use lifebench::check::Verdict;
use lifebench::{Error, ErrorKind};

use crate::output;

#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    /// The answer is no: for example, engines disagree, one is broken, or a graph has a negative
    /// cycle.
    No = 1,
    /// Bad usage, or input that is malformed or cannot be represented.
    BadInput = 2,
    /// Valid work reached a limit.
    Limit = 3,
    Interrupted = 130,
}

impl Exit {
    /// The status at the end of a check or a benchmark. If too few engines finished, the user is
    /// given `advice`.
    pub fn of_verdict(verdict: Verdict, is_interrupted: bool, advice: &str) -> Self {
        match verdict {
            Verdict::Agree | Verdict::Inconclusive if is_interrupted => {
                output::note("interrupted");
                Self::Interrupted
            }
            Verdict::Agree => Self::Done,
            Verdict::Inconclusive => {
                output::note(format_args!("error: {advice}"));
                Self::Limit
            }
            _ => Self::No,
        }
    }
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Error>().map(Error::kind) {
            Some(ErrorKind::Limit) => Self::Limit,
            _ => Self::BadInput,
        }
    }
}
