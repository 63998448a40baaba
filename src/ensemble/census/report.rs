//! The result of a census.

use std::cmp::Reverse;
use std::time::Duration;

use super::tally::{Entry, Tally, is_unsettled};
use crate::Symmetry;
use crate::ensemble::{Ranges, common_name};

/// One kind of object in a census.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CensusRow {
    /// Its apgcode, such as `xs4_33`.
    pub apgcode: String,
    /// Its usual name, such as `block`, if it is a well-known object.
    pub name: Option<&'static str>,
    /// How often it was found.
    pub count: u64,
    /// Its share of all the objects, from 0 to 1.
    pub frequency: f64,
    /// The numbers of the first ten soups that have it.
    pub soups: Vec<u64>,
}

/// The result of a [`Census`](super::Census).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusReport {
    /// The text that every seed starts with.
    pub root: String,
    /// The symmetry of the soups.
    pub symmetry: Symmetry,
    /// The numbers of the soups that have been counted.
    pub soups: Ranges,
    /// The objects, commonest first.
    pub objects: Vec<CensusRow>,
    /// False if the census was stopped before its end, or had a mismatch.
    pub is_complete: bool,
    /// How many of the soups were read from a file, and not run in this call.
    pub resumed: u64,
    /// The time for the other soups, with their checks.
    pub time: Duration,
    /// How many of those were also counted on the general path.
    pub checked: u64,
    /// The seed of a soup that the two paths counted differently. The census ends before it.
    pub mismatch: Option<String>,
}

impl CensusReport {
    pub(super) fn new(root: &str, symmetry: Symmetry, tally: &Tally) -> Self {
        let total = tally.object_count() as f64;
        let row = |(apgcode, Entry { count, soups }): (&String, &Entry)| CensusRow {
            apgcode: apgcode.clone(),
            name: common_name(apgcode),
            count: *count,
            frequency: *count as f64 / total,
            soups: soups.clone(),
        };
        let mut objects = Vec::from_iter(tally.objects.iter().map(row));
        objects.sort_by_key(|row| Reverse(row.count));
        Self {
            root: root.to_owned(),
            symmetry,
            soups: tally.soups.clone(),
            objects,
            is_complete: true,
            resumed: tally.soups.len() as u64,
            time: Duration::ZERO,
            checked: 0,
            mismatch: None,
        }
    }

    /// The number of all objects.
    pub fn object_count(&self) -> u64 {
        self.objects.iter().fold(0, |sum, row| sum.saturating_add(row.count))
    }

    /// The seed of the soup with the given `number`.
    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.root)
    }

    /// The seed of the first soup that has the object of `row`.
    pub fn first_seed(&self, row: &CensusRow) -> String {
        row.soups.first().map_or_else(String::new, |&number| self.seed(number))
    }

    /// The seeds of the soups that did not settle.
    pub fn unsettled(&self) -> Vec<String> {
        let rows = self.objects.iter().filter(|row| is_unsettled(&row.apgcode));
        rows.flat_map(|row| &row.soups).map(|&number| self.seed(number)).collect()
    }
}
