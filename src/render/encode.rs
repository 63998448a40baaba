//! Pixels as PNG and GIF files.

use std::io::{self, Write};
use std::time::Duration;

use super::Canvas;
use super::ink::{self, Rgb};
use crate::common::error::{Error, Result};
use crate::life::{Area, Cell};

/// Each of the `pixels` is a place in the palette.
pub fn write_png(
    [width, height]: [usize; 2],
    palette: impl Iterator<Item = Rgb>,
    pixels: &[u8],
    output: impl Write,
) -> Result<()> {
    let mut encoder = png::Encoder::new(output, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(palette.flatten()));
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    })
}

/// An animation that loops, of frames that all have this size.
pub fn write_gif(
    size: [usize; 2],
    frames: impl Iterator<Item = Canvas>,
    interval: Duration,
    output: impl Write,
) -> Result<()> {
    /// In hundredths of a second. Browsers take anything shorter to mean a tenth.
    const LEAST_DELAY: u16 = 2;
    let failed = |error| match error {
        gif::EncodingError::Io(error) => Error::from(error),
        other => io::Error::other(other).into(),
    };
    let ([width, height], palette) = (size.map(|side| side as u16), ink::palette().flatten());
    let mut encoder =
        gif::Encoder::new(output, width, height, &Vec::from_iter(palette)).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let delay = ((interval.as_secs_f64() * 100.0).round() as u16).max(LEAST_DELAY);
    let mut shown = vec![ink::UNCHANGED; size[0] * size[1]];
    for Canvas { inks, .. } in frames {
        let frame = gif::Frame { delay, ..difference(&shown, &inks, size[0]) };
        encoder.write_frame(&frame).map_err(failed)?;
        shown = inks;
    }
    encoder.into_inner().map(drop).map_err(failed)
}

/// The least box of pixels that turns one frame into the next. Those that stay are transparent.
fn difference(shown: &[u8], next: &[u8], width: usize) -> gif::Frame<'static> {
    let changed = (0..next.len()).filter(|&index| shown[index] != next[index]);
    let cells = changed.map(|index| Cell::new((index % width) as i64, (index / width) as i64));
    let area = cells.map(Area::from).reduce(Area::hull).unwrap_or(Cell::default().into());
    let indices = area.cells().map(|Cell { x, y, .. }| y as usize * width + x as usize);
    let pixels = indices.map(|at| if shown[at] == next[at] { ink::UNCHANGED } else { next[at] });
    gif::Frame {
        left: area.min().x as u16,
        top: area.min().y as u16,
        width: area.size()[0] as u16,
        height: area.size()[1] as u16,
        buffer: pixels.collect(),
        transparent: Some(ink::UNCHANGED),
        dispose: gif::DisposalMethod::Keep,
        ..gif::Frame::default()
    }
}
