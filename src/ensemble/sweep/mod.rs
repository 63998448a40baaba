//! A sweep: one soup for each combination of a rule, a density and a seed.

mod check;
mod collect;
mod cycle;
mod densities;
mod file;
mod mean;
#[cfg(feature = "report")]
mod plot;
mod report;
mod run;
mod worker;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::dealer::{Sink, deal};
use super::work_file::Lock;
use super::{Ranges, Shard};
use crate::backends::replay::stopped;
use crate::life::SoupDescription;
use crate::{Control, Error, Hint, MemoryLimit, Options, Result, Rule};
pub use check::Checked;
use collect::{Collector, Output, Plan, Recorder};
pub use densities::parse_densities;
pub use mean::Mean;
use report::Sums;
pub use report::{Point, SweepReport};
pub use run::Run;
use run::Setting;
use worker::Job;

const MOST_RUNS: u128 = 1_000_000_000;

/// An experiment that runs a random soup for each combination of a rule, a density and a seed.
///
/// Each run goes on until its cells repeat, which gives its exact lifespan and period. A sample of
/// the runs is then repeated on the plainest backend: see [`SweepReport::checked`].
#[derive(Clone, Debug)]
pub struct Sweep {
    rules: Vec<Rule>,
    densities: Vec<f64>,
    seeds: Ranges,
    size: Option<String>,
    generations: Option<u64>,
    shard: Shard,
    options: Options,
}

impl Sweep {
    /// A sweep whose soups fill the grid of `rule`.
    pub fn new(
        rule: Rule,
        densities: impl IntoIterator<Item = f64>,
        seeds: impl Into<Ranges>,
    ) -> Self {
        Self {
            rules: vec![rule],
            densities: densities.into_iter().collect(),
            seeds: seeds.into(),
            size: None,
            generations: None,
            shard: Shard::default(),
            options: Options::default(),
        }
    }

    /// Adds another rule, or the same rule on another grid.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Sets the size of the soups, such as `"16x16"`. By default they fill the grid, and have 64
    /// cells along an infinite axis, or 16 in 3D.
    #[must_use]
    pub fn with_size(self, size: &str) -> Self {
        Self { size: Some(size.to_owned()), ..self }
    }

    /// Ends every run at this generation, whether or not it has settled. An infinite grid needs it.
    #[must_use]
    pub fn with_generations(self, generations: u64) -> Self {
        Self { generations: Some(generations), ..self }
    }

    /// Makes only a part of the runs. [`Self::merge`] adds up the parts.
    #[must_use]
    pub fn with_shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Sets the instruction set, and the memory limit for all threads together.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The number of runs, which is what the [progress](Control::progress) counts up to. It fails
    /// if the sweep would be refused.
    pub fn count(&self) -> Result<u64> {
        Ok(self.plan()?.iter().map(|(_, seeds)| seeds.len() as u64).sum())
    }

    /// Makes the runs, and returns their means. If `control` stops it, the report is of the runs
    /// that were finished.
    pub fn run(&self, control: &Control) -> Result<SweepReport> {
        self.run_visiting(control, &mut |_| Ok(()))
    }

    /// Like [`Self::run`], and passes each run to `visit`, in the order of rules, densities and
    /// seeds.
    pub fn run_visiting(
        &self,
        control: &Control,
        visit: &mut (dyn FnMut(&Run) -> Result<()> + Send),
    ) -> Result<SweepReport> {
        let plan = self.plan()?;
        self.finish(&plan, Collector::new(&plan, control), Output::Visitor(visit))
    }

    /// Like [`Self::run`], and appends each run to the CSV file at `path`. The runs that the file
    /// has already are not made again. It is refused if it has any that are not part of this sweep.
    pub fn run_in_file(&self, path: &Path, control: &Control) -> Result<SweepReport> {
        let plan = self.plan()?;
        let (_lock, mut collector) = (Lock::new(path)?, Collector::new(&plan, control));
        let file = file::resume(path, |run| collector.resume(run, &plan))?;
        self.finish(&plan, collector, Output::File(file, path))
    }

    /// Adds up the runs in some CSV files, such as those of several shards. A run that is in
    /// several files counts once, and is passed to `visit` once.
    pub fn merge(
        paths: &[impl AsRef<Path>],
        visit: &mut dyn FnMut(&Run) -> Result<()>,
    ) -> Result<SweepReport> {
        file::merge(paths, visit)
    }

