//! `lifebench run`: step a pattern, report on it, and perhaps write it out.

mod stability;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use lifebench::render::{Film, PictureFormat};
use lifebench::soak::{Observer, Stability};
use lifebench::{Count, Format, Summary, Universe};
use serde_json::json;

use crate::args::parse_interval;
use crate::destination::{Destination, print_report};
use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::simulation::{self, Simulation};
use crate::view::picture;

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

/// A result that took longer than this is saved in another format if it cannot be saved as asked.
const WORTH_RESCUING: Duration = Duration::from_secs(1);

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let [out, history] = &args.destinations()?;
    args.simulation.processor.in_pool(|| {
        let mut simulation = Simulation::load(&args.simulation)?;
        let format = args.format(out.as_ref(), &simulation.universe)?;
        let mut film = args.picture.film(args.picture_format(), simulation.options.memory)?;
        let mut stability = None;
        let is_complete = match &mut film {
            Some(film) if args.is_animated() => args.record(film, &mut simulation, job)?,
            _ if args.is_observed() => {
                args.observe(&mut simulation, history.as_ref(), &mut stability, job)?
            }
            _ => simulation.advance(&args.simulation.generations(), job)?,
        };
        let summary = match simulation.has_begun() {
            true => job.attempt(simulation.summary()),
            false => Some(simulation.summary()?),
        };
        let report = (summary.as_ref())
            .map(|summary| args.report(&simulation, summary, stability.as_ref(), is_complete));
        let bounds = summary.and_then(|summary| summary.bounds);
        if film.is_some() && bounds.is_some_and(|bounds| bounds.to_area().is_none()) {
            output::warn(&["the picture shows only the cells with 64-bit coordinates".to_owned()]);
        }
        job.begin_work();
        if let Some(asked) = out {
            let out = asked.for_result(is_complete);
            let drawn = film.and_then(|film| job.attempt(args.draw(film, &simulation, &out, job)));
            let saved = drawn.or_else(|| save_cells(simulation, &out, format, job));
            saved.inspect(|()| out.explain_move_from(asked));
        }
        if let Some(report) = report {
            print_report(job, out.iter().chain(history), args.json, report);
        }
        Ok(Exit::Done)
    })
}

/// Saves the cells in `format`. If that fails after long work, or if there is no format because a
/// picture was wanted and could not be drawn, it tries the formats that hold most.
fn save_cells(
    simulation: Simulation,
    out: &Destination,
    format: Option<Format>,
    job: &Job,
) -> Option<()> {
    let is_worth_rescuing = out.is_file() && simulation.step_time > WORTH_RESCUING;
    let options = simulation.write_options.clone();
    let universe = simulation.into_universe();
    let save = |out: &Destination, format| {
        let warnings = out.save(|file| lifebench::write(&universe, format, &options, file))?;
        output::warn(&warnings.unwrap_or_default());
        anyhow::Ok(())
    };
    let saved = format.and_then(|format| job.attempt(save(out, format)));
    if saved.is_none() && is_worth_rescuing {
        let others = [Format::usual_for(&universe.rule), Format::Macrocell];
        for other in others.into_iter().filter(|&other| Some(other) != format) {
            let rescue = out.beside("", format!(".{}", other.extensions()[0]).as_ref());
            if save(&rescue, other).is_ok() {
                output::note(format_args!("the result is saved in {:?} instead", rescue.path()));
                break;
            }
        }
    }
    saved
}

impl Args {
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
    fn record(&self, film: &mut Film, simulation: &mut Simulation, job: &Job) -> Result<bool> {
        let (gens, frames) = (&self.simulation.generations(), self.picture.frames());
        if *gens == 0 {
            output::warn(&["without --gens, the GIF has one frame".to_owned()]);
        }
        simulation.drive(Some(gens), job, |stepper, start| {
            film.record(stepper, &start.rule, gens, frames, &job.control)
        })
    }

    fn draw(&self, mut film: Film, of: &Simulation, out: &Destination, job: &Job) -> Result<()> {
        if !self.is_animated() {
            film.add_cells(of.cells(), &of.universe.rule)?;
        }
        let format = if self.is_animated() { PictureFormat::Gif } else { PictureFormat::Png };
        picture::save(&film, format, out, job)
    }

    /// Those of `--out` and `--history`.
    fn destinations(&self) -> Result<[Option<Destination>; 2]> {
        ensure!(
            !(self.is_animated() && self.is_observed()),
            "a GIF cannot be made together with --history or --until-stable; a PNG can"
        );
        let check = |flag, path: &Option<PathBuf>, may_replace_pattern: bool| {
            let Some(path) = path else { return Ok(None) };
            let destination = Destination::new(flag, path)?;
            destination.refuse_json(self.json)?;
            if !may_replace_pattern {
                destination.refuse_inputs("the pattern", [&self.simulation.pattern])?;
            }
            anyhow::Ok(Some(destination))
        };
        // Stepping a pattern's file in place is a fair use.
        let out = check("--out", &self.out, self.picture_format().is_none())?;
        let history = check("--history", &self.history, false)?;
        if let (Some(history), Some(out)) = (&history, &out) {
            history.refuse_sharing(out)?;
        }
        Ok([out, history])
    }

    /// Steps as [`Simulation::advance`] does, and looks at the cells on the way.
    fn observe(
        &self,
        simulation: &mut Simulation,
        history: Option<&Destination>,
        stability: &mut Option<Stability>,
        job: &Job,
    ) -> Result<bool> {
        let mut observer = Observer::default();
        let has_limit = self.simulation.gens.is_some() || !self.until_stable;
        observer.generations = has_limit.then(|| self.simulation.generations());
        observer.sample_every = self.every.clone();
        observer.until_stable = self.until_stable;
        observer.memory = simulation.options.memory;
        simulation.drive(observer.generations.as_ref(), job, |stepper, start| {
            // It is opened only now, so that a refusal leaves an old history as it is.
            let mut log = history.map(|history| history.open_log(job)).transpose()?;
            let log = log.as_mut().map(|log| log as &mut dyn Write);
            let observed = observer.run(stepper, start, log, &job.control)?;
            *stability = observed.stability;
            Ok((observed.generations, observed.stepping))
        })
    }

    /// Settled before stepping, so that hours of work do not end in a refusal.
    fn format(
        &self,
        out: Option<&Destination>,
        Universe { rule, .. }: &Universe,
    ) -> Result<Option<Format>> {
        let Some(out) = out.filter(|_| self.picture_format().is_none()) else { return Ok(None) };
        let format = match self.out_format {
            Some(format) => format,
            None if out.is_plain_stream() => Format::usual_for(rule),
            None => Format::from_path(out.path())
                .map_err(|error| anyhow!("{error}, or .png or .gif for a picture"))?,
        };
        format.check_can_hold(rule)?;
        Ok(Some(format))
    }

    fn report(
        &self,
        simulation: &Simulation,
        summary: &Summary,
        stability: Option<&Stability>,
        is_complete: bool,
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
            let json = output::merged(output::merged(state.json(), times), stability.into());
            return output::marked(json, is_complete).to_string();
        }
        let mut lines = state.lines();
        if self.until_stable {
            lines.extend(stability::lines(stability, rule.dimensions()));
        }
        lines.push(("time", format!("{stepping:.2?} stepping, {loading:.2?} loading")));
        output::aligned("", lines)
    }
}
