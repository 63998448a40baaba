//! Stepping arrays and patterns.
//!
//! An array crosses the border as its shape and its cells as a [`Bitmap`]. Numbers that can pass 64
//! bits cross it as decimal text.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use lifebench::render::{Film, FilmOptions, PictureFormat};
use lifebench::{
    Area, Backend, Bitmap, Cells, Coordinate, Count, GridKind, MemoryLimit, Pattern, ReadOptions,
    Rule, Stepper, Universe, WriteOptions,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::errors::{Result, from_loading, invalid, warn};
use crate::work::{Call, lock, run, run_raw};

/// An array's shape, whose last axis is x, and its packed cells.
pub type Packed<Bytes = Vec<u8>> = (Vec<u64>, Bytes);

pub fn pack(
    cells: &dyn Cells,
    area: Area,
    rule: &Rule,
    memory: MemoryLimit,
) -> lifebench::Result<Packed> {
    // numpy will hold a byte for each cell.
    memory.check(area.volume(), "the array")?;
    let shape = area.size()[..rule.dimensions()].iter().rev().map(|&side| side as u64).collect();
    Ok((shape, Bitmap::of(cells, area, memory)?.as_bytes().to_vec()))
}

/// The rule for an array of `shape`. The rule's own grid must agree with the other two arguments.
pub fn rule_on_grid(rule: &str, grid: Option<&str>, shape: &[u64]) -> lifebench::Result<Rule> {
    let (rule, kind) = (rule_for_axes(rule, shape.len())?, grid.map(str::parse).transpose()?);
    if kind == Some(GridKind::Unbounded) {
        return Err(invalid("an array cannot hold the plane; lifebench.Simulation can"));
    }
    let sides = Vec::from_iter(shape.iter().rev().copied());
    if rule.topology().is_unbounded() {
        return rule.on_grid(kind.unwrap_or(GridKind::Torus), &sides);
    }
    let has_sides = sides.iter().zip(rule.grid_size()).all(|(&side, own)| own == Some(side));
    if !has_sides || kind.is_some_and(|kind| kind != rule.grid_kind()) {
        return Err(invalid(format!(
            "the rule {rule} names another grid than the array's shape {shape:?} and `grid` do; \
             leave out the part from its colon on"
        )));
    }
    Ok(rule)
}

fn rule_for_axes(rule: &str, axes: usize) -> lifebench::Result<Rule> {
    match rule.parse::<Rule>()? {
        rule if rule.dimensions() == axes => Ok(rule),
        rule if axes == 3 => {
            Err(invalid(format!("{rule} is a 2D rule; a 3D array needs one such as 3D5,6,7/6")))
        }
        rule => Err(invalid(format!("{rule} is a 3D rule, and the array is 2D"))),
    }
}

#[pyfunction]
pub fn step<'py>(
    py: Python<'py>,
    array: Packed<PyBackedBytes>,
    generations: &str,
    rule: &str,
    grid: Option<&str>,
    backend: &str,
) -> Result<Packed<Bound<'py, PyBytes>>> {
    let (shape, cells) = array;
    let (generations, backend): (Count, Backend) = (generations.parse()?, backend.parse()?);
    let rule = rule_on_grid(rule, grid, &shape)?;
    if rule.grid_kind() == GridKind::Box && rule.has_birth_on_0() {
        return Err(invalid(
            "a rule with birth on 0 needs a grid without an outside, such as the torus",
        )
        .into());
    }
    let end = run(py, move |Call { control, options, .. }| {
        let mut cells = Bitmap::new(rule.topology().area(), &cells)?;
        // A stepper holds the cells that differ from the background, and an array the live ones.
        if rule.is_background_alive(&Count::ZERO) {
            cells.invert();
        }
        cells = backend.step_bitmap(cells, &rule, &generations, options, control)?;
        if rule.is_background_alive(&generations) {
            cells.invert();
        }
        Ok(cells)
    })?;
    Ok((shape, PyBytes::new(py, end.as_bytes())))
}

/// The least and the greatest corner of a box.
type Corners<T> = [[T; 3]; 2];

#[pyclass(frozen)]
pub struct Simulation {
    /// The outer `Arc` is shared with the thread that does the work. The inner one is shared only
    /// with a [`Universe`] that is being saved.
    running: Arc<Mutex<Arc<lifebench::Simulation>>>,
    write_options: WriteOptions,
    #[pyo3(get)]
    rule: String,
    #[pyo3(get)]
    dimensions: usize,
}

impl Simulation {
    fn start(
        py: Python<'_>,
        universe: Universe,
        backend: &str,
        write_options: WriteOptions,
    ) -> Result<Self> {
        let backend: Backend = backend.parse()?;
        let (rule, dimensions) = (universe.rule.to_string(), universe.rule.dimensions());
        let running = run(py, move |call| {
            lifebench::Simulation::with_engine(&universe, backend, &call.options)
        })?;
        Ok(Self { running: Arc::new(Mutex::new(running.into())), write_options, rule, dimensions })
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Arc<lifebench::Simulation>, &Call) -> lifebench::Result<T>
        + Send
        + 'static,
    ) -> Result<T> {
        let running = Arc::clone(&self.running);
        run(py, move |call| work(&mut lock(&running), call))
    }
}

