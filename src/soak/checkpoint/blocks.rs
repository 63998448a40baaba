//! The `.cells` file, which lists one rank's cells as blocks of 64 x 64.
//!
//! ```text
//! file    = magic bytes, chunk, chunk, ...
//! chunk   = header (length, checksum, counts and bounds), block, block, ...
//! block   = position, mask of rows, mask of bytes, the bytes that both masks select
//! ```
//!
//! Each chunk has its own bounds and checksum, so a thread or a rank reads and verifies only the
//! chunks that it needs. `docs/checkpoints.md` defines every byte.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::threads::lock;
use crate::soak::folder::{FileKind, WithPath};
use crate::soak::state::corners;
use crate::{Area, Block, Cell, Cells, Outline, Visit};

/// A chunk ends after the first block that takes it to at least this size.
const CHUNK_BYTES: usize = 1 << 18;

/// A chunk's header, which is ten little-endian 64-bit words.
type Header = [[u8; 8]; 10];

struct Chunk {
    /// The offset of the chunk's first block in the file.
    start: u64,
    length: u64,
    checksum: u64,
    outline: Outline,
}

impl Chunk {
    fn header(&self) -> Header {
        let Outline { hull, population, blocks } = self.outline;
        let [[a, b, c], [d, e, f]] =
            hull.map(corners).unwrap_or_default().map(|at| at.map(|n| n as u64));
        [self.length, self.checksum, blocks, population, a, b, c, d, e, f].map(u64::to_le_bytes)
    }

    fn from_header(header: Header, start: u64) -> Self {
        let [length, checksum, blocks, population, hull @ ..] = header.map(u64::from_le_bytes);
        let [a, b, c, d, e, f] = hull.map(|word| word as i64);
        let hull = Some(Area::new([a, b, c], [d, e, f]));
        Self { start, length, checksum, outline: Outline { hull, population, blocks } }
    }

    fn overlaps(&self, area: Area) -> bool {
        self.outline.hull.is_some_and(|hull| hull.intersection(area).is_some())
    }
}

/// Writes `cells` to `file`. Returns the file's checksum, which covers the chunks' headers.
pub fn write(cells: &dyn Cells, file: &mut File) -> Result<u64> {
    file.write_all(FileKind::Blocks.magic().as_bytes())?;
    let mut headers = Xxh3::new();
    let mut end_chunk = |bytes: &mut Vec<u8>, outline| {
        let chunk =
            Chunk { start: 0, length: bytes.len() as u64, checksum: xxh3_64(bytes), outline };
        headers.update(chunk.header().as_flattened());
        file.write_all(chunk.header().as_flattened())?;
        file.write_all(bytes).map(|()| bytes.clear())
    };
    let (mut bytes, mut outline, mut previous) = (Vec::new(), Outline::default(), Cell::default());
    cells.blocks(Area::EVERYWHERE, &mut |block| {
        if block.is_empty() {
            return Ok(());
        }
        outline.add(block);
        encode(block, std::mem::replace(&mut previous, block.corner()), &mut bytes);
        if bytes.len() >= CHUNK_BYTES {
            end_chunk(&mut bytes, std::mem::take(&mut outline))?;
            previous = Cell::default();
        }
        Ok(())
    })?;
    if !bytes.is_empty() {
        end_chunk(&mut bytes, outline)?;
    }
    Ok(headers.digest())
}

/// An open `.cells` file. It stays readable even if a running soak deletes the file.
pub struct BlockFile {
    path: PathBuf,
    file: Mutex<File>,
    chunks: Vec<Chunk>,
}

impl BlockFile {
    /// Verifies every header against `checksum`, and the contents of each chunk that overlaps
    /// `wanted`.
    pub fn open(path: &Path, mut file: File, checksum: u64, wanted: Area) -> Result<Self> {
        let (size, magic) = (file.metadata()?.len(), FileKind::Blocks.magic().as_bytes());
        let (mut start, mut headers, mut chunks) = (vec![0; magic.len()], Xxh3::new(), Vec::new());
        file.read_exact(&mut start)?;
        let mut end = magic.len() as u64;
        while end < size {
            let mut header = Header::default();
            file.seek(SeekFrom::Start(end))?;
            file.read_exact(header.as_flattened_mut())?;
            headers.update(header.as_flattened());
            let chunk = Chunk::from_header(header, end + size_of::<Header>() as u64);
            if !(1..2 * CHUNK_BYTES as u64).contains(&chunk.length) {
                return Err(damaged());
            }
            end = chunk.start + chunk.length;
            chunks.push(chunk);
        }
        if start != magic || headers.digest() != checksum {
            return Err(damaged());
        }
        let part = Self { path: path.to_owned(), file: file.into(), chunks };
        let needed = part.chunks.par_iter().filter(|chunk| chunk.overlaps(wanted));
        let corners = needed.map_init(Vec::new, |bytes, chunk| part.verify(chunk, bytes));
        let mut corners = corners.collect::<Result<Vec<_>>>()?.concat();
        // A block that was listed twice would have its cells counted twice.
        corners.sort_unstable();
        if corners.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(inconsistent());
        }
        Ok(part)
    }

    /// Checks a chunk against its header, and returns the corners of its blocks. Backends allocate
    /// by the counts and bounds in the header, so those must be true.
    fn verify(&self, chunk: &Chunk, bytes: &mut Vec<u8>) -> Result<Vec<Cell>> {
        self.read(chunk, bytes)?;
        let (mut outline, mut corners) = (Outline::default(), Vec::new());
        Payload(bytes).blocks(Area::EVERYWHERE, &mut |block| {
            outline.add(block);
            corners.push(block.corner());
            Ok(())
        })?;
        if outline == chunk.outline { Ok(corners) } else { Err(inconsistent()) }
    }

    fn read(&self, chunk: &Chunk, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.resize(chunk.length as usize, 0);
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(chunk.start))?;
        file.read_exact(bytes)?;
        drop(file);
        if xxh3_64(bytes) == chunk.checksum { Ok(()) } else { Err(damaged()) }
    }

    pub fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.chunks.iter().map(|chunk| chunk.outline)
    }
}

