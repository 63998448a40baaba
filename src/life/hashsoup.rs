//! The soups of apgsearch and Catagolue, whose cells are the bits of a SHA-256 hash.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::{Cell, Pattern};
use crate::common::bits::set_bits;
use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;

/// A way to make a soup from a seed, under Catagolue's name for it, such as `C1` or `D8_4`.
///
/// ```
/// let soup = "D2_+1".parse::<lifebench::Symmetry>()?.soup("k_test0");
/// assert!(soup.iter().all(|cell| soup.contains((cell.x, 30 - cell.y))));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    name: &'static str,
    size: [usize; 2],
    group: Group,
}

/// How the square of 16 x 16 cells, which lies at the bottom right of the soup, is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    None,
    HalfTurn,
    QuarterTurns,
    /// One mirror, from top to bottom.
    Mirror,
    TwoMirrors,
    Diagonal,
    TwoDiagonals,
    All,
}

/// The rows of a soup. Bit x of a row is the cell in column x.
pub(crate) type SoupRows = [u64; 32];

impl Symmetry {
    /// Every symmetry. The first is the default, `C1`, which has none.
    pub const ALL: &[Self] = &[
        Self::new("C1", [16, 16], Group::None),
        Self::new("C2_1", [31, 31], Group::HalfTurn),
        Self::new("C2_2", [32, 31], Group::HalfTurn),
        Self::new("C2_4", [32, 32], Group::HalfTurn),
        Self::new("C4_1", [31, 31], Group::QuarterTurns),
        Self::new("C4_4", [32, 32], Group::QuarterTurns),
        Self::new("D2_+1", [16, 31], Group::Mirror),
        Self::new("D2_+2", [16, 32], Group::Mirror),
        Self::new("D2_x", [16, 16], Group::Diagonal),
        Self::new("D4_+1", [31, 31], Group::TwoMirrors),
        Self::new("D4_+2", [32, 31], Group::TwoMirrors),
        Self::new("D4_+4", [32, 32], Group::TwoMirrors),
        Self::new("D4_x1", [31, 31], Group::TwoDiagonals),
        Self::new("D4_x4", [32, 32], Group::TwoDiagonals),
        Self::new("D8_1", [31, 31], Group::All),
        Self::new("D8_4", [32, 32], Group::All),
        Self::new("8x32", [32, 8], Group::None),
    ];

    const fn new(name: &'static str, size: [usize; 2], group: Group) -> Self {
        Self { name, size, group }
    }

    /// The name that it prints as and parses from.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The soup of `seed`, with the top-left corner of its box at the origin.
    pub fn soup(self, seed: &str) -> Pattern {
        let rows = (0..).zip(self.rows(seed));
        rows.flat_map(|(y, row)| set_bits(row).map(move |x| Cell::new(x.into(), y))).collect()
    }

    /// The width and height of a soup.
    pub(crate) fn size(self) -> [usize; 2] {
        self.size
    }

    pub(crate) fn rows(self, seed: &str) -> SoupRows {
        let (hash, mut rows) = (Sha256::digest(seed), [0; 32]);
        // The highest bit of a byte is its leftmost cell.
        let bytes_in_row = if self.group == Group::None { self.size[0] / 8 } else { 2 };
        for (index, byte) in hash.iter().enumerate() {
            rows[index / bytes_in_row] |=
                u64::from(byte.reverse_bits()) << (index % bytes_in_row * 8);
        }
        if self.group == Group::None {
            return rows;
        }
        // apgsearch transposes the square for `C2_2`, except under a root that starts with `l_`.
        let is_transposed = self.name == "C2_2" && !seed.starts_with("l_");
        let mut soup = [0; 32];
        for (y, &row) in rows.iter().enumerate() {
            for x in set_bits(row).map(|x| x as usize) {
                let cell = if is_transposed { [y, x] } else { [x, y] };
                self.for_each_copy(cell, |[x, y]| soup[y] |= 1 << x);
            }
        }
        soup
    }

    /// Visits the cells of the soup that show the cell `[x, y]` of the square.
    fn for_each_copy(self, [x, y]: [usize; 2], visit: impl FnMut([usize; 2])) {
        let [width, height] = self.size;
        let (is_upper, is_lower) = (x >= y, x <= y);
        let (x, y) = (x + width - 16, y + height - 16);
        let (left, up) = (width - 1 - x, height - 1 - y);
        let turned = [[x, y], [left, up], [y, left], [up, x]];
        let mirrored = [[y, x], [up, left], [x, up], [left, y]];
        let copies = match self.group {
            Group::HalfTurn => turned[..2].to_vec(),
            Group::QuarterTurns => turned.to_vec(),
            Group::Mirror => vec![[x, y], [x, up]],
            Group::TwoMirrors => [&turned[..2], &mirrored[2..]].concat(),
            // A diagonal mirror takes its cells from one triangle of the square.
            Group::Diagonal if is_upper => vec![[x, y], [y, x]],
            Group::All if is_upper => [turned, mirrored].concat(),
            Group::TwoDiagonals => {
                let takes = [is_upper, is_upper, is_lower, is_lower];
                (0..4).filter(|&at| takes[at]).flat_map(|at| [turned[at], mirrored[at]]).collect()
            }
            _ => Vec::new(),
        };
        copies.into_iter().for_each(visit);
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name(Self::ALL.iter().copied(), Self::name, text)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
