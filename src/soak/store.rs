//! The checkpoints and the history of a running soak, kept consistent with each other.
//!
//! The history is synced before each checkpoint, and the checkpoint names its last row. When a soak
//! resumes, the rows after that one are removed, and the run takes those samples again.
//!
//! Each rank writes its own cells. Rank 0 writes everything else.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoint::{self, Head};
use super::folder::{Folder, HISTORY, Lock, WithPath};
use super::history::{COLUMNS, Sample, write_header};
use super::repeats::RepeatDetector;
use super::state::State;
use super::team::Team;
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::{Count, Simulation};

pub struct SoakStore {
    pub folder: Folder,
    pub team: Team,
    /// Its `state` and `parts` are those of the newest checkpoint. The other fields are kept up to
    /// date for the next checkpoint.
    pub head: Head,
    /// The number of the newest good checkpoint.
    newest: u64,
    /// The number for the next checkpoint, which no file in the folder has yet.
    next: u64,
    /// Only rank 0 has the history and the lock.
    history: Option<HistoryFile>,
    _lock: Option<Lock>,
}

impl SoakStore {
    /// Takes over `folder`, whose newest good checkpoint has the number `newest` and the given
    /// `head`. It deletes unfinished checkpoints, and truncates the history to match `head`.
    /// Returns the store, and warnings about anything that was lost.
    pub fn open(
        folder: Folder,
        lock: Option<Lock>,
        newest: u64,
        mut head: Head,
        team: &Team,
    ) -> Result<(Self, Vec<String>)> {
        let mut history = None;
        let (next, warnings) = team.run_on(0, || {
            let highest = folder.names()?.iter().map(|name| name.checkpoint).fold(newest, u64::max);
            let complete = folder.checkpoints()?;
            folder.prune(|checkpoint| complete.contains(&checkpoint))?;
            let mut warnings = Vec::new();
            if highest > newest && !complete.contains(&highest) {
                warnings.push(format!(
                    "checkpoint {highest} was not finished, or has lost its head; falling back to \
                     generation {}",
                    head.state.generation
                ));
            }
            let file = history.insert(HistoryFile::open(&folder, &head)?);
            warnings.extend(file.truncate_to(&folder, &mut head).with_path(&file.path)?);
            Ok((highest + 1, warnings))
        })?;
        let store = Self { folder, team: team.clone(), head, newest, next, history, _lock: lock };
        Ok((store, warnings))
    }

    /// Appends a row to the history. The next checkpoint records that the row exists.
    pub fn record(&mut self, sample: &Sample) -> Result<()> {
        self.with_history(|history| history.append(sample))?;
        self.head.samples += 1;
        self.head.last_sample = Some(Text(sample.state.generation.clone()));
        Ok(())
    }

    /// Takes the generations of two equal samples, if the history has any yet.
    pub fn equal_samples(&mut self) -> Result<Option<[Count; 2]>> {
        let pair = self.with_history(|it| Ok(it.repeats.pair.take().map(|pair| pair.map(Text))))?;
        Ok(pair.map(|pair| pair.map(|Text(generation)| generation)))
    }

    /// Writes a checkpoint of `simulation`, and then deletes all others but the last good one.
    /// `last_state` is brought up to date on the way, unless it is already.
    pub fn save(&mut self, simulation: &Simulation, last_state: &mut State) -> Result<()> {
        self.with_history(|history| history.file.sync_data().with_path(&history.path))?;
        let mut head = self.head.clone();
        head.state.generation = simulation.generation().clone();
        let state = || match last_state.generation == *simulation.generation() {
            true => Ok(last_state.clone()),
            false => self.team.state_of(simulation),
        };
        checkpoint::write(&self.folder, self.next, &mut head, simulation, state, &self.team)?;
        last_state.clone_from(&head.state);
        let kept = [self.newest, self.next];
        (self.head, self.newest, self.next) = (head, self.next, self.next + 1);
        self.team.run_on(0, || self.folder.prune(|checkpoint| kept.contains(&checkpoint)))
    }

    #[cfg(feature = "report")]
    pub fn save_plot(&mut self) -> Result<()> {
        let folder = self.folder.clone();
        let path = folder.0.join(super::folder::PLOT);
        self.with_history(|history| folder.replace(&path, history.plot.svg()?.as_bytes()))
    }

