//! The cells that a [recipe](super::life_recipes) puts into its area.

use crate::common::random::Rng;
use crate::{Area, Cell, Cells, GridKind, MemoryLimit, Pattern, Result, Soup};

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Empty,
    /// One cell, in a corner.
    OneCell,
    Full,
    Soup,
    /// A soup whose first eight cells, as a byte of PBM, are one of these.
    FirstByte(&'static [u8]),
    /// Each of the 512 windows of 3 x 3 cells, or as many as fit.
    EveryWindow,
    /// Small soups, most of them across an edge or a corner.
    Clumps,
    /// Gliders among blocks and blinkers.
    Traffic,
    /// Something cheap to step whose state tells the time. A soup soon has period 2, after which it
    /// would hide a wrong number of generations.
    Clock,
}

const GLIDER: &[&str] = &[".O.", "..O", "OOO"];
const BLOCK: &[&str] = &["OO", "OO"];
const BLINKER: &[&str] = &["OOO"];
const LIGHTWEIGHT_SPACESHIP: &[&str] = &[".O..O", "O....", "O...O", "OOOO."];
/// It becomes a pentadecathlon, which has period 15.
const ROW_OF_TEN: &[&str] = &["OOOOOOOOOO"];

impl Fill {
    /// What to use in its place, if it does not suit the rule or the size.
    pub fn adapted(self, area: Area, is_life: bool, is_finite: bool) -> Self {
        // An engine for the plane is likely to spend much more on each live cell.
        let most_cells = if is_finite { 1 << 23 } else { 1 << 19 };
        match self {
            Self::Empty | Self::OneCell => self,
            _ if area.volume() > most_cells => Self::Clumps,
            Self::Traffic | Self::Clock if !is_life => Self::Soup,
            _ => self,
        }
    }

    pub fn cells(self, area: Area, kind: GridKind, rng: &mut Rng) -> Result<Pattern> {
        let mut canvas = Canvas { area, cells: Pattern::new() };
        let [width, height, _] = area.size().map(|side| side as i64);
        match self {
            Self::Empty => {}
            Self::OneCell => canvas.put(rng.pick(&[0, -1]), rng.pick(&[0, -1])),
            Self::Full => return soup(area, 1.0, rng),
            Self::Soup => return soup(area, rng.pick(&[0.25, 0.35, 0.35, 0.5, 0.5]), rng),
            Self::FirstByte(bytes) => {
                let (byte, corner) = (rng.pick(bytes), area.min());
                canvas.cells = soup(area, 0.35, rng)?;
                (0..8).for_each(|x| canvas.cells.remove(corner.plus(Cell::new(x, 0))));
                (0..8).filter(|x| byte << x >= 0x80).for_each(|x| canvas.put(x, 0));
            }
            Self::EveryWindow => {
                let (first, across) = (rng.within(0..=511), (width / 3).max(1));
                for place in 0..(across * (height / 3)).min(512) {
                    for bit in (0..9).filter(|bit| (first + place) >> bit & 1 == 1) {
                        canvas.put(place % across * 3 + bit % 3, place / across * 3 + bit / 3);
                    }
                }
            }
            Self::Clumps => {
                for index in 0..rng.within(1..=6) {
                    let mut place = |side| match index == 0 || rng.one_in(2) {
                        true => rng.within(-9..=0),
                        false => rng.within(0..=side),
                    };
                    let (x, y) = (place(width), place(height));
                    let clump = soup(Area::new((x, y), (x + 9, y + 9)), 0.4, rng)?;
                    clump.iter().for_each(|cell| canvas.put(cell.x, cell.y));
                }
            }
            Self::Traffic => {
                for _ in 0..rng.within(4..=16) {
                    let place = [width, height].map(|side| rng.within(0..=side));
                    canvas.draw(rng.pick(&[GLIDER, GLIDER, BLOCK, BLINKER]), place, rng);
                }
            }
            Self::Clock => {
                let object = match kind {
                    GridKind::Box => ROW_OF_TEN,
                    GridKind::Unbounded => LIGHTWEIGHT_SPACESHIP,
                    _ => GLIDER,
                };
                canvas.draw(object, [width / 2, height / 2], rng);
                // The block shows how far the spaceship has gone, even if only shapes are compared.
                if kind == GridKind::Unbounded {
                    canvas.draw(BLOCK, [1, 1], rng);
                }
            }
        }
        Ok(canvas.cells)
    }
}

fn soup(area: Area, density: f64, rng: &mut Rng) -> Result<Pattern> {
    Soup::new(area, density, rng.word())?.snapshot(Area::EVERYWHERE, MemoryLimit::default())
}

struct Canvas {
    area: Area,
    cells: Pattern,
}

impl Canvas {
    /// Brings to life the cell at an offset from the area's corner. Offsets wrap around.
    fn put(&mut self, x: i64, y: i64) {
        let [width, height, _] = self.area.size().map(|side| side as i64);
        self.cells
            .insert(self.area.min().plus(Cell::new(x.rem_euclid(width), y.rem_euclid(height))));
    }

    /// Draws `rows` around `middle`, turned or mirrored at random.
    fn draw(&mut self, rows: &[&str], middle: [i64; 2], rng: &mut Rng) {
        let (signs, is_transposed) = ([(); 2].map(|()| rng.pick(&[1, -1])), rng.one_in(2));
        for (y, row) in (-(rows.len() as i64) / 2..).zip(rows) {
            for (x, _) in (-(row.len() as i64) / 2..).zip(row.bytes()).filter(|it| it.1 == b'O') {
                let (x, y) = if is_transposed { (y, x) } else { (x, y) };
                self.put(middle[0] + signs[0] * x, middle[1] + signs[1] * y);
            }
        }
    }
}
