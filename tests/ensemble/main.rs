//! Sweeps, the census and the counting of objects, through the library.

mod census;
mod objects;
mod sweep;
