//! Live cells counted square by square, which is how a large universe is drawn on a small screen.

use super::{Area, Block, Cell, Cells};
use crate::common::error::{Error, Result};
use crate::common::random::mix;

/// How many cells are alive in each square of side 2^scale. See [`Cells::density`].
///
/// The coordinates of each square's corner are multiples of its side. If the area has several
/// planes, the squares are cubes, and only their planes inside the area are counted.
///
/// ```
/// use lifebench::{Area, Cells, Pattern};
///
/// let cells = Pattern::from_iter([(-1, 0), (0, 0), (3, 3), (4, 1)]);
/// let density = cells.density(Area::new((-1, 0), (4, 3)), 2)?;
/// assert_eq!(density.area(), Area::new((-4, 0), (7, 3)));
/// assert_eq!(density.size(), [3, 1, 1]);
/// assert_eq!(density.counts(), [1.0, 2.0, 1.0]);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Density {
    pub(crate) counts: Raster<f64>,
    /// A box that holds the cells that were counted. It is kept only if there are several layers,
    /// because only the picture of cubes needs it.
    pub(crate) hull: Option<Area>,
    is_exact: bool,
}

impl Density {
    /// The largest scale. At this scale, 4 x 4 squares cover all 64-bit coordinates.
    pub const MOST_SCALE: u32 = 62;

    /// Makes a count of 0 for each square that overlaps `area`. It fails if there are more than
    /// 2^26 squares.
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        Ok(Self { counts: Raster::new(area, scale)?, hull: None, is_exact: true })
    }

    /// Counts exactly, by reading every block that overlaps the squares.
    pub fn count(cells: &(impl Cells + ?Sized), area: Area, scale: u32) -> Result<Self> {
        let mut density = Self::new(area, scale)?;
        cells.blocks(density.area(), &mut |block| {
            density.add_block(block);
            Ok(())
        })?;
        Ok(density)
    }

    /// The cells that the squares cover.
    pub fn area(&self) -> Area {
        self.counts.area
    }

    /// The side of a square is 2 to this power.
    pub fn scale(&self) -> u32 {
        self.counts.scale
    }

    /// The number of columns, rows and layers of squares.
    pub fn size(&self) -> [usize; 3] {
        self.counts.size
    }

    /// The number of live cells in each square, in reading order.
    pub fn counts(&self) -> &[f64] {
        &self.counts.values
    }

    /// Whether every cell was counted. If not, the counts are estimates from a sample.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Records that the counts are estimates.
    pub fn mark_as_estimate(&mut self) {
        self.is_exact = false;
    }

    /// Adds `count` to the square that contains `cell`. A cell outside the area is ignored.
    pub fn add(&mut self, cell: Cell, count: f64) {
        let Some(index) = self.counts.index(cell).filter(|_| count != 0.0) else { return };
        self.counts.values[index] += count;
        let within = Cell::from([(1 << self.scale()) - 1; 3]);
        self.extend_hull(
            cell.zip(within, |at, low| at & !low),
            cell.zip(within, |at, low| at | low),
        );
    }

    #[inline]
    fn extend_hull(&mut self, corner: Cell, opposite: Cell) {
        if self.counts.size[2] > 1 {
            Area::new(corner, opposite).add_to(&mut self.hull);
        }
    }

    /// Counts each live cell of `word` as `weight` cells. Bit 0 is the cell at `start`.
    #[inline]
    pub(crate) fn add_word(&mut self, start: Cell, word: u64, weight: f64) {
        self.is_exact &= weight == 1.0;
        if word == 0 {
            return;
        }
        let [first, last] = ends(start, word);
        if (first.x ^ last.x) >> self.scale() != 0 {
            self.spread_word(start, word, weight);
        } else if let Some(index) = self.counts.index(first) {
            self.counts.values[index] += weight * f64::from(word.count_ones());
            self.extend_hull(first, last);
        }
    }

    /// Does the work of [`Self::add_word`] for a word whose cells lie in several squares.
    fn spread_word(&mut self, start: Cell, mut word: u64, weight: f64) {
        let (left, right) = (self.area().min().x, self.area().max().x);
        let from = |bit: i64| u64::MAX.unbounded_shl(bit.clamp(0, 64) as u32);
        word &= from(left.saturating_sub(start.x));
        word &= !from(right.saturating_sub(start.x).saturating_add(1));
        if word == 0 {
            return;
        }
        let [first, last] = ends(start, word);
        let Some(index) = self.counts.index(first) else { return };
        self.extend_hull(first, last);
        let (scale, row) = (self.scale(), &mut self.counts.values[index..]);
        while word != 0 {
            let x = start.x + i64::from(word.trailing_zeros());
            let piece = word & u64::MAX >> (63 - ((x | ((1 << scale) - 1)) - start.x).min(63));
            let column = ((x >> scale) - (first.x >> scale)) as usize;
            row[column] += weight * f64::from(piece.count_ones());
            word ^= piece;
        }
    }

    pub(crate) fn add_block(&mut self, block: &Block) {
        if 1 << self.scale() < Block::SIDE {
            for (y, &word) in (0..Block::SIDE).zip(block.rows()) {
                self.add_word(block.corner().plus(Cell::new(0, y)), word, 1.0);
            }
        } else if let Some((index, bounds)) = self.counts.index(block.corner()).zip(block.bounds())
        {
            self.counts.values[index] += f64::from(block.population());
            self.extend_hull(bounds.min(), bounds.max());
        }
    }
}