#[pymethods]
impl Simulation {
    #[staticmethod]
    fn load(py: Python<'_>, source: PathBuf, rule: Option<&str>, backend: &str) -> Result<Self> {
        let mut options = ReadOptions::default();
        options.rule = rule.map(str::parse).transpose()?;
        let loaded = run_raw(py, move |call| {
            options.memory = call.options.memory;
            lifebench::load(source, &options)
        })?;
        let loaded = loaded.map_err(from_loading)?;
        warn(py, loaded.warnings)?;
        Self::start(py, loaded.universe, backend, loaded.write_options)
    }

    /// Along an infinite axis the array starts at 0. Along a finite one it is centred, as the grid
    /// is.
    #[staticmethod]
    fn of_array(
        py: Python<'_>,
        array: Packed<PyBackedBytes>,
        rule: &str,
        grid: Option<&str>,
        backend: &str,
    ) -> Result<Self> {
        let (shape, cells) = array;
        let rule = match grid {
            None | Some("plane") => rule_for_axes(rule, shape.len())?,
            _ => rule_on_grid(rule, grid, &shape)?,
        };
        let (mut least, mut most) = ([0; 3], [0; 3]);
        for (axis, (&side, grid_side)) in shape.iter().rev().zip(rule.grid_size()).enumerate() {
            if grid_side.is_some_and(|grid_side| side > grid_side) {
                return Err(invalid(format!(
                    "the shape {shape:?} does not fit the grid of {rule}"
                ))
                .into());
            }
            least[axis] = if grid_side.is_some() { -(side as i64 / 2) } else { 0 };
            most[axis] = least[axis] + side as i64 - 1;
        }
        let universe = Universe::new(Bitmap::new(Area::new(least, most), &cells)?, rule);
        Self::start(py, universe, backend, WriteOptions::default())
    }

    fn step(&self, py: Python<'_>, generations: &str) -> Result<()> {
        let generations: Count = generations.parse()?;
        self.with(py, move |running, call| {
            let running = Arc::get_mut(running).expect("nothing is being saved");
            running.advance(&generations, &call.control).map(drop)
        })
    }

    fn generation(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |running, _| Ok(running.generation().to_string()))
    }

    fn population(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |running, _| Ok(running.population()?.to_string()))
    }

    fn digest_and_bounds(&self, py: Python<'_>) -> Result<(String, Option<Corners<String>>)> {
        let summary = self.with(py, |running, _| running.summary())?;
        let text = |corner: [Coordinate; 3]| corner.map(|along| along.to_string());
        Ok((summary.digest.to_string(), summary.bounds.map(|it| [it.min, it.max].map(text))))
    }

    /// Without a window it is the whole grid or, if that is infinite, the box of the live cells.
    fn cells(&self, py: Python<'_>, window: Option<Corners<i64>>) -> Result<Option<Packed>> {
        self.with(py, move |running, call| {
            let (rule, grid) = (running.rule(), running.rule().topology());
            let area = match window {
                Some([least, most]) => Area::new(least, most),
                None if grid.is_finite() => grid.area(),
                None => match running.summary()?.bounds {
                    Some(bounds) => bounds.to_area().unwrap_or(Area::EVERYWHERE),
                    None => return Ok(None),
                },
            };
            pack(&**running, area, rule, call.options.memory).map(Some)
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> Result<()> {
        let (format, mut options) =
            (format.map(str::parse).transpose()?, self.write_options.clone());
        let warnings = self.with(py, move |running, call| {
            match PictureFormat::from_path(&path).filter(|_| format.is_none()) {
                Some(picture) => {
                    film(running, 1024, call)?.save(picture, &path).map(|()| Vec::new())
                }
                None => {
                    let mut universe = Universe::new(Pattern::new(), running.rule().clone());
                    (universe.cells, universe.generation) =
                        (running.clone(), running.generation().clone());
                    options.memory = call.options.memory;
                    lifebench::save(&universe, &path, format, &options)
                }
            }
        })?;
        Ok(warn(py, warnings)?)
    }

    fn png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.with(py, |running, call| {
            let mut png = Vec::new();
            film(running, 512, call)?.write(PictureFormat::Png, &mut png).map(|()| png)
        })
    }
}

fn film(running: &lifebench::Simulation, pixels: usize, call: &Call) -> lifebench::Result<Film> {
    let mut options = FilmOptions::default();
    (options.size, options.memory) = ([pixels; 2], call.options.memory);
    let mut film = Film::new(options)?;
    film.add_cells(running, running.rule()).map(|()| film)
}
