//! `lifebench bench`: verify and time the backends on one pattern, and rank them.

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::value_parser;
use lifebench::bench::{Benchmark, Report, Work};
use lifebench::{Count, Simd};

use crate::args::{PATTERN_HELP, Reading, parse_threads};
use crate::exit::Exit;
use crate::field::Field;
use crate::watch::Watch;
use crate::{graph, output};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, help = PATTERN_HELP, required_unless_present = "graph")]
    #[arg(conflicts_with_all = ["graph", "graph_input"])]
    pattern: Option<OsString>,

    /// How many generations each run takes, such as 1000, 1_000, 1e6 or 2^40
    #[arg(long, value_name = "N", default_value = "1000", allow_negative_numbers = true)]
    gens: Count,

    #[command(flatten)]
    pub field: Field,

    /// How many timed runs each backend gets [default: 3 to 15, the more the faster it is]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,

    #[command(flatten)]
    pub reading: Reading,

    /// The thread counts for backends that use threads [default: 1, and one for each core]
    #[arg(long, value_name = "N,M", value_delimiter = ',', value_parser = parse_threads)]
    threads: Vec<usize>,

    /// The instruction sets for backends that have a choice [default: the widest there is]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    simd: Vec<Simd>,

    /// Print the results, with every sample, as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub contest: graph::Contest,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    let reports = match &args.contest.graph {
        Some(graph) => graph::bench::measure(args, graph, watch)?,
        None => vec![measure(args, watch)?],
    };
    let tables = Vec::from_iter(reports.iter().map(Report::to_string)).join("\n\n");
    let merge = |mut all: Report, next: Report| {
        all.agree &= next.agree;
        all.results.extend(next.results);
        all
    };
    let report = reports.into_iter().reduce(merge).context("there is nothing to measure")?;
    if args.json { output::print_json(&report) } else { output::print(tables) }?;
    Ok(conclude(&report, watch))
}

fn measure(args: &Args, watch: &Watch) -> Result<Report> {
    let (pattern, engines) = (args.pattern.as_deref().unwrap_or_default(), args.field.engines()?);
    let universe = args.reading.load(pattern)?.universe;
    watch.stepping(&args.gens, |label| {
        let benchmark = Benchmark::new(pattern.to_string_lossy(), universe, args.gens.clone())
            .engines(engines)
            .memory(args.reading.memory())
            .on_run(|backend| label.set(backend));
        Ok(args.configure(benchmark).run(&watch.control)?)
    })
}

impl Args {
    pub fn configure<'a, W: Work>(&self, benchmark: Benchmark<'a, W>) -> Benchmark<'a, W> {
        let mut benchmark = benchmark.time_limit(self.field.time_limit);
        if let Some(runs) = self.runs {
            benchmark = benchmark.runs(runs as usize);
        }
        if !self.threads.is_empty() {
            benchmark = benchmark.threads(self.threads.iter().copied());
        }
        if !self.simd.is_empty() {
            benchmark = benchmark.simd(self.simd.iter().copied());
        }
        benchmark
    }
}

fn conclude(report: &Report, watch: &Watch) -> Exit {
    let (exit, message) = if watch.is_interrupted() {
        (Exit::Interrupted, "interrupted")
    } else if !report.agree {
        (Exit::No, "error: the backends do not all agree; `lifebench check` finds where they part")
    } else if report.results.iter().all(|row| row.samples.is_empty()) {
        let advice = "error: no backend finished within the limits; \
                      raise --time-limit or --memory, or ask for less work";
        (Exit::Limit, advice)
    } else {
        return Exit::Done;
    };
    output::note(message);
    exit
}
