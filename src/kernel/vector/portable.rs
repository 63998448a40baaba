//! Vectors of plain 64-bit words, and [`Pair`], which builds eight lanes out of any narrower
//! vector.

use bytemuck::{Pod, Zeroable};

use super::{Lanes, Vector, VectorKernel};

/// Eight lanes on any processor.
pub type Portable = Pair<Pair<Pair<u64>>>;

impl Portable {
    /// The vector whose 512 bits are `bit(0)`, `bit(1)` and so on.
    pub fn from_fn(mut bit: impl FnMut(usize) -> bool) -> Self {
        let word = |lane| (0..64).map(|i| u64::from(bit(64 * lane + i)) << i).sum();
        Self::load(Lanes(std::array::from_fn(word)))
    }

    pub fn bit(self, index: usize) -> bool {
        self.lanes().0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn count_ones(self) -> u32 {
        self.lanes().0.iter().map(|word| word.count_ones()).sum()
    }
}

// Kept out of line so that the other instruction sets do not pay for its stack frame.
#[inline(never)]
pub fn run(kernel: impl VectorKernel) {
    kernel.run::<Portable>();
}

impl Vector for u64 {
    type Part = Self;
    type Half = Self;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        word
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self | other
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        self << bits
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        self >> bits
    }
    #[inline(always)]
    fn previous_lanes(self, before: Self) -> Self {
        before
    }
    #[inline(always)]
    fn next_lanes(self, after: Self) -> Self {
        after
    }
    #[inline(always)]
    fn lanes_intersecting(self, mask: Self) -> u32 {
        (self & mask != 0).into()
    }
    #[inline(always)]
    fn where_intersecting(self, a: Self, b: Self) -> Self {
        if a & b == 0 { 0 } else { self }
    }
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        // The sum sets the top bit of each byte that is not 0, and the product gathers those.
        const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let tops = (((self & LOW_SEVEN) + LOW_SEVEN) | self) & !LOW_SEVEN;
        tops.wrapping_mul(0x0002_0408_1020_4081) >> 56
    }
}

/// Two vectors that act as one of twice the width.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pair<V>([V; 2]);

impl<V: Vector> Vector for Pair<V> {
    type Part = V::Part;
    type Half = V;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([V::splat(word); 2])
    }
    #[inline(always)]
    fn and(self, Self([low, high]): Self) -> Self {
        Self([self.0[0].and(low), self.0[1].and(high)])
    }
    #[inline(always)]
    fn or(self, Self([low, high]): Self) -> Self {
        Self([self.0[0].or(low), self.0[1].or(high)])
    }
    #[inline(always)]
    fn xor(self, Self([low, high]): Self) -> Self {
        Self([self.0[0].xor(low), self.0[1].xor(high)])
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self([self.0[0].shl(bits), self.0[1].shl(bits)])
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self([self.0[0].shr(bits), self.0[1].shr(bits)])
    }
    #[inline(always)]
    fn previous_lanes(self, before: Self) -> Self {
        let [low, high] = self.0;
        Self([low.previous_lanes(before.0[1]), high.previous_lanes(low)])
    }
    #[inline(always)]
    fn next_lanes(self, after: Self) -> Self {
        let [low, high] = self.0;
        Self([low.next_lanes(high), high.next_lanes(after.0[0])])
    }
    #[inline(always)]
    fn lanes_intersecting(self, Self([low, high]): Self) -> u32 {
        self.0[0].lanes_intersecting(low) | self.0[1].lanes_intersecting(high) << V::LANES
    }
    #[inline(always)]
    fn where_intersecting(self, a: Self, b: Self) -> Self {
        Self([
            self.0[0].where_intersecting(a.0[0], b.0[0]),
            self.0[1].where_intersecting(a.0[1], b.0[1]),
        ])
    }
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        self.0[0].nonzero_bytes() | self.0[1].nonzero_bytes() << (8 * V::LANES)
    }
    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0[0].or(self.0[1]).is_zero()
    }
    #[inline(always)]
    fn gate<const TABLE: i32>(Self(a): Self, Self(b): Self, Self(c): Self) -> Self {
        Self([V::gate::<TABLE>(a[0], b[0], c[0]), V::gate::<TABLE>(a[1], b[1], c[1])])
    }
}
