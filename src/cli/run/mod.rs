//! `lifebench run`: step a pattern, report on it, and perhaps write it out.

mod stability;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use lifebench::render::{Film, PictureFormat};
use lifebench::soak::{Observer, Stability};
use lifebench::{Count, Format, Summary, Universe};
use serde_json::json;

use crate::args::parse_interval;
use crate::exit::Exit;
use crate::output::{self, is_stdout};
use crate::simulation::{self, Simulation};
use crate::view::picture;
use crate::watch::Watch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    simulation: simulation::Args,

    /// Write the result in the format of this file's extension, or draw it as .png or .gif; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write in this format, whatever the extension [default for standard output: rle, or xyz in 3D]
    #[arg(long, value_name = "FORMAT", requires = "out")]
    out_format: Option<Format>,

    /// Write samples of population, bounds, digest, rate and memory to this file as CSV; - is standard output
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,

    /// The generations between two samples [default: more as the run grows longer]
    #[arg(long, value_name = "N", requires = "history", value_parser = parse_interval)]
    every: Option<Count>,

    /// Stop once the population has become periodic, which is a heuristic; --gens is then the most to step
    #[arg(long)]
    until_stable: bool,

    #[command(flatten)]
    picture: picture::OfCells,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    args.check_destinations()?;
    args.simulation.processor.in_pool(|| {
        let mut simulation = Simulation::load(&args.simulation)?;
        let destination = args.destination(&simulation.universe)?;
        let mut film = args.picture.film(args.picture_format(), simulation.options.memory)?;
        let mut stability = None;
        let has_finished = match &mut film {
            Some(film) if args.is_animated() => args.record(film, &mut simulation, watch)?,
            _ if args.is_observed() => args.observe(&mut simulation, &mut stability, watch)?,
            _ => simulation.advance(&args.simulation.generations(), watch)?,
        };
        if !has_finished {
            return Ok(Exit::Interrupted);
        }
        let summary = simulation.summary()?;
        let report = args.report(&simulation, &summary, stability.as_ref());
        if film.is_some() && summary.bounds.is_some_and(|bounds| bounds.to_area().is_none()) {
            output::warn(&["the picture shows only the cells with 64-bit coordinates".to_owned()]);
        }
        if let Some((path, format)) = destination {
            write(simulation, path, format, watch)?;
        } else if let (Some(mut film), Some(format), Some(path)) =
            (film, args.picture_format(), &args.out)
        {
            if !args.is_animated() {
                film.add_cells(simulation.cells(), &simulation.universe.rule)?;
            }
            picture::save(&film, format, path, watch)?;
        }
        if args.writes_to_stdout() {
            output::note(report);
        } else {
            output::print(report)?;
        }
        Ok(if watch.is_interrupted() { Exit::Interrupted } else { Exit::Done })
    })
}

impl Args {
    fn writes_to_stdout(&self) -> bool {
        self.out.iter().chain(&self.history).any(|path| is_stdout(path))
    }

    fn is_observed(&self) -> bool {
        self.history.is_some() || self.until_stable
    }

    fn picture_format(&self) -> Option<PictureFormat> {
        self.out.as_deref().filter(|_| self.out_format.is_none()).and_then(PictureFormat::from_path)
    }

    fn is_animated(&self) -> bool {
        self.picture_format() == Some(PictureFormat::Gif)
    }

    /// Steps as [`Simulation::advance`] does, and adds frames on the way.
    fn record(&self, film: &mut Film, simulation: &mut Simulation, watch: &Watch) -> Result<bool> {
        let (gens, frames) = (&self.simulation.generations(), self.picture.frames());
        if *gens == 0 {
            output::warn(&["without --gens, the GIF has one frame".to_owned()]);
        }
        simulation.drive(Some(gens), watch, |stepper, start| {
            film.record(stepper, &start.rule, gens, frames, &watch.control)
        })
    }

