//! Alan Hensel's letters, which name the shapes of a cell's neighbours up to rotation and
//! reflection.

use std::sync::LazyLock;

const LETTERS: &str = "cekainyqjrtwz";

/// One shape for each letter, for 1 to 4 neighbours, in the order of `LETTERS`.
const SHAPES: [&[u8]; 4] = [
    &[0x02, 0x01],
    &[0x0a, 0x05, 0x09, 0x03, 0x11, 0x22],
    &[0x2a, 0x15, 0x25, 0x07, 0x0e, 0x0b, 0x29, 0x23, 0x0d, 0x13],
    &[0xaa, 0x55, 0x2d, 0x0f, 0x1b, 0x2e, 0x2b, 0x27, 0x35, 0x17, 0x39, 0x36, 0x33],
];

/// The letter of a shape. No neighbours and all eight have none.
pub(super) fn letter_of(shape: u8) -> Option<char> {
    static TABLE: LazyLock<[Option<char>; 256]> = LazyLock::new(|| {
        let mut table = [None; 256];
        for (&shape, letter) in SHAPES.iter().flat_map(|row| row.iter().zip(LETTERS.chars())) {
            // Bits run round the compass: two places are a quarter turn, and reversal is a mirror.
            let mirrored = shape.reverse_bits().rotate_left(1);
            for turn in [0, 2, 4, 6] {
                for image in [shape.rotate_left(turn), mirrored.rotate_left(turn)] {
                    table[usize::from(image)] = Some(letter);
                    if image.count_ones() < 4 {
                        table[usize::from(!image)] = Some(letter);
                    }
                }
            }
        }
        table
    });
    TABLE[usize::from(shape)]
}

/// The letters that exist for a number of neighbours.
pub(super) fn letters_for(count: u8) -> &'static str {
    match count.min(8 - count) {
        0 => "",
        fewer => &LETTERS[..SHAPES[usize::from(fewer) - 1].len()],
    }
}

/// The shapes of so many neighbours.
pub(super) fn shapes_of(count: u8) -> impl Iterator<Item = u8> {
    (0..=255u8).filter(move |shape| shape.count_ones() == u32::from(count))
}
