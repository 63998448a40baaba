//! `lifebench bench --graph`: verify and time the kernels on one graph, and rank them.

use std::ffi::OsStr;

use anyhow::Result;
use lifebench::bench::{Benchmark, Report};

use super::contest::Kind;
use super::with_graph;
use crate::bench::Args;
use crate::watch::Watch;

/// A report for each kind of search.
pub fn measure(args: &Args, graph: &OsStr, watch: &Watch) -> Result<Vec<Report>> {
    let lineup = args.contest.lineup(graph, &args.field, &args.reading, watch)?;
    let race = |&kind: &Kind| {
        let name = format!("{}/{}", kind.name(), graph.to_string_lossy());
        with_graph!(lineup.loaded, |graph| {
            let benchmark =
                Benchmark::of_searches(name, graph, &lineup.sources, lineup.kernels(kind));
            let run = || args.configure(benchmark).run(&watch.control);
            Ok(watch.waiting(kind.name(), || watch.finishing(run))?)
        })
    };
    lineup.kinds.iter().map(race).collect()
}
