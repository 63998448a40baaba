//! The conformance suite, which tests everything that a stepper has to get right in one call.

use super::pattern::Check;
use super::random::{
    Failure, Fault, LifeCases, RandomCheck, RandomReport, Scope, Trial, life_trials,
};
use crate::backends::JUDGES;
use crate::backends::class::Class;
use crate::common::random::Rng;
use crate::engine::life::{Case, advance_fully};
use crate::engine::life_program::frame_of;
use crate::engine::{DEFAULT_TIME_LIMIT, EngineVerdict, Shortfall, catching_panics};
use crate::{
    Area, Cell, Cells, Control, Count, Engine, Error, ErrorKind, GridKind, Options, Pattern,
};
use crate::{ReadOptions, Result, Rule, Simd, Universe, builtins};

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

/// Compares `engine` with two of our backends on the built-in patterns, on 200 cases from its
/// [`Class`], and on random cases of every rule and grid. Then it checks that the engine lists the
/// right cells of an area, counts its population, and stops when it is asked to.
///
/// An engine that declares no class gets that of B3/S23 on those of the plane, the torus and the
/// box for which it can be built. It may decline any case with
/// [`Unsupported`](crate::ErrorKind::Unsupported), but it is an error if it declines all. To test
/// an engine that runs only one size of grid, use [`RandomCheck::rule`].
pub fn conformance(engine: impl Into<Engine>) -> Result<RandomReport> {
    let (engine, control) = (Engine { backend: None, ..engine.into() }, Control::new());
    let judges = JUDGES.into_iter().filter(|judge| judge.name() != engine.name());
    let judges = Vec::from_iter(judges.map(Engine::from));
    let with_judges = |engine: &Engine| Vec::from_iter(judges.iter().chain([engine]).cloned());
    let class = engine.class.clone().or_else(|| apparent_class(&engine));
    let class = class.map(|class| class.or_like(&Rule::life(), GridKind::Unbounded));

    let mut totals = RandomReport::on([engine.name().to_owned()]);
    for builtin in builtins() {
        let start = crate::load(builtin.name, &ReadOptions::default())?.universe;
        let case = Case { start, calls: vec![1.into(), 59.into()] };
        let is_stepwise = class.as_ref().is_none_or(|class| class.gens_multiple == 1);
        if is_stepwise && totals.failure.is_none() {
            let check = Check::in_calls(case.start.clone(), case.calls.clone());
            let report = check.engines(with_judges(&engine)).run(&control)?;
            totals.record(life_trials(report, &case), None, Simd::default());
        }
    }
    let aimed = class.clone().map(|class| (engine.clone().with_class(class), 200));
    let mixed = engine.class.is_none().then(|| (engine.clone(), 160));
    for (seed, (engine, cases)) in (1..).zip(aimed.into_iter().chain(mixed)) {
        if totals.failure.is_none() {
            totals.absorb(
                RandomCheck::new(seed).cases(cases).engines(with_judges(&engine)).run(&control)?,
            );
        }
    }
    if totals.engines[0].verdict == EngineVerdict::Untested {
        let cause = format!("{} declined every case, so nothing was checked", engine.name());
        return Err(Error::unsupported(cause));
    }

    let in_class = class.map(|class| LifeCases { class, rule: None, are_for_programs: false });
    for seed in 0..40 {
        let case = match in_class.as_ref().filter(|_| seed < 20) {
            Some(cases) => cases.plan(seed)?.into_case()?,
            None => Scope { rule: None, most_generations: Some(6) }.case(&mut Rng::new(seed))?,
        };
        if totals.failure.is_none()
            && let Err(Shortfall::Failed(error)) =
                catching_panics(|| check_trait_contract(&engine, &judges[0], &case))
        {
            let (name, reason) = (engine.name().to_owned(), error.to_string());
            let fault = Fault::Broken { engine: name.clone(), reason, case: Box::new(case) };
            let trial = Trial::Faulty(EngineVerdict::Failed, fault);
            totals.record(vec![(name, trial)], None, Simd::default());
        }
    }
    Ok(totals)
}

/// B3/S23 on each of the three usual kinds of grid that `engine` does not decline.
fn apparent_class(engine: &Engine) -> Option<Class> {
    let takes = |kind: &GridKind| {
        let Ok(rule) = Rule::life().on_grid(*kind, &[256, 256]) else { return false };
        let start = Universe::new(Pattern::from_iter([(0, 0)]), rule);
        let built = catching_panics(|| Ok(engine.build(&start, &Options::default()).err()));
        !matches!(built, Ok(Some(error)) if error.kind() == ErrorKind::Unsupported)
    };
    let kinds = Vec::from_iter(
        [GridKind::Unbounded, GridKind::Torus, GridKind::Box].into_iter().filter(takes),
    );
    (!kinds.is_empty()).then(|| Class::new(kinds))
}

/// Checks what a comparison of final cells cannot show: the cells at the start, stopping,
/// `population`, and `blocks` on a part of the universe. `judge` supplies the right cells.
fn check_trait_contract(engine: &Engine, judge: &Engine, case: &Case) -> Result<(), Shortfall> {
    let (options, control) =
        (Options::default(), Control::new().with_time_limit(DEFAULT_TIME_LIMIT));
    let everything = |cells: &dyn Cells| cells.snapshot(Area::EVERYWHERE, options.memory);
    let require =
        |holds: bool, cause: &str| holds.then_some(()).ok_or_else(|| Shortfall::failed(cause));
    let class = engine.class.clone().unwrap_or_default();
    let asked = Count::from(64_u64.next_multiple_of(class.gens_multiple));
    class.accepts(&case.start.rule, || frame_of(&case.start), &(&asked + &case.generations()))?;
    let mut stepper = engine.build(&case.start, &options)?;
    let mut reference = judge.build(&case.start, &options)?;
    require(
        everything(&*stepper)? == everything(&*reference)?,
        "it does not start with the cells given",
    )?;

    // A stepper that is stopped may take a few more generations, but must say how many.
    let stopped = Control::new();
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
