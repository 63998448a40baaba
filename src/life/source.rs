//! Loading a pattern from a file, a built-in name, an apgcode or the description of a soup.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use super::formats::{Builder, Context, clipping_warning, is_apgcode};
use super::{Area, Cell, Count, Format, Loaded, ReadOptions, Rule, Soup, Symmetry, Universe, read};
use crate::common::error::{Error, ErrorKind, Result};
use crate::common::text::quoted;
use crate::files::load_source;

/// Like [`load`](crate::load), but it does not open the folder of a soak.
pub fn load_pattern(source: impl AsRef<OsStr>, options: &ReadOptions) -> Result<Loaded> {
    load_source(source.as_ref(), |input| read(input, options), |path| load_named(path, options))
}

fn load_named(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let name = path.to_string_lossy();
    let as_format = |format| ReadOptions { format, ..options.clone() };
    if path.exists() && !path.is_dir() {
        read(File::open(path)?, options)
    } else if let Some(builtin) = builtin_named(&name) {
        read(builtin.file.as_bytes(), &as_format(None))
    } else if let Some(description) = name.strip_prefix("soup:") {
        soup(description, options)
    } else if let Some(description) = name.strip_prefix("hashsoup:") {
        hashsoup(description, options)
    } else if is_apgcode(&name) {
        read(name.as_bytes(), &as_format(Some(Format::Apgcode)))
    } else {
        let file = File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => not_found(&name),
            _ => error.into(),
        })?;
        read(file, options)
    }
}

/// Finds a built-in pattern. `Gosper gun` and `gosper_gun` both find `gosper-gun`.
fn builtin_named(name: &str) -> Option<&'static Builtin> {
    let name = name.replace([' ', '_'], "-");
    builtins().iter().find(|builtin| builtin.name.eq_ignore_ascii_case(&name))
}

fn not_found(name: &str) -> Error {
    let mut cause = "there is no such file".to_owned();
    if !name.contains(['/', '\\', '.']) {
        let names: Vec<_> = builtins().iter().map(|builtin| builtin.name).collect();
        cause += &format!(", and the built-in patterns are {}", names.join(", "));
    }
    Error::new(ErrorKind::Io(io::ErrorKind::NotFound), cause)
}

/// What follows `soup:`, such as `64x48,density=0.3`.
pub(crate) struct SoupDescription {
    /// Two or three sides.
    pub sides: Vec<i64>,
    pub density: f64,
    seed: u64,
}

impl SoupDescription {
    /// Parses the sides alone, such as `64x48`.
    pub fn parse_size(size: &str) -> Result<Vec<i64>> {
        let sides: Option<Vec<i64>> = size.split(['x', 'X', '×']).map(soup_side).collect();
        let sides = sides.filter(|sides| (2..=3).contains(&sides.len()));
        sides.ok_or_else(|| bad_soup(size, "two or three sides from 1 to 2^61"))
    }

    pub fn parse(description: &str) -> Result<Self> {
        let mut parts = description.split(',').map(str::trim);
        let sides = Self::parse_size(parts.next().unwrap_or_default())?;
        let (mut density, mut seed) = (0.5, 0);
        for part in parts {
            match part.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                Some(("density", value)) => {
                    density =
                        value.parse().map_err(|_| bad_soup(value, "a density from 0 to 1"))?;
                }
                Some(("seed", value)) => {
                    seed =
                        whole_number(value).ok_or_else(|| bad_soup(value, "a seed below 2^64"))?;
                }
                _ => return Err(bad_soup(part, "density=P or seed=S")),
            }
        }
        Ok(Self { sides, density, seed })
    }
}

fn soup(description: &str, options: &ReadOptions) -> Result<Loaded> {
    let SoupDescription { sides, density, seed } = SoupDescription::parse(description)?;
    let default_rule = if sides.len() == 2 { "B3/S23" } else { "3D2,3/3" };
    let mut context = Context::new(options);
    let rule = context.choose_rule(default_rule)?;
    let (area, is_clipped) = soup_area(&sides, &rule)?;
    if is_clipped {
        context.warn(clipping_warning(&rule));
    }
    context.into_loaded(Universe::new(Soup::new(area, density, seed)?, rule))
}

