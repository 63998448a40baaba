//! Cells, pursuits and distances as text and as pictures.
//!
//! A [`Scene`] is a small copy of what a [`Camera`] can see, and draws itself on a [`Canvas`]. The
//! terminal viewer shows those pixels, and a [`Film`] writes them as PNG or GIF.

mod camera;
mod canvas;
mod chart;
mod cubes;
mod encode;
mod film;
mod heat_map;
mod ink;
mod orbit;
mod scene;
#[cfg(feature = "report")]
pub(crate) mod svg;
mod text;
mod viewport;
mod window;

pub use camera::Camera;
pub use canvas::Canvas;
pub use film::{Film, FilmOptions, PictureFormat};
pub use heat_map::{heat_map, save_heat_map};
pub use scene::{Scene, extent, pursuit_extent};
pub use text::text;
pub use window::parse_window;
