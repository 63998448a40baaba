//! Graph kernels, their proofs and their files.

mod cases;
mod contests;
mod generators;
mod graphs;
mod grids;
mod hard;
mod published;
mod reading;
mod rounding;
mod support;
mod terrain;
mod verifier;
mod workspace;
