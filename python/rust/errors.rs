//! The library's errors and warnings as Python's.

use std::ffi::CString;
use std::io;

use lifebench::{Error, ErrorKind, Hint};
use pyo3::exceptions::{PyMemoryError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(lifebench._errors, PatternNotFoundError);

/// Either kind of error, so that `?` takes both.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        let message = match error.hint() {
            Some(Hint::RaiseMemoryLimit) => format!("{error}; raise it with lifebench.set_limits"),
            Some(Hint::FiniteGridOrGenerations) => {
                format!("{error}; pass generations, or a finite grid such as B3/S23:T256,256")
            }
            _ => error.to_string(),
        };
        Self(match error.kind() {
            ErrorKind::Limit => PyMemoryError::new_err(message),
            ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
            _ => PyValueError::new_err(message),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause)
}

/// An error from loading a pattern. A name that is unknown may have been meant as a file or not.
pub fn from_loading(error: Error) -> Raised {
    match error.kind() {
        ErrorKind::Io(io::ErrorKind::NotFound) => {
            PatternNotFoundError::new_err(error.to_string()).into()
        }
        _ => error.into(),
    }
}

/// Issues `warnings` as coming from the code that called the package.
pub fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    warnings.into_iter().try_for_each(|text| PyErr::warn(py, &category, &CString::new(text)?, 2))
}
