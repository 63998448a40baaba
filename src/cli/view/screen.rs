//! Drawing with characters: the picture, the help page, messages and numbers.
//!
//! The screen is a picture with two lines of text under it. Each character of the picture holds two
//! pixels, one above the other, which makes the pixels about square.

use std::env;

use lifebench::render::Canvas;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::{Block, Clear, Paragraph, Widget, Wrap};

/// The size of the picture in pixels, on a terminal of `columns` x `rows` characters.
pub fn picture_size([columns, rows]: [u16; 2]) -> [usize; 2] {
    [columns.into(), 2 * usize::from(rows - text_rows(rows))]
}

pub fn text_rows(rows: u16) -> u16 {
    if rows < 4 { rows.min(1) } else { 2 }
}

/// Writes `text` on the line `last`. If it is too long, it also covers the lines above.
pub fn write_upwards(text: &str, last: Rect, buffer: &mut Buffer) {
    /// Wrapping at word boundaries leaves about this many columns of a line unused.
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

pub fn show_help(rows: &[[&str; 2]], screen: Rect, buffer: &mut Buffer) {
    let rows = Vec::from_iter(rows.iter().map(|row| row.map(str::to_owned)));
    let table = lifebench::columns(&rows, &[]);
    let lines = Vec::from_iter(table.lines());
    let width = lines.iter().map(|line| line.len()).max().unwrap_or(0) as u16 + 4;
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

/// Shortens a number of more than 15 digits to the form `1.234e30`.
pub fn brief(number: &impl ToString) -> String {
    let digits = number.to_string();
    if digits.len() <= 15 {
        return digits;
    }
    format!("{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
}

pub fn rounded(value: f64) -> String {
    match value {
        ..9.95 => format!("{value:.2}"),
        ..1e6 => format!("{value:.0}"),
        _ => format!("{value:.1e}"),
    }
}

pub fn short_time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
    match units.into_iter().find(|&(size, _)| seconds >= size) {
        Some((size, unit)) => format!("{} {unit}", rounded(seconds / size)),
        None => format!("{seconds:.0e} s"),
    }
}

/// The colours that the terminal has.
#[derive(Clone, Copy)]
pub enum ColourSupport {
    None,
    Xterm,
    TrueColour,
}

impl ColourSupport {
    pub fn detect() -> Self {
        match env::var("COLORTERM").as_deref() {
            _ if env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) => Self::None,
            Ok("truecolor" | "24bit") => Self::TrueColour,
            _ => Self::Xterm,
        }
    }

    pub fn paint(self, canvas: &Canvas, buffer: &mut Buffer) {
        let [width, height] = canvas.size();
        for (row, column) in (0..height / 2).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let Some(character) = buffer.cell_mut((column as u16, row as u16)) else { continue };
            let pixels = [[column, 2 * row], [column, 2 * row + 1]];
            let [upper, lower] = match (self, pixels.map(|pixel| canvas.colour(pixel))) {
                (Self::None, _) => {
                    character.set_char(merged(pixels.map(|pixel| canvas.symbol(pixel))));
                    continue;
                }
                (Self::Xterm, colours) => colours.map(|colour| Color::Indexed(xterm(colour))),
                (Self::TrueColour, colours) => {
                    colours.map(|[red, green, blue]| Color::Rgb(red, green, blue))
                }
            };
            character.set_bg(lower);
            if upper != lower {
                character.set_char('▀').set_fg(upper);
            }
        }
    }
}

/// Chooses one character for the symbols of two pixels. A letter is an agent, so it has priority.
fn merged([upper, lower]: [char; 2]) -> char {
    let is_solid = |symbol| matches!(symbol, '░' | '▒' | '▓' | '█');
    match (is_solid(upper), is_solid(lower)) {
        _ if upper.is_ascii_alphabetic() => upper,
        _ if lower.is_ascii_alphabetic() => lower,
        (true, true) => upper,
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) if upper == ' ' || lower == '+' => lower,
        (false, false) => upper,
    }
}

/// The index of the nearest colour in xterm's 6 x 6 x 6 cube or among its 24 greys.
fn xterm(colour @ [red, green, blue]: [u8; 3]) -> u8 {
    /// Blues are chosen from this list. With a free choice, the shades of one blue would swing
    /// between green and purple.
    const BLUES: [u8; 9] = [17, 18, 24, 25, 32, 75, 117, 153, 195];
    let step = |value: u8| if value < 115 { u8::from(value >= 48) } else { (value - 35) / 40 };
    let mean = colour.map(u16::from).iter().sum::<u16>() / 3;
    let grey = 232 + (mean.saturating_sub(3) / 10).min(23) as u8;
    let any = [16 + 36 * step(red) + 6 * step(green) + step(blue), grey];
    let error = |&index: &u8| -> u32 {
        colour.iter().zip(xterm_colour(index)).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    let is_blue = red < green && blue.saturating_sub(green) > 15;
    (if is_blue { &BLUES[..] } else { &any }).iter().copied().min_by_key(error).unwrap_or(grey)
}

fn xterm_colour(index: u8) -> [u8; 3] {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    match index {
        232.. => [8 + 10 * (index - 232); 3],
        _ => [36, 6, 1].map(|place| LEVELS[usize::from((index - 16) / place % 6)]),
    }
}
