//! Catagolue's names for patterns that grow for ever.

use crate::backends::replay::stopped;
use crate::{Backend, Control, Options, Result, Simulation, Stepper, Universe};

/// The periods that are looked for are below this.
const SPAN: usize = 4800;

/// The `yl` code of `universe` if its population grows linearly, as that of a gun or a puffer does.
///
/// The code is `yl`, the period p, the least period q of the gain over p generations, the sum over
/// one period of the gain d over q generations, and an MD5 hash of the sums of d² and d³.
pub fn linear_name(
    universe: &Universe,
    options: &Options,
    control: &Control,
) -> Result<Option<String>> {
    /// Cutting a puffer off from its debris disturbs it for a while.
    const RUN_UP: usize = 1200;
    /// Something that grows faster would take minutes.
    const MOST_CELLS: u64 = 200_000;
    let mut simulation = Simulation::with_engine(universe, Backend::default(), options)?;
    let mut populations = Vec::new();
    while populations.len() < RUN_UP + 3 * SPAN {
        simulation.advance_counting(120, &mut populations, control)?;
        if control.should_stop() {
            return Err(stopped());
        }
        if populations.last().is_none_or(|last| !(1..=MOST_CELLS).contains(last)) {
            return Ok(None);
        }
    }
    let populations = &populations[RUN_UP..];
    let gain = |at: usize, over: usize| populations[at + over] as i64 - populations[at] as i64;
    let repeats = |over, lag| (0..SPAN).all(|at| gain(at, over) == gain(at + lag, over));
    let Some(period) = (1..SPAN).find(|&lag| repeats(lag, lag)) else { return Ok(None) };
    let least = (1..period).find(|&lag| repeats(period, lag)).unwrap_or(period);
    let sum = |power| (0..period).map(|at| i128::from(gain(at, least)).pow(power)).sum::<i128>();
    let hash = md5::compute(format!("{}#{}", sum(2), sum(3)));
    Ok((sum(1) > 0).then(|| format!("yl{period}_{least}_{}_{hash:x}", sum(1))))
}

/// The name for a pattern that has not settled, from its population in every generation. It goes by
/// the power of time at which their running sum has grown in the last doubling.
pub fn unsettled_name(populations: &[u64]) -> &'static str {
    let sum = |count: usize| populations[..count].iter().sum::<u64>() as f64;
    match (sum(populations.len()) / sum(populations.len() / 2)).log2() {
        2.9.. => "zz_QUADRATIC",
        2.1.. => "zz_EXPLOSIVE",
        1.65.. => "zz_LINEAR",
        1.15.. => "zz_REPLICATOR",
        _ => "PATHOLOGICAL",
    }
}
