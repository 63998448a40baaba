//! `lifebench check --graph`: run every kernel on one graph, and prove each answer.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::bench::{GraphProblem, Search};
use lifebench::check::{EngineVerdict, External, Finding, SearchCheck, SearchReport, Verdict};
use serde_json::{Value, json};

use super::{Args, Counterexample, Fault, Judged, Outcome};
use crate::graph::report::{describe_totals, rounding_json, totals_json};
use crate::graph::with_graph;
use crate::job::Job;
use crate::{hints, output};

pub(super) fn check(
    args: &Args,
    graph: &OsStr,
    programs: Vec<External>,
    job: &Job,
) -> Result<Outcome> {
    let (simd, names) = (args.processor.simd()?, &args.engine_args.names);
    args.processor.in_pool(|| {
        let (_, problem, searches) =
            args.graph_args.load(graph, names, &programs, &args.reading, job)?;
        job.begin_work();
        let check = |search: Search| {
            let report = job.waiting(search.name(), || {
                with_graph!(problem.loaded, |graph| {
                    let mut kernels = search.kernels();
                    kernels.retain(|it| {
                        names.is_empty() || names.iter().any(|name| name == it.name())
                    });
                    SearchCheck::new(graph, &problem.sources, kernels)
                        .programs(programs.iter().filter(|it| it.search() == Some(search)).cloned())
                        .simd(simd)
                        .memory(args.reading.memory())
                        .time_limit(args.engine_args.time_limit())
                        .run(&job.control)
                })
            });
            Ok((search, report?))
        };
        let reports = searches.into_iter().map(check).collect::<Result<Vec<_>>>()?;
        let engines = reports.iter().flat_map(|(search, report)| judge(*search, report, &programs));
        Ok(Outcome { engines: engines.collect(), ..describe(&problem, &reports) })
    })
}

/// The verdict on each of the user's `programs` or, if there are none, on each kernel.
fn judge(search: Search, report: &SearchReport, programs: &[External]) -> Vec<Judged> {
    let own = programs.iter().filter(|it| it.search() == Some(search)).count();
    let first_program = report.runs.len().saturating_sub(own);
    let judged = report.verdicts().enumerate().filter(|&(index, (_, verdict))| {
        own == 0
            || index >= first_program
            || matches!(verdict, EngineVerdict::Wrong | EngineVerdict::Failed)
    });
    let judge = |(index, (name, verdict)): (usize, (&str, EngineVerdict))| {
        let found = report.counterexamples.iter().find(|(program, ..)| program == name);
        let fault = found.map(|(_, case, why)| Fault {
            text: format!("{} on a smaller graph: {why}", lifebench::printable(name)),
            json: json!({ "broken": name, "reason": why.to_string() }),
            counterexample: Some(Counterexample::Graph(case.clone())),
        });
        let json =
            report.runs[index].1.as_ref().err().map(|why| json!({ "reason": hints::reason(why) }));
        let name = if index < first_program {
            format!("{} {name}", search.name())
        } else {
            name.to_owned()
        };
        Judged { name, verdict, json: json.into(), fault }
    };
    judged.map(judge).collect()
}

fn describe(problem: &GraphProblem, reports: &[(Search, SearchReport)]) -> Outcome {
    let (mut lines, mut results, mut proved) = (Vec::new(), Vec::new(), Vec::new());
    for (search, report) in reports {
        for (kernel, outcome) in &report.runs {
            let scale = problem.scale(*search);
            let (text, fields) = match outcome {
                Ok(Finding::Distances(totals)) => (
                    format!("reached {}", describe_totals(*totals, scale)),
                    totals_json(*totals, scale),
                ),
                Ok(_) => ("a negative cycle".to_owned(), json!({ "negative_cycle": true })),
                Err(why) => (
                    format!("{}: {}", why.name(), hints::reason(why)),
                    json!({ "reason": hints::reason(why) }),
                ),
            };
            let status = outcome.as_ref().map_or_else(|why| why.name(), |_| "finished");
            let key = json!({ "search": search.name(), "backend": kernel, "status": status });
            results.push(output::merged(key, fields));
            lines.push((format!("{} {}", search.name(), lifebench::printable(kernel)), text));
            if outcome.is_ok() && !proved.contains(kernel) {
                proved.push(kernel.clone());
            }
        }
    }
    let any = |verdict| reports.iter().any(|(_, report)| report.verdict() == verdict);
    let (verdict, conclusion) = if any(Verdict::Disagree) || any(Verdict::Broken) {
        (Verdict::Disagree, "an engine is wrong, or failed")
    } else if any(Verdict::Inconclusive) {
        (Verdict::Inconclusive, "not every search was checked; see the reasons above")
    } else {
        (Verdict::Agree, "the kernels that finished agree, and each answer is proved")
    };
    let mut json =
        json!({ "cases": reports.len(), "backends": proved, "results": Value::Array(results) });
    if reports.iter().any(|(search, _)| *search == Search::Sssp) {
        json["rounding"] = rounding_json(&problem.loaded);
    }
    Outcome {
        verdict,
        text: [output::aligned("", lines), conclusion.to_owned()],
        json,
        engines: Vec::new(),
    }
}
