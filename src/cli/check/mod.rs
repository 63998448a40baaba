//! `lifebench check`: compare engines cell for cell, on a pattern, a graph or random cases.

mod graph;
mod pattern;
mod random;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{ArgGroup, value_parser};
use lifebench::check::{Case, Disagreement, Verdict};
use lifebench::{Count, Engine, Format, WriteOptions};
use serde_json::{Value, json};

use crate::args::{PATTERN_HELP, Processor, Reading, parse_time};
use crate::destination::Destination;
use crate::engines::EngineArgs;
use crate::exit::Exit;
use crate::graph::GraphArgs;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("random_cases").args(["random", "duration"]).multiple(true)))]
#[command(group(ArgGroup::new("subject").args(["pattern", "random", "duration", "graph"]).multiple(true).required(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP, conflicts_with_all = ["graph", "graph_input", "random_cases", "seed"])]
    pattern: Option<OsString>,

    /// Check this many random cases, with random patterns, rules, grids and graphs
    #[arg(long, value_name = "CASES", value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["graph", "graph_input", "search", "format"])]
    random: Option<u64>,

    /// Check random cases for this long, such as 10m
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    #[arg(conflicts_with_all = ["graph", "graph_input", "search", "format"])]
    duration: Option<Duration>,

    /// How many generations to step, such as 1000 or 2^40; for random cases, the most that a case
    /// may take [default: 100; for a random case it depends on the size]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Option<Count>,

    /// Step in several calls to each backend, of these numbers of generations, such as 3,1,8; this
    /// finds faults in the state that is kept between calls
    #[arg(long, value_name = "N,M", value_delimiter = ',', conflicts_with_all = ["gens", "random_cases", "graph"])]
    calls: Vec<Count>,

    #[command(flatten)]
    engine_args: EngineArgs,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    processor: Processor,

    /// Write the counterexample, if there is one, to this file
    #[arg(long, value_name = "FILE", conflicts_with = "graph")]
    out: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    graph_args: GraphArgs,
}

/// What a check found, ready to be printed in either form.
struct Outcome {
    verdict: Verdict,
    text: String,
    json: Value,
    counterexample: Option<Case>,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let out = args.destination()?;
    let outcome = match (&args.graph_args.graph, &args.pattern) {
        (Some(graph), _) => graph::check(args, graph, job)?,
        (None, Some(pattern)) => pattern::check(args, pattern, job)?,
        (None, None) => random::check(args, job)?,
    };
    args.present(&outcome, out.as_ref(), job)?;
    let advice = match args.graph_args.graph {
        Some(_) => "every kernel reached a limit; raise --time-limit or --memory",
        None => {
            "a check needs every --engine and two independent backends to finish; add \
                 one (auto cannot confirm a backend that it uses), raise --time-limit or \
                 --memory, or lower --gens"
        }
    };
    Ok(Exit::of_verdict(outcome.verdict, job.is_interrupted(), advice))
}

impl Args {
    /// Checks `--out`. Returns `None` if there is none, or if it is standard output, where the
    /// counterexample is printed anyway.
    fn destination(&self) -> Result<Option<Destination>> {
        let Some(path) = &self.out else { return Ok(None) };
        let out = Destination::new("--out", path)?;
        out.refuse_inputs("the pattern", &self.pattern)?;
        self.engine_args.protect_programs_from(&out)?;
        if !out.is_plain_stream() {
            Format::from_path(path)?;
        }
        Ok((!out.is_stdout()).then_some(out))
    }

    fn engines(&self) -> Result<Vec<Engine>> {
        let engines = self.engine_args.engines()?;
        let are_several = engines.iter().any(|engine| engine.name() != engines[0].name());
        ensure!(
            are_several || !self.engine_args.programs().is_empty(),
            "a check takes at least two different backends"
        );
        Ok(engines)
    }

    fn present(&self, outcome: &Outcome, out: Option<&Destination>, job: &Job) -> Result<()> {
        let agree =
            (outcome.verdict != Verdict::Inconclusive).then_some(outcome.verdict == Verdict::Agree);
        let (mut text, mut json) =
            (outcome.text.clone(), output::merged(json!({ "agree": agree }), outcome.json.clone()));
        if let Some(case) = &outcome.counterexample {
            let (file, calls) =
                (case.to_text()?, Vec::from_iter(case.calls.iter().map(Count::to_string)));
            let flag = if calls.len() == 1 { "--gens" } else { "--calls" };
            text += &format!(
                "\n\nto see it, check this with {flag} {}:\n{}",
                calls.join(","),
                file.trim_end()
            );
            let fields = json!({
                "counterexample": file,
                "counterexample_gens": case.generations().to_string(),
                "counterexample_calls": calls,
            });
            json = output::merged(json, fields);
        }
        if let Some((out, Case { start, .. })) = out.zip(outcome.counterexample.as_ref()) {
            // A random case may be 3D, and the format of the user's extension may not hold that.
            let format = Format::from_path(out.path()).ok();
            let format = format.filter(|format| format.check_can_hold(&start.rule).is_ok());
            let format = format.unwrap_or(Format::usual_for(&start.rule));
            let options = WriteOptions::default();
            let saved = out.save(|file| lifebench::write(start, format, &options, file));
            output::warn(&job.attempt(saved).flatten().unwrap_or_default());
        }
        let json = output::marked(json, !job.is_interrupted());
        job.print(if self.json { json.to_string() } else { text });
        Ok(())
    }
}

fn disagreement_json(found: &Disagreement) -> Value {
    let dimensions = found.counterexample.start.rule.dimensions();
    json!({
        "generation": found.generation.to_string(),
        "first_difference": found.first_difference.map(|cell| output::coordinates(&cell.to_array(), dimensions)),
        "outvoted": found.outvoted,
    })
}
