//! Benchmarks of Life backends.

use std::sync::Arc;

use super::{Attempt, Profile, Subject, Task, timed};
use crate::backends::validate;
use crate::bench::{Answer, Origin, Params};
use crate::check::{Shortfall, advance_fully};
use crate::{
    Area, Backend, Control, Count, Engine, Error, MemoryLimit, Options, Pattern, Result, Simd,
    Universe,
};

pub struct Stepping {
    pub universe: Universe,
    pub generations: Count,
    pub engines: Vec<Engine>,
    pub memory: MemoryLimit,
}

impl Stepping {
    pub fn profiles_of(engines: &[Engine]) -> Vec<Profile> {
        let profile = |engine: &Engine| {
            let is_ours = Backend::all().any(|backend| backend.name() == engine.name());
            let drawn_on = engines.iter().filter(|other| engine.draws_on(other));
            Profile {
                uses_threads: engine.uses_threads(),
                uses_simd: engine.uses_simd(),
                device: engine.device(),
                draws_on: drawn_on.map(|other| other.name().to_owned()).collect(),
                ..Profile::plain(
                    engine.name(),
                    if is_ours { Origin::Lifebench } else { Origin::User },
                )
            }
        };
        engines.iter().map(profile).collect()
    }

    /// A device's shaders are compiled when they are first needed, which must not be timed. So an
    /// empty grid is first taken through every kind of step: even, odd and long.
    fn warm_up(
        &self,
        engine: &Engine,
        options: &Options,
        control: &Control,
    ) -> Result<(), Shortfall> {
        let empty = Universe { cells: Arc::new(Pattern::new()), ..self.universe.clone() };
        let mut stepper = engine.build(&empty, options)?;
        for generations in [1, 1, 64] {
            advance_fully(&mut *stepper, &generations.into(), control)?;
        }
        stepper.population()?;
        Ok(())
    }

    /// The grid or, if that is infinite, the box of the cells. A tree beyond 64-bit coordinates has
    /// none, and so no size or rate.
    fn frame(&self) -> Option<Area> {
        let grid = self.universe.rule.topology();
        if grid.is_finite() { Some(grid.area()) } else { self.universe.cells.outline().ok()?.hull }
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
        Self::profiles_of(&self.engines)
    }

    fn attempt(&self, engine: usize, simd: Simd) -> Attempt<'_> {
        let options = Options::default().with_memory(self.memory).with_simd(simd);
        Box::new(move |control, clock| {
            let engine = &self.engines[engine];
            if engine.device().is_some() {
                self.warm_up(engine, &options, control)?;
            }
            let mut stepper = engine.build(&self.universe, &options)?;
            let (done, time) =
                timed(clock, || advance_fully(&mut *stepper, &self.generations, control));
            done?;
            Ok((Answer::of_cells(&stepper.summary()?, self.universe.rule.dimensions(), true), time))
        })
    }

    fn keeps_state(&self) -> bool {
        false
    }

    fn params(&self) -> Params {
        let (Self { universe: start, generations, .. }, frame) = (self, self.frame());
        let size = frame.map_or([0; 3], Area::size).map(|side| side.try_into().unwrap_or(u64::MAX));
        let population = start.cells.outline().unwrap_or_default().population;
        Params {
            size: Some(size[..start.rule.dimensions()].to_vec()),
            density: Some(population as f64 / frame.map_or(1, Area::volume) as f64),
            rule: Some(start.rule.to_string()),
            generations: Some(generations.to_string()),
            ..Params::default()
        }
    }

    fn sweep(&self) -> Option<(Area, f64)> {
        Some((self.frame()?, self.generations.to_f64()))
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Pattern(&self.universe, &self.generations)
    }
}
