//! Soaks and `Simulation`, through the library. The tests in `tests/cli/soak` kill real processes.

mod checkpoints;
mod faults;
mod repeats;
mod simulation;
mod support;
