//! A report as a page with plots, in HTML or Markdown.

mod curves;
mod dots;
mod map;
mod markup;
mod plot;

use std::path::Path;

use super::estimate::{Estimate, families, is_choice, is_classic};
use super::ranking::Ranking;
use super::series::{Point, Quantity, rules_of_thumb, slices, two_digits};
use super::summary::capitalised;
use super::table::{HEADINGS, lines};
use super::{PARTIAL, Report, Row};
use crate::bench::distinct;
use crate::common::names::find_by_name;
use crate::common::text::printable;
use crate::engine::Status;
use crate::{Error, Result, files, render};
use curves::{crossovers, scaling};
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

    /// The name and the caption of each plot of the page, in order.
    pub fn plots(&self) -> Result<Vec<(String, String)>> {
        Ok(figures(self)?.into_iter().map(|[name, caption, _]| (name, caption)).collect())
    }

    /// The plot with this `name` as SVG, with its caption, or else the first one. See
    /// [`Self::plots`].
    pub fn plot_as_svg(&self, name: Option<&str>) -> Result<String> {
        let figures = figures(self)?;
        let first =
            figures.first().ok_or_else(|| Error::invalid("there is no verified time to plot"));
        let [_, caption, svg] = find_by_name(&figures, |it| &it[0], name.unwrap_or(&first?[0]))?;
        plot::with_caption(svg, caption)
    }

    /// The same as [`Self::plot_as_svg`], as the bytes of a PNG file.
    pub fn plot_as_png(&self, name: Option<&str>) -> Result<Vec<u8>> {
        render::svg::to_png(&self.plot_as_svg(name)?)
    }
}

/// The name, the caption and the SVG of each plot.
fn figures(report: &Report) -> Result<Vec<[String; 3]>> {
    let figure = |block| match block {
        Block::Figure { name, description, svg } => Some([name, description, svg]),
        _ => None,
    };
    Ok(blocks(report)?.into_iter().filter_map(figure).collect())
}

fn save_text(path: &Path, text: &str) -> Result<()> {
    files::save(path, |file| Ok(file.write_all(text.as_bytes())?))
}

/// A kind of plot is drawn for at most this many patterns, rules or kinds of grid.
const MOST_SETTINGS: usize = 3;

const TIME: Axis<'static> = Axis { title: "time", format: |seconds| scaled(seconds, " ", "s") };
const MEMORY: Axis<'static> =
    Axis { title: "peak memory", format: |bytes| scaled(bytes, " ", "B") };

/// What the page says, in order.
fn blocks(report: &Report) -> Result<Vec<Block>> {
    let (mut page, points) = (Page::default(), Point::all(report));
    page.warn(report);
    page.advise(report, &points, "Which is fastest", "map", is_choice)?;
    page.advise(report, &points, "The classic backends against each other", "classic", is_classic)?;
    page.rank(report)?;
    Quantity::ALL.into_iter().try_for_each(|quantity| page.show_series(&points, quantity))?;
    page.show_scaling(report)?;
    page.show_memory(report, &points)?;
    page.list_rows(report);
    Ok(page.0)
}

#[derive(Default)]
struct Page(Vec<Block>);

impl Page {
    fn warn(&mut self, report: &Report) {
        let rows = &report.results;
        let faulty = rows.iter().filter(|row| row.status.is_faulty());
        let faulty = faulty
            .map(|row| format!("{} on {}: {}.", row.label(), printable(&row.workload), row.status));
        let warnings = report.warnings.iter().map(String::as_str);
        let warnings = (report.partial.then_some(PARTIAL).into_iter().chain(warnings))
            .map(|warning| format!("Warning: {}.", printable(warning)));
        self.list(warnings.chain(faulty).collect());
    }

