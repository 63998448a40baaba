//! The kinds of work that can be timed, each with the engines of this process that can do it.

mod games;
mod searching;
mod stepping;

use std::path::Path;
use std::time::Duration;

use super::{Answer, Origin, Params};
use crate::check::Shortfall;
use crate::graph::Scale;
use crate::{Area, Control, Count, Device, Result, Simd, Universe};
pub(super) use games::{Rail, Zombies};
pub use searching::Search;
pub(super) use searching::Searching;
pub(super) use stepping::Stepping;

pub type Clock<'a> = dyn Fn() -> Duration + Send + Sync + 'a;

/// One run of an engine: its answer, and the time that counts. It may keep memory between runs.
pub type Attempt<'a> =
    Box<dyn FnMut(&Control, &Clock<'_>) -> Result<(Answer, Duration), Shortfall> + Send + 'a>;

pub trait Task: Sync {
    /// Fails if no engine could do it.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn profiles(&self) -> Vec<Profile>;

    /// For the engine with this index in [`Self::profiles`].
    fn attempt(&self, engine: usize, simd: Simd) -> Attempt<'_>;

    /// Whether an attempt's later runs use what its first has set up or proved.
    fn keeps_state(&self) -> bool;

    fn params(&self) -> Params;

    /// For Life: the box of the start, and the generations.
    fn sweep(&self) -> Option<(Area, f64)> {
        None
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Game
    }
}

/// All that has to be known of a task whose runs happen in other processes.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub profiles: Vec<Profile>,
    pub keeps_state: bool,
    params: Params,
    sweep: Option<(Area, f64)>,
}

impl Description {
    pub fn of(task: &dyn Task) -> Self {
        let (profiles, keeps_state) = (task.profiles(), task.keeps_state());
        Self { profiles, keeps_state, params: task.params(), sweep: task.sweep() }
    }

    /// The count of cell updates depends on where the cells end.
    pub fn params(&self, answer: Option<&Answer>) -> Params {
        let updates = self.sweep.map(|(start, generations)| {
            let swept = answer.and_then(Answer::area).map_or(start, |end| start.hull(end));
            swept.volume() as f64 * generations
        });
        Params { updates: updates.filter(|updates| updates.is_finite()), ..self.params.clone() }
    }
}

/// The work, in the form in which other programs can be given it.
pub enum Subject<'a> {
    Pattern(&'a Universe, &'a Count),
    Graph(Box<GraphSubject<'a>>),
    Game,
}

pub struct GraphSubject<'a> {
    pub search: Search,
    pub grid: Option<&'a crate::graph::Grid>,
    pub sources: usize,
    pub scale: Scale,
    /// Writes the sources and the arcs into a folder, as arrays.
    pub export: Box<Export<'a>>,
}

pub type Export<'a> = dyn Fn(&Path) -> Result<()> + 'a;

/// An engine, as the loop sees it.
#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    pub origin: Origin,
    pub uses_threads: bool,
    pub uses_simd: bool,
    pub device: Option<Device>,
    /// The engines whose code it runs, and so cannot confirm.
    pub draws_on: Vec<String>,
    /// Whether each run proves its own answer, which then needs no second engine.
    pub proves_answer: bool,
}

impl Profile {
    /// Of an engine on one thread, whose answer needs confirming.
    pub fn plain(name: &str, origin: Origin) -> Self {
        Self {
            name: name.to_owned(),
            origin,
            uses_threads: false,
            uses_simd: false,
            device: None,
            draws_on: Vec::new(),
            proves_answer: false,
        }
    }
}

fn timed<T>(clock: &Clock<'_>, work: impl FnOnce() -> T) -> (T, Duration) {
    let start = clock();
    let result = work();
    (result, clock().saturating_sub(start))
}
