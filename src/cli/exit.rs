//! The exit statuses, which scripts rely on.

use lifebench::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    /// The answer is no: backends disagree, or one is broken.
    No = 1,
    /// Bad usage, or input that is malformed or cannot be represented.
    BadInput = 2,
    /// Valid work reached a limit.
    Limit = 3,
    Interrupted = 130,
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Error>().map(Error::kind) {
            Some(ErrorKind::Limit) => Self::Limit,
            _ => Self::BadInput,
        }
    }
}
