//! Thread pools whose threads really run side by side.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// A rayon pool of so many threads, or of rayon's default number if `threads` is 0.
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
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        Error::limit(format!("cannot start the threads ({error}); ask for fewer with --threads"))
    })?;
    #[cfg(target_os = "linux")]
    pool.broadcast(|thread| keep_to_share(thread.index(), thread.num_threads()));
    Ok(pool)
}

#[cfg(target_os = "linux")]
fn keep_to_share(index: usize, threads: usize) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    let Ok(mut cpus) = sched_getaffinity(None) else { return };
    let allowed: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&cpu| cpus.is_set(cpu)).collect();
    if threads <= allowed.len() {
        cpus.clear();
        let share = index * allowed.len() / threads..(index + 1) * allowed.len() / threads;
        allowed[share].iter().for_each(|&cpu| cpus.set(cpu));
        // A refusal costs only speed.
        let _ = sched_setaffinity(None, &cpus);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::thread::sched_getaffinity;

    #[test]
    fn the_threads_of_a_pool_divide_the_processors() {
        let processors = sched_getaffinity(None).unwrap().count();
        let pool = super::thread_pool(processors.min(2) as usize).unwrap();
        let shares = pool.broadcast(|_| sched_getaffinity(None).unwrap().count());
        assert_eq!(shares.iter().sum::<u32>(), processors);
    }
}
