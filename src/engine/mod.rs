//! Running engines, for both [`check`](crate::check) and [`bench`](crate::bench).
//!
//! An *engine* is anything that can step a pattern or search a graph: one of our backends or
//! kernels, a user's stepper, or another program. This module has three jobs.
//!
//! - A [`Profile`] says what an engine can do and whose code it shares.
//! - A [`Runner`] runs one engine on one piece of work. It is the same type whether the engine
//!   runs in this process ([`life`], [`search`]), in a copy of this program ([`worker`]), or as
//!   someone else's program ([`program`]), which its user describes in a [`declaration`].
//! - A [`Vote`] decides between engines that give different answers.

mod answer;
pub mod declaration;
pub mod graph_problem;
pub mod graph_program;
pub mod life;
pub mod life_program;
mod outcome;
mod pbm;
pub mod process;
pub mod program;
pub mod search;
mod vote;
pub mod worker;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::common::capabilities::Capabilities;
use crate::{Control, Options, Result};
pub use answer::Answer;
pub use outcome::{EngineVerdict, Shortfall, Status, Timed, Timing, Verdict, catching_panics};
pub use vote::{AnswerGroup, Vote, independent};

/// How long one run may take in a check or a benchmark, unless another limit is set.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

/// Where an engine comes from: built in, a peer such as Golly, or the user's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A backend or kernel of this crate.
    #[default]
    Lifebench,
    /// Another project's program that the benchmarks know how to run, such as Golly or scipy.
    Peer,
    /// A stepper, a kernel or a program that the user has supplied.
    User,
}

/// All that a check or a benchmark knows about an engine, apart from how to run it.
#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    pub origin: Origin,
    pub capabilities: Capabilities,
    /// The name of a group of engines that may have most of their code in common, such as all the
    /// user's programs. The engines of one family have one vote between them.
    pub family: Option<&'static str>,
    /// Whether each run proves its own answer, which then needs no second engine.
    pub proves_answer: bool,
}

impl Profile {
    /// The profile of an engine that belongs to no family, and whose answer needs a second engine
    /// to confirm it.
    pub fn new(name: &str, origin: Origin, capabilities: Capabilities) -> Self {
        Self { name: name.to_owned(), origin, capabilities, family: None, proves_answer: false }
    }
}

/// What an engine is given to work with. It stays the same for all the runs of one [`Runner`].
#[derive(Clone, Copy)]
pub struct Setup {
    pub threads: usize,
    pub options: Options,
}

impl Setup {
    /// A setup with `options`, and with as many threads as the current rayon pool has.
    pub fn in_current_pool(options: Options) -> Self {
        Self { threads: rayon::current_num_threads(), options }
    }
}

/// Runs one engine on one piece of work, once for each call, and gives an answer of type `T`.
///
/// It may keep things between runs, such as a kernel's workspace or a program's input file.
pub type Runner<'a, T> = Box<dyn FnMut(&Limits<'_>) -> Result<Timed<T>, Shortfall> + Send + 'a>;

/// Tells the time since some fixed moment. Tests put their own clock in place of the real one.
pub type Clock<'a> = dyn Fn() -> Duration + Send + Sync + 'a;

pub fn real_clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// What can end one run early, and the clock that times it.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub time_limit: Duration,
    pub control: &'a Control,
    pub clock: &'a Clock<'a>,
}

impl<'a> Limits<'a> {
    pub fn new(time_limit: Duration, control: &'a Control) -> Self {
        Self { time_limit, control, clock: &real_clock }
    }

    /// Starts the time limit, and returns a control that stops when it has passed.
    pub fn start(&self) -> Control {
        self.control.with_time_limit(self.time_limit)
    }

    /// Calls `work` and times it. `work` is the part of a run whose time is reported.
    pub fn time<T, E>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<Timed<T>, E> {
        let start = (self.clock)();
        let answer = work()?;
        let time = (self.clock)().saturating_sub(start);
        Ok(Timed {
            answer,
            time,
            cost: time,
            timing: Timing::Own,
            process_time: None,
            peak_bytes: None,
        })
    }
}

/// A runner whose every run fails with `why`, for an engine that is known in advance to give no
/// answer.
pub fn failing<'a, T>(why: Shortfall) -> Runner<'a, T> {
    Box::new(move |_| Err(why.clone()))
}

/// Makes `runner` work in a rayon pool of its own, which has `threads` threads.
pub fn in_own_pool<'a, T: Send + 'a>(
    threads: usize,
    mut runner: Runner<'a, T>,
) -> Result<Runner<'a, T>> {
    let pool = crate::thread_pool(threads)?;
    Ok(Box::new(move |limits| catching_panics(|| pool.install(|| runner(limits)))))
}
