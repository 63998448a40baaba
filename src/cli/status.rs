//! `lifebench status`: how far a soak has got.

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use lifebench::soak::Status;
use lifebench::{Count, clock_time};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::output;
use crate::soak::{describe_checks, describe_rate};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the soak
    #[arg(value_name = "DIR")]
    dir: PathBuf,

    /// Print the status as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let status = Status::read(&args.dir)?;
    output::print(if args.json { json(&status).to_string() } else { describe(&status) })?;
    Ok(Exit::Done)
}

fn state(status: &Status) -> &'static str {
    match status.is_running {
        true => "running",
        false if status.is_finished() => "finished",
        false => "stopped",
    }
}

fn json(status: &Status) -> Value {
    json!({
        "state": state(status),
        "running": status.is_running,
        "rule": status.rule.to_string(),
        "generation": status.generation.to_string(),
        "goal": status.goal.as_ref().map(Count::to_string),
        "population": status.sample.population.to_string(),
        "population_generation": status.sample_generation.to_string(),
        "rate": status.rate,
        "seconds_left": status.time_left.map(|time| time.as_secs_f64()),
        "memory_bytes": status.memory,
        "report_age_seconds": status.reported.map(|time| time.as_secs_f64()),
        "checkpoint": status.checkpoint.to_string(),
        "checkpoint_age_seconds": status.checkpoint_age.as_secs_f64(),
        "spot_checks": status.spot_checks,
        "checked_share": status.checked_share,
        "failed_checks": status.failed_checks,
    })
}

fn describe(status: &Status) -> String {
    let Status { generation, sample, sample_generation, checkpoint, failed_checks, .. } = status;
    let reported =
        status.reported.map_or_else(String::new, |age| format!(", as of {} ago", clock_time(age)));
    let goal = status.goal.as_ref().map_or_else(String::new, |goal| format!(" of {goal}"));
    let lines = [
        ("state", Some(format!("{}{reported}", state(status)))),
        ("rule", Some(status.rule.to_string())),
        ("generation", Some(format!("{generation}{goal}"))),
        ("population", Some(format!("{} at generation {sample_generation}", sample.population))),
        ("rate", status.rate.map(|rate| format!("{} generations a second", describe_rate(rate)))),
        ("time left", status.time_left.map(clock_time)),
        ("memory", status.memory.map(|bytes| ByteSize(bytes).display().si().to_string())),
        (
            "checkpoint",
            Some(format!("generation {checkpoint}, {} old", clock_time(status.checkpoint_age))),
        ),
        ("checked", Some(describe_checks(status.spot_checks, status.checked_share))),
        (
            "failed",
            (*failed_checks > 0)
                .then(|| format!("{failed_checks} spot checks; see the folders mismatch-N")),
        ),
    ];
    output::aligned("", lines.into_iter().filter_map(|(name, text)| Some((name, text?))))
}
