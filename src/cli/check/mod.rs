//! `lifebench check`: compare engines cell for cell, on a pattern, a graph or random cases.

mod graph;
mod pattern;
mod random;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{ArgGroup, value_parser};
use lifebench::check::{Case, Disagreement, EngineVerdict, External, GraphCase, Verdict};
use lifebench::{Count, Engine, Format, WriteOptions};
use serde_json::{Value, json};

use crate::args::{PATTERN_HELP, Processor, Reading, parse_time};
use crate::destination::Destination;
use crate::engines::{EngineArgs, only};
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
    #[arg(conflicts_with_all = ["graph", "graph_input", "format"])]
    random: Option<u64>,

    /// Check random cases for this long, such as 10m
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    #[arg(conflicts_with_all = ["graph", "graph_input", "format"])]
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
    reading: Reading,

    #[command(flatten)]
    processor: Processor,

    /// Write the first counterexample, if there is one, to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    engine_args: EngineArgs,

    #[command(flatten)]
    graph_args: GraphArgs,
}

/// What a check found, ready to be printed in either form.
struct Outcome {
    verdict: Verdict,
    /// What is printed before the faults, and after them.
    text: [String; 2],
    json: Value,
    engines: Vec<Judged>,
}

/// What a check found about one engine.
struct Judged {
    name: String,
    verdict: EngineVerdict,
    /// More fields for its entry in the JSON.
    json: Value,
    fault: Option<Fault>,
}

struct Fault {
    text: String,
    json: Value,
    counterexample: Option<Counterexample>,
}

enum Counterexample {
    Pattern(Case),
    Graph(GraphCase),
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let programs = args.engine_args.programs(args.graph_args.search)?;
    let is_for_graphs = |program: &External| program.search().is_some();
    let programs = match (&args.graph_args.graph, &args.pattern) {
        (Some(_), _) => only(programs, is_for_graphs, "searches graphs")?,
        (_, Some(_)) => only(programs, |it| !is_for_graphs(it), "steps patterns")?,
        (None, None) => programs,
    };
    let out = args.destination(&programs)?;
    let has_programs = !programs.is_empty();
    let outcome = match (&args.graph_args.graph, &args.pattern) {
        (Some(graph), _) => graph::check(args, graph, programs, job)?,
        (None, Some(pattern)) => pattern::check(args, pattern, programs, job)?,
        (None, None) => random::check(args, programs, job)?,
    };
    args.present(&outcome, out.as_ref(), job)?;
    let advice = match args.graph_args.graph {
        _ if has_programs => "one of your engines is untested; its line above says why",
        Some(_) => "every kernel reached a limit; raise --time-limit or --memory",
        None => {
            "a check needs two independent backends to finish; add one (auto cannot confirm a \
             backend that it uses), raise --time-limit or --memory, or lower --gens"
        }
    };
    Ok(Exit::of_verdict(outcome.verdict, job.is_interrupted(), advice))
}

impl Args {
    /// Checks `--out`. Returns `None` if there is none, or if it is standard output, where the
    /// counterexample is printed anyway.
    fn destination(&self, programs: &[External]) -> Result<Option<Destination>> {
        let Some(path) = &self.out else { return Ok(None) };
        let out = Destination::new("--out", path)?;
        out.refuse_inputs("the pattern", &self.pattern)?;
        out.refuse_inputs("the input", self.graph_args.inputs())?;
        self.engine_args.protect(programs, &out)?;
        let is_for_graphs =
            self.graph_args.graph.is_some() || programs.iter().any(|it| it.search().is_some());
        if !out.is_plain_stream() && !is_for_graphs {
            Format::from_path(path)?;
        }
        Ok((!out.is_stdout()).then_some(out))
    }

    fn engines(&self, programs: &[External]) -> Result<Vec<Engine>> {
        let engines = self.engine_args.engines()?;
        ensure!(
            engines.len() > 1 || !programs.is_empty(),
            "a check takes at least two different backends"
        );
        Ok(engines)
    }

    fn present(&self, outcome: &Outcome, out: Option<&Destination>, job: &Job) -> Result<()> {
        let agree =
            (outcome.verdict != Verdict::Inconclusive).then_some(outcome.verdict == Verdict::Agree);
        let mut json = output::merged(json!({ "agree": agree }), outcome.json.clone());
        let (mut text, mut engines, mut is_first) =
            (vec![outcome.text[0].clone()], Vec::new(), true);
        for Judged { name, verdict, json: more, fault } in &outcome.engines {
            let mut entry =
                output::merged(json!({ "name": name, "verdict": verdict.name() }), more.clone());
            if let Some(fault) = fault {
                let (description, fields) = fault.describe(self.out.is_some() && out.is_none())?;
                text.extend((!text.contains(&description)).then_some(description));
                if std::mem::take(&mut is_first) {
                    json = output::merged(json, fields.clone());
                    out.zip(fault.counterexample.as_ref())
                        .into_iter()
                        .for_each(|(out, it)| it.save(out, job));
                }
                entry = output::merged(entry, fields);
            }
            engines.push(entry);
        }
        json["engines"] = Value::Array(engines);
        text.push(outcome.text[1].clone());
        text.retain(|part| !part.is_empty());
        let json = output::marked(json, !job.is_interrupted());
        job.print(if self.json { json.to_string() } else { text.join("\n\n") });
        Ok(())
    }
}

impl Fault {
    /// The fault with its counterexample, as text and as JSON. The text leaves out a long file,
    /// unless it must be `in_full`.
    fn describe(&self, in_full: bool) -> Result<(String, Value)> {
        const MOST_LINES: usize = 24;
        let (file, flags, fields) = match &self.counterexample {
            None => return Ok((self.text.clone(), self.json.clone())),
            Some(Counterexample::Pattern(case)) => {
                let calls = Vec::from_iter(case.calls.iter().map(Count::to_string));
                let flags = format!(
                    "{} {}",
                    if calls.len() == 1 { "--gens" } else { "--calls" },
                    calls.join(",")
                );
                let generations = case.generations().to_string();
                (
                    case.to_text()?,
                    flags,
                    json!({ "counterexample_gens": generations, "counterexample_calls": calls }),
                )
            }
            Some(Counterexample::Graph(case)) => {
                let source = (case.source + 1).to_string();
                (
                    case.to_text(),
                    format!("--graph FILE --source {source}"),
                    json!({ "counterexample_source": source }),
                )
            }
        };
        let shown = match file.lines().count() {
            lines if lines > MOST_LINES && !in_full => {
                format!("(a file of {lines} lines, which --out saves)")
            }
            _ => file.trim_end().to_owned(),
        };
        let text = format!("{}\n\nto see it, check this with {flags}:\n{shown}", self.text);
        let json = output::merged(self.json.clone(), json!({ "counterexample": file }));
        Ok((text, output::merged(json, fields)))
    }
}

impl Counterexample {
    fn save(&self, out: &Destination, job: &Job) {
        let saved = out.save(|file| match self {
            Self::Graph(case) => {
                Ok(file.write_all(case.to_text().as_bytes()).map(|()| Vec::new())?)
            }
            Self::Pattern(Case { start, .. }) => {
                // A random case may be 3D, and the format of the user's extension may not hold
                // that.
                let format = Format::from_path(out.path()).ok();
                let format = format.filter(|format| format.check_can_hold(&start.rule).is_ok());
                let format = format.unwrap_or(Format::usual_for(&start.rule));
                lifebench::write(start, format, &WriteOptions::default(), file)
            }
        });
        output::warn(&job.attempt(saved).flatten().unwrap_or_default());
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
