//! Benchmarks of Life backends.

use super::{Attempt, Profile, Subject, Task, timed};
use crate::backends::validate;
use crate::bench::{Answer, Benchmark, Origin, Params};
use crate::check::advance_fully;
use crate::{Area, Backend, Count, Engine, Error, MemoryLimit, Options, Result, Simd, Universe};

/// The work of a [`Benchmark`] that steps a universe.
pub struct Stepping {
    pub(in crate::bench) universe: Universe,
    pub(in crate::bench) generations: Count,
    pub(in crate::bench) engines: Vec<Engine>,
    pub(in crate::bench) memory: MemoryLimit,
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
    fn validate(&self) -> Result<()> {
        if self.generations == 0 {
            return Err(Error::invalid("a benchmark needs at least one generation"));
        }
        validate(&self.universe, &Options::default())
    }

    fn profiles(&self) -> Vec<Profile> {
        let profile = |engine: &Engine| {
            let is_ours = Backend::all().any(|backend| backend.name() == engine.name());
            let drawn_on = self.engines.iter().filter(|other| engine.draws_on(other));
            Profile {
                uses_threads: engine.uses_threads(),
                uses_simd: engine.uses_simd(),
                device: engine.device(),
                draws_on: drawn_on.map(|other| other.name().to_owned()).collect(),
                ..Profile::plain(engine.name(), if is_ours { Origin::Ours } else { Origin::User })
            }
        };
        self.engines.iter().map(profile).collect()
    }

    fn attempt(&self, engine: usize, simd: Simd) -> Attempt<'_> {
        let options = Options::default().with_memory(self.memory).with_simd(simd);
        Box::new(move |control, clock| {
            let mut stepper = self.engines[engine].build(&self.universe, &options)?;
            let (done, time) =
                timed(clock, || advance_fully(&mut *stepper, &self.generations, control));
            done?;
            Ok((Answer::of_cells(&stepper.summary()?, self.universe.rule.dimensions(), true), time))
        })
    }

    fn keeps_state(&self) -> bool {
        false
    }

    fn params(&self, answer: Option<&Answer>) -> Params {
        let Self { universe: start, generations, .. } = self;
        // A tree beyond 64-bit coordinates has no outline, and so no size or rate.
        let (outline, topology) =
            (start.cells.outline().unwrap_or_default(), start.rule.topology());
        let first = if topology.is_finite() { Some(topology.area()) } else { outline.hull };
        let swept = first.into_iter().chain(answer.and_then(Answer::area)).reduce(Area::hull);
        let size = first.map_or([0; 3], Area::size).map(|side| side.try_into().unwrap_or(u64::MAX));
        let updates = swept.map(|swept| swept.volume() as f64 * generations.to_f64());
        Params {
            size: Some(size[..start.rule.dimensions()].to_vec()),
            density: Some(outline.population as f64 / first.map_or(1, Area::volume) as f64),
            rule: Some(start.rule.to_string()),
            generations: Some(generations.to_string()),
            updates: updates.filter(|updates| updates.is_finite()),
            ..Params::default()
        }
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Pattern(&self.universe, &self.generations)
    }
}
