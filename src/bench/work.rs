//! What the measuring loop needs to know of the thing that it measures.

use std::time::Duration;

use super::{Answer, Params};
use crate::check::Shortfall;
use crate::{Control, Result, Simd};

pub type Clock<'a> = dyn Fn() -> Duration + Sync + 'a;

/// What a [`Benchmark`](super::Benchmark) can time. It cannot be implemented outside this crate.
pub trait Work: Task {}

impl<T: Task> Work for T {}

/// A task, and the engines that race over it.
pub trait Task: Sync {
    /// What an entrant keeps from one run to the next.
    type Kept: Default + Send;
    /// Whether [`Self::run`] proves each answer, so that it needs no second engine.
    const PROVES_ANSWERS: bool;

    /// Fails if no engine could do the task with `simd`.
    fn validate(&self, simd: Simd) -> Result<()>;

    fn profiles(&self) -> Vec<Profile>;

    /// Whether one engine runs the other's code, and so cannot confirm it.
    fn draws_on(&self, _engine: usize, _other: usize) -> bool {
        false
    }

    /// One run of the engine with this index: its answer, and the time that counts.
    fn run(
        &self,
        engine: usize,
        simd: Simd,
        kept: &mut Self::Kept,
        control: &Control,
        clock: &Clock<'_>,
    ) -> Result<(Answer, Duration), Shortfall>;

    fn params(&self, answer: Option<&Answer>) -> Result<Params>;
}

/// An engine, as the loop sees it.
pub struct Profile {
    pub name: String,
    pub uses_threads: bool,
    pub uses_simd: bool,
}
