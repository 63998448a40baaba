//! Pattern files: one module a format, and what they share.
//!
//! A reader takes lines from a [`crate::files::Scanner`] and hands cells to a [`builder::Builder`], so
//! none of them deals with compression, encodings, grid edges or memory.

mod apgcode;
mod builder;
mod context;
mod coordinates;
mod detect;
mod fields;
mod format;
mod life105;
mod life106;
mod macrocell;
mod mm2;
mod pen;
mod plaintext;
mod read;
mod reading_order;
mod rle;
mod rle3;
mod runs;
mod write;

pub use format::Format;
pub use read::{Loaded, ReadOptions, read};
pub use write::{WriteOptions, save, write};

pub(super) use apgcode::is_apgcode;
pub(super) use context::Context;
pub(crate) use context::clipping_warning;
pub(crate) use read::Region;
