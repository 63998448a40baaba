//! `lifebench zombies`: sets up a pursuit, takes its turns, and reports the outcome.

mod report;
mod view;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lifebench::games::zombies::{History, Kind, MapStyle, Pursuit};
use lifebench::graph::{Arcs, BfsKernel};
use lifebench::render::{Film, PictureFormat};
use lifebench::{Count, MemoryLimit};

use crate::args::Processor;
use crate::destination::{Destination, ends_in, print_report};
use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::view::{picture, run_model};
use report::Report;
use view::ZombieModel;

/// The memory for a row of the history, in a list that grows by doubling.
const BYTES_PER_TURN: u128 = 112;
/// The numbers of agents when neither a map nor any agent is given.
const DEFAULT_HUMANS: u64 = 20;
const DEFAULT_ZOMBIES: u64 = 4;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    setup: Setup,

    /// How many turns to take
    #[arg(long, value_name = "N", default_value = "10", value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    turns: u64,

    /// Also print each cell's final distance to the nearest zombie or human, or shade a picture by
    /// it
    #[arg(long, value_name = "zombies|humans", value_parser = parse_kind)]
    field: Option<Kind>,

    /// Take the same turns again in plain serial code, and exit with 1 if the outcome differs
    #[arg(long)]
    verify: bool,

    /// Write the final state to a .map or .txt file (- is standard output), the history to a .csv
    /// file, or a picture to a .png or .gif file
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

type Cell = (usize, usize);

#[derive(clap::Args)]
struct Setup {
    /// A map file, - for standard input, or grid:WxH[,obstacles=P] [default: grid:40x30]
    map: Option<OsString>,

    /// Add N humans on random free cells [default: 20 if no map or other agent is given]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    humans: Option<u64>,

    /// Add N zombies on random free cells [default: 4 if no map or other agent is given]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    zombies: Option<u64>,

    /// Add a human at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    human: Vec<Cell>,

    /// Add a zombie at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    zombie: Vec<Cell>,

    /// Add an obstacle at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    obstacle: Vec<Cell>,

    /// The seed for placing agents and breaking ties
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// The BFS kernel that computes the distances; `lifebench list` names them
    #[arg(long, value_name = "NAME", default_value_t)]
    kernel: BfsKernel,

    /// The most memory to use, such as 2G [default: three quarters of what the machine allows]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    #[command(flatten)]
    processor: Processor,
}

impl Setup {
    fn memory(&self) -> MemoryLimit {
        self.memory.unwrap_or_default()
    }

    /// Builds the pursuit. The agents on the map are added first, then those at given cells, and
    /// then the random ones.
    fn pursuit(&self) -> Result<Pursuit> {
        let map = self.map.as_ref().map(|map| Pursuit::load(map, self.memory()));
        let mut pursuit = map.transpose()?.unwrap_or_default();
        pursuit.set_seed(self.seed);
        pursuit.set_kernel(self.kernel, self.processor.simd()?)?;
        self.obstacle.iter().try_for_each(|&(x, y)| pursuit.add_obstacle(x, y))?;

        let names_agents = self.humans.or(self.zombies).is_some()
            || !self.human.is_empty()
            || !self.zombie.is_empty();
        let (humans, zombies) = match self.map {
            None if !names_agents => (DEFAULT_HUMANS, DEFAULT_ZOMBIES),
            _ => (self.humans.unwrap_or(0), self.zombies.unwrap_or(0)),
        };
        let agents = u128::from(humans) + u128::from(zombies);
        self.memory().check(bytes_needed(&pursuit, agents), "the pursuit")?;
        for (kind, cells, count) in
            [(Kind::Human, &self.human, humans), (Kind::Zombie, &self.zombie, zombies)]
        {
            cells.iter().try_for_each(|&(x, y)| pursuit.add(kind, x, y))?;
            pursuit.scatter(kind, count.try_into()?)?;
        }
        if !names_agents && pursuit.count(Kind::Human) + pursuit.count(Kind::Zombie) == 0 {
            output::warn(&["nobody is on the map; add some with --humans and --zombies".into()]);
        }
        Ok(pursuit)
    }
}

