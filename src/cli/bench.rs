//! `lifebench bench`: verify and time the backends on one pattern, and rank them.

use std::ffi::OsString;

use anyhow::Result;
use clap::value_parser;
use lifebench::bench::{Benchmark, Report};
use lifebench::{Count, Simd};

use crate::args::{Field, PATTERN_HELP, Reading, parse_threads};
use crate::exit::Exit;
use crate::output;
use crate::watch::Watch;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, help = PATTERN_HELP)]
    pattern: OsString,

    /// How many generations each run takes, such as 1000, 1_000, 1e6 or 2^40
    #[arg(long, value_name = "N", default_value = "1000", allow_negative_numbers = true)]
    gens: Count,

    #[command(flatten)]
    field: Field,

    /// How many timed runs each backend gets [default: 3 to 15, the more the faster it is]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,

    #[command(flatten)]
    reading: Reading,

    /// The thread counts for backends that use threads [default: 1, and one for each core]
    #[arg(long, value_name = "N,M", value_delimiter = ',', value_parser = parse_threads)]
    threads: Vec<usize>,

    /// The instruction sets for backends that have a choice [default: the widest there is]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    simd: Vec<Simd>,

    /// Print the results, with every sample, as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    let universe = args.reading.load(&args.pattern)?.universe;
    let report = watch.stepping(&args.gens, |label| {
        let name = args.pattern.to_string_lossy();
        let mut benchmark = Benchmark::new(name, universe, args.gens.clone())
            .engines(args.field.engines())
            .memory(args.reading.memory())
            .time_limit(args.field.time_limit)
            .on_run(|backend| label.set(backend));
        if let Some(runs) = args.runs {
            benchmark = benchmark.runs(runs as usize);
        }
        if !args.threads.is_empty() {
            benchmark = benchmark.threads(args.threads.iter().copied());
        }
        if !args.simd.is_empty() {
            benchmark = benchmark.simd(args.simd.iter().copied());
        }
        benchmark.run(&watch.control)
    })?;
    if args.json { output::print_json(&report) } else { output::print(&report) }?;
    Ok(conclude(&report, watch))
}

fn conclude(report: &Report, watch: &Watch) -> Exit {
    let (exit, message) = if watch.is_interrupted() {
        (Exit::Interrupted, "interrupted")
    } else if !report.agree {
        (Exit::No, "error: the backends do not all agree; `lifebench check` finds where they part")
    } else if report.results.iter().all(|row| row.samples.is_empty()) {
        let advice = "error: no backend finished within the limits; \
                      raise --time-limit or --memory, or lower --gens";
        (Exit::Limit, advice)
    } else {
        return Exit::Done;
    };
    output::note(message);
    exit
}
