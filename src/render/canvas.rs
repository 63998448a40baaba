//! The pixels of a drawn scene.

use rayon::prelude::*;

use super::palette::{self, Colour};

/// A drawn [`Scene`](super::Scene). A pixel is `[x, y]`, from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    size: [usize; 2],
    pub(super) pixels: Vec<Colour>,
}

impl Canvas {
    /// Makes a canvas by calling `paint` with the centre of each pixel.
    pub(super) fn paint(size: [usize; 2], paint: impl Fn([f64; 2]) -> Colour + Sync) -> Self {
        /// A smaller canvas is painted on one thread. This is more pixels than a terminal has, so
        /// the viewer never waits for a pool that is busy stepping.
        const MIN_PARALLEL_PIXELS: usize = 1 << 17;
        let mut pixels = vec![palette::BACKGROUND; size[0] * size[1]];
        let paint_row = |(y, row): (usize, &mut [Colour])| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = paint([x as f64 + 0.5, y as f64 + 0.5]);
            }
        };
        match pixels.len() {
            0 => {}
            1..MIN_PARALLEL_PIXELS => pixels.chunks_mut(size[0]).enumerate().for_each(paint_row),
            _ => pixels.par_chunks_mut(size[0]).enumerate().for_each(paint_row),
        }
        Self { size, pixels }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The red, green and blue of `pixel`. A pixel off the canvas has the background colour.
    pub fn colour(&self, pixel: [usize; 2]) -> [u8; 3] {
        palette::rgb(self.at(pixel))
    }

    /// The character that stands for `pixel` on a terminal without colour: a space, a shade such as
    /// `▒`, or a letter or sign.
    pub fn symbol(&self, pixel: [usize; 2]) -> char {
        palette::symbol(self.at(pixel))
    }

    fn at(&self, [x, y]: [usize; 2]) -> Colour {
        let [width, height] = self.size;
        if x < width && y < height { self.pixels[y * width + x] } else { palette::BACKGROUND }
    }
}
