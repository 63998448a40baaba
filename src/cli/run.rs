//! `lifebench run`: step a pattern, report on it, and perhaps write it out.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lifebench::{Format, Summary, Universe};
use serde_json::json;

use crate::exit::Exit;
use crate::output;
use crate::simulation::{self, Simulation};
use crate::watch::Watch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    simulation: simulation::Args,

    /// Write the result to this file, in the format of its extension; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write in this format, whatever the extension [default for standard output: rle, or xyz in 3D]
    #[arg(long, value_name = "FORMAT", requires = "out")]
    out_format: Option<Format>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    if let Some(path) = &args.out {
        output::check_destination(path, args.json)?;
    }
    args.simulation.processor.in_pool(|| {
        let mut simulation = Simulation::load(&args.simulation)?;
        let destination = args.destination(&simulation.universe)?;
        if !simulation.advance(&args.simulation.gens, watch)? {
            return Ok(Exit::Interrupted);
        }
        let report = args.report(&simulation, &simulation.summary()?);
        if let Some((path, format)) = destination {
            write(simulation, path, format, watch)?;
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
        self.out.as_deref().is_some_and(is_stdout)
    }

    /// Settled before stepping, so that hours of work do not end in a refusal.
    fn destination(&self, Universe { rule, .. }: &Universe) -> Result<Option<(&Path, Format)>> {
        let Some(path) = self.out.as_deref() else { return Ok(None) };
        let format = match self.out_format {
            Some(format) => format,
            None if is_stdout(path) => output::usual_format(rule),
            None => Format::from_path(path)?,
        };
        format.check_can_hold(rule)?;
        Ok(Some((path, format)))
    }

    fn report(&self, simulation: &Simulation, summary: &Summary) -> String {
        let Simulation { universe: Universe { rule, generation, .. }, .. } = simulation;
        let (stepping, loading) = (simulation.step_time, simulation.load_time);
        if self.json {
            let times =
                json!({ "seconds": stepping.as_secs_f64(), "load_seconds": loading.as_secs_f64() });
            return output::merged(simulation.json(summary), times).to_string();
        }
        let lines = [
            ("rule", rule.to_string()),
            ("backend", simulation.backends_used().join(", then ")),
            ("generation", generation.to_string()),
            ("population", summary.population.to_string()),
            ("bounds", output::describe_bounds(summary.bounds.as_ref(), rule.dimensions())),
            ("digest", summary.digest.to_string()),
            ("time", format!("{stepping:.2?} stepping, {loading:.2?} loading")),
        ];
        output::aligned("", lines)
    }
}

fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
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
