//! Framed pictures of squares, hexagons and slices of cubes.

use std::collections::BTreeSet;

use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::life::{Area, Cell, Cells, Neighbourhood, Pattern, Rule};

/// Far more than a screen, and still few enough to print in a moment.
const MOST_CHARACTERS: u128 = 1 << 26;

/// Draws the cells in `window` inside a frame, with `■` for a live one.
///
/// The default window is the bounding box. Each row of hexagons sits half a cell to the left of
/// the row above. In 3D, each plane that has live cells in the window gets a frame, headed by its z.
///
/// ```
/// use lifebench::{MemoryLimit, Pattern, Rule, render};
///
/// let cells = Pattern::from_iter([(0, 0), (2, 0)]);
/// let picture = render::text(&cells, &Rule::life(), None, MemoryLimit::default())?;
/// assert_eq!(picture, "╔═══════╗\n║ ■   ■ ║\n╚═══════╝\n");
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn text(
    cells: &dyn Cells,
    rule: &Rule,
    window: Option<Area>,
    memory: MemoryLimit,
) -> Result<String> {
    let window = match window {
        Some(window) => window,
        None => {
            let advise = |error: Error| error.with_hint(crate::Hint::SmallerWindow);
            cells.outline().map_err(advise)?.hull.unwrap_or(Cell::default().into())
        }
    };
    let frame = Frame { window, staggered: rule.neighbourhood() == Neighbourhood::Hexagonal };
    frame.check_room(1, memory)?;
    let visible = cells.snapshot(window, memory)?;

    let mut picture = String::new();
    let mut planes: BTreeSet<i64> = visible.corners().map(|corner| corner.z).collect();
    if planes.is_empty() {
        planes.insert(0.clamp(window.min().z, window.max().z));
    }
    frame.check_room(planes.len(), memory.less(visible.bytes_held()))?;
    for z in planes {
        if rule.dimensions() == 3 {
            picture += &format!("z = {z}\n");
        }
        frame.draw(&visible, z, &mut picture);
    }
    Ok(picture)
}

struct Frame {
    window: Area,
    staggered: bool,
}

impl Frame {
    /// How much further right the top row starts than the bottom row.
    fn slant(&self) -> u128 {
        if self.staggered { self.window.size()[1] - 1 } else { 0 }
    }

    /// The characters between the two sides.
    fn inner_width(&self) -> u128 {
        2 * self.window.size()[0] + 1 + self.slant()
    }

    fn check_room(&self, frames: usize, memory: MemoryLimit) -> Result<()> {
        let [width, height, _] = self.window.size();
        let characters = [self.inner_width() + 3, height + 2, frames as u128];
        let characters = characters.into_iter().fold(1, u128::saturating_mul);
        if characters > MOST_CHARACTERS {
            return Err(Error::limit(format!(
                "a picture of {width} x {height} cells is over the limit of 2^26 characters"
            ))
            .with_hint(crate::Hint::SmallerWindow));
        }
        memory.check(characters * '■'.len_utf8() as u128, "the picture")
    }

    fn draw(&self, cells: &Pattern, z: i64, picture: &mut String) {
        let (border, slant) = ("═".repeat(self.inner_width() as usize), self.slant() as usize);
        picture.extend(["╔", &border, "╗\n"]);
        for (row, y) in self.window.ys().enumerate() {
            let moved_left = row.min(slant);
            picture.extend(["║ ", &" ".repeat(slant - moved_left)]);
            let symbol = |x| if cells.contains(Cell { x, y, z }) { "■ " } else { "  " };
            picture.extend(self.window.xs().map(symbol));
            picture.extend([&" ".repeat(moved_left), "║\n"]);
        }
        picture.extend(["╚", &border, "╝\n"]);
    }
}
