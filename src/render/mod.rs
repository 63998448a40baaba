//! Cells, pursuits and distances as text and as pictures.
//!
//! A [`Scene`] is a small copy of what a [`Camera`] can see, and draws itself on a [`Canvas`]. The
//! terminal viewer shows those pixels, and a [`Film`] writes them as PNG or GIF.

mod canvas;
mod cubes;
mod film;
mod flat;
mod heat_map;
mod palette;
mod scene;
#[cfg(feature = "report")]
pub(crate) mod svg;
mod text;

pub use canvas::Canvas;
pub use film::{Film, FilmOptions, PictureFormat};
pub(crate) use flat::{AgentMap, grid_area};
pub use scene::{Camera, Scene, extent};
pub use text::text;
// These serve the command, and are no part of the library's promise.
#[doc(hidden)]
pub use {heat_map::heat_map, text::parse_window};