    /// Does `work` on rank 0, and returns its result on every rank.
    fn with_history<T: Serialize + DeserializeOwned>(
        &mut self,
        work: impl FnOnce(&mut HistoryFile) -> Result<T>,
    ) -> Result<T> {
        self.team.run_on(0, || work(self.history.as_mut().expect("rank 0 has the history")))
    }
}

/// The open `history.csv`, and what is worked out from its rows.
struct HistoryFile {
    path: PathBuf,
    file: File,
    repeats: RepeatDetector,
    #[cfg(feature = "report")]
    plot: super::plot::Plot,
}

impl HistoryFile {
    fn open(folder: &Folder, head: &Head) -> Result<Self> {
        let path = folder.0.join(HISTORY);
        let file = File::options().read(true).append(true).create(true).open(&path);
        Ok(Self {
            file: file.with_path(&path)?,
            path,
            repeats: RepeatDetector::new(&head.rule.0),
            #[cfg(feature = "report")]
            plot: super::plot::Plot::new(&head.rule.0),
        })
    }

    /// Reads the rows up to the last one that `head` names, and removes all later ones.
    ///
    /// If any of those rows is missing or unreadable, it goes on without that row, keeps a copy of
    /// the file and returns a warning. It sets `head.samples` to the number of rows that are left.
    fn truncate_to(&mut self, folder: &Folder, head: &mut Head) -> Result<Option<String>> {
        let last = head.last_sample.as_ref().map(|last| &last.0);
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader.flexible(true).has_headers(false).from_reader(&self.file);
        let (mut row, mut reached, mut good_rows) = (csv::ByteRecord::new(), None, 0);
        // The bytes before the first bad row stay, and the good rows after it are written again.
        let (mut kept_bytes, mut rescued) = (0, None::<Vec<Sample>>);
        let mut is_first = true;
        while reached.as_ref() != last && reader.read_byte_record(&mut row).unwrap_or(false) {
            if std::mem::take(&mut is_first) {
                if row == COLUMNS[..] {
                    continue;
                }
                rescued = Some(Vec::new());
            }
            let is_in_order = |Sample { state, .. }: &Sample| {
                let generation = Some(&state.generation);
                reached.as_ref() < generation && generation <= last
            };
            let row = csv::StringRecord::from_byte_record_lossy(row.clone());
            let Some(sample) = Sample::parse(&row).filter(is_in_order) else {
                rescued.get_or_insert_default();
                continue;
            };
            let (state, origin) = (&sample.state, &head.origin);
            if state.generation == origin.generation
                && state.summary.digest != origin.summary.digest
            {
                // This is the history of another pattern.
                break;
            }
            good_rows += 1;
            self.repeats.add(state);
            #[cfg(feature = "report")]
            self.plot.add(&sample);
            reached = Some(state.generation.clone());
            match &mut rescued {
                Some(samples) => samples.push(sample),
                None => kept_bytes = reader.position().byte(),
            }
        }
        let is_intact = reached.as_ref() == last && rescued.is_none() && good_rows >= head.samples;
        head.samples = good_rows;
        let mut warning = None;
        if let Some(last) = last.filter(|_| !is_intact) {
            let mut text = format!(
                "{} is missing or damaged, and may lack some rows up to generation {last}",
                self.path.display()
            );
            if self.file.metadata()?.len() > kept_bytes {
                let copy = folder.unused_path("history-damaged", ".csv");
                fs::copy(&self.path, &copy)?;
                text += &format!("; it is kept as {}", copy.display());
            }
            warning = Some(text);
        }
        self.file.set_len(kept_bytes)?;
        if kept_bytes == 0 {
            write_header(&mut self.file)?;
        }
        // An editor may have dropped the last line end, or made it CR LF.
        let mut last_byte = [0];
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last_byte)?;
        if last_byte != *b"\n" {
            self.file.write_all(b"\n")?;
        }
        rescued.iter().flatten().try_for_each(|sample| sample.write(&mut self.file))?;
        Ok(warning)
    }

    /// Appends a row. If the disk fills up in the middle of the row, that piece is removed again.
    fn append(&mut self, sample: &Sample) -> Result<()> {
        let length = self.file.seek(SeekFrom::End(0)).with_path(&self.path)?;
        let written = sample.write(&mut self.file);
        written.inspect_err(|_| drop(self.file.set_len(length))).with_path(&self.path)?;
        self.repeats.add(&sample.state);
        #[cfg(feature = "report")]
        self.plot.add(sample);
        Ok(())
    }
}
