//! `lifebench check PATTERN`.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::Count;
use lifebench::check::{Check, EngineVerdict, External, Report, Run, Verdict};
use serde_json::{Value, json};

use super::{Args, Counterexample, Fault, Judged, Outcome, disagreement_json};
use crate::engines::usual_generations;
use crate::job::Job;
use crate::{hints, output};

pub(super) fn check(
    args: &Args,
    pattern: &OsStr,
    programs: Vec<External>,
    job: &Job,
) -> Result<Outcome> {
    let (engines, options) =
        (args.engines(&programs)?, args.processor.options(args.reading.memory())?);
    let universe = args.reading.load(pattern)?.universe;
    let calls = match &args.calls[..] {
        [] => vec![args.gens.clone().unwrap_or(usual_generations(&programs, 100).into())],
        calls => calls.to_vec(),
    };
    let generations = calls.iter().fold(Count::ZERO, |sum, call| &sum + call);
    let first_judged = if programs.is_empty() { 0 } else { engines.len() };
    job.begin_work();
    let report = args.processor.in_pool(|| {
        job.stepping(&generations, |label| {
            let check = Check::in_calls(universe.clone(), calls)
                .engines(engines)
                .programs(programs)
                .options(options)
                .time_limit(args.engine_args.time_limit())
                .on_run(|backend| label.set(backend));
            Ok(check.run(&job.control)?)
        })
    })?;
    let end = &universe.generation + &generations;
    // Beside the user's programs, a backend is only a judge, and is listed only if it goes wrong.
    let judged = report.runs.iter().enumerate().filter(|(index, run)| {
        *index >= first_judged
            || matches!(run.verdict, EngineVerdict::Wrong | EngineVerdict::Failed)
    });
    Ok(Outcome {
        verdict: report.verdict(),
        text: as_text(&report, &end),
        json: as_json(&report, &end, universe.rule.dimensions()),
        engines: Vec::from_iter(judged.map(|(_, run)| judge(run))),
    })
}

fn judge(run: &Run) -> Judged {
    let fault = run.disagreement.as_ref().map(|found| Fault {
        text: found.to_string(),
        json: disagreement_json(found),
        counterexample: Some(Counterexample::Pattern(found.counterexample.clone())),
    });
    let json = run.outcome.as_ref().err().map(|why| json!({ "reason": hints::reason(why) }));
    Judged { name: run.engine.clone(), verdict: run.verdict, json: json.into(), fault }
}

fn as_text(report: &Report, end: &Count) -> [String; 2] {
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
        (lifebench::printable(&run.engine), outcome)
    });
    let (finished, all) = (report.finished(), report.runs.len());
    let verdict = match (&report.disagreement, report.verdict()) {
        (Some(_), _) => String::new(),
        (_, Verdict::Agree) => {
            let who = match finished == all {
                true => format!("all {all} backends"),
                false => format!("the {finished} of {all} backends that finished"),
            };
            let is_placed = report.runs.iter().all(|run| !run.without_position);
            let how = if is_placed { "cell for cell" } else { "in shape" };
            format!("{who} agree {how} at generation {end}")
        }
        (_, Verdict::Inconclusive)
            if report.runs.iter().any(|it| it.verdict == EngineVerdict::Pass) =>
        {
            "the engines that finished agree".to_owned()
        }
        (_, Verdict::Inconclusive) => "nothing was compared".to_owned(),
        _ => "an engine failed".to_owned(),
    };
    [output::aligned("", runs), verdict]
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
    json!({
        "cases": 1,
        "backends": names(|run| run.outcome.is_ok()),
        "without_position": names(|run| run.without_position),
        "end_generation": end.to_string(),
        "results": Value::from_iter(report.runs.iter().map(result)),
    })
}
