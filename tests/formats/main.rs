//! Pattern files, rule spellings and pictures, through the library's public interface.
//!
//! The ignored tests need Golly (`bgolly` and its pattern collection) and the tables in
//! `../shared`.

mod cases;
mod definitions;
mod faults;
mod golly;
mod lattices;
mod limits;
mod macrocell;
mod mangled;
mod pictures;
mod reading;
mod round_trip;
mod rules;
mod saved_as;
mod sources;
mod support;
mod writing;
