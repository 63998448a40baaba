//! Running a Life engine, which is either a stepper in this process or an external program.

use std::sync::Arc;

use num_bigint::BigUint;

use super::life_program::{Ending, frame_of};
use super::program::External;
use super::{Limits, Origin, Profile, Runner, Setup, Shortfall, Timed, catching_panics};
use crate::backends::class::Class;
use crate::{Control, Count, Engine, Format, Options, Pattern, Stepper, Universe};
use crate::{Result, WriteOptions};

/// A universe, and the calls of `advance` that take it to the generation to be compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// Where the run starts.
    pub start: Universe,
    /// The generations of each call. An external engine takes them all in one run.
    pub calls: Vec<Count>,
}

impl Case {
    /// The generations of all the calls together.
    pub fn generations(&self) -> Count {
        Count(self.calls.iter().map(|call| &call.0).sum())
    }

    /// The generation at which the run ends.
    pub fn end(&self) -> Count {
        &self.start.generation + &self.generations()
    }

    /// The start as the text of a file: RLE, or xyz in 3D.
    pub fn to_text(&self) -> crate::Result<String> {
        let format = Format::usual_for(&self.start.rule);
        let mut file = Vec::new();
        crate::write(&self.start, format, &WriteOptions::default(), &mut file)?;
        Ok(String::from_utf8_lossy(&file).into_owned())
    }

    pub(crate) fn in_calls(&self, calls: impl IntoIterator<Item = Count>) -> Self {
        Self { start: self.start.clone(), calls: calls.into_iter().collect() }
    }

    pub(crate) fn with_cells(&self, cells: Pattern) -> Self {
        let start = Universe::new(cells, self.start.rule.clone());
        Self { start, ..self.clone() }.starting_at(self.start.generation.clone())
    }

    pub(crate) fn starting_at(&self, generation: Count) -> Self {
        Self { start: self.start.clone().at_generation(generation), ..self.clone() }
    }

    /// The same calls, cut off after `generations` in all.
    pub(crate) fn cut_at(&self, generations: &BigUint) -> Self {
        let mut left = generations.clone();
        let take = |call: &Count| {
            let taken = (&call.0).min(&left).clone();
            left -= &taken;
            Count(taken)
        };
        let calls = Vec::from_iter(self.calls.iter().map(take).filter(|call| *call != 0));
        self.in_calls(if calls.is_empty() { vec![Count::ZERO] } else { calls })
    }
}

/// An engine that steps a pattern.
#[derive(Clone)]
pub enum LifeEngine {
    Stepper(Engine),
    Program(External),
}

impl LifeEngine {
    pub fn profile(&self) -> Profile {
        match self {
            Self::Stepper(engine) => {
                let origin =
                    if engine.backend.is_some() { Origin::Lifebench } else { Origin::User };
                Profile::new(engine.name(), origin, engine.capabilities)
            }
            Self::Program(program) => program.profile(),
        }
    }

    /// The work that the engine declares, if it does.
    pub fn class(&self) -> Option<&Class> {
        match self {
            Self::Stepper(engine) => engine.class.as_ref(),
            Self::Program(program) => Some(&program.class),
        }
    }

    /// The engine can be asked only for multiples of this number of generations.
    pub fn gens_multiple(&self) -> u64 {
        self.class().map_or(1, |class| class.gens_multiple)
    }

    /// Prepares to run `case`. A stepper works in the rayon pool that the runner is called in.
    ///
    /// It fails if the engine cannot be given the case: it is outside the engine's class, or a
    /// program's input file cannot be written. That is not the engine's fault.
    pub fn runner<'a>(&self, case: &Case, setup: Setup) -> Result<Runner<'a, Ending>> {
        match self {
            Self::Program(program) => program.life_runner(&case.start, &case.generations(), setup),
            Self::Stepper(engine) => {
                if let Some(class) = &engine.class {
                    class.accepts(
                        &case.start.rule,
                        || frame_of(&case.start),
                        &case.generations(),
                    )?;
                }
                let (engine, case) = (engine.clone(), case.clone());
                let run = move |limits: &Limits<'_>| step(&engine, &case, &setup.options, limits);
                Ok(Box::new(move |limits| catching_panics(|| run(limits))))
            }
        }
    }
}

/// Builds a stepper and runs `case` on it. Building counts against the time limit, but only the
/// stepping is timed.
fn step(
    engine: &Engine,
    case: &Case,
    options: &Options,
    limits: &Limits<'_>,
) -> Result<Timed<Ending>, Shortfall> {
    let control = limits.start();
    let mut stepper = engine.build(&case.start, options)?;
    let advance = |call| advance_fully(&mut *stepper, call, &control);
    let stepped = limits.time(|| case.calls.iter().try_for_each(advance))?;
    stepped.and_then(|()| Ok(Ending { cells: Arc::<dyn Stepper>::from(stepper), is_placed: true }))
}

/// A GPU compiles each shader when it is first needed, which must not be timed. So this first steps
/// an empty grid with every shader: one generation at each parity, and then 64 generations at once.
pub fn compile_shaders(
    engine: &Engine,
    start: &Universe,
    options: &Options,
    control: &Control,
) -> Result<(), Shortfall> {
    let empty = Universe { cells: Arc::new(Pattern::new()), ..start.clone() };
    let mut stepper = engine.build(&empty, options)?;
    for generations in [1, 1, 64] {
        advance_fully(&mut *stepper, &generations.into(), control)?;
    }
    stepper.population()?;
    Ok(())
}

/// Steps exactly `generations` times, or says why the stepper did not.
pub fn advance_fully(
    stepper: &mut dyn Stepper,
    generations: &Count,
    control: &Control,
) -> Result<(), Shortfall> {
    match stepper.advance(generations, control)? {
        done if done == *generations => Ok(()),
        done if done < *generations && control.should_stop() => Err(Shortfall::Timeout(Some(done))),
        done => Err(Shortfall::failed(format!(
            "it took {done} generations when asked for {generations}"
        ))),
    }
}
