//! `lifebench check --random` and `--for`.

use anyhow::{Context, Result};
use lifebench::check::{Failure, Fault, RandomCheck, RandomReport};
use lifebench::graph::Moves;
use serde_json::{Value, json};

use super::{Args, Outcome, disagreement_json};
use crate::job::Job;
use crate::output;

pub(super) fn check(args: &Args, job: &Job) -> Result<Outcome> {
    let random = configure(args)?;
    job.begin_work();
    let report = job.waiting("checking", || random.run(&job.control))?;
    let graph = report.failure.as_ref().and_then(|failure| graph_flags(&failure.fault));
    let graph =
        graph.map(|flags| format!("\nto see it: lifebench check {flags}")).unwrap_or_default();
    let replay = report.failure.as_ref().and_then(|failure| failure.seed);
    let replay = replay.map(|seed| {
        format!("\n\nto replay it, use --random 1 --seed {seed} with the same other flags")
    });
    Ok(Outcome {
        verdict: report.verdict(),
        text: format!("{report}{graph}{}", replay.unwrap_or_default()),
        json: as_json(&report),
        counterexample: report.failure.and_then(|failure| failure.fault.case().cloned()),
    })
}

fn configure(args: &Args) -> Result<RandomCheck> {
    let mut random = RandomCheck::new(args.graph_args.seed())
        .programs(args.engine_args.programs())
        .memory(args.reading.memory())
        .time_limit(args.engine_args.time_limit());
    if !args.engine_args.names.is_empty() {
        random = random.engines(args.engines()?);
    }
    if let Some(cases) = args.random {
        random = random.cases(cases);
    }
    if let Some(duration) = args.duration {
        random = random.duration(duration);
    }
    if let Some(rule) = &args.reading.rule {
        random = random.rule(rule.clone());
    }
    if let Some(most) = &args.gens {
        random = random
            .most_generations(most.to_u64().context("--gens is below 2^64 for random cases")?);
    }
    if let Some(threads) = args.processor.threads {
        random = random.threads(threads);
    }
    if args.processor.simd.is_some() {
        random = random.simd(args.processor.simd()?);
    }
    Ok(random)
}

/// The flags of `check` that repeat the fault of a graph kernel.
fn graph_flags(fault: &Fault) -> Option<String> {
    let Fault::Search { generator, moves, sources, .. } = fault else { return None };
    let moves = match moves {
        Moves::Eight => " --moves 8",
        Moves::EightCuttingCorners => " --moves 8 --cut-corners",
        _ => "",
    };
    let sources = String::from_iter(sources.iter().map(|source| format!(" --source {source}")));
    Some(format!("--graph {generator}{moves}{sources}"))
}

fn as_json(report: &RandomReport) -> Value {
    let took_part = report.compared.iter().filter(|(_, cases)| *cases > 0);
    let fields = json!({
        "cases": report.cases,
        "backends": Value::from_iter(took_part.map(|(name, _)| name.as_str())),
        "without_position": report.without_position,
        "compared": Value::from_iter(report.compared.iter().cloned()),
    });
    let Some(Failure { seed, threads, simd, fault, .. }) = &report.failure else { return fields };
    let setting = json!({ "seed": seed.map(|seed| seed.to_string()), "threads": threads, "simd": simd.name() });
    let details = match fault {
        Fault::Disagreement(found) => disagreement_json(found),
        Fault::Broken { engine, reason, .. } => json!({ "broken": engine, "reason": reason }),
        Fault::Search { kernel, reason, .. } => {
            json!({ "broken": kernel, "reason": reason, "flags": graph_flags(fault) })
        }
        other => json!({ "reason": other.to_string() }),
    };
    output::merged(output::merged(fields, setting), details)
}
