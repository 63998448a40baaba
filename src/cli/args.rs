//! The flags that several subcommands share.

use std::ffi::OsStr;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use lifebench::{Count, Error, Loaded, MemoryLimit, Options, ReadOptions, Rule, Simd};

use crate::output;

pub const PATTERN_HELP: &str = "A pattern file, the folder of a soak, - for standard input, a \
                                built-in name such as acorn, an apgcode such as xq4_153, a \
                                random soup written soup:WxH[xD][,density=P][,seed=S], or the soup \
                                of a census written hashsoup:SEED[,symmetry=NAME]";

/// The flags that say how to read a pattern or a graph.
#[derive(Args)]
pub struct Reading {
    /// Use this rule and grid in place of the pattern's own
    ///
    /// For example, B36/S23 is HighLife on the unbounded plane, and B3/S23:T64,48 is Life on a
    /// torus of 64 by 48 cells.
    #[arg(long)]
    pub rule: Option<Rule>,

    /// Read the input in this format [default: detected from its contents]
    ///
    /// `lifebench list` shows the names of the formats.
    #[arg(long)]
    format: Option<String>,

    /// The most memory to use, such as 500M or 2G
    ///
    /// The default is three quarters of what the machine, its cgroups and ulimit allow. Work that
    /// needs more stops with exit status 3.
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,
}

impl Reading {
    pub fn memory(&self) -> MemoryLimit {
        self.memory.unwrap_or_default()
    }

    /// Parses `--format`. Clap cannot do that, because patterns and graphs have different formats.
    pub fn format<F: FromStr<Err = Error>>(&self) -> Result<Option<F>> {
        self.format.as_deref().map(str::parse).transpose().context("--format")
    }

    /// Loads a pattern, and warns the user of anything that the reader has guessed or dropped.
    pub fn load(&self, pattern: &OsStr) -> Result<Loaded> {
        let loaded = lifebench::load(pattern, &self.read_options()?)?;
        output::warn(&loaded.warnings);
        Ok(loaded)
    }

    pub fn read_options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.rule = self.rule.clone();
        options.format = self.format()?;
        options.memory = self.memory();
        Ok(options)
    }
}

/// The flags that choose the threads and the instruction set.
#[derive(Args)]
pub struct Processor {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,

    /// The instruction set: scalar, neon, avx2 or avx512 [default: the widest that this processor
    /// has]
    #[arg(long, value_name = "NAME")]
    pub simd: Option<Simd>,
}

impl Processor {
    /// The chosen instruction set. It fails if this processor lacks it.
    pub fn simd(&self) -> Result<Simd> {
        let simd = self.simd.unwrap_or_default();
        Ok(simd.require().map(|()| simd)?)
    }

    pub fn options(&self, memory: MemoryLimit) -> Result<Options> {
        Ok(Options::default().with_memory(memory).with_simd(self.simd()?))
    }

    /// Makes a rayon pool with `--threads` threads, and does `work` on one of them. Parallel calls
    /// are cheaper from inside the pool, because they need no hand-over to another thread.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        lifebench::thread_pool(self.threads.unwrap_or(0))?.install(work)
    }
}

pub fn parse_threads(text: &str) -> Result<usize, String> {
    const MAX_THREADS: usize = 1024;
    let threads = text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads));
    threads.ok_or_else(|| format!("it is not a number from 1 to {MAX_THREADS}"))
}

/// Parses a number of generations that must be at least 1.
pub fn parse_interval(text: &str) -> Result<Count, String> {
    let generations = text.parse::<Count>().map_err(|error| error.to_string())?;
    if generations == 0 { Err("it must be at least 1".to_owned()) } else { Ok(generations) }
}

/// Parses a time such as `500ms` or `8h`. A number without a unit is in seconds.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or("it is not a time such as 500ms, 30s or 5m")
}
