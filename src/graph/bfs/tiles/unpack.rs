//! From bit planes to a number for each cell.

use super::tile::{Cells, SIDE, Tile};
use crate::graph::bfs::UNREACHED;
use crate::kernel::{Job, Lanes, Vector, each};

/// Writes the levels of one row of tiles.
pub struct Unpack<'a> {
    pub tiles: &'a [Tile],
    pub levels: &'a mut [u32],
    pub width: usize,
}

/// A byte for each cell of eight rows: word `k` of a row has the cells from bit `8k` on.
type Bytes = [Lanes; 8];

impl Job for Unpack<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tiles, levels, width } = self;
        let mut bytes = [Bytes::default(); 4];
        for (vector, rows) in levels.chunks_mut(8 * width).enumerate() {
            for (tile, left) in tiles.iter().zip((0..).step_by(SIDE)) {
                let groups = tile.planes.len().div_ceil(8);
                for (bytes, planes) in bytes.iter_mut().zip(tile.planes.chunks(8)) {
                    *bytes = transposed::<V>(planes, vector);
                }
                for (row, levels) in rows.chunks_exact_mut(width).enumerate() {
                    let levels = &mut levels[left..];
                    if let Some(whole) = levels.first_chunk_mut() {
                        write_row(whole, &bytes[..groups], row, tile.base());
                    } else {
                        let mut whole = [0; SIDE];
                        write_row(&mut whole, &bytes[..groups], row, tile.base());
                        levels.copy_from_slice(&whole[..levels.len()]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn write_row(levels: &mut [u32; SIDE], groups: &[Bytes], row: usize, base: u32) {
    let mut codes = [0; SIDE];
    for bytes in groups.iter().rev() {
        let words: [[u8; 8]; SIDE / 8] = each(
            #[inline(always)]
            |word| bytes[word + 1].0[row].to_le_bytes(),
        );
        for (code, &byte) in codes.iter_mut().zip(words.as_flattened()) {
            *code = *code << 8 | u32::from(byte);
        }
    }
    for (level, code) in levels.iter_mut().zip(codes) {
        *level = if code == 0 { UNREACHED } else { base.wrapping_add(code) };
    }
}

/// Turns one vector of each of up to eight planes into bytes.
///
/// A bit's address is its plane, its byte and its place in the byte, three binary digits each.
/// Swapping the plane with the place, and then with the byte, leaves each cell's bits side by side.
#[inline(always)]
fn transposed<V: Vector>(planes: &[Cells], vector: usize) -> Bytes {
    let mut words: [V; 8] = each(
        #[inline(always)]
        |plane| if plane < planes.len() { V::load(planes[plane][vector]) } else { V::zeroed() },
    );
    for (apart, shift) in [(1, 1), (2, 2), (4, 4), (1, 8), (2, 16), (4, 32)] {
        let low = V::splat(u64::MAX / ((1 << shift) + 1));
        words = each(
            #[inline(always)]
            |word| match word & apart {
                0 => low.select(words[word], words[word ^ apart].shl(shift)),
                _ => low.select(words[word ^ apart].shr(shift), words[word]),
            },
        );
    }
    each(
        #[inline(always)]
        |word| words[word].lanes(),
    )
}
