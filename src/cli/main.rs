//! The `lifebench` command. Each subcommand parses its flags, calls the library and prints.

mod args;
mod bench;
mod check;
mod compare;
mod completions;
mod exit;
mod field;
mod graph;
mod list;
mod output;
mod rail;
mod report;
mod run;
mod show;
mod simulation;
mod soak;
mod view;
mod watch;
mod zombies;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use exit::Exit;

/// Steps Game of Life patterns and searches graphs in many ways, checks the answers, and times them.
#[derive(Parser)]
#[command(name = "lifebench", version, after_help = AFTER_HELP)]
enum Command {
    /// Step a pattern, report on the result and perhaps write it to a file
    Run(run::Args),
    /// Draw a pattern as text
    Show(show::Args),
    /// Watch a pattern in the terminal
    View(view::Args),
    /// Compare the backends, or your own engine, cell for cell on a pattern or on random cases
    Check(check::Args),
    /// Verify and time the backends and kernels on a suite of workloads, a pattern or a graph
    Bench(bench::Args),
    #[command(name = bench::WORKER, hide = true)]
    BenchWorker,
    /// Turn saved benchmark results into a page with plots, or a table
    Report(report::Args),
    /// Show what changed between two saved benchmark results, and fail on a regression
    Compare(compare::Args),
    /// Step a pattern for a long time, with checkpoints and spot checks
    Soak(soak::Args),
    /// Find distances in steps on a map or a graph, by breadth-first search
    Bfs(graph::bfs::Args),
    /// Find distances by weight, or a negative cycle, by Bellman-Ford
    Sssp(graph::sssp::Args),
    /// Let zombies chase humans over a map
    Zombies(zombies::Args),
    /// Play the rail game, once or as a tournament
    Rail(rail::Args),
    /// List the backends, kernels, instruction sets, built-in patterns and file formats
    List(list::Args),
    /// Print a script that completes commands, flags and names in a shell
    Completions(completions::Args),
}

const AFTER_HELP: &str = "\
Examples:
  lifebench bench --quick
  lifebench check --random 100
  lifebench bench --pattern acorn --gens 5206
  lifebench run soup:1024x1024 --rule B36/S23:T1024,1024 --gens 1e4 --out ash.rle
  lifebench show xkcd --gens 10 --window -3..9,-6..11
  lifebench bfs grid:1024x1024,obstacles=0.3 --random-sources 8 --verify --out heat.png

Exit status: 0 done, 1 the answer is no, 2 bad usage or input, 3 a limit was reached, 130 \
                          interrupted";

fn main() -> ExitCode {
    let command = Command::parse();
    let outcome = watch::Watch::install().and_then(|watch| match command {
        Command::Run(args) => run::run(&args, &watch),
        Command::Show(args) => show::run(&args, &watch),
        Command::Check(args) => check::run(&args, &watch),
        Command::Bench(args) => bench::run(&args, &watch),
        Command::BenchWorker => bench::work(),
        Command::Report(args) => report::run(&args, &watch),
        Command::Compare(args) => compare::run(&args),
        Command::Bfs(args) => graph::bfs::run(&args, &watch),
        Command::Sssp(args) => graph::sssp::run(&args, &watch),
        Command::View(args) => view::run(&args, &watch),
        Command::Soak(args) => soak::run(&args, &watch),
        Command::Zombies(args) => zombies::run(&args, &watch),
        Command::Rail(args) => rail::run(&args, &watch),
        Command::List(args) => list::run(&args),
        Command::Completions(args) => completions::run(&args, &Command::command()),
    });
    let exit = outcome.unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        Exit::from(&error)
    });
    ExitCode::from(exit as u8)
}