/// What follows `hashsoup:` is a seed, and perhaps a symmetry as in `k_abc7,symmetry=D8_1`.
fn hashsoup(description: &str, options: &ReadOptions) -> Result<Loaded> {
    let (seed, symmetry) = match description.rsplit_once(",symmetry=") {
        Some((seed, symmetry)) => (seed, symmetry.parse()?),
        None => (description, Symmetry::default()),
    };
    let mut context = Context::new(options);
    let mut builder = Builder::new(context.choose_rule("B3/S23")?, &context);
    let [width, height] = symmetry.size().map(|side| side as u128);
    let [left, top, _] = builder.placement(width, height);
    for (y, row) in (top..).zip(symmetry.rows(seed)) {
        builder.add_bits([left, y, 0], row)?;
    }
    let universe = builder.finish(&mut context);
    context.into_loaded(universe)
}

/// Where a soup with `sides` lies on the grid of `rule`, and whether some of it did not fit.
pub(crate) fn soup_area(sides: &[i64], rule: &Rule) -> Result<(Area, bool)> {
    let size = [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1));
    if size[2] > 1 && rule.dimensions() == 2 {
        return Err(Error::invalid(format!("a 3D soup needs a 3D rule, and {rule} is 2D")));
    }
    let corner = rule.topology().placement(size.map(|side| side as u128));
    let area = Area::new(corner, corner.plus(Cell::from(size.map(|side| side - 1))));
    // A soup's cells are counted from its corner. The corner is on the grid, so clipping does not
    // move it, and the cells that remain are unchanged.
    let kept = area.intersection(rule.topology().area()).unwrap_or(area);
    Ok((kept, kept != area))
}

fn soup_side(text: &str) -> Option<i64> {
    whole_number(text).filter(|side| (1..=1 << 61).contains(side)).map(|side| side as i64)
}

fn whole_number(text: &str) -> Option<u64> {
    text.parse::<Count>().ok()?.to_u64()
}

fn bad_soup(text: &str, wanted: &str) -> Error {
    Error::invalid(format!(
        "{} is not {wanted}; a soup looks like soup:64x48,density=0.3,seed=7",
        quoted(text)
    ))
}

/// A pattern that [`load`](crate::load) knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builtin {
    /// The name that loads it.
    pub name: &'static str,
    /// A description of one line.
    pub description: &'static str,
    file: &'static str,
}

macro_rules! table {
    ($($name:literal $extension:literal $description:literal,)*) => {
        &[$(Builtin {
            name: $name,
            description: $description,
            file: include_str!(concat!("../../data/patterns/", $name, $extension)),
        }),*]
    };
}

/// Every built-in pattern, in the order of their names.
pub fn builtins() -> &'static [Builtin] {
    table![
        "acorn" ".rle" "seven cells that take 5,206 generations to settle",
        "b-heptomino" ".rle" "seven cells that settle at generation 148",
        "beacon" ".rle" "two blocks that touch: period 2",
        "blinker" ".rle" "three cells in a row: period 2",
        "diehard" ".rle" "seven cells that vanish at generation 130",
        "fredkin-von-neumann" ".rle" "one cell that copies itself under B13/S13V",
        "glider" ".rle" "the smallest spaceship, heading south-east",
        "gosper-gun" ".rle" "Bill Gosper's gun: a glider every 30 generations",
        "hex-parity" ".rle" "one hexagon that copies itself under B135/S135H",
        "hex-spaceship" ".rle" "a hexagonal spaceship under B245/S3H",
        "hexlife" ".cube" "three hexagons under B2/S2H: period 2",
        "highlife-replicator" ".rle" "copies itself every 12 generations under B36/S23",
        "lidka" ".rle" "thirteen cells that take about 29,000 generations to settle",
        "pi-heptomino" ".rle" "seven cells that settle at generation 173",
        "r-pentomino" ".rle" "five cells that take 1,103 generations to settle",
        "r-pentomino-in-box" ".rle" "the R-pentomino inside a dead border, 64 x 48",
        "r-pentomino-on-torus" ".rle" "the R-pentomino on a torus, 64 x 48",
        "r-pentomino-tlife" ".rle" "the R-pentomino under the isotropic rule B3/S2-i34q",
        "rabbits" ".rle" "nine cells that take 17,331 generations to settle",
        "replicator-one-cell" ".rle" "one cell that copies itself under B1357/S1357",
        "seeds-domino" ".rle" "two cells that spread at the speed of light under B2/S",
        "spaceship" ".rle" "a glider heading north-east",
        "ten-cell-infinite-growth" ".rle" "the fewest cells that grow for ever",
        "toad" ".rle" "six cells in two rows: period 2",
        "xkcd" ".rle" "the tribute to John Conway in xkcd 2293, which leaves as a glider",
    ]
}
