//! What pattern files and graph files share: turning bytes into lines of text, reading tables, and
//! saving safely.
//!
//! The public items serve the command, and are no part of the library's promise.

mod decode;
mod input;
pub(crate) mod netpbm;
mod save;
mod scanner;
pub(crate) mod table;
mod temporary;
mod toml_file;

pub(crate) use decode::{decode, read_more};
pub(crate) use input::{load_source, refuse_foreign_file};
pub use save::{Target, check_writable, open_log, save};
pub(crate) use scanner::{Scanner, read_text};
pub use temporary::{Scratch, remove_temporary_files};
pub(crate) use toml_file::TomlFile;
