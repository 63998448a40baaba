//! `lifebench bench`: verify and time engines on the suite, a file of workloads, a pattern or a
//! graph.

mod plan;
mod results_file;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::{ArgGroup, value_parser};
use lifebench::bench::{Benchmark, Origin, Peers, Report, Row, Status, Workload};
use lifebench::check::Size;
use lifebench::{Count, GridKind, Simd};

use crate::args::{PATTERN_HELP, Reading, parse_threads};
use crate::destination::Destination;
use crate::engines::EngineArgs;
use crate::exit::Exit;
use crate::job::Job;
use crate::{graph, output};
use plan::Plan;
use results_file::ResultsFile;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("one_input").args(["pattern", "graph"])))]
#[command(group(ArgGroup::new("soups").args(["sizes", "densities", "grids"]).multiple(true).conflicts_with_all(["one_input", "filters", "workloads", "search"])))]
#[command(group(ArgGroup::new("of_one_input").args(["format", "seed"]).multiple(true).requires("one_input")))]
#[command(mut_group("graph_input", |group| group.requires("graph")))]
pub struct Args {
    /// Run only the workloads whose names contain one of these words; --list names them all
    #[arg(value_name = "FILTER", conflicts_with = "one_input")]
    filters: Vec<String>,

    #[arg(long, help = PATTERN_HELP, conflicts_with_all = ["graph_input", "seed"])]
    pattern: Option<OsString>,

    /// Time soups of these sizes, such as 64,256,1000x30 [default: 64,256,1024]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    sizes: Vec<Size>,

    /// Time soups of these densities, such as 0.05,0.5 [default: 0.5]
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    densities: Vec<f64>,

    /// Time soups on these kinds of grid: plane, torus or box [default: those of your engines, or
    /// the plane]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    grids: Vec<GridKind>,

    /// How many generations each run of --pattern or of a soup takes, such as 1000 or 2^40; it can
    /// be repeated [default: 1000 for --pattern, and 100 for a soup]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Vec<Count>,

    /// Run the workloads of this TOML file instead of the built-in suite; it can be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "one_input")]
    workloads: Vec<PathBuf>,

    /// Run the built-in suite as well as --workloads
    #[arg(long, requires = "workloads")]
    suite: bool,

    /// Run only the suite's quick workloads, with fewer runs and a time limit of 2s
    #[arg(long)]
    quick: bool,

    /// Name the workloads instead of running them
    #[arg(long, conflicts_with = "out")]
    list: bool,

    /// Also time Golly, lifelib, petgraph, the graph crate, scipy and tcod, where they are
    /// installed
    #[arg(long)]
    peers: bool,

    /// Give each --engine every Life workload, whatever its rule
    ///
    /// Without this, an engine that declares no rules and grids gets only the workloads with the
    /// rule and kind of grid of --rule. The default for --rule is B3/S23 on the plane, or on a
    /// torus if the engine uses pbm.
    #[arg(long, requires = "own_engines", conflicts_with = "rule")]
    any_rule: bool,

    /// How many timed runs each engine gets on each workload [default: 3 if it is slow, up to 15
    /// if it is fast]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,

    #[command(flatten)]
    reading: Reading,

    /// The thread counts for engines that use threads [default: 1, and one for each core]
    #[arg(long, value_name = "N,M", value_delimiter = ',', value_parser = parse_threads)]
    threads: Vec<usize>,

    /// The instruction sets for engines that have a choice [default: the widest there is]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    simd: Vec<Simd>,

    /// Save the results as JSON; an existing file is replaced only when the run is complete
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,

    /// Print the results, with the time of every run, as one JSON object
    #[arg(long)]
    json: bool,

    /// Print a table of every row, even if there are more than three workloads
    #[arg(long, conflicts_with = "json")]
    tables: bool,

    #[command(flatten)]
    engine_args: EngineArgs,

    #[command(flatten)]
    graph_args: graph::GraphArgs,
}

/// The hidden subcommand that each measurement's process runs.
pub const WORKER: &str = "bench-worker";

