//! A Life simulation as a model for the viewer.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lifebench::render::{self, Camera, Scene};
use lifebench::{
    Area, Backend, Cell, Cells, Control, Count, Density, Neighbourhood, Options, Pattern, Rule,
    Simulation, Stepper, Universe, WriteOptions,
};

use super::model::{Action, Model, ModelInfo};
use super::picture;
use super::screen::brief;

pub struct LifeModel {
    pub marks_changes: bool,
    /// See [`ModelInfo::greeting`].
    pub greeting: String,
    /// What a reset goes back to.
    start: Universe,
    /// It is shared only while another backend is built from it, or it is being saved.
    simulation: Arc<Simulation>,
    backend: Backend,
    /// The last backend that the user asked for. `b` goes on from here, so that a backend that
    /// fails to start does not block those after it.
    last_tried: Backend,
    options: Options,
    write_options: WriteOptions,
    /// The latest scenes of this generation and of the one shown before it, for marking changes.
    shown: Option<Scene>,
    earlier: Option<Scene>,
    population: PopulationCache,
}

impl LifeModel {
    pub fn new(
        start: Universe,
        backend: Backend,
        options: Options,
        write_options: WriteOptions,
    ) -> Result<Self> {
        Ok(Self {
            marks_changes: false,
            greeting: String::new(),
            simulation: Simulation::with_engine(&start, backend, &options)?.into(),
            start,
            backend,
            last_tried: backend,
            options,
            write_options,
            shown: None,
            earlier: None,
            population: PopulationCache::default(),
        })
    }

    pub fn run_for(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let simulation =
            Arc::get_mut(&mut self.simulation).expect("no backend keeps what it is built from");
        let before = simulation.generation().clone();
        let outcome = simulation.advance(generations, control);
        if *simulation.generation() != before {
            self.population.invalidate();
            self.earlier = self.shown.take().or(self.earlier.take());
        }
        Ok(outcome?)
    }

    /// The current generation as a universe that shares the simulation's cells.
    fn universe(&self) -> Universe {
        let mut universe = self.start.clone().at_generation(self.simulation.generation().clone());
        universe.cells = self.simulation.clone();
        universe
    }

    /// Replaces the simulation with one of `universe`. If that fails, nothing changes.
    fn restart_from(&mut self, universe: Universe) -> Result<()> {
        self.simulation = Simulation::with_engine(&universe, self.backend, &self.options)?.into();
        (self.shown, self.earlier, self.population) = Default::default();
        // Edits made before the first step become part of what a reset brings back.
        if universe.generation == self.start.generation {
            self.start = universe;
        }
        Ok(())
    }

    /// Removes all cells but keeps `start`, so that a reset can undo a mistyped `c`.
    fn clear(&mut self) -> Result<()> {
        let (start, mut empty) = (self.start.clone(), self.start.clone());
        empty.cells = Arc::new(Pattern::new());
        self.restart_from(empty)?;
        self.start = start;
        Ok(())
    }

    fn toggle(&mut self, cell: Cell) -> Result<()> {
        let rule = self.start.rule.clone();
        ensure!(rule.topology().area().contains(cell), "{cell} is off the grid");
        let copy = self.simulation.snapshot(Area::EVERYWHERE, self.options.memory);
        let mut cells = copy.context("an edit needs a copy of the cells")?;
        // The old simulation is dropped only after the new one is built, so both must fit.
        let needed = 2 * u128::from(self.simulation.bytes_held()) + u128::from(cells.bytes_held());
        self.options.memory.check(needed, "an edit")?;
        if cells.contains(cell) {
            cells.remove(cell)
        } else {
            cells.insert(cell)
        }
        let generation = self.simulation.generation().clone();
        self.restart_from(Universe::new(cells, rule).at_generation(generation))
    }

    /// Continues on the backend `places` further along the list of those that can run the rule.
    fn switch_backend(&mut self, places: isize) -> Result<String> {
        let all =
            Vec::from_iter(Backend::all().filter(|backend| backend.can_run(&self.start.rule)));
        let index =
            all.iter().position(|&backend| backend == self.last_tried).unwrap_or(0) as isize;
        let next = all[(index + places).rem_euclid(all.len() as isize) as usize];
        self.last_tried = next;
        let built = Simulation::with_engine(&self.universe(), next, &self.options);
        self.simulation = built.with_context(|| format!("{next} cannot take over"))?.into();
        self.backend = next;
        Ok(format!("{next}: {}", next.description()))
    }
}

