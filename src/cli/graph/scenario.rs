//! `lifebench sssp --scenario`: the searches of a Moving AI scenario file, beside their published
//! lengths.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use lifebench::bench::GraphSpec;
use lifebench::graph::{BellmanFordKernel, Distances, Grid, Network, Scenarios};
use lifebench::{Control, Error};
use serde_json::json;

use super::report::Report;
use super::search::Args;
use crate::destination::print_report;
use crate::exit::Exit;
use crate::job::Job;
use crate::{hints, output};

/// The most mismatches that are printed as text. The JSON has all of them.
const MOST_PRINTED: usize = 10;

pub fn run(args: &Args, file: &Path, kernel: BellmanFordKernel, job: &Job) -> Result<Exit> {
    let (spec, memory, start) =
        (GraphSpec { octile: true, ..args.spec()? }, args.memory(), Instant::now());
    let warn = |loaded: &_| output::warn(&hints::graph_warnings(loaded));
    let loaded = job.waiting("loading", || spec.read(true, memory, warn))?;
    let Network::Grid(grid) = &loaded.network else { bail!("a scenario needs a map") };
    let in_file = |error: Error| error.in_file(file.display());
    let scenarios = job.waiting("loading", || Scenarios::read(File::open(file)?, grid, memory));
    let (scenarios, load_time) = (scenarios.map_err(in_file)?, start.elapsed());

    let start = Instant::now();
    let lengths = job.waiting("searching", || scenarios.lengths(grid, memory, &Control::new()))?;
    let time = start.elapsed();
    scenarios.check_map(Path::new(&args.graph), &lengths).map_err(in_file)?;

    let (mut report, count) = (Report::default(), lengths.len());
    let pairs = scenarios.list.iter().zip(&lengths);
    let wrong = Vec::from_iter(pairs.filter(|(scenario, found)| !scenario.matches(**found)));
    report.add(json!({ "scenarios": count }), "scenarios", count.to_string());
    report.add(json!({ "mismatches": wrong.len() }), "mismatches", wrong.len().to_string());
    let mut entries = Vec::new();
    for (scenario, found) in &wrong {
        let [start, goal] = [scenario.start, scenario.goal].map(|cell| loaded.names.name(cell));
        let (line, published) = (scenario.line, scenario.published.to_string());
        let found = found.map(|length| loaded.scale.format(length));
        if entries.len() < MOST_PRINTED {
            let found = found.as_deref().unwrap_or("no path");
            report.add_line(
                "mismatch",
                format!("line {line}, {start} to {goal}: published {published}, found {found}"),
            );
        }
        entries.push(json!({
            "line": line, "start": start, "goal": goal, "published": published, "distance": found,
        }));
    }
    report.add_fields(json!({ "mismatched": entries }));
    if args.verify {
        loaded.network.check_room_for_bellman_ford(memory)?;
        job.waiting("verifying", || verify(grid, &scenarios, &lengths, kernel, &mut report))?;
    }
    let exit = if wrong.is_empty() && !report.is_wrong { Exit::Done } else { Exit::No };
    print_report(job, [], args.json, report.finish(time, load_time, args.json));
    Ok(exit)
}

/// Proves each length by a search of the whole map, which can be verified.
fn verify(
    grid: &Grid,
    scenarios: &Scenarios,
    lengths: &[Option<i64>],
    kernel: BellmanFordKernel,
    report: &mut Report,
) -> Result<()> {
    let (mut kernel, mut found, mut proof) = (kernel.build(), Distances::new(), Ok(()));
    for (scenario, &length) in scenarios.list.iter().zip(lengths) {
        _ = kernel.search(grid, &[scenario.start], &mut found, &Control::new())?;
        proof = proof
            .and_then(|()| found.verify_distance(grid, &[scenario.start], scenario.goal, length));
    }
    report.add_proof(proof);
    Ok(())
}
