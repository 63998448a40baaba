//! Treating a 64-bit word as a set of bits, and 64 words as a square of bits.

/// The positions of the set bits, lowest first.
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}

/// Swaps bit j of word i with bit i of word j, by swapping ever smaller off-diagonal squares.
pub fn transpose(square: &mut [u64; 64]) {
    let mut low_halves = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        low_halves ^= low_halves << size;
        for pair in square.chunks_exact_mut(2 * size) {
            let (upper, lower) = pair.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> size ^ *lower) & low_halves;
                *upper ^= differing << size;
                *lower ^= differing;
            }
        }
    }
}
