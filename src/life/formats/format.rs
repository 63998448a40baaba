//! The list of formats, and what each can hold.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;
use crate::life::{Edge, Neighbourhood, Rule};

/// A pattern file format. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's line for position and generation.
    Rle,
    /// A picture of `.` and `O`.
    Plaintext,
    /// Life 1.05: blocks of `.` and `*`. It is read but not written.
    Life105,
    /// Life 1.06: a pair `x y` on each line.
    Life106,
    /// Golly's quadtree.
    Macrocell,
    /// The run-length encoding of Golly's 3D.lua.
    Rle3,
    /// Catagolue's code for an object, such as `xq4_153`.
    Apgcode,
    /// One cell on each line, as `x y` or `x y z`.
    Xyz,
    /// One hexagon on each line, as `q r s`.
    Cube,
    /// One hexagon on each line, as `q r`.
    Axial,
    /// Hexagons as `alive` facts of an MM2 program.
    Mm2,
    /// David Bell's rows with counts, such as `3.2O`. It is read but not written.
    DbLife,
    /// Rows of 0 and 1. It is read but not written.
    Board,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[
        Self::Rle,
        Self::Plaintext,
        Self::Life105,
        Self::Life106,
        Self::Macrocell,
        Self::Rle3,
        Self::Apgcode,
        Self::Xyz,
        Self::Cube,
        Self::Axial,
        Self::Mm2,
        Self::DbLife,
        Self::Board,
    ];

    /// The name that it prints as and parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Plaintext => "plaintext",
            Self::Life105 => "life105",
            Self::Life106 => "life106",
            Self::Macrocell => "macrocell",
            Self::Rle3 => "rle3",
            Self::Apgcode => "apgcode",
            Self::Xyz => "xyz",
            Self::Cube => "cube",
            Self::Axial => "axial",
            Self::Mm2 => "mm2",
            Self::DbLife => "dblife",
            Self::Board => "board",
        }
    }

    /// The extensions, without the dot, that select it for writing.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rle => &["rle"],
            Self::Plaintext => &["cells", "txt"],
            Self::Life106 => &["lif", "life"],
            Self::Macrocell => &["mc"],
            Self::Rle3 => &["rle3"],
            Self::Xyz => &["xyz"],
            Self::Cube => &["cube"],
            Self::Axial => &["axial"],
            Self::Mm2 => &["mm2"],
            Self::Apgcode => &["apgcode"],
            Self::Life105 | Self::DbLife | Self::Board => &[],
        }
    }

    /// Whether it is written as well as read.
    pub fn can_write(self) -> bool {
        !self.extensions().is_empty()
    }

    /// The format that the extension of `path` selects for writing. A final `.gz` is ignored.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let extension = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.');
        extension.and_then(|(_, extension)| Self::with_extension(extension)).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().flat_map(|f| f.extensions()).copied().collect();
            let cause = format!("the name must end in one of .{}", known.join(" ."));
            Error::invalid(cause).in_file(path.display())
        })
    }

    /// The format to write when there is no file name to choose one: RLE, or xyz in 3D.
    pub fn usual_for(rule: &Rule) -> Self {
        if rule.dimensions() == 3 { Self::Xyz } else { Self::Rle }
    }

    /// Fails unless universes under `rule` can be written in this format.
    pub fn check_can_hold(self, rule: &Rule) -> Result<()> {
        let why = match self {
            Self::Apgcode
                if rule.dimensions() == 3 || rule.neighbourhood() == Neighbourhood::Hexagonal =>
            {
                "holds only patterns on the square lattice; write .xyz"
            }
            Self::Life105 | Self::DbLife | Self::Board => "is read but not written; write .rle",
            Self::Rle | Self::Plaintext | Self::Life106 | Self::Macrocell
                if rule.dimensions() == 3 =>
            {
                "holds only 2D patterns; write .xyz"
            }
            Self::Rle3 if rule.dimensions() == 2 => "holds only 3D patterns; write .rle",
            Self::Rle3 if rle3_side(rule).is_none() => {
                "holds only a cubic torus of side 3 to 100, such as :T30,30,30; write .xyz"
            }
            Self::Cube | Self::Axial | Self::Mm2
                if rule.neighbourhood() != Neighbourhood::Hexagonal =>
            {
                "holds only hexagonal patterns; write .xyz"
            }
            _ => return Ok(()),
        };
        Err(Error::unsupported(format!("the rule is {rule}, and the {self} format {why} instead")))
    }

    fn with_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.extensions().contains(&extension))
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Takes a name or an extension, in either case. `Life 1.06` is `life106`.
    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase().replace(['.', ' ', '-', '_'], "");
        let find = |name| find_by_name(Self::ALL.iter().copied(), Self::name, name);
        // The last look-up fails, with a message that quotes `text` as it was typed.
        Self::with_extension(&name).or(find(&name).ok()).map_or_else(|| find(text), Ok)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The sides of the cube that Golly's 3D.lua accepts. A file that gives no side has the largest.
pub(super) const RLE3_SIDES: RangeInclusive<i64> = 3..=100;

/// The side of the rule's grid, if that is a torus that 3D.lua can run.
fn rle3_side(rule: &Rule) -> Option<i64> {
    let &[side, height, depth] = rule.topology().sides() else { return None };
    let is_cubic_torus = rule.topology().edge() == Edge::Torus && [height, depth] == [side; 2];
    (is_cubic_torus && RLE3_SIDES.contains(&side)).then_some(side)
}
