//! Loading a graph from a file or from the description of a generator.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use super::csr::ArcList;
use super::generate::{self, KRONECKER_EDGES, Weighting};
use super::loaded::{check_graph, check_grid};
use super::names::Naming;
use super::{Loaded, Network, ReadOptions, read};
use crate::Count;
use crate::common::error::{Error, ErrorKind, Result};
use crate::common::text::quoted;
use crate::files::load_source;

/// The largest generated weight or potential, which is far from any overflow.
const MAX_WEIGHT: u64 = 1_000_000_000_000_000;

/// Loads a graph from a file, from standard input if `source` is `-`, or from a generator:
/// `grid:WxH[,obstacles=P]`, `mesh:WxH`, `random:N,M` or `kron:SCALE`. If a file has the name of a
/// generator, the file is read.
///
/// Every generator takes `seed=S`, and all but `grid` take `weights=A..B`, `potential=P` and
/// `cycle`.
pub fn load(source: impl AsRef<OsStr>, options: &ReadOptions) -> Result<Loaded> {
    load_source(source.as_ref(), |input| read(input, options), |path| load_named(path, options))
}

fn load_named(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    let name = path.to_string_lossy();
    match name.split_once(':').filter(|_| !path.exists()) {
        Some(("grid", description)) => grid(description, options),
        Some((kind @ ("mesh" | "random" | "kron"), description)) => {
            graph(kind, description, options)
        }
        _ => read(File::open(path).map_err(open_error)?, options),
    }
}

fn open_error(error: io::Error) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return error.into();
    }
    let cause = "there is no such file, and the generators are grid:WxH, mesh:WxH, random:N,M and \
                 kron:SCALE";
    Error::new(ErrorKind::Io(error.kind()), cause)
}

fn grid(description: &str, options: &ReadOptions) -> Result<Loaded> {
    let mut parts = description.split(',');
    let (width, height) = sides(parts.next().unwrap_or_default())?;
    let (mut obstacles, mut seed) = (0.0, 0);
    for part in parts {
        match setting(part) {
            ("obstacles", value) => {
                let share = value.parse().ok().filter(|share| (0.0..=1.0).contains(share));
                obstacles = share.ok_or_else(|| is_not(value, "a share from 0 to 1"))?;
            }
            ("seed", value) => seed = number(value)?,
            _ => return Err(is_not(part, "obstacles=P or seed=S")),
        }
    }
    check_grid(options.memory, u128::from(width) * u128::from(height))?;
    Ok(Loaded::of_grid(generate::grid(width as usize, height as usize, obstacles, seed)?))
}

fn graph(kind: &str, description: &str, options: &ReadOptions) -> Result<Loaded> {
    let parts = Vec::from_iter(description.split(','));
    let (weighting, seed) =
        weighting(parts.iter().copied().skip(if kind == "random" { 2 } else { 1 }), options)?;
    let is_mirrored = kind != "random" || options.undirected;
    let check = |vertices: u128, edges: u128| {
        let arcs = edges.saturating_mul(1 + u128::from(is_mirrored));
        check_graph(options.memory, vertices, arcs, !weighting.is_ignored).map(|()| vertices as u64)
    };
    let (vertices, ends, naming) = match kind {
        "mesh" => {
            let (width, height) = sides(parts[0])?;
            let cells = u128::from(width) * u128::from(height);
            let vertices = check(cells, cells.saturating_mul(2))?;
            (vertices, generate::mesh(width as u32, height as u32), Naming::Mesh { width, height })
        }
        "random" => {
            let (vertices, arcs) = (positive(parts[0])?, number(parts.get(1).unwrap_or(&""))?);
            check(vertices.into(), arcs.into())?;
            (
                vertices,
                generate::uniform(vertices, arcs as usize, seed)?,
                Naming::Consecutive(0..vertices),
            )
        }
        _ => {
            let scale = number(parts[0])?.min(100);
            let vertices = check(1 << scale, u128::from(KRONECKER_EDGES) << scale)?;
            (vertices, generate::kronecker(scale as u32, seed)?, Naming::Consecutive(0..vertices))
        }
    };
    let list = ArcList { ends, weights: Vec::new(), is_mirrored };
    Ok(Loaded::new(Network::Graph(weighting.build(vertices as usize, list, seed)?), naming))
}

/// Parses the settings that follow a generator's size. Returns the weighting and the seed.
fn weighting<'a>(
    parts: impl Iterator<Item = &'a str>,
    options: &ReadOptions,
) -> Result<(Weighting, u64)> {
    let (mut range, mut potential, mut has_cycle, mut seed) = (1..=255, 0, false, 0);
    for part in parts {
        match setting(part) {
            ("weights", value) => {
                let (low, high) = value.split_once("..").unwrap_or((value, value));
                let ends = weight(low).zip(weight(high)).filter(|(low, high)| low <= high);
                let (low, high) =
                    ends.ok_or_else(|| is_not(value, "a range such as 1..255, within 10^15"))?;
                range = low..=high;
            }
            ("potential", value) => {
                let height = weight(value).and_then(|height| height.try_into().ok());
                potential = height.ok_or_else(|| is_not(value, "a number from 0 to 10^15"))?;
            }
            ("cycle", "") => has_cycle = true,
            ("seed", value) => seed = number(value)?,
            _ => return Err(is_not(part, "weights=A..B, potential=P, cycle or seed=S")),
        }
    }
    Ok((Weighting { range, potential, has_cycle, is_ignored: options.ignore_weights }, seed))
}

fn setting(part: &str) -> (&str, &str) {
    let (key, value) = part.split_once('=').unwrap_or((part, ""));
    (key.trim(), value.trim())
}

fn sides(text: &str) -> Result<(u64, u64)> {
    let (width, height) =
        text.split_once(['x', 'X', '×']).ok_or_else(|| is_not(text, "a size such as 64x48"))?;
    Ok((positive(width)?, positive(height)?))
}

fn positive(text: &str) -> Result<u64> {
    Some(number(text)?).filter(|&count| count > 0).ok_or_else(|| is_not(text, "at least 1"))
}

fn weight(text: &str) -> Option<i64> {
    let size =
        number(text.strip_prefix('-').unwrap_or(text)).ok().filter(|&size| size <= MAX_WEIGHT)?;
    Some(if text.starts_with('-') { -(size as i64) } else { size as i64 })
}

fn number(text: &str) -> Result<u64> {
    let count = text.parse::<Count>().ok().and_then(|count| count.to_u64());
    count.ok_or_else(|| is_not(text, "a whole number below 2^64"))
}

fn is_not(text: &str, wanted: &str) -> Error {
    Error::invalid(format!(
        "{} is not {wanted}; generators look like grid:64x48,obstacles=0.2 or \
         random:1000,8000,weights=1..9,seed=7",
        quoted(text)
    ))
}
