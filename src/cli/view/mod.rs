//! `lifebench view`, and the terminal viewer that `zombies --view` shares with it.
//!
//! Three threads talk through channels, so that a key takes effect at once however long a step
//! takes:
//!
//! - The input thread (`terminal`) reads keys and mouse events, and sends them to the main thread.
//! - The worker (`worker`) owns the [`Model`]. It steps it, and sends a screen-sized scene of what
//!   the camera sees.
//! - The main thread (`app`) owns the camera, and draws the latest scene through it.

mod app;
mod life;
pub mod model;
pub mod picture;
mod screen;
mod soak;
mod terminal;
#[cfg(all(test, unix))]
mod tests;
mod worker;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use lifebench::soak::Status;
use lifebench::{Backend, Count, Pattern, Universe, WriteOptions, clock_time};
use rayon::ThreadPool;

use crate::args::{PATTERN_HELP, Processor, Reading};
use crate::exit::Exit;
use crate::job::Job;
use app::App;
use life::LifeModel;
use model::Model;
use picture::{DEFAULT_INTERVAL, parse_seconds};
use soak::{POLL_INTERVAL, SoakModel};
use worker::{MAX_STRIDE, Pace};

const EMPTY_BOARD: &str = "B3/S23:P60,28";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[arg(help = format!("{PATTERN_HELP} [default: an empty board of 60 x 28]"))]
    pattern: Option<OsString>,

    /// The time between steps, such as 0.5 or 20ms; 0 is full speed [default: 0.1]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    interval: Option<Duration>,

    /// How many generations each step advances, such as 100 or 2^20
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_stride)]
    #[arg(allow_negative_numbers = true)]
    stride: u64,

    /// How many generations to step before the viewer opens
    #[arg(long, value_name = "N", default_value = "0", allow_negative_numbers = true)]
    gens: Count,

    /// Step a private copy of a running soak's last checkpoint, instead of following the soak
    ///
    /// --gens, --rule and --backend imply it.
    #[arg(long)]
    copy: bool,

    /// Start paused
    #[arg(long)]
    paused: bool,

    /// Colour births green and deaths red
    #[arg(long)]
    changes: bool,

    /// The backend to start on; `lifebench list` names them [default: auto]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    processor: Processor,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    require_terminal(
        "`view` needs a terminal; `show` prints a pattern as text, and `run --out x.png` draws it",
    )?;
    let (pool, options) = (pool(&args.processor)?, args.processor.options(args.reading.memory())?);
    let folder = args.pattern.as_deref().map(Path::new).filter(|path| path.is_dir());
    let soak = folder.and_then(|folder| Some((folder, Status::read(folder).ok()?)));
    if let Some((folder, status)) =
        soak.as_ref().filter(|(_, status)| status.is_running && !args.wants_copy())
    {
        let model = SoakModel::new(folder, status.clone(), args.reading.read_options()?).context(
            "a soak can be followed only by someone who may write in its folder; try --copy",
        )?;
        let pace = Pace {
            interval: args.interval.unwrap_or(POLL_INTERVAL).max(POLL_INTERVAL),
            stride: 1,
            is_playing: !args.paused,
        };
        return App::run(Box::new(model), pace, pool, job);
    }
    let (start, write_options) = args.load()?;
    let build = || LifeModel::new(start, args.backend.unwrap_or_default(), options, write_options);
    let mut life = job.waiting("loading", || pool.install(build))?;
    life.marks_changes = args.changes;
    if let Some((_, Status { is_running, checkpoint_age, .. })) = soak {
        let state = if is_running { "runs on" } else { "is not running" };
        life.greeting = format!(
            "a private copy of a checkpoint that is {} old; the soak {state}",
            clock_time(checkpoint_age)
        );
    }
    job.stepping(&args.gens, |_| pool.install(|| life.run_for(&args.gens, &job.control)))?;
    if job.is_interrupted() {
        return Ok(Exit::Interrupted);
    }
    let pace = Pace {
        interval: args.interval.unwrap_or(DEFAULT_INTERVAL),
        stride: args.stride,
        is_playing: !args.paused && args.pattern.is_some(),
    };
    App::run(Box::new(life), pace, pool, job)
}

/// Shows the model that `load` returns, for a command's `--view` flag. The viewer opens paused, so
/// that the user can edit the model first.
pub fn run_model(
    load: impl FnOnce() -> Result<Box<dyn Model>> + Send,
    interval: Option<Duration>,
    processor: &Processor,
    job: &Job,
) -> Result<Exit> {
    require_terminal(
        "--view needs a terminal; without it the map is printed as text, and `--out x.png` draws \
         it",
    )?;
    let pool = pool(processor)?;
    let model = job.waiting("loading", || pool.install(load))?;
    let pace =
        Pace { interval: interval.unwrap_or(DEFAULT_INTERVAL), stride: 1, is_playing: false };
    App::run(model, pace, pool, job)
}

impl Args {
    fn wants_copy(&self) -> bool {
        self.copy || self.gens != 0 || self.backend.is_some() || self.reading.rule.is_some()
    }

    fn load(&self) -> Result<(Universe, WriteOptions)> {
        if let Some(pattern) = &self.pattern {
            let loaded = self.reading.load(pattern)?;
            return Ok((loaded.universe, loaded.write_options));
        }
        let rule = self.reading.rule.clone().map_or_else(|| EMPTY_BOARD.parse(), Ok)?;
        let mut write_options = WriteOptions::default();
        write_options.memory = self.reading.memory();
        Ok((Universe::new(Pattern::new(), rule), write_options))
    }
}

fn pool(processor: &Processor) -> Result<ThreadPool> {
    Ok(lifebench::thread_pool(processor.threads.unwrap_or(0))?)
}

/// Fails with `refusal` unless standard output is a terminal. Standard input need not be one: if it
/// carries a pattern, the keys are read from the terminal itself.
fn require_terminal(refusal: &str) -> Result<()> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    ensure!(io::stdout().is_terminal() && !is_dumb, "{refusal}");
    Ok(())
}

fn parse_stride(text: &str) -> Result<u64> {
    match text.parse::<Count>()?.to_u64() {
        Some(stride @ 1..=MAX_STRIDE) => Ok(stride),
        _ => bail!("it is not from 1 to 2^62"),
    }
}
