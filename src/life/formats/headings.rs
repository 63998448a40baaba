//! The row of headings above a list of coordinates, such as `x,y` or `id,row,col`.

use super::coordinates::Axes;
use super::syntax::words;

/// What the columns of a list of coordinates hold.
#[derive(Clone, Copy)]
pub(super) struct Headings {
    pub axes: Axes,
    /// For each axis, its place among the columns of coordinates.
    pub order: [usize; 3],
    /// Whether the first column numbers the rows.
    pub has_index: bool,
}

impl Headings {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.to_ascii_lowercase().replace("unnamed: 0", "index");
        let mut names = Vec::from_iter(words(&line).take(5).map(|name| match name {
            "row" => "y",
            "col" | "column" => "x",
            name => name,
        }));
        let is_named_index = matches!(names[..], ["id" | "index" | "cell" | "n", ..]);
        names.drain(..usize::from(is_named_index));
        // pandas and R head the numbers of the rows with nothing.
        let has_index = is_named_index || line.starts_with([',', ';']) || line.starts_with("\"\"");
        let all = [
            (Axes::Xy, &["x", "y"][..]),
            (Axes::Xyz, &["x", "y", "z"]),
            (Axes::Cube, &["q", "r", "s"]),
            (Axes::Axial, &["q", "r"]),
        ];
        all.into_iter().filter(|(_, axes)| axes.len() == names.len()).find_map(|(axes, wanted)| {
            let mut order = [0, 1, 2];
            for (place, axis) in order.iter_mut().zip(wanted) {
                *place = names.iter().position(|name| name == axis)?;
            }
            Some(Self { axes, order, has_index })
        })
    }
}
