//! A whole grid as binary PBM: `P4`, the width and the height, and then rows of bits, each padded
//! to a byte. The high bit comes first, and 1 is alive.

use std::io::Write;

use crate::common::error::{Error, Result};
use crate::files::netpbm::word;
use crate::{Area, Cell, Cells, MemoryLimit, Pattern};

/// The size of one row in bytes, and of all the rows together.
fn sizes(grid: Area, memory: MemoryLimit) -> Result<(usize, usize)> {
    let [width, height, _] = grid.size();
    let row = width.div_ceil(8);
    memory.check(row * height, "the grid as PBM")?;
    Ok((row as usize, (row * height) as usize))
}

pub fn write(
    cells: &dyn Cells,
    grid: Area,
    memory: MemoryLimit,
    file: &mut dyn Write,
) -> Result<()> {
    let (row, all) = sizes(grid, memory)?;
    let mut bits = crate::common::memory::zeroed::<u8>(all)?;
    cells.blocks(grid, &mut |block| {
        for Cell { x, y, .. } in block.clipped(grid).cells().map(|cell| cell.minus(grid.min())) {
            bits[y as usize * row + x as usize / 8] |= 0x80 >> (x % 8);
        }
        Ok(())
    })?;
    let [width, height, _] = grid.size();
    write!(file, "P4\n{width} {height}\n")?;
    Ok(file.write_all(&bits)?)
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
    let (bits, (row, all)) = (rest.get(1..).unwrap_or_default(), sizes(grid, memory)?);
    if bits.len() != all {
        return Err(Error::invalid(format!("it has {} bytes of cells, not {all}", bits.len())));
    }
    let mut pattern = Pattern::new();
    for (at, &byte) in bits.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
        let (left, y) = (at % row * 8, at / row);
        let live = (left..left + 8).filter(|&x| byte << (x % 8) >= 0x80 && (x as u128) < width);
        pattern.extend(live.map(|x| grid.min().plus(Cell::new(x as i64, y as i64))));
    }
    Ok(pattern)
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
