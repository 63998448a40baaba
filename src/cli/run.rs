//! `lifebench run`: step a pattern, report on the result, and write it to a file if asked.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use lifebench::ensemble::{Objects, count_objects};
use lifebench::render::{Film, PictureFormat};
use lifebench::soak::{Observer, Settled, Stability};
use lifebench::{Count, Format, Pattern, Rule, Summary, Universe};
use serde_json::{Value, json};

use crate::args::parse_interval;
use crate::destination::{Destination, print_report};
use crate::ensemble::objects;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::simulation::{self, LazySimulation};
use crate::view::picture;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    simulation: simulation::Args,

    /// Write the result to this file, or to standard output if it is -
    ///
    /// The extension chooses the format, such as .rle or .mc.gz. A .png file gets a picture of the
    /// last generation, and a .gif file an animation of the run.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write in this format, whatever the extension of --out is
    ///
    /// The default for standard output is rle, or xyz in 3D.
    #[arg(long, value_name = "FORMAT", requires = "out")]
    out_format: Option<Format>,

    /// Write samples of the run to this CSV file, or to standard output if it is -
    ///
    /// Each row has the generation, population, bounds, digest, rate and memory.
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,

    /// The number of generations between rows of the history
    /// [default: it grows with the length of the run]
    #[arg(long, value_name = "N", requires = "history", value_parser = parse_interval)]
    every: Option<Count>,

    /// Stop once the population has become periodic
    ///
    /// This is a heuristic, because gliders may still collide later. With --gens, it stops after
    /// that many generations at the latest.
    #[arg(long)]
    until_stable: bool,

    /// Count the still lifes, oscillators and spaceships in the result, by their apgcodes
    #[arg(long)]
    objects: bool,

    #[command(flatten)]
    picture: picture::OfCells,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

/// What the report says besides the state of the universe.
struct Findings {
    stability: Option<Stability>,
    objects: Option<Objects>,
    is_complete: bool,
}

