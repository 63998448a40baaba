//! What can be told about a soak from outside, whether or not it is running.

use std::path::Path;
use std::time::Duration;

use super::{FOLDER, Heartbeat, STATUS, read};
use crate::common::as_text::Text;
use crate::soak::checkpoint::Head;
use crate::soak::folder::{FileName, Folder, age_of};
use crate::soak::state::since;
use crate::{Count, Result, Rule, Summary};

/// The state of a soak. For one that is not running, it is that of its newest checkpoint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// Whether a process is working on it.
    pub is_running: bool,
    /// The rule, with its lattice and edges.
    pub rule: Rule,
    /// The generation that it has reached.
    pub generation: Count,
    /// The generation at which it ends, if it was given a number of generations.
    pub goal: Option<Count>,
    /// The cells at [`Self::sample_generation`].
    pub sample: Summary,
    /// The last generation whose cells it has counted.
    pub sample_generation: Count,
    /// Generations a second. If it is not running, this is the mean of all its stepping.
    pub rate: Option<f64>,
    /// The time until this run ends, if it is running and has a foreseeable end.
    pub time_left: Option<Duration>,
    /// Its resident memory in bytes, if it is running.
    pub memory: Option<u64>,
    /// How long ago it last reported these figures, if it is running.
    pub reported: Option<Duration>,
    /// The generation of the newest checkpoint.
    pub checkpoint: Count,
    /// How long ago that was written.
    pub checkpoint_age: Duration,
    /// The number of spot checks that have passed.
    pub spot_checks: u64,
    /// The share of the work that those covered, from 0 to 1.
    pub checked_share: f64,
    /// The number of failed spot checks whose evidence is in the folder.
    pub failed_checks: usize,
}

impl Status {
    /// Reads the status of the soak in the folder at `path`. It changes nothing, and reads no
    /// cells.
    pub fn read(path: &Path) -> Result<Self> {
        let folder = Folder(path.to_owned());
        let (number, head) = newest_head(&folder)?;
        let is_running = folder.is_locked();
        let heartbeat_path = path.join(FOLDER).join(STATUS);
        let heartbeat = is_running.then(|| read::<Heartbeat>(&heartbeat_path)).flatten();
        let heartbeat = heartbeat.filter(|it| it.generation.0 >= head.state.generation);
        let (totals, sample) =
            heartbeat.as_ref().map_or((head.totals, &head.state), |it| (it.totals, &it.sample));
        let mean_rate = since(&head.origin.generation, &head.state.generation).to_f64()
            / totals.stepping_seconds;
        let has_evidence = |number: &usize| path.join(format!("mismatch-{number}")).is_dir();
        Ok(Self {
            is_running,
            rule: head.rule.0.clone(),
            generation: heartbeat
                .as_ref()
                .map_or(&head.state.generation, |it| &it.generation.0)
                .clone(),
            goal: head.plan.generations.as_ref().map(|Text(goal)| &head.origin.generation + goal),
            sample: sample.summary.clone(),
            sample_generation: sample.generation.clone(),
            rate: Some(heartbeat.as_ref().map_or(mean_rate, |it| it.rate))
                .filter(|rate| rate.is_normal()),
            time_left: heartbeat.as_ref().and_then(|it| it.time_left),
            memory: heartbeat.as_ref().map(|it| it.memory),
            reported: heartbeat.as_ref().and_then(|_| age_of(&heartbeat_path)),
            checkpoint: head.state.generation.clone(),
            checkpoint_age: age_of(&folder.path(FileName::head(number))).unwrap_or_default(),
            spot_checks: totals.spot_checks,
            checked_share: totals.checked_share(),
            failed_checks: (1..).take_while(has_evidence).count(),
        })
    }

    /// Whether it has reached its goal, and saved that.
    pub fn is_finished(&self) -> bool {
        self.goal.as_ref().is_some_and(|goal| *goal <= self.checkpoint)
    }
}

/// The newest head that can be read, with the number of its checkpoint.
fn newest_head(folder: &Folder) -> Result<(u64, Head)> {
    loop {
        let listed = folder.checkpoints()?;
        let heads = listed.iter().map(|&number| Ok((number, Head::read(folder, number)?)));
        match heads.reduce(|newer: Result<_>, older| newer.or_else(|error| older.or(Err(error)))) {
            // A running soak has replaced the listed checkpoints in the meantime, so try again.
            Some(Err(_)) if folder.checkpoints()? != listed => {}
            Some(found) => return found,
            None if !folder.0.exists() => return Err(folder.error("there is no such folder")),
            None if folder.is_locked() => {
                return Err(
                    folder.error("its soak is still writing the first checkpoint; ask again soon")
                );
            }
            None => return Err(folder.error("it holds no soak")),
        }
    }
}
