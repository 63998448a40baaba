//! Many small universes at once.
//!
//! A [`Sweep`] runs a soup for each combination of a rule, a density and a seed, and gives means
//! with confidence intervals:
//!
//! ```
//! use lifebench::ensemble::Sweep;
//!
//! let sweep = Sweep::new("B3/S23:T128,128".parse()?, [0.5], 0..=99);
//! let ash = sweep.run(&lifebench::Control::new())?.points[0].final_density;
//! assert!((ash.mean - 0.0287).abs() < 0.001);
//! # Ok::<(), lifebench::Error>(())
//! ```
//!
//! A [`Census`] runs the soups of apgsearch, and counts the objects that they leave.
//! [`count_objects`] does that for any one pattern.
//!
//! The work of either is dealt to the threads of the current rayon pool. It can be kept in a CSV
//! file that it resumes from, and split into [`Shard`]s for several machines. No result depends on
//! any of that.

mod census;
mod dealer;
mod objects;
mod ranges;
mod shard;
mod sweep;
mod work_file;

pub use census::{Census, CensusReport, CensusRow};
pub use objects::{Objects, common_name, count_objects};
pub use ranges::Ranges;
pub use shard::Shard;
pub use sweep::{Checked, Mean, Point, Run, Sweep, SweepReport};
// This serves the command, and is no part of the library's promise.
#[doc(hidden)]
pub use sweep::parse_densities;
