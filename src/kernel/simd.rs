//! The instruction sets, and which of them this processor has.

use std::fmt;
use std::str::FromStr;

use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;
use crate::common::text::joined;

/// An instruction set for the backends and graph kernels that use vectors. The default is the
/// widest that the processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Plain 64-bit words, on any processor.
    Scalar,
    /// 128-bit vectors on 64-bit Arm.
    Neon,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 512-bit vectors and three-input gates on x86-64. It needs the parts F and VL.
    Avx512,
}

impl Simd {
    /// Every instruction set, narrowest first.
    pub const ALL: &[Self] = &[Self::Scalar, Self::Neon, Self::Avx2, Self::Avx512];

    /// The instruction sets that this processor has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|simd| simd.is_available())
    }

    /// Whether this processor has the instruction set.
    #[inline]
    pub fn is_available(self) -> bool {
        match self {
            Self::Scalar => true,
            #[cfg(target_arch = "aarch64")]
            Self::Neon => std::arch::is_aarch64_feature_detected!("neon"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_available()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512vl")
            }
            _ => false,
        }
    }

    /// Returns an error if this processor lacks the instruction set. The error lists the sets that
    /// it has.
    pub fn require(self) -> Result<()> {
        if self.is_available() {
            return Ok(());
        }
        let others = joined(Self::available().map(Self::name), ", ");
        Err(Error::unsupported(format!("this processor does not have {self}; it has {others}")))
    }

    /// The number of 64-bit lanes in a register.
    pub(crate) fn lanes(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Neon => 2,
            Self::Avx2 => 4,
            Self::Avx512 => 8,
        }
    }

    /// The instruction set's name, such as `avx2`. Parsing the name gives the set back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let find = |text: &str| find_by_name(Self::ALL.iter().copied(), Self::name, text);
        // `AVX-512` is accepted too, but an error quotes what was typed.
        find(&text.replace('-', "")).or_else(|_| find(text))
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
