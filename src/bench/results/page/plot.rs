//! Drawing dot plots and curves as SVG. Every axis is logarithmic.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::bench::results::estimate::Estimate;
use crate::common::error::Result;
use crate::common::text::wrapped;
use crate::render::svg::{COLOURS, Canvas, Drawn, GRID, INK, Ticks, font, shortened, svg};

/// A line of a dot plot.
pub struct Dot {
    pub label: String,
    pub at: Estimate,
    pub note: String,
    pub is_ours: bool,
}

pub struct Curve {
    pub name: String,
    /// A peer's line is dashed.
    pub is_peer: bool,
    pub points: Vec<(f64, Estimate)>,
}

pub struct Axis<'a> {
    pub title: &'a str,
    pub format: fn(f64) -> String,
}

pub const WIDTH: u32 = 760;
const LINE: u32 = 22;

/// Draws each value with its error bar on a line of its own, between its label and its note. A
/// vertical line marks the value 1.
pub fn dots(dots: &[Dot], axis: &Axis<'_>) -> Result<String> {
    let (left, right) =
        (room_for(dots.iter().map(|dot| &dot.label)), room_for(dots.iter().map(|dot| &dot.note)));
    svg((WIDTH, dots.len() as u32 * LINE + 60), |canvas| {
        let span = log_axis(dots.iter().flat_map(|dot| [dot.at.low, dot.at.high]));
        let (start, end) = (span.range.start, span.range.end);
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(10)
            .margin_left(left)
            .margin_right(right)
            .x_label_area_size(50)
            .build_cartesian_2d(span, dots.len() as f64..0.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .label_style(font());
        mesh.x_desc(axis.title)
            .x_label_formatter(&|&power| (axis.format)(10_f64.powf(power)))
            .draw()?;
        if (start..end).contains(&0.0) {
            chart.draw_series([PathElement::new([(0.0, 0.0), (0.0, dots.len() as f64)], INK)])?;
        }
        for (line, dot) in dots.iter().enumerate() {
            let (y, colour) = (line as f64 + 0.5, COLOURS[usize::from(!dot.is_ours)]);
            let [low, value, high] = logarithms(dot.at);
            chart.draw_series([PathElement::new([(start, y), (end, y)], GRID)])?;
            chart.draw_series([ErrorBar::new_horizontal(
                y,
                low,
                value,
                high,
                colour.filled(),
                8,
            )])?;
            let [(left, y), (right, _)] = [start, end].map(|x| chart.backend_coord(&(x, y)));
            write(canvas, &dot.label, (left - 8, y), HPos::Right)?;
            write(canvas, &dot.note, (right + 8, y), HPos::Left)?;
        }
        Ok(())
    })
}

/// Draws a line through the values of each curve, with error bars, and a ring at each of `marks`.
pub fn curves(
    curves: &[Curve],
    marks: &[[f64; 2]],
    [across, up]: [&Axis<'_>; 2],
) -> Result<String> {
    let legend = room_for(curves.iter().map(|curve| &curve.name)) + 40;
    svg((WIDTH, (curves.len() as u32 * LINE + 40).max(420)), |canvas| {
        let points = || curves.iter().flat_map(|curve| &curve.points);
        let xs = log_axis(points().map(|point| point.0));
        let ys = log_axis(points().flat_map(|point| [point.1.low, point.1.high]));
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(10)
            .margin_left(8)
            .margin_right(legend)
            .x_label_area_size(50)
            .y_label_area_size(80)
            .build_cartesian_2d(xs, ys)?;
        let [format_x, format_y] =
            [across, up].map(|axis| |power: &f64| (axis.format)(10_f64.powf(*power)));
        let mut mesh = chart.configure_mesh();
        mesh.bold_line_style(GRID).light_line_style(TRANSPARENT).label_style(font());
        mesh.x_desc(across.title)
            .y_desc(up.title)
            .x_label_formatter(&format_x)
            .y_label_formatter(&format_y)
            .draw()?;

        for (index, curve) in curves.iter().enumerate() {
            let place = curves[..index].iter().filter(|it| it.is_peer == curve.is_peer).count();
            let colour = COLOURS[place % COLOURS.len()];
            let points = curve.points.iter().map(|&(x, y)| (x.log10(), logarithms(y)));
            let path = points.clone().map(|(x, [_, y, _])| chart.backend_coord(&(x, y))).collect();
            let (x, y) = ((WIDTH - legend) as i32 + 10, (20 + LINE * index as u32) as i32);
            for path in [path, vec![(x, y), (x + 24, y)]] {
                match !curve.is_peer && place < COLOURS.len() {
                    true => canvas.draw(&PathElement::new(path, colour.stroke_width(2)))?,
                    false => canvas.draw(&plotters::element::DashedPathElement::new(
                        path,
                        6,
                        4,
                        colour.stroke_width(2),
                    ))?,
                }
            }
            write(canvas, &curve.name, (x + 30, y), HPos::Left)?;
            let bar = |(x, [low, y, high]): (f64, [f64; 3])| {
                ErrorBar::new_vertical(x, low, y, high, colour.filled(), 6)
            };
            chart.draw_series(points.map(bar))?;
        }
        chart
            .draw_series(marks.iter().map(|[x, y]| Circle::new((x.log10(), y.log10()), 6, INK)))?;
        Ok(())
    })
}

/// Longer text is cut, so that a long name cannot squeeze out the plot.
const LONGEST_TEXT: usize = 34;

/// Puts `caption` above `plot`, for a picture that is shown without its page.
pub fn with_caption(plot: &str, caption: &str) -> Result<String> {
    let side = |name| plot.split_once(name)?.1.split('"').next()?.parse::<u32>().ok();
    let [width, height] = ["width=\"", "height=\""].map(|name| side(name).expect("we wrote it"));
    let caption = wrapped("", caption);
    let top = 18 * caption.lines().count() as u32 + 12;
    let page = svg((width, top + height), |canvas| {
        for (y, line) in (8..).step_by(18).zip(caption.lines()) {
            canvas.draw_text(line.trim_start(), &font(), (12, y))?;
        }
        Ok(())
    })?;
    Ok(page.replace("</svg>", &format!("<g transform=\"translate(0 {top})\">{plot}</g></svg>")))
}

pub fn room_for<'a>(texts: impl Iterator<Item = &'a String>) -> u32 {
    let longest = texts.map(|text| text.chars().count()).max().unwrap_or(0).min(LONGEST_TEXT);
    longest as u32 * 8 + 16
}

pub fn write(canvas: &Canvas<'_>, text: &str, at: (i32, i32), side: HPos) -> Drawn {
    let text = shortened(text, LONGEST_TEXT);
    Ok(canvas.draw_text(&text, &font().pos(Pos::new(side, VPos::Center)), at)?)
}

fn logarithms(Estimate { value, low, high }: Estimate) -> [f64; 3] {
    [low, value, high].map(f64::log10)
}

/// An axis for the logarithms of `values`. Its margin makes it wide enough for two ticks, and it
/// has at most about seven, at round numbers.
fn log_axis(values: impl Iterator<Item = f64>) -> Ticks {
    let widen = |(low, high): (f64, f64), power: f64| (low.min(power), high.max(power));
    let (low, high) = values.map(f64::log10).fold((f64::MAX, f64::MIN), widen);
    let margin = ((high - low) / 25.0).max((0.36 - (high - low)) / 2.0);
    let (start, end) = (low - margin, high + margin);
    let leading_digits: &[f64] = match end - start {
        ..0.6 => &[1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0],
        ..2.2 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let decades = (start.floor() as i32..=end as i32).step_by((end - start) as usize / 8 + 1);
    let ticks = decades.flat_map(|decade| {
        leading_digits.iter().map(move |digit| digit.log10() + f64::from(decade))
    });
    Ticks { range: start..end, ticks: ticks.filter(|tick| (start..end).contains(tick)).collect() }
}
