//! The plot in `history.svg`: population, density, rate and memory, on a logarithmic axis of time.

use plotters::prelude::*;

use super::history::Sample;
use super::state::since;
use crate::render::svg::{COLOURS, Canvas, Drawn, GRID, INK, Ticks, font, shortened, svg, tick};
use crate::{Count, Result, Rule};

/// The samples to plot. It keeps one for each small step along the axis, so it takes the same
/// memory however long the run is.
pub struct Plot {
    rule: Rule,
    first: Option<Count>,
    /// For each sample, its place on the axis and a value for each panel.
    points: Vec<(f64, [Option<f64>; 4])>,
    /// The least distance between two points that are kept.
    step: f64,
}

/// Where an age lies on the axis of time. That is its logarithm, with age 0 just left of age 1.
fn place_of(age: f64) -> f64 {
    if age < 1.0 { -0.4 } else { age.log10().min(300.0) }
}

impl Plot {
    pub fn new(rule: &Rule) -> Self {
        Self { rule: rule.clone(), first: None, points: Vec::new(), step: 1e-3 }
    }

    pub fn add(&mut self, Sample { state, rate, memory }: &Sample) {
        const MAX_POINTS: usize = 2048;
        // The newest sample is always shown. When the next one comes, it is dropped if it is too
        // near the one before it.
        if matches!(self.points[..], [.., (before, _), (last, _)] if last - before < self.step) {
            self.points.pop();
        }
        if self.points.len() == MAX_POINTS {
            self.step *= 2.0;
            self.points.dedup_by(|later, earlier| later.0 - earlier.0 < self.step);
        }
        let (grid, population) = (self.rule.topology(), state.summary.population.to_f64());
        let cells = match &state.summary.bounds {
            Some(bounds) if !grid.is_finite() => bounds.size().iter().map(Count::to_f64).product(),
            _ => grid.area().volume() as f64,
        };
        let first = self.first.get_or_insert_with(|| state.generation.clone());
        let values =
            [Some(population / cells), Some(population), *rate, Some(*memory as f64 / 1e6)];
        self.points.push((place_of(since(first, &state.generation).to_f64()), values));
    }

    pub fn svg(&self) -> Result<String> {
        let density = if self.rule.topology().is_finite() {
            "density"
        } else {
            "density in the bounding box"
        };
        let titles = [density, "population", "generations a second", "memory, MB"];
        svg((1000, 680), |page| {
            let title =
                format!("History of a soak under {}", shortened(&self.rule.to_string(), 50));
            let page = page.titled(&title, ("sans-serif", 22).into_font().color(&INK))?;
            let mut panels = page.split_evenly((2, 2)).into_iter().enumerate();
            panels.try_for_each(|(series, panel)| self.draw(series, titles[series], &panel))
        })
    }

    fn draw(&self, series: usize, title: &str, panel: &Canvas<'_>) -> Drawn {
        // HashLife reaches numbers that a float cannot hold.
        let points = self.points.iter().filter_map(|&(x, values)| Some((x, values[series]?)));
        let points = Vec::from_iter(points.filter(|(_, y)| (0.0..1e300).contains(y)));
        let highest = points.iter().map(|point| point.1).fold(0.0, f64::max);
        let end = self.points.last().map_or(0.0, |point| point.0).max(1.0);
        let decades = (0..=end as u32).step_by(end as usize / 6 + 1).map(f64::from);
        let ticks = Vec::from_iter((end < 8.0).then_some(place_of(0.0)).into_iter().chain(decades));
        let mut chart = ChartBuilder::on(panel)
            .margin(12)
            .margin_right(30)
            .x_label_area_size(46)
            .y_label_area_size(90)
            .build_cartesian_2d(
                Ticks { range: place_of(0.0)..end, ticks },
                0.0..if highest > 0.0 { 1.1 * highest } else { 1.0 },
            )?;
        let age = |&place: &f64| tick(&if place < 0.0 { 0.0 } else { 10_f64.powf(place) });
        let mut mesh = chart.configure_mesh();
        mesh.bold_line_style(GRID).max_light_lines(0).y_labels(6).label_style(font());
        mesh.x_desc("generations since the start, log scale").y_desc(title);
        mesh.x_label_formatter(&age).y_label_formatter(&tick).draw()?;
        chart.draw_series(LineSeries::new(points, COLOURS[0].stroke_width(2)))?;
        Ok(())
    }
}
