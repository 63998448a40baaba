//! Soups: random patterns of which any part can be made without the rest.

use super::{Area, Block, Cell, Cells, Count, Outline, Visit};
use crate::common::error::{Error, Result};
use crate::common::random::mix;

/// A box of random cells that takes no memory: each word is a hash of the seed and its position.
///
/// The cells of a given size, density and seed never change; `docs/definitions.md` defines them.
///
/// ```
/// use lifebench::{Area, Cells, Soup};
///
/// let soup = Soup::new(Area::new((0, 0), (99, 69)), 0.3, 7)?;
/// assert_eq!(soup.population()?, 2056);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    area: Area,
    /// The chance that a cell is alive, in units of 1/65536.
    density: u32,
    seed: u64,
}

const FULL_DENSITY: u32 = 1 << 16;

impl Soup {
    /// A soup that fills `area`. `density` is the chance that a cell is alive, from 0 to 1, and is
    /// rounded to a multiple of 1/65536.
    pub fn new(area: Area, density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("a density is from 0 to 1, not {density}")));
        }
        if area.size().iter().any(|&side| side > 1 << 62) {
            return Err(Error::invalid("a soup's sides are at most 2^62 cells"));
        }
        Ok(Self { area, density: (density * f64::from(FULL_DENSITY)).round() as u32, seed })
    }

    /// The 64 cells that start `64 * index` cells from the soup's left side. `row_key` is the hash
    /// of the seed and the row.
    fn word(&self, row_key: u64, index: i64) -> u64 {
        if self.density == FULL_DENSITY {
            return u64::MAX;
        }
        // OR with a random word turns a chance p into (p + 1) / 2, and AND turns it into p / 2. So
        // each round shifts one binary digit of the density into p, from the lowest digit up.
        let key = mix(row_key, index as u64);
        (self.density.trailing_zeros()..16).fold(0, |word, digit| {
            let random = mix(key, digit.into());
            if self.density >> digit & 1 == 1 { word | random } else { word & random }
        })
    }

    /// For each row of the block at `corner`, the [word](Self::word) with the given `index`.
    fn words(&self, corner: Cell, index: i64) -> [u64; 64] {
        let (offset, last) =
            (corner.minus(self.area.min()), self.area.max().minus(self.area.min()));
        let (plane_key, mut words) = (mix(mix(0, self.seed), offset.z as u64), [0; 64]);
        if (0..=last.x >> 6).contains(&index) {
            for (y, word) in (offset.y..).zip(&mut words).filter(|(y, _)| (0..=last.y).contains(y))
            {
                *word = self.word(mix(plane_key, y as u64), index);
            }
        }
        words
    }
}

impl Cells for Soup {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(wanted) = self.area.intersection(area).filter(|_| self.density > 0) else {
            return Ok(());
        };
        // A block that does not line up with the words shares some with the next block.
        let mut shared: Option<(Cell, [u64; 64])> = None;
        for corner in Block::corners_in(wanted) {
            let x = corner.minus(self.area.min()).x;
            let (index, shift, mut block) = (x >> 6, x & 63, Block::covering(corner));
            *block.rows_mut() = match shared {
                Some((before, words)) if corner.minus(before) == Cell::new(64, 0) => words,
                _ => self.words(corner, index),
            };
            if shift != 0 {
                let (_, next) = shared.insert((corner, self.words(corner, index + 1)));
                for (row, next) in block.rows_mut().iter_mut().zip(next) {
                    *row = *row >> shift | *next << (64 - shift);
                }
            }
            let block = block.clipped(self.area);
            if !block.is_empty() {
                visit(&block)?;
            }
        }
        Ok(())
    }

    fn population(&self) -> Result<Count> {
        Ok(Outline::measure(self)?.population.into())
    }

    fn outline(&self) -> Result<Outline> {
        if self.density == 0 {
            return Ok(Outline::default());
        }
        let [width, height, depth] = self.area.size().map(|side| side as f64);
        let population = width * height * depth * f64::from(self.density) / f64::from(FULL_DENSITY);
        let blocks = (width / 64.0).ceil() * (height / 64.0).ceil() * depth;
        Ok(Outline {
            hull: Some(self.area),
            population: population as u64,
            blocks: blocks.min(population.ceil()) as u64,
        })
    }
}
