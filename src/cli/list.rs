//! `lifebench list`: the names of the backends, kernels, patterns and formats that flags accept.

use anyhow::Result;
use lifebench::graph::{self, BellmanFordKernel, BfsKernel};
use lifebench::{Backend, Format, Simd, builtins};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print the lists as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    output::print(if args.json { as_json().to_string() } else { as_text() })?;
    Ok(Exit::Done)
}

fn as_json() -> Value {
    let backends = Backend::all().map(|backend| {
        let device = (backend.device())
            .map(|device| json!({ "name": device.name(), "is_software": device.is_software() }));
        json!({
            "name": backend.name(),
            "description": backend.description(),
            "uses_threads": backend.uses_threads(),
            "uses_simd": backend.uses_simd(),
            "uses_device": backend.uses_device(),
            "device": device,
        })
    });
    let patterns = builtins()
        .iter()
        .map(|pattern| json!({ "name": pattern.name, "description": pattern.description }));
    let formats = Format::ALL.iter().map(|format| {
        json!({
            "name": format.name(),
            "writable": format.can_write(),
            "extensions": format.extensions(),
        })
    });
    let kernel = |(name, description, uses_threads)| {
        json!({
            "name": name,
            "description": description,
            "uses_threads": uses_threads,
        })
    };
    let graph_formats = graph::Format::ALL
        .iter()
        .map(|format| json!({ "name": format.name(), "description": format.description() }));
    json!({
        "backends": Value::from_iter(backends),
        "simd": Value::from_iter(Simd::available().map(Simd::name)),
        "patterns": Value::from_iter(patterns),
        "formats": Value::from_iter(formats),
        "bfs_kernels": Value::from_iter(bfs_kernels().map(kernel)),
        "sssp_kernels": Value::from_iter(sssp_kernels().map(kernel)),
        "graph_formats": Value::from_iter(graph_formats),
    })
}

fn as_text() -> String {
    let backends = Backend::all().map(|backend| {
        let adapter = match backend.device() {
            Some(device) => format!(": on {device}"),
            None if backend.uses_device() => ": no adapter was found".to_owned(),
            None => String::new(),
        };
        (backend.name(), format!("{}{adapter}", backend.description()))
    });
    let simd = Simd::ALL.iter().map(|&simd| {
        let state = match simd {
            _ if simd == Simd::default() => "the default",
            _ if simd.is_available() => "available",
            _ => "not on this processor",
        };
        (simd.name(), state.to_owned())
    });
    let patterns = builtins().iter().map(|pattern| (pattern.name, pattern.description.to_owned()));
    let formats = Format::ALL.iter().map(|format| match format.extensions() {
        [] => (format.name(), "read only".to_owned()),
        extensions => {
            (format.name(), format!("read, and written as .{}", extensions.join(" or .")))
        }
    });
    let kernel = |(name, description, _): Kernel| (name, description.to_owned());
    let graph_formats =
        graph::Format::ALL.iter().map(|format| (format.name(), format.description().to_owned()));
    let sections = [
        ("Backends", output::aligned("  ", backends)),
        ("Instruction sets", output::aligned("  ", simd)),
        ("Patterns", output::aligned("  ", patterns)),
        ("Formats", output::aligned("  ", formats)),
        ("Kernels of bfs", output::aligned("  ", bfs_kernels().map(kernel))),
        ("Kernels of sssp", output::aligned("  ", sssp_kernels().map(kernel))),
        ("Graph formats", output::aligned("  ", graph_formats)),
    ];
    sections.map(|(heading, lines)| format!("{heading}\n{lines}")).join("\n\n")
}

/// A kernel's name, its description, and whether it uses threads.
type Kernel = (&'static str, &'static str, bool);

fn bfs_kernels() -> impl Iterator<Item = Kernel> {
    BfsKernel::ALL.iter().map(|kernel| (kernel.name(), kernel.description(), kernel.uses_threads()))
}

fn sssp_kernels() -> impl Iterator<Item = Kernel> {
    let kernels = BellmanFordKernel::ALL.iter();
    kernels.map(|kernel| (kernel.name(), kernel.description(), kernel.uses_threads()))
}
