//! The memory limit that readers and backends check before they allocate, allocation that fails
//! with an error, and what the operating system says about memory.

use std::fs;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use bytemuck::Zeroable;
use bytesize::ByteSize;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::error::{Error, Hint, Result};
use super::text::quoted;

/// The bytes that `ulimit` lets the process allocate, measured when first needed.
static LEFT_BY_ULIMIT: LazyLock<u64> = LazyLock::new(left_by_ulimit);

/// How much memory a piece of work may use.
///
/// The default is three quarters of what the machine, the process's cgroups and its resource limits
/// allow. It parses from text such as `2G`, `100MB` or `512MiB`. A size that `ulimit` would not
/// let the process reach is lowered, so that work ends with an error before an allocation fails.
///
/// ```
/// use lifebench::{ErrorKind, MemoryLimit};
///
/// let limit: MemoryLimit = "2G".parse()?;
/// assert_eq!(limit.bytes(), 2_000_000_000);
/// assert_eq!(limit.check(1 << 40, "the grid").unwrap_err().kind(), ErrorKind::Limit);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryLimit {
    total: u64,
    taken: u64,
}

impl MemoryLimit {
    /// A limit of `bytes` bytes.
    pub const fn new(bytes: u64) -> Self {
        Self { total: bytes, taken: 0 }
    }

    /// The bytes that the work may use.
    pub const fn bytes(self) -> u64 {
        self.total.saturating_sub(self.taken)
    }

    /// The limit that remains when `bytes` of it are in use elsewhere.
    #[must_use]
    pub(crate) const fn less(self, bytes: u64) -> Self {
        Self { total: self.total, taken: self.taken.saturating_add(bytes) }
    }

    /// The limit for saving cells that already occupy `bytes`. Work that has just reached the limit
    /// must still be saved, so the result is at least an eighth of the limit, and at least 1 MiB.
    pub(crate) fn for_saving(self, bytes: u64) -> Self {
        let least = (self.total / 8).max(1 << 20);
        if self.less(bytes).bytes() >= least { self.less(bytes) } else { Self::new(least) }
    }

    /// Fails with a limit error unless `bytes` fit. `what` says in the message what needs them,
    /// such as "the grid".
    pub fn check(self, bytes: u128, what: &str) -> Result<()> {
        if bytes <= u128::from(self.bytes()) {
            return Ok(());
        }
        let format = |bytes| ByteSize(bytes).display().si().to_string();
        let limit = format(self.total);
        let needed = match u64::try_from(bytes.saturating_add(self.taken.into())).map(format) {
            Ok(needed) if needed == limit => format!("over {limit}"),
            Ok(needed) => needed,
            Err(_) => "over 18 EB".to_owned(),
        };
        let cause = format!("{what} would need {needed} of memory and the limit is {limit}");
        Err(match self.total == *LEFT_BY_ULIMIT {
            true => Error::out_of_memory(format!("{cause}; raise it with ulimit")),
            false => Error::out_of_memory(cause).with_hint(Hint::RaiseMemoryLimit),
        })
    }
}

impl Default for MemoryLimit {
    fn default() -> Self {
        static AVAILABLE: LazyLock<u64> = LazyLock::new(available_bytes);
        Self::new((*AVAILABLE / 4 * 3).min(*LEFT_BY_ULIMIT))
    }
}

impl FromStr for MemoryLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse::<ByteSize>() {
            Ok(ByteSize(bytes)) if bytes > 0 => Ok(Self::new(bytes.min(*LEFT_BY_ULIMIT))),
            _ => Err(Error::invalid(format!("{} is not a size such as 500M or 2G", quoted(text)))),
        }
    }
}

/// A vector of zeros, or a limit error where `vec!` would abort the process.
pub(crate) fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| refused_by_system())
}

/// Asks Linux for 2 MiB pages, which save a large table most of its page faults and TLB misses. No
/// crate wraps this system call safely, so it needs `unsafe`.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables, clippy::ptr_arg))]
pub(crate) fn prefer_huge_pages<T>(values: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    if values.capacity() * size_of::<T>() >= 2 << 20 {
        use rustix::mm::{Advice, madvise};
        // The advice covers whole pages. Advice on a part of the mapping would split it, and the
        // vector could then not grow in place.
        let skew = values.as_ptr().addr() % rustix::param::page_size();
        let start = values.as_mut_ptr().cast::<u8>().wrapping_sub(skew);
        let len = skew + values.capacity() * size_of::<T>();
        // SAFETY: each page holds part of the vector, so it is mapped. This advice never changes
        // what a page holds, so it is harmless to the vector's neighbours too.
        let _ = unsafe { madvise(start.cast(), len, Advice::LinuxHugepage) };
    }
}

