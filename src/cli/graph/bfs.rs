//! `lifebench bfs`: distances counted in arcs.

use anyhow::Result;
use lifebench::graph::{Arcs, Bfs, BfsKernel, Distances, Scale, Totals};
use serde_json::{Value, json};

use super::report::{Report, describe_totals, route, totals_json};
use super::search::Needs;
use super::search::{self, Search};
use super::with_graph;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

/// The bytes per vertex of a graph that `--each` needs beyond those of a single search.
const LANE_BYTES: u128 = 128;
/// The bytes per source in the report of `--each`.
const ENTRY_BYTES: u128 = 1500;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The BFS kernel to search with; `lifebench list` names them
    #[arg(long, value_name = "NAME", default_value_t)]
    kernel: BfsKernel,

    /// Run a separate search from each source, and report the totals of each
    #[arg(long, conflicts_with_all = ["to", "out"])]
    each: bool,

    #[command(flatten)]
    search: search::Args,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let simd = args.search.processor.simd()?;
    let needs = Needs { weights: false, tails: args.kernel.uses_tails() };
    args.search.processor.in_pool(|| {
        let search = args.search.prepare(needs, job)?;
        with_graph!(search.loaded, |graph| {
            let mut kernel = args.kernel.build_with_simd(simd)?;
            let report = search.report(args.kernel.name(), graph);
            let run = if args.each { search_each } else { search_all };
            run(&search, graph, &mut *kernel, report)
        })
    })
}

fn search_all<G: Arcs>(
    search: &Search<'_>,
    graph: &G,
    kernel: &mut dyn Bfs<G>,
    mut report: Report,
) -> Result<Exit> {
    let mut found = Distances::new();
    let ((), time) = search.timed(|| kernel.search(graph, &search.sources, &mut found))?;
    search.report_distances(graph, &found, &mut report);
    Ok(search.finish(report, time, Exit::Done))
}

fn search_each<G: Arcs>(
    search: &Search<'_>,
    graph: &G,
    kernel: &mut dyn Bfs<G>,
    mut report: Report,
) -> Result<Exit> {
    let lanes = graph.as_grid().map_or(graph.vertex_count() as u128 * LANE_BYTES, |_| 0);
    search.memory_left().check(lanes + search.sources.len() as u128 * ENTRY_BYTES, "--each")?;
    let (each, time) = search.timed(|| kernel.search_each(graph, &search.sources))?;
    let (scale, mut entries) = (Scale::default(), Vec::new());
    report.add_totals(each.iter().copied().sum::<Totals>(), scale);
    for (name, &totals) in search.names(&search.sources, "--each")?.into_iter().zip(&each) {
        entries.push(output::merged(json!({ "source": name }), totals_json(totals, scale)));
        report.add_line(
            "from",
            format!("{}: reached {}", route(&[name]), describe_totals(totals, scale)),
        );
    }
    report.add_fields(json!({ "each": Value::Array(entries) }));
    if search.args.verify {
        let (mut found, mut proof) = (Distances::new(), Ok(()));
        for (&source, &totals) in search.sources.iter().zip(&each) {
            kernel.search(graph, &[source], &mut found)?;
            proof = proof.and_then(|()| found.verify_totals(graph, &[source], totals));
        }
        report.add_proof(proof);
    }
    Ok(search.finish(report, time, Exit::Done))
}
