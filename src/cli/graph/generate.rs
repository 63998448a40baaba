//! `lifebench generate`: write a generated graph or map to a file, or convert a file.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use lifebench::MemoryLimit;
use lifebench::graph::{self, Arcs, Format, Network};
use serde_json::json;

use super::input::{GRAPH_HELP, GraphReading};
use super::with_graph;
use crate::destination::{Destination, print_report};
use crate::exit::Exit;
use crate::job::Job;
use crate::{hints, output};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = GRAPH_HELP)]
    graph: OsString,

    /// The file to write: DIMACS (.gr), Matrix Market (.mtx), METIS (.graph), an edge list (.csv)
    /// or a map (.map)
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    /// Write this format, whatever the name of --out [default on standard output: dimacs, or map
    /// for a grid]
    #[arg(long, value_name = "FORMAT")]
    out_format: Option<Format>,

    /// Read the input in this format [default: detected from its contents]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    reading: GraphReading,

    /// The most memory to use, such as 500M or 2G
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    /// Print the size of the graph as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let out = Destination::new("--out", &args.out)?;
    out.refuse_inputs("the graph", [&args.graph])?;
    out.refuse_inputs("the costs", args.reading.costs_file())?;
    out.refuse_json(args.json)?;
    let format = match args.out_format {
        None if !out.is_plain_stream() => Some(Format::from_path(&args.out).context("--out")?),
        format => format,
    };
    let (spec, memory) =
        (args.reading.spec(&args.graph, args.format)?, args.memory.unwrap_or_default());
    let warn = |loaded: &_| output::warn(&hints::graph_warnings(loaded));
    let loaded = job.waiting("loading", || spec.read(true, memory, warn))?;
    let is_grid = matches!(loaded.network, Network::Grid(_)) && !loaded.network.is_weighted();
    let format = format.unwrap_or(if is_grid { Format::Map } else { Format::Dimacs });

    job.waiting("writing", || out.save(|file| graph::write(&loaded, format, file)))?;
    let (vertices, arcs) = with_graph!(loaded, |graph| (graph.vertex_count(), graph.arc_count()));
    let report = match args.json {
        true => json!({ "format": format.name(), "vertices": vertices, "edges": arcs }).to_string(),
        false => format!("wrote {vertices} vertices and {arcs} arcs as {format}"),
    };
    print_report(job, [&out], args.json, report);
    Ok(Exit::Done)
}
