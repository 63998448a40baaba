//! Drawing cells, grids and distances, as text and as pictures.
//!
//! A [`Camera`] says what part of a universe is in view. A [`Scene`] is a screen-sized copy of what
//! the camera sees, and draws itself on a [`Canvas`] of pixels. The terminal viewer shows those
//! pixels, and a [`Film`] writes them as PNG or GIF. [`text()`] draws cells with characters
//! instead.
//!
//! A scene reads cells through [`Cells::density`](crate::Cells::density), which may sample a
//! universe that is far larger than the screen. A film always counts every cell.

mod canvas;
mod cubes;
mod film;
mod flat;
mod heat_map;
pub(crate) mod html;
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
pub use heat_map::{heat_map, heat_map_with_routes};
pub use text::parse_window;
