//! A whole grid as binary PBM: `P4`, the width and the height, and then rows of bits, each padded
//! to a byte. The high bit comes first, and 1 is alive.

use std::io::Write;

use crate::common::error::{Error, Result};
use crate::files::netpbm::word;
use crate::{Area, Bitmap, Cells, MemoryLimit, Pattern};

/// A [`Bitmap`] has the low bit first.
fn reversed(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|byte| byte.reverse_bits()).collect()
}

pub fn write(
    cells: &dyn Cells,
    grid: Area,
    memory: MemoryLimit,
    file: &mut dyn Write,
) -> Result<()> {
    let (bitmap, [width, height, _]) = (Bitmap::of(cells, grid, memory)?, grid.size());
    write!(file, "P4\n{width} {height}\n")?;
    Ok(bitmap.as_bytes().chunks(1 << 16).try_for_each(|bytes| file.write_all(&reversed(bytes)))?)
}

pub fn read(file: &[u8], grid: Area, memory: MemoryLimit) -> Result<Pattern> {
    let mut rest = file;
    if word(&mut rest) != b"P4" {
        return Err(Error::invalid("it does not start with P4, as binary PBM does"));
    }
    let [width, height, _] = grid.size();
    let stated = [(); 2].map(|()| str::from_utf8(word(&mut rest)).ok()?.parse().ok());
    if stated != [Some(width), Some(height)] {
        return Err(Error::invalid(format!("its header does not say {width} {height}")));
    }
    // Exactly one blank ends the header, because the first byte of cells may look like another.
    let bitmap = Bitmap::new(grid, &reversed(rest.get(1..).unwrap_or_default()))?;
    bitmap.snapshot(grid, memory)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid() -> Area {
        Area::new((-5, -1), (4, 0))
    }

    #[test]
    fn bits_start_at_the_top_left_and_padding_is_ignored() {
        let (cells, mut file) = (Pattern::from_iter([(-3, -1), (4, -1), (-5, 0)]), Vec::new());
        write(&cells, grid(), MemoryLimit::default(), &mut file).unwrap();
        assert_eq!(file, b"P4\n10 2\n\x20\x40\x80\x00");
        let padded = b"P4 # a comment\r\n10\t2 \x20\x7f\x80\x3f";
        assert_eq!(read(padded, grid(), MemoryLimit::default()).unwrap(), cells);
    }

    #[test]
    fn other_files_are_refused() {
        let files: [&[u8]; 5] =
            [b"", b"P1\n10 2\n0000", b"P4\n2 10\n0000", b"P4\n10 2\n000", b"P4\n10 2\n00000"];
        for file in files {
            assert!(read(file, grid(), MemoryLimit::default()).is_err(), "{file:?}");
        }
    }
}
