//! Soaks through the library: checkpoints, spot checks and repeats. `tests/cli` kills real ones.

mod checkpoints;
mod faults;
mod repeats;
mod support;
