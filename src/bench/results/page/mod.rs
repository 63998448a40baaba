//! A report as a page with plots, in HTML or Markdown.

mod curves;
mod estimate;
mod markup;
mod plot;
mod ranking;

use std::path::Path;

use super::table::{HEADINGS, lines};
use super::{PARTIAL, Report, Row};
use crate::common::text::printable;
use crate::engine::Status;
use crate::{Result, files};
use curves::{SERIES, Series, crossovers, scaling};
use estimate::{Estimate, families};
use markup::Block;
use plot::Axis;

impl Report {
    /// Saves the report as one HTML page that loads nothing else. The same results give the same
    /// bytes.
    pub fn save_html(&self, path: &Path) -> Result<()> {
        save_text(path, &markup::html(&blocks(self)?))
    }

    /// Saves the page as Markdown, and each plot beside it as `STEM-NAME.svg`.
    pub fn save_markdown(&self, path: &Path) -> Result<()> {
        let blocks = blocks(self)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let file_of = |name: &str| format!("{stem}-{name}.svg");
        for block in &blocks {
            if let Block::Figure { name, svg, .. } = block {
                save_text(&path.with_file_name(file_of(name)), svg)?;
            }
        }
        save_text(path, &markup::markdown(&blocks, file_of))
    }
}

fn save_text(path: &Path, text: &str) -> Result<()> {
    files::save(path, |file| Ok(file.write_all(text.as_bytes())?))
}

const TIME: Axis<'static> = Axis { title: "time", format: |seconds| scaled(seconds, " ", "s") };
const MEMORY: Axis<'static> =
    Axis { title: "peak memory", format: |bytes| scaled(bytes, " ", "B") };

/// What the page says, in order.
fn blocks(report: &Report) -> Result<Vec<Block>> {
    let mut page = Page::default();
    page.introduce(report);
    page.rank(report)?;
    SERIES.iter().try_for_each(|series| page.show_series(series, report))?;
    page.show_scaling(report)?;
    page.show_memory(report)?;
    page.list_rows(report);
    Ok(page.0)
}

#[derive(Default)]
struct Page(Vec<Block>);

impl Page {
    fn introduce(&mut self, report: &Report) {
        let (machine, rows) = (&report.machine, &report.results);
        let verified = rows.iter().filter(|row| row.status == Status::Ok).count();
        self.say(format!(
            "{machine}; lifebench {}, {}. Of {} rows on {} workloads, {verified} have a verified \
             time, and only those are plotted. An error bar shows the confidence interval of a median.",
            printable(&machine.version),
            printable(&machine.compiler),
            rows.len(),
            report.workloads().count(),
        ));
        let faulty = rows.iter().filter(|row| row.status.is_faulty());
        let faulty = faulty
            .map(|row| format!("{} on {}: {}.", row.label(), printable(&row.workload), row.status));
        let warnings = report.warnings.iter().map(String::as_str);
        let warnings = (report.partial.then_some(PARTIAL).into_iter().chain(warnings))
            .map(|warning| format!("Warning: {}.", printable(warning)));
        self.list(warnings.chain(faulty).collect());

        let advice = ranking::advice(report);
        if !advice.is_empty() {
            self.section("Which to choose");
            self.list(advice);
        }
    }

    fn rank(&mut self, report: &Report) -> Result<()> {
        let dots = ranking::against_others(report);
        if !dots.is_empty() {
            self.section("Against other engines");
            let axis = Axis { title: "times faster than the best other engine", format: times };
            let description =
                "Our fastest row on each workload, against the fastest row of any other engine.";
            self.figure("peers", description, plot::dots(&dots, &axis)?);
        }
        for (family, workloads) in families(report) {
            let dots = ranking::overall(&workloads);
            if dots.is_empty() {
                continue;
            }
            self.section(&format!("Ranking for {family}"));
            let description = match workloads.len() {
                1 => "Each engine's time as a multiple of the fastest. Ours are blue.",
                _ => {
                    "Each engine's time as a multiple of the fastest, as a geometric mean over the \
                     workloads that it finished. That favours an engine that was left out of the largest. Ours \
                     are blue."
                }
            };
            let svg =
                plot::dots(&dots, &Axis { title: "time, relative to the fastest", format: times })?;
            self.figure(
                &format!("ranking-{}", family.to_lowercase().replace(' ', "-")),
                description,
                svg,
            );
        }
        Ok(())
    }

