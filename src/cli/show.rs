//! `lifebench show`: draw a pattern as text.

use std::io;

use anyhow::{Result, ensure};
use lifebench::{Area, render};
use serde_json::json;

use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::signals::Phase;
use crate::simulation::{self, LazySimulation};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    simulation: simulation::Args,

    /// The cells to draw [default: the bounding box of the live cells]
    ///
    /// Both ends of each range are included. In 3D, add a third range: X0..X1,Y0..Y1,Z0..Z1.
    #[arg(
        long,
        value_name = "X0..X1,Y0..Y1",
        allow_hyphen_values = true,
        value_parser = render::parse_window
    )]
    window: Option<Area>,

    /// Draw the next generation each time you press Return
    ///
    /// Type q, or end the input, to stop.
    #[arg(long, conflicts_with = "json")]
    step: bool,

    /// Print the picture and its figures as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    ensure!(
        !(args.step && args.simulation.pattern == "-"),
        "--step reads keys from standard input, so the pattern cannot come from there"
    );
    args.simulation.processor.in_pool(|| {
        let mut simulation = LazySimulation::load(&args.simulation)?;
        let mut generations = args.simulation.generations();
        loop {
            let is_complete = simulation.advance(&generations, job)?;
            let picture = picture(&simulation, args, job)?;
            let has_reader = job.print(report(&simulation, picture.as_deref(), args, is_complete)?);
            // Nothing is left to save, so a signal can end the process without waiting for a key.
            job.signals.enter(Phase::Idle);
            let can_continue =
                is_complete && picture.is_some() && has_reader && !job.is_interrupted();
            if !(args.step && can_continue && wants_next_generation()?) {
                return Ok(Exit::Done);
            }
            generations = 1.into();
        }
    })
}

/// Draws the cells. If that fails after stepping, as it does when they have spread too far, it
/// tells the user and returns `None`, so that the rest of the report is still printed.
fn picture(simulation: &LazySimulation, args: &Args, job: &Job) -> Result<Option<String>> {
    let memory = simulation.options.memory;
    let picture = render::text(simulation.cells(), simulation.rule(), args.window, memory);
    Ok(if simulation.has_begun() { job.attempt(picture) } else { Some(picture?) })
}

fn report(
    simulation: &LazySimulation,
    picture: Option<&str>,
    args: &Args,
    is_complete: bool,
) -> Result<String> {
    let summary = simulation.summary()?;
    let state = simulation.state(&summary);
    if args.json {
        let json = output::merged(state.json(), json!({ "picture": picture }));
        return Ok(output::marked(json, is_complete).to_string());
    }
    let bounds = output::describe_bounds(summary.bounds.as_ref(), state.rule.dimensions());
    let picture = picture.unwrap_or_default();
    let (generation, population) = (state.generation, &summary.population);
    Ok(format!("{picture}generation {generation}, population {population}, bounds {bounds}"))
}

fn wants_next_generation() -> Result<bool> {
    let line = io::stdin().lines().next().transpose()?;
    Ok(line.is_some_and(|line| !line.trim().eq_ignore_ascii_case("q")))
}
