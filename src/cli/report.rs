//! `lifebench report`: turn stored results into a page, a plot or a table.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use lifebench::bench::Report;

use crate::destination::Destination;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// What `lifebench bench --out` saved; several files are put together
    #[arg(value_name = "RESULTS.json", required = true)]
    results: Vec<PathBuf>,

    /// Write one page (.html), Markdown with SVG plots beside it (.md), a table (.csv) or one plot
    /// (.svg or .png); it can be repeated [default: print the tables]
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,

    /// The plot to write as .svg or .png [default: the first of the page]
    #[arg(long, value_name = "NAME")]
    plot: Option<String>,

    /// Name the plots instead
    #[arg(long, conflicts_with_all = ["out", "plot"])]
    list: bool,
}

enum Output {
    Page(fn(&Report, &std::path::Path) -> lifebench::Result<()>),
    /// A plot is drawn before anything is written, so that a wrong name is refused first.
    Plot(Vec<u8>),
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let mut report = Report::read(&args.results[0])?;
    for path in &args.results[1..] {
        report.merge(Report::read(path)?).map_err(|error| error.in_file(path.display()))?;
    }
    if args.list {
        output::print(output::aligned("", report.plots()?))?;
        return Ok(Exit::Done);
    }
    let (mut outputs, plot) = (Vec::new(), args.plot.as_deref());
    for path in &args.out {
        let out = Destination::new("--out", path)?;
        out.refuse_inputs("the results", &args.results)?;
        if out.is_stdout() && out.is_plain_stream() {
            continue;
        }
        let output = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "html" | "htm" => Output::Page(Report::save_html),
            "md" | "markdown" => Output::Page(Report::save_markdown),
            "csv" => Output::Page(Report::save_csv),
            "svg" => Output::Plot(report.plot_as_svg(plot).context("--plot")?.into_bytes()),
            "png" => Output::Plot(report.plot_as_png(plot).context("--plot")?),
            _ => bail!("{path:?} does not end in .html, .md, .csv, .svg or .png"),
        };
        outputs.push((output, out));
    }
    let has_plot = outputs.iter().any(|(output, _)| matches!(output, Output::Plot(_)));
    ensure!(plot.is_none() || has_plot, "--plot needs an --out that ends in .svg or .png");

    job.begin_work();
    if outputs.is_empty() || outputs.len() < args.out.len() {
        job.print(format_args!("{report}\n\n{}", report.summary()));
        output::warn(&Vec::from_iter(report.warnings.iter().map(|it| lifebench::printable(it))));
    }
    for (output, out) in outputs {
        match output {
            Output::Page(save) => job.attempt(save(&report, out.path())),
            Output::Plot(bytes) => {
                job.attempt(out.save(|file| Ok(file.write_all(&bytes)?))).flatten()
            }
        };
    }
    Ok(Exit::Done)
}
