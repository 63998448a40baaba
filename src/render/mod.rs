//! Cells as text, and distances as a picture.

mod heat_map;
mod text;
mod window;

pub use heat_map::{heat_map, save_heat_map};
pub use text::text;
pub use window::parse_window;
