//! Checking graph kernels on one graph.

use std::time::Duration;

use crate::engine::search::{Finding, Searcher};
use crate::engine::{DEFAULT_TIME_LIMIT, Limits, Shortfall, Verdict};
use crate::graph::{Arcs, Vertex, check_sources};
use crate::{Control, Result, Simd};

/// A check of graph kernels, which proves each one's answer.
///
/// ```
/// use lifebench::Control;
/// use lifebench::check::{SearchCheck, Verdict};
/// use lifebench::graph::{BfsKernel, Grid};
///
/// let grid = Grid::from_fn(40, 30, |x, y| (x + y) % 7 != 6)?;
/// let check = SearchCheck::new(&grid, &[0], BfsKernel::ALL.iter().copied());
/// assert_eq!(check.run(&Control::new())?.verdict(), Verdict::Agree);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct SearchCheck<'a, G> {
    graph: &'a G,
    sources: Vec<Vertex>,
    kernels: Vec<Searcher<G>>,
    simd: Simd,
    time_limit: Duration,
}

/// The outcome of a [`SearchCheck`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchReport {
    /// Each kernel's name and what came of its search, in order. If the check was stopped, the
    /// kernels that had not started are missing.
    pub runs: Vec<(String, Result<Finding, Shortfall>)>,
}

impl<'a, G: Arcs> SearchCheck<'a, G> {
    /// Prepares a check of `kernels`. Each searches `graph` once, from all the `sources` together.
    pub fn new(
        graph: &'a G,
        sources: &[Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let (sources, kernels) = (sources.to_vec(), kernels.into_iter().map(Into::into).collect());
        Self { graph, sources, kernels, simd: Simd::default(), time_limit: DEFAULT_TIME_LIMIT }
    }

    /// The instruction set of the kernels that have a choice. The default is the widest.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Cuts off a search by weight that takes longer than this. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the kernels one after another, in the current rayon pool.
    pub fn run(&self, control: &Control) -> Result<SearchReport> {
        let &Self { graph, ref sources, simd, time_limit, .. } = self;
        check_sources(graph, sources)?;
        let run = |kernel: &Searcher<G>| {
            let run =
                kernel.runner(graph, sources.clone(), simd)(&Limits::new(time_limit, control));
            (kernel.name().to_owned(), run.map(|run| run.answer))
        };
        let kernels = self.kernels.iter().take_while(|_| !control.should_stop());
        Ok(SearchReport { runs: kernels.map(run).collect() })
    }
}

impl SearchReport {
    /// The check in one word. One proved answer is enough for [`Verdict::Agree`].
    pub fn verdict(&self) -> Verdict {
        let any =
            |is: fn(&Result<Finding, Shortfall>) -> bool| self.runs.iter().any(|run| is(&run.1));
        if any(|outcome| matches!(outcome, Err(Shortfall::Wrong(_)))) {
            Verdict::Disagree
        } else if any(|outcome| matches!(outcome, Err(Shortfall::Failed(_)))) {
            Verdict::Broken
        } else if any(Result::is_ok) {
            Verdict::Agree
        } else {
            Verdict::Inconclusive
        }
    }
}
