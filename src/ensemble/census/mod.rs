//! A census: the objects that random soups of B3/S23 leave, counted by apgcode.
//!
//! Nearly every soup takes the [`fast`] path. The [`general`] path does the others, and checks a
//! sample.

mod fast;
mod file;
mod general;
mod page;
mod report;
mod tally;
mod worker;

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use super::dealer::{Sink, deal};
use super::work_file::{Lock, Purpose, open_if_there};
use super::{Ranges, Shard};
use crate::common::text::quoted;
use crate::{Control, Error, MemoryLimit, Options, Result, Symmetry, files};
pub use report::{CensusReport, CensusRow};
use tally::Tally;
use worker::{Batch, Worker};

/// Runs the soups of apgsearch under B3/S23, and counts the objects that they leave.
///
/// The seed of a soup is the root, followed by the soup's number in decimal.
///
/// ```
/// use lifebench::ensemble::Census;
///
/// let report = Census::new("k_lifebenchCup", 0..=299).run(&lifebench::Control::new())?;
/// assert_eq!(report.objects[0].name, Some("block"));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Census {
    root: String,
    soups: Ranges,
    symmetry: Symmetry,
    shard: Shard,
    options: Options,
    is_fast: bool,
}

impl Census {
    /// A census of the soups with the given numbers, without symmetry.
    pub fn new(root: &str, soups: impl Into<Ranges>) -> Self {
        let (symmetry, shard, options) = Default::default();
        Self { root: root.to_owned(), soups: soups.into(), symmetry, shard, options, is_fast: true }
    }

    /// Sets the symmetry of the soups.
    #[must_use]
    pub fn with_symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Runs only a part of the soups. [`Self::merge`] adds up the parts.
    #[must_use]
    pub fn with_shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Sets the instruction set, and the memory limit for all threads together.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Counts every soup on the general path, which is about 50 times slower. It is there to check
    /// the fast path.
    #[must_use]
    pub fn without_fast_path(self) -> Self {
        Self { is_fast: false, ..self }
    }

    /// The number of soups, which is what the [progress](Control::progress) counts up to. It fails
    /// if the census would be refused.
    pub fn count(&self) -> Result<u64> {
        const MOST_SOUPS: u128 = 1_000_000_000_000_000;
        self.options.simd.require()?;
        self.options.memory.check(BYTES_PER_THREAD.into(), "a census")?;
        if self.root.contains(char::is_control) || self.root.len() > 1000 {
            return Err(Error::invalid(
                "a root is at most 1,000 bytes of text, without control characters",
            ));
        }
        match self.soups.len() {
            1..=MOST_SOUPS => Ok(self.own_soups().len() as u64),
            soups => Err(Error::invalid(format!(
                "a census has from 1 to 10^15 soups, and this has {soups}"
            ))),
        }
    }

    /// Runs the soups. If `control` stops it, the report is of those that were finished.
    pub fn run(&self, control: &Control) -> Result<CensusReport> {
        self.count()?;
        self.finish(Tally::default(), None, control)
    }

    /// Like [`Self::run`], and saves the counts in the CSV file at `path` every second or so. The
    /// soups that the file has already are not run again. It is refused if it has any that are not
    /// part of this census.
    pub fn run_in_file(&self, path: &Path, control: &Control) -> Result<CensusReport> {
        self.count()?;
        let _lock = Lock::new(path)?;
        let resume = |old: File| {
            let Some((root, symmetry, tally)) = file::read(old, Purpose::Resuming)? else {
                return Ok(Tally::default());
            };
            let is_ours = (&root, symmetry) == (&self.root, self.symmetry);
            if is_ours && tally.soups.without(&self.own_soups()).is_empty() {
                return Ok(tally);
            }
            Err(Error::invalid(format!(
                "it holds another census, of the soups {} with the root {} and the symmetry \
                 {symmetry}; to keep that, write to another file",
                tally.soups,
                quoted(&root)
            )))
        };
        let old = open_if_there(path)?.map(resume).transpose();
        self.finish(
            old.map_err(|error| error.in_file(path.display()))?.unwrap_or_default(),
            Some(path),
            control,
        )
    }

