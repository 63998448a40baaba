//! Checking graph kernels on one graph.

use std::time::Duration;

use super::graph_counterexample::GraphHarness;
use crate::engine::graph_program::GraphCase;
use crate::engine::program::External;
use crate::engine::search::{Finding, Search, Searcher};
use crate::engine::{DEFAULT_TIME_LIMIT, EngineVerdict, Limits, Shortfall, Verdict};
use crate::graph::{Arcs, Vertex, check_sources};
use crate::{Control, MemoryLimit, Options, Result, Simd};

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
    programs: Vec<External>,
    options: Options,
    time_limit: Duration,
}

/// The outcome of a [`SearchCheck`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchReport {
    /// Each kernel's name and what came of its search, in order. If the check was stopped, the
    /// kernels that had not started are missing.
    pub runs: Vec<(String, Result<Finding, Shortfall>)>,
    /// The name of each program that was wrong or failed, a small case that shows it, and what the
    /// program does on that case.
    pub counterexamples: Vec<(String, GraphCase, Shortfall)>,
    /// The number of programs, whose runs come last.
    programs: usize,
}

impl<'a, G: Arcs> SearchCheck<'a, G> {
    /// Prepares a check of `kernels`. Each searches `graph` once, from all the `sources` together.
    pub fn new(
        graph: &'a G,
        sources: &[Vertex],
        kernels: impl IntoIterator<Item = impl Into<Searcher<G>>>,
    ) -> Self {
        let (sources, kernels) = (sources.to_vec(), kernels.into_iter().map(Into::into).collect());
        let (programs, options) = (Vec::new(), Options::default());
        Self { graph, sources, kernels, programs, options, time_limit: DEFAULT_TIME_LIMIT }
    }

    /// Checks these graph programs as well. They take only one source.
    pub fn programs(self, programs: impl IntoIterator<Item = External>) -> Self {
        Self { programs: programs.into_iter().map(External::untimed).collect(), ..self }
    }

    /// Sets the memory limit of each program.
    pub fn memory(self, memory: MemoryLimit) -> Self {
        Self { options: self.options.with_memory(memory), ..self }
    }

    /// The instruction set of the kernels that have a choice. The default is the widest.
    pub fn simd(self, simd: Simd) -> Self {
        Self { options: self.options.with_simd(simd), ..self }
    }

    /// Cuts off a search by weight that takes longer than this. The default is 10 seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the kernels one after another, in the current rayon pool.
    pub fn run(&self, control: &Control) -> Result<SearchReport> {
        let &Self { graph, ref sources, options, time_limit, .. } = self;
        check_sources(graph, sources)?;
        let run = |kernel: &Searcher<G>| {
            let run = kernel.runner(graph, sources.clone(), options.simd)(&Limits::new(
                time_limit, control,
            ));
            (kernel.name().to_owned(), run.map(|run| run.answer))
        };
        let kernels = self.kernels.iter().take_while(|_| !control.should_stop());
        let (mut runs, mut counterexamples) = (Vec::from_iter(kernels.map(run)), Vec::new());

        let programs =
            External::named_apart(&self.programs, self.kernels.iter().map(Searcher::name));
        for program in &programs {
            let harness = GraphHarness { program, options, time_limit, control };
            let (name, search) =
                (program.name().to_owned(), program.search().unwrap_or(Search::Sssp));
            let case = GraphCase::of(graph, sources, search, options.memory);
            let run = case.as_ref().map_err(|it| it.clone().into()).and_then(|it| harness.run(it));
            if let (Ok(case), Err(why)) = (case, &run)
                && why.status().is_faulty()
            {
                let (case, why) = harness.shrink(case, why.clone());
                counterexamples.push((name.clone(), case, why));
            }
            runs.push((name, run.map(|run| run.answer)));
        }
        Ok(SearchReport { runs, counterexamples, programs: programs.len() })
    }
}

impl SearchReport {
    /// The check in one word. One proved answer is enough for [`Verdict::Agree`], as long as every
    /// program has given one.
    pub fn verdict(&self) -> Verdict {
        let any = |verdict| self.verdicts().any(|(_, it)| it == verdict);
        let mut programs = self.runs.iter().rev().take(self.programs);
        if any(EngineVerdict::Wrong) {
            Verdict::Disagree
        } else if any(EngineVerdict::Failed) {
            Verdict::Broken
        } else if any(EngineVerdict::Pass) && programs.all(|(_, run)| run.is_ok()) {
            Verdict::Agree
        } else {
            Verdict::Inconclusive
        }
    }

    /// The name of each kernel and program, with the verdict on it.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, EngineVerdict)> {
        let verdict = |run: &Result<_, _>| {
            run.as_ref().map_or_else(Shortfall::verdict, |_| EngineVerdict::Pass)
        };
        self.runs.iter().map(move |(name, run)| (&**name, verdict(run)))
    }
}
