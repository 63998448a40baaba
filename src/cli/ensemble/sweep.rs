//! `lifebench sweep`: run a soup for each combination of a rule, a density and a seed.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use lifebench::ensemble::{Checked, Mean, Point, Ranges, Run, Sweep, SweepReport, parse_densities};
use lifebench::{Count, Rule};
use serde_json::{Value, json};

use super::{Outputs, Resources};
use crate::destination::print_report;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The rule and its grid, such as B3/S23:T256,256; repeat it for other rules and sizes
    #[arg(long, required_unless_present = "merge")]
    rule: Vec<Rule>,

    /// The starting densities: a list such as 0.25,0.5, or a range with its step such as
    /// 0.05..0.95:0.05
    #[arg(
        long,
        alias = "density",
        value_name = "LIST",
        default_value = "0.5",
        allow_hyphen_values = true
    )]
    densities: String,

    /// The seeds: a list, or a range such as 0..999, which includes both ends
    #[arg(
        long,
        alias = "seed",
        value_name = "LIST",
        default_value = "0..99",
        allow_hyphen_values = true
    )]
    seeds: Ranges,

    /// End every run at this generation [default: when it repeats, or at 1,000,000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Option<Count>,

    /// The size of the soups [default: the whole grid; 64 along an infinite axis, or 16 in 3D]
    #[arg(long, value_name = "WxH[xD]")]
    size: Option<String>,

    /// Write a row for each run to a .csv file or to -, or a plot to a .svg or .png file
    ///
    /// It can be repeated. The rows are written as they come, and the same command resumes from
    /// them.
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,

    /// Make no runs, but add up those in these CSV files
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["rule", "densities", "seeds", "gens", "size"])]
    merge: Vec<PathBuf>,

    #[command(flatten)]
    resources: Resources,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let outputs = Outputs::new(&args.out, &[".svg", ".png"], &args.merge, args.json)?;
    let report = match args.merge.is_empty() {
        true => args.resources.processor.in_pool(|| args.make_runs(&outputs, job))?,
        false => job.waiting("adding up", || args.merge(&outputs))?,
    };
    let is_saved = outputs.save_pictures(job, |out| match out.ends_in(".png") {
        true => report.png(),
        false => report.svg().map(Vec::from),
    });
    let text = if args.json { json(&report).to_string() } else { describe(&report) };
    print_report(job, outputs.all(), args.json, text);
    if report.unsettled() > 0 {
        output::warn(&[format!(
            "{} of {} runs did not settle; they count for the final density, but have no lifespan",
            report.unsettled(),
            report.runs()
        )]);
    }
    if let Some(run) = &report.checked.mismatch {
        output::note(format_args!(
            "error: {} gives another result for: lifebench run {} --rule {} --gens {}",
            report.checked.backend,
            run.pattern(),
            run.rule(),
            run.generation
        ));
        return Ok(Exit::No);
    }
    if args.merge.is_empty() {
        outputs.end(report.is_complete, is_saved);
    }
    Ok(Exit::Done)
}

impl Args {
    fn sweep(&self) -> Result<Sweep> {
        let densities =
            parse_densities(&self.densities).map_err(|error| anyhow!("--densities: {error}"))?;
        let first = Sweep::new(self.rule[0].clone(), densities, self.seeds.clone());
        let mut sweep = self.rule[1..].iter().cloned().fold(first, Sweep::with_rule);
        if let Some(size) = &self.size {
            sweep = sweep.with_size(size);
        }
        if let Some(generations) = &self.gens {
            sweep = sweep.with_generations(generations.to_u64().unwrap_or(u64::MAX));
        }
        Ok(sweep
            .with_shard(self.resources.shard.unwrap_or_default())
            .with_options(self.resources.options()?))
    }

