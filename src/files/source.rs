//! What every argument that names an input has in common.

use std::ffi::OsStr;
use std::io::{self, StdinLock};
use std::path::Path;

use crate::common::error::Result;

/// Reads standard input if `source` is `-`, and otherwise loads what it names. An error says which.
pub(crate) fn load_source<T>(
    source: &OsStr,
    read: impl FnOnce(StdinLock<'static>) -> Result<T>,
    load_named: impl FnOnce(&Path) -> Result<T>,
) -> Result<T> {
    if source == "-" {
        return read(io::stdin().lock()).map_err(|error| error.in_file("standard input"));
    }
    let path = Path::new(source);
    load_named(path).map_err(|error| error.in_file(path.display()))
}
