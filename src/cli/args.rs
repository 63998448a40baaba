//! The flags that several subcommands share.

use std::ffi::OsStr;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use lifebench::{Count, Error, Loaded, MemoryLimit, Options, ReadOptions, Rule, Simd};

use crate::output;

pub const PATTERN_HELP: &str = "A file, a soak's folder, - for standard input, a built-in name, \
                                an apgcode, or soup:WxH[xD][,density=P][,seed=S]";

/// How to read a pattern.
#[derive(Args)]
pub struct Reading {
    /// Use this rule and grid in place of the pattern's own, such as B36/S23 or B2/S34H:T64,48
    #[arg(long)]
    pub rule: Option<Rule>,

    /// Read the input in this format, whatever it looks like; `lifebench list` names them
    #[arg(long)]
    format: Option<String>,

    /// The most memory to use, such as 2G [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,
}

impl Reading {
    pub fn memory(&self) -> MemoryLimit {
        self.memory.unwrap_or_default()
    }

    /// Parsed late, because patterns and graphs have formats of their own.
    pub fn format<F: FromStr<Err = Error>>(&self) -> Result<Option<F>> {
        self.format.as_deref().map(str::parse).transpose().context("--format")
    }

    /// Loads a pattern, and tells the user what was guessed or dropped.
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

/// How much of the processor to use.
#[derive(Args)]
pub struct Processor {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,

    /// The instruction set: scalar, neon, avx2 or avx512 [default: the widest there is]
    #[arg(long, value_name = "NAME")]
    pub simd: Option<Simd>,
}

impl Processor {
    pub fn simd(&self) -> Result<Simd> {
        let simd = self.simd.unwrap_or_default();
        Ok(simd.require().map(|()| simd)?)
    }

    pub fn options(&self, memory: MemoryLimit) -> Result<Options> {
        Ok(Options::default().with_memory(memory).with_simd(self.simd()?))
    }

    /// Does `work` on a thread of the pool, which saves a hand-over at every fork.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        lifebench::thread_pool(self.threads.unwrap_or(0))?.install(work)
    }
}

pub fn parse_threads(text: &str) -> Result<usize, String> {
    const MOST: usize = 1024;
    let threads = text.parse().ok().filter(|threads| (1..=MOST).contains(threads));
    threads.ok_or_else(|| format!("it is not a number from 1 to {MOST}"))
}

pub fn parse_interval(text: &str) -> Result<Count, String> {
    let generations = text.parse::<Count>().map_err(|error| error.to_string())?;
    if generations == 0 { Err("it must be at least 1".to_owned()) } else { Ok(generations) }
}

/// A bare number is seconds.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or("it is not a time such as 500ms, 30s or 5m")
}
