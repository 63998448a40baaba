//! `lifebench check`: compare engines cell for cell, on a pattern or on random cases.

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
use crate::exit::Exit;
use crate::field::Field;
use crate::watch::Watch;
use crate::{graph, output};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("made_up").args(["random", "duration"]).multiple(true)))]
#[command(group(ArgGroup::new("subject").args(["pattern", "random", "duration", "graph"]).multiple(true).required(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP, conflicts_with_all = ["graph", "graph_input", "made_up", "seed"])]
    pattern: Option<OsString>,

    /// Make up so many cases: patterns, rules, grids and graphs
    #[arg(long, value_name = "CASES", value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["graph", "graph_input", "search", "format"])]
    random: Option<u64>,

    /// Make up cases for so long, such as 10m
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    #[arg(conflicts_with_all = ["graph", "graph_input", "search", "format"])]
    duration: Option<Duration>,

    /// How many generations to step, such as 1000 or 2^40; for random cases, the most [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Option<Count>,

    /// Step these numbers of generations in turn, such as 3,1,8, for a fault that needs several calls
    #[arg(long, value_name = "N,M", value_delimiter = ',', conflicts_with_all = ["gens", "made_up", "graph"])]
    calls: Vec<Count>,

    #[command(flatten)]
    pub field: Field,

    #[command(flatten)]
    pub reading: Reading,

    #[command(flatten)]
    pub processor: Processor,

    /// Write the counterexample, if there is one, to this file
    #[arg(long, value_name = "FILE", conflicts_with = "graph")]
    out: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub contest: graph::Contest,
}

/// What a check has to say.
struct Outcome {
    verdict: Verdict,
    text: String,
    json: Value,
    counterexample: Option<Case>,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    if let Some(graph) = &args.contest.graph {
        return graph::check::run(args, graph, watch);
    }
    if let Some(path) = args.out.as_deref().filter(|path| !output::is_stdout(path)) {
        output::check_destination(path, false)?;
        Format::from_path(path)?;
    }
    let outcome = match &args.pattern {
        Some(pattern) => pattern::check(args, pattern, watch)?,
        None => random::check(args, watch)?,
    };
    let is_faulty = matches!(outcome.verdict, Verdict::Disagree | Verdict::Broken);
    // A random check that is interrupted has still checked its cases so far.
    if is_faulty || args.pattern.is_none() || !watch.is_interrupted() {
        args.present(&outcome, watch)?;
    }
    Ok(match outcome.verdict {
        _ if watch.is_interrupted() => {
            output::note("interrupted");
            Exit::Interrupted
        }
        Verdict::Agree => Exit::Done,
        Verdict::Inconclusive => {
            output::note(
                "error: a check needs every --engine and two independent backends to finish; add \
                 one (auto cannot confirm a backend that it uses), raise --time-limit or \
                 --memory, or lower --gens",
            );
            Exit::Limit
        }
        _ => Exit::No,
    })
}

impl Args {
    fn engines(&self) -> Result<Vec<Engine>> {
        let engines = self.field.engines()?;
        let are_several = engines.iter().any(|engine| engine.name() != engines[0].name());
        ensure!(
            are_several || !self.field.programs().is_empty(),
            "a check takes at least two different backends"
        );
        Ok(engines)
    }

    fn present(&self, outcome: &Outcome, watch: &Watch) -> Result<()> {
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
        output::print(if self.json { json.to_string() } else { text })?;

        // For `-` it has just been printed.
        let path = self.out.as_deref().filter(|path| !output::is_stdout(path));
        if let Some((path, case)) = path.zip(outcome.counterexample.as_ref()) {
            // The extension was chosen before anybody knew that the case would be 3D.
            let holds_it = Format::from_path(path)?.check_can_hold(&case.start.rule).is_ok();
            let format = (!holds_it).then(|| Format::usual_for(&case.start.rule));
            output::warn(&watch.finishing(|| {
                lifebench::save(&case.start, path, format, &WriteOptions::default())
            })?);
        }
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