    fn show_series(&mut self, series: &Series, report: &Report) -> Result<()> {
        let curves = series.curves(report, Estimate::of);
        if curves.is_empty() {
            return Ok(());
        }
        self.section(&format!("Time against {}", series.group));
        let crossovers = crossovers(&curves);
        let marks = Vec::from_iter(crossovers.iter().map(|crossover| crossover.at));
        let description = "Each engine at its best thread count. Peers are dashed. A ring marks \
                           where one solid line overtakes another by more than noise can explain.";
        self.figure(
            series.group,
            description,
            plot::curves(&curves, &marks, [&axis_of(series), &TIME])?,
        );
        let overtakings = crossovers.iter().map(|it| {
            let (quantity, place) = (series.quantity, plain(it.at[0]));
            format!(
                "{} overtakes {} at about {place} ({quantity}).",
                it.faster_above, it.faster_below
            )
        });
        self.list(overtakings.collect());
        Ok(())
    }

    fn show_scaling(&mut self, report: &Report) -> Result<()> {
        let curves = scaling(report);
        if !curves.is_empty() {
            self.section("Thread scaling");
            let axes = [
                &Axis { title: "threads", format: plain },
                &Axis { title: "speed-up", format: times },
            ];
            let description =
                "The longest workloads, each on its fastest engine that uses threads.";
            self.figure("threads", description, plot::curves(&curves, &[], axes)?);
        }
        Ok(())
    }

    fn show_memory(&mut self, report: &Report) -> Result<()> {
        let peak = |row: &Row| {
            row.peak_bytes.filter(|&bytes| bytes > 0).map(|bytes| Estimate::exact(bytes as f64))
        };
        let by_size = SERIES[0].curves(report, peak);
        let (subject, svg) = match ranking::memory(report) {
            None => return Ok(()),
            Some((workload, dots)) if by_size.is_empty() => {
                (format!("on {workload}"), plot::dots(&dots, &MEMORY)?)
            }
            Some(_) => (
                "against size".to_owned(),
                plot::curves(&by_size, &[], [&axis_of(&SERIES[0]), &MEMORY])?,
            ),
        };
        self.section("Memory");
        let description =
            format!("Peak resident size {subject}. It includes what any process needs.");
        self.figure("memory", &description, svg);
        Ok(())
    }

    fn list_rows(&mut self, report: &Report) {
        self.section("Every measurement");
        for rows in report.workloads() {
            self.0.push(Block::Subsection(printable(&rows[0].workload)));
            self.say(format!("{}; {}.", rows[0].params, report.verification(rows)));
            let cells = lines(rows).map(Vec::from).collect();
            self.0.push(Block::Table { headings: HEADINGS.map(String::from).into(), rows: cells });
        }
    }

    fn section(&mut self, text: &str) {
        self.0.push(Block::Section(text.to_owned()));
    }

    fn say(&mut self, text: String) {
        self.0.push(Block::Paragraph(text));
    }

    fn list(&mut self, items: Vec<String>) {
        self.0.extend((!items.is_empty()).then_some(Block::List(items)));
    }

    fn figure(&mut self, name: &str, description: &str, svg: String) {
        self.0.push(Block::Figure {
            name: name.to_owned(),
            description: description.to_owned(),
            svg,
        });
    }
}

fn axis_of(series: &Series) -> Axis<'static> {
    Axis { title: series.quantity, format: plain }
}

fn times(ratio: f64) -> String {
    format!("{}x", two_digits(ratio))
}

/// Such as `0.03`, `250` or `1.5M`.
fn plain(value: f64) -> String {
    if value < 1.0 { two_digits(value) } else { scaled(value, "", "") }
}

/// Writes `value` with the SI prefix that brings it between 1 and 1000, such as `2.5 ms`.
fn scaled(value: f64, gap: &str, unit: &str) -> String {
    const PREFIXES: [&str; 8] = ["n", "µ", "m", "", "k", "M", "G", "T"];
    let thousands = (value.log10() / 3.0 + 1e-9).floor();
    match PREFIXES.get((thousands + 3.0).max(0.0) as usize) {
        Some(prefix) => {
            format!("{}{gap}{prefix}{unit}", two_digits(value / 1000_f64.powf(thousands.max(-3.0))))
        }
        None => format!("{value:.0e}{gap}{unit}"),
    }
}

fn two_digits(value: f64) -> String {
    format!("{value:.1e}").parse::<f64>().unwrap_or(value).to_string()
}
