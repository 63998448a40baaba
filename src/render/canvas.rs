//! Pixels.

use rayon::prelude::*;

use super::ink::{self, Ink};

/// A drawn [`Scene`](super::Scene). A pixel is `[x, y]`, from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    size: [usize; 2],
    pub(super) inks: Vec<Ink>,
}

impl Canvas {
    /// `paint` is given the middle of each pixel.
    pub(super) fn paint(size: [usize; 2], paint: impl Fn([f64; 2]) -> Ink + Sync) -> Self {
        /// More than a terminal has, so that the viewer never waits for a pool that is stepping.
        const SHARED_PIXELS: usize = 1 << 17;
        let mut inks = vec![ink::BACKGROUND; size[0] * size[1]];
        let paint_row = |(y, row): (usize, &mut [Ink])| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = paint([x as f64 + 0.5, y as f64 + 0.5]);
            }
        };
        match inks.len() {
            0 => {}
            1..SHARED_PIXELS => inks.chunks_mut(size[0]).enumerate().for_each(paint_row),
            _ => inks.par_chunks_mut(size[0]).enumerate().for_each(paint_row),
        }
        Self { size, inks }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// A pixel's red, green and blue. One that is off the canvas has the background's.
    pub fn colour(&self, pixel: [usize; 2]) -> [u8; 3] {
        ink::colour(self.ink(pixel))
    }

    /// What stands for a pixel where there is no colour: a space, a shade such as `▒`, or a sign.
    pub fn symbol(&self, pixel: [usize; 2]) -> char {
        ink::symbol(self.ink(pixel))
    }

    fn ink(&self, [x, y]: [usize; 2]) -> Ink {
        let [width, height] = self.size;
        if x < width && y < height { self.inks[y * width + x] } else { ink::BACKGROUND }
    }
}
