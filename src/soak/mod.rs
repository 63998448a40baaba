//! Long runs that lose nothing to a crash, check themselves as they go, and can span machines.
//!
//! A [`Soak`] keeps its checkpoints and its history in a folder, which [`open`] reads as a pattern.
//! An [`Observer`] takes the same history without a folder, and waits for a pattern to settle.

mod checkpoint;
mod clock;
mod folder;
mod history;
mod keeper;
mod observer;
mod outcome;
mod repeats;
mod session;
mod settings;
mod spot;
mod stability;
mod start;
mod state;
mod team;

pub(crate) use checkpoint::is_folder;
pub use checkpoint::open;
#[doc(hidden)]
pub use folder::is_part_of_a_soak;
pub use observer::{Observed, Observer};
pub use outcome::{Ending, Event, Mismatch, Progress, Repetition, Report};
pub use session::Soak;
pub use settings::Settings;
pub use stability::{Settled, Stability};
pub use team::Team;

#[cfg(doctest)]
#[doc = include_str!("../../docs/soak.md")]
struct Manual;
