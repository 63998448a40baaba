//! Converts between blocks and strips, the form in which the device holds cells. `step.wgsl` has a
//! drawing of a strip.

use std::array::from_fn;

use crate::common::error::Result;
use crate::common::memory::zeroed;
use crate::life::{Area, Block, Cells, Visit};

/// 128 consecutive positions, or *places*, of a row. Place `p` is bit `p / 4` of word `p % 4`.
pub type Strip = [u32; 4];

pub const STRIP_BYTES: u64 = size_of::<Strip>() as u64;
/// The number of places at each end of a strip that the shader fills from the adjacent strips. A
/// pass can take this many generations.
pub const HALO: u64 = 8;
/// The cells that a strip holds between its halos.
pub const STRIP_CELLS: u64 = 128 - 2 * HALO;

pub fn strips_across(width: u64) -> u64 {
    width.div_ceil(STRIP_CELLS)
}

/// The strips of `area`, row by row, or `None` if all of its cells are dead.
pub fn pack(cells: &dyn Cells, area: Area) -> Result<Option<Vec<Strip>>> {
    let across = strips_across(area.size()[0] as u64) as usize;
    let mut plain: Vec<u128> = Vec::new();
    cells.blocks(area, &mut |block| {
        let Some(part) = Overlap::of(block, area) else { return Ok(()) };
        if plain.is_empty() {
            plain = zeroed(across * area.size()[1] as usize)?;
        }
        let block = block.clipped(area);
        let rows = plain.chunks_exact_mut(across).skip(part.area_row);
        for (row, &word) in rows.zip(&block.rows()[part.block_row..]) {
            let word = u128::from(word >> part.block_bit);
            row[part.strip] |= word << part.strip_bit & ((1 << STRIP_CELLS) - 1);
            if let Some(next) = row.get_mut(part.strip + 1) {
                *next |= word >> (STRIP_CELLS - part.strip_bit);
            }
        }
        Ok(())
    })?;
    Ok((!plain.is_empty()).then(|| plain.into_iter().map(interleave).collect()))
}

/// Visits the blocks that meet `wanted`. That area is inside `area`, whose cells are `strips`.
pub fn unpack(strips: &[Strip], area: Area, wanted: Area, visit: &mut Visit<'_>) -> Result<()> {
    let across = strips_across(area.size()[0] as u64) as usize;
    let plain: Vec<u128> = strips.iter().copied().map(deinterleave).collect();
    for mut block in Block::corners_in(wanted).map(Block::covering) {
        let Some(part) = Overlap::of(&block, area) else { continue };
        let rows = plain.chunks_exact(across).skip(part.area_row);
        for (row, word) in rows.zip(&mut block.rows_mut()[part.block_row..]) {
            let next = row.get(part.strip + 1).copied().unwrap_or(0);
            let cells = row[part.strip] >> part.strip_bit | next << (STRIP_CELLS - part.strip_bit);
            *word = (cells as u64) << part.block_bit;
        }
        let block = block.clipped(wanted);
        if !block.is_empty() {
            visit(&block)?;
        }
    }
    Ok(())
}

/// The `width` cells that start `offset` cells into the first of two adjacent strips. `width` is
/// from 1 to 64.
pub fn word_of(pair: [Strip; 2], offset: u64, width: u32) -> u64 {
    let [first, second] = pair.map(deinterleave);
    (first >> offset | second << (STRIP_CELLS - offset)) as u64 & u64::MAX >> (64 - width)
}

/// The position of the first cell that a block shares with an area, both in the block and in the
/// area's strips.
struct Overlap {
    block_row: usize,
    block_bit: u32,
    area_row: usize,
    strip: usize,
    strip_bit: u64,
}

impl Overlap {
    fn of(block: &Block, area: Area) -> Option<Self> {
        let first = block.area().intersection(area)?.min();
        let (in_block, in_area) = (first.minus(block.corner()), first.minus(area.min()));
        Some(Self {
            block_row: in_block.y as usize,
            block_bit: in_block.x as u32,
            area_row: in_area.y as usize,
            strip: (in_area.x as u64 / STRIP_CELLS) as usize,
            strip_bit: in_area.x as u64 % STRIP_CELLS,
        })
    }
}

/// Masks for the steps that gather every fourth bit of a word. The sixteen bits start four apart,
/// are joined into groups of two, four and eight, and end side by side.
const GROUPED: [u64; 5] = [
    0x1111_1111_1111_1111,
    0x0303_0303_0303_0303,
    0x000f_000f_000f_000f,
    0x0000_00ff_0000_00ff,
    0x0000_0000_0000_ffff,
];

fn interleave(cells: u128) -> Strip {
    let gather = |bits: u64| {
        let closer = |bits: u64, i: usize| (bits | bits >> (3 << i)) & GROUPED[i + 1];
        (0..4).fold(bits & GROUPED[0], closer) as u32
    };
    let places = cells << HALO;
    from_fn(|word| gather((places >> word) as u64) | gather((places >> (64 + word)) as u64) << 16)
}

fn deinterleave(strip: Strip) -> u128 {
    let scatter = |bits: u32| {
        let further = |bits: u64, i: usize| (bits | bits << (3 << i)) & GROUPED[i];
        u128::from((0..4).rev().fold(u64::from(bits) & GROUPED[4], further))
    };
    let placed = |word: usize| (scatter(strip[word]) | scatter(strip[word] >> 16) << 64) << word;
    (0..4).fold(0, |places, word| places | placed(word)) >> HALO
}
