//! The flags that choose the engines of a check or a benchmark.

use std::num::NonZeroU64;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use lifebench::check::{DEFAULT_TIME_LIMIT, External, ExternalFormat};
use lifebench::{Backend, Engine};

use crate::args::parse_time;
use crate::destination::Destination;

#[derive(Args)]
pub struct EngineArgs {
    /// The backends to compare, or with --graph the kernels [default: all]
    #[arg(long = "backends", visible_alias = "kernels", aliases = ["backend", "kernel"])]
    #[arg(value_name = "A,B", value_delimiter = ',')]
    pub names: Vec<String>,

    /// Also run this program, such as './life {input} {gens} {output}'; it can be repeated
    ///
    /// lifebench writes the pattern to the file {input}. The program must step it {gens} times and
    /// write the result to {output}. The line may also use {width}, {height} and {threads}. If the
    /// program prints seconds=S, a benchmark takes that as its time.
    #[arg(long = "engine", value_name = "CMD", conflicts_with = "graph")]
    programs: Vec<External>,

    /// The file format that each --engine reads and writes: rle, pbm or mc [default: rle]
    #[arg(long, value_name = "FORMAT", requires = "programs")]
    engine_format: Option<ExternalFormat>,

    /// Ask each --engine only for multiples of K generations
    #[arg(long, value_name = "K", requires = "programs")]
    gens_multiple: Option<NonZeroU64>,

    /// Cut off an engine that takes longer than this for one run, such as 30s or 5m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,
}

impl EngineArgs {
    pub fn engines(&self) -> Result<Vec<Engine>> {
        let engine =
            |name: &String| name.parse::<Backend>().map(Engine::from).context("--backends");
        if self.names.is_empty() {
            Ok(Engine::all())
        } else {
            self.names.iter().map(engine).collect()
        }
    }

    pub fn programs(&self) -> Vec<External> {
        let (format, multiple) =
            (self.engine_format.unwrap_or_default(), self.gens_multiple.unwrap_or(NonZeroU64::MIN));
        self.programs
            .iter()
            .map(|it| it.clone().with_format(format).with_gens_multiple(multiple))
            .collect()
    }

    /// Refuses an output that would replace one of the programs, or a script that one of them runs.
    pub fn protect_programs_from(&self, out: &Destination) -> Result<()> {
        out.refuse_inputs("a file of --engine,", self.programs.iter().flat_map(External::words))
    }

    /// `usual` generations, rounded up to a number that the programs can take.
    pub fn usual_generations(&self, usual: u64) -> u64 {
        self.gens_multiple.map_or(usual, |multiple| usual.next_multiple_of(multiple.get()))
    }

    pub fn time_limit(&self) -> Duration {
        self.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)
    }
}
