//! `lifebench show`: draw a pattern as text.

use std::io;

use anyhow::{Result, ensure};
use lifebench::{Area, render};
use serde_json::json;

use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::signals::Phase;
use crate::simulation::{self, Simulation};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    simulation: simulation::Args,

    /// The cells to draw, both ends included; add ,Z0..Z1 in 3D [default: the box of the live cells]
    #[arg(
        long,
        value_name = "X0..X1,Y0..Y1",
        allow_hyphen_values = true,
        value_parser = render::parse_window
    )]
    window: Option<Area>,

    /// Draw the next generation each time Return is pressed; q or the end of input stops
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
        let mut simulation = Simulation::load(&args.simulation)?;
        let mut generations = args.simulation.generations();
        loop {
            let is_complete = simulation.advance(&generations, job)?;
            let has_reader = job.print(drawing(&simulation, args, is_complete)?);
            // All has been shown, so a signal need not wait for the next key.
            job.signals.enter(Phase::Idle);
            let goes_on = is_complete && has_reader && args.step && !job.is_interrupted();
            if !(goes_on && wants_another()?) {
                return Ok(Exit::Done);
            }
            generations = 1.into();
        }
    })
}

fn drawing(simulation: &Simulation, args: &Args, is_complete: bool) -> Result<String> {
    let Simulation { universe, options, .. } = simulation;
    let picture = render::text(simulation.cells(), &universe.rule, args.window, options.memory)?;
    let summary = simulation.summary()?;
    if args.json {
        let json = output::merged(simulation.json(&summary), json!({ "picture": picture }));
        return Ok(output::marked(json, is_complete).to_string());
    }
    let bounds = output::describe_bounds(summary.bounds.as_ref(), universe.rule.dimensions());
    let (generation, population) = (&universe.generation, summary.population);
    Ok(format!("{picture}generation {generation}, population {population}, bounds {bounds}"))
}

fn wants_another() -> Result<bool> {
    let line = io::stdin().lines().next().transpose()?;
    Ok(line.is_some_and(|line| !line.trim().eq_ignore_ascii_case("q")))
}
