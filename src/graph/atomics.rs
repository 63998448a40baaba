//! Arrays that threads share.

use std::sync::atomic::{AtomicI64, AtomicU32};

use crate::common::error::Result;
use crate::common::memory::reserve;

/// Defines a function that does what `from_mut_slice` does, which is not stable yet.
macro_rules! as_atomics {
    ($name:ident, $plain:ty, $atomic:ty) => {
        #[allow(unsafe_code)]
        pub fn $name(values: &mut [$plain]) -> &[$atomic] {
            const { assert!(align_of::<$plain>() == align_of::<$atomic>()) };
            // SAFETY: the two types have the same size and alignment, and the borrow is exclusive.
            unsafe { &*(std::ptr::from_mut(values) as *const [$atomic]) }
        }
    };
}

as_atomics!(share_distances, i64, AtomicI64);
as_atomics!(share_levels, u32, AtomicU32);

/// Refills `atomics` with `len` copies of `value`. `refill` cannot, since atomics are not `Clone`.
pub fn refill_with<A: From<T>, T: Copy>(atomics: &mut Vec<A>, len: usize, value: T) -> Result<()> {
    atomics.clear();
    reserve(atomics, len)?;
    atomics.resize_with(len, || value.into());
    Ok(())
}
