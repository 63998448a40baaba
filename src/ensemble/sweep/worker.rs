//! One thread of a sweep. It takes soups from the dealer, and runs each to its end.

use std::sync::Arc;

use super::cycle::History;
use super::run::{Run, Setting};
use crate::backends::replay::{AnyGrid, Replay};
use crate::backends::{SharedGrids, SmallGrid};
use crate::ensemble::dealer::{Dealer, Ticket};
use crate::{Control, MemoryLimit, Options, Result};

/// A run that has yet to be made.
pub struct Job {
    pub setting: Arc<Setting>,
    pub seed: u64,
}

/// Does the jobs of `dealer`, which all have the rule of `setting`. `options` has the memory for
/// this thread alone.
pub fn work(dealer: &Dealer<'_, Job, Run>, setting: &Setting, options: Options) -> Result<()> {
    let limits = Limits::new(setting, options);
    if !SmallGrid::suits(&setting.rule) {
        return one_by_one(dealer, AnyGrid::new(&setting.rule, limits.for_grid)?, limits);
    }
    let grid = SmallGrid::new(&setting.rule, limits.for_grid)?;
    match SharedGrids::new(&setting.rule, limits.for_grid)? {
        Some(shared) => together(dealer, shared, grid, limits),
        None => one_by_one(dealer, grid, limits),
    }
}

#[derive(Clone, Copy)]
struct Limits {
    for_grid: Options,
    snapshot_bytes: u64,
    alternates: bool,
}

impl Limits {
    fn new(setting: &Setting, options: Options) -> Self {
        /// More snapshots than this would save little time.
        const MOST_SNAPSHOT_BYTES: u64 = 32 << 20;
        let half = options.memory.bytes() / 2;
        Self {
            for_grid: options.with_memory(MemoryLimit::new(half)),
            snapshot_bytes: MOST_SNAPSHOT_BYTES.min(half / 16),
            alternates: setting.rule.alternates(),
        }
    }

    /// Puts the soup of `job` on `grid`, and begins its history.
    fn start<G: Replay>(self, job: &Job, grid: &mut G, interval: u64) -> Result<History<G>> {
        grid.start(job.setting.soup(job.seed)?)?;
        Ok(History::new(grid.save()?, interval, self.snapshot_bytes, self.alternates))
    }
}

fn one_by_one<G: Replay>(dealer: &Dealer<'_, Job, Run>, mut grid: G, limits: Limits) -> Result<()> {
    while let Some((ticket, job)) = dealer.take() {
        let history = limits.start(&job, &mut grid, G::SAVE_INTERVAL)?;
        dealer.hand_in(ticket, finish(job, history, &mut grid, &dealer.control)?)?;
    }
    Ok(())
}

/// Steps several runs at once in `shared`. Each leaves for `grid` as soon as it has repeated or
/// needs a probe, and the next soup takes its lane.
fn together(
    dealer: &Dealer<'_, Job, Run>,
    mut shared: SharedGrids,
    mut grid: SmallGrid,
    limits: Limits,
) -> Result<()> {
    /// Runs on tiny grids are short, so the bisection of an interval counts for more.
    const INTERVAL: u64 = 32;
    let mut lanes: Vec<Option<(Ticket, Job, History<SmallGrid>)>> = Vec::new();
    lanes.resize_with(shared.lanes(), || None);
    loop {
        for lane in 0..lanes.len() {
            loop {
                let is_over = |(_, job, history): &mut (_, Job, History<_>)| {
                    !history.wants_more(job.setting.horizon())
                };
                if let Some((ticket, job, history)) = lanes[lane].take_if(is_over) {
                    dealer.hand_in(ticket, finish(job, history, &mut grid, &dealer.control)?)?;
                }
                let next = match lanes[lane] {
                    Some(_) => None,
                    None if lanes.iter().all(Option::is_none) => dealer.take(),
                    None => dealer.take_another(),
                };
                let Some((ticket, job)) = next else { break };
                let history = limits.start(&job, &mut grid, INTERVAL)?;
                shared.restore(lane, &grid.save()?);
                lanes[lane] = Some((ticket, job, history));
            }
        }
        if lanes.iter().all(Option::is_none) {
            return Ok(());
        }
        shared.step(INTERVAL, &dealer.control)?;
        for (lane, run) in lanes.iter_mut().enumerate() {
            if let Some((_, _, history)) = run {
                history.add(history.age() + INTERVAL, shared.save(lane));
            }
        }
    }
}

fn finish<G: Replay>(
    Job { setting, seed }: Job,
    mut history: History<G>,
    grid: &mut G,
    control: &Control,
) -> Result<Run> {
    let cycle = history.find_cycle(grid, setting.horizon(), control)?;
    let generation = setting.last_generation(cycle);
    history.go_to(cycle.map_or(generation, |cycle| cycle.first_like(generation)), grid, control)?;
    let summary = grid.cells().summary()?;
    Ok(Run {
        setting,
        seed,
        cycle,
        generation,
        population: summary.population,
        digest: summary.digest,
    })
}
