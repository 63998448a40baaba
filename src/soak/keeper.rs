//! What a running soak keeps in its folder. Rank 0 writes all but the other ranks' cells.

use super::Team;
use super::checkpoint::{self, Head};
use super::folder::{Folder, Lock};
use super::history::{Log, Sample};
use super::repeats::Seen;
use super::start::pooled_state;
use super::state::State;
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::{Cells, Count};

pub struct Keeper {
    pub folder: Folder,
    pub team: Team,
    /// Its state is that of the newest checkpoint. The rest is kept up for the next one.
    pub head: Head,
    /// The number of the newest good checkpoint, and of the next, which no file has.
    newest: u64,
    next: u64,
    /// On rank 0.
    history: Option<(Log, Seen)>,
    _lock: Option<Lock>,
}

impl Keeper {
    /// Clears away what a crash has left. It may have warnings about that and the history.
    pub fn open(
        folder: Folder,
        lock: Option<Lock>,
        newest: u64,
        mut head: Head,
        team: &Team,
    ) -> Result<(Self, Vec<String>)> {
        let mut history = None;
        let (next, warnings) = team.ask(0, || {
            let highest = folder.names()?.iter().map(|name| name.checkpoint).fold(newest, u64::max);
            let complete = folder.checkpoints()?;
            folder.prune(|checkpoint| complete.contains(&checkpoint))?;
            let (mut seen, mut samples) = (Seen::new(&head.rule.0), 0);
            let (log, warning) = Log::open(&folder, &head, &mut |sample| {
                samples += 1;
                seen.add(&sample.state);
            })?;
            head.samples = samples;
            history = Some((log, seen));
            let headless = (highest > newest && !complete.contains(&highest)).then(|| {
                let generation = &head.state.generation;
                format!(
                    "checkpoint {highest} was not finished, or has lost its head; falling back to \
                     generation {generation}"
                )
            });
            Ok((highest + 1, Vec::from_iter(headless.into_iter().chain(warning))))
        })?;
        Ok((
            Self { folder, team: team.clone(), head, newest, next, history, _lock: lock },
            warnings,
        ))
    }

    /// Adds a row that the next checkpoint will vouch for.
    pub fn record(&mut self, sample: &Sample) -> Result<()> {
        self.with_history(|log, seen, _| log.add(sample).map(|()| seen.add(&sample.state)))?;
        self.head.samples += 1;
        self.head.last_sample = Some(Text(sample.state.generation.clone()));
        Ok(())
    }

    /// Two generations whose samples were equal, if there are any yet.
    pub fn equal_samples(&mut self) -> Result<Option<[Count; 2]>> {
        let pair =
            self.with_history(|_, seen, _| Ok(seen.pair.take().map(|pair| pair.map(Text))))?;
        Ok(pair.map(|pair| pair.map(|Text(generation)| generation)))
    }

    /// Saves a checkpoint, and only then deletes all but it and the good one before it.
    /// It brings `known`, a recent state, up to `generation`.
    pub fn save(&mut self, cells: &dyn Cells, generation: &Count, known: &mut State) -> Result<()> {
        self.with_history(|log, _, _| log.sync())?;
        let mut head = self.head.clone();
        head.state.generation = generation.clone();
        let state = || match known.generation == *generation {
            true => Ok(known.clone()),
            false => pooled_state(cells.summary(), generation, &self.team),
        };
        checkpoint::write(&self.folder, self.next, &mut head, cells, state, &self.team)?;
        known.clone_from(&head.state);
        let kept = [self.newest, self.next];
        (self.head, self.newest, self.next) = (head, self.next, self.next + 1);
        self.team.ask(0, || self.folder.prune(|checkpoint| kept.contains(&checkpoint)))
    }

    pub fn draw(&mut self) -> Result<()> {
        self.with_history(|log, _, folder| log.draw(folder))
    }

    fn with_history<T: serde::Serialize + serde::de::DeserializeOwned>(
        &mut self,
        work: impl FnOnce(&mut Log, &mut Seen, &Folder) -> Result<T>,
    ) -> Result<T> {
        self.team.ask(0, || {
            let (log, seen) = self.history.as_mut().expect("rank 0 has the history");
            work(log, seen, &self.folder)
        })
    }
}
