//! A map of the fastest engine over two quantities.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::plot::{WIDTH, room_for, write};
use crate::Result;
use crate::bench::distinct;
use crate::bench::results::Row;
use crate::bench::results::estimate::fastest;
use crate::bench::results::series::{Point, Quantity};
use crate::bench::results::table::factor;
use crate::render::svg::{COLOURS, svg};

/// The most columns that have room for a name, and the most rows.
const MOST: [usize; 2] = [6, 16];
const ROW_HEIGHT: i32 = 46;

/// Draws a cell for each of the `points`, with the fastest of the `wanted` engines and its lead
/// over the next. An engine's colour follows its place in `engines`. It is `None` if no point has
/// two such engines.
pub fn draw(
    points: &[Point<'_>],
    axes: [(Quantity, &str); 2],
    wanted: fn(&Row) -> bool,
    engines: &[String],
) -> Result<Option<String>> {
    let cell = |point: &Point<'_>| {
        let (best, time) = fastest(point.rows, wanted)?;
        let next = fastest(point.rows, |row| wanted(row) && row.engine != best.engine);
        Some((best.label(), next.map(|(_, next)| next.over(time))))
    };
    let cells = Vec::from_iter(points.iter().filter_map(|point| Some((point, cell(point)?))));
    if cells.iter().all(|(_, (_, lead))| lead.is_none()) {
        return Ok(None);
    }
    let [columns, rows] = [0, 1].map(|axis| {
        let quantity = axes[axis].0;
        let mut values =
            Vec::from_iter(cells.iter().map(|(it, _)| (it.value(quantity), it.label(quantity))));
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        values.dedup_by_key(|value| value.0);
        let (last, count) = (values.len() - 1, values.len().min(MOST[axis]));
        distinct((0..count).map(|index| values[index * last / (count - 1).max(1)].clone()))
    });
    let left = room_for(rows.iter().map(|row| &row.1)).max(100) as i32;
    let (width, bottom) =
        ((WIDTH as i32 - left - 8) / columns.len() as i32, 30 + ROW_HEIGHT * rows.len() as i32);

    let drawn = svg((WIDTH, bottom as u32 + 56), |canvas| {
        write(canvas, axes[1].1, (left - 8, 14), HPos::Right)?;
        write(canvas, axes[0].1, ((left + WIDTH as i32) / 2, bottom + 40), HPos::Center)?;
        let middles = (left + width / 2..).step_by(width as usize);
        for (x, (_, label)) in middles.clone().zip(&columns) {
            write(canvas, label, (x, bottom + 14), HPos::Center)?;
        }
        for (y, (row, label)) in
            (30 + ROW_HEIGHT / 2..).step_by(ROW_HEIGHT as usize).zip(rows.iter().rev())
        {
            write(canvas, label, (left - 8, y), HPos::Right)?;
            for (x, (column, _)) in middles.clone().zip(&columns) {
                let is_here =
                    |point: &Point<'_>| axes.map(|axis| point.value(axis.0)) == [*column, *row];
                let Some((_, (engine, lead))) = cells.iter().find(|it| is_here(it.0)) else {
                    continue;
                };
                let colour = COLOURS
                    [engines.iter().position(|it| it == engine).unwrap_or(0) % COLOURS.len()];
                let corner =
                    |sign: i32| (x + sign * (width / 2 - 1), y + sign * (ROW_HEIGHT / 2 - 1));
                canvas.draw(&Rectangle::new([corner(-1), corner(1)], colour.mix(0.3).filled()))?;
                let lead = match lead {
                    Some(lead) if lead.low > 1.0 => format!("by {}", factor(lead.value)),
                    Some(_) => "within noise".to_owned(),
                    None => "alone".to_owned(),
                };
                let name = String::from_iter(engine.chars().take(width as usize / 7));
                write(canvas, &name, (x, y - 9), HPos::Center)?;
                write(canvas, &lead, (x, y + 10), HPos::Center)?;
            }
        }
        Ok(())
    });
    drawn.map(Some)
}