    /// Maps and rules of thumb for choosing among the `wanted` engines.
    fn advise(
        &mut self,
        report: &Report,
        points: &[Point<'_>],
        title: &str,
        name: &str,
        wanted: fn(&Row) -> bool,
    ) -> Result<()> {
        let (start, mut engines) = (
            self.0.len(),
            distinct(report.results.iter().filter(|it| is_choice(it)).map(Row::label)),
        );
        engines.sort();
        for other in [Quantity::Density, Quantity::Generations] {
            let vary = [Quantity::Size, other];
            for (index, slice) in slices(points, &vary).iter().take(MOST_SETTINGS).enumerate() {
                let axes = vary.map(|quantity| (quantity, axis_of(quantity).title));
                let Some(svg) = map::draw(slice, axes, wanted, &engines)? else { continue };
                let caption = format!(
                    "The fastest for {}, and its lead over the next. Each has its best thread \
                     count.",
                    slice[0].describe(&vary)
                );
                self.figure(&numbered(&format!("{name}-{}", name_of(other)), index), &caption, svg);
            }
        }
        self.list(rules_of_thumb(points, 2, wanted).iter().map(|rule| capitalised(rule)).collect());
        if self.0.len() > start {
            self.0.insert(start, Block::Section(title.to_owned()));
        }
        Ok(())
    }

    fn rank(&mut self, report: &Report) -> Result<()> {
        let dots = dots::against_others(report);
        if !dots.is_empty() {
            self.section("Against other engines");
            let axis = Axis { title: "times faster than the best other engine", format: times };
            let description =
                "Our fastest row on each workload, against the fastest row of any other engine.";
            self.figure("peers", description, plot::dots(&dots, &axis)?);
        }
        let mut has_ranked_life = false;
        for (family, workloads) in families(report) {
            let (all, everyone) = (workloads.len(), dots::by_setting(&workloads, 1));
            if everyone.entries.is_empty() {
                continue;
            }
            self.section(&format!("Ranking for {family}"));
            let is_first_life =
                family.starts_with("Life") && !std::mem::replace(&mut has_ranked_life, true);
            let name = format!("ranking-{}", if is_first_life { "Life" } else { family });
            let name = name.to_lowercase().replace(' ', "-");
            self.show_ranking(&name, &everyone, all)?;
            // The slowest engines finish only the small workloads, so the others are ranked again.
            let most = dots::by_setting(&workloads, (3 * all).div_ceil(4));
            if most.entries.len() > 1 && 2 * most.shared >= 3 * everyone.shared {
                self.show_ranking(&numbered(&name, 1), &most, all)?;
            }
            self.0.extend(dots::cost_of_auto(&workloads).map(Block::Paragraph));
        }
        Ok(())
    }

    fn show_ranking(&mut self, name: &str, ranking: &Ranking<'_>, workloads: usize) -> Result<()> {
        let mut caption = format!(
            "{} is fastest {}. Each dot is the geometric mean of an engine's times, as a multiple of \
             the fastest. Ours are blue.",
            ranking.entries[0].label,
            ranking.basis(workloads)
        );
        if !ranking.left_out.is_empty() {
            caption +=
                &format!(" These share too little to be ranked: {}.", ranking.left_out.join("; "));
        }
        let axis = Axis { title: "time, relative to the fastest", format: times };
        self.figure(name, &caption, plot::dots(&dots::of_ranking(ranking), &axis)?);
        Ok(())
    }

    fn show_series(&mut self, points: &[Point<'_>], quantity: Quantity) -> Result<()> {
        let all = slices(points, &[quantity]).into_iter();
        let all = all.map(|series| (curves::along(&series, quantity, Estimate::of), series));
        let (name, axis) = (name_of(quantity), axis_of(quantity));
        for (index, (curves, series)) in
            all.filter(|it| !it.0.is_empty()).take(MOST_SETTINGS).enumerate()
        {
            if index == 0 {
                self.section(&format!("Time against {name}"));
            }
            let crossovers = crossovers(&curves);
            let marks = Vec::from_iter(crossovers.iter().map(|crossover| crossover.at));
            let caption = format!(
                "Times for {}. Each engine has its best thread count, and peers are dashed. A ring \
                 marks where one solid line overtakes another by more than noise can explain.",
                series[0].describe(&[quantity])
            );
            self.figure(
                &numbered(name, index),
                &caption,
                plot::curves(&curves, &marks, [&axis, &TIME])?,
            );
            let overtakings = crossovers.iter().map(|it| {
                let (place, title) = (plain(it.at[0]), axis.title);
                format!(
                    "{} overtakes {} at about {place} ({title}).",
                    it.faster_above, it.faster_below
                )
            });
            self.list(overtakings.collect());
        }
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

    fn show_memory(&mut self, report: &Report, points: &[Point<'_>]) -> Result<()> {
        let peak = |row: &Row| {
            row.peak_bytes.filter(|&bytes| bytes > 0).map(|bytes| Estimate::exact(bytes as f64))
        };
        let series = slices(points, &[Quantity::Size]).into_iter().next().unwrap_or_default();
        let by_size = curves::along(&series, Quantity::Size, peak);
        let (subject, svg) = match dots::memory(report) {
            None => return Ok(()),
            Some((workload, dots)) if by_size.is_empty() => {
                (format!("on {workload}"), plot::dots(&dots, &MEMORY)?)
            }
            Some(_) => (
                format!("for {}", series[0].describe(&[Quantity::Size])),
                plot::curves(&by_size, &[], [&axis_of(Quantity::Size), &MEMORY])?,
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

/// The name of a plot, if `index` others of its kind come before it.
fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.to_owned() } else { format!("{name}-{}", index + 1) }
}

fn name_of(quantity: Quantity) -> &'static str {
    ["size", "density", "generations"][quantity as usize]
}

fn axis_of(quantity: Quantity) -> Axis<'static> {
    let title = if quantity == Quantity::Size { "cells at the start" } else { name_of(quantity) };
    Axis { title, format: plain }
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