impl Cells for BlockFile {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let mut bytes = Vec::new();
        for chunk in self.chunks.iter().filter(|chunk| chunk.overlaps(area)) {
            self.read(chunk, &mut bytes).with_path(&self.path)?;
            Payload(&bytes).blocks(area, visit)?;
        }
        Ok(())
    }

    fn bytes_held(&self) -> u64 {
        (size_of_val(&*self.chunks) + CHUNK_BYTES) as u64
    }
}

/// The encoded blocks of one chunk.
struct Payload<'a>(&'a [u8]);

impl Cells for Payload<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let (mut rest, mut previous) = (self.0, Cell::default());
        while !rest.is_empty() {
            let block = decode(&mut rest, previous).ok_or_else(inconsistent)?;
            previous = block.corner();
            if block.area().intersection(area).is_some() {
                visit(&block)?;
            }
        }
        Ok(())
    }
}

/// A block's position in units of blocks. The file stores its difference from the previous block's.
fn position(corner: Cell) -> [i64; 3] {
    [corner.x >> 6, corner.y >> 6, corner.z]
}

/// Appends `block` to `bytes`. `previous` is the corner of the block before it in the chunk.
///
/// Only rows that hold cells are stored, and of those only the bytes that some row uses.
fn encode(block: &Block, previous: Cell, bytes: &mut Vec<u8>) {
    for (at, before) in position(block.corner()).into_iter().zip(position(previous)) {
        push_varint(at.wrapping_sub(before), bytes);
    }
    let rows = block.rows();
    let used_rows = (0..64).fold(0, |used, y| used | u64::from(rows[y] != 0) << y);
    let columns = rows.iter().fold(0, |columns, row| columns | row).to_le_bytes();
    let used_bytes = (0..8).fold(0, |used, x| used | u8::from(columns[x] != 0) << x);
    bytes.extend(used_rows.to_le_bytes());
    bytes.push(used_bytes);
    for row in set_bits(used_rows).map(|y| rows[y as usize].to_le_bytes()) {
        match used_bytes {
            u8::MAX => bytes.extend_from_slice(&row),
            _ => bytes.extend(set_bits(used_bytes.into()).map(|x| row[x as usize])),
        }
    }
}

/// Takes a block off the front of `bytes`. Returns `None` if they end too soon or the block is
/// empty.
fn decode(bytes: &mut &[u8], previous: Cell) -> Option<Block> {
    let [x, y, z] = position(previous).map(|before| Some(before.wrapping_add(take_varint(bytes)?)));
    let mut block = Block::covering(Cell::new_3d(x? << 6, y? << 6, z?));
    let used_rows = u64::from_le_bytes(take(bytes)?);
    let [used_bytes] = take(bytes)?;
    for y in set_bits(used_rows) {
        let mut row = [0; 8];
        if used_bytes == u8::MAX {
            row = take(bytes)?;
        } else {
            for x in set_bits(used_bytes.into()) {
                [row[x as usize]] = take(bytes)?;
            }
        }
        block.rows_mut()[y as usize] = u64::from_le_bytes(row);
    }
    Some(block).filter(|block| !block.is_empty())
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}

/// Appends a zigzag varint as in Protocol Buffers: seven bits a byte, starting with the lowest.
fn push_varint(value: i64, bytes: &mut Vec<u8>) {
    let mut rest = (value << 1 ^ value >> 63) as u64;
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}

fn take_varint(bytes: &mut &[u8]) -> Option<i64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let [byte] = take(bytes)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some((value >> 1) as i64 ^ -((value & 1) as i64));
        }
    }
    None
}

pub fn damaged() -> Error {
    Error::invalid("it is damaged: its checksum does not match")
}

/// The error for a file whose checksum matches, but whose contents no soak could have written.
pub fn inconsistent() -> Error {
    Error::invalid("it is damaged: its contents contradict each other")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_has_the_documented_bytes() {
        let (mut block, mut bytes) = (Block::covering(Cell::new(-64, 64 * 100)), Vec::new());
        (block.rows_mut()[0], block.rows_mut()[9]) = (0x0100, 0x8000_0000_0000_0300);
        encode(&block, Cell::default(), &mut bytes);
        assert_eq!(bytes, [1, 200, 1, 0, 1, 2, 0, 0, 0, 0, 0, 0, 0x82, 1, 0, 3, 0x80]);
    }

    #[test]
    fn blocks_at_the_ends_of_the_coordinates_read_back_unless_cut_short() {
        let ends = [i64::MIN, -1, 0, i64::MAX].map(|at| Block::corner_of([at; 3].into()));
        for (corner, previous) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
            let (mut block, mut bytes) = (Block::covering(corner), Vec::new());
            block.rows_mut()[5..].fill(u64::MAX);
            encode(&block, previous, &mut bytes);
            assert_eq!(decode(&mut &bytes[..], previous), Some(block));
            assert!((0..bytes.len()).all(|end| decode(&mut &bytes[..end], previous).is_none()));
        }
    }
}
