//! Checking and timing the user's Python functions, as engines like any other.

use std::sync::Arc;
use std::time::Duration;

use lifebench::bench::Benchmark;
use lifebench::check::{Class, Disagreement, Fault, RandomCheck, Shortfall, Verdict};
use lifebench::{
    Area, Backend, Bitmap, Cells, Control, Count, Engine, MemoryLimit, Rule, Soup, Stepper,
    Universe, Visit, advance_by_strides,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{Result, invalid};
use crate::life::{Packed, pack, rule_on_grid};
use crate::work::{Call, run};

/// A stepper whose cells are an array inside a Python object, of the class `_engines.ArrayStepper`.
struct PythonStepper {
    object: Arc<Py<PyAny>>,
    grid: Area,
    call: Call,
}

impl Cells for PythonStepper {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> lifebench::Result<()> {
        let object = Arc::clone(&self.object);
        let cells: PyBackedBytes =
            self.call.in_python(move |py| Ok(object.call_method0(py, "packed")?.extract(py)?))?;
        Bitmap::new(self.grid, &cells)?.blocks(area, visit)
    }
}

impl Stepper for PythonStepper {
    fn advance(&mut self, generations: &Count, control: &Control) -> lifebench::Result<Count> {
        let (object, generations, control) =
            (Arc::clone(&self.object), generations.clone(), control.clone());
        self.call.in_python(move |py| {
            let (step, mut raised) = (object.getattr(py, "step")?, Ok(()));
            let taken = advance_by_strides(&generations, &control, |_| {
                raised = step.call0(py).map(drop);
                raised.as_ref().map(|()| 1).map_err(|_| invalid("it has raised an exception"))
            });
            raised.map(|()| taken)
        })?
    }
}

/// `start` is called with the packed cells, and returns the object for a [`PythonStepper`].
fn engine((name, start): (String, Py<PyAny>), call: &Call) -> Engine {
    let (start, call) = (Arc::new(start), call.clone());
    Engine::new(name, move |Universe { cells, rule, .. }, options| {
        let (grid, start) = (rule.topology().area(), Arc::clone(&start));
        let cells = pack(&**cells, grid, rule, options.memory)?;
        let object = call.in_python(move |py| start.call1(py, (cells,)))?.into();
        Ok(Box::new(PythonStepper { object, grid, call: call.clone() }))
    })
}

/// Without a `shape`, the grid has the rule's own size or else a usual one.
fn rule_for_functions(
    rule: &str,
    grid: Option<&str>,
    shape: Option<Vec<u64>>,
) -> lifebench::Result<Rule> {
    let own: Rule = rule.parse()?;
    let usual =
        own.grid_size().map(|side| side.unwrap_or(if own.dimensions() == 3 { 32 } else { 256 }));
    let shape = shape.unwrap_or_else(|| usual[..own.dimensions()].iter().rev().copied().collect());
    let rule = rule_on_grid(rule, grid, &shape)?;
    match rule.has_birth_on_0() {
        true => Err(invalid("a function cannot be checked under a rule with birth on 0")),
        false => Ok(rule),
    }
}

/// The grids on which a function is checked.
#[derive(FromPyObject)]
pub enum Sizes {
    /// Any shape whose width and height are in a `range`.
    Sides(SideRange),
    Shape(Vec<u64>),
}

#[derive(FromPyObject)]
pub struct SideRange {
    start: u64,
    stop: u64,
    step: u64,
}

#[derive(IntoPyObject)]
pub struct Checked {
    passed: bool,
    cases: u64,
    text: String,
    counterexample: Option<Counterexample>,
}

#[derive(IntoPyObject)]
struct Counterexample {
    start: Packed,
    expected: Packed,
    actual: Packed,
    generations: String,
    rule: String,
}

#[pyfunction]
pub fn check(
    py: Python<'_>,
    function: (String, Py<PyAny>),
    rule: &str,
    grid: Option<&str>,
    sizes: Sizes,
    cases: u64,
    seed: u64,
) -> Result<Checked> {
    let (rule, class) = match sizes {
        Sizes::Shape(shape) => (rule_for_functions(rule, grid, Some(shape))?, Class::default()),
        Sizes::Sides(SideRange { start, stop, step }) => {
            let kind = rule_for_functions(rule, grid, None)?.grid_kind();
            let rule: Rule = rule.parse()?;
            // A 3D case is up to four planes deep, and `dense` is slow on a large one.
            let most =
                (stop - 1).min(if rule.dimensions() == 3 { start.max(70) } else { u64::MAX });
            let class = Class::new([kind]).with_rules([rule.clone()]).with_size_multiple([step; 2]);
            (rule, class.with_min_size([start; 2]).with_max_size([most; 2]))
        }
    };
    run(py, move |call| {
        let check = RandomCheck::new(seed).cases(cases).rule(rule).memory(call.options.memory);
        let report =
            check.engines([engine(function, call).with_class(class)]).run(&call.control)?;
        if let (0, Some(Shortfall::Memory(error))) =
            (report.engines[0].cases, &report.engines[0].shortfall)
        {
            return Err(error.clone());
        }
        let counterexample = match report.failure.as_ref().map(|failure| &failure.fault) {
            Some(Fault::Disagreement(found)) => Some(counterexample(found, call.options.memory)?),
            _ => None,
        };
        let passed = report.verdict() == Verdict::Agree;
        Ok(Checked {
            passed,
            cases: report.engines[0].cases,
            text: report.to_string(),
            counterexample,
        })
    })
}

fn counterexample(found: &Disagreement, memory: MemoryLimit) -> lifebench::Result<Counterexample> {
    let Universe { cells, rule, .. } = &found.counterexample.start;
    let array = |cells: &dyn Cells| pack(cells, rule.topology().area(), rule, memory);
    Ok(Counterexample {
        start: array(&**cells)?,
        expected: array(&found.expected)?,
        actual: array(&found.actual)?,
        generations: found.counterexample.generations().to_string(),
        rule: rule.to_string(),
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Work {
    shape: Option<Vec<u64>>,
    /// Without cells, it is a soup of this density and seed.
    cells: Option<PyBackedBytes>,
    density: f64,
    seed: u64,
    rule: String,
    grid: Option<String>,
    generations: String,
}

/// Returns the report as text and as JSON.
#[pyfunction]
pub fn bench(
    py: Python<'_>,
    functions: Vec<(String, Py<PyAny>)>,
    backends: Option<Vec<String>>,
    work: Work,
    runs: Option<usize>,
    time_limit: Duration,
) -> Result<(String, String)> {
    let rule = rule_for_functions(&work.rule, work.grid.as_deref(), work.shape)?;
    let backends: Vec<Backend> = match backends {
        Some(names) => names.iter().map(|name| name.parse()).collect::<lifebench::Result<_>>()?,
        None => Backend::all().filter(|backend| backend.can_run(&rule)).collect(),
    };
    if let Some(ours) = Backend::all().find(|ours| functions.iter().any(|it| it.0 == ours.name())) {
        return Err(
            invalid(format!("`{}` is the name of a backend; choose another", ours.name())).into()
        );
    }
    let (area, generations) = (rule.topology().area(), work.generations.parse()?);
    let (name, start) = match work.cells {
        Some(cells) => ("array", Universe::new(Bitmap::new(area, &cells)?, rule)),
        None => ("soup", Universe::new(Soup::new(area, work.density, work.seed)?, rule)),
    };
    run(py, move |call| {
        call.options.memory.check(area.volume(), "the array")?;
        let theirs = functions.into_iter().map(|function| engine(function, call));
        let mut benchmark = Benchmark::new(name, start, generations)
            .engines(theirs.chain(backends.into_iter().map(Engine::from)))
            .memory(call.options.memory)
            .time_limit(time_limit)
            .time_per_row(Duration::from_millis(200));
        if let Some(runs) = runs {
            benchmark = benchmark.runs(runs);
        }
        let report = benchmark.run(&call.control)?;
        Ok((report.to_string(), serde_json::to_string(&report).expect("its keys are text")))
    })
}
