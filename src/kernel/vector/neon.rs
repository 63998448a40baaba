//! NEON on 64-bit Arm.
//!
//! The vector type is private, so the only code that can name it is a kernel started by `run`,
//! after it has checked the processor. That is why the intrinsics in its methods are safe to call.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use bytemuck::{Pod, Zeroable};

use super::portable::Pair;
use super::{Vector, VectorKernel};

#[inline(never)]
pub fn run(kernel: impl VectorKernel) {
    assert!(std::arch::is_aarch64_feature_detected!("neon"));
    kernel.run::<Pair<Pair<Neon>>>();
}

macro_rules! checked {
    ($intrinsics:expr) => {
        // SAFETY: see the top of this file.
        unsafe { $intrinsics }
    };
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neon(uint64x2_t);

impl Vector for Neon {
    const HAS_MANY_REGISTERS: bool = true;

    type Part = Self;
    type Half = Self;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(vdupq_n_u64(word)))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(checked!(vandq_u64(self.0, other.0)))
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(checked!(vorrq_u64(self.0, other.0)))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(checked!(veorq_u64(self.0, other.0)))
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(checked!(vshlq_u64(self.0, vdupq_n_s64(bits.into()))))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(checked!(vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits)))))
    }
    #[inline(always)]
    fn previous_lanes(self, before: Self) -> Self {
        Self(checked!(vextq_u64::<1>(before.0, self.0)))
    }
    #[inline(always)]
    fn next_lanes(self, after: Self) -> Self {
        Self(checked!(vextq_u64::<1>(self.0, after.0)))
    }
    #[inline(always)]
    fn lanes_intersecting(self, mask: Self) -> u32 {
        let lane_bits = bytemuck::cast([1_u64, 2]);
        checked!(vaddvq_u64(vandq_u64(vtstq_u64(self.0, mask.0), lane_bits))) as u32
    }
    #[inline(always)]
    fn where_intersecting(self, a: Self, b: Self) -> Self {
        self.and(Self(checked!(vtstq_u64(a.0, b.0))))
    }
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        bytemuck::cast::<_, Pair<u64>>(self).nonzero_bytes()
    }
}
