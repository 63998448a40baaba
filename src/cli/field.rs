//! The flags that say who takes part in a check or a benchmark.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use lifebench::{Backend, Engine};

use crate::args::parse_time;

/// Which backends take part in a comparison.
#[derive(Args)]
pub struct Field {
    /// The backends to compare, or with --graph the kernels [default: all]
    #[arg(long = "backends", visible_alias = "kernels", aliases = ["backend", "kernel"])]
    #[arg(value_name = "A,B", value_delimiter = ',')]
    pub names: Vec<String>,

    /// Cut off a backend that takes longer over one run, such as 30s or 5m
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_time)]
    pub time_limit: Duration,
}

impl Field {
    pub fn engines(&self) -> Result<Vec<Engine>> {
        let engine =
            |name: &String| name.parse::<Backend>().map(Engine::from).context("--backends");
        if self.names.is_empty() {
            Ok(Engine::all())
        } else {
            self.names.iter().map(engine).collect()
        }
    }
}
