//! Ranking engines over several workloads.
//!
//! A mean over whatever an engine has finished would favour one that got only easy work. So a
//! ranking uses only the workloads that all of its engines have finished.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Row;
use super::estimate::Estimate;
use crate::engine::Origin;

pub struct Ranking<'a> {
    /// The fastest first.
    pub entries: Vec<Entry<'a>>,
    /// The number of workloads that they share.
    pub shared: usize,
    /// The engines that share no workload with all of those.
    pub left_out: Vec<String>,
}

pub struct Entry<'a> {
    pub label: String,
    /// One of its rows.
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only the plots name the row"))]
    pub row: &'a Row,
    /// The geometric mean of its times, as a multiple of that of the first entry.
    pub ratio: Estimate,
}

/// An engine's verified rows, by the index of their workload.
type Finished<'a> = BTreeMap<usize, (&'a Row, Estimate)>;

impl<'a> Ranking<'a> {
    /// Ranks the engines that have finished at least `least` of the `workloads`. Rows with the same
    /// `label` count as one engine, with the best of their times, and rows with none are ignored.
    ///
    /// Engines join one at a time, as long as some workload is still shared. The user's come first,
    /// and then those that have finished most.
    pub fn new(
        workloads: &[&'a [Row]],
        least: usize,
        label: impl Fn(&Row) -> Option<String>,
    ) -> Self {
        let mut engines = BTreeMap::<String, Finished<'a>>::new();
        for (index, rows) in workloads.iter().enumerate() {
            // A workload's rows are sorted by time.
            for (row, time, label) in
                rows.iter().filter_map(|it| Some((it, Estimate::of(it)?, label(it)?)))
            {
                engines.entry(label).or_default().entry(index).or_insert((row, time));
            }
        }
        let mut engines = Vec::from_iter(engines.into_iter().filter(|it| it.1.len() >= least));
        engines.sort_by_key(|(_, finished)| {
            (finished.values().all(|(row, _)| row.origin != Origin::User), Reverse(finished.len()))
        });

        let (mut shared, mut left_out) = (Vec::from_iter(0..workloads.len()), Vec::new());
        engines.retain(|(label, finished)| {
            let joins = shared.iter().any(|index| finished.contains_key(index));
            shared.retain(|index| !joins || finished.contains_key(index));
            left_out.extend((!joins).then(|| label.clone()));
            joins
        });
        let entry = |(label, finished): (String, Finished<'a>)| {
            let mean = |part: fn(Estimate) -> f64| {
                let logarithms = shared.iter().map(|index| part(finished[index].1).ln());
                (logarithms.sum::<f64>() / shared.len() as f64).exp()
            };
            let ratio = Estimate {
                value: mean(|it| it.value),
                low: mean(|it| it.low),
                high: mean(|it| it.high),
            };
            Entry { label, row: finished[&shared[0]].0, ratio }
        };
        let mut entries = Vec::from_iter(engines.into_iter().map(entry));
        entries.sort_by(|a, b| a.ratio.value.total_cmp(&b.ratio.value));
        let best = Estimate::exact(entries.first().map_or(1.0, |entry| entry.ratio.value));
        entries.iter_mut().for_each(|entry| entry.ratio = entry.ratio.over(best));
        Self { entries, shared: shared.len(), left_out }
    }

    /// Says what it is based on, given the number of workloads in all.
    pub fn basis(&self, all: usize) -> String {
        match self.shared {
            _ if all == 1 => "on one workload".to_owned(),
            shared if shared == all => format!("on all {all} workloads"),
            shared => format!("on the {shared} of {all} workloads that these share"),
        }
    }
}
