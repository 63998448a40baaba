//! Repeats a sample of the runs on the plainest backend.
//!
//! That backend is about a hundred times slower, so the sample is limited by its cost. The check
//! shares no code with the search for the cycle: it steps straight through, and tests each claim of
//! the row.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::cycle::{Cycle, divisors};
use super::run::Run;
use crate::backends::JUDGES;
use crate::backends::replay::stopped;
use crate::common::random::mix;
use crate::{Backend, Control, Options, Result, Universe};

const REFEREE: Backend = JUDGES[0];

/// What the check of a sweep has covered, and what it has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The name of the backend that has repeated the runs.
    pub backend: &'static str,
    /// The number of runs that it has repeated.
    pub runs: usize,
    /// If every run was too long for that backend, one was repeated for only this many generations.
    pub first_generations: Option<u64>,
    /// A run for which it got another result.
    pub mismatch: Option<Run>,
}

impl Default for Checked {
    fn default() -> Self {
        Self { backend: REFEREE.name(), runs: 0, first_generations: None, mismatch: None }
    }
}

/// The runs whose hashes are lowest. It is the same in whatever order they are offered.
#[derive(Default)]
pub struct Sample {
    runs: BTreeMap<u64, Run>,
    /// The cost of repeating every run that was offered.
    whole_cost: f64,
}

impl Sample {
    pub fn offer(&mut self, run: &Run) {
        const MOST_RUNS: usize = 64;
        let hash = mix(mix(run.seed, run.density().to_bits()), run.digest.to_u64());
        self.whole_cost += cost(run, last_generation(run));
        if self.runs.len() < MOST_RUNS || self.runs.keys().next_back() > Some(&hash) {
            self.runs.insert(hash, run.clone());
            (self.runs.len() > MOST_RUNS).then(|| self.runs.pop_last());
        }
    }

    /// Repeats as many runs as the budget allows. If that is none, `shorten` makes the first one
    /// again with the given number of generations, and that is repeated instead.
    pub fn check(
        self,
        shorten: impl FnOnce(&Run, u64) -> Result<Run>,
        options: Options,
        control: &Control,
    ) -> Result<Checked> {
        /// A budget in cell updates. It takes about half a second.
        const LEAST_BUDGET: f64 = 1e9;
        const SHARE_OF_WORK: f64 = 1e-3;
        let mut budget = LEAST_BUDGET.max(SHARE_OF_WORK * self.whole_cost);
        let mut checked = Checked::default();
        let mut fits = |run: &&Run| {
            let left = budget - cost(run, last_generation(run));
            (left >= 0.0).then(|| budget = left).is_some()
        };
        let mut chosen = Vec::from_iter(self.runs.values().filter(&mut fits).cloned());
        if let Some(first) = self.runs.values().next().filter(|_| chosen.is_empty()) {
            let doublings = (1..62).map(|power| 1 << power);
            let generations =
                doublings.take_while(|&it| cost(first, it) <= budget).last().unwrap_or(1);
            chosen.push(shorten(first, generations)?);
            checked.first_generations = Some(generations);
        }
        let threads = rayon::current_num_threads().min(chosen.len()).max(1) as u64;
        let options =
            options.with_memory(crate::MemoryLimit::new(options.memory.bytes() / threads));
        let verdicts = chosen.par_iter().with_max_len(1).map(|run| agrees(run, &options, control));
        for (run, verdict) in chosen.iter().zip(verdicts.collect::<Vec<_>>()) {
            match verdict {
                // The referee takes a byte for each cell, so it cannot hold every grid.
                Err(error) if error.is_out_of_memory() => continue,
                Ok(false) => checked.mismatch = Some(run.clone()),
                verdict => _ = verdict?,
            }
            checked.runs += 1;
        }
        Ok(checked)
    }
}

/// The last generation that the check of `run` needs.
fn last_generation(run: &Run) -> u64 {
    run.cycle.map_or(run.generation, |cycle| cycle.lifespan + cycle.period)
}

/// The cell updates for some `generations` of `run`. Where the grid is infinite, the cells are
/// taken to spread at the speed of light.
fn cost(run: &Run, generations: u64) -> f64 {
    let (grid, soup) = (run.rule().grid_size(), run.setting.area.size());
    let side =
        |axis: usize| grid[axis].map_or(soup[axis] as f64 + generations as f64, |side| side as f64);
    (0..run.rule().dimensions()).map(side).product::<f64>() * generations as f64
}

fn agrees(run: &Run, options: &Options, control: &Control) -> Result<bool> {
    // Each claim is that two generations are equal, or that they are not.
    let mut claims = Vec::new();
    if let Some(Cycle { lifespan, period }) = run.cycle {
        claims.push((lifespan, lifespan + period, true));
        claims.extend(lifespan.checked_sub(1).map(|before| (before, before + period, false)));
        let could_be_period = |divisor: &u64| divisor.is_multiple_of(2) || !run.rule().alternates();
        let shorter = divisors(period).into_iter().filter(could_be_period);
        claims.extend(shorter.map(|divisor| (lifespan, lifespan + divisor, false)));
    }
    let last = run.cycle.map_or(run.generation, |cycle| cycle.first_like(run.generation));
    let wanted = claims.iter().flat_map(|&(first, second, _)| [first, second]).chain([last]);
    let mut summaries =
        BTreeMap::from_iter(wanted.map(|generation| (generation, Default::default())));

    let start = Universe::new(run.setting.soup(run.seed)?, run.rule().clone());
    let (mut stepper, mut now) = (REFEREE.build(&start, options)?, 0);
    for (&generation, summary) in &mut summaries {
        if stepper.advance(&(generation - now).into(), control)? != generation - now {
            return Err(stopped());
        }
        (*summary, now) = (stepper.summary()?, generation);
    }
    let holds = |(first, second, are_equal)| (summaries[&first] == summaries[&second]) == are_equal;
    let end: &crate::Summary = &summaries[&last];
    Ok((&end.population, end.digest) == (&run.population, run.digest)
        && claims.into_iter().all(holds))
}
