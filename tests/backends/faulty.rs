//! Steppers of a user's own, with faults planted in them.

use std::sync::Arc;

use lifebench::{
    Area, Cells, Control, Count, Engine, Error, ErrorKind, Pattern, Result, Stepper, Visit,
};

use crate::reference::Reference;
use crate::support::cells_of;

/// What a fault can depend on.
pub struct Moment {
    /// The generation that has just been reached.
    pub generation: u64,
    /// How many steps this stepper has taken, and how many of them in this call.
    pub age: u64,
    pub into_call: u64,
}

type Fault = dyn Fn(&mut Pattern, Moment) + Send + Sync;

struct Tampered {
    cells: Pattern,
    born: u64,
    age: u64,
    fault: Arc<Fault>,
}

/// Runs Life on the reference, and hands the cells to `fault` after each generation.
pub fn tampered(
    name: &str,
    fault: impl Fn(&mut Pattern, Moment) + Send + Sync + 'static,
) -> Engine {
    let fault: Arc<Fault> = Arc::new(fault);
    Engine::new(name, move |universe, _| {
        let (cells, born) = (cells_of(&*universe.cells), universe.generation.to_u64().unwrap());
        Ok(Box::new(Tampered { cells, born, age: 0, fault: fault.clone() }))
    })
}

pub fn sound(name: &str) -> Engine {
    tampered(name, |_, _| ())
}

/// Adds a block, far from anything else, at one generation.
pub fn wrong_at(generation: u64) -> Engine {
    tampered("wrong", move |cells, now| {
        if now.generation == generation {
            add_block(cells);
        }
    })
}

pub fn add_block(cells: &mut Pattern) {
    cells.extend(Area::new((-500, 500), (-499, 501)).cells());
}

pub fn refusing(name: &str, kind: ErrorKind) -> Engine {
    Engine::new(name, move |_, _| Err(Error::new(kind, "not today")))
}

impl Cells for Tampered {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.cells.blocks(area, visit)
    }
}

impl Stepper for Tampered {
    fn advance(&mut self, generations: &Count, _: &Control) -> Result<Count> {
        for into_call in 1..=generations.to_u64().unwrap() {
            let mut reference = Reference::new("B3/S23", &self.cells, 0);
            reference.step(1);
            (self.cells, self.age) = (reference.pattern(), self.age + 1);
            let now = Moment { generation: self.born + self.age, age: self.age, into_call };
            (self.fault)(&mut self.cells, now);
        }
        Ok(generations.clone())
    }
}

/// An engine whose `advance` always reports 7 generations. If it `waits`, it returns only when it
/// is told to stop.
pub fn stalling(name: &str, waits: bool) -> Engine {
    Engine::new(name, move |_, _| Ok(Box::new(Stalling { waits })))
}

struct Stalling {
    waits: bool,
}

impl Cells for Stalling {
    fn blocks(&self, _: Area, _: &mut Visit<'_>) -> Result<()> {
        Ok(())
    }
}

impl Stepper for Stalling {
    fn advance(&mut self, _: &Count, control: &Control) -> Result<Count> {
        while self.waits && !control.should_stop() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(7.into())
    }
}
