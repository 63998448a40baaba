//! The counts of a census, and the numbers by which one thread knows its objects.

use std::collections::BTreeMap;

use ahash::AHashMap;

use crate::ensemble::Ranges;
use crate::ensemble::objects::{Finder, Objects};

/// An index into a [`Catalogue`].
pub type ObjectId = usize;

/// The objects that one thread has met.
pub struct Catalogue {
    pub finder: Finder,
    pub apgcodes: Vec<String>,
    ids: AHashMap<String, ObjectId>,
}

impl Catalogue {
    pub fn new(finder: Finder) -> Self {
        Self { finder, apgcodes: Vec::new(), ids: AHashMap::new() }
    }

    pub fn id(&mut self, apgcode: &str) -> ObjectId {
        self.ids.get(apgcode).copied().unwrap_or_else(|| {
            self.apgcodes.push(apgcode.to_owned());
            *self.ids.entry(apgcode.to_owned()).or_insert(self.apgcodes.len() - 1)
        })
    }

    /// Appends an id to `ids` for each of `objects`.
    pub fn list(&mut self, objects: &Objects, ids: &mut Vec<ObjectId>) {
        for (apgcode, &count) in &objects.counts {
            ids.extend(std::iter::repeat_n(self.id(apgcode), count as usize));
        }
    }
}

/// The most soups that are remembered for an object.
pub const MOST_SAMPLES: usize = 10;

/// Whether `apgcode` stands for a soup that did not settle.
pub fn is_unsettled(apgcode: &str) -> bool {
    apgcode.starts_with("zz_") || apgcode == "PATHOLOGICAL"
}

#[derive(Clone, Default)]
pub struct Entry {
    pub count: u64,
    /// The lowest numbers of the soups that have the object. If it did not settle, there are all.
    pub soups: Vec<u64>,
}

/// The objects of some soups.
#[derive(Clone, Default)]
pub struct Tally {
    pub soups: Ranges,
    pub objects: BTreeMap<String, Entry>,
}

impl Tally {
    /// Adds the tally of other soups.
    pub fn add(&mut self, other: Self) {
        self.soups.extend(other.soups.ranges());
        for (apgcode, Entry { count, soups }) in other.objects {
            let most = if is_unsettled(&apgcode) { usize::MAX } else { MOST_SAMPLES };
            let entry = self.objects.entry(apgcode).or_default();
            entry.count = entry.count.saturating_add(count);
            entry.soups.extend(soups);
            entry.soups.sort_unstable();
            entry.soups.truncate(most);
        }
    }

    pub fn object_count(&self) -> u64 {
        self.objects.values().fold(0, |sum, entry| sum.saturating_add(entry.count))
    }
}
