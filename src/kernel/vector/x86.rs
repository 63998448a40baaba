//! AVX2, and AVX-512 with its F and VL parts.
//!
//! The vector types are private, so the only code that can name one is a kernel started by
//! `run_avx2` or `run_avx512`, after they have checked the processor. That is why the intrinsics
//! in their methods are safe to call.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::portable::Pair;
use super::{Lanes, Simd, Vector, VectorKernel, gate_from_binary_gates};

#[inline(always)]
pub fn run_avx2(kernel: impl VectorKernel) {
    #[target_feature(enable = "avx2,popcnt")]
    fn enabled(kernel: impl VectorKernel) {
        align_stack();
        kernel.run::<Pair<Avx2>>();
    }
    assert!(Simd::Avx2.is_available());
    // SAFETY: the processor has the features.
    unsafe { enabled(kernel) }
}

#[inline(always)]
pub fn run_avx512(kernel: impl VectorKernel) {
    #[target_feature(enable = "avx512f,avx512vl,popcnt")]
    fn enabled(kernel: impl VectorKernel) {
        align_stack();
        kernel.run::<Avx512>();
    }
    assert!(Simd::Avx512.is_available());
    // SAFETY: the processor has the features.
    unsafe { enabled(kernel) }
}

/// Forces the caller's stack frame onto a cache line. Without an aligned variable, a function
/// spills its vectors across two cache lines, at twice the cost.
#[inline(always)]
fn align_stack() {
    std::hint::black_box(&mut Lanes::default());
}

#[inline(always)]
pub fn prefetch<T>(place: &T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program sees.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(place).cast()) }
}

macro_rules! checked {
    ($intrinsics:expr) => {
        // SAFETY: see the top of this file.
        unsafe { $intrinsics }
    };
}

/// A register of 256 bits. If `IS_AVX512`, it has that set's ternary gates.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2<const IS_AVX512: bool = false>(__m256i);

impl<const IS_AVX512: bool> Avx2<IS_AVX512> {
    /// The high half of `self`, then the low half of `after`.
    #[inline(always)]
    fn straddling(self, after: Self) -> __m256i {
        checked!(_mm256_permute2x128_si256::<0x21>(self.0, after.0))
    }
}

impl<const IS_AVX512: bool> Vector for Avx2<IS_AVX512> {
    const HAS_TERNARY_GATES: bool = IS_AVX512;
    const HAS_MANY_REGISTERS: bool = IS_AVX512;

    type Part = Self;
    type Half = Self;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(_mm256_set1_epi64x(word as i64)))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(checked!(_mm256_and_si256(self.0, other.0)))
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(checked!(_mm256_or_si256(self.0, other.0)))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(checked!(_mm256_xor_si256(self.0, other.0)))
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(checked!(_mm256_sllv_epi64(self.0, Self::splat(bits.into()).0)))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(checked!(_mm256_srlv_epi64(self.0, Self::splat(bits.into()).0)))
    }
    #[inline(always)]
    fn previous_lanes(self, before: Self) -> Self {
        Self(checked!(_mm256_alignr_epi8::<8>(self.0, before.straddling(self))))
    }
    #[inline(always)]
    fn next_lanes(self, after: Self) -> Self {
        Self(checked!(_mm256_alignr_epi8::<8>(self.straddling(after), self.0)))
    }
    #[inline(always)]
    fn lanes_intersecting(self, mask: Self) -> u32 {
        let empty = checked!(_mm256_cmpeq_epi64(self.and(mask).0, Self::zeroed().0));
        checked!(_mm256_movemask_pd(_mm256_castsi256_pd(empty))) as u32 ^ 0b1111
    }
    #[inline(always)]
    fn where_intersecting(self, a: Self, b: Self) -> Self {
        let empty = checked!(_mm256_cmpeq_epi64(a.and(b).0, Self::zeroed().0));
        Self(checked!(_mm256_andnot_si256(empty, self.0)))
    }
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        let empty = checked!(_mm256_cmpeq_epi8(self.0, Self::zeroed().0));
        (!checked!(_mm256_movemask_epi8(empty)) as u32).into()
    }
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        match IS_AVX512 {
            true => Self(checked!(_mm256_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0))),
            false => gate_from_binary_gates::<Self, TABLE>(a, b, c),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx512(__m512i);

impl Vector for Avx512 {
    const HAS_TERNARY_GATES: bool = true;
    const HAS_MANY_REGISTERS: bool = true;

    type Part = Self;
    type Half = Avx2<true>;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(_mm512_set1_epi64(word as i64)))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(checked!(_mm512_and_si512(self.0, other.0)))
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(checked!(_mm512_or_si512(self.0, other.0)))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(checked!(_mm512_xor_si512(self.0, other.0)))
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(checked!(_mm512_sllv_epi64(self.0, Self::splat(bits.into()).0)))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(checked!(_mm512_srlv_epi64(self.0, Self::splat(bits.into()).0)))
    }
    #[inline(always)]
    fn previous_lanes(self, before: Self) -> Self {
        Self(checked!(_mm512_alignr_epi64::<7>(self.0, before.0)))
    }
    #[inline(always)]
    fn next_lanes(self, after: Self) -> Self {
        Self(checked!(_mm512_alignr_epi64::<1>(after.0, self.0)))
    }
    #[inline(always)]
    fn lanes_intersecting(self, mask: Self) -> u32 {
        checked!(_mm512_test_epi64_mask(self.0, mask.0)).into()
    }
    #[inline(always)]
    fn where_intersecting(self, a: Self, b: Self) -> Self {
        Self(checked!(_mm512_maskz_mov_epi64(_mm512_test_epi64_mask(a.0, b.0), self.0)))
    }
    /// AVX-512F has no operations on bytes, but it includes AVX2.
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        bytemuck::cast::<_, Pair<Avx2>>(self).nonzero_bytes()
    }
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self(checked!(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0)))
    }
    /// A load of 512 bits would have to wait for a narrower store to reach the cache.
    #[inline(always)]
    fn flip_half(lanes: &mut Lanes, first: usize, flips: Self::Half) {
        let flips =
            checked!(_mm512_maskz_expand_epi64(0xf << first, _mm512_zextsi256_si512(flips.0)));
        *lanes = Self::load(*lanes).xor(Self(flips)).lanes();
    }
}
