//! `lifebench check --graph`: run every kernel on one graph, and prove each answer.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::bench::Search;
use lifebench::check::{self, Finding, SearchReport, Verdict};
use serde_json::{Value, json};

use super::contest::Lineup;
use super::report::{describe_totals, rounding_json, totals_json};
use super::with_graph;
use crate::check::Args;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

pub fn run(args: &Args, graph: &OsStr, job: &Job) -> Result<Exit> {
    let (simd, limit) = (args.processor.simd()?, args.field.time_limit());
    args.processor.in_pool(|| {
        let lineup = args.contest.lineup(graph, &args.field.names, &args.reading, job)?;
        let mut reports = Vec::new();
        job.begin_work();
        for &kind in &lineup.kinds {
            let report = job.waiting(kind.name(), || {
                with_graph!(lineup.loaded, |graph| {
                    let kernels = lineup.kernels(kind);
                    check::SearchCheck::new(graph, &lineup.sources, kernels)
                        .simd(simd)
                        .time_limit(limit)
                        .run(&job.control)
                })
            });
            reports.push((kind, report?));
        }
        Ok(conclude(&lineup, &reports, args.json, job))
    })
}

fn conclude(lineup: &Lineup, reports: &[(Search, SearchReport)], as_json: bool, job: &Job) -> Exit {
    let (mut lines, mut results, mut proved) = (Vec::new(), Vec::new(), Vec::new());
    for (kind, report) in reports {
        for (kernel, outcome) in &report.runs {
            let scale = lineup.scale(*kind);
            let (text, fields) = match outcome {
                Ok(Finding::Distances(totals)) => (
                    format!("reached {}", describe_totals(*totals, scale)),
                    totals_json(*totals, scale),
                ),
                Ok(_) => ("a negative cycle".to_owned(), json!({ "negative_cycle": true })),
                Err(why) => {
                    (format!("{}: {why}", why.name()), json!({ "reason": why.to_string() }))
                }
            };
            let status = outcome.as_ref().map_or_else(|why| why.name(), |_| "finished");
            let key = json!({ "search": kind.name(), "backend": kernel, "status": status });
            results.push(output::merged(key, fields));
            lines.push((format!("{} {kernel}", kind.name()), text));
            if outcome.is_ok() && !proved.contains(kernel) {
                proved.push(kernel.clone());
            }
        }
    }
    let any = |verdict| reports.iter().any(|(_, report)| report.verdict() == verdict);
    let (agree, exit, verdict) = if any(Verdict::Disagree) || any(Verdict::Broken) {
        (Some(false), Exit::No, "a kernel is wrong, or failed")
    } else if any(Verdict::Inconclusive) {
        (None, Exit::Limit, "no kernel finished one of the searches; see the reasons above")
    } else {
        (Some(true), Exit::Done, "the kernels that finished agree, and each answer is proved")
    };
    if as_json {
        let (cases, results) = (reports.len(), Value::Array(results));
        let mut json =
            json!({ "agree": agree, "cases": cases, "backends": proved, "results": results });
        if lineup.kinds.contains(&Search::Sssp) {
            json["rounding"] = rounding_json(&lineup.loaded);
        }
        job.print(output::marked(json, !job.is_interrupted()));
    } else {
        job.print(format_args!("{}\n\n{verdict}", output::aligned("", lines)));
    }
    exit
}
