//! `lifebench sssp`: distances by weight, or a negative cycle.

use anyhow::Result;
use lifebench::Control;
use lifebench::graph::{Arcs, BellmanFordKernel, Distances, NegativeCycle, Outcome};
use serde_json::json;

use super::input::Needs;
use super::report::{Report, route};
use super::search::{self, Search};
use super::with_graph;
use crate::exit::Exit;
use crate::output;
use crate::watch::Watch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The kernel to search with: classic, parallel, tarjan or auto
    #[arg(long, value_name = "NAME", default_value_t)]
    kernel: BellmanFordKernel,

    #[command(flatten)]
    search: search::Args,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    args.search.processor.simd()?;
    let needs = Needs { weights: true, tails: false, memory: args.search.memory() };
    args.search.processor.in_pool(|| {
        let search = args.search.prepare(needs, watch)?;
        with_graph!(search.loaded, |graph| by_weight(&search, graph, args.kernel))
    })
}

fn by_weight(search: &Search<'_>, graph: &impl Arcs, kernel: BellmanFordKernel) -> Result<Exit> {
    search.loaded.network.check_room_for_bellman_ford(search.args.memory())?;
    let (mut report, mut found) = (search.report(kernel.name(), graph), Distances::new());
    let mut kernel = kernel.build();
    let (outcome, time) =
        search.timed(|| kernel.search(graph, &search.sources, &mut found, &Control::new()))?;
    match outcome {
        Outcome::Settled => {
            search.present(graph, &found, &mut report)?;
            report.add_fields(json!({ "negative_cycle": null }));
            search.conclude(report, time, Exit::Done)
        }
        Outcome::NegativeCycle(cycle) => {
            present_cycle(search, graph, &cycle, &mut report)?;
            search.conclude(report, time, Exit::No)
        }
    }
}

fn present_cycle(
    search: &Search<'_>,
    graph: &impl Arcs,
    cycle: &NegativeCycle,
    report: &mut Report,
) -> Result<()> {
    output::note("a negative cycle can be reached, so there are no shortest paths");
    report.add_fields(json!({ "reached": null, "max_distance": null, "sum_distance": null }));
    let names = search.names(cycle.vertices(), "printing the cycle")?;
    let weight = search.loaded.scale.spell(cycle.weight());
    let text = format!("{} -> {}, of weight {weight}", route(&names), route(&names[..1]));
    report.add(json!({ "negative_cycle": names, "cycle_weight": weight }), "negative cycle", text);
    if search.args.verify {
        report.add_proof(cycle.verify(graph, &search.sources));
    }
    Ok(())
}
