//! How the parallel backends get through a call to `advance`.

use crate::common::error::Result;
use crate::life::{Control, Count};

/// Handing work to the pool costs microseconds from outside it, and far less from inside. A long
/// call therefore moves in once.
pub fn in_pool_if_long<T: Send>(generations: &Count, work: impl FnOnce() -> T + Send) -> T {
    const LONG_CALL: u64 = 32;
    match generations.to_u64() {
        Some(..LONG_CALL) => work(),
        _ => rayon::scope(|_| work()),
    }
}

/// [`advance_by_strides`](crate::advance_by_strides) for numbers of any size. `leap` is told how
/// many generations are left, and returns how many it took.
pub fn advance_by_leaps(
    generations: &Count,
    control: &Control,
    mut leap: impl FnMut(&Count) -> Result<Count>,
) -> Result<Count> {
    let mut done = Count::ZERO;
    control.set_progress(0.0);
    while done < *generations && !control.should_stop() {
        let left = Count(&generations.0 - &done.0);
        done += &leap(&left).map_err(|error| error.after_generations(done.clone()))?;
        control.set_progress(done.to_f64());
    }
    Ok(done)
}
