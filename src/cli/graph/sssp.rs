//! `lifebench sssp`: single-source shortest paths by weight, or a negative cycle.

use std::path::PathBuf;

use anyhow::Result;
use lifebench::Control;
use lifebench::graph::{Arcs, BellmanFordKernel, Distances, HiddenCycle, Outcome, Vertex};
use serde_json::json;

use super::report::{Report, rounding_json, route};
use super::search::Needs;
use super::search::{self, Search};
use super::with_graph;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The kernel to search with; `lifebench list` names them
    #[arg(long, value_name = "NAME", default_value_t)]
    kernel: BellmanFordKernel,

    /// Run each search of this Moving AI .scen file on the map, and compare its length with the
    /// published one
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "source", "sources", "random_sources", "to", "out", "cut_corners", "costs",
    ])]
    scenario: Option<PathBuf>,

    #[command(flatten)]
    search: search::Args,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    args.search.processor.simd()?;
    let needs = Needs { weights: true, tails: false };
    args.search.processor.in_pool(|| {
        if let Some(file) = &args.scenario {
            return super::scenario::run(&args.search, file, args.kernel, job);
        }
        let search = args.search.prepare(needs, job)?;
        with_graph!(search.loaded, |graph| search_by_weight(&search, graph, args.kernel))
    })
}

fn search_by_weight(
    search: &Search<'_>,
    graph: &impl Arcs,
    kernel: BellmanFordKernel,
) -> Result<Exit> {
    search.loaded.network.check_room_for_bellman_ford(search.args.memory())?;
    let (mut report, mut found) = (search.report(kernel.name(), graph), Distances::new());
    let mut kernel = kernel.build();
    let (outcome, time) =
        search.timed(|| kernel.search(graph, &search.sources, &mut found, &Control::new()))?;
    let (loaded, sources, verifies) = (&search.loaded, &search.sources, search.args.verify);
    let has_cycle = match outcome {
        Outcome::NegativeCycle(cycle) => {
            let weight = loaded.scale.format(cycle.weight());
            report_cycle(search, cycle.vertices(), &weight, &mut report)?;
            verifies.then(|| report.add_proof(cycle.verify(graph, sources)));
            true
        }
        Outcome::Settled => match hidden_cycle(search, &found)? {
            Some(cycle) => {
                report_cycle(search, &cycle.vertices, &cycle.weight, &mut report)?;
                // The cycle's weight is a sum of the file's exact weights, so it needs no proof.
                // Verifying the distances shows that a source reaches the cycle.
                verifies.then(|| report.add_proof(found.verify(graph, sources)));
                true
            }
            None => {
                search.report_distances(graph, &found, &mut report);
                report.add_fields(json!({ "negative_cycle": null }));
                false
            }
        },
    };
    report.add_fields(json!({ "rounding": rounding_json(loaded) }));
    if let Some(rounding) = &loaded.rounding {
        let (places, error) = (rounding.decimal_places(), rounding.max_error());
        let text =
            format!("up to {places} places, so a distance can be too large by up to {error}");
        report.add_line("rounded", text);
    }
    Ok(search.finish(report, time, if has_cycle { Exit::No } else { Exit::Done }))
}

/// A negative cycle that the kernel could not see, because the weights were rounded.
fn hidden_cycle(search: &Search<'_>, found: &Distances<i64>) -> Result<Option<HiddenCycle>> {
    let Some(rounding) = &search.loaded.rounding else { return Ok(None) };
    Ok(search.job.waiting("searching", || rounding.hidden_cycle(&search.sources, found))?)
}

fn report_cycle(
    search: &Search<'_>,
    cycle: &[Vertex],
    weight: &str,
    report: &mut Report,
) -> Result<()> {
    output::note("a negative cycle can be reached, so there are no shortest paths");
    report.add_fields(json!({ "reached": null, "max_distance": null, "sum_distance": null }));
    let names = search.names(cycle, "printing the cycle")?;
    let text = format!("{} -> {}, of weight {weight}", route(&names), route(&names[..1]));
    report.add(json!({ "negative_cycle": names, "cycle_weight": weight }), "negative cycle", text);
    Ok(())
}
