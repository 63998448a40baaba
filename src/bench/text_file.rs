//! Reading a small file whole, however it was saved.

use std::fs::File;
use std::path::Path;

use crate::files::Scanner;
use crate::{Error, Result};

const LARGEST: usize = 64 << 20;

/// The text with plain line ends, from UTF-8 or UTF-16, gzipped or not.
pub fn read(path: &Path) -> Result<String> {
    let (mut scanner, mut text) = (Scanner::new(Box::new(File::open(path)?))?, Vec::new());
    if scanner.is_blank() {
        return Err(Error::invalid("the file is empty"));
    }
    while scanner.next_piece()? || scanner.next_line()? {
        text.extend(scanner.piece());
        text.extend(scanner.ends_line().then_some(b'\n'));
        if text.len() > LARGEST {
            return Err(Error::invalid("at over 64 MiB, it is too large to be such a file"));
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
