//! A universe in the viewer.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lifebench::render::{self, Camera, Scene};
use lifebench::{
    Area, Backend, Cell, Cells, Control, Count, Options, Pattern, Stepper, Universe, WriteOptions,
};

use super::census::Census;
use super::picture;
use super::world::{Action, Traits, World, brief};

pub struct Life {
    pub marks_changes: bool,
    /// What a reset goes back to.
    start: Universe,
    /// Shared only while something is built or written from it.
    stepper: Arc<dyn Stepper>,
    generation: Count,
    backend: Backend,
    /// The last backend asked for, so that one that refuses does not block the way to the next.
    tried: Backend,
    options: Options,
    write_options: WriteOptions,
    /// The last scenes of this generation and of the one shown before it.
    shown: Option<Scene>,
    earlier: Option<Scene>,
    census: Census,
}

impl Life {
    pub fn new(
        start: Universe,
        backend: Backend,
        options: Options,
        write_options: WriteOptions,
    ) -> Result<Self> {
        Ok(Self {
            marks_changes: false,
            stepper: backend.build(&start, &options)?.into(),
            generation: start.generation.clone(),
            start,
            backend,
            tried: backend,
            options,
            write_options,
            shown: None,
            earlier: None,
            census: Census::default(),
        })
    }

    pub fn run_for(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        let stepper =
            Arc::get_mut(&mut self.stepper).expect("no backend keeps what it is built from");
        control.set_progress(0.0);
        let outcome = stepper.advance(generations, control);
        // A backend that fails rests on the last generation that it reported.
        let done = outcome.clone().unwrap_or_else(|_| (control.progress() as u64).into());
        if done != 0 {
            self.generation += &done;
            self.census.forget();
            self.earlier = self.shown.take().or(self.earlier.take());
        }
        Ok(outcome?)
    }

    fn universe(&self) -> Universe {
        let mut universe = self.start.clone().at_generation(self.generation.clone());
        universe.cells = self.stepper.clone();
        universe
    }

    /// If this fails, all stays as it was.
    fn restart_from(&mut self, universe: Universe) -> Result<()> {
        self.stepper = self.backend.build(&universe, &self.options)?.into();
        self.generation = universe.generation.clone();
        (self.shown, self.earlier, self.census) = Default::default();
        // What is drawn before the first step is the pattern that a reset should bring back.
        if universe.generation == self.start.generation {
            self.start = universe;
        }
        Ok(())
    }

    /// A slip of the finger must not lose the pattern, so a reset still brings it back.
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
        let copy = self.stepper.snapshot(Area::EVERYWHERE, self.options.memory);
        let mut cells = copy.context("an edit needs a copy of the cells")?;
        // The old backend goes only when the new one stands.
        let needed = 2 * u128::from(self.stepper.bytes_held()) + u128::from(cells.bytes_held());
        self.options.memory.check(needed, "an edit")?;
        if cells.contains(cell) {
            cells.remove(cell)
        } else {
            cells.insert(cell)
        }
        self.restart_from(Universe::new(cells, rule).at_generation(self.generation.clone()))
    }

    fn switch_backend(&mut self, places: isize) -> Result<String> {
        let all =
            Vec::from_iter(Backend::all().filter(|backend| backend.can_run(&self.start.rule)));
        let index = all.iter().position(|&backend| backend == self.tried).unwrap_or(0) as isize;
        let next = all[(index + places).rem_euclid(all.len() as isize) as usize];
        self.tried = next;
        let built = next.build(&self.universe(), &self.options);
        self.stepper = built.with_context(|| format!("{next} cannot take over"))?.into();
        self.backend = next;
        Ok(format!("{next}: {}", next.description()))
    }
}

impl World for Life {
    fn traits(&self) -> Traits {
        let rule = self.start.rule.clone();
        let file_name = if rule.dimensions() == 3 { "view.xyz" } else { "view.rle" };
        let is_blank = self.start.cells.outline().is_ok_and(|outline| outline.hull.is_none());
        Traits { rule, is_pursuit: false, is_blank, file_name }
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
            Action::NextOverlay => {
                self.marks_changes ^= true;
                return Ok(match self.marks_changes {
                    true => "births are green and deaths red, where single cells show".into(),
                    false => String::new(),
                });
            }
            Action::SwitchBackend(places) => return self.switch_backend(places),
            Action::Move(_) | Action::Brush(_) => {}
        }
        Ok(String::new())
    }

    fn save(&mut self, path: &Path) -> Result<Vec<String>> {
        let Universe { cells, rule, .. } = &self.universe();
        if picture::save_still(path, self.options.memory, |film| film.add_cells(&**cells, rule))? {
            return Ok(Vec::new());
        }
        Ok(lifebench::save(&self.universe(), path, None, &self.write_options)?)
    }

    fn scene(&mut self, camera: &Camera) -> Result<Scene> {
        let mut scene = Scene::of_cells(&*self.stepper, &self.start.rule, camera)?;
        self.shown = Some(scene.clone());
        if let Some(earlier) = self.earlier.as_ref().filter(|_| self.marks_changes) {
            scene.mark_changes(earlier);
        }
        Ok(scene)
    }

    fn extent(&self) -> Result<Area> {
        Ok(render::extent(&*self.stepper, &self.start.rule)?)
    }

    fn figures(&mut self, at_rest: bool) -> Vec<String> {
        const LONGEST_RULE: usize = 28;
        let mut rule = self.start.rule.to_string();
        if rule.len() > LONGEST_RULE {
            rule = rule.chars().take(LONGEST_RULE - 1).chain(['…']).collect();
        }
        let backend = match self.stepper.backends_used().last() {
            Some(used) => format!("{} ({used})", self.backend),
            None => self.backend.to_string(),
        };
        let population = self.census.read(&*self.stepper, at_rest);
        let generation = brief(&self.generation);
        vec![format!("generation {generation}"), format!("population {population}"), rule, backend]
    }
}
