//! Runs a backend against the clock. Times are in seconds.

use std::time::{Duration, Instant};

use crate::backends::hashlife::HashLife;
use crate::backends::tiles::Tiles;
use crate::common::error::Result;
use crate::life::{Control, Count};

/// The pace of `tiles` is taken over this long, and a trial needs at least as long to learn.
pub const MOMENT: f64 = 1e-3;

pub fn within(control: &Control, seconds: f64) -> Control {
    control.with_time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// The generations taken, at least one, and the time that they took.
pub fn run_a_moment(tiles: &mut Tiles, most: u64) -> Result<(u64, f64)> {
    let start = Instant::now();
    let mut taken = tiles.stride(most)?;
    while taken < most && start.elapsed().as_secs_f64() < MOMENT {
        // The next moment meets the same error, after these generations are counted.
        let Ok(more) = tiles.stride(most - taken) else { break };
        taken += more;
    }
    Ok((taken, start.elapsed().as_secs_f64()))
}

/// Runs HashLife until it has finished or is clearly faster than `pace`, and returns how far it got.
pub fn outpace(
    hashlife: &mut HashLife,
    left: &Count,
    pace: f64,
    control: &Control,
) -> Option<Count> {
    let mut taken = Count::ZERO;
    while taken < *left && !control.should_stop() {
        let start = Instant::now();
        let leap = hashlife.stride(&Count(&left.0 - &taken.0), control).ok()?;
        taken += &leap;
        let on_tiles = pace * leap.to_f64();
        if on_tiles > MOMENT && on_tiles > 1.5 * start.elapsed().as_secs_f64() {
            return Some(taken);
        }
    }
    (taken == *left).then_some(taken)
}
