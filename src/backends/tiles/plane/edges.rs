//! The edges of a grid that is laid on the plane.
//!
//! Tiles hold only the cells of the grid. A tile whose window crosses an edge is stepped with a
//! mask, which removes whatever is born outside. For a box that is all.
//!
//! Beyond a joined edge lie [images](Image) of the grid. The cells that these show in a tile's
//! window are its *ghosts*, and are stored here. After a pass, each change near an edge is copied
//! to its ghosts, and wakes the tiles that see them. So an edge costs time only where something is
//! happening next to it.

use std::ops::Range;
use std::sync::Mutex;

use ahash::AHashMap;
use bytemuck::Zeroable;

use super::tile::{HALO, Outside, SIDE, Tile};
use crate::backends::tiles::tiling::Tiling;
use crate::backends::tiles::{low_bits, shifted};
use crate::common::bits::{set_bits, transpose};
use crate::common::threads::lock;
use crate::kernel::CompiledRule;
use crate::life::{Edge, Image};
use crate::{Area, Cell, Topology};

const DEPTH: i64 = HALO as i64;

pub struct Edges {
    grid: Area,
    tiling: Tiling,
    /// Along each axis, the places of the tiles whose windows stay inside the grid.
    inner_places: [Range<i64>; 2],
    is_dead: bool,
    pub time_for_a_tile: f64,
    images: Vec<Image>,
    /// Whether the rule does the same in every image as in the grid.
    is_symmetric: bool,
    /// The ghosts of each place that has any.
    ghosts: AHashMap<Cell, Tile>,
    /// The changes of the current pass that may have ghosts, by place.
    changes: Mutex<Vec<(Cell, Tile)>>,
    /// The places whose ghosts have changed, until their tiles are woken.
    pub to_wake: Vec<Cell>,
}

impl Edges {
    pub fn new(topology: &Topology, tiling: Tiling, rule: &CompiledRule) -> Self {
        let images = topology.images(DEPTH);
        Self {
            grid: topology.area(),
            tiling,
            inner_places: inner_places(topology),
            is_dead: topology.edge() == Edge::Dead,
            time_for_a_tile: time_for_a_tile(topology),
            is_symmetric: is_symmetric(&images, rule),
            images,
            ghosts: AHashMap::new(),
            changes: Mutex::default(),
            to_wake: Vec::new(),
        }
    }

    /// Whether a pass may take several generations. That steps the ghosts too, which is only right
    /// under a symmetric rule. If there are none, the pass ends before any would matter.
    pub fn allow_long_passes(&self) -> bool {
        self.is_symmetric || self.ghosts.is_empty()
    }

    /// Whether the window of the tile at `place` crosses an edge.
    #[inline(always)]
    pub fn are_near(&self, place: Cell) -> bool {
        !(self.inner_places[0].contains(&place.x) && self.inner_places[1].contains(&place.y))
    }

