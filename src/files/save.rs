//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::Result;

/// Saves what `fill` writes, gzipped if the name ends in `.gz`.
pub(crate) fn save<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let saved = replace(path, |file| {
        if !gzipped {
            return fill(file);
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        let result = fill(&mut encoder)?;
        encoder.finish()?;
        Ok(result)
    });
    saved.map_err(|error| error.in_file(path.display()))
}

/// Fills a temporary file, which takes the place of `path` only if all went well.
fn replace<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    // Renaming would put a plain file in the place of a pipe, a device or a symbolic link.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let mut file = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
    let result = fill(&mut file)?;
    file.commit()?;
    Ok(result)
}
