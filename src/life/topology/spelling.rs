//! A grid as it is written after a rule's colon: `T64,48`, `K30*+1,20`.

use std::fmt;

use super::{Edge, LONGEST_SIDE, Topology};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;

impl Topology {
    /// Reads what follows the colon of a rule.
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

/// The suffix of a rule, colon included, or nothing for the unbounded lattice.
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
