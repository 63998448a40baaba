//! The compiled module `_lifebench.native`, which connects Python to the `lifebench` crate.
//!
//! It is private. The package `lifebench` checks the user's arguments, turns arrays into packed
//! bits and back, and calls in here. `native.pyi` has the types of everything below.

mod engines;
mod ensemble;
mod errors;
mod graph;
mod life;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        engines::{bench, check},
        ensemble::{census, sweep},
        graph::{Graph, distance_field, graph_bytes},
        life::{Simulation, step},
        work::{check_room, set_limits},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `lifebench` command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>) -> PyResult<u8> {
        // The command handles SIGINT itself, and Python must not raise an exception as well.
        let signal = py.import("signal")?;
        signal.call_method1("signal", (signal.getattr("SIGINT")?, signal.getattr("SIG_DFL")?))?;
        let arguments: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
        let script = std::path::absolute(&arguments[0]);
        Ok(py.detach(|| lifebench_command::start(script, arguments)))
    }
}
