//! What pattern files and graph files share: compression, encodings, line ends and safe saving.

mod decode;
mod save;
mod scanner;
mod source;

pub(crate) use save::save;
pub(crate) use scanner::Scanner;
pub(crate) use source::load_source;
