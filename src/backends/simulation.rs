//! A stepper together with its rule and its generation.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Backend, Engine, Options};
use crate::life::WrapsCells;
use crate::{Cells, Control, Count, Error, Result, Rule, Stepper, Universe};

/// A running pattern: a [`Stepper`] that also knows its rule and its generation.
///
/// ```
/// let mut glider = lifebench::Simulation::load("glider")?;
/// glider.step(400)?;
/// assert_eq!(glider.population()?, 5);
/// # Ok::<(), lifebench::Error>(())
/// ```
///
/// It is a [`Stepper`] and [`Cells`] itself, so it has all of their methods too.
pub struct Simulation {
    stepper: Box<dyn Stepper>,
    engine: Engine,
    rule: Rule,
    generation: Count,
    stepping_time: Duration,
}

impl Simulation {
    /// Starts from a copy of `universe`, on the default backend.
    pub fn new(universe: &Universe) -> Result<Self> {
        Self::with_engine(universe, Backend::default(), &Options::default())
    }

    /// Starts from a copy of `universe`, on a [`Backend`] or on an [`Engine`] of your own.
    pub fn with_engine(
        universe: &Universe,
        engine: impl Into<Engine>,
        options: &Options,
    ) -> Result<Self> {
        let engine = engine.into();
        let stepper = engine.build(universe, options)?;
        Ok(Self {
            stepper,
            engine,
            rule: universe.rule.clone(),
            generation: universe.generation.clone(),
            stepping_time: Duration::ZERO,
        })
    }

    /// Steps `generations` times. To step further than a `u64` counts, or to be able to stop on
    /// the way, use [`Stepper::advance`].
    pub fn step(&mut self, generations: u64) -> Result<()> {
        Stepper::step(self, generations)
    }

    /// The number of live cells.
    pub fn population(&self) -> Result<Count> {
        self.stepper.population()
    }

    /// The rule, with its lattice and edges.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &Count {
        &self.generation
    }

    /// The time that it has spent stepping so far.
    pub fn stepping_time(&self) -> Duration {
        self.stepping_time
    }

    /// Replaces the stepping time with one that includes work between the calls.
    pub(crate) fn set_stepping_time(&mut self, time: Duration) {
        self.stepping_time = time;
    }

    /// The names of the backends that have stepped it, in order. `auto` can use several.
    pub fn backend_names(&self) -> Vec<&str> {
        match self.stepper.backends_used() {
            [] => vec![self.engine.name()],
            used => used.to_vec(),
        }
    }

    /// Ends the simulation, so that its cells can be saved or started again. Nothing is copied.
    pub fn into_universe(self) -> Universe {
        let cells = Arc::<dyn Stepper>::from(self.stepper);
        Universe { cells, rule: self.rule, generation: self.generation }
    }

    /// Adds `generations` to the generation without stepping. That is right only if no cell is
    /// alive.
    pub(crate) fn skip(&mut self, generations: &Count) {
        self.generation += generations;
    }
}

impl WrapsCells for Simulation {
    fn inner(&self) -> &dyn Cells {
        &*self.stepper
    }
}

impl Stepper for Simulation {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let began = Instant::now();
        let outcome = self.stepper.advance(generations, control);
        self.stepping_time += began.elapsed();
        if let Some(taken) = outcome.as_ref().map_or_else(Error::generations_taken, Some) {
            self.generation += taken;
        }
        outcome
    }

    fn advance_counting(
        &mut self,
        generations: u64,
        populations: &mut Vec<u64>,
        control: &Control,
    ) -> Result<u64> {
        let (began, before) = (Instant::now(), populations.len());
        let outcome = self.stepper.advance_counting(generations, populations, control);
        self.stepping_time += began.elapsed();
        self.generation += &((populations.len() - before) as u64).into();
        outcome
    }

    fn plan_ahead(&mut self, generations: &Count) {
        self.stepper.plan_ahead(generations);
    }

    fn backends_used(&self) -> &[&'static str] {
        self.stepper.backends_used()
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Simulation({} at generation {})", self.rule, self.generation)
    }
}
