//! Rayon pools whose threads are pinned to separate processors.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::common::error::{Error, Hint, Result};

/// Makes a rayon pool with `threads` threads, or with rayon's default number if `threads` is 0.
///
/// On Linux each thread is given its own share of the processors. Left alone, a scheduler may keep
/// two threads that wake each other on one processor for a tenth of a second, which is longer than
/// many runs.
///
/// ```
/// let pool = lifebench::thread_pool(3)?;
/// // A backend or kernel that is called in here has three threads.
/// pool.install(|| assert_eq!(rayon::current_num_threads(), 3));
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = unpinned_pool(threads)?;
    #[cfg(target_os = "linux")]
    pool.broadcast(|thread| affinity::pin(thread.index(), thread.num_threads()));
    Ok(pool)
}

/// Locks `mutex`, even if a thread has panicked while it held the lock.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a pool whose threads may run on any processor, as may the threads that they start.
pub(crate) fn unpinned_pool(threads: usize) -> Result<ThreadPool> {
    unpinned(|| ThreadPoolBuilder::new().num_threads(threads).build()).map_err(|error| {
        Error::limit(format!("cannot start the threads ({error})")).with_hint(Hint::FewerThreads)
    })
}

/// Calls `start`, which starts threads or processes. They inherit the affinity of the calling
/// thread, so a thread of a [`thread_pool`] is unpinned during the call.
pub(crate) fn unpinned<T>(start: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "linux")]
    let _pinned_again_at_the_end = affinity::Unpinned::new();
    start()
}

/// Errors in here are ignored, because a thread that is not pinned is only slower.
#[cfg(target_os = "linux")]
mod affinity {
    use std::cell::Cell;

    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    thread_local! {
        /// The processors that this thread had before it was pinned.
        static ORIGINAL: Cell<Option<CpuSet>> = const { Cell::new(None) };
    }

    /// Pins the calling thread to its share of the processors. It is number `index` in a pool of
    /// `threads` threads. Nothing is pinned if there are more threads than processors.
    pub fn pin(index: usize, threads: usize) {
        let Ok(original) = sched_getaffinity(None) else { return };
        let allowed = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&cpu| original.is_set(cpu)));
        if threads <= allowed.len() {
            let mut cpus = CpuSet::new();
            let share = index * allowed.len() / threads..(index + 1) * allowed.len() / threads;
            allowed[share].iter().for_each(|&cpu| cpus.set(cpu));
            ORIGINAL.set(Some(original));
            let _ = sched_setaffinity(None, &cpus);
        }
    }

    /// Undoes [`pin`] until it is dropped.
    pub struct Unpinned {
        share: CpuSet,
    }

    impl Unpinned {
        pub fn new() -> Option<Self> {
            let (original, share) = (ORIGINAL.get()?, sched_getaffinity(None).ok()?);
            sched_setaffinity(None, &original).ok().map(|()| Self { share })
        }
    }

    impl Drop for Unpinned {
        fn drop(&mut self) {
            let _ = sched_setaffinity(None, &self.share);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn processors() -> u32 {
        rustix::thread::sched_getaffinity(None).unwrap().count()
    }

    #[test]
    fn the_threads_of_a_pool_divide_the_processors() {
        let pool = thread_pool(processors().min(2) as usize).unwrap();
        assert_eq!(pool.broadcast(|_| processors()).iter().sum::<u32>(), processors());
    }

    #[test]
    fn a_pool_that_is_made_inside_another_has_all_the_processors() {
        let outer = thread_pool(processors().min(2) as usize).unwrap();
        let inner = outer.install(|| thread_pool(1).unwrap());
        assert_eq!(inner.install(processors), processors());
        assert_eq!(outer.broadcast(|_| processors()).iter().sum::<u32>(), processors());
    }
}
