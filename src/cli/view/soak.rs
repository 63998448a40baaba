//! A running soak as a model for the viewer. The soak does the stepping, and sends pictures.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use lifebench::render::{Camera, Scene};
use lifebench::soak::{self, Status, Watcher};
use lifebench::{Area, Control, Count, ReadOptions, clock_time};

use super::life;
use super::model::{Action, Model, ModelInfo};
use super::screen::{brief, rounded};

/// How often the viewer looks for a new picture.
pub const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub struct SoakModel {
    folder: PathBuf,
    options: ReadOptions,
    status: Status,
    watcher: Watcher,
    /// Once the soak has ended, the scene of its checkpoint, and the generation and camera of that.
    last_scene: Option<(Count, Camera, Scene)>,
}

impl SoakModel {
    pub fn new(folder: &Path, status: Status, options: ReadOptions) -> Result<Self> {
        let watcher = Watcher::new(folder)?;
        Ok(Self { folder: folder.to_owned(), options, status, watcher, last_scene: None })
    }
}

impl Model for SoakModel {
    fn info(&self) -> ModelInfo {
        ModelInfo {
            steps_itself: true,
            keys: "",
            key_help: &[],
            ..life::info_for(&self.status.rule)
        }
    }

    fn advance(&mut self, count: u64, _: &Control) -> Result<u64> {
        self.status = Status::read(&self.folder)?;
        Ok(count)
    }

    fn act(&mut self, _: Action) -> Result<String> {
        bail!(
            "a soak can only be watched; `view --copy` steps a copy of its checkpoint, which can be edited"
        )
    }

    fn save(&mut self, path: &Path) -> Result<Vec<String>> {
        let loaded = soak::open(&self.folder, &self.options)?;
        Ok([loaded.warnings, life::save(&loaded.universe, path, &loaded.write_options)?].concat())
    }

    fn scene(&mut self, camera: &Camera) -> Result<Scene> {
        if self.status.is_running {
            return Ok(self.watcher.scene(&self.status, camera)?);
        }
        let generation = &self.status.checkpoint;
        if let Some((.., scene)) =
            self.last_scene.as_ref().filter(|it| (&it.0, &it.1) == (generation, camera))
        {
            return Ok(scene.clone());
        }
        let universe = soak::open(&self.folder, &self.options)?.universe;
        let scene = Scene::of_cells(&*universe.cells, &universe.rule, camera)?;
        self.last_scene = Some((generation.clone(), camera.clone(), scene.clone()));
        Ok(scene)
    }

    fn extent(&self) -> Result<Area> {
        Ok(Watcher::extent(&self.status)?)
    }

    fn status_items(&mut self, _: bool) -> Vec<String> {
        let Status { is_running, generation, rate, .. } = &self.status;
        let (generation, state) = match self.watcher.latest() {
            _ if !is_running => {
                (generation, "the soak has ended; this is its last checkpoint".to_owned())
            }
            Some((shown, came)) => {
                (shown, format!("live soak, picture {} old", clock_time(came.elapsed())))
            }
            None => (generation, "live soak, waiting for a picture".to_owned()),
        };
        let rate = rate.filter(|_| *is_running).map(|rate| format!("{} gen/s", rounded(rate)));
        [format!("generation {}", brief(generation)), state].into_iter().chain(rate).collect()
    }
}
