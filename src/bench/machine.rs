//! What a time was measured on.

use serde::Serialize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::Simd;

/// The machine and the build that a report comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
}

impl Machine {
    /// The machine that this is running on.
    pub fn detect() -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
        Self {
            cpu: brand.filter(|brand| !brand.is_empty()).unwrap_or("unknown").to_owned(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            simd: Simd::available().map(|simd| simd.name().to_owned()).collect(),
            memory_bytes: system.total_memory(),
            os: std::env::consts::OS.to_owned(),
            arch: std::env::consts::ARCH.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}
