//! Drawing cells as framed text, and parsing the window of cells to draw.

use std::collections::BTreeSet;

use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::text::quoted;
use crate::life::{Area, Cell, Cells, Neighbourhood, Pattern, Rule};

/// The limit on a picture's size. It is far more than a screen holds, but still prints in a moment.
const MAX_CHARACTERS: u128 = 1 << 26;

/// Draws the cells in `window` inside a frame, with `■` for a live one.
///
/// The default window is the bounding box. Each row of hexagons sits half a cell to the left of the
/// row above. In 3D, each plane that has live cells in the window gets a frame, headed by its z.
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
        if characters > MAX_CHARACTERS {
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

/// Parses `X0..X1,Y0..Y1` or `X0..X1,Y0..Y1,Z0..Z1`. Both ends of a range are in the window.
///
/// A single number is a range of one cell. Without a range for z, the window includes every plane.
pub fn parse_window(text: &str) -> Result<Area> {
    let refuse = |why: &str| Error::invalid(format!("the window {} {why}", quoted(text)));
    let ranges: Option<Vec<[i64; 2]>> = text.split(',').map(parse_range).collect();
    let [x, y, z] = match ranges.as_deref() {
        Some(&[x, y]) => [x, y, [i64::MIN, i64::MAX]],
        Some(&[x, y, z]) => [x, y, z],
        _ => {
            return Err(refuse("is not two or three ranges of 64-bit numbers, as in -3..9,-6..11"));
        }
    };
    if [x, y, z].iter().any(|[first, last]| first > last) {
        return Err(refuse("has a range that runs backwards"));
    }
    Ok(Area::new([x[0], y[0], z[0]], [x[1], y[1], z[1]]))
}

fn parse_range(text: &str) -> Option<[i64; 2]> {
    let (first, last) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    Some([first.trim().parse().ok()?, last.trim().parse().ok()?])
}
