//! The one error type of the library.

use std::fmt::{self, Display};
use std::io;

use serde::{Deserialize, Serialize};

use super::number::Count;
use super::text::printable;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`], which tells a caller what it can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is malformed, or cannot be represented.
    Invalid,
    /// The input is valid, but this backend, format or processor does not support it.
    Unsupported,
    /// Valid work reached a limit of memory, coordinates or disk.
    Limit,
    /// The operating system refused to read or write.
    Io(io::ErrorKind),
}

/// A failure, with the file and line that it comes from where there is one.
///
/// The message is meant for people, and its wording may change. A program should look at
/// [`Self::kind`].
///
/// ```
/// use lifebench::{ErrorKind, ReadOptions, read};
///
/// let error = read(&b"x = 3, y = 1\n3?!"[..], &ReadOptions::default()).unwrap_err();
/// assert_eq!((error.kind(), error.line()), (ErrorKind::Invalid, Some(2)));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}{cause}")]
pub struct Error {
    kind: ErrorKind,
    place: Place,
    cause: String,
    is_out_of_memory: bool,
    generations_taken: Option<Box<Count>>,
    hint: Option<Hint>,
}

/// A change of settings that may avoid an error or a warning.
///
/// The library's messages name no flag, because a program or a workload file has none. They carry
/// a hint instead, and the command turns that into advice such as "raise it with --memory".
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hint {
    RaiseMemoryLimit,
    LowerMemoryLimit,
    FewerThreads,
    SmallerWindow,
    SmallerPicture,
    NameTheFormat,
    ReadAsMap,
    NoHeader,
    Undirected,
    ChooseWeightColumn,
    NamedVertices,
    ShowHiddenCycle,
    NameTheSearch,
    HasHeader,
    CountsOrEdge,
    ChooseColumns,
    /// The ends of an edge are in the first two columns, or in this one and the third.
    FirstColumnsOr(usize),
    MatrixOrEdges,
    MapOrEdges {
        is_square: bool,
    },
    ReadAsEdges,
    BoardOrCoordinates,
    NumberedOr3d,
    FiniteGridOrGenerations,
}

#[derive(Clone, Debug, Default)]
struct Place {
    file: Option<String>,
    line: Option<u64>,
}

impl Error {
    /// An error of the given kind. `cause` starts in lower case and has no full stop.
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let (place, cause) = (Place::default(), cause.into());
        Self { kind, place, cause, is_out_of_memory: false, generations_taken: None, hint: None }
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn out_of_memory(cause: impl Into<String>) -> Self {
        Self { is_out_of_memory: true, ..Self::limit(cause) }
    }

    /// Whether the limit that was reached is that of memory.
    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// Appends `advice` to the message if this is a limit error.
    pub(crate) fn with_advice_at_limit(mut self, advice: &str) -> Self {
        if self.kind == ErrorKind::Limit {
            self.cause = format!("{}; {advice}", self.cause);
        }
        self
    }

    pub(crate) fn with_hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }

    #[doc(hidden)]
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }

    /// Replaces the whole message, including its file and line. The kind and the hint stay.
    #[doc(hidden)]
    #[must_use]
    pub fn reworded(self, message: String) -> Self {
        Self { place: Place::default(), cause: message, ..self }
    }

    /// Names the file at fault, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Display) -> Self {
        self.place.file.get_or_insert_with(|| printable(&file.to_string()));
        self
    }

    /// Names the line at fault, counted from 1, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.place.line.get_or_insert(line);
        self
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.place.line
    }

    /// For an error from stepping, the exact number of generations that the call took before it
    /// failed. The stepper is left at that generation, so its cells can still be saved. It is
    /// `None` if the number is not known.
    pub fn generations_taken(&self) -> Option<&Count> {
        self.generations_taken.as_deref()
    }

    /// Records that the call which failed had taken `generations`.
    pub(crate) fn after_generations(self, generations: Count) -> Self {
        Self { generations_taken: Some(generations.into()), ..self }
    }

    /// Adds the `generations` that earlier calls took, for a run that is made of several calls.
    pub(crate) fn after_earlier_calls(mut self, generations: &Count) -> Self {
        self.generations_taken.iter_mut().for_each(|taken| **taken += generations);
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => {
                Self::limit(format!("{error}; free some disk space or write elsewhere"))
            }
            OutOfMemory => Self::out_of_memory(error.to_string()),
            kind => Self::new(ErrorKind::Io(kind), error.to_string()),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))
    }
}