/// The first and the last live cell of `word`, which must not be 0.
#[inline]
fn ends(start: Cell, word: u64) -> [Cell; 2] {
    [word.trailing_zeros(), word.ilog2()].map(|bit| Cell { x: start.x + i64::from(bit), ..start })
}

/// A value for each aligned cube of side 2^`scale` that meets an area, in reading order. In one
/// plane the cubes are squares.
#[derive(Clone, Debug)]
pub(crate) struct Raster<T> {
    pub scale: u32,
    pub size: [usize; 3],
    pub values: Vec<T>,
    /// The area that was asked for, grown to whole squares in x and y but not in z.
    pub area: Area,
}

impl<T: Clone + Default> Raster<T> {
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        /// This is far more than the pixels of a screen or a picture.
        const MAX_SQUARES: u128 = 1 << 26;
        if scale > Density::MOST_SCALE {
            let most = Density::MOST_SCALE;
            return Err(Error::invalid(format!("a scale is at most {most}, not {scale}")));
        }
        let squares = area.coarsened([scale; 3]);
        if squares.volume() > MAX_SQUARES {
            let [width, height, depth] = squares.size();
            return Err(Error::limit(format!(
                "{width} x {height} x {depth} counts are over the limit of 2^26; take a larger \
                 scale or a smaller area"
            )));
        }
        let (min, max, within) = (area.min(), area.max(), (1 << scale) - 1);
        let area = Area::new(
            [min.x & !within, min.y & !within, min.z],
            [max.x | within, max.y | within, max.z],
        );
        let size = squares.size().map(|side| side as usize);
        Ok(Self { scale, size, values: vec![T::default(); size.iter().product()], area })
    }

    /// The index in `values` of the square that contains `cell`.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let along = |at: i64, min: i64| ((at >> self.scale) - (min >> self.scale)) as usize;
        let (min, [width, height, _]) = (self.area.min(), self.size);
        self.area.contains(cell).then(|| {
            (along(cell.z, min.z) * height + along(cell.y, min.y)) * width + along(cell.x, min.x)
        })
    }

    /// The first cell of the square at `index` in `values`.
    pub fn corner(&self, index: usize) -> Cell {
        let [width, height, _] = self.size;
        let place = [index % width, index / width % height, index / width / height];
        let place = Cell::from(place.map(|at| at as i64));
        self.area.min().zip(place, |min, at| (((min >> self.scale) + at) << self.scale).max(min))
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Raster<U> {
        let Self { scale, size, area, .. } = *self;
        Raster { scale, size, area, values: self.values.iter().map(convert).collect() }
    }
}

