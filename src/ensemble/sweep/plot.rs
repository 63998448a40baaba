//! The plot of a sweep: the final density and the lifespan, against the starting density.

use plotters::prelude::*;

use super::{Mean, Point, SweepReport};
use crate::Result;
use crate::common::text::counted;
use crate::render::svg::{COLOURS, Canvas, Drawn, GRID, INK, font, shortened, svg, tick, to_png};

const WIDTH: u32 = 760;
const LINE: u32 = 22;
const PANEL: u32 = 300;

impl SweepReport {
    /// A plot of the means and their confidence intervals, as SVG. It has a curve for each rule.
    pub fn svg(&self) -> Result<String> {
        let curves =
            Vec::from_iter(self.points.chunk_by(|a, b| (&a.rule, &a.size) == (&b.rule, &b.size)));
        let ending = self.generations.map_or("until it repeats".into(), |last| {
            format!("for {}", counted(last, "generation"))
        });
        let mut notes = vec![format!(
            "{}, each {ending}. Bars are 95% confidence intervals.",
            counted(self.runs(), "soup")
        )];
        if self.unsettled() > 0 {
            notes.push(format!(
                "Hollow marks include soups that did not settle ({}). They have no lifespan.",
                self.unsettled()
            ));
        }
        let top = 44 + LINE * (notes.len() + curves.len()) as u32;
        svg((WIDTH, top + 2 * PANEL), |page| {
            let title = ("sans-serif", 20).into_font().color(&INK);
            page.draw_text("Final density and lifespan, by starting density", &title, (12, 12))?;
            let mut lines = (42..).step_by(LINE as usize);
            for (note, y) in notes.iter().zip(&mut lines) {
                page.draw_text(note, &font(), (12, y))?;
            }
            for ((curve, colour), y) in curves.iter().zip(COLOURS.iter().cycle()).zip(lines) {
                page.draw(&PathElement::new([(12, y + 6), (36, y + 6)], colour.stroke_width(2)))?;
                let name = format!(
                    "{}, soups of {}",
                    shortened(&curve[0].rule.to_string(), 48),
                    curve[0].size
                );
                page.draw_text(&name, &font(), (44, y))?;
            }
            let (upper, lower) = page.margin(top, 0, 0, 0).split_vertically(PANEL);
            draw(&upper, &curves, "final density", |point| Some(point.final_density))?;
            draw(&lower, &curves, "lifespan, generations", |point| point.lifespan)
        })
    }

    /// The same plot as [`Self::svg`], as PNG.
    pub fn png(&self) -> Result<Vec<u8>> {
        to_png(&self.svg()?)
    }
}

fn draw(
    panel: &Canvas<'_>,
    curves: &[&[Point]],
    title: &str,
    value: fn(&Point) -> Option<Mean>,
) -> Drawn {
    let ends =
        |mean: Mean| mean.interval().unwrap_or([mean.mean; 2]).map(|end| end.clamp(0.0, 1e300));
    let points = curves.iter().copied().flatten();
    let highest = points.clone().filter_map(value).map(|mean| ends(mean)[1]).fold(0.0, f64::max);
    let (left, right) =
        points.fold((1.0, 0.0), |(left, right), it| (it.density.min(left), it.density.max(right)));
    let margin = if left < right { (right - left) / 25.0 } else { 0.05 };
    let mut chart = ChartBuilder::on(panel)
        .margin(12)
        .margin_right(24)
        .x_label_area_size(46)
        .y_label_area_size(80)
        .build_cartesian_2d(
            (left.min(right) - margin).max(0.0)..(right + margin).min(1.0),
            0.0..if highest > 0.0 { 1.08 * highest } else { 1.0 },
        )?;
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(GRID).max_light_lines(0).label_style(font()).x_labels(10).y_labels(8);
    mesh.x_desc("starting density")
        .y_desc(title)
        .x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .draw()?;
    for (curve, colour) in curves.iter().zip(COLOURS.iter().cycle()) {
        let means = Vec::from_iter(curve.iter().filter_map(|point| Some((point, value(point)?))));
        let place = |&(point, mean): &(&Point, Mean)| (point.density, mean.mean.min(1e300));
        chart.draw_series(LineSeries::new(means.iter().map(place), colour.stroke_width(2)))?;
        for pair @ (point, mean) in &means {
            let bar = ends(*mean).map(|end| (point.density, end));
            chart.draw_series([PathElement::new(bar, colour.stroke_width(2))])?;
            let fill = if point.unsettled > 0 { WHITE } else { *colour };
            chart.draw_series(
                [colour.stroke_width(2), fill.filled()]
                    .map(|style| Circle::new(place(pair), 3, style)),
            )?;
        }
    }
    Ok(())
}
