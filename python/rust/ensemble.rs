//! Sweeps and the census. Each struct here becomes a `dict`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use lifebench::ensemble::{Census, CensusRow, Point, Ranges, Run, Sweep};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::{Result, invalid, warn};
use crate::work::run;

#[derive(IntoPyObject)]
pub struct RunRow {
    rule: String,
    size: String,
    density: f64,
    seed: u64,
    settled: bool,
    lifespan: Option<u64>,
    period: Option<u64>,
    generation: u64,
    population: String,
    digest: String,
}

impl From<&Run> for RunRow {
    fn from(run: &Run) -> Self {
        Self {
            rule: run.rule().to_string(),
            size: run.size(),
            density: run.density(),
            seed: run.seed,
            settled: run.period().is_some(),
            lifespan: run.lifespan(),
            period: run.period(),
            generation: run.generation,
            population: run.population.to_string(),
            digest: run.digest.to_string(),
        }
    }
}

#[derive(IntoPyObject)]
pub struct MeanRow {
    rule: String,
    size: String,
    density: f64,
    runs: u64,
    unsettled: u64,
    final_density: f64,
    final_density_margin: Option<f64>,
    lifespan: Option<f64>,
    lifespan_margin: Option<f64>,
}

impl From<&Point> for MeanRow {
    fn from(point: &Point) -> Self {
        Self {
            rule: point.rule.to_string(),
            size: point.size.clone(),
            density: point.density,
            runs: point.runs,
            unsettled: point.unsettled,
            final_density: point.final_density.mean,
            final_density_margin: point.final_density.margin,
            lifespan: point.lifespan.map(|it| it.mean),
            lifespan_margin: point.lifespan.and_then(|it| it.margin),
        }
    }
}

fn ranges(ends: Vec<[u64; 2]>) -> Ranges {
    let mut ranges = Ranges::default();
    ranges.extend(ends.into_iter().map(|[first, last]| RangeInclusive::new(first, last)));
    ranges
}

/// Returns the runs, their means, and the plot as SVG.
#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    rules: Vec<String>,
    densities: Vec<f64>,
    seeds: Vec<[u64; 2]>,
    generations: Option<u64>,
    size: Option<&str>,
    out: Option<PathBuf>,
) -> Result<(Vec<RunRow>, Vec<MeanRow>, String)> {
    const BYTES_PER_ROW: u128 = 1000;
    let mut rules = rules.iter().map(|rule| rule.parse());
    let first = rules.next().ok_or_else(|| invalid("a sweep needs a rule"))??;
    let mut sweep = Sweep::new(first, densities, ranges(seeds));
    for rule in rules {
        sweep = sweep.with_rule(rule?);
    }
    sweep = generations.into_iter().fold(sweep, Sweep::with_generations);
    sweep = size.into_iter().fold(sweep, Sweep::with_size);
    let (rows, report) = run(py, move |call| {
        let (sweep, mut rows) = (sweep.with_options(call.options), Vec::new());
        call.options.memory.check(u128::from(sweep.count()?) * BYTES_PER_ROW, "the rows")?;
        let mut keep = |run: &Run| {
            rows.push(run.into());
            Ok(())
        };
        let report = match &out {
            None => sweep.run_visiting(&call.control, &mut keep)?,
            Some(path) => {
                let report = sweep.run_in_file(path, &call.control)?;
                Sweep::merge(&[path], &mut keep).map(|_| report)?
            }
        };
        Ok((rows, report))
    })?;
    if let Some(run) = &report.checked.mismatch {
        let (backend, pattern, rule) = (report.checked.backend, run.pattern(), run.rule());
        return Err(PyRuntimeError::new_err(format!(
            "{backend} gives another result for {pattern} under {rule}"
        ))
        .into());
    }
    if report.unsettled() > 0 {
        warn(
            py,
            vec![format!(
                "{} of {} runs did not settle, and have no lifespan",
                report.unsettled(),
                report.runs()
            )],
        )?;
    }
    Ok((rows, report.points.iter().map(MeanRow::from).collect(), report.svg()?))
}

#[derive(IntoPyObject)]
pub struct ObjectRow {
    apgcode: String,
    name: Option<&'static str>,
    count: u64,
    frequency: f64,
    seed: String,
}

/// Returns the objects, and their table as HTML.
#[pyfunction]
pub fn census(
    py: Python<'_>,
    root: &str,
    soups: Vec<[u64; 2]>,
    symmetry: &str,
    out: Option<PathBuf>,
) -> Result<(Vec<ObjectRow>, String)> {
    let census = Census::new(root, ranges(soups)).with_symmetry(symmetry.parse()?);
    let report = run(py, move |call| {
        let census = census.with_options(call.options);
        match &out {
            Some(path) => census.run_in_file(path, &call.control),
            None => census.run(&call.control),
        }
    })?;
    if let Some(seed) = &report.mismatch {
        return Err(PyRuntimeError::new_err(format!(
            "the fast and the general path count the soup {seed} differently"
        ))
        .into());
    }
    warn(
        py,
        report.unsettled().iter().map(|seed| format!("the soup {seed} did not settle")).collect(),
    )?;
    let row = |row: &CensusRow| ObjectRow {
        apgcode: row.apgcode.clone(),
        name: row.name,
        count: row.count,
        frequency: row.frequency,
        seed: report.first_seed(row),
    };
    Ok((report.objects.iter().map(row).collect(), report.html_table()))
}