/// Makes room for `len` elements in all, or gives a limit error where `Vec` would abort the
/// process.
pub(crate) fn reserve<T>(vector: &mut Vec<T>, len: usize) -> Result<()> {
    if len > vector.capacity() {
        vector.try_reserve_exact(len - vector.len()).map_err(|_| refused_by_system())?;
        prefer_huge_pages(vector);
    }
    Ok(())
}

/// Like `Vec::resize`, but it returns a limit error if the allocation fails.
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

/// Returns freed memory to the system if `bytes_freed` is 1 MiB or more. Otherwise glibc keeps
/// freed blocks of up to 32 MiB, and the process would use more than the limit accounts for.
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

/// The error for an allocation that failed although it was within the limit.
pub(crate) fn refused_by_system() -> Error {
    Error::out_of_memory("the system has no more memory to give").with_hint(Hint::LowerMemoryLimit)
}

/// The least of the machine's memory, the limits of our cgroups and the process's own limits.
fn available_bytes() -> u64 {
    const WHEN_UNKNOWN: u64 = 4 << 30;
    let mut system = System::new();
    system.refresh_memory();
    let physical = Some(system.total_memory()).filter(|&bytes| bytes > 0).unwrap_or(WHEN_UNKNOWN);
    // Only Linux has this file.
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [cgroup_limit(&groups, Path::new("/sys/fs/cgroup")), process_limit()];
    limits.into_iter().flatten().fold(physical, u64::min)
}

/// The lowest limit on the `groups` that a process is in, and on their ancestors.
///
/// `groups` is the text of `/proc/self/cgroup`. The `sysinfo` crate reads only the root group,
/// which has a container's limit but not one that Slurm or systemd sets.
fn cgroup_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let read =
            |group| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

/// How much more the process can allocate under `ulimit`, or `u64::MAX` if that sets no limit.
///
/// The program's code and the stacks of its threads count against the limit too. A sixteenth is
/// kept back for buffers, which [`MemoryLimit`] does not track.
fn left_by_ulimit() -> u64 {
    let Some(limit) = process_limit() else { return u64::MAX };
    (limit - limit / 16).saturating_sub(of_this_process(Process::virtual_memory).min(limit / 2))
}

/// The lower of the limits that `ulimit -v` and `ulimit -d` set, in bytes.
#[cfg(unix)]
fn process_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    // On other systems the data limit does not cover mapped memory, which large allocations use.
    let data = cfg!(target_os = "linux").then_some(Resource::Data);
    [Resource::As].into_iter().chain(data).filter_map(|it| getrlimit(it).current).min()
}

#[cfg(not(unix))]
fn process_limit() -> Option<u64> {
    None
}

/// The memory that this process occupies now, or 0 if the system does not say.
pub(crate) fn resident_bytes() -> u64 {
    of_this_process(Process::memory)
}

fn of_this_process(measure: fn(&Process) -> u64) -> u64 {
    let Ok(own) = sysinfo::get_current_pid() else { return 0 };
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    system.process(own).map_or(0, measure)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::its_own("0::/job/small", Some(100))]
    #[case::an_ancestors("0::/job/step", Some(500))]
    #[case::none("0::/", None)]
    #[case::version_1("5:cpu:/job/small\n4:memory:/job\n0::/", Some(700))]
    #[case::a_container_that_sees_its_group_as_the_root("4:memory:/docker/1f", Some(900))]
    #[case::not_linux("", None)]
    fn the_lowest_cgroup_limit_is_found(#[case] groups: &str, #[case] limit: Option<u64>) {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("job/memory.max", "500\n"),
            ("job/small/memory.max", "100\n"),
            ("job/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "900\n"),
            ("memory/job/memory.limit_in_bytes", "700\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_limit(groups, mount.path()), limit);
    }
}
