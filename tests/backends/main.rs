//! Tests every backend of the registry against answers that come from elsewhere.

mod auto;
mod bench;
mod check;
mod control;
mod examples;
mod faulty;
mod golly;
#[cfg(feature = "gpu")]
mod gpu;
mod hashlife;
mod limits;
mod matrix;
mod properties;
mod reference;
mod settling;
mod strategies;
mod support;
mod tables;
