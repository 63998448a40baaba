//! Graph kernels, their proofs and their files.

mod cases;
mod contests;
mod generators;
mod graphs;
mod grids;
mod published;
mod reading;
mod support;
mod verifier;
mod workspace;
