//! Allocation that fails with an error, and hints to the allocator.
//!
//! The two hints are system calls that no crate wraps safely, which is why `unsafe` is allowed here.

use bytemuck::Zeroable;

use crate::common::error::{Error, Hint, Result};

/// A vector of zeros, or a limit error where `vec!` would abort the process.
pub(crate) fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| refused_by_system())
}

/// Asks for 2 MiB pages, which spare a large table most of its page faults and address look-ups.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables, clippy::ptr_arg))]
pub(crate) fn prefer_huge_pages<T>(values: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    if values.capacity() * size_of::<T>() >= 2 << 20 {
        use rustix::mm::{Advice, madvise};
        // Whole pages: advice on a part would split the mapping, and it could then not grow in place.
        let skew = values.as_ptr().addr() % rustix::param::page_size();
        let start = values.as_mut_ptr().cast::<u8>().wrapping_sub(skew);
        let len = skew + values.capacity() * size_of::<T>();
        // SAFETY: each page holds part of the vector, so it is mapped. This advice never changes
        // what a page holds, so it is harmless to the vector's neighbours too.
        let _ = unsafe { madvise(start.cast(), len, Advice::LinuxHugepage) };
    }
}

/// Makes room for `len` elements in all, or gives a limit error where `Vec` would abort the process.
pub(crate) fn reserve<T>(vector: &mut Vec<T>, len: usize) -> Result<()> {
    if len > vector.capacity() {
        vector.try_reserve_exact(len - vector.len()).map_err(|_| refused_by_system())?;
        prefer_huge_pages(vector);
    }
    Ok(())
}

/// `Vec::resize`, by way of [`reserve`].
pub(crate) fn resize<T: Clone>(vector: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    reserve(vector, len)?;
    vector.resize(len, value);
    Ok(())
}

/// Like [`resize`], but it replaces the old elements too.
pub(crate) fn refill<T: Clone>(vector: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    vector.clear();
    resize(vector, len, value)
}

/// glibc keeps freed blocks of up to 32 MiB, where they would count against the limit unseen.
pub(crate) fn return_freed_memory(bytes_freed: u64) {
    if bytes_freed >= 1 << 20 {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[allow(unsafe_code)]
        // SAFETY: it touches only memory that is free, under the allocator's own locks.
        unsafe {
            libc::malloc_trim(0);
        }
    }
}

pub(crate) fn refused_by_system() -> Error {
    Error::out_of_memory("the system has no more memory to give").with_hint(Hint::LowerMemoryLimit)
}