    fn check_destinations(&self) -> Result<()> {
        ensure!(
            !(self.is_animated() && self.is_observed()),
            "a GIF cannot be made together with --history or --until-stable; a PNG can"
        );
        if let Some(path) = &self.history {
            let is_pattern = path.is_file() && is_same_file(path, self.simulation.pattern.as_ref());
            ensure!(!is_pattern, "--history would overwrite the pattern {path:?}");
            let is_out = self.out.as_ref().is_some_and(|out| is_same_file(path, out));
            ensure!(!is_out, "--history and --out both name {path:?}");
            ensure!(
                !(self.json && is_stdout(path)),
                "--json and `--history -` both need standard output; give --history a file"
            );
        }
        let mut paths = self.out.iter().chain(&self.history);
        paths.try_for_each(|path| output::check_destination(path, self.json))
    }

    /// Steps as [`Simulation::advance`] does, and looks at the cells on the way.
    fn observe(
        &self,
        simulation: &mut Simulation,
        stability: &mut Option<Stability>,
        watch: &Watch,
    ) -> Result<bool> {
        let mut observer = Observer::default();
        let has_limit = self.simulation.gens.is_some() || !self.until_stable;
        observer.generations = has_limit.then(|| self.simulation.generations());
        observer.sample_every = self.every.clone();
        observer.until_stable = self.until_stable;
        observer.memory = simulation.options.memory;
        simulation.drive(observer.generations.as_ref(), watch, |stepper, start| {
            let control = &watch.control;
            let observed = match self.history.as_deref() {
                None => observer.run(stepper, start, None, control),
                Some(path) if is_stdout(path) => {
                    observer.run(stepper, start, Some(&mut output::Stdout), control)
                }
                Some(path) => observer.run_and_save(stepper, start, path, control),
            }?;
            *stability = observed.stability;
            Ok((observed.generations, observed.stepping))
        })
    }

    /// Settled before stepping, so that hours of work do not end in a refusal.
    fn destination(&self, Universe { rule, .. }: &Universe) -> Result<Option<(&Path, Format)>> {
        let path = self.out.as_deref().filter(|_| self.picture_format().is_none());
        let Some(path) = path else { return Ok(None) };
        let format = match self.out_format {
            Some(format) => format,
            None if is_stdout(path) => Format::usual_for(rule),
            None => Format::from_path(path)
                .map_err(|error| anyhow!("{error}, or .png or .gif for a picture"))?,
        };
        format.check_can_hold(rule)?;
        Ok(Some((path, format)))
    }

    fn report(
        &self,
        simulation: &Simulation,
        summary: &Summary,
        stability: Option<&Stability>,
    ) -> String {
        let Simulation { universe: Universe { rule, generation, .. }, .. } = simulation;
        let state =
            output::State { rule, backends: &simulation.backends_used(), generation, summary };
        let (stepping, loading) = (simulation.step_time, simulation.load_time);
        if self.json {
            let times =
                json!({ "seconds": stepping.as_secs_f64(), "load_seconds": loading.as_secs_f64() });
            let stability =
                self.until_stable.then(|| stability::json(stability, rule.dimensions()));
            return output::merged(output::merged(state.json(), times), stability.into())
                .to_string();
        }
        let mut lines = state.lines();
        if self.until_stable {
            lines.extend(stability::lines(stability, rule.dimensions()));
        }
        lines.push(("time", format!("{stepping:.2?} stepping, {loading:.2?} loading")));
        output::aligned("", lines)
    }
}

/// However the two are spelled, and whether or not the file exists yet.
fn is_same_file(first: &Path, second: &Path) -> bool {
    let resolve = |path: &Path| {
        let in_folder = || {
            let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
            Some(folder.join(path.file_name()?))
        };
        path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
    };
    resolve(first) == resolve(second)
}

fn write(simulation: Simulation, path: &Path, format: Format, watch: &Watch) -> Result<()> {
    let options = simulation.write_options.clone();
    let universe = simulation.into_universe();
    let warnings = if is_stdout(path) {
        let written = lifebench::write(&universe, format, &options, io::stdout().lock());
        output::unless_closed(written)?.unwrap_or_default()
    } else {
        // Ending the process now would leave a temporary file behind.
        watch.finishing(|| lifebench::save(&universe, path, Some(format), &options))?
    };
    output::warn(&warnings);
    Ok(())
}
