//! `lifebench check PATTERN`.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::Count;
use lifebench::check::{Check, Report, Run, Verdict};
use serde_json::{Value, json};

use super::{Args, Outcome, disagreement_json};
use crate::job::Job;
use crate::{hints, output};

pub(super) fn check(args: &Args, pattern: &OsStr, job: &Job) -> Result<Outcome> {
    let (engines, options) = (args.engines()?, args.processor.options(args.reading.memory())?);
    let universe = args.reading.load(pattern)?.universe;
    let calls = match &args.calls[..] {
        [] => vec![args.gens.clone().unwrap_or(args.engine_args.usual_generations(100).into())],
        calls => calls.to_vec(),
    };
    let generations = calls.iter().fold(Count::ZERO, |sum, call| &sum + call);
    job.begin_work();
    let report = args.processor.in_pool(|| {
        job.stepping(&generations, |label| {
            let check = Check::in_calls(universe.clone(), calls)
                .engines(engines)
                .programs(args.engine_args.programs())
                .options(options)
                .time_limit(args.engine_args.time_limit())
                .on_run(|backend| label.set(backend));
            Ok(check.run(&job.control)?)
        })
    })?;
    let end = &universe.generation + &generations;
    Ok(Outcome {
        verdict: report.verdict(),
        text: as_text(&report, &end),
        json: as_json(&report, &end, universe.rule.dimensions()),
        counterexample: report.disagreement.map(|found| found.counterexample),
    })
}

fn as_text(report: &Report, end: &Count) -> String {
    let runs = report.runs.iter().map(|run| {
        let outcome = match &run.outcome {
            Ok(state) if !run.without_position => {
                format!("population {}, digest {}", state.population, state.digest)
            }
            Ok(state) => format!(
                "population {}, by shape alone: its output has no position",
                state.population
            ),
            Err(shortfall) => format!("{}: {}", shortfall.name(), hints::reason(shortfall)),
        };
        (&run.engine, outcome)
    });
    let (finished, all) = (report.finished(), report.runs.len());
    let verdict = match (&report.disagreement, report.verdict()) {
        (Some(disagreement), _) => disagreement.to_string(),
        (_, Verdict::Agree) => {
            let who = match finished == all {
                true => format!("all {all} backends"),
                false => format!("the {finished} of {all} backends that finished"),
            };
            let is_placed = report.runs.iter().all(|run| !run.without_position);
            let how = if is_placed { "cell for cell" } else { "in shape" };
            format!("{who} agree {how} at generation {end}")
        }
        (_, Verdict::Inconclusive) => "nothing was compared".to_owned(),
        _ => "an engine failed".to_owned(),
    };
    format!("{}\n\n{verdict}", output::aligned("", runs))
}

fn as_json(report: &Report, end: &Count, dimensions: usize) -> Value {
    let result = |Run { engine, outcome, without_position, .. }: &Run| match outcome {
        Ok(state) if !without_position => {
            let finished = json!({ "backend": engine, "status": "finished" });
            output::merged(finished, output::summary_json(state, dimensions))
        }
        Ok(state) => {
            json!({ "backend": engine, "status": "finished", "population": state.population.to_string() })
        }
        Err(why) => {
            json!({ "backend": engine, "status": why.name(), "reason": hints::reason(why) })
        }
    };
    let names = |is: fn(&&Run) -> bool| {
        Value::from_iter(report.runs.iter().filter(is).map(|run| &*run.engine))
    };
    let fields = json!({
        "cases": 1,
        "backends": names(|run| run.outcome.is_ok()),
        "without_position": names(|run| run.without_position),
        "end_generation": end.to_string(),
        "results": Value::from_iter(report.runs.iter().map(result)),
    });
    output::merged(fields, report.disagreement.as_ref().map_or(Value::Null, disagreement_json))
}
