//! The size of a grid, what lies beyond its edges, and how it is written after a rule's colon.

use std::fmt;
use std::str::FromStr;

use super::{Area, Cell};
use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;
use crate::common::text::quoted;

/// The unbounded lattice, or a grid such as the `:T64,48` at the end of a rule.
///
/// A grid's top-left cell is at (-(w/2), -(h/2)), as in Golly.
///
/// ```
/// use lifebench::{Area, Cell, Rule};
///
/// let rule: Rule = "B3/S23:T10,8".parse()?;
/// assert_eq!(rule.topology().area(), Area::new((-5, -4), (4, 3)));
/// assert_eq!(rule.topology().resolve(Cell::new(5, 0)), Some(Cell::new(-5, 0)));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    edge: Edge,
    /// The width, height and depth, with 0 for an infinite axis. A 2D lattice has a depth of 1.
    size: [i64; 3],
    dimensions: usize,
    area: Area,
}

/// The kind of grid that a rule runs on. See [`Rule::grid_kind`](crate::Rule::grid_kind).
///
/// [`Topology::resolve`] tells exactly which cell lies beyond an edge, for every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridKind {
    /// The infinite plane, or infinite space in 3D.
    Unbounded,
    /// A box whose outside is always dead, such as `:P64,48`.
    Box,
    /// Opposite edges are joined, as in `:T64,48`.
    Torus,
    /// A torus on which one pair of edges is joined with an offset, such as `:T64+5,48`.
    ShiftedTorus,
    /// A torus on which one pair of edges is joined in reverse, such as `:K64*,48`.
    KleinBottle,
    /// Both pairs of opposite edges are joined in reverse, as in `:C64,48`.
    CrossSurface,
    /// The top edge is joined to the left one and the bottom to the right, as in `:S64`.
    Sphere,
}

impl GridKind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Unbounded,
        Self::Torus,
        Self::Box,
        Self::ShiftedTorus,
        Self::KleinBottle,
        Self::CrossSurface,
        Self::Sphere,
    ];

    /// Its name, such as `plane`, `torus` or `klein-bottle`. Parsing the name gives it back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unbounded => "plane",
            Self::Box => "box",
            Self::Torus => "torus",
            Self::ShiftedTorus => "shifted-torus",
            Self::KleinBottle => "klein-bottle",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
        }
    }

    /// A grid of this kind that has these `sides`, which the plane ignores. Any shift is by one
    /// cell. It and any single twist are along the width.
    pub(crate) fn with_sides(self, sides: &[u64]) -> Result<Topology> {
        let (letter, mark) = match self {
            Self::Unbounded => return Ok(Topology::unbounded(sides.len())),
            Self::Box => ('P', ""),
            Self::Torus => ('T', ""),
            Self::ShiftedTorus => ('T', "+1"),
            Self::KleinBottle => ('K', "*"),
            Self::CrossSurface => ('C', ""),
            Self::Sphere => ('S', ""),
        };
        let others = String::from_iter(sides[1..].iter().map(|side| format!(",{side}")));
        Topology::parse(&format!("{letter}{}{mark}{others}", sides[0]), sides.len())
    }
}

impl FromStr for GridKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_by_name(Self::ALL, Self::name, text)
    }
}

impl fmt::Display for GridKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How the edges of a grid are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edge {
    /// The edges are not joined, and the cells outside are dead.
    Dead,
    Torus,
    /// A torus on which crossing the other axis's edges moves a cell `by` along `axis`.
    Shifted {
        axis: usize,
        by: i64,
    },
    /// A torus on which crossing the other axis's edges reverses `axis`.
    Klein {
        axis: usize,
        shifted: bool,
    },
    CrossSurface,
    Sphere,
}

/// The longest side of a grid. It leaves room to add and subtract sizes within 64 bits.
const LONGEST_SIDE: i64 = 1 << 61;

impl Topology {
    pub(crate) fn unbounded(dimensions: usize) -> Self {
        Self::new(Edge::Dead, [0; 3], dimensions)
    }

    fn new(edge: Edge, mut size: [i64; 3], dimensions: usize) -> Self {
        let edge = if size[..dimensions].iter().all(|&side| side == 0) { Edge::Dead } else { edge };
        size[dimensions..].fill(1);
        let min = size.map(|side| if side == 0 { i64::MIN } else { -(side / 2) });
        let max = size.map(|side| if side == 0 { i64::MAX } else { (side - 1) / 2 });
        Self { edge, size, dimensions, area: Area::new(min, max) }
    }

    /// The same grid with dead edges.
    pub(crate) fn as_box(&self) -> Self {
        Self { edge: Edge::Dead, ..*self }
    }

    /// The cells that exist. Along an infinite axis these are all that 64 bits can name.
    pub fn area(&self) -> Area {
        self.area
    }

