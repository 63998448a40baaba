//! `lifebench zombies`: take some turns, and report on them.

mod report;
mod setup;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lifebench::Count;
use lifebench::games::zombies::{History, Kind, MapStyle, Pursuit};
use lifebench::render::{Film, PictureFormat};

use crate::exit::Exit;
use crate::output;
use crate::view::{self, picture};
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

    /// Also give each cell's final distance to the nearest of these, or shade a picture by it
    #[arg(long, value_name = "zombies|humans", value_parser = parse_kind)]
    field: Option<Kind>,

    /// Take the same turns in plain serial code, and compare the outcomes
    #[arg(long)]
    verify: bool,

    /// Write the final state to a .map or .txt file or - for standard output, the history to a .csv file, or a .png or .gif picture
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    picture: picture::Args,

    /// Watch and steer the pursuit in the terminal
    #[arg(long, conflicts_with_all = ["turns", "verify", "out", "json", "size", "frames"])]
    view: bool,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

enum Destination<'a> {
    Stdout,
    Map(&'a Path, MapStyle),
    History(&'a Path, History),
    Picture(&'a Path, PictureFormat, Box<Film>),
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    if args.view {
        let Args { setup, field, picture, .. } = args;
        let load = || setup.pursuit();
        return view::run_pursuit(load, *field, picture.interval, &setup.processor, watch);
    }
    args.picture.check(args.out.as_deref().and_then(PictureFormat::from_path))?;
    let mut destination = args.out.as_deref().map(|path| args.destination(path)).transpose()?;
    args.setup.processor.in_pool(|| {
        let start = Instant::now();
        let mut pursuit = watch.waiting("loading", || args.setup.pursuit())?;
        let load_time = start.elapsed();
        args.check_memory(&pursuit, destination.as_ref())?;

        let reference = args.verify.then(|| pursuit.clone());
        let mut time = Duration::ZERO;
        args.add_frame_if_due(&mut pursuit, &mut destination)?;
        take_turns(args.turns, watch, || {
            let start = Instant::now();
            let bites = pursuit.turn()?;
            time += start.elapsed();
            if let Some(Destination::History(_, history)) = &mut destination {
                history.record(&pursuit, bites);
            }
            args.add_frame_if_due(&mut pursuit, &mut destination)
        })?;
        let field_time = pursuit.field_time();
        let verified = reference.map(|start| leads_to(start, &pursuit, watch)).transpose()?;

        let is_wrong = verified == Some(false);
        if is_wrong {
            output::note("error: the answer is wrong: the reference turns end in another state");
        } else if let Some(destination) = &destination {
            destination.write(&pursuit, watch)?;
        }
        // The distances are in the picture, and would bury the figures if they were printed too.
        let is_drawn = matches!(destination, Some(Destination::Picture(..))) && !args.json;
        let field = args.field.filter(|_| !is_drawn);
        let report = Report { field, verified, time, field_time, load_time };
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
        if let Some(format) = PictureFormat::from_path(path) {
            let film = Film::new(self.picture.options(format, self.setup.memory()))?;
            return Ok(Destination::Picture(path, format, film.into()));
        }
        Ok(match map_style(path) {
            Some(style) => Destination::Map(path, style),
            _ if output::is_stdout(path) => {
                let cause = "--field and `--out -` both need standard output; give --out a file";
                ensure!(self.field.is_none(), cause);
                Destination::Stdout
            }
            _ if ends_in(path, ".csv") => Destination::History(path, History::default()),
            _ => bail!("{path:?} does not end in .map, .txt, .csv, .png or .gif"),
        })
    }

    /// A picture has the last turn, and an animation also evenly spaced ones from the start.
    fn add_frame_if_due(
        &self,
        pursuit: &mut Pursuit,
        destination: &mut Option<Destination<'_>>,
    ) -> Result<()> {
        let Some(Destination::Picture(_, format, film)) = destination else { return Ok(()) };
        let (turn, stride) = (pursuit.turns(), self.turns.div_ceil(self.picture.frames() - 1));
        if turn == self.turns || *format == PictureFormat::Gif && turn.is_multiple_of(stride) {
            film.add_pursuit(pursuit, self.field)?;
        }
        Ok(())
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
            Self::Picture(path, format, film) => return picture::save(film, *format, path, watch),
        };
        if let Some(warning) = left_out_warning(left_out) {
            output::warn(&[warning + "; --json lists them all"]);
        }
        Ok(())
    }
}

pub fn map_style(path: &Path) -> Option<MapStyle> {
    let styles = [(".map", MapStyle::MovingAi), (".txt", MapStyle::Rows)];
    styles.into_iter().find(|(extension, _)| ends_in(path, extension)).map(|(_, style)| style)
}

/// A further `.gz` is passed over.
fn ends_in(path: &Path, extension: &str) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).ends_with(extension)
}

pub fn left_out_warning(agents: usize) -> Option<String> {
    let cause = "a map holds one of each kind on a cell";
    (agents > 0).then(|| format!("{cause}, so it leaves out {agents} of the agents"))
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