    fn make_runs(&self, outputs: &Outputs, job: &Job) -> Result<SweepReport> {
        let (sweep, control) = (self.sweep()?, &job.control);
        let runs = sweep.count()?;
        job.begin_work();
        Ok(job.counting(runs, "runs", || match (outputs.work_file(), &outputs.table) {
            (Some(path), _) => sweep.run_in_file(&path, control),
            (None, None) => sweep.run(control),
            (None, Some(stream)) => {
                let mut log = stream.open_log(job)?;
                writeln!(log, "{}", Run::csv_header())?;
                sweep.run_visiting(control, &mut |run| {
                    Ok(log.write_all(format!("{run}\n").as_bytes())?)
                })
            }
        })?)
    }

    fn merge(&self, outputs: &Outputs) -> Result<SweepReport> {
        let copy = |file: &mut dyn Write| {
            let mut file = BufWriter::new(file);
            writeln!(file, "{}", Run::csv_header())?;
            let report = Sweep::merge(&self.merge, &mut |run| Ok(writeln!(file, "{run}")?))?;
            Ok(file.flush().map(|()| report)?)
        };
        match outputs.table.as_ref().map(|table| table.save(copy)).transpose()?.flatten() {
            Some(report) => Ok(report),
            None => Ok(Sweep::merge(&self.merge, &mut |_| Ok(()))?),
        }
    }
}

fn json(report: &SweepReport) -> Value {
    let mean = |mean: Mean| json!({ "mean": mean.mean, "interval": mean.interval() });
    let point = |point: &Point| {
        json!({
            "rule": point.rule.to_string(),
            "size": point.size,
            "density": point.density,
            "runs": point.runs,
            "unsettled": point.unsettled,
            "final_density": mean(point.final_density),
            "population": mean(point.population),
            "lifespan": point.lifespan.map(mean),
        })
    };
    let Checked { backend, runs, first_generations, mismatch, .. } = &report.checked;
    let fields = json!({
        "runs": report.runs(),
        "unsettled": report.unsettled(),
        "resumed": report.resumed,
        "generations": report.generations.map(|generations| generations.to_string()),
        "seconds": report.time.as_secs_f64(),
        "cell_updates": report.cell_updates,
        "checked": {
            "backend": backend,
            "runs": runs,
            "first_generations": first_generations.map(|generations| generations.to_string()),
            "mismatch": mismatch.as_ref().map(Run::pattern),
        },
        "points": Vec::from_iter(report.points.iter().map(point)),
    });
    output::marked(fields, report.is_complete)
}

fn describe(report: &SweepReport) -> String {
    let mut rows = vec![
        ["rule", "density", "runs", "unsettled", "final density", "lifespan"].map(String::from),
    ];
    rows.extend(report.points.iter().map(|point| {
        [
            point.rule.to_string(),
            point.density.to_string(),
            point.runs.to_string(),
            point.unsettled.to_string(),
            with_margin(point.final_density, 5),
            point.lifespan.map_or("none".into(), |lifespan| with_margin(lifespan, 1)),
        ]
    }));
    let (made, resumed) = (report.runs() - report.resumed, report.resumed);
    let Checked { backend, runs, first_generations, .. } = report.checked;
    let checked = match first_generations {
        _ if runs == 0 => "no run was repeated".to_owned(),
        Some(first) => format!("the first {first} generations of 1 run were repeated on {backend}"),
        None => format!("{runs} of {} runs were repeated on {backend}", report.runs()),
    };
    let mut lines = vec![
        ("±", "the 95% confidence interval of the mean".to_owned()),
        ("runs", format!("{made} made, {resumed} read from a file")),
        ("checked", checked),
    ];
    if made > 0 {
        let rate = report.cell_updates / report.time.as_secs_f64();
        lines.push(("time", format!("{:.2?}, {rate:.2e} cell updates a second", report.time)));
    }
    format!("{}\n\n{}", lifebench::columns(&rows, &[2, 3]), output::aligned("", lines))
}

/// Such as `0.02871 ± 0.00004`. It has more than `decimals` if the margin needs them.
fn with_margin(Mean { mean, margin, .. }: Mean, decimals: usize) -> String {
    let Some(margin) = margin else { return format!("{mean:.decimals$}") };
    let decimals =
        if margin > 0.0 { decimals.max((1.0 - margin.log10()) as usize) } else { decimals };
    format!("{mean:.decimals$} ± {margin:.decimals$}")
}
