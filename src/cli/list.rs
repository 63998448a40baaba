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

/// One item of a list: its name, its description in the text, and its value in the JSON.
type Entry = (&'static str, String, Value);

pub fn run(args: &Args) -> Result<Exit> {
    let patterns = builtins().iter().map(|it| described(it.name, it.description));
    let bfs =
        BfsKernel::ALL.iter().map(|it| kernel(it.name(), it.description(), it.uses_threads()));
    let sssp = BellmanFordKernel::ALL
        .iter()
        .map(|it| kernel(it.name(), it.description(), it.uses_threads()));
    let graph_formats = graph::Format::ALL.iter().map(|it| described(it.name(), it.description()));
    let lists: [(&str, &str, Vec<Entry>); 7] = [
        ("backends", "Backends", Backend::all().map(backend).collect()),
        ("simd", "Instruction sets", Simd::ALL.iter().copied().map(instruction_set).collect()),
        ("patterns", "Patterns", patterns.collect()),
        ("formats", "Formats", Format::ALL.iter().copied().map(pattern_format).collect()),
        ("bfs_kernels", "Kernels of bfs", bfs.collect()),
        ("sssp_kernels", "Kernels of sssp", sssp.collect()),
        ("graph_formats", "Graph formats", graph_formats.collect()),
    ];
    if args.json {
        output::print(Value::from_iter(lists.map(|(field, _, entries)| {
            let values = entries.into_iter().map(|(.., value)| value);
            (field, Value::from_iter(values.filter(|value| !value.is_null())))
        })))?;
    } else {
        let sections = lists.map(|(_, heading, entries)| {
            let lines = entries.into_iter().map(|(name, text, _)| (name, text));
            format!("{heading}\n{}", output::aligned("  ", lines))
        });
        output::print(sections.join("\n\n"))?;
    }
    Ok(Exit::Done)
}

fn described(name: &'static str, description: &str) -> Entry {
    (name, description.to_owned(), json!({ "name": name, "description": description }))
}

fn kernel(name: &'static str, description: &str, uses_threads: bool) -> Entry {
    let json = json!({ "name": name, "description": description, "uses_threads": uses_threads });
    (name, description.to_owned(), json)
}

fn backend(backend: Backend) -> Entry {
    let device = backend.device();
    let adapter = match &device {
        Some(device) => format!(": on {device}"),
        None if backend.uses_device() => ": no adapter was found".to_owned(),
        None => String::new(),
    };
    let json = json!({
        "name": backend.name(),
        "description": backend.description(),
        "uses_threads": backend.uses_threads(),
        "uses_simd": backend.uses_simd(),
        "uses_device": backend.uses_device(),
        "device": device.map(|it| json!({ "name": it.name(), "is_software": it.is_software() })),
    });
    (backend.name(), format!("{}{adapter}", backend.description()), json)
}

/// The JSON lists only the instruction sets that this processor has, so the others are `null`.
fn instruction_set(simd: Simd) -> Entry {
    let state = match simd {
        _ if simd == Simd::default() => "the default",
        _ if simd.is_available() => "available",
        _ => "not on this processor",
    };
    (simd.name(), state.to_owned(), simd.is_available().then(|| simd.name()).into())
}

fn pattern_format(format: Format) -> Entry {
    let (name, extensions) = (format.name(), format.extensions());
    let text = match extensions {
        [] => "read only".to_owned(),
        _ => format!("read, and written as .{}", extensions.join(" or .")),
    };
    (name, text, json!({ "name": name, "writable": format.can_write(), "extensions": extensions }))
}
