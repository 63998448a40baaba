//! `lifebench report`: turn stored results into a page or a table.

use std::path::PathBuf;

use anyhow::{Result, bail};
use lifebench::bench::Report;

use crate::exit::Exit;
use crate::output;
use crate::watch::Watch;

#[derive(clap::Args)]
pub struct Args {
    /// What `lifebench bench --out` saved
    #[arg(value_name = "RESULTS.json")]
    results: PathBuf,

    /// Write one page (.html), Markdown with SVG plots beside it (.md), or a table (.csv); it can be
    /// repeated [default: print the tables]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    let mut writers = Vec::new();
    for path in args.out.iter().filter(|path| !output::is_stdout(path)) {
        output::check_destination(path, false)?;
        let save = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "html" | "htm" => Report::save_html,
            "md" | "markdown" => Report::save_markdown,
            "csv" => Report::save_csv,
            _ => bail!("{path:?} does not end in .html, .md or .csv"),
        };
        writers.push((save, path));
    }
    let report = Report::read(&args.results)?;
    if writers.is_empty() || writers.len() < args.out.len() {
        output::print(&report)?;
    }
    watch.finishing(|| writers.into_iter().try_for_each(|(save, path)| save(&report, path)))?;
    Ok(Exit::Done)
}
