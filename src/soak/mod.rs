//! Long runs that survive a crash, check their own work, and can span several machines.
//!
//! A [`Soak`] steps one universe for hours or days. It keeps checkpoints and a history of samples
//! in a folder, and a later run resumes from there. [`open`] reads such a folder as a pattern,
//! and [`Status::read`] tells how far its soak has got.
//!
//! A *run* is one call of [`Soak::run`], so a soak that has been resumed consists of several runs.
//! The *age* of a soak is the number of generations that it has taken since its starting pattern.

mod checkpoint;
mod folder;
mod history;
mod live;
#[cfg(feature = "mpi")]
mod mpi;
mod observer;
#[cfg(feature = "report")]
mod plot;
mod repeats;
mod report;
mod runner;
mod settings;
mod spot_check;
mod stability;
mod start;
mod state;
mod store;
mod team;
mod timers;

pub use checkpoint::open;
pub(crate) use folder::is_folder;
pub use live::Status;
pub use report::{Ending, Event, Mismatch, Progress, Repetition, Report};
pub use runner::Soak;
pub use settings::Settings;
pub use team::Team;
// These serve the command, and are no part of the library's promise.
#[doc(hidden)]
pub use {
    folder::is_part_of_a_soak,
    live::Watcher,
    observer::Observer,
    stability::{Settled, Stability},
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/soak.md")]
struct Manual;
