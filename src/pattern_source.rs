//! Loading whatever the command takes as a `PATTERN`.

use std::ffi::OsStr;
use std::path::Path;

use crate::{Loaded, ReadOptions, Result, Simulation, load_pattern, soak};

/// Loads a pattern from any of these sources:
///
/// - a file in any [`Format`](crate::Format), or `-` for standard input;
/// - a built-in name such as `acorn`, or an apgcode such as `xq4_153`;
/// - a random soup, written `soup:WxH[xD][,density=P][,seed=S]`;
/// - a soup of a census, written `hashsoup:SEED[,symmetry=NAME]`;
/// - the folder of a [soak], whose newest good checkpoint is read.
///
/// A file comes before a built-in pattern of the same name, and a folder comes after it.
///
/// ```
/// use lifebench::{ReadOptions, load};
///
/// for source in ["glider", "xq4_153", "soup:5x1,density=1"] {
///     assert_eq!(load(source, &ReadOptions::default())?.universe.cells.population()?, 5);
/// }
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn load(source: impl AsRef<OsStr>, options: &ReadOptions) -> Result<Loaded> {
    let (loaded, path) = (load_pattern(&source, options), Path::new(&source));
    if !soak::is_folder(path) {
        return loaded;
    }
    let Ok(mut loaded) = loaded else { return soak::open(path, options) };
    let name = path.display();
    loaded.warnings.push(format!("`{name}` is taken as a pattern; for the soak, write ./{name}"));
    Ok(loaded)
}

impl Simulation {
    /// Starts from anything that [`load`] takes, on the default backend. To replace the rule or to
    /// see the reader's warnings, call [`load`] and then [`Simulation::new`].
    pub fn load(source: impl AsRef<OsStr>) -> Result<Self> {
        Self::new(&load(source, &ReadOptions::default())?.universe)
    }
}
