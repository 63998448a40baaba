//! The flags behind the library's hints.

use lifebench::{Error, Hint};

/// The message for an error, with advice on the flags that may avoid it.
pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Error>().and_then(Error::hint) {
        Some(hint) => format!("{error:#}; {}", advice(hint)),
        None => format!("{error:#}"),
    }
}

pub fn advice(hint: Hint) -> &'static str {
    match hint {
        Hint::RaiseMemoryLimit => "raise it with --memory",
        Hint::LowerMemoryLimit => "try a smaller input or a lower --memory",
        Hint::FewerThreads => "ask for fewer with --threads",
        Hint::SmallerWindow => "choose a part with --window",
        Hint::SmallerPicture => "raise it with --memory, or lower --size or --frames",
    }
}
