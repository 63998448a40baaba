//! The zombie game as a model for the terminal viewer.

use std::path::Path;

use anyhow::{Context, Result};
use lifebench::games::zombies::{Kind, Pursuit};
use lifebench::render::{Camera, Scene};
use lifebench::{Area, Cell, Control, MemoryLimit, Rule, advance_by_strides};

use super::{left_out_warning, map_style};
use crate::view::model::{Action, Model, ModelInfo};
use crate::view::picture;

pub struct ZombieModel {
    pursuit: Pursuit,
    /// What a reset goes back to: the pursuit as it was set up, before anybody moved.
    start: Pursuit,
    has_moved: bool,
    /// The kind whose distance field shades the map, if any.
    field: Option<Kind>,
    /// The kind of agent that a click adds. With `None`, a click toggles an obstacle.
    brush: Option<Kind>,
}

impl ZombieModel {
    pub fn new(pursuit: Pursuit, field: Option<Kind>) -> Self {
        Self { start: pursuit.clone(), pursuit, has_moved: false, field, brush: None }
    }

    fn click(&mut self, cell: Cell) -> Result<()> {
        let off_grid = || format!("{cell} is off the grid");
        let place = cell.x.try_into().ok().zip(cell.y.try_into().ok());
        let (x, y) = place.with_context(off_grid)?;
        let vertex = self.pursuit.grid().vertex(x, y).with_context(off_grid)?;
        match self.brush {
            Some(kind) => self.pursuit.add(kind, x, y),
            None if self.pursuit.grid().is_free(vertex) => self.pursuit.add_obstacle(x, y),
            None => self.pursuit.remove_obstacle(x, y),
        }?;
        if !self.has_moved {
            self.start = self.pursuit.clone();
        }
        Ok(())
    }
}

impl Model for ZombieModel {
    fn info(&self) -> ModelInfo {
        ModelInfo {
            rule: Rule::life(),
            steps_itself: false,
            greeting: String::new(),
            is_blank: self.pursuit.count(Kind::Human) + self.pursuit.count(Kind::Zombie) == 0,
            initial_cell_size: 8,
            file_name: "zombies.txt",
            unit: ["turn", "turns"],
            keys: "hz123v",
            key_help: &[
                ["h", "humans flee"],
                ["z", "zombies stalk"],
                ["1 2 3", "a click adds an obstacle, human, zombie"],
                ["v", "distances to zombies, to humans, none"],
            ],
        }
    }

    fn advance(&mut self, count: u64, control: &Control) -> Result<u64> {
        self.has_moved = true;
        let done = advance_by_strides(&count.into(), control, |_| self.pursuit.turn().map(|_| 1))?;
        Ok(done.to_u64().unwrap_or(count))
    }

    fn act(&mut self, action: Action) -> Result<String> {
        match action {
            Action::Click(cell) => self.click(cell)?,
            Action::Reset => (self.pursuit, self.has_moved) = (self.start.clone(), false),
            Action::Clear => {
                self.pursuit.clear();
                self.has_moved = false;
            }
            Action::Key(key @ ('h' | 'z')) => {
                self.has_moved = true;
                if key == 'h' { self.pursuit.flee() } else { self.pursuit.stalk() }?;
            }
            Action::Key('1') => self.brush = None,
            Action::Key('2') => self.brush = Some(Kind::Human),
            Action::Key('3') => self.brush = Some(Kind::Zombie),
            Action::Key('v') => {
                let (field, message) = match self.field {
                    None => (Some(Kind::Zombie), "brighter is nearer to a zombie"),
                    Some(Kind::Zombie) => (Some(Kind::Human), "brighter is nearer to a human"),
                    Some(Kind::Human) => (None, ""),
                };
                self.field = field;
                return Ok(message.into());
            }
            Action::Key(_) => {}
        }
        Ok(String::new())
    }

    fn save(&mut self, path: &Path) -> Result<Vec<String>> {
        let (pursuit, memory) = (&mut self.pursuit, MemoryLimit::default());
        if picture::save_still(path, memory, |film| film.add_pursuit(pursuit, self.field))? {
            return Ok(Vec::new());
        }
        let unknown = || format!("{path:?} does not end in .map, .txt, .png or .gif");
        let left_out = pursuit.save_map(map_style(path).with_context(unknown)?, path)?;
        Ok(left_out_warning(left_out).into_iter().collect())
    }

    fn scene(&mut self, camera: &Camera) -> Result<Scene> {
        Ok(Scene::of_pursuit(&mut self.pursuit, self.field, camera)?)
    }

    fn extent(&self) -> Result<Area> {
        Ok(self.pursuit.area())
    }

    fn status_items(&mut self, _: bool) -> Vec<String> {
        let brush = match self.brush {
            None => "an obstacle",
            Some(Kind::Human) => "a human",
            Some(Kind::Zombie) => "a zombie",
        };
        vec![
            format!("turn {}", self.pursuit.turns()),
            format!("humans {}", self.pursuit.count(Kind::Human)),
            format!("zombies {}", self.pursuit.count(Kind::Zombie)),
            format!("bites {}", self.pursuit.bites()),
            format!("a click adds {brush}"),
        ]
    }
}
