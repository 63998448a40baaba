//! Blocks as bytes: only the rows that hold cells, and of those only the bytes that any of them uses.

use crate::common::bits::set_bits;
use crate::{Block, Cell};

/// A block's position counted in blocks, which is stored as the step from the block before.
fn place(corner: Cell) -> [i64; 3] {
    [corner.x >> 6, corner.y >> 6, corner.z]
}

/// Appends `block`, which follows the one whose corner is `previous`.
pub fn encode(block: &Block, previous: Cell, bytes: &mut Vec<u8>) {
    for (at, before) in place(block.corner()).into_iter().zip(place(previous)) {
        push_signed(at.wrapping_sub(before), bytes);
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

/// Takes a block off the front of `bytes`, unless they end too soon or it is empty.
pub fn decode(bytes: &mut &[u8], previous: Cell) -> Option<Block> {
    let [x, y, z] = place(previous).map(|before| Some(before.wrapping_add(take_signed(bytes)?)));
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

/// Zigzag, then seven bits a byte from the lowest, as in Protocol Buffers.
fn push_signed(value: i64, bytes: &mut Vec<u8>) {
    let mut rest = (value << 1 ^ value >> 63) as u64;
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}

fn take_signed(bytes: &mut &[u8]) -> Option<i64> {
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