/// What the viewer needs to know of any cells under `rule`.
pub fn info_for(rule: &Rule) -> ModelInfo {
    let is_3d = rule.dimensions() == 3;
    ModelInfo {
        rule: rule.clone(),
        is_blank: false,
        steps_itself: false,
        greeting: String::new(),
        // Cells start small, to leave the pattern room to grow.
        initial_cell_size: match rule.neighbourhood() {
            Neighbourhood::Hexagonal => 6,
            _ if is_3d => 8,
            _ => 2,
        },
        file_name: if is_3d { "view.xyz" } else { "view.rle" },
        unit: ["gen", "gen"],
        keys: "vbB",
        key_help: &[
            ["click", "toggle a cell"],
            ["v", "colour births and deaths"],
            ["b B", "next, previous backend"],
        ],
    }
}

/// Saves `universe` as a picture or as a pattern, as the name of the file asks.
pub fn save(universe: &Universe, path: &Path, options: &WriteOptions) -> Result<Vec<String>> {
    if picture::save_still(path, options.memory, |film| {
        film.add_cells(&*universe.cells, &universe.rule)
    })? {
        return Ok(Vec::new());
    }
    Ok(lifebench::save(universe, path, None, options)?)
}

impl Model for LifeModel {
    fn info(&self) -> ModelInfo {
        let is_blank = self.start.cells.outline().is_ok_and(|outline| outline.hull.is_none());
        ModelInfo { is_blank, greeting: self.greeting.clone(), ..info_for(&self.start.rule) }
    }

    fn advance(&mut self, count: u64, control: &Control) -> Result<u64> {
        Ok(self.run_for(&count.into(), control)?.to_u64().unwrap_or(count))
    }

    fn act(&mut self, action: Action) -> Result<String> {
        match action {
            Action::Click(cell) => self.toggle(cell)?,
            Action::Reset => {
                // This frees the old cells before the new ones are loaded.
                self.clear()?;
                self.restart_from(self.start.clone())?;
            }
            Action::Clear => self.clear()?,
            Action::Key('b') => return self.switch_backend(1),
            Action::Key('B') => return self.switch_backend(-1),
            Action::Key('v') => {
                self.marks_changes ^= true;
                if self.marks_changes {
                    return Ok("births are green and deaths red, where single cells show".into());
                }
            }
            Action::Key(_) => {}
        }
        Ok(String::new())
    }

    fn save(&mut self, path: &Path) -> Result<Vec<String>> {
        save(&self.universe(), path, &self.write_options)
    }

    fn scene(&mut self, camera: &Camera) -> Result<Scene> {
        let mut scene = Scene::of_cells(&*self.simulation, &self.start.rule, camera)?;
        self.shown = Some(scene.clone());
        if let Some(earlier) = self.earlier.as_ref().filter(|_| self.marks_changes) {
            scene.mark_changes(earlier);
        }
        Ok(scene)
    }

    fn extent(&self) -> Result<Area> {
        Ok(render::extent(&*self.simulation, &self.start.rule)?)
    }

    fn status_items(&mut self, is_idle: bool) -> Vec<String> {
        const MAX_RULE_LENGTH: usize = 28;
        let mut rule = self.start.rule.to_string();
        if rule.len() > MAX_RULE_LENGTH {
            rule = rule.chars().take(MAX_RULE_LENGTH - 1).chain(['…']).collect();
        }
        let backend = match self.simulation.backends_used().last() {
            Some(used) => format!("{} ({used})", self.backend),
            None => self.backend.to_string(),
        };
        let population = self.population.read(&*self.simulation, is_idle);
        let generation = brief(self.simulation.generation());
        vec![format!("generation {generation}"), format!("population {population}"), rule, backend]
    }
}

/// The population for the status line. Counting may read the whole universe, so during play a large
/// population is estimated from a sample.
#[derive(Default)]
struct PopulationCache {
    counted: Option<String>,
    estimated: Option<String>,
    /// Whether the last count was so quick that there is no point in sampling.
    is_cheap: bool,
}

impl PopulationCache {
    /// Call this when the cells have changed.
    fn invalidate(&mut self) {
        (self.counted, self.estimated) = (None, None);
    }

    /// The population as text. An estimate starts with `~`, and is never returned if `is_idle`.
    fn read(&mut self, cells: &dyn Cells, is_idle: bool) -> String {
        const CHEAP: Duration = Duration::from_millis(5);
        if let Some(counted) = &self.counted {
            return counted.clone();
        }
        if !is_idle && !self.is_cheap {
            self.estimated = self.estimated.take().or_else(|| estimate(cells));
            if let Some(estimated) = &self.estimated {
                return estimated.clone();
            }
        }
        let start = Instant::now();
        let population = cells.population().map_or("unknown".into(), |count| brief(&count));
        self.is_cheap = start.elapsed() < CHEAP;
        self.counted.insert(population).clone()
    }
}

/// Estimates the population from a sample. Returns `None` if the backend counted every cell anyway.
fn estimate(cells: &dyn Cells) -> Option<String> {
    let density = cells.density(Area::EVERYWHERE, Density::MOST_SCALE).ok()?;
    (!density.is_exact()).then(|| format!("~{:.2e}", density.counts().iter().sum::<f64>()))
}
