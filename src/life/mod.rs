//! The model: cells, rules, lattices, edges, and the traits that backends implement.

mod block;
mod cells;
mod control;
mod digest;
mod geometry;
mod neighbourhood;
mod number;
mod pattern;
mod rule;
mod soup;
mod stepper;
mod summary;
mod topology;
mod universe;

pub use block::Block;
pub use cells::{Cells, Outline, Visit};
pub use control::Control;
pub use digest::Digest;
pub use geometry::{Area, Cell};
pub use neighbourhood::Neighbourhood;
pub use number::{Coordinate, Count};
pub use pattern::Pattern;
pub use rule::Rule;
pub use soup::Soup;
pub use stepper::{Stepper, advance_by_strides};
pub use summary::{Bounds, Summary};
pub use topology::Topology;
pub use universe::Universe;

pub(crate) use block::set_bits;
pub(crate) use rule::{COMPASS, Transition};
pub(crate) use stepper::out_of_coordinates;
pub(crate) use topology::Edge;