/// What is written to `--out`.
enum OutputContent {
    Map(MapStyle),
    History(History),
    Picture(PictureFormat, Box<Film>),
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    if args.view {
        let Args { setup, field, picture, .. } = args;
        let load = || Ok(Box::new(ZombieModel::new(setup.pursuit()?, *field)) as _);
        return run_model(load, picture.interval, &setup.processor, job);
    }
    args.picture.check(args.out.as_deref().and_then(PictureFormat::from_path))?;
    let (out, mut content) = args.out.as_deref().map(|path| args.output(path)).transpose()?.unzip();
    args.setup.processor.in_pool(|| {
        let start = Instant::now();
        let mut pursuit = job.waiting("loading", || args.setup.pursuit())?;
        let load_time = start.elapsed();
        args.check_memory(&pursuit, content.as_ref())?;

        let reference = args.verify.then(|| pursuit.clone());
        let mut time = Duration::ZERO;
        args.add_frame_if_due(&mut pursuit, &mut content, false)?;
        job.begin_work();
        job.attempt(take_turns(args.turns, job, || {
            let start = Instant::now();
            let bites = pursuit.turn()?;
            time += start.elapsed();
            if let Some(OutputContent::History(history)) = &mut content {
                history.record(&pursuit, bites);
            }
            args.add_frame_if_due(&mut pursuit, &mut content, false)
        }));
        let has_all_turns = pursuit.turns() == args.turns;
        if !has_all_turns {
            output::note(format_args!("stopped after {} turns", pursuit.turns()));
            job.attempt(args.add_frame_if_due(&mut pursuit, &mut content, true));
        }
        let field_time = pursuit.field_time();
        let verified = reference.and_then(|start| matches_reference(start, &pursuit, job));

        let is_wrong = verified == Some(false);
        if is_wrong {
            output::note("error: the answer is wrong: the reference turns end in another state");
        } else if let Some((asked, content)) = out.as_ref().zip(content.as_ref()) {
            let out = asked.for_result(has_all_turns);
            let saved = job.attempt(content.save(&pursuit, &out, job));
            saved.inspect(|()| out.explain_move_from(asked));
        }
        // The distances are in the picture, and would bury the figures if they were printed too.
        let is_drawn = matches!(content, Some(OutputContent::Picture(..))) && !args.json;
        let field = args.field.filter(|_| !is_drawn);
        let partial = !has_all_turns || verified.is_some() != args.verify;
        let report = Report { field, verified, partial, time, field_time, load_time };
        let text = match &out {
            _ if args.json => report.json(&mut pursuit)?,
            Some(out) if out.is_stdout() => report.summary(&pursuit),
            _ => report.text(&mut pursuit)?,
        };
        print_report(job, &out, args.json, text);
        Ok(if is_wrong { Exit::No } else { Exit::Done })
    })
}

/// Calls `turn` for each of `turns`, or until a signal comes.
fn take_turns(turns: u64, job: &Job, mut turn: impl FnMut() -> Result<()>) -> Result<()> {
    job.counting(turns, "turns", || {
        (0..turns).take_while(|_| !job.is_interrupted()).try_for_each(|done| {
            job.control.set_progress(done as f64);
            turn()
        })
    })
}

/// Whether reference turns lead from `start` to `end`, or `None` if a signal has stopped them.
fn matches_reference(mut start: Pursuit, end: &Pursuit, job: &Job) -> Option<bool> {
    job.attempt(take_turns(end.turns(), job, || {
        start.reference_turn();
        Ok(())
    }))?;
    (start.turns() == end.turns()).then(|| start == *end)
}

