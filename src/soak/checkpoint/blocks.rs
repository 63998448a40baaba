//! A part that lists blocks. They are grouped in chunks, each with its own box and checksum, so
//! that a thread or a rank reads only what it needs.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Kind, codec, damaged, inconsistent};
use crate::common::error::Result;
use crate::soak::folder::at;
use crate::soak::state::corners;
use crate::{Area, Cell, Cells, Outline, Visit};

/// A chunk ends with the block that takes it to this size.
const CHUNK_BYTES: usize = 1 << 18;

/// Ten little-endian words.
type Header = [[u8; 8]; 10];

struct Chunk {
    /// Where its blocks start in the file.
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

    fn meets(&self, area: Area) -> bool {
        self.outline.hull.is_some_and(|hull| hull.intersection(area).is_some())
    }
}

/// Writes the cells, and returns the checksum of the chunks' headers.
pub fn write(cells: &dyn Cells, file: &mut File) -> Result<u64> {
    file.write_all(Kind::Blocks.magic().as_bytes())?;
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
        codec::encode(block, std::mem::replace(&mut previous, block.corner()), &mut bytes);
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

/// An open part. It stays readable after a running soak has deleted its name.
pub struct BlockFile {
    path: PathBuf,
    file: Mutex<File>,
    chunks: Vec<Chunk>,
}

impl BlockFile {
    /// Verifies all headers, and the chunks that meet `wanted`.
    pub fn open(path: &Path, mut file: File, checksum: u64, wanted: Area) -> Result<Self> {
        let (size, magic) = (file.metadata()?.len(), Kind::Blocks.magic().as_bytes());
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
        let needed = part.chunks.par_iter().filter(|chunk| chunk.meets(wanted));
        let corners = needed.map_init(Vec::new, |bytes, chunk| part.verify(chunk, bytes));
        let mut corners = corners.collect::<Result<Vec<_>>>()?.concat();
        // The cells of a block that came twice would be counted twice.
        corners.sort_unstable();
        if corners.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(inconsistent());
        }
        Ok(part)
    }

    /// The corners of a chunk's blocks. Backends size their memory by its outline, so that must
    /// be true.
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
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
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
        for chunk in self.chunks.iter().filter(|chunk| chunk.meets(area)) {
            at(&self.path, self.read(chunk, &mut bytes))?;
            Payload(&bytes).blocks(area, visit)?;
        }
        Ok(())
    }

    fn bytes_held(&self) -> u64 {
        (size_of_val(&*self.chunks) + CHUNK_BYTES) as u64
    }
}

/// The blocks of one chunk.
struct Payload<'a>(&'a [u8]);

impl Cells for Payload<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let (mut rest, mut previous) = (self.0, Cell::default());
        while !rest.is_empty() {
            let block = codec::decode(&mut rest, previous).ok_or_else(inconsistent)?;
            previous = block.corner();
            if block.area().intersection(area).is_some() {
                visit(&block)?;
            }
        }
        Ok(())
    }
}
