//! What pattern files and graph files share: compression, encodings, line ends and safe saving.
//!
//! The public items serve the command, and are no part of the library's promise.

mod decode;
mod save;
mod scanner;
mod source;
mod target;
mod temporary;

pub use save::{check_writable, open_log, save};
pub(crate) use scanner::{Scanner, read_text};
pub(crate) use source::load_source;
pub use target::Target;
pub use temporary::{Scratch, remove_temporary_files};