impl Args {
    fn output(&self, path: &Path) -> Result<(Destination, OutputContent)> {
        let out = Destination::new("--out", path)?;
        out.refuse_json(self.json)?;
        let content = match (PictureFormat::from_path(path), map_style(path)) {
            (Some(format), _) => {
                let film = Film::new(self.picture.options(format, self.setup.memory()))?;
                OutputContent::Picture(format, film.into())
            }
            (_, Some(style)) => OutputContent::Map(style),
            _ if out.is_plain_stream() => OutputContent::Map(MapStyle::Rows),
            _ if out.ends_in(".csv") => OutputContent::History(History::default()),
            _ => bail!("{path:?} does not end in .map, .txt, .csv, .png or .gif"),
        };
        ensure!(
            self.field.is_none() || !out.is_stdout(),
            "--field and `--out -` both need standard output; give --out a file"
        );
        // Only a map may overwrite the input, which lets a user play on in the same file.
        if !matches!(content, OutputContent::Map(_)) {
            out.refuse_inputs("the map", &self.setup.map)?;
        }
        Ok((out, content))
    }

    /// Adds a frame if this turn needs one. Every picture shows the last turn, and a GIF also shows
    /// evenly spaced turns from the start.
    fn add_frame_if_due(
        &self,
        pursuit: &mut Pursuit,
        content: &mut Option<OutputContent>,
        ends_early: bool,
    ) -> Result<()> {
        let Some(OutputContent::Picture(format, film)) = content else { return Ok(()) };
        let (turn, per_frame) = (pursuit.turns(), self.turns.div_ceil(self.picture.frames() - 1));
        let is_last = ends_early || turn == self.turns;
        if is_last || *format == PictureFormat::Gif && turn.is_multiple_of(per_frame) {
            film.add_pursuit(pursuit, self.field)?;
        }
        Ok(())
    }

    fn check_memory(&self, pursuit: &Pursuit, content: Option<&OutputContent>) -> Result<()> {
        let has_history = matches!(content, Some(OutputContent::History(..)));
        let history = u128::from(has_history) * u128::from(self.turns) * BYTES_PER_TURN;
        let agents = (pursuit.count(Kind::Human) + pursuit.count(Kind::Zombie)) as u128;
        let playing = bytes_needed(pursuit, agents) * if self.verify { 2 } else { 1 };
        let printing = report::bytes_needed(pursuit, self.json, self.field.is_some());
        Ok(self.setup.memory().check(playing + printing + history, "the pursuit and its report")?)
    }
}

impl OutputContent {
    fn save(&self, pursuit: &Pursuit, out: &Destination, job: &Job) -> Result<()> {
        match self {
            Self::Map(style) => {
                let left_out = out.save(|file| pursuit.write_map(*style, file))?;
                if let Some(warning) = left_out.and_then(left_out_warning) {
                    output::warn(&[warning + "; --json lists them all"]);
                }
                Ok(())
            }
            Self::History(history) => out.save(|file| history.write_csv(file)).map(drop),
            Self::Picture(format, film) => picture::save(film, *format, out, job),
        }
    }
}

fn map_style(path: &Path) -> Option<MapStyle> {
    let styles = [(".map", MapStyle::MovingAi), (".txt", MapStyle::Rows)];
    styles.into_iter().find(|(extension, _)| ends_in(path, extension)).map(|(_, style)| style)
}

fn left_out_warning(agents: usize) -> Option<String> {
    let cause = "a map holds one of each kind on a cell";
    (agents > 0).then(|| format!("{cause}, so it leaves out {agents} of the agents"))
}

/// Parses a count such as `1000`, `1_000`, `1e6` or `2^20`.
fn parse_count(text: &str) -> Result<u64> {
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

/// The memory for playing. Each cell has two distances and its part of the kernel's memory. Each
/// agent has a cell and an index, a copy of both for sorting, and an entry among a field's sources.
fn bytes_needed(pursuit: &Pursuit, agents: u128) -> u128 {
    pursuit.grid().vertex_count() as u128 * 16 + agents * 20
}

fn parse_cell(text: &str) -> Result<Cell> {
    let numbers = text.trim_matches(['(', ')', '[', ']']).split(',');
    match Vec::from_iter(numbers.map(|number| number.trim().parse::<i128>()))[..] {
        [Ok(x), Ok(y)] => match (x.try_into(), y.try_into()) {
            (Ok(x), Ok(y)) => Ok((x, y)),
            _ => bail!("it is off the grid, whose cells start at 0,0"),
        },
        _ => bail!("it is not a column and a row such as 3,4"),
    }
}
