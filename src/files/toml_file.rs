//! Reading a TOML file, with errors that name the line at fault.

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::read_text;
use crate::common::error::{Error, Result};
use crate::common::text::printable;

pub struct TomlFile {
    pub text: String,
    line_ends: Vec<usize>,
}

impl TomlFile {
    pub fn new(text: String) -> Self {
        Self { line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), text }
    }

    pub fn read(path: &Path) -> Result<Self> {
        read_text(path).map(Self::new)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.explain(error))
    }

    /// The number of the line on which `span` starts.
    pub fn line_at(&self, span: Range<usize>) -> u64 {
        self.line_ends.partition_point(|&end| end < span.start) as u64 + 1
    }

    pub fn explain(&self, error: toml::de::Error) -> Error {
        let cause = Error::invalid(printable(error.message().trim()));
        error.span().into_iter().fold(cause, |cause, span| cause.at_line(self.line_at(span)))
    }
}
