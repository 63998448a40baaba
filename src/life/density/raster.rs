//! A value for each square or cube of one size.

use super::Density;
use crate::common::error::{Error, Result};
use crate::life::{Area, Cell};

/// A value for each aligned cube of side 2^`scale` that meets an area, in reading order. In one
/// plane the cubes are squares.
#[derive(Clone, Debug)]
pub(crate) struct Raster<T> {
    pub scale: u32,
    pub size: [usize; 3],
    pub values: Vec<T>,
    /// The area, grown to whole squares but to no further planes.
    pub area: Area,
}

impl<T: Clone + Default> Raster<T> {
    pub fn new(area: Area, scale: u32) -> Result<Self> {
        /// Far more than a screen or a picture has pixels.
        const MOST_SQUARES: u128 = 1 << 26;
        if scale > Density::MOST_SCALE {
            let most = Density::MOST_SCALE;
            return Err(Error::invalid(format!("a scale is at most {most}, not {scale}")));
        }
        let squares = area.coarsened([scale; 3]);
        if squares.volume() > MOST_SQUARES {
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

    /// The place in `values` of the square that has this cell.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let along = |at: i64, min: i64| ((at >> self.scale) - (min >> self.scale)) as usize;
        let (min, [width, height, _]) = (self.area.min(), self.size);
        self.area.contains(cell).then(|| {
            (along(cell.z, min.z) * height + along(cell.y, min.y)) * width + along(cell.x, min.x)
        })
    }

    /// The first cell of the square at this place in `values`.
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

impl Area {
    /// The aligned boxes with sides of 2^`scales` that meet it, each as one cell.
    pub(crate) fn coarsened(self, scales: [u32; 3]) -> Self {
        let scales = Cell::from(scales.map(i64::from));
        let [min, max] = [self.min(), self.max()].map(|cell| cell.zip(scales, |at, by| at >> by));
        Self::new(min, max)
    }
}
