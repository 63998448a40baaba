//! The `lifebench` command. Each subcommand parses its flags, calls the library and prints.

#[cfg(target_os = "linux")]
mod allocator;
mod args;
mod bench;
mod check;
mod compare;
mod completions;
mod destination;
mod engines;
mod ensemble;
mod exit;
mod graph;
mod hints;
mod job;
mod list;
mod output;
mod progress;
mod rail;
mod report;
mod run;
mod show;
mod signals;
mod simulation;
mod soak;
mod status;
mod view;
mod zombies;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use exit::Exit;
use job::Job;

/// Runs Game of Life backends and graph search kernels, checks their answers, and times them.
#[derive(Parser)]
#[command(name = "lifebench", version, max_term_width = 100, after_help = AFTER_HELP)]
enum Command {
    /// Step a pattern, report on the result and perhaps write it to a file
    Run(run::Args),
    /// Draw a pattern as text
    Show(show::Args),
    /// Watch a pattern, or a running soak, in the terminal
    View(view::Args),
    /// Check the backends, the kernels or your own engines, on one input or on random cases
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
    /// Show how far a soak has got, and whether it is running
    Status(status::Args),
    /// Run many random soups until they repeat, and give means with confidence intervals
    Sweep(ensemble::sweep::Args),
    /// Run the random soups of apgsearch, and count the objects that they leave
    Census(ensemble::census::Args),
    /// Find distances in steps on a map or a graph, by breadth-first search
    Bfs(graph::bfs::Args),
    /// Find distances by weight, or a negative cycle
    Sssp(graph::sssp::Args),
    /// Write a generated graph or map to a file, or convert a graph file
    Generate(graph::generate::Args),
    /// Let zombies chase humans over a map
    Zombies(zombies::Args),
    /// Play a board game of claiming rail routes, once or as a tournament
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

Exit status:
  0    done
  1    a check failed, results regressed, or there is a negative cycle
  2    bad usage or input
  3    a limit was reached, such as that on memory or time
  130  interrupted by a signal";

/// Runs the command as a program of its own.
pub fn main() -> ExitCode {
    ExitCode::from(start(env::current_exe(), env::args_os().collect()))
}

/// Runs the command, and returns its exit status. `program` is a file that runs it again.
///
/// The Python package builds this file as a library, and calls this from a script.
pub fn start(program: io::Result<PathBuf>, arguments: Vec<OsString>) -> u8 {
    let set_up_and_run = || -> Result<Exit> {
        #[cfg(target_os = "linux")]
        allocator::install()?;
        let (command, job) = (Command::parse_from(arguments), Job::start(program)?);
        Ok(job.end(run(command, &job)))
    };
    let exit = set_up_and_run().unwrap_or_else(|error| {
        output::note(format_args!("error: the process could not be set up: {error:#}"));
        Exit::Limit
    });
    exit as u8
}

fn run(command: Command, job: &Job) -> Result<Exit> {
    match command {
        Command::Run(args) => run::run(&args, job),
        Command::Show(args) => show::run(&args, job),
        Command::Check(args) => check::run(&args, job),
        Command::Bench(args) => bench::run(&args, job),
        Command::BenchWorker => bench::work(),
        Command::Report(args) => report::run(&args, job),
        Command::Compare(args) => compare::run(&args),
        Command::Bfs(args) => graph::bfs::run(&args, job),
        Command::Sssp(args) => graph::sssp::run(&args, job),
        Command::Generate(args) => graph::generate::run(&args, job),
        Command::View(args) => view::run(&args, job),
        Command::Soak(args) => soak::run(&args, job),
        Command::Status(args) => status::run(&args),
        Command::Sweep(args) => ensemble::sweep::run(&args, job),
        Command::Census(args) => ensemble::census::run(&args, job),
        Command::Zombies(args) => zombies::run(&args, job),
        Command::Rail(args) => rail::run(&args, job),
        Command::List(args) => list::run(&args),
        Command::Completions(args) => completions::run(&args, &Command::command()),
    }
}