/// A result that took longer than this to step is saved in another format if it cannot be saved as
/// asked.
const WORTH_RESCUING: Duration = Duration::from_secs(1);

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let [out, history] = &args.destinations()?;
    args.simulation.processor.in_pool(|| {
        let mut simulation = LazySimulation::load(&args.simulation)?;
        let format = args.format(out.as_ref(), simulation.rule())?;
        let mut film = args.picture.film(args.picture_format(), simulation.options.memory)?;
        if args.objects {
            // An empty universe shows whether the rule would be refused, before the work is done.
            let empty = Universe::new(Pattern::new(), simulation.rule().clone());
            count_objects(&empty, &simulation.options, &job.control)?;
        }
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
        let objects =
            (args.objects && is_complete).then(|| job.attempt(simulation.objects(job))).flatten();
        let findings = Findings { stability, objects, is_complete };
        let report = summary.as_ref().map(|summary| args.report(&simulation, summary, &findings));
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

/// Saves the cells to `out` in `format`, and returns `None` if that fails. `format` is `None` if
/// the user asked for a picture and it could not be drawn.
///
/// After a failure, a result that is worth rescuing is saved beside `out`, in a format that can
/// hold more.
fn save_cells(
    simulation: LazySimulation,
    out: &Destination,
    format: Option<Format>,
    job: &Job,
) -> Option<()> {
    let is_worth_rescuing = out.is_file() && simulation.stepping_time() > WORTH_RESCUING;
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

    /// Steps as [`LazySimulation::advance`] does, and adds frames to `film` on the way.
    fn record(&self, film: &mut Film, simulation: &mut LazySimulation, job: &Job) -> Result<bool> {
        let (gens, frames) = (&self.simulation.generations(), self.picture.frames());
        if *gens == 0 {
            output::warn(&["without --gens, the GIF has one frame".to_owned()]);
        }
        let rule = simulation.rule().clone();
        simulation.advance_with(Some(gens), job, |simulation| {
            film.record(simulation, &rule, gens, frames, &job.control).map(drop)
        })
    }

    fn draw(
        &self,
        mut film: Film,
        simulation: &LazySimulation,
        out: &Destination,
        job: &Job,
    ) -> Result<()> {
        if !self.is_animated() {
            film.add_cells(simulation.cells(), simulation.rule())?;
        }
        let format = if self.is_animated() { PictureFormat::Gif } else { PictureFormat::Png };
        picture::save(&film, format, out, job)
    }

    /// Checks `--out` and `--history`, and returns their destinations in that order.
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
        // `run a.rle --gens 9 --out a.rle` steps a file in place, which is allowed.
        let out = check("--out", &self.out, self.picture_format().is_none())?;
        let history = check("--history", &self.history, false)?;
        if let (Some(history), Some(out)) = (&history, &out) {
            history.refuse_sharing(out)?;
        }
        Ok([out, history])
    }

    /// Steps as [`LazySimulation::advance`] does, for `--history` and `--until-stable`. It sets
    /// `stability` if the pattern has settled.
    fn observe(
        &self,
        simulation: &mut LazySimulation,
        history: Option<&Destination>,
        stability: &mut Option<Stability>,
        job: &Job,
    ) -> Result<bool> {
        let has_limit = self.simulation.gens.is_some() || !self.until_stable;
        let observer = Observer {
            generations: has_limit.then(|| self.simulation.generations()),
            sample_every: self.every.clone(),
            until_stable: self.until_stable,
            memory: simulation.options.memory,
        };
        simulation.advance_with(observer.generations.as_ref(), job, |simulation| {
            // Opening the history empties it, so that waits until the backend has been built.
            let mut log = history.map(|history| history.open_log(job)).transpose()?;
            let log = log.as_mut().map(|log| log as &mut dyn Write);
            *stability = observer.run(simulation, log, &job.control)?;
            Ok(())
        })
    }

    /// The format to save the cells in, or `None` if there is no `--out` or it is a picture. This
    /// is decided before stepping, so that hours of work do not end in a refusal.
    fn format(&self, out: Option<&Destination>, rule: &Rule) -> Result<Option<Format>> {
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
        simulation: &LazySimulation,
        summary: &Summary,
        Findings { stability, objects, is_complete }: &Findings,
    ) -> String {
        let stability = stability.as_ref();
        let (state, dimensions) = (simulation.state(summary), simulation.rule().dimensions());
        let (stepping, loading) = (simulation.stepping_time(), simulation.load_time);
        if self.json {
            let times =
                json!({ "seconds": stepping.as_secs_f64(), "load_seconds": loading.as_secs_f64() });
            let stability = self.until_stable.then(|| stability_json(stability, dimensions));
            let json = output::merged(output::merged(state.json(), times), stability.into());
            let json = output::merged(json, objects.as_ref().map(objects::json).into());
            return output::marked(json, *is_complete).to_string();
        }
        let mut lines = state.lines();
        if self.until_stable {
            lines.extend(stability_lines(stability, dimensions));
        }
        lines.push(("time", format!("{stepping:.2?} stepping, {loading:.2?} loading")));
        let table =
            objects.as_ref().map(|it| format!("\n\n{}", objects::table(it, simulation.rule())));
        output::aligned("", lines) + &table.unwrap_or_default()
    }
}

fn stability_json(stability: Option<&Stability>, dimensions: usize) -> Value {
    let settled = stability.map(|stability| stability.settled);
    let displacement = match settled {
        Some(Settled::Repeats(by)) => Some(output::coordinates(&by.to_array(), dimensions)),
        _ => None,
    };
    json!({
        "stable": settled.is_some_and(|settled| !matches!(settled, Settled::Grows(_))),
        "settled": settled.map(|settled| match settled {
            Settled::Died => "died",
            Settled::Repeats(_) => "repeats",
            Settled::Grows(_) => "grows",
            _ => "population",
        }),
        "heuristic": !matches!(settled, Some(Settled::Died | Settled::Repeats(_))),
        "lifespan": stability.map(|stability| stability.lifespan.to_string()),
        "period": stability.map(|stability| stability.period.to_string()),
        "displacement": displacement,
    })
}

fn stability_lines(
    stability: Option<&Stability>,
    dimensions: usize,
) -> Vec<(&'static str, String)> {
    let Some(Stability { lifespan, period, settled, .. }) = stability else {
        return vec![(
            "stable",
            "no: the population has not been periodic for long enough to tell".to_owned(),
        )];
    };
    let verdict = match settled {
        Settled::Died => "it has died".to_owned(),
        Settled::Repeats(by) if *by != Default::default() => {
            let by = output::coordinates(&by.to_array(), dimensions).join(", ");
            format!("a spaceship of period {period}, with displacement ({by})")
        }
        Settled::Repeats(_) if *period == 1 => "a still life, of period 1".to_owned(),
        Settled::Repeats(_) => format!("an oscillator of period {period}"),
        Settled::Grows(by) => {
            format!("no: it keeps growing, by {by} cells in {period} generations (a heuristic)")
        }
        _ => format!("the population has period {period} (a heuristic)"),
    };
    vec![("stable", verdict), ("lifespan", lifespan.to_string())]
}
