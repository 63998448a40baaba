//! The memory limit that readers and backends check before they allocate.

mod allocate;
mod system;

use std::str::FromStr;
use std::sync::LazyLock;

use bytesize::ByteSize;

use crate::common::error::{Error, Hint, Result};
use crate::common::text::quoted;
pub(crate) use allocate::*;
pub(crate) use system::resident_bytes;

static LEFT_BY_ULIMIT: LazyLock<u64> = LazyLock::new(system::left_by_ulimit);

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
    /// A limit of so many bytes.
    pub const fn new(bytes: u64) -> Self {
        Self { total: bytes, taken: 0 }
    }

    /// The bytes that the work may use.
    pub const fn bytes(self) -> u64 {
        self.total.saturating_sub(self.taken)
    }

    /// What is left once `bytes` are held elsewhere.
    #[must_use]
    pub(crate) const fn less(self, bytes: u64) -> Self {
        Self { total: self.total, taken: self.taken.saturating_add(bytes) }
    }

    /// The limit on writing out cells that hold `bytes`. Work that has just reached the limit must
    /// still be saved, so this leaves at least an eighth of the limit, and at least 1 MiB.
    pub(crate) fn for_saving(self, bytes: u64) -> Self {
        let least = (self.total / 8).max(1 << 20);
        if self.less(bytes).bytes() >= least { self.less(bytes) } else { Self::new(least) }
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
        let cause = format!("{what} would need {needed} of memory and the limit is {limit}");
        Err(match self.total == *LEFT_BY_ULIMIT {
            true => Error::out_of_memory(format!("{cause}; raise it with ulimit")),
            false => Error::out_of_memory(cause).with_hint(Hint::RaiseMemoryLimit),
        })
    }
}

impl Default for MemoryLimit {
    fn default() -> Self {
        static AVAILABLE: LazyLock<u64> = LazyLock::new(system::available_bytes);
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
