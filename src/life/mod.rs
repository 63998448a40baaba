//! The model of a cellular automaton: cells, rules, lattices, edges, pattern files, and the traits
//! that backends implement.

mod bitmap;
mod block;
mod cells;
mod density;
mod digest;
mod formats;
mod geometry;
mod hashsoup;
pub mod hex;
mod images;
mod neighbourhood;
pub(crate) mod orbit;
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
pub use bitmap::Bitmap;
pub use block::Block;
pub use cells::{Cells, Outline, Visit};
pub use density::Density;
pub use digest::Digest;
pub use formats::{Format, Loaded, ReadOptions, WriteOptions, read, save, write};
pub use geometry::{Area, Cell};
pub use hashsoup::Symmetry;
pub use neighbourhood::Neighbourhood;
pub use pattern::{Pattern, neighbour_counts};
pub use rule::Rule;
pub use soup::Soup;
pub use source::{Builtin, builtins, load_pattern};
pub(crate) use source::{SoupDescription, soup_area};
pub use stepper::{Stepper, advance_by_strides};
pub(crate) use summary::SummaryBuilder;
pub use summary::{Bounds, Summary};
pub use topology::{GridKind, Topology};
pub use universe::Universe;

pub(crate) use cells::{Clipped, WrapsCells, join_blocks, summary_in_slices};
pub(crate) use density::Raster;
pub(crate) use formats::{Region, apgcode_of, clipping_warning, macrocell};
pub(crate) use hashsoup::SoupRows;
pub(crate) use images::{Image, Orientation};
pub(crate) use rule::Transition;
pub(crate) use stepper::{count_by_strides, count_singly, out_of_coordinates};
pub(crate) use topology::Edge;