    /// Whether the lattice is infinite along every axis.
    pub fn is_unbounded(&self) -> bool {
        self.sides().iter().all(|&side| side == 0)
    }

    /// Whether the grid is finite along every axis.
    pub fn is_finite(&self) -> bool {
        !self.sides().contains(&0)
    }

    pub(super) fn kind(&self) -> GridKind {
        match self.edge {
            Edge::Dead if self.is_unbounded() => GridKind::Unbounded,
            Edge::Dead => GridKind::Box,
            Edge::Torus => GridKind::Torus,
            Edge::Shifted { .. } => GridKind::ShiftedTorus,
            Edge::Klein { .. } => GridKind::KleinBottle,
            Edge::CrossSurface => GridKind::CrossSurface,
            Edge::Sphere => GridKind::Sphere,
        }
    }

    pub(super) fn size(&self) -> [Option<u64>; 3] {
        self.size.map(|side| (side != 0).then_some(side as u64))
    }

    pub(crate) fn edge(&self) -> Edge {
        self.edge
    }

    /// The length of each axis, 0 where it is infinite.
    pub(crate) fn sides(&self) -> &[i64] {
        &self.size[..self.dimensions]
    }

    /// Cuts a finite grid into `count` slabs, and returns the one at `index`. A slab is a range of
    /// rows in 2D, or of planes in 3D. Returns `None` if the slab is empty or the grid is not
    /// finite.
    pub(crate) fn slab(&self, index: usize, count: usize) -> Option<Area> {
        self.area().slice(self.sides().len() - 1, index, count).filter(|_| self.is_finite())
    }

    /// An offset of one cell along each axis of the lattice.
    fn reach(&self) -> Cell {
        Cell::new_3d(1, 1, (self.dimensions == 3).into())
    }

    /// Where the top-left corner of a pattern of `size` goes if its file gives no position. On a
    /// grid, the pattern is centred if it fits, and otherwise starts at the grid's corner.
    pub(crate) fn placement(&self, size: [u128; 3]) -> Cell {
        if self.is_unbounded() {
            return Cell::default();
        }
        let fits = (0..self.dimensions).all(|axis| {
            let side = if self.size[axis] == 0 { LONGEST_SIDE } else { self.size[axis] };
            (1..=side as u128).contains(&size[axis])
        });
        let centred = if fits { size.map(|side| side as i64) } else { self.size };
        let corner = Cell::from(centred.map(|side| -(side / 2)));
        // A flat pattern lies in the plane z = 0, whether or not it fits.
        if size[2] == 1 { Cell { z: 0, ..corner } } else { corner }
    }

    /// The cell of the grid whose state is read at the position `cell`. Inside the grid that is
    /// `cell` itself. One step outside, it is the cell on the other side of the joined edge.
    ///
    /// Returns `None` beyond a dead border, and for a position more than one step outside the grid.
    pub fn resolve(&self, cell: Cell) -> Option<Cell> {
        if self.area.contains(cell) {
            return Some(cell);
        }
        if !self.area.padded(self.reach()).contains(cell) {
            return None;
        }
        let corner = Cell::from(self.size.map(|side| -(side / 2)));
        let mut at = cell.zip(corner, i64::wrapping_sub).to_array();
        let [width, height, _] = self.size;
        let crossed = [0, 1].map(|axis| at[axis].div_euclid(self.size[axis].max(1)));
        match self.edge {
            Edge::Dead => return None,
            Edge::Torus => {}
            Edge::Shifted { axis, by } => at[axis] += crossed[1 - axis] * by,
            Edge::Klein { axis, shifted } if crossed[1 - axis] != 0 => {
                at[axis] = self.size[axis] - 1 - i64::from(shifted) - at[axis];
            }
            Edge::Klein { .. } => {}
            Edge::CrossSurface | Edge::Sphere if !crossed.contains(&0) => {
                at = [at[0].clamp(0, width - 1), at[1].clamp(0, height - 1), 0];
            }
            Edge::CrossSurface if crossed[1] != 0 => at[0] = width - 1 - at[0],
            Edge::CrossSurface => at[1] = height - 1 - at[1],
            Edge::Sphere => at = [at[1].clamp(0, width - 1), at[0].clamp(0, width - 1), 0],
        }
        let wrap = |at: i64, side: i64| if side == 0 { at } else { at.rem_euclid(side) };
        Some(Cell::from(at).zip(self.size.into(), wrap).plus(corner))
    }

