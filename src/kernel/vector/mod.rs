//! A vector of 512 bits on every processor, and the few operations that the kernels need on it.
//!
//! A vector is eight *lanes* of 64 bits. It takes one AVX-512 register, two of AVX2, four of NEON,
//! or eight plain words. What one register holds is a *part*.
//!
//! A kernel is written once, as a [`VectorKernel`] that is generic over [`Vector`]. [`run`] picks
//! the type for an instruction set, and the whole kernel is compiled into one function that has
//! that set enabled. For this to work, every function and closure that the kernel calls must be
//! `#[inline(always)]`.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::{Pod, Zeroable};

use super::Simd;
pub use portable::Portable;

/// A vector as it lies in memory: eight lanes of 64 cells, on one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [u64; 8]);

/// Lanes of 64 bits. A [`VectorKernel`] always gets eight of them; narrower types are their
/// building blocks.
pub trait Vector: Pod {
    /// The number of lanes.
    const LANES: usize = size_of::<Self>() / 8;
    /// The number of vectors of this type that make up one [`Lanes`].
    const IN_LANES: usize = 8 / Self::LANES;
    /// Whether [`Self::gate`] is one instruction.
    const HAS_TERNARY_GATES: bool = false;
    /// Whether the instruction set has 32 vector registers instead of 16.
    const HAS_MANY_REGISTERS: bool = false;

    /// The type that one register holds. A kernel with many live values works on one part at a
    /// time, so that they all stay in registers.
    type Part: Vector;
    /// Half of a vector of eight lanes. Narrower types need not have one, and then name themselves.
    type Half: Vector;

    fn splat(word: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts each lane towards its high bit, by less than 64.
    fn shl(self, bits: u32) -> Self;
    /// Shifts each lane towards its low bit, by less than 64.
    fn shr(self, bits: u32) -> Self;
    /// Moves each lane up by one. Lane 0 gets the last lane of `before`.
    fn previous_lanes(self, before: Self) -> Self;
    /// Moves each lane down by one. The last lane gets lane 0 of `after`.
    fn next_lanes(self, after: Self) -> Self;
    /// Bit `i` tells whether lane `i` has any of the bits of `mask`.
    fn lanes_intersecting(self, mask: Self) -> u32;
    /// Keeps each lane in which `a` and `b` have a bit in common, and clears the others.
    fn where_intersecting(self, a: Self, b: Self) -> Self;
    /// Bit `8i + j` tells whether byte `j` of lane `i`, counted from its low end, has any bit set.
    fn nonzero_bytes(self) -> u64;

    /// Any function of three bits: bit `4a + 2b + c` of `TABLE` is the result.
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        gate_from_binary_gates::<Self, TABLE>(a, b, c)
    }

    /// Inverts the bits `flips` of the half of `lanes` that starts at lane `first`.
    #[inline(always)]
    fn flip_half(lanes: &mut Lanes, first: usize, flips: Self::Half) {
        Self::Half::read(&lanes.0[first..]).xor(flips).write(&mut lanes.0[first..]);
    }

    /// The bits of `ones` where `self` is set, and those of `zeros` elsewhere.
    #[inline(always)]
    fn select(self, ones: Self, zeros: Self) -> Self {
        Self::gate::<0xca>(self, ones, zeros)
    }

    #[inline(always)]
    fn not(self) -> Self {
        self.xor(Self::splat(u64::MAX))
    }

    #[inline(always)]
    fn rotate_left(self, bits: u32) -> Self {
        self.shl(bits % 64).or(self.shr(bits.wrapping_neg() % 64))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.lanes_intersecting(self) == 0
    }

    /// Element `index` of this vector, seen as an array of the narrower vectors `P`.
    #[inline(always)]
    fn part<P: Vector>(&self, index: usize) -> P {
        bytemuck::cast_slice(std::slice::from_ref(self))[index]
    }

    #[inline(always)]
    fn set_part<P: Vector>(&mut self, index: usize, part: P) {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))[index] = part;
    }

    #[inline(always)]
    fn load(lanes: Lanes) -> Self {
        bytemuck::cast(lanes)
    }

    /// Reads the first lanes of `words`, which need not be aligned.
    #[inline(always)]
    fn read(words: &[u64]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..Self::LANES]))
    }

    #[inline(always)]
    fn write(self, words: &mut [u64]) {
        words[..Self::LANES].copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&self)));
    }

    #[inline(always)]
    fn lanes(self) -> Lanes {
        bytemuck::cast(self)
    }
}

#[inline(always)]
fn gate_from_binary_gates<V: Vector, const TABLE: i32>(a: V, b: V, c: V) -> V {
    let (without_a, with_a) = (TABLE & 15, TABLE >> 4);
    binary_gate(without_a, b, c).xor(a.and(binary_gate(without_a ^ with_a, b, c)))
}

