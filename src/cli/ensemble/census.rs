//! `lifebench census`: run random soups of Life, and count the objects that they leave.

use std::path::PathBuf;

use anyhow::{Context, Result};
use lifebench::ensemble::{Census, CensusReport};
use lifebench::{Count, Symmetry, printable};
use serde_json::{Map, Value, json};

use super::{Outputs, Resources};
use crate::destination::print_report;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The text that every seed starts with; the soup's number follows it
    #[arg(
        long,
        value_name = "TEXT",
        required_unless_present = "merge",
        allow_hyphen_values = true
    )]
    root: Option<String>,

    /// How many soups to run, such as 1000 or 1e9
    #[arg(
        long,
        value_name = "N",
        required_unless_present = "merge",
        allow_negative_numbers = true
    )]
    soups: Option<Count>,

    /// The number of the first soup
    #[arg(long, value_name = "K", default_value = "0", allow_negative_numbers = true)]
    first: Count,

    /// The symmetry of the soups, by Catagolue's name for it, such as C2_4 or D8_1
    #[arg(long, value_name = "NAME", default_value = "C1")]
    symmetry: Symmetry,

    /// Write the objects to a .csv file or to -, or with their pictures to an .html file
    ///
    /// It can be repeated. The counts are saved as they grow, and the same command resumes from
    /// them.
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,

    /// Run no soups, but add up the counts in these CSV files
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["root", "soups", "first", "symmetry"])]
    merge: Vec<PathBuf>,

    #[command(flatten)]
    resources: Resources,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let outputs = Outputs::new(&args.out, &[".html", ".htm"], &args.merge, args.json)?;
    let work_file = outputs.work_file().filter(|_| args.merge.is_empty());
    let report = match args.census()? {
        None => Census::merge(&args.merge)?,
        Some(census) => {
            let soups = census.count()?;
            job.begin_work();
            let count = || match &work_file {
                Some(path) => census.run_in_file(path, &job.control),
                None => census.run(&job.control),
            };
            args.resources.processor.in_pool(|| Ok(job.counting(soups, "soups", count)?))?
        }
    };
    if let Some(table) = outputs.table.as_ref().filter(|_| work_file.is_none()) {
        job.attempt(table.save(|file| report.write_csv(file)));
    }
    let is_saved = outputs.save_pictures(job, |_| Ok(report.html().into()));
    let text = if args.json { json(&report).to_string() } else { describe(&report) };
    print_report(job, outputs.all(), args.json, text);
    let not_settled =
        |seed: &String| format!("the soup with the seed {} did not settle", printable(seed));
    output::warn(&Vec::from_iter(report.unsettled().iter().map(not_settled)));
    if let Some(seed) = &report.mismatch {
        output::note(format_args!(
            "error: the fast path and the general one count different objects for the seed {}",
            printable(seed)
        ));
        return Ok(Exit::No);
    }
    if args.merge.is_empty() {
        outputs.end(report.is_complete, is_saved);
    }
    Ok(Exit::Done)
}

impl Args {
    /// The census to run, or `None` with `--merge`.
    fn census(&self) -> Result<Option<Census>> {
        let Some((root, soups)) = self.root.as_ref().zip(self.soups.as_ref()) else {
            return Ok(None);
        };
        let more = soups
            .to_u64()
            .unwrap_or(u64::MAX)
            .checked_sub(1)
            .context("--soups must be at least 1")?;
        let numbers = self.first.to_u64().and_then(|first| Some(first..=first.checked_add(more)?));
        let census = Census::new(root, numbers.context("the number of a soup must be below 2^64")?);
        let census = census
            .with_symmetry(self.symmetry)
            .with_shard(self.resources.shard.unwrap_or_default());
        Ok(Some(census.with_options(self.resources.options()?)))
    }
}

fn json(report: &CensusReport) -> Value {
    let rows = || report.objects.iter();
    let fields = json!({
        "root": report.root,
        "symmetry": report.symmetry.name(),
        "soups": report.soups.len(),
        "resumed": report.resumed,
        "object_count": report.object_count(),
        "seconds": report.time.as_secs_f64(),
        "checked": report.checked,
        "mismatch": report.mismatch,
        "unsettled": report.unsettled(),
        "objects": Map::from_iter(rows().map(|row| (row.apgcode.clone(), row.count.into()))),
        "seeds": Map::from_iter(rows().map(|row| (row.apgcode.clone(), report.first_seed(row).into()))),
    });
    output::marked(fields, report.is_complete)
}

fn describe(report: &CensusReport) -> String {
    let mut rows = vec![["count", "frequency", "name", "first seed", "apgcode"].map(String::from)];
    rows.extend(report.objects.iter().map(|row| {
        let frequency = match row.frequency {
            common @ 1e-4.. => format!("{common:.6}"),
            rare => format!("{rare:.2e}"),
        };
        let name = row.name.unwrap_or("-").to_owned();
        [
            row.count.to_string(),
            frequency,
            name,
            printable(&report.first_seed(row)),
            row.apgcode.clone(),
        ]
    }));
    let (soups, resumed) = (report.soups.len() as u64, report.resumed);
    let mut lines = vec![
        ("soups", format!("{} run, {resumed} read from a file", soups - resumed)),
        ("objects", format!("{}, of {} kinds", report.object_count(), report.objects.len())),
    ];
    if soups > resumed {
        let rate = (soups - resumed) as f64 / report.time.as_secs_f64();
        lines.push(("checked", format!("{} of the soups, on the general path", report.checked)));
        lines.push(("time", format!("{:.2?}, {rate:.0} soups a second", report.time)));
    }
    format!("{}\n\n{}", lifebench::columns(&rows, &[0, 1]), output::aligned("", lines))
}
