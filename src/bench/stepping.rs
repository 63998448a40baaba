//! Benchmarks of Life backends.

use std::time::Duration;

use super::work::{Clock, Profile, Task};
use super::{Answer, Benchmark, Params, SteppingParams};
use crate::backends::validate;
use crate::check::{Shortfall, advance_fully};
use crate::{
    Area, Bounds, Control, Count, Engine, Error, MemoryLimit, Options, Result, Simd, Universe,
};

/// The work of a [`Benchmark`] that steps a universe.
pub struct Stepping {
    universe: Universe,
    generations: Count,
    engines: Vec<Engine>,
    memory: MemoryLimit,
}

impl Benchmark<'_, Stepping> {
    /// A race of every backend over `generations`. `name` is the workload's name in the results.
    pub fn new(name: impl Into<String>, universe: Universe, generations: Count) -> Self {
        let (engines, memory) = (Engine::all(), MemoryLimit::default());
        Self::of(name.into(), Stepping { universe, generations, engines, memory })
    }

    /// Races these engines instead.
    pub fn engines(mut self, engines: impl IntoIterator<Item = impl Into<Engine>>) -> Self {
        self.work.engines = Engine::distinct(engines);
        self
    }

    /// The memory limit of each engine.
    pub fn memory(mut self, memory: MemoryLimit) -> Self {
        self.work.memory = memory;
        self
    }
}

impl Task for Stepping {
    type Kept = ();
    const PROVES_ANSWERS: bool = false;

    fn validate(&self, simd: Simd) -> Result<()> {
        if self.generations == 0 {
            return Err(Error::invalid("a benchmark needs at least one generation"));
        }
        validate(&self.universe, &Options::default().with_simd(simd))
    }

    fn profiles(&self) -> Vec<Profile> {
        let profile = |engine: &Engine| Profile {
            name: engine.name().to_owned(),
            uses_threads: engine.uses_threads(),
            uses_simd: engine.uses_simd(),
        };
        self.engines.iter().map(profile).collect()
    }

    fn draws_on(&self, engine: usize, other: usize) -> bool {
        self.engines[engine].draws_on(&self.engines[other])
    }

    fn run(
        &self,
        engine: usize,
        simd: Simd,
        (): &mut (),
        control: &Control,
        clock: &Clock<'_>,
    ) -> Result<(Answer, Duration), Shortfall> {
        let options = Options::default().with_memory(self.memory).with_simd(simd);
        let mut stepper = self.engines[engine].build(&self.universe, &options)?;
        let start = clock();
        advance_fully(&mut *stepper, &self.generations, control)?;
        let time = clock().saturating_sub(start);
        Ok((Answer::Stepping(Box::new(stepper.summary()?)), time))
    }

    fn params(&self, answer: Option<&Answer>) -> Result<Params> {
        let Self { universe: start, generations, .. } = self;
        // A tree beyond 64-bit coordinates has no outline, and so no size or rate.
        let (outline, topology) =
            (start.cells.outline().unwrap_or_default(), start.rule.topology());
        let first = if topology.is_finite() { Some(topology.area()) } else { outline.hull };
        let last = match answer {
            Some(Answer::Stepping(end)) => end.bounds.as_ref().and_then(Bounds::to_area),
            _ => None,
        };
        let swept = first.into_iter().chain(last).reduce(Area::hull);
        let size = first.map_or([0; 3], Area::size).map(|side| side.try_into().unwrap_or(u64::MAX));
        Ok(Params::Stepping(Box::new(SteppingParams {
            size: size[..start.rule.dimensions()].to_vec(),
            density: outline.population as f64 / first.map_or(1, Area::volume) as f64,
            rule: start.rule.clone(),
            generations: generations.clone(),
            updates: swept.map_or(0, Area::volume) as f64 * generations.to_f64(),
        })))
    }
}