    /// Appends the *ghosts* of `cell` to `ghosts`. They are the positions just outside the grid
    /// that [`Self::resolve`] maps to `cell`. A backend that copies each cell to its ghosts can
    /// step any grid as if it had no edges.
    pub(crate) fn add_ghosts(&self, cell: Cell, ghosts: &mut Vec<Cell>) {
        if self.edge == Edge::Dead {
            return;
        }
        let outside_near = |cell: Cell| {
            let near = Area::from(cell).padded(self.reach());
            let near = (!self.area.encloses(near)).then_some(near);
            near.into_iter().flat_map(Area::cells).filter(|&cell| !self.area.contains(cell))
        };
        // A ghost of `cell` is next to a cell that `cell` sees across the edge.
        let first = ghosts.len();
        for across in outside_near(cell).filter_map(|outside| self.resolve(outside)) {
            for ghost in outside_near(across) {
                if self.resolve(ghost) == Some(cell) && !ghosts[first..].contains(&ghost) {
                    ghosts.push(ghost);
                }
            }
        }
    }
}

impl Topology {
    /// Parses what follows the colon of a rule, such as `T64,48` or `K30*+1,20`.
    pub(crate) fn parse(text: &str, dimensions: usize) -> Result<Self> {
        let refuse = |why: &str| Error::invalid(format!("the grid {} {why}", quoted(text)));
        let mut characters = text.chars();
        let letter = characters.next().map(|letter| letter.to_ascii_uppercase());
        let sides: Option<Vec<_>> = characters.as_str().split(',').map(Side::parse).collect();
        let mut sides = sides.ok_or_else(|| {
            refuse("is not a letter and sizes of at most 2^61, such as T64,48 or P100,100")
        })?;
        if sides.len() == 1 {
            sides.resize(dimensions, Side { length: sides[0].length, ..Side::default() });
        }
        if sides.len() != dimensions {
            return Err(refuse(&format!("needs {dimensions} sizes for this rule")));
        }
        let mut size = [0; 3];
        size.iter_mut().zip(&sides).for_each(|(length, side)| *length = side.length);
        let edge = Edge::choose(letter, &sides).map_err(refuse)?;
        Ok(Self::new(edge, size, dimensions))
    }
}

/// One size of a grid as it is written: `30`, `30+7` or `30*`.
#[derive(Clone, Copy, Default)]
struct Side {
    length: i64,
    twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (length, rest) = text.split_at(text.find(['*', '+', '-']).unwrap_or(text.len()));
        let (twisted, shift) = rest.strip_prefix('*').map_or((false, rest), |rest| (true, rest));
        Some(Self {
            length: length.parse().ok().filter(|&length| length <= LONGEST_SIDE)?,
            twisted,
            shift: match shift.chars().next() {
                None => 0,
                Some('+' | '-') => shift.parse().ok()?,
                Some(_) => return None,
            },
        })
    }
}

impl Edge {
    fn choose(letter: Option<char>, sides: &[Side]) -> Result<Self, &'static str> {
        let axes_where = |test: fn(&Side) -> bool| -> Vec<usize> {
            (0..sides.len()).filter(|&axis| test(&sides[axis])).collect()
        };
        let (shifted, twisted) = (axes_where(|s| s.shift != 0), axes_where(|s| s.twisted));
        let edge = match (letter, &shifted[..], &twisted[..]) {
            (Some('P'), [], []) => return Ok(Self::Dead),
            (Some('T'), [], []) => return Ok(Self::Torus),
            (_, [_, _, ..], _) => return Err("is shifted along more than one axis"),
            (Some('T'), &[axis], []) => match sides[axis].shift % sides[axis].length.max(1) {
                0 => Self::Torus,
                by => Self::Shifted { axis, by },
            },
            (Some('K'), _, [] | [_]) => {
                let axis = twisted.first().copied().unwrap_or(1);
                if shifted.iter().any(|&shifted| shifted != axis) {
                    return Err("may be shifted only along its twisted side");
                }
                Self::Klein { axis, shifted: !shifted.is_empty() && sides[axis].length % 2 == 0 }
            }
            (Some('C'), [], []) => Self::CrossSurface,
            (Some('S'), [], []) if sides[0].length == sides[1].length => Self::Sphere,
            (Some('S'), [], []) => return Err("is a sphere, which takes one size"),
            (Some('P' | 'T' | 'K' | 'C' | 'S'), ..) => {
                return Err("has a shift or a twist that its kind does not take");
            }
            _ => return Err("does not start with P, T, K, C or S"),
        };
        if sides.len() == 3 {
            return Err("is 3D, so it must be a box (P) or a torus (T) without a shift");
        }
        if sides.iter().any(|side| side.length == 0) {
            return Err("has a size of 0, which only P and T without a shift can have");
        }
        Ok(edge)
    }
}

