//! The model: cells, rules, lattices, edges, and the traits that backends implement.

mod block;
mod builtin;
mod cells;
mod density;
mod digest;
mod formats;
mod geometry;
pub mod hex;
mod neighbour_counts;
mod neighbourhood;
mod parts;
mod pattern;
pub(crate) mod quadtree;
mod rule;
mod soup;
mod source;
mod stepper;
mod summary;
mod topology;
mod universe;

pub use crate::common::control::Control;
pub use crate::common::number::{Coordinate, Count};
pub use block::Block;
pub use builtin::{Builtin, builtins};
pub use cells::{Cells, Outline, Visit};
pub use density::Density;
pub use digest::Digest;
pub use formats::{Format, Loaded, ReadOptions, WriteOptions, read, save, write};
pub use geometry::{Area, Cell};
pub use neighbour_counts::neighbour_counts;
pub use neighbourhood::Neighbourhood;
pub use pattern::Pattern;
pub use rule::Rule;
pub use soup::Soup;
#[doc(hidden)]
pub use source::load_pattern;
pub use stepper::{Stepper, advance_by_strides};
pub(crate) use summary::SummaryBuilder;
pub use summary::{Bounds, Summary};
pub use topology::{GridKind, Topology};
pub use universe::Universe;

pub(crate) use cells::WrapsCells;
pub(crate) use density::Raster;
pub(crate) use formats::{Region, clipping_warning};
pub(crate) use parts::{Clipped, join_blocks, summary_in_slices};
pub(crate) use rule::Transition;
pub(crate) use stepper::out_of_coordinates;
pub(crate) use topology::Edge;
