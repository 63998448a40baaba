//! One thread of a census.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::fast::FastPath;
use super::tally::{Catalogue, Entry, MOST_SAMPLES, ObjectId, Tally, is_unsettled};
use super::{Census, general};
use crate::common::random::mix;
use crate::ensemble::objects::Finder;
use crate::{Control, Count, Options, Result, Rule};

/// The result of a batch of soups.
#[derive(Default)]
pub struct Batch {
    pub tally: Tally,
    /// The number of soups that were counted on both paths.
    pub checked: u64,
    /// The number of a soup on which the two differ.
    pub mismatch: Option<u64>,
}

pub struct Worker<'a> {
    census: &'a Census,
    options: Options,
    /// It is `None` if every soup takes the general path.
    fast: Option<FastPath>,
    catalogue: Catalogue,
    /// The entries of the current batch, by id, and the ids that it has used.
    entries: Vec<Entry>,
    used: Vec<ObjectId>,
}

impl<'a> Worker<'a> {
    pub fn new(census: &'a Census, options: Options) -> Result<Self> {
        let catalogue = Catalogue::new(Finder::new(&Rule::life(), &Count::ZERO, options)?);
        let fast = census.is_fast.then(|| FastPath::new(options.simd));
        Ok(Self { census, options, fast, catalogue, entries: Vec::new(), used: Vec::new() })
    }

    /// Counts the soups with the given `numbers`. Those up to `always_checked` take both paths, as
    /// does a random sample of the others.
    pub fn count(
        &mut self,
        numbers: RangeInclusive<u64>,
        always_checked: u64,
        control: &Control,
    ) -> Result<Batch> {
        const CHECKED_ONE_IN: u64 = 4096;
        let (root, symmetry) = (&self.census.root, self.census.symmetry);
        let (mut batch, mut seed, mut objects) = (Batch::default(), root.clone(), Vec::new());
        let key = xxhash_rust::xxh3::xxh3_64(root.as_bytes());
        for number in numbers.clone() {
            seed.truncate(root.len());
            write!(seed, "{number}").expect("a string can grow");
            objects.clear();
            let is_counted = match &mut self.fast {
                Some(fast) => {
                    fast.count(&symmetry.rows(&seed), &mut self.catalogue, &mut objects)?
                }
                None => false,
            };
            if !is_counted
                || number <= always_checked
                || mix(key, number).is_multiple_of(CHECKED_ONE_IN)
            {
                let found = general::count(
                    symmetry.soup(&seed),
                    &mut self.catalogue.finder,
                    &self.options,
                    control,
                )?;
                let mut fast = std::mem::take(&mut objects);
                self.catalogue.list(&found, &mut objects);
                fast.sort_unstable();
                objects.sort_unstable();
                batch.checked += u64::from(is_counted);
                if is_counted && fast != objects {
                    batch.mismatch.get_or_insert(number);
                }
            }
            self.record(number, &objects);
        }
        let entry = |id: ObjectId| {
            (self.catalogue.apgcodes[id].clone(), std::mem::take(&mut self.entries[id]))
        };
        batch.tally =
            Tally { soups: numbers.into(), objects: self.used.drain(..).map(entry).collect() };
        Ok(batch)
    }

    fn record(&mut self, number: u64, objects: &[ObjectId]) {
        self.entries.resize_with(self.catalogue.apgcodes.len(), Entry::default);
        for &id in objects {
            let Entry { count, soups } = &mut self.entries[id];
            if *count == 0 {
                self.used.push(id);
            }
            *count += 1;
            let has_room = soups.len() < MOST_SAMPLES || is_unsettled(&self.catalogue.apgcodes[id]);
            if has_room && soups.last() != Some(&number) {
                soups.push(number);
            }
        }
    }
}
