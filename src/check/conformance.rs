//! The conformance suite, which tests everything that a stepper has to get right in one call.

use super::pattern::Check;
use super::random::{Failure, Fault, RandomCheck, RandomReport, Scope};
use crate::backends::JUDGES;
use crate::common::random::Rng;
use crate::engine::life::{Case, advance_fully};
use crate::engine::{DEFAULT_TIME_LIMIT, Shortfall, catching_panics};
use crate::{Area, Cell, Cells, Control, Count, Engine, Error, Options, Pattern};
use crate::{ReadOptions, Result, Rule, Simd, builtins};

/// Runs the conformance suite on `engine`, and panics with a small counterexample if it fails.
///
/// See [`conformance`].
#[track_caller]
pub fn assert_conforms(engine: impl Into<Engine>) {
    let report = conformance(engine).unwrap_or_else(|error| panic!("{error}"));
    if let Some(Failure { fault, .. }) = &report.failure {
        let file = fault.case().and_then(|case| case.to_text().ok()).unwrap_or_default();
        panic!("{report}\n\n{file}");
    }
}

/// Compares `engine` with two of our backends on the built-in patterns, on random cases of Life on
/// the plane, and on random cases of every rule and grid. Then it checks that the engine lists the
/// right cells of an area, counts its population, and stops when it is asked to.
///
/// The engine may decline any case with [`Unsupported`](crate::ErrorKind::Unsupported), but it is
/// an error if it declines all. To test an engine that runs only one size of grid, use
/// [`RandomCheck::rule`].
pub fn conformance(engine: impl Into<Engine>) -> Result<RandomReport> {
    let (engine, control) = (engine.into(), Control::new());
    let judges = JUDGES.into_iter().filter(|judge| judge.name() != engine.name());
    let judges = Vec::from_iter(judges.map(Engine::from));
    let engines = Vec::from_iter(judges.iter().chain([&engine]).cloned());

    let mut totals = RandomReport::default();
    for builtin in builtins() {
        let start = crate::load(builtin.name, &ReadOptions::default())?.universe;
        let case = Case { start, calls: vec![1.into(), 59.into()] };
        let check =
            Check::in_calls(case.start.clone(), case.calls.clone()).engines(engines.clone());
        if let Some(fault) = totals.record(check.run(&control)?, case) {
            return Ok(failed(totals, fault));
        }
    }
    for round in [RandomCheck::new(1).rule(Rule::life()).cases(80), RandomCheck::new(2).cases(160)]
    {
        let report = round.engines(engines.clone()).run(&control)?;
        totals.absorb(report);
        if totals.failure.is_some() {
            return Ok(totals);
        }
    }
    if !totals.compared.iter().any(|(name, cases)| name == engine.name() && *cases > 0) {
        let cause = format!("{} declined every case, so nothing was checked", engine.name());
        return Err(Error::unsupported(cause));
    }
    for seed in 0..40 {
        let rule = (seed % 4 == 0).then(Rule::life);
        let scope = Scope { rule, most_generations: Some(6), ..Scope::ANYTHING };
        let case = scope.case(&mut Rng::new(seed))?;
        if let Err(Shortfall::Failed(error)) =
            catching_panics(|| check_trait_contract(&engine, &judges[0], &case))
        {
            let (engine, reason) = (engine.name().to_owned(), error.to_string());
            return Ok(failed(totals, Fault::Broken { engine, reason, case: Box::new(case) }));
        }
    }
    Ok(totals)
}

fn failed(totals: RandomReport, fault: Fault) -> RandomReport {
    let (threads, simd) = (rayon::current_num_threads(), Simd::default());
    RandomReport { failure: Some(Failure { seed: None, threads, simd, fault }), ..totals }
}

/// Checks what a comparison of final cells cannot show: the cells at the start, stopping,
/// `population`, and `blocks` on a part of the universe. `judge` supplies the right cells.
fn check_trait_contract(engine: &Engine, judge: &Engine, case: &Case) -> Result<(), Shortfall> {
    let (options, control) =
        (Options::default(), Control::new().with_time_limit(DEFAULT_TIME_LIMIT));
    let everything = |cells: &dyn Cells| cells.snapshot(Area::EVERYWHERE, options.memory);
    let require =
        |holds: bool, cause: &str| holds.then_some(()).ok_or_else(|| Shortfall::failed(cause));
    let mut stepper = engine.build(&case.start, &options)?;
    let mut reference = judge.build(&case.start, &options)?;
    require(
        everything(&*stepper)? == everything(&*reference)?,
        "it does not start with the cells given",
    )?;

    // A stepper that is stopped may take a few more generations, but must say how many.
    let (stopped, asked) = (Control::new(), Count::from(64));
    stopped.stop();
    let done = stepper.advance(&asked, &stopped)?;
    require(done < asked, "it does not stop when `Control` asks it to")?;
    advance_fully(&mut *stepper, &case.generations(), &control)?;
    advance_fully(&mut *reference, &(&done + &case.generations()), &control)?;
    let cells = everything(&*reference)?;
    require(
        everything(&*stepper)? == cells,
        "it does not go on from where it said that it stopped",
    )?;
    require(stepper.population()? == cells.len(), "its `population` is not that of its cells")?;

    for (cell, margin) in cells.iter().step_by(cells.len() as usize / 4 + 1).zip([0, 1, 9, 70]) {
        let window = Area::from(cell).padded(Cell::new_3d(margin, margin / 2, margin));
        let inside = Pattern::from_iter(cells.iter().filter(|&cell| window.contains(cell)));
        let cause = format!("`blocks` is wrong in the window {} to {}", window.min(), window.max());
        require(stepper.snapshot(window, options.memory)? == inside, &cause)?;
    }
    Ok(())
}
