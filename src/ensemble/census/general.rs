//! Runs one soup on the default backend, and counts its objects with the general finder.
//!
//! This takes about a millisecond. It checks the fast path, and does the soups that that gives up.

use crate::backends::replay::stopped;
use crate::ensemble::objects::{Finder, Objects, SPANS, unsettled_name};
use crate::{Backend, Control, Options, Pattern, Result, Rule, Simulation, Stepper, Universe};

/// A soup that grows for ever is counted at this generation, or at the first doubling of it by
/// which all the rest has settled.
const GROWTH_CUT_OFF: usize = 1 << 14;
/// A soup that has not settled by this generation is counted as it is.
const LAST_GENERATION: usize = 1 << 17;
/// The population is watched for this many generations before each doubling.
const WATCHED: usize = 184;

pub fn count(
    soup: Pattern,
    finder: &mut Finder,
    options: &Options,
    control: &Control,
) -> Result<Objects> {
    /// A soup that reaches this population is far from settling, and would take long to step on.
    const MOST_CELLS: u64 = 1 << 18;
    let universe = Universe::new(soup, Rule::life());
    let start = || Simulation::with_engine(&universe, Backend::default(), options);
    let (mut simulation, mut populations, mut goal) = (start()?, Vec::new(), 0);
    loop {
        let generations = goal.max(256);
        goal += generations;
        // Counting every generation would take longer than stepping it.
        simulation.advance(&((generations - WATCHED) as u64).into(), control)?;
        populations.clear();
        simulation.advance_counting(WATCHED as u64, &mut populations, control)?;
        let population = populations.last().copied().unwrap_or(0);
        if control.should_stop() {
            return Err(stopped());
        } else if population == 0 {
            return Ok(Objects::default());
        }
        let is_last = goal == LAST_GENERATION || population > MOST_CELLS;
        let spans = match goal {
            _ if is_last => &SPANS[..],
            GROWTH_CUT_OFF.. => &SPANS[..3],
            _ if looks_periodic(&populations) => &SPANS[..2],
            _ => continue,
        };
        let mut found = finder.find(&simulation, spans, control)?;
        if found.is_final() {
            return Ok(found.objects);
        }
        if is_last {
            // The name needs the population of every generation, so this rare soup is run again.
            populations.clear();
            if start()?.advance_counting(goal as u64, &mut populations, control)? < goal as u64 {
                return Err(stopped());
            }
            found.objects.counts.insert(unsettled_name(&populations).to_owned(), 1);
            return Ok(found.objects);
        }
    }
}

/// Whether `populations` end with a short period. It only saves looking for objects in chaos.
fn looks_periodic(populations: &[u64]) -> bool {
    const LENGTH: usize = 64;
    let mut stretches = populations.windows(LENGTH).rev();
    let latest = stretches.next();
    stretches.any(|earlier| Some(earlier) == latest)
}