    /// Each setting, with the seeds that this shard runs for it.
    fn plan(&self) -> Result<Vec<(Arc<Setting>, Ranges)>> {
        self.options.simd.require()?;
        let mut densities = self.densities.clone();
        densities.sort_by(f64::total_cmp);
        densities.dedup();
        let runs = self.seeds.len() * (self.rules.len() * densities.len()) as u128;
        if !(1..=MOST_RUNS).contains(&runs) {
            return Err(Error::invalid(format!(
                "a sweep has from 1 to 10^9 runs, and this has {runs}"
            )));
        }
        if self.generations > Some(1 << 62) {
            return Err(Error::invalid("a run of a sweep takes at most 2^62 generations"));
        }
        let mut plan = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            if self.rules[..index].contains(rule) {
                continue;
            }
            let sides = self.sides(rule)?;
            for &density in &densities {
                let setting = Setting::new(rule, &sides, density, self.generations)?;
                self.options.memory.check(bytes_for(&setting), "one run")?;
                plan.push((setting.into(), self.shard.share(&self.seeds, plan.len())));
            }
        }
        Ok(plan)
    }

    fn sides(&self, rule: &Rule) -> Result<Vec<i64>> {
        if !rule.topology().is_finite() && self.generations.is_none() {
            let cause = format!("the grid of {rule} is infinite, so a run may never repeat");
            return Err(Error::invalid(cause).with_hint(Hint::FiniteGridOrGenerations));
        }
        let usual = if rule.dimensions() == 3 { 16 } else { 64 };
        let whole_grid = rule.grid_size().map(|side| side.map_or(usual, |side| side as i64));
        match &self.size {
            Some(size) => SoupDescription::parse_size(size),
            None => Ok(whole_grid[..rule.dimensions()].to_vec()),
        }
    }

    /// Makes the runs that `collector` lacks, and checks a sample of all.
    fn finish(
        &self,
        plan: &Plan,
        collector: Collector<'_>,
        output: Output<'_>,
    ) -> Result<SweepReport> {
        let (began, control, resumed) = (Instant::now(), collector.control, collector.runs);
        let lacking = |((setting, seeds), sums): (&(Arc<Setting>, Ranges), &Sums)| {
            (Arc::clone(setting), seeds.without(&sums.seeds))
        };
        let left = Vec::from_iter(plan.iter().zip(&collector.sums).map(lacking));
        let mut recorder = Recorder { collector, output, cell_updates: 0.0 };
        for of_one_rule in left.chunk_by(|a, b| a.0.rule == b.0.rule) {
            self.make_runs(of_one_rule, &mut recorder, control)?;
        }
        let (time, Collector { sums, sample, runs, .. }) = (began.elapsed(), recorder.collector);
        let shorten = |run: &Run, generations| {
            let setting =
                Setting { generations: Some(generations), ..Setting::clone(&run.setting) };
            let mut made = Vec::new();
            self.make_runs(&[(setting.into(), (run.seed..=run.seed).into())], &mut made, control)?;
            made.pop().ok_or_else(stopped)
        };
        let checked = match sample.check(shorten, self.options, &control.without_progress()) {
            Err(_) if control.should_stop() => Checked::default(),
            checked => checked?,
        };
        Ok(SweepReport {
            points: sums.iter().filter_map(Sums::point).collect(),
            generations: self.generations,
            is_complete: u128::from(runs) == plan.iter().map(|(_, seeds)| seeds.len()).sum(),
            resumed,
            time,
            cell_updates: recorder.cell_updates,
            checked,
        })
    }

    /// Makes the runs of `plan`, which all have the same rule.
    fn make_runs(&self, plan: &Plan, sink: &mut dyn Sink<Run>, control: &Control) -> Result<()> {
        let (first, memory) = (&plan[0].0, self.options.memory.bytes());
        let runs: u128 = plan.iter().map(|(_, seeds)| seeds.len()).sum();
        let most = (u128::from(memory) / bytes_for(first)).min(runs);
        let threads = most.clamp(1, rayon::current_num_threads() as u128) as usize;
        let options = self.options.with_memory(MemoryLimit::new(memory / threads as u64));
        let jobs = plan.iter().flat_map(|(setting, seeds)| {
            seeds.ranges().flatten().map(|seed| Job { setting: Arc::clone(setting), seed })
        });
        deal(jobs, sink, threads, control, |dealer| worker::work(dealer, first, options))
    }
}

/// The least memory for one thread: its grid, and the snapshots that the search cannot do without.
fn bytes_for(setting: &Setting) -> u128 {
    const BYTES_PER_CELL: u128 = 4;
    (1 << 20) + setting.area.volume().saturating_mul(BYTES_PER_CELL).min(u128::MAX / 2)
}
