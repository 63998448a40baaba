//! `lifebench completions`: a script that completes commands, flags and names in a shell.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;
use lifebench::bench::Peers;
use lifebench::graph::{self, BellmanFordKernel, BfsKernel};
use lifebench::{Backend, Format, Simd};

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

const AFTER_HELP: &str = "\
To load it in each new shell, add one line:
  ~/.bashrc                   eval \"$(lifebench completions bash)\"
  ~/.zshrc, after compinit    eval \"$(lifebench completions zsh)\"
  ~/.config/fish/config.fish  lifebench completions fish | source";

pub fn run(args: &Args, command: &Command) -> Result<Exit> {
    // Generate from a copy without the hidden subcommands, because clap would offer those too.
    let visible = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
    let mut copy = Command::new("lifebench")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(visible.map(with_names));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut copy, "lifebench", &mut script);
    output::print(String::from_utf8(script)?.trim_end())?;
    Ok(Exit::Done)
}

/// A copy of `subcommand` whose flags list their possible values. The real parsers list none,
/// because they accept other spellings too and have their own error messages.
fn with_names(subcommand: &Command) -> Command {
    subcommand.clone().mut_args(|arg: Arg| {
        match arg.get_long().and_then(|flag| names(subcommand.get_name(), flag)) {
            Some(names) => arg.value_parser(PossibleValuesParser::new(names)),
            None => arg,
        }
    })
}

/// The values to offer for `--flag`. Patterns are not offered, because a shell that has a list of
/// values stops offering file names.
fn names(subcommand: &str, flag: &str) -> Option<Vec<&'static str>> {
    let backends = Backend::all().map(Backend::name);
    let bfs = BfsKernel::ALL.iter().map(|kernel| kernel.name());
    let sssp = BellmanFordKernel::ALL.iter().map(|kernel| kernel.name());
    let formats = Format::ALL.iter().map(|format| format.name());
    let writable = Format::ALL.iter().filter(|format| format.can_write());
    let graph_formats = graph::Format::ALL.iter().map(|format| format.name());
    let mut names: Vec<_> = match (subcommand, flag) {
        (_, "backend") => backends.collect(),
        ("bench", "backends") => backends.chain(bfs).chain(sssp).chain(Peers::names()).collect(),
        (_, "backends") => backends.chain(bfs).chain(sssp).collect(),
        ("sssp" | "rail", "kernel") => sssp.collect(),
        (_, "kernel") => bfs.collect(),
        (_, "simd") => Simd::ALL.iter().map(|simd| simd.name()).collect(),
        ("bfs" | "sssp" | "generate", "format") | ("generate", "out-format") => {
            graph_formats.collect()
        }
        ("check" | "bench", "format") => formats.chain(graph_formats).collect(),
        (_, "format") => formats.collect(),
        (_, "out-format") => writable.map(|format| format.name()).collect(),
        (_, "engine-format") => vec!["rle", "pbm", "mc"],
        (_, "engine-grids" | "grids") => vec!["plane", "torus", "box"],
        (_, "header") => vec!["yes", "no"],
        (_, "field") => vec!["zombies", "humans"],
        _ => return None,
    };
    names.sort_unstable();
    names.dedup();
    Some(names)
}
