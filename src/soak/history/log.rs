//! The history in a soak's folder, kept in step with its checkpoints.
//!
//! A checkpoint names the last row before it, and the rows up to there are synced first. On resuming
//! the later rows are cut off, and are then taken again.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::{COLUMNS, Sample, write_header};
use crate::common::error::Result;
use crate::soak::checkpoint::Head;
use crate::soak::folder::{Folder, HISTORY, at};

pub struct Log {
    path: PathBuf,
    file: File,
    #[cfg(feature = "report")]
    plot: super::plot::Plot,
}

impl Log {
    /// Opens the history to go on after the last row that `head` names, and shows `replay` the rows
    /// up to there. If any of them is missing or bad, there is a warning too.
    pub fn open(
        folder: &Folder,
        head: &Head,
        replay: &mut dyn FnMut(&Sample),
    ) -> Result<(Self, Option<String>)> {
        let path = folder.0.join(HISTORY);
        let file = at(&path, File::options().read(true).append(true).create(true).open(&path))?;
        let mut log = Self {
            path: path.clone(),
            file,
            #[cfg(feature = "report")]
            plot: Default::default(),
        };
        let warning = at(&path, log.cut_back(folder, head, replay))?;
        Ok((log, warning))
    }

    fn cut_back(
        &mut self,
        folder: &Folder,
        head: &Head,
        replay: &mut dyn FnMut(&Sample),
    ) -> Result<Option<String>> {
        let (last, mut missing) = (head.last_sample.as_ref().map(|last| &last.0), head.samples);
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader.flexible(true).has_headers(false).from_reader(&self.file);
        let (mut row, mut reached) = (csv::ByteRecord::new(), None);
        // The bytes before the first bad row stay, and the good rows after it are written again.
        let (mut kept, mut rescued) = (0, None::<Vec<Sample>>);
        let mut is_first = true;
        while reached.as_ref() != last && reader.read_byte_record(&mut row).unwrap_or(false) {
            if std::mem::take(&mut is_first) {
                if row == COLUMNS[..] {
                    continue;
                }
                rescued = Some(Vec::new());
            }
            let follows = |Sample { state, .. }: &Sample| {
                let generation = Some(&state.generation);
                reached.as_ref() < generation && generation <= last
            };
            let row = csv::StringRecord::from_byte_record_lossy(row.clone());
            let Some(sample) = Sample::parse(&row).filter(follows) else {
                rescued.get_or_insert_default();
                continue;
            };
            let (state, origin) = (&sample.state, &head.origin);
            if state.generation == origin.generation
                && state.summary.digest != origin.summary.digest
            {
                // It is the history of another pattern.
                break;
            }
            replay(&sample);
            missing = missing.saturating_sub(1);
            #[cfg(feature = "report")]
            self.plot.add(&sample);
            reached = Some(sample.state.generation.clone());
            match &mut rescued {
                Some(samples) => samples.push(sample),
                None => kept = reader.position().byte(),
            }
        }
        let mut warning = None;
        let is_whole = reached.as_ref() == last && rescued.is_none() && missing == 0;
        if let Some(last) = last.filter(|_| !is_whole) {
            let mut text = format!(
                "{} is missing or damaged, and may lack some rows up to generation {last}",
                self.path.display()
            );
            if self.file.metadata()?.len() > kept {
                let copy = folder.unused("history-damaged", ".csv");
                fs::copy(&self.path, &copy)?;
                text += &format!("; it is kept as {}", copy.display());
            }
            warning = Some(text);
        }
        self.file.set_len(kept)?;
        if kept == 0 {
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

    /// Adds a whole row. If the disk fills in the middle of one, that part is cut off again.
    pub fn add(&mut self, sample: &Sample) -> Result<()> {
        let length = at(&self.path, self.file.seek(SeekFrom::End(0)))?;
        let written = sample.write(&mut self.file);
        at(&self.path, written.inspect_err(|_| drop(self.file.set_len(length))))?;
        #[cfg(feature = "report")]
        self.plot.add(sample);
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        at(&self.path, self.file.sync_data())
    }

    #[cfg(feature = "report")]
    pub fn draw(&self, folder: &Folder) -> Result<()> {
        let path = folder.0.join(crate::soak::folder::PLOT);
        folder.replace(&path, self.plot.svg()?.as_bytes())
    }

    #[cfg(not(feature = "report"))]
    pub fn draw(&self, _: &Folder) -> Result<()> {
        Ok(())
    }
}