    /// What lies outside the grid in the window of the tile at `place`.
    #[inline(always)]
    pub fn outside(&self, place: Cell) -> Outside<'_> {
        let corner = self.tiling.area(place).min();
        let start = self.grid.min().zip(corner, |min, at| min.saturating_sub(at).max(-DEPTH));
        let end = self.grid.max().zip(corner, |max, at| max.saturating_sub(at).min(63 - DEPTH) + 1);
        let inside = Tile::mask(start.x..end.x, start.y..end.y);
        Outside { inside, ghosts: self.ghosts.get(&place), is_dead: self.is_dead }
    }

    /// Records that these `cells` of the tile at `place` have changed.
    pub fn record(&self, place: Cell, cells: &Tile) {
        if !self.is_dead {
            lock(&self.changes).push((place, *cells));
        }
    }

    /// Copies the recorded changes to their ghosts.
    pub fn update_ghosts(&mut self) {
        let mut changes = std::mem::take(&mut *lock(&self.changes));
        for (place, cells) in &changes {
            let tile = self.tiling.area(*place);
            for index in 0..self.images.len() {
                let image = self.images[index];
                if let Some(part) = tile.intersection(image.source) {
                    self.flip_ghosts(&image, part, cells, tile.min());
                }
            }
        }
        changes.clear();
        *lock(&self.changes) = changes;
    }

    /// Flips the ghosts that `image` makes of those `cells` that are in `part`. The `cells` belong
    /// to the tile that starts at `corner`.
    fn flip_ghosts(&mut self, image: &Image, part: Area, cells: &Tile, corner: Cell) {
        let Cell { x: left, y: top, .. } = part.min().minus(corner);
        let [mut width, mut height, _] = part.size().map(|side| side as usize);
        let (mut rows, mut any) = ([0; 64], 0);
        for (y, row) in (top as usize..).zip(&mut rows[..height]) {
            *row = cells.row(y) >> left & low_bits(width as u32);
            any |= *row;
        }
        if any == 0 {
            return;
        }
        if image.orientation.is_transposed {
            transpose(&mut rows);
            (width, height) = (height, width);
        }
        let rows = &mut rows[..height];
        if image.orientation.flips[0] {
            rows.iter_mut().for_each(|row| *row = row.reverse_bits() >> (64 - width));
        }
        if image.orientation.flips[1] {
            rows.reverse();
        }
        let start = Area::new(image.position_of(part.min()), image.position_of(part.max())).min();
        self.flip_rows(rows, start);
    }

    /// Flips ghosts in every window that has them. Bit 0 of the first of `rows` is at `start`.
    fn flip_rows(&mut self, rows: &[u64], start: Cell) {
        let (mut xs, mut ys) = (0, 0_u64);
        for (y, &row) in rows.iter().enumerate() {
            (xs, ys) = (xs | row, ys | u64::from(row != 0) << y);
        }
        let at = |x: u32, y: u32| start.plus(Cell::new(x.into(), y.into()));
        let bounds =
            Area::new(at(xs.trailing_zeros(), ys.trailing_zeros()), at(xs.ilog2(), ys.ilog2()));
        let near = bounds.padded(Cell::new(DEPTH, DEPTH)).intersection(self.grid);
        for place in self.tiling.places(near.expect("ghosts are near the grid")).cells() {
            let offset = start.minus(self.tiling.area(place).min());
            let ghosts = self.ghosts.entry(place).or_insert_with(Tile::zeroed);
            for y in set_bits(ys) {
                let in_tile = offset.y + i64::from(y);
                if (-DEPTH..SIDE as i64 + DEPTH).contains(&in_tile) {
                    *ghosts.window_row(in_tile) ^= shifted(rows[y as usize], offset.x + DEPTH);
                }
            }
            if ghosts.is_blank() {
                self.ghosts.remove(&place);
            }
            self.to_wake.push(place);
        }
    }

    /// Has every tile woken that sees a ghost.
    pub fn wake_all(&mut self) {
        self.to_wake.extend(self.ghosts.keys());
    }

    pub fn bytes_held(&self) -> u64 {
        let entries = self.ghosts.capacity() + lock(&self.changes).capacity();
        (entries * size_of::<(Cell, Tile)>()) as u64
    }
}

/// The estimated nanoseconds that an edge adds to a tile's pass.
pub fn time_for_a_tile(topology: &Topology) -> f64 {
    match topology.edge() {
        Edge::Dead => 70.0,
        Edge::Sphere => 500.0,
        _ => 300.0,
    }
}

pub fn inner_places(topology: &Topology) -> [Range<i64>; 2] {
    [0, 1].map(|axis| match topology.sides()[axis] {
        0 => i64::MIN..i64::MAX,
        side => 1..(side - DEPTH) / SIDE as i64,
    })
}

pub fn is_symmetric(images: &[Image], rule: &CompiledRule) -> bool {
    images.iter().all(|image| rule.is_symmetric(image.orientation))
}