pub fn work() -> Result<Exit> {
    lifebench::bench::serve(io::stdin().lock(), io::stdout().lock())?;
    Ok(Exit::Done)
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let out = args.out.as_deref().map(|path| Destination::new("--out", path)).transpose()?;
    let prints_json = args.json || out.as_ref().is_some_and(Destination::is_stdout);
    let out = out.filter(|out| !out.is_stdout());
    if let Some(path) = out.as_ref().map(Destination::path) {
        let is_page = |extension| ["html", "md", "csv"].iter().any(|page| extension == *page);
        ensure!(
            !path.extension().is_some_and(is_page),
            "--out is JSON; `lifebench report` makes {path:?} from that"
        );
    }
    let refuse_inputs = |inputs: Vec<PathBuf>| {
        out.iter().try_for_each(|out| out.refuse_inputs("the input", &inputs))
    };
    refuse_inputs(plan::named_inputs(args))?;
    let programs = args.engine_args.programs(args.graph_args.search)?;
    out.iter().try_for_each(|out| args.engine_args.protect(&programs, out))?;
    let plan = Plan::new(args, programs, job)?;
    if args.list {
        let names = Vec::from_iter(plan.workloads.iter().map(Workload::name));
        let lines = Vec::from_iter(names.iter().map(|name| name.escape_debug().to_string()));
        output::print(if args.json {
            serde_json::json!({ "workloads": names }).to_string()
        } else {
            lines.join("\n")
        })?;
        return Ok(Exit::Done);
    }
    refuse_inputs(plan.workloads.iter().flat_map(Workload::inputs).collect())?;
    args.simd.iter().try_for_each(|simd| simd.require())?;

    let (mut all, peers) = (Report::default(), plan.has_peers.then(Peers::default));
    let (mut file, mut is_complete) = (out.map(ResultsFile::new), true);
    job.begin_work();
    let mut is_printing = !prints_json && job.print(&all.machine);
    let has_tables = args.tables || plan.workloads.len() <= 3;
    all.partial = true;
    for (done, workload) in plan.workloads.iter().enumerate() {
        let benchmark =
            || anyhow::Ok(args.benchmark(workload, &plan, peers.clone(), job)?.run(&job.control)?);
        job.control.set_progress(done as f64);
        let report = match plan.workloads.len() {
            1 => job.waiting("measuring", benchmark),
            all => job.counting(all as u64, "workloads", benchmark),
        };
        // An error before the first row ends the command at once. After a later error, the rows so
        // far are still saved and printed.
        let report = if all.results.is_empty() { Some(report?) } else { job.attempt(report) };
        is_complete = report.as_ref().is_some_and(|report| !report.partial);
        if let Some(report) = report.filter(|report| !report.results.is_empty()) {
            let text = if has_tables { format!("\n{report:#}") } else { report.headlines() };
            is_printing = is_printing && job.print(text);
            all.append(report);
            file.iter_mut().for_each(|file| file.save_progress(&all, job));
        }
        if !is_complete {
            break;
        }
    }
    all.partial = !is_complete;
    file.into_iter().for_each(|file| file.finish(&all, job));
    if prints_json {
        job.print(serde_json::to_string(&all)?);
    } else if is_printing && !all.results.is_empty() {
        job.print(format_args!("\n{}", all.summary()));
    }
    output::warn(&all.warnings);
    Ok(conclude(args, &all, job))
}

impl Args {
    fn benchmark<'a>(
        &self,
        workload: &Workload,
        plan: &Plan,
        peers: Option<Peers>,
        job: &Job,
    ) -> Result<Benchmark<'a>> {
        let this = job.program.as_ref().map_err(|error| {
            anyhow!("cannot find this program, to measure in copies of it: {error}")
        })?;
        let (limit, per_row) = match (self.quick, plan.workloads.len()) {
            (true, _) => (self.engine_args.time_limit.unwrap_or(Duration::from_secs(2)), 60),
            (false, 1) => (self.engine_args.time_limit(), 2000),
            (false, _) => (self.engine_args.time_limit(), 500),
        };
        let mut benchmark = Benchmark::of_workload(workload.clone())
            .in_workers([this.into(), WORKER.into()])
            .only(&plan.names)
            .programs(plan.programs.clone())
            .memory(self.reading.memory())
            .time_limit(limit)
            .time_per_row(Duration::from_millis(per_row));
        if let Some(peers) = peers {
            benchmark = benchmark.peers(peers);
        }
        if let Some(runs) = self.runs {
            benchmark = benchmark.runs(runs as usize);
        }
        if !self.threads.is_empty() {
            benchmark = benchmark.threads(self.threads.iter().copied());
        }
        if !self.simd.is_empty() {
            benchmark = benchmark.simd(self.simd.iter().copied());
        }
        Ok(benchmark)
    }
}

fn conclude(args: &Args, report: &Report, job: &Job) -> Exit {
    let is_declined = |row: &Row| {
        row.origin == Origin::User && row.status == Status::Unsupported && row.params.rule.is_some()
    };
    if args.pattern.is_none() && !args.any_rule && report.results.iter().any(is_declined) {
        output::note("an engine gets only the workloads of its rules, grids and sizes; see --help");
    }
    if !report.agree {
        output::note(
            "error: an engine failed, or the answers differ; `lifebench check` finds where",
        );
    }
    let advice = "no engine finished within the limits; raise --time-limit or --memory, or ask \
                  for less work";
    Exit::of_verdict(report.verdict(), job.is_interrupted(), advice)
}
