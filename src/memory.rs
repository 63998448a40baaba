//! The memory limit that readers and backends check before they allocate.

use std::str::FromStr;
use std::sync::LazyLock;

use bytemuck::Zeroable;
use bytesize::ByteSize;

use crate::error::{Error, Result, quoted};

/// How much memory a piece of work may use.
///
/// The default is three quarters of what the machine, its cgroup and the process's address-space
/// limit allow. It parses from text such as `2G`, `100MB` or `512MiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryLimit {
    total: u64,
    taken: u64,
}

impl MemoryLimit {
    /// A limit of so many bytes.
    pub const fn new(bytes: u64) -> Self {
        Self { total: bytes, taken: 0 }
    }

    /// The bytes that are still free.
    pub const fn bytes(self) -> u64 {
        self.total.saturating_sub(self.taken)
    }

    /// What is left once `bytes` are held elsewhere.
    #[must_use]
    pub const fn less(self, bytes: u64) -> Self {
        Self { total: self.total, taken: self.taken.saturating_add(bytes) }
    }

    /// Fails with a limit error that names `what` unless `bytes` fit.
    pub fn check(self, bytes: u128, what: &str) -> Result<()> {
        if bytes <= u128::from(self.bytes()) {
            return Ok(());
        }
        let spell = |bytes| ByteSize(bytes).display().si().to_string();
        let limit = spell(self.total);
        let needed = match u64::try_from(bytes.saturating_add(self.taken.into())).map(spell) {
            Ok(needed) if needed == limit => format!("over {limit}"),
            Ok(needed) => needed,
            Err(_) => "over 18 EB".to_owned(),
        };
        Err(Error::out_of_memory(format!(
            "{what} would need {needed} of memory and the limit is {limit}; raise it with --memory"
        )))
    }
}

impl Default for MemoryLimit {
    fn default() -> Self {
        static AVAILABLE: LazyLock<u64> = LazyLock::new(available_bytes);
        Self::new(*AVAILABLE / 4 * 3)
    }
}

impl FromStr for MemoryLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse::<ByteSize>() {
            Ok(ByteSize(bytes)) if bytes > 0 => Ok(Self::new(bytes)),
            _ => Err(Error::invalid(format!("{} is not a size such as 500M or 2G", quoted(text)))),
        }
    }
}

fn available_bytes() -> u64 {
    const WHEN_UNKNOWN: u64 = 4 << 30;
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // `cgroup_limits` panics on a system that reports no memory.
    let physical = match system.total_memory() {
        0 => WHEN_UNKNOWN,
        total => system.cgroup_limits().map_or(total, |cgroup| cgroup.total_memory),
    };
    physical.min(address_space())
}

#[cfg(unix)]
fn address_space() -> u64 {
    rlimit::Resource::AS.get_soft().unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    u64::MAX
}

/// The memory that this process occupies now, or 0 if the system does not say.
pub(crate) fn resident_bytes() -> u64 {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let Ok(own) = sysinfo::get_current_pid() else { return 0 };
    let mut system = sysinfo::System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    system.process(own).map_or(0, sysinfo::Process::memory)
}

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
        // SAFETY: the pages are mapped, and this advice never changes what they hold.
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
    Error::out_of_memory(
        "the system has no more memory to give; try a smaller input or a lower --memory",
    )
}