/// Prints the suffix of a rule with its colon, or nothing for the unbounded lattice.
impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_unbounded() {
            return Ok(());
        }
        let mut sides: Vec<String> = self.sides().iter().map(i64::to_string).collect();
        let letter = match self.edge {
            Edge::Dead => 'P',
            Edge::Torus => 'T',
            Edge::Shifted { axis, by } => {
                sides[axis] += &format!("{by:+}");
                'T'
            }
            Edge::Klein { axis, shifted } => {
                sides[axis] += if shifted { "*+1" } else { "*" };
                'K'
            }
            Edge::CrossSurface => 'C',
            Edge::Sphere => {
                sides.truncate(1);
                'S'
            }
        };
        write!(f, ":{letter}{}", sides.join(","))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::collections::BTreeSet;

    use rstest::rstest;

    use super::*;

    pub fn every_small_grid() -> Vec<Topology> {
        let mut grids = Vec::new();
        for (w, h) in (1..=5).flat_map(|w| (1..=5).map(move |h| (w, h))) {
            let flat = format!(
                "P{w},{h} T{w},{h} T{w}+1,{h} T{w}-3,{h} T{w},{h}+2 T{w},{h}-1 K{w}*,{h} \
                 K{w}*+1,{h} K{w},{h}* K{w},{h}*+1 C{w},{h} S{w} T0,{h} T{w},0 P0,{h}"
            );
            grids.extend(flat.split(' ').map(|text| Topology::parse(text, 2).unwrap()));
            let solid = format!("T{w},{h},1 T{w},{h},2 T{w},{h},3 T{w},0,{h} P{w},{h},2");
            grids.extend(solid.split(' ').map(|text| Topology::parse(text, 3).unwrap()));
        }
        grids
    }

    #[test]
    fn ghosts_are_exactly_the_places_that_resolve_to_a_cell() {
        for grid in every_small_grid() {
            let near = grid.area.intersection(Area::new([-3; 3], [3; 3])).unwrap();
            let around = near.padded(grid.reach());
            for cell in near.cells() {
                let outside = around.cells().filter(|&place| !grid.area.contains(place));
                let expected: BTreeSet<_> =
                    outside.filter(|&place| grid.resolve(place) == Some(cell)).collect();
                let mut ghosts = Vec::new();
                grid.add_ghosts(cell, &mut ghosts);
                ghosts.sort();
                assert_eq!(ghosts, Vec::from_iter(expected), "{cell} on {grid}");
            }
        }
    }

    #[test]
    fn a_place_that_no_cell_can_see_resolves_to_none() {
        for grid in every_small_grid().into_iter().filter(Topology::is_finite) {
            for place in [[0, i64::MAX, 0], [i64::MIN, 0, 0], [4, 0, 0], [0, 0, 4]] {
                assert_eq!(grid.resolve(place.into()), None, "{place:?} on {grid}");
            }
        }
    }

    #[test]
    fn a_grid_reads_back_from_its_spelling() {
        for grid in every_small_grid() {
            assert_eq!(Topology::parse(&grid.to_string()[1..], grid.dimensions).unwrap(), grid);
        }
    }

    /// `expected` has the cells that are read above column 1, below column 1, left of row 1 and
    /// right of row 1. They are counted from the grid's corner.
    #[rstest]
    #[case("T6,4", [(1, 3), (1, 0), (5, 1), (0, 1)])]
    #[case("T6+2,4", [(5, 3), (3, 0), (5, 1), (0, 1)])]
    #[case("T6,4+1", [(1, 3), (1, 0), (5, 0), (0, 2)])]
    #[case("K6*,4", [(4, 3), (4, 0), (5, 1), (0, 1)])]
    #[case("K6*+1,4", [(3, 3), (3, 0), (5, 1), (0, 1)])]
    #[case("K6,4", [(1, 3), (1, 0), (5, 2), (0, 2)])]
    #[case("C6,4", [(4, 3), (4, 0), (5, 2), (0, 2)])]
    #[case("S6", [(0, 1), (5, 1), (1, 0), (1, 5)])]
    fn edges_join_as_in_golly(#[case] text: &str, #[case] expected: [(i64, i64); 4]) {
        let grid = Topology::parse(text, 2).unwrap();
        let (corner, [width, height, _]) = (grid.area.min(), grid.size);
        let read = [(1, -1), (1, height), (-1, 1), (width, 1)]
            .map(|at| grid.resolve(corner.plus(at.into())).unwrap().minus(corner));
        assert_eq!(read, expected.map(Cell::from));
    }

    #[rstest]
    #[case("P0,0", [7, 3], (0, 0))]
    #[case("T10,9", [7, 3], (-3, -1))]
    #[case("T10,9", [10, 9], (-5, -4))]
    #[case("T10,9", [11, 3], (-5, -4))]
    #[case("T10,9", [0, 0], (-5, -4))]
    #[case("T0,9", [100, 3], (-50, -1))]
    fn data_is_centred_if_it_fits(
        #[case] text: &str,
        #[case] size: [u128; 2],
        #[case] corner: (i64, i64),
    ) {
        assert_eq!(
            Topology::parse(text, 2).unwrap().placement([size[0], size[1], 1]),
            corner.into()
        );
    }
}
