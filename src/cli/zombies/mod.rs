//! `lifebench zombies`: take some turns, and report on them.

mod report;
mod setup;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lifebench::Count;
use lifebench::games::zombies::{History, Kind, MapStyle, Pursuit};

use crate::exit::Exit;
use crate::output;
use crate::watch::Watch;
use report::Report;
use setup::Setup;

/// A row of the history, in a list that grows by doubling.
const BYTES_PER_TURN: u128 = 112;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    setup: Setup,

    /// How many turns to take
    #[arg(long, value_name = "N", default_value = "10", value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    turns: u64,

    /// Also give each cell's final distance to the nearest of these
    #[arg(long, value_name = "zombies|humans", value_parser = parse_kind)]
    field: Option<Kind>,

    /// Take the same turns in plain serial code, and compare the outcomes
    #[arg(long)]
    verify: bool,

    /// Write the final state to a .map or .txt file or - for standard output, or the history to a .csv file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

enum Destination<'a> {
    Stdout,
    Map(&'a Path, MapStyle),
    History(&'a Path, History),
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    let mut destination = args.out.as_deref().map(|path| args.destination(path)).transpose()?;
    args.setup.processor.in_pool(|| {
        let start = Instant::now();
        let mut pursuit = watch.waiting("loading", || args.setup.pursuit())?;
        let load_time = start.elapsed();
        args.check_memory(&pursuit, destination.as_ref())?;

        let reference = args.verify.then(|| pursuit.clone());
        let mut time = Duration::ZERO;
        take_turns(args.turns, watch, || {
            let start = Instant::now();
            let bites = pursuit.turn()?;
            time += start.elapsed();
            if let Some(Destination::History(_, history)) = &mut destination {
                history.record(&pursuit, bites);
            }
            Ok(())
        })?;
        let field_time = pursuit.field_time();
        let verified = reference.map(|start| leads_to(start, &pursuit, watch)).transpose()?;

        let is_wrong = verified == Some(false);
        if is_wrong {
            output::note("error: the answer is wrong: the reference turns end in another state");
        } else if let Some(destination) = &destination {
            destination.write(&pursuit, watch)?;
        }
        let report = Report { field: args.field, verified, time, field_time, load_time };
        match destination {
            _ if args.json => output::print(report.json(&mut pursuit)?).map(drop)?,
            Some(Destination::Stdout) => output::note(report.figures(&pursuit)),
            _ => output::print(report.text(&mut pursuit)?).map(drop)?,
        }
        Ok(match is_wrong {
            _ if watch.is_interrupted() => Exit::Interrupted,
            true => Exit::No,
            false => Exit::Done,
        })
    })
}

fn take_turns(turns: u64, watch: &Watch, mut turn: impl FnMut() -> Result<()>) -> Result<()> {
    watch.counting(turns, "turns", || {
        (0..turns).try_for_each(|done| {
            watch.control.set_progress(done as f64);
            turn()
        })
    })
}

fn leads_to(mut start: Pursuit, end: &Pursuit, watch: &Watch) -> Result<bool> {
    take_turns(end.turns(), watch, || {
        start.reference_turn();
        Ok(())
    })?;
    Ok(start == *end)
}

impl Args {
    fn destination<'a>(&self, path: &'a Path) -> Result<Destination<'a>> {
        output::check_destination(path, self.json)?;
        let name = path.to_string_lossy().to_ascii_lowercase();
        Ok(match name.strip_suffix(".gz").unwrap_or(&name) {
            _ if name == "-" => {
                let cause = "--field and `--out -` both need standard output; give --out a file";
                ensure!(self.field.is_none(), cause);
                Destination::Stdout
            }
            name if name.ends_with(".map") => Destination::Map(path, MapStyle::MovingAi),
            name if name.ends_with(".txt") => Destination::Map(path, MapStyle::Rows),
            name if name.ends_with(".csv") => Destination::History(path, History::default()),
            _ => bail!("{path:?} does not end in .map, .txt or .csv"),
        })
    }

    fn check_memory(&self, pursuit: &Pursuit, destination: Option<&Destination<'_>>) -> Result<()> {
        let has_history = matches!(destination, Some(Destination::History(..)));
        let history = u128::from(has_history) * u128::from(self.turns) * BYTES_PER_TURN;
        let agents = (pursuit.count(Kind::Human) + pursuit.count(Kind::Zombie)) as u128;
        let playing = setup::bytes_needed(pursuit, agents) * if self.verify { 2 } else { 1 };
        let printing = report::bytes_needed(pursuit, self.json, self.field.is_some());
        Ok(self.setup.memory().check(playing + printing + history, "the pursuit and its report")?)
    }
}

impl Destination<'_> {
    fn write(&self, pursuit: &Pursuit, watch: &Watch) -> Result<()> {
        // Ending the process during a save would leave a temporary file behind.
        let left_out = match self {
            Self::Stdout => {
                let written = pursuit.write_map(MapStyle::Rows, io::stdout().lock());
                output::unless_closed(written)?.unwrap_or(0)
            }
            Self::Map(path, style) => watch.finishing(|| pursuit.save_map(*style, path))?,
            Self::History(path, history) => return Ok(watch.finishing(|| history.save_csv(path))?),
        };
        if left_out > 0 {
            output::warn(&[format!(
                "a map holds one of each kind on a cell, so it leaves out {left_out} of the agents; \
                 --json lists them all"
            )]);
        }
        Ok(())
    }
}

/// Takes `1000`, `1_000`, `1e6` and `2^20`.
pub fn parse_count(text: &str) -> Result<u64> {
    let Some(count) = text.parse::<Count>()?.to_u64() else { bail!("it is not below 2^64") };
    Ok(count)
}

fn parse_kind(text: &str) -> Result<Kind> {
    match text.to_ascii_lowercase().trim_end_matches('s') {
        "human" => Ok(Kind::Human),
        "zombie" => Ok(Kind::Zombie),
        _ => bail!("it is not `zombies` or `humans`"),
    }
}
