//! A flat scene: an ink for each tile that is in view.

use std::borrow::Cow;

use super::ink::{self, Ink};
use super::viewport::Viewport;
use super::{Canvas, pursuit_extent};
use crate::common::error::Result;
use crate::games::zombies::{Kind, Pursuit};
use crate::life::{Area, Cell, Cells, Raster};

#[derive(Clone, Debug)]
pub struct Chart {
    inks: Raster<Ink>,
    /// The cells that exist.
    grid: Area,
}

impl Chart {
    /// A tile is brighter the more cells it has, beside the fullest. One cell is enough to be seen.
    pub fn of_cells(cells: &dyn Cells, grid: Area, viewport: &Viewport) -> Result<Self> {
        const DIMMEST: f64 = 0.15;
        let density = cells.density(viewport.area(), viewport.scale())?;
        let fullest = density.counts().iter().copied().fold(0.0, f64::max);
        let inks = density.counts.map(|&count| match count {
            0.0 => ink::BACKGROUND,
            _ => ink::LIVE.at(DIMMEST + (1.0 - DIMMEST) * (count / fullest).sqrt()),
        });
        Ok(Self { inks, grid })
    }

    /// One cell of a tile gives its obstacle or distance. Every agent is shown.
    pub fn of_pursuit(
        pursuit: &mut Pursuit,
        field: Option<Kind>,
        viewport: &Viewport,
    ) -> Result<Self> {
        let grid = pursuit_extent(pursuit);
        let mut inks = Raster::<Ink>::new(viewport.area(), viewport.scale())?;
        let vertices = Vec::from_iter((0..inks.values.len()).map(|index| {
            let Cell { x, y, .. } = inks.corner(index);
            pursuit.grid().vertex(x.try_into().ok()?, y.try_into().ok()?)
        }));
        if let Some(kind) = field {
            let field = pursuit.field(kind)?.distances();
            let distances = vertices.iter().map(|&vertex| field.distance(vertex?));
            let farthest = f64::from(distances.clone().flatten().max().unwrap_or(0).max(1));
            let shade =
                |distance: u32| ink::FIELD.at(1.0 - (f64::from(distance) / farthest).sqrt());
            inks.values =
                distances.map(|distance| distance.map_or(ink::BACKGROUND, shade)).collect();
        }
        for (ink, vertex) in inks.values.iter_mut().zip(vertices) {
            if vertex.is_some_and(|vertex| !pursuit.grid().is_free(vertex)) {
                *ink = ink::OBSTACLE;
            }
        }
        for (kind, alone) in [(Kind::Human, ink::HUMAN), (Kind::Zombie, ink::ZOMBIE)] {
            for (x, y) in pursuit.cells(kind) {
                let Some(index) = inks.index(Cell::new(x as i64, y as i64)) else { continue };
                let ink = &mut inks.values[index];
                *ink = if *ink >= ink::HUMAN && *ink != alone { ink::BOTH } else { alone };
            }
        }
        Ok(Self { inks, grid })
    }

    pub fn bytes(&self) -> usize {
        self.inks.values.len()
    }

    pub fn mark_changes(&mut self, Self { inks: earlier, .. }: &Self) {
        let inks = &mut self.inks;
        if inks.scale > 0 || earlier.scale > 0 || inks.area.zs() != earlier.area.zs() {
            return;
        }
        for index in 0..inks.values.len() {
            let Some(before) = earlier.index(inks.corner(index)) else { continue };
            match (ink::is_live(earlier.values[before]), ink::is_live(inks.values[index])) {
                (false, true) => inks.values[index] = ink::BORN.at(1.0),
                (true, false) => inks.values[index] = ink::DIED,
                _ => {}
            }
        }
    }

    pub fn draw(&self, viewport: &Viewport) -> Canvas {
        let (inks, find) = (self.at_scale(viewport.scale()), viewport.finder());
        let empty = if viewport.has_lines() { ink::EMPTY } else { ink::BACKGROUND };
        let within = (1 << viewport.scale()) - 1;
        let exists = |cell: &Cell| {
            let last = Cell { x: cell.x | within, y: cell.y | within, z: cell.z };
            Area::new(*cell, last).intersection(self.grid).is_some()
        };
        Canvas::paint(viewport.size, |point| {
            let hit = find(point);
            let Some(cell) = hit.cell.filter(exists) else { return ink::OUTSIDE };
            // Until the next scene comes, another slice shows the last one.
            match inks.index(Cell { z: inks.area.min().z, ..cell }).map(|index| inks.values[index])
            {
                _ if hit.is_on_line => ink::BACKGROUND,
                None | Some(ink::BACKGROUND) => empty,
                Some(ink) => ink,
            }
        })
    }

    /// Tiles smaller than a pixel are merged, so that none is lost between two pixels.
    fn at_scale(&self, scale: u32) -> Cow<'_, Raster<Ink>> {
        let fine = &self.inks;
        if scale <= fine.scale {
            return Cow::Borrowed(fine);
        }
        let mut coarse =
            Raster::new(fine.area, scale).expect("there are no more tiles than before");
        for (index, &ink) in fine.values.iter().enumerate().filter(|&(_, &ink)| ink != 0) {
            let index = coarse.index(fine.corner(index)).expect("it covers the same cells");
            coarse.values[index] = ink.max(coarse.values[index]);
        }
        Cow::Owned(coarse)
    }
}
