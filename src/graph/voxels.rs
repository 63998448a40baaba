//! A 3D box of free cells and obstacles.

use super::csr::check_size;
use super::{Arcs, Vertex};
use crate::common::error::{Error, Result};
use crate::{Area, Cell};

/// A box of cells, as a graph with an arc between free neighbours. The cell `x, y, z` is the vertex
/// `(z * height + y) * width + x`.
///
/// ```
/// use lifebench::graph::{BfsKernel, Distances, Voxels};
///
/// let (cube, mut found) = (Voxels::new([3, 3, 3], vec![true; 27], false)?, Distances::new());
/// BfsKernel::default().build().search(&cube, &[0], &mut found)?;
/// assert_eq!(found.distance(26), Some(6));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Voxels {
    size: [u32; 3],
    is_free: Vec<bool>,
    steps: Vec<[i32; 3]>,
}

impl Voxels {
    /// A box whose `size` is its width, height and depth. A step leads to the 6 cells that share a
    /// face or, with `has_diagonals`, to all 26 neighbours.
    pub fn new(size: [usize; 3], is_free: Vec<bool>, has_diagonals: bool) -> Result<Self> {
        let cells = size.iter().fold(1, |cells: u128, &side| cells.saturating_mul(side as u128));
        if cells == 0 || cells != is_free.len() as u128 {
            return Err(Error::invalid("a box needs at least one cell, and one value for each"));
        }
        check_size(cells, 0)?;
        let most_axes = if has_diagonals { 3 } else { 1 };
        let offsets = Area::new((-1, -1, -1), (1, 1, 1)).cells().map(Cell::to_array);
        let steps = offsets
            .map(|offset| offset.map(|along| along as i32))
            .filter(|step| (1..=most_axes).contains(&step.map(i32::abs).iter().sum()));
        Ok(Self { size: size.map(|side| side as u32), is_free, steps: steps.collect() })
    }
}

impl Arcs for Voxels {
    fn vertex_count(&self) -> usize {
        self.is_free.len()
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        let [width, height, depth] = self.size;
        let from = [tail % width, tail / width % height, tail / width / height];
        let steps = if self.is_free[tail as usize] { &self.steps[..] } else { &[] };
        steps.iter().filter_map(move |step| {
            let [x, y, z] = [0, 1, 2].map(|axis| from[axis].wrapping_add_signed(step[axis]));
            let head =
                (x < width && y < height && z < depth).then(|| (z * height + y) * width + x)?;
            self.is_free[head as usize].then_some((head, 1))
        })
    }
}
