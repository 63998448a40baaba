//! A canvas in characters. Each holds two pixels, one above the other, which makes them square.

use std::env;

use lifebench::render::Canvas;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

/// The colours that the terminal has.
#[derive(Clone, Copy)]
pub enum Colours {
    None,
    Xterm,
    All,
}

impl Colours {
    pub fn detect() -> Self {
        match env::var("COLORTERM").as_deref() {
            _ if env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) => Self::None,
            Ok("truecolor" | "24bit") => Self::All,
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
                (Self::All, colours) => {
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

/// One character for two symbols. A letter is an agent, which must not be hidden.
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

/// The nearest of xterm's cube of 6 x 6 x 6 colours and its 24 greys.
fn xterm(colour @ [red, green, blue]: [u8; 3]) -> u8 {
    /// Among all the colours, shades of one blue would swing between green and purple.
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
