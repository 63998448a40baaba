//! How a running soak shows itself to other processes: its [`Status`], and pictures for viewers.
//!
//! They talk through small files in a hidden folder, so it works wherever the soak's folder can be
//! reached, such as on the login node of a cluster. The hidden folder is removed when the run ends.
//!
//! | File | Written by | Holds |
//! |---|---|---|
//! | `status` | the soak, about once a second | a [`Heartbeat`] |
//! | `ID.request` | a viewer, each time it looks | the areas and scales that its screen needs |
//! | `ID.picture` | the soak | the density of the cells in those areas |
//!
//! Each is replaced by a rename, so a reader never sees half of one. None is synced, and nothing
//! that goes wrong with them can end the soak. The soak draws only while somebody asks.

mod picture;
mod status;
mod watcher;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checkpoint::Totals;
use super::folder::{Folder, age_of};
use super::state::State;
use super::team::Team;
use crate::common::as_text::Text;
use crate::{Count, Error, Result, Simulation};
use picture::{Picture, Query};
pub use status::Status;
pub use watcher::Watcher;

const FOLDER: &str = ".lifebench-live";
const STATUS: &str = "status";

/// What a soak says about itself between checkpoints.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heartbeat {
    pub generation: Text<Count>,
    /// The last state that the soak has worked out, which may be some generations old.
    pub sample: State,
    pub rate: f64,
    pub time_left: Option<Duration>,
    pub memory: u64,
    pub totals: Totals,
}

fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let unfinished = path.with_added_extension("unfinished");
    // A leftover is removed instead of opened, because it might be a symbolic link.
    let _ = fs::remove_file(&unfinished);
    let bytes = serde_json::to_vec(value).expect("it is plain data");
    let written = File::create_new(&unfinished)
        .and_then(|mut file| std::io::Write::write_all(&mut file, &bytes));
    written
        .and_then(|()| fs::rename(&unfinished, path))
        .map_err(|error| Error::from(error).in_file(path.display()))
}

/// Returns `None` if the file is missing or is not understood.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    const MOST_BYTES: u64 = 64 << 20;
    let mut bytes = Vec::new();
    File::open(path.is_file().then_some(path)?)
        .ok()?
        .take(MOST_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// The soak's side. Only rank 0 touches the files.
pub struct Publisher {
    folder: PathBuf,
    team: Team,
}

impl Publisher {
    pub fn new(Folder(folder): &Folder, team: &Team) -> Self {
        let publisher = Self { folder: folder.join(FOLDER), team: team.clone() };
        if team.rank() == 0 {
            // A run that was killed has left its files.
            let _ = fs::remove_dir_all(&publisher.folder);
            let _ = fs::create_dir(&publisher.folder);
        }
        publisher
    }

    /// Writes `heartbeat`, and answers the viewers. All ranks must call it together.
    pub fn publish(&self, heartbeat: &Heartbeat, simulation: &Simulation) -> Result<()> {
        let requests = self.team.run_on(0, || {
            let _ = write(&self.folder.join(STATUS), heartbeat);
            Ok(self.requests())
        })?;
        for (id, queries) in requests {
            let shares = self.team.gather(Ok(Picture::of(simulation, &queries).ok()))?;
            let picture = shares.into_iter().reduce(|a, b| Some(a?.joined(b?))).flatten();
            if let Some(picture) = picture.filter(|_| self.team.rank() == 0) {
                let _ = write(&self.folder.join(id).with_added_extension("picture"), &picture);
            }
        }
        Ok(())
    }

    /// Takes each viewer's request. A viewer that is still there soon makes another.
    fn requests(&self) -> Vec<(String, Vec<Query>)> {
        /// A picture of this age belongs to a viewer that was killed.
        const ABANDONED: Duration = Duration::from_secs(600);
        let take = |path: PathBuf| {
            let is_request = path.extension()? == "request";
            let queries = is_request.then(|| read(&path)).flatten();
            if is_request || age_of(&path)? > ABANDONED {
                let _ = fs::remove_file(&path);
            }
            Some((path.file_stem()?.to_str()?.to_owned(), queries?))
        };
        fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| take(entry.path()))
            .collect()
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        if self.team.rank() == 0 {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
