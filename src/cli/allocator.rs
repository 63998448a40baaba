//! Exiting with status 3, instead of aborting, when the system refuses an allocation.
//!
//! The library counts its large allocations against the memory limit, and stops cleanly before one
//! fails. This module covers what that count misses, such as the stacks of a thousand threads under
//! `ulimit -v`.
//!
//! Stable Rust has no hook for a failed allocation, and simply calls `abort`. So the global
//! allocator records that an allocation has failed, and a handler for SIGABRT turns an abort after
//! such a failure into an exit.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use anyhow::Result;
use signal_hook::consts::SIGABRT;
use signal_hook::low_level;

use crate::exit::Exit;

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

#[global_allocator]
static ALLOCATOR: RecordingAllocator = RecordingAllocator;

struct RecordingAllocator;

fn record_failure(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        HAS_FAILED.store(true, SeqCst);
    }
    memory
}

// SAFETY: each method passes its arguments to the system's allocator, and returns what that does.
unsafe impl GlobalAlloc for RecordingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        record_failure(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        record_failure(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        record_failure(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Installs the handler for SIGABRT. Call this before any thread is started.
pub fn install() -> Result<()> {
    // glibc gives each thread an arena of 64 MiB of address space, which `ulimit -v` counts whether
    // or not it is used. Under that limit, the threads share one.
    #[cfg(target_env = "gnu")]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: it only sets a parameter of the allocator, under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    // A new thread maps its signal stack without the allocator, and the standard library panics if
    // that is refused. Reporting the panic needs memory and can hang, so it counts as a refusal.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::io::Error::last_os_error().kind() == std::io::ErrorKind::OutOfMemory {
            HAS_FAILED.store(true, SeqCst);
            std::process::abort();
        }
        report_panic(panic);
    }));
    let exit_if_out_of_memory = || {
        const MESSAGE: &[u8] = b"error: the system has no more memory to give; raise ulimit, or \
                                 lower --memory or --threads\n";
        if HAS_FAILED.load(SeqCst) {
            // SAFETY: the pointer and the length are those of one slice.
            unsafe { libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len()) };
            low_level::exit(Exit::Limit as i32);
        }
    };
    // SAFETY: the handler only reads an atomic, writes and exits, which a handler may all do.
    unsafe { low_level::register(SIGABRT, exit_if_out_of_memory) }?;
    Ok(())
}
