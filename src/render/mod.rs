//! Cells as text.

mod text;
mod window;

pub use text::text;
pub use window::parse_window;
