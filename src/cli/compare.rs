//! `lifebench compare`: what changed between two stored results.

use std::path::PathBuf;

use anyhow::Result;
use lifebench::bench::Report;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The results before a change
    #[arg(value_name = "OLD.json")]
    old: PathBuf,

    /// The results after it
    #[arg(value_name = "NEW.json")]
    new: PathBuf,

    /// The gap between the old and the new confidence interval that counts as a change, in percent
    /// [default: 20]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    threshold: Option<f64>,

    /// Print the comparison as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let comparison = Report::read(&args.old)?.compare(&Report::read(&args.new)?, args.threshold)?;
    output::warn(comparison.warnings());
    if args.json { output::print_json(&comparison) } else { output::print(&comparison) }?;
    if comparison.has_regression() {
        return Ok(Exit::No);
    } else if !comparison.is_judged() {
        output::note(
            "error: this run cannot be judged; measure again, to the end and on a quiet machine",
        );
        return Ok(Exit::Limit);
    }
    Ok(Exit::Done)
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|it| (0.0..=1e6).contains(it));
    percent.map(|percent: f64| percent / 100.0).ok_or("it is not a percentage such as 5")
}
