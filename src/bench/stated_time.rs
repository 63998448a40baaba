//! Running the user's programs in a benchmark, and deciding whether to believe the time that one
//! states for its own work.
//!
//! The only time that we can see is that of the whole process, which includes starting it and its
//! files. But that part does not grow with the generations. So the program is run for one
//! generation and for many, and what it states must account for most of the time that its process
//! gains. Otherwise the process is what counts.

use super::task::life_runner;
use crate::engine::graph_problem::GraphProblem;
use crate::engine::graph_program::GraphCase;
use crate::engine::life::{Case, LifeEngine};
use crate::engine::program::External;
use crate::engine::search::Search;
use crate::engine::{Answer, Limits, Runner, Setup, Timed, Timing, failing};
use crate::graph::Network;
use crate::{Count, Result};

/// How a stated time is tested.
struct Test<'a> {
    /// Runs the least work that the program takes.
    least: Runner<'a, Answer>,
    /// Makes a runner for the work times a factor, if the work can be scaled.
    scaled: Option<Box<dyn Fn(u64) -> Runner<'a, Answer> + Send + 'a>>,
    /// The share of the process's growth that the stated time must account for.
    share: f64,
}

pub fn life_program<'a>(program: &External, case: &Case, setup: Setup) -> Runner<'a, Answer> {
    let (engine, case) = (LifeEngine::Program(program.clone()), case.clone());
    let runner = life_runner(&engine, &case, setup);
    let least = case.in_calls([engine.gens_multiple().into()]);
    // The input of a test is written only if there is a stated time to test.
    let lazily = engine.clone();
    let least = Box::new(move |limits: &Limits<'_>| life_runner(&lazily, &least, setup)(limits));
    let scaled = move |factor: u64| {
        life_runner(&engine, &case.in_calls([Count(case.generations().0 * factor)]), setup)
    };
    tested(runner, Test { least, scaled: Some(Box::new(scaled)), share: 0.6 })
}

/// A search cannot be made longer without a longer file, which may take a hundred times as long to
/// read as to search. So this test catches only a time that is far too short.
pub fn graph_program<'a>(
    program: &External,
    search: Search,
    problem: &GraphProblem,
    setup: Setup,
) -> Runner<'a, Answer> {
    let (sources, memory, scale) = (&problem.sources, setup.options.memory, problem.scale(search));
    let runner = |case: Result<GraphCase>| -> Runner<'a, Answer> {
        match case.and_then(|case| program.search_runner(&case, setup)) {
            Ok(mut runner) => Box::new(move |limits| {
                runner(limits)?.and_then(|it| Ok(Answer::of_search(it, scale)))
            }),
            Err(error) => failing(error.into()),
        }
    };
    let whole = runner(match &problem.loaded.network {
        Network::Grid(grid) => GraphCase::of(grid, sources, search, memory),
        Network::Graph(graph) => GraphCase::of(graph, sources, search, memory),
    });
    let least = runner(Ok(GraphCase { vertices: 2, arcs: vec![(0, 1, 1)], source: 0 }));
    tested(whole, Test { least, scaled: None, share: 0.004 })
}

/// Tests the stated time after the first run. A run is marked if its time is not believed, or is 0.
fn tested<'a>(mut runner: Runner<'a, Answer>, mut test: Test<'a>) -> Runner<'a, Answer> {
    let mut is_believed = None;
    Box::new(move |limits| {
        let run = runner(limits)?;
        let Some(times) = Times::of(&run).filter(|_| run.timing == Timing::Own) else {
            return Ok(run);
        };
        if times.stated > 0.0
            && *is_believed.get_or_insert_with(|| test.passes(times, &mut runner, limits))
        {
            return Ok(run);
        }
        Ok(Timed { timing: Timing::Disbelieved, ..run })
    })
}

/// The seconds of one run.
#[derive(Clone, Copy)]
struct Times {
    stated: f64,
    process: f64,
}

impl Times {
    fn of(run: &Timed<Answer>) -> Option<Self> {
        Some(Self { stated: run.time.as_secs_f64(), process: run.process_time?.as_secs_f64() })
    }

    fn measure(runner: &mut Runner<'_, Answer>, limits: &Limits<'_>) -> Option<Self> {
        Self::of(&runner(limits).ok().filter(|run| run.timing == Timing::Own)?)
    }
}

impl<'a> Test<'a> {
    /// `first` is a run of `runner`, which does the benchmark's own work.
    fn passes(
        &mut self,
        first: Times,
        runner: &mut Runner<'a, Answer>,
        limits: &Limits<'_>,
    ) -> bool {
        /// Noise only ever adds time, so the best of a few tries is close to the truth.
        const TRIES: usize = 3;
        let least = (0..TRIES).map_while(|_| Times::measure(&mut self.least, limits));
        let Some(least) = least.min_by(|a, b| a.process.total_cmp(&b.process)) else {
            return false;
        };

        // The work is scaled up until its growth stands out from the noise of starting a process.
        let (mut longer, mut times) = (None, first);
        if let Some(scaled) = &self.scaled {
            let mut factors = (1..=10).map(|power| 4_u64.pow(power));
            while times.process - least.process < least.process.max(0.03) {
                let runner = factors.next().map(|factor| longer.insert(scaled(factor)));
                let Some(next) = runner.and_then(|it| Times::measure(it, limits)) else {
                    return false;
                };
                times = next;
            }
        }
        let runner = longer.as_mut().unwrap_or(runner);
        let accounts_for_growth = |times: Times| {
            times.stated - least.stated > self.share * (times.process - least.process).max(0.0)
        };
        let retries = (1..TRIES).map_while(|_| Times::measure(runner, limits));
        [times].into_iter().chain(retries).any(accounts_for_growth)
    }
}
