//! `lifebench check --random` and `--for`.

use anyhow::{Context, Result, ensure};
use lifebench::check::{self, External, Failure, Judgement, RandomCheck, RandomReport};
use lifebench::graph::Moves;
use serde_json::{Value, json};

use super::{Args, Counterexample, Fault, Judged, Outcome, disagreement_json};
use crate::job::Job;
use crate::{hints, output};

pub(super) fn check(args: &Args, programs: Vec<External>, job: &Job) -> Result<Outcome> {
    let has_one_grid = args.reading.rule.as_ref().is_some_and(|rule| rule.topology().is_finite());
    let hint = match has_one_grid && !programs.is_empty() {
        true => {
            "\n--rule has fixed the size of the grid; to try every size, leave the grid out of it and use --engine-grids"
        }
        false => "",
    };
    let random = configure(args, programs)?;
    job.begin_work();
    let report = job.waiting("checking", || random.run(&job.control))?;
    Ok(Outcome {
        verdict: report.verdict(),
        text: [String::new(), report.summary() + hint],
        json: as_json(&report),
        engines: report.engines.iter().map(judge).collect(),
    })
}

fn configure(args: &Args, programs: Vec<External>) -> Result<RandomCheck> {
    let mut random = RandomCheck::new(args.graph_args.seed())
        .memory(args.reading.memory())
        .time_limit(args.engine_args.time_limit());
    if let Some(search) = args.graph_args.search {
        let has_life_flags = !args.engine_args.names.is_empty()
            || args.reading.rule.is_some()
            || args.gens.is_some();
        ensure!(!has_life_flags, "random graphs take no --backends, --rule or --gens");
        random = random.search(search);
    }
    if !args.engine_args.names.is_empty() {
        random = random.engines(args.engines(&programs)?);
    }
    random = random.programs(programs);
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
fn graph_flags(fault: &check::Fault) -> Option<String> {
    let check::Fault::Search { generator, moves, sources, .. } = fault else { return None };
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
    json!({
        "cases": report.cases,
        "backends": Value::from_iter(took_part.map(|(name, _)| name.as_str())),
        "without_position": report.without_position,
        "compared": Value::from_iter(report.compared.iter().cloned()),
    })
}

fn judge(
    Judgement { name, verdict, cases, coverage, failure, shortfall, .. }: &Judgement,
) -> Judged {
    let mut json = json!({ "cases": cases, "covered": coverage.covered(), "not_covered": coverage.not_covered() });
    if let Some(why) = shortfall.as_ref().filter(|_| *cases == 0) {
        json["reason"] = hints::reason(why).into();
    }
    Judged { name: name.clone(), verdict: *verdict, json, fault: failure.as_ref().map(describe) }
}

fn describe(failure @ Failure { seed, threads, simd, fault, .. }: &Failure) -> Fault {
    use check::Fault::{Broken, Disagreement, Graph, Search};
    let setting = json!({ "seed": seed.map(|seed| seed.to_string()), "threads": threads, "simd": simd.name() });
    let details = match fault {
        Disagreement(found) => disagreement_json(found),
        Broken { engine, reason, .. } | Graph { engine, reason, .. } => {
            json!({ "broken": engine, "reason": reason })
        }
        Search { kernel, reason, .. } => {
            json!({ "broken": kernel, "reason": reason, "flags": graph_flags(fault) })
        }
        other => json!({ "reason": other.to_string() }),
    };
    let counterexample = match fault {
        Graph { case, .. } => Some(Counterexample::Graph(case.clone())),
        _ => fault.case().cloned().map(Counterexample::Pattern),
    };
    let flags = graph_flags(fault).map(|flags| format!("\nto see it: lifebench check {flags}"));
    let replay = seed.map(|seed| {
        format!("\n\nto replay it, use --random 1 --seed {seed} with the same other flags")
    });
    let text = format!("{failure}{}{}", flags.unwrap_or_default(), replay.unwrap_or_default());
    Fault { text, json: output::merged(setting, details), counterexample }
}
