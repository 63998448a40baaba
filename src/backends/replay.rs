//! Steppers that can go back to a state that they have saved. A sweep needs that to find the exact
//! generation at which a cycle begins.

use std::sync::Arc;

use super::{Backend, Options};
use crate::{Area, Cells, Control, Error, Pattern, Result, Rule, Soup, Stepper, Universe};

/// A copy of a universe's cells.
#[derive(Clone, PartialEq)]
pub struct Snapshot<T> {
    /// Equal cells have equal keys. It is the first field, so it is compared first.
    pub key: u64,
    pub cells: T,
}

/// One universe under a fixed rule.
pub trait Replay {
    type Saved: Clone + PartialEq;
    /// A number of generations that takes several times as long as [`Self::save`]. It is even.
    const SAVE_INTERVAL: u64;

    /// Replaces the cells with `soup`, at generation 0.
    fn start(&mut self, soup: Soup) -> Result<()>;

    /// Takes all of `generations`, or fails with [`stopped`].
    fn step(&mut self, generations: u64, control: &Control) -> Result<()>;

    fn save(&self) -> Result<Snapshot<Self::Saved>>;

    /// The key that [`Self::save`] would give.
    fn key(&self) -> Result<u64> {
        Ok(self.save()?.key)
    }

    /// Goes to a `snapshot` that was saved at `generation`.
    fn restore(&mut self, snapshot: &Snapshot<Self::Saved>, generation: u64) -> Result<()>;

    fn cells(&self) -> &dyn Cells;

    /// The memory that a snapshot takes.
    fn bytes_of(snapshot: &Snapshot<Self::Saved>) -> u64;
}

/// The error of work that its [`Control`] has stopped.
pub fn stopped() -> Error {
    Error::limit("the work was stopped")
}

/// Any universe, on the default backend. Going back builds the backend again.
pub struct AnyGrid {
    stepper: Box<dyn Stepper>,
    rule: Rule,
    options: Options,
}

impl AnyGrid {
    pub fn new(rule: &Rule, options: Options) -> Result<Self> {
        let stepper = Self::empty()?;
        Ok(Self { stepper, rule: rule.clone(), options })
    }

    fn empty() -> Result<Box<dyn Stepper>> {
        Backend::default().build(&Universe::new(Pattern::new(), Rule::life()), &Options::default())
    }

    fn build(&mut self, cells: Arc<dyn Cells>, generation: u64) -> Result<()> {
        // The old cells are freed first.
        self.stepper = Self::empty()?;
        let universe = Universe { cells, rule: self.rule.clone(), generation: generation.into() };
        self.stepper = Backend::default().build(&universe, &self.options)?;
        Ok(())
    }
}

impl Replay for AnyGrid {
    type Saved = Arc<Pattern>;
    const SAVE_INTERVAL: u64 = 256;

    fn start(&mut self, soup: Soup) -> Result<()> {
        self.build(Arc::new(soup), 0)
    }

    fn step(&mut self, generations: u64, control: &Control) -> Result<()> {
        let taken = self.stepper.advance(&generations.into(), control)?;
        if taken == generations { Ok(()) } else { Err(stopped()) }
    }

    fn save(&self) -> Result<Snapshot<Self::Saved>> {
        let cells = self.stepper.snapshot(Area::EVERYWHERE, self.options.memory)?;
        Ok(Snapshot { key: cells.len(), cells: cells.into() })
    }

    fn key(&self) -> Result<u64> {
        Ok(self.stepper.population()?.low_bits())
    }

    fn restore(&mut self, snapshot: &Snapshot<Self::Saved>, generation: u64) -> Result<()> {
        self.build(snapshot.cells.clone(), generation)
    }

    fn cells(&self) -> &dyn Cells {
        &*self.stepper
    }

    fn bytes_of(snapshot: &Snapshot<Self::Saved>) -> u64 {
        snapshot.cells.bytes_held()
    }
}