/// Any function of two bits: bit `2b + c` of `table` is the result. Every caller's table is a
/// constant, so the compiler keeps one arm of the `match`.
#[inline(always)]
fn binary_gate<V: Vector>(table: i32, b: V, c: V) -> V {
    let inverted = table & 1 == 1;
    let plain = match if inverted { table ^ 15 } else { table } {
        0b0000 => V::zeroed(),
        0b0010 => b.not().and(c),
        0b0100 => b.and(c.not()),
        0b0110 => b.xor(c),
        0b1000 => b.and(c),
        0b1010 => c,
        0b1100 => b,
        _ => b.or(c),
    };
    if inverted { plain.not() } else { plain }
}

/// `array::from_fn` for up to 16 values, but always unrolled, so that they stay in registers.
#[cfg(not(unoptimised))]
#[inline(always)]
pub fn each<T: Zeroable, const N: usize>(mut make: impl FnMut(usize) -> T) -> [T; N] {
    const { assert!(N <= 16) };
    let mut values = <[T; N]>::zeroed();
    seq_macro::seq!(INDEX in 0..16 {
        // A constant condition keeps the unused copies from being compiled at all.
        if const { INDEX < N } && let Some(value) = values.get_mut(INDEX) {
            *value = make(INDEX);
        }
    });
    values
}

/// An unoptimised build does not unroll. Each copy would keep its own variables, and a kernel would
/// need megabytes of stack.
#[cfg(unoptimised)]
pub fn each<T, const N: usize>(make: impl FnMut(usize) -> T) -> [T; N] {
    std::array::from_fn(make)
}

/// Calls `work` with the index of each `P` in a `V`. It is unrolled like [`each`].
#[inline(always)]
pub fn each_part<V: Vector, P: Vector>(mut work: impl FnMut(usize)) {
    // Eight copies of a kernel for plain words would take long to compile, and gain nothing.
    if const { P::LANES == 1 || cfg!(unoptimised) } {
        return (0..V::LANES / P::LANES).for_each(work);
    }
    seq_macro::seq!(PART in 0..4 {
        if const { PART < V::LANES / P::LANES } {
            work(PART);
        }
    });
}

/// Asks the processor to load `place` into the second-level cache. It does nothing except on
/// x86-64.
#[inline(always)]
pub fn prefetch<T>(place: &T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(place);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}

/// A kernel that is written once, and compiled for every instruction set.
pub trait VectorKernel {
    fn run<V: Vector>(self);
}

/// Runs `kernel` with the vectors of `simd`. The processor must have that instruction set.
#[inline(always)]
pub fn run(simd: Simd, kernel: impl VectorKernel) {
    match simd {
        #[cfg(target_arch = "x86_64")]
        Simd::Avx512 => x86::run_avx512(kernel),
        #[cfg(target_arch = "x86_64")]
        Simd::Avx2 => x86::run_avx2(kernel),
        #[cfg(target_arch = "aarch64")]
        Simd::Neon => neon::run(kernel),
        _ => portable::run(kernel),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: [u64; 8] = [1, 0, u64::MAX, 0xf0, 1 << 63, 0x1234_5678_9abc_def0, 0, 77];
    const B: [u64; 8] = [3, 9, 0xaaaa_5555, 0x0f, u64::MAX, 0x0fed_cba9_8765_4321, 5, 1 << 40];

    struct CompareWithWords;

    impl VectorKernel for CompareWithWords {
        #[inline(always)]
        fn run<V: Vector>(self) {
            let (a, b) = (V::load(Lanes(A)), V::load(Lanes(B)));
            assert_eq!(V::LANES, 8);
            for bits in [0, 1, 8, 63] {
                assert_eq!(a.shl(bits).lanes().0, A.map(|word| word << bits));
                assert_eq!(a.shr(bits).lanes().0, A.map(|word| word >> bits));
                assert_eq!(a.rotate_left(bits).lanes().0, A.map(|word| word.rotate_left(bits)));
            }
            assert_eq!(a.previous_lanes(b).lanes().0, [B, A].concat()[7..15]);
            assert_eq!(a.next_lanes(b).lanes().0, [A, B].concat()[1..9]);
            assert_eq!(a.lanes_intersecting(b), 0b0011_0101);
            assert_eq!(b.where_intersecting(a, b).lanes().0, [B[0], 0, B[2], 0, B[4], B[5], 0, 0]);
            assert_eq!(b.nonzero_bytes().to_le_bytes(), [1, 1, 0x0f, 1, 0xff, 0xff, 1, 0x20]);
            seq_macro::seq!(TABLE in 0..256 {
                assert_gate::<V, TABLE>();
            });
        }
    }

    /// On these three inputs a gate spells out its own table. Unoptimised and inlined, the 256 of
    /// them would overflow the stack.
    #[inline(never)]
    fn assert_gate<V: Vector, const TABLE: i32>() {
        let output = V::gate::<TABLE>(V::splat(0xf0), V::splat(0xcc), V::splat(0xaa));
        assert_eq!(output.lanes().0.map(|word| word & 0xff), [TABLE as u64; 8]);
    }

    #[test]
    fn every_instruction_set_agrees_with_plain_words() {
        Simd::available().for_each(|simd| run(simd, CompareWithWords));
    }
}