/// A choice of cells to read when there are too many to read them all.
///
/// This is stratified sampling. Space is cut into equal boxes, the *strata*, and one short run of
/// cells in a row stands for each. A hash decides where the run lies, because evenly spaced runs
/// would alias with a regular pattern. The hash is the same in every frame, so a still picture does
/// not flicker.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// The most cells in a run.
    run: u64,
    /// A stratum's sides are 2 to these powers.
    scales: [u32; 3],
}

impl Density {
    /// How many words of 64 cells a backend may read to fill in these counts.
    ///
    /// The budget grows with the number of pixels that the counts would fill. At scale 0 there is
    /// no limit.
    pub(crate) fn budget(&self) -> u64 {
        const WORDS_PER_PIXEL: usize = 16;
        const WORDS_PER_CUBE: usize = 2;
        /// Reading this many words takes a millisecond or two, so a small picture is exact whenever
        /// that is cheap.
        const MIN_WORDS: usize = 1 << 17;
        let [width, height, depth] = self.size();
        let pixels = (width * height).max(width * depth).max(height * depth);
        let words = (WORDS_PER_PIXEL * pixels).max(WORDS_PER_CUBE * self.counts().len());
        if self.scale() == 0 { u64::MAX } else { words.max(MIN_WORDS) as u64 }
    }

    /// Plans a sample of `area` that has at most `most` runs. Each run has at most `run` cells,
    /// which must be a power of two.
    pub(crate) fn sample(area: Area, run: u64, most: u64) -> Sample {
        let mut scales = [run.ilog2(), 0, 0];
        // The strata grow along their shortest side first, so that every square of the picture
        // keeps a run of its own for as long as possible.
        while area.coarsened(scales).volume() > most.into() {
            let growing = [1, 2, 0].into_iter().filter(|&axis| scales[axis] < Self::MOST_SCALE);
            let Some(axis) = growing.min_by_key(|&axis| scales[axis]) else { break };
            scales[axis] += 1;
        }
        Sample { run, scales }
    }
}

impl Sample {
    /// Visits each run in `area` with its weight, which is the number of cells that each cell of
    /// the run stands for.
    pub fn for_each(self, area: Area, seed: u64, mut visit: impl FnMut(Area, f64)) {
        let (min, max) = (area.min().to_array(), area.max().to_array());
        // The first coordinate and the length, along `axis`, of the part of a stratum that is
        // inside the area.
        let span = |axis: usize, stratum: i64| {
            let scale = self.scales[axis];
            let first = (stratum << scale).max(min[axis]);
            (first, (stratum << scale | ((1 << scale) - 1)).min(max[axis]).abs_diff(first) + 1)
        };
        let strata = area.coarsened(self.scales);
        for k in strata.zs() {
            for j in strata.ys() {
                let key = mix(mix(seed, k as u64), j as u64);
                let ((z, depth), (y, height)) = (span(2, k), span(1, j));
                for i in strata.xs() {
                    let ((x, width), random) = (span(0, i), mix(key, i as u64));
                    let below = |count: u64, turn: u32| {
                        ((u128::from(random.rotate_left(turn)) * u128::from(count)) >> 64) as i64
                    };
                    let run = self.run.min(width);
                    let x = x + below((width >> self.run.ilog2()).max(1), 0) * run as i64;
                    let start = Cell::new_3d(x, y + below(height, 21), z + below(depth, 42));
                    let weight = width as f64 / run as f64 * height as f64 * depth as f64;
                    visit(Area::new(start, Cell { x: x + (run as i64 - 1), ..start }), weight);
                }
            }
        }
    }
}