    /// Adds up the CSV files of several shards. They must have the same root and symmetry, and no
    /// soup in common.
    pub fn merge(paths: &[impl AsRef<Path>]) -> Result<CensusReport> {
        let (mut kind, mut sum) = (None, Tally::default());
        for path in paths.iter().map(AsRef::as_ref) {
            let mut add = || {
                let Some((root, symmetry, tally)) =
                    file::read(File::open(path)?, Purpose::Merging)?
                else {
                    return Ok(());
                };
                if *kind.get_or_insert_with(|| (root.clone(), symmetry)) != (root, symmetry) {
                    return Err(Error::invalid(
                        "it has another root or symmetry than the files before it",
                    ));
                }
                if tally.soups.without(&sum.soups) != tally.soups {
                    return Err(Error::invalid("some of its soups are also in a file before it"));
                }
                sum.add(tally);
                Ok(())
            };
            add().map_err(|error| error.in_file(path.display()))?;
        }
        let (root, symmetry) = kind.unwrap_or_default();
        Ok(CensusReport::new(&root, symmetry, &sum))
    }

    fn own_soups(&self) -> Ranges {
        self.shard.share(&self.soups, 0)
    }

    /// Runs the soups that `tally` lacks.
    fn finish(&self, tally: Tally, path: Option<&Path>, control: &Control) -> Result<CensusReport> {
        let (began, resumed, left) =
            (Instant::now(), tally.soups.len() as u64, self.own_soups().without(&tally.soups));
        let memory = self.options.memory.bytes();
        let threads = (memory / BYTES_PER_THREAD).clamp(1, rayon::current_num_threads() as u64);
        let options = self.options.with_memory(MemoryLimit::new(memory / threads));
        // The first few soups are always checked, so that even a small census has a sample.
        let always_checked =
            left.ranges().next().map_or(0, |first| first.start().saturating_add(3));
        let mut recorder = Recorder {
            census: self,
            tally,
            checked: 0,
            mismatch: None,
            path,
            next_save: began,
            control,
        };
        let outcome = deal(
            left.ranges().flat_map(batches),
            &mut recorder,
            threads as usize,
            control,
            |dealer| {
                let mut worker = Worker::new(self, options)?;
                while let Some((ticket, numbers)) = dealer.take() {
                    dealer
                        .hand_in(ticket, worker.count(numbers, always_checked, &dealer.control)?)?;
                }
                Ok(())
            },
        );
        let time = began.elapsed();
        recorder.save_now()?;
        let Recorder { tally, checked, mismatch, .. } = recorder;
        if mismatch.is_none() {
            outcome?;
        }
        let report = CensusReport::new(&self.root, self.symmetry, &tally);
        let (is_complete, mismatch) =
            (tally.soups == self.own_soups(), mismatch.map(|number| report.seed(number)));
        Ok(CensusReport { is_complete, resumed, time, checked, mismatch, ..report })
    }
}

/// A thread's boards and its tables, when they are full.
const BYTES_PER_THREAD: u64 = 32 << 20;

/// Cuts `numbers` into batches that take a few milliseconds each.
fn batches(numbers: RangeInclusive<u64>) -> impl Iterator<Item = RangeInclusive<u64>> {
    const LENGTH: u64 = 128;
    let last = *numbers.end();
    numbers
        .step_by(LENGTH as usize)
        .map(move |first| first..=first.saturating_add(LENGTH - 1).min(last))
}

/// Adds up the batches, and keeps the file up to date.
struct Recorder<'a> {
    census: &'a Census,
    tally: Tally,
    checked: u64,
    mismatch: Option<u64>,
    path: Option<&'a Path>,
    next_save: Instant,
    control: &'a Control,
}

impl Recorder<'_> {
    fn save_now(&mut self) -> Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        let (began, Census { root, symmetry, .. }) = (Instant::now(), self.census);
        files::save(path, |output| {
            CensusReport::new(root, *symmetry, &self.tally).write_csv(output)
        })?;
        // The threads wait while it saves, which must not cost them more than 1% of their time.
        self.next_save = began + (100 * began.elapsed()).max(Duration::from_secs(1));
        Ok(())
    }
}

impl Sink<Batch> for Recorder<'_> {
    fn add(&mut self, Batch { tally, checked, mismatch }: Batch) -> Result<()> {
        self.checked += checked;
        if mismatch.is_some() {
            self.mismatch = mismatch;
            return Err(Error::invalid("the two paths differ"));
        }
        self.tally.add(tally);
        self.control.set_progress(self.tally.soups.len() as f64);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        if Instant::now() < self.next_save { Ok(()) } else { self.save_now() }
    }
}
