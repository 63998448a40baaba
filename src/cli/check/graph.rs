//! `lifebench check --graph`: run every kernel on one graph, and prove each answer.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::bench::{GraphProblem, Search};
use lifebench::check::{Finding, SearchCheck, SearchReport, Verdict};
use serde_json::{Value, json};

use super::{Args, Outcome};
use crate::graph::report::{describe_totals, rounding_json, totals_json};
use crate::graph::with_graph;
use crate::job::Job;
use crate::{hints, output};

pub(super) fn check(args: &Args, graph: &OsStr, job: &Job) -> Result<Outcome> {
    let (simd, names) = (args.processor.simd()?, &args.engine_args.names);
    args.processor.in_pool(|| {
        let (_, problem, searches) = args.graph_args.load(graph, names, &args.reading, job)?;
        job.begin_work();
        let check = |search: Search| {
            let report = job.waiting(search.name(), || {
                with_graph!(problem.loaded, |graph| {
                    let mut kernels = search.kernels();
                    kernels.retain(|it| {
                        names.is_empty() || names.iter().any(|name| name == it.name())
                    });
                    let check = SearchCheck::new(graph, &problem.sources, kernels).simd(simd);
                    check.time_limit(args.engine_args.time_limit()).run(&job.control)
                })
            });
            Ok((search, report?))
        };
        let reports = searches.into_iter().map(check).collect::<Result<Vec<_>>>()?;
        Ok(describe(&problem, &reports))
    })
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
            lines.push((format!("{} {kernel}", search.name()), text));
            if outcome.is_ok() && !proved.contains(kernel) {
                proved.push(kernel.clone());
            }
        }
    }
    let any = |verdict| reports.iter().any(|(_, report)| report.verdict() == verdict);
    let (verdict, conclusion) = if any(Verdict::Disagree) || any(Verdict::Broken) {
        (Verdict::Disagree, "a kernel is wrong, or failed")
    } else if any(Verdict::Inconclusive) {
        (Verdict::Inconclusive, "no kernel finished one of the searches; see the reasons above")
    } else {
        (Verdict::Agree, "the kernels that finished agree, and each answer is proved")
    };
    let mut json =
        json!({ "cases": reports.len(), "backends": proved, "results": Value::Array(results) });
    if reports.iter().any(|(search, _)| *search == Search::Sssp) {
        json["rounding"] = rounding_json(&problem.loaded);
    }
    let text = format!("{}\n\n{conclusion}", output::aligned("", lines));
    Outcome { verdict, text, json, counterexample: None }
}
