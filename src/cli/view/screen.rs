//! The layout of the screen: the picture, and two lines under it.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Block, Clear, Paragraph, Widget, Wrap};

use super::app::App;
use super::keys;
use super::world::brief;
use crate::output::coordinates;

const SEPARATOR: &str = " · ";

/// The pixels of the picture in a terminal of so many columns and rows.
pub fn picture_size([columns, rows]: [u16; 2]) -> [usize; 2] {
    [columns.into(), 2 * usize::from(rows - text_rows(rows))]
}

fn text_rows(rows: u16) -> u16 {
    if rows < 4 { rows.min(1) } else { 2 }
}

impl App {
    pub(super) fn draw(&self, frame: &mut Frame<'_>) {
        let (area, buffer) = (frame.area(), frame.buffer_mut());
        if area.is_empty() {
            return;
        }
        if let Some(scene) = &self.scene {
            self.colours.paint(&scene.draw(&self.camera), buffer);
        }
        let last = Rect { y: area.height - 1, height: 1, ..area };
        let bar = Rect { y: area.height - text_rows(area.height), ..last };
        let reversed = Style::new().add_modifier(Modifier::REVERSED);
        Paragraph::new(self.status_line()).style(reversed).render(bar, buffer);

        let notice = self.prompt.as_ref().map_or(self.message.clone(), |prompt| prompt.line());
        if !notice.is_empty() {
            write_upwards(&notice, last, buffer);
        } else if bar != last {
            Paragraph::new(self.settings_line()).render(last, buffer);
        }
        if self.shows_help {
            show_list(&keys::help(&self.traits), area, buffer);
        }
    }

    fn status_line(&self) -> String {
        let unit = if self.traits.is_pursuit { "turns" } else { "gen" };
        let rate = match self.status.rate.map(|rate| rate.per_second) {
            _ if !self.pace.is_playing => "paused".to_owned(),
            None | Some(0.0) => "playing".to_owned(),
            Some(rate) => format!("{} {unit}/s", rounded(rate)),
        };
        format!(" {}", [&self.status.figures[..], &[rate]].concat().join(SEPARATOR))
    }

    fn settings_line(&self) -> String {
        let (unit, stride) =
            (if self.traits.is_pursuit { "turn" } else { "gen" }, self.pace.stride);
        let stride = match stride.ilog2() {
            power @ 14.. if stride.is_power_of_two() => format!("2^{power}"),
            _ => brief(&stride),
        };
        let pace = match self.pace.interval.as_secs_f64() {
            0.0 => format!("{stride} {unit} at full speed"),
            seconds => format!("{stride} {unit} every {seconds} s"),
        };
        let [pixels, cells] = self.camera.magnification();
        let cells =
            if cells < 1 << 14 { cells.to_string() } else { format!("2^{}", cells.ilog2()) };
        let focus = self.camera.focus().to_array();
        let parts = [
            Some("? keys".to_owned()),
            self.is_waiting.then(|| "working".to_owned()),
            Some(pace),
            self.camera.is_flat().then(|| format!("zoom {pixels}:{cells}")),
            self.camera.slice().map(|plane| format!("plane z = {plane}")),
            self.status.rate.map(|rate| format!("{} a {unit}", short_time(rate.seconds_each))),
            Some(format!("at {}", coordinates(&focus, self.traits.rule.dimensions()).join(","))),
        ];
        format!(" {}", Vec::from_iter(parts.into_iter().flatten()).join(SEPARATOR))
    }
}

/// Text that is longer than the `last` line takes more of those above it.
fn write_upwards(text: &str, last: Rect, buffer: &mut Buffer) {
    /// Wrapping at words leaves about this much of a line unused.
    const RAGGED: usize = 12;
    let text = String::from_iter(text.chars().map(|c| if c.is_control() { ' ' } else { c }));
    let (length, width) = (text.chars().count(), usize::from(last.width));
    let lines =
        if length <= width { 1 } else { length.div_ceil(width.saturating_sub(RAGGED).max(1)) };
    let height = lines.min(last.bottom().into()) as u16;
    let area = Rect { y: last.bottom() - height, height, ..last };
    Clear.render(area, buffer);
    Paragraph::new(text).wrap(Wrap { trim: false }).render(area, buffer);
}

fn show_list(lines: &[String], screen: Rect, buffer: &mut Buffer) {
    let width = lines.iter().map(String::len).max().unwrap_or(0) as u16 + 4;
    let (width, height) = (width.min(screen.width), (lines.len() as u16 + 2).min(screen.height));
    let (x, y) = ((screen.width - width) / 2, (screen.height - height).saturating_sub(2) / 2);
    let area = Rect { x, y, width, height };
    Clear.render(area, buffer);
    let text = String::from_iter(lines.iter().map(|line| format!(" {line}\n")));
    let is_cut = usize::from(height) < lines.len() + 2;
    let more = if is_cut { " q quits; a taller window shows more " } else { "" };
    let frame = Block::bordered().title(" Keys ").title_bottom(more);
    Paragraph::new(text).block(frame).render(area, buffer);
}

fn rounded(value: f64) -> String {
    match value {
        ..9.95 => format!("{value:.2}"),
        ..1e6 => format!("{value:.0}"),
        _ => format!("{value:.1e}"),
    }
}

fn short_time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
    match units.into_iter().find(|&(size, _)| seconds >= size) {
        Some((size, unit)) => format!("{} {unit}", rounded(seconds / size)),
        None => format!("{seconds:.0e} s"),
    }
}
