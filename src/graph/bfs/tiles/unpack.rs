//! From bit planes to a number for each cell.

use super::tile::{Cells, SIDE, Tile};
use crate::graph::bfs::UNREACHED;
use crate::kernel::{Job, Lanes, Vector, each, prefetch};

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
            for (index, tile) in tiles.iter().enumerate() {
                if let Some(later) = tiles.get(index + 2) {
                    later.planes.iter().for_each(|plane| prefetch(&plane[vector]));
                }
                let groups = tile.planes.len().div_ceil(8);
                for (bytes, planes) in bytes.iter_mut().zip(tile.planes.chunks(8)) {
                    *bytes = transposed::<V>(planes, vector);
                }
                for (row, levels) in rows.chunks_exact_mut(width).enumerate() {
                    let levels = &mut levels[index * SIDE..];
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
    for (word, levels) in (1..).zip(levels.as_chunks_mut::<8>().0) {
        let mut codes = [0; 8];
        for bytes in groups.iter().rev() {
            let bytes: [u8; 8] = bytemuck::cast_ref::<_, [[u8; 8]; 8]>(&bytes[word])[row];
            for cell in 0..8 {
                codes[cell] = codes[cell] << 8 | u32::from(bytes[cell]);
            }
        }
        for (level, code) in levels.iter_mut().zip(codes) {
            *level = if code == 0 { UNREACHED } else { base.wrapping_add(code) };
        }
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
