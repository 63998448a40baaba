//! The trait that every backend implements.

use super::{Cells, Control, Count};
use crate::common::error::{Error, Result};

/// Cells that can be stepped under a rule.
///
/// A [`Backend`](crate::Backend) builds a stepper. If you write your own, [`advance_by_strides`],
/// [`Pattern::stream`](crate::Pattern::stream) and [`Rule::next_state`](crate::Rule::next_state) do
/// most of the work.
///
/// ```
/// use lifebench::{Backend, Options, ReadOptions, load};
///
/// let diehard = load("diehard", &ReadOptions::default())?.universe;
/// let mut stepper = Backend::default().build(&diehard, &Options::default())?;
/// stepper.step(130)?;
/// assert_eq!(stepper.population()?, 0);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub trait Stepper: Cells {
    /// Steps `generations` times, and returns the number of generations that were taken.
    ///
    /// If `control` stops the stepper early, or if it fails, its cells must still be those of a
    /// whole generation. After a failure, [`Error::generations_taken`] says which one.
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count>;

    /// Steps `generations` times, with no time limit and no way to stop early.
    fn step(&mut self, generations: u64) -> Result<()> {
        // Making a control takes longer than a generation of a small grid.
        thread_local!(static UNWATCHED: Control = Control::new());
        UNWATCHED.with(|control| self.advance(&generations.into(), control)).map(drop)
    }

    /// Like [`advance`](Self::advance), and appends the population after each generation to
    /// `populations`, modulo 2^64. It stops early once no cell is alive.
    ///
    /// The default takes one generation at a time. `tiles` counts while it steps, which is several
    /// times faster.
    fn advance_counting(
        &mut self,
        generations: u64,
        populations: &mut Vec<u64>,
        control: &Control,
    ) -> Result<u64> {
        count_singly(self, generations, populations, control)
    }

    /// Says that the run will go on for `generations` more after the next call of `advance`.
    ///
    /// It is only advice. `auto` uses it to judge whether a change of backend would pay.
    fn plan_ahead(&mut self, _generations: &Count) {}

    /// The names of the backends that this stepper has handed its work to, in order of use. It is
    /// empty unless the stepper delegates, as `auto` does.
    fn backends_used(&self) -> &[&'static str] {
        &[]
    }
}

/// Implements [`Stepper::advance`] for a backend that works through the generations in order.
///
/// `stride` is called with the number of generations that are left. It must take at least one of
/// them, and return how many it took. Between the calls, this function reports progress to
/// `control` and checks whether to stop. It refuses 2^63 generations or more.
pub fn advance_by_strides(
    generations: &Count,
    control: &Control,
    mut stride: impl FnMut(u64) -> Result<u64>,
) -> Result<Count> {
    let total = generations.to_u64().filter(|&total| total < 1 << 63).ok_or_else(|| {
        Error::limit(
            "this backend takes fewer than 2^63 generations; on the unbounded 2D plane, the \
             default backend takes any number",
        )
        .after_generations(Count::ZERO)
    })?;
    let mut done = 0;
    control.set_progress(0.0);
    while done < total && !control.should_stop() {
        done += stride(total - done).map_err(|error| error.after_generations(done.into()))?;
        control.set_progress(done as f64);
    }
    Ok(done.into())
}

/// Implements [`Stepper::advance_counting`] by taking one generation at a time.
pub(crate) fn count_singly(
    stepper: &mut (impl Stepper + ?Sized),
    generations: u64,
    populations: &mut Vec<u64>,
    control: &Control,
) -> Result<u64> {
    let for_each_call = control.without_progress();
    count_by_strides(generations, populations, control, |_, populations| {
        if stepper.advance(&1.into(), &for_each_call)? == 1 {
            populations.push(stepper.population()?.low_bits());
        }
        Ok(())
    })
}

/// Implements [`Stepper::advance_counting`]. `stride` is given the number of generations that are
/// left, and appends a population for each one that it takes.
pub(crate) fn count_by_strides(
    generations: u64,
    populations: &mut Vec<u64>,
    control: &Control,
    mut stride: impl FnMut(u64, &mut Vec<u64>) -> Result<()>,
) -> Result<u64> {
    let (first, mut done) = (populations.len(), 0);
    while done < generations && !control.should_stop() {
        stride(generations - done, populations)
            .map_err(|error| error.after_generations(done.into()))?;
        // An empty universe is the same in every generation, so it does no harm to have overshot.
        let new = first + done as usize;
        if let Some(death) = populations[new..].iter().position(|&population| population == 0) {
            populations.truncate(new + death + 1);
            return Ok(done + death as u64 + 1);
        }
        done = (populations.len() - first) as u64;
        control.set_progress(done as f64);
    }
    Ok(done)
}

/// The error for a backend whose cells have reached the limit of 64-bit coordinates.
pub(crate) fn out_of_coordinates() -> Error {
    Error::limit(
        "the pattern has reached the limit of 64-bit coordinates; start it nearer the origin",
    )
}
