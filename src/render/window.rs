//! The part of a universe to look at.

use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::life::Area;

/// Parses `X0..X1,Y0..Y1` or `X0..X1,Y0..Y1,Z0..Z1`. Both ends of a range are in the window.
///
/// One number is a range of one. Without a range for z, the window takes in every plane.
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
