//! What a time was measured on.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::Simd;
use crate::common::text::printable;
use crate::common::threads::unpinned;

/// The machine and the build that a report comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name for itself.
    pub cpu: String,
    /// How many threads this process can run at once.
    pub cores: usize,
    /// The names of the instruction sets that it has, narrowest first.
    pub simd: Vec<String>,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// Such as `linux`.
    pub os: String,
    /// Such as `x86_64`.
    pub arch: String,
    /// The version of this crate.
    pub version: String,
    /// What `rustc --version` said when it was built.
    pub compiler: String,
    /// Whether it was built without debug assertions, as a release is.
    #[serde(default = "super::stored::yes")]
    pub optimised: bool,
}

impl Machine {
    pub(super) fn detect() -> Self {
        static THIS: LazyLock<Machine> = LazyLock::new(Machine::ask_the_system);
        THIS.clone()
    }

    /// Whether times from the two machines can be compared. The version and the compiler may
    /// differ, because a comparison is often meant to test them.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let key =
            |it: &Self| (it.cpu.clone(), it.cores, it.simd.clone(), it.os.clone(), it.arch.clone());
        key(self) == key(other) && self.optimised == other.optimised
    }

    fn ask_the_system() -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
        Self {
            cpu: brand.filter(|brand| !brand.is_empty()).unwrap_or("unknown").to_owned(),
            cores: unpinned(std::thread::available_parallelism).map_or(1, usize::from),
            simd: Simd::available().map(|simd| simd.name().to_owned()).collect(),
            memory_bytes: system.total_memory(),
            os: std::env::consts::OS.to_owned(),
            arch: std::env::consts::ARCH.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            compiler: env!("LIFEBENCH_COMPILER").to_owned(),
            optimised: !cfg!(debug_assertions),
        }
    }
}

/// Such as `AMD EPYC, 2 cores, avx512, linux`.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cpu, cores, simd, os, .. } = self;
        let (widest, plural) =
            (simd.last().map_or("scalar", String::as_str), if *cores == 1 { "" } else { "s" });
        let build = if self.optimised { "" } else { ", a debug build" };
        f.write_str(&printable(&format!("{cpu}, {cores} core{plural}, {widest}, {os}{build}")))
    }
}
