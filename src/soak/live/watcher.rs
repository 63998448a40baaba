//! The viewer's side of following a running soak.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use super::picture::{Picture, Query};
use super::{FOLDER, Status, read, write};
use crate::common::threads::lock;
use crate::render::{Camera, Scene, extent};
use crate::{Area, Cells, Count, Density, Error, Outline, Result, Visit};

/// Asks a running soak for pictures.
pub struct Watcher {
    request: PathBuf,
    answer: PathBuf,
    /// The latest picture, and when it came.
    picture: Option<(Picture, Instant)>,
}

impl Watcher {
    /// It fails if this process may not write in the soak's folder.
    pub fn new(folder: &Path) -> Result<Self> {
        // Viewers on other machines may have the same process id.
        let nanoseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        let stem = folder.join(FOLDER).join(format!("{}-{nanoseconds}", std::process::id()));
        let [request, answer] =
            ["request", "picture"].map(|extension| stem.with_extension(extension));
        write(&request, &[(); 0])?;
        Ok(Self { request, answer, picture: None })
    }

    /// What `camera` sees in the latest picture. It also asks the soak for the next one.
    pub fn scene(&mut self, status: &Status, camera: &Camera) -> Result<Scene> {
        if let Some(picture) = read(&self.answer) {
            self.picture = Some((picture, Instant::now()));
            let _ = fs::remove_file(&self.answer);
        }
        let picture = self.picture.as_ref().map(|(picture, _)| picture);
        let cells = Remote { status, picture, asked: Mutex::default() };
        let scene = Scene::of_cells(&cells, &status.rule, camera)?;
        // If this fails the soak has just ended, which the next status will say.
        let _ = write(&self.request, &*lock(&cells.asked));
        Ok(scene)
    }

    /// The generation of the latest picture, and when it came.
    pub fn latest(&self) -> Option<(&Count, Instant)> {
        self.picture.as_ref().map(|(picture, came)| (&picture.generation.0, *came))
    }

    /// The area that a camera should fit, going by the soak's last sample.
    pub fn extent(status: &Status) -> Result<Area> {
        extent(&Remote { status, picture: None, asked: Mutex::default() }, &status.rule)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = [&self.request, &self.answer].map(fs::remove_file);
    }
}

/// The cells of the soak, as far as a picture shows them. It records what it is asked for.
struct Remote<'a> {
    status: &'a Status,
    picture: Option<&'a Picture>,
    asked: Mutex<Vec<Query>>,
}

impl Cells for Remote<'_> {
    fn blocks(&self, _: Area, _: &mut Visit<'_>) -> Result<()> {
        Err(Error::unsupported("a running soak sends only pictures"))
    }

    fn outline(&self) -> Result<Outline> {
        let bounds = self.status.sample.bounds.as_ref();
        let hull =
            bounds.map(|bounds| bounds.to_area().unwrap_or(self.status.rule.topology().area()));
        Ok(Outline { hull, ..Outline::default() })
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        let query = Query::new(area, scale);
        lock(&self.asked).push(query);
        self.picture.map_or_else(|| Density::new(area, scale), |picture| picture.density(query))
    }
}
