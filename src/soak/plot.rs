//! The plot in `history.svg`: population, rate and memory against the generation.

use plotters::prelude::*;

use super::history::Sample;
use super::state::since;
use crate::render::svg::{Canvas, Drawn, svg};
use crate::{Count, Result};

const MAX_POINTS: usize = 2048;
const SERIES: [&str; 3] = ["population", "generations a second", "memory, MB"];

/// The samples to plot. Every other one is dropped whenever there are too many, so the plot takes
/// the same memory however long the run is.
#[derive(Default)]
pub struct Plot {
    first: Option<Count>,
    /// For each sample, the generations since the first sample and a value for each series.
    points: Vec<(f64, [Option<f64>; 3])>,
    added: u64,
    /// How often the points have been halved. One sample in 2^`halvings` is kept.
    halvings: u32,
}

impl Plot {
    pub fn add(&mut self, Sample { state, rate, memory }: &Sample) {
        let first = self.first.get_or_insert_with(|| state.generation.clone());
        // The newest sample is always shown. When the next one comes, it is dropped unless it is
        // one of those that are kept.
        if !self.added.saturating_sub(1).is_multiple_of(1 << self.halvings) {
            self.points.pop();
        }
        if self.points.len() == MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
        let values = [Some(state.summary.population.to_f64()), *rate, Some(*memory as f64 / 1e6)];
        self.points.push((since(first, &state.generation).to_f64(), values));
        self.added += 1;
    }

    pub fn svg(&self) -> Result<String> {
        svg((900, 720), |page| {
            let mut panels = page.split_evenly((SERIES.len(), 1)).into_iter().enumerate();
            panels.try_for_each(|(series, panel)| self.draw(series, &panel))
        })
    }

    fn draw(&self, series: usize, panel: &Canvas<'_>) -> Drawn {
        // HashLife reaches numbers that a float cannot hold.
        let fits = |&(x, y): &(f64, f64)| x < 1e300 && (0.0..1e300).contains(&y);
        let points = self.points.iter().filter_map(|&(x, values)| Some((x, values[series]?)));
        let points: Vec<_> = points.filter(fits).collect();
        let (width, height) =
            points.iter().fold((1.0, 1.0), |most, &(x, y)| (x.max(most.0), y.max(most.1)));
        let mut chart = ChartBuilder::on(panel)
            .margin(12)
            .margin_right(36)
            .x_label_area_size(36)
            .y_label_area_size(84)
            .build_cartesian_2d(0.0..width, 0.0..height * 1.1)?;
        let label = |&value: &f64| match value {
            ..1e6 => format!("{}", (value * 100.0).round() / 100.0),
            _ => format!("{value:.2e}"),
        };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).x_labels(8).y_labels(5).label_style(("sans-serif", 15));
        mesh.x_desc("generations since the start").y_desc(SERIES[series]);
        mesh.x_label_formatter(&label).y_label_formatter(&label).draw()?;
        chart.draw_series(LineSeries::new(points, RGBColor(0, 90, 170).stroke_width(2)))?;
        Ok(())
    }
}
