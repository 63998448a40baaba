//! Which engine is faster or smaller than which, as the lines of dot plots.

use std::collections::BTreeMap;

use super::plot::Dot;
use crate::bench::results::estimate::{Estimate, fastest, is_automatic, is_choice};
use crate::bench::results::ranking::Ranking;
use crate::bench::results::table::{duration, factor};
use crate::bench::results::{Report, Row};
use crate::common::text::printable;
use crate::engine::Origin;

/// Ranks each thread count and instruction set of the engines that have finished at least `least`
/// of the `workloads`.
pub fn by_setting<'a>(workloads: &[&'a [Row]], least: usize) -> Ranking<'a> {
    let rows = workloads.iter().copied().flatten();
    let first_simd = rows.clone().find_map(|row| row.simd);
    let names_simd = rows.clone().any(|row| row.simd.is_some() && row.simd != first_simd);
    // A thread count that is tried on only a few workloads is left out, because the ranking would
    // then have no others.
    let mut tried = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
    for row in rows.filter(|row| row.threads > 1) {
        *tried.entry(&row.engine).or_default().entry(row.threads).or_default() += 1;
    }
    Ranking::new(workloads, least, |row| {
        let is_usual = row.threads <= 1
            || tried[&*row.engine].values().max() == tried[&*row.engine].get(&row.threads);
        let threads = (row.threads > 1).then(|| format!(", {} threads", row.threads));
        let simd = row.simd.filter(|_| names_simd).map(|simd| format!(", {simd}"));
        is_usual.then(|| row.label() + &threads.unwrap_or_default() + &simd.unwrap_or_default())
    })
}

pub fn of_ranking(ranking: &Ranking<'_>) -> Vec<Dot> {
    let dots = ranking.entries.iter().map(|entry| {
        let time = entry.row.median.filter(|_| ranking.shared == 1);
        let time = time.map(|time| format!(", {}", duration(time))).unwrap_or_default();
        let (note, is_ours) =
            (factor(entry.ratio.value) + &time, entry.row.origin == Origin::Lifebench);
        Dot { label: entry.label.clone(), at: entry.ratio, note, is_ours }
    });
    dots.collect()
}

/// How many times faster our best engine is than the best other one, on each workload with both.
pub fn against_others(report: &Report) -> Vec<Dot> {
    let dot = |rows| {
        let (_, ours) = fastest(rows, |row| row.origin == Origin::Lifebench)?;
        let (other, theirs) = fastest(rows, |row| row.origin != Origin::Lifebench)?;
        let at = theirs.over(ours);
        let note = format!("{} {}", factor(at.value), other.label());
        Some(Dot { label: printable(&other.workload), at, note, is_ours: at.value >= 1.0 })
    };
    report.workloads().filter_map(dot).collect()
}

/// Each engine's peak memory on one workload. It picks the workload with the most such figures,
/// and among those the one that takes the most memory.
pub fn memory(report: &Report) -> Option<(String, Vec<Dot>)> {
    let peaks = |rows: &[Row]| {
        let mut peaks = BTreeMap::new();
        for row in rows.iter().filter(|row| Estimate::of(row).is_some()) {
            if let Some(bytes) = row.peak_bytes.filter(|&bytes| bytes > 0) {
                let (most, _) = peaks.entry(row.label()).or_insert((0, row.origin));
                *most = bytes.max(*most);
            }
        }
        peaks
    };
    let measured = report.workloads().map(|rows| (printable(&rows[0].workload), peaks(rows)));
    let interest = |peaks: &BTreeMap<String, (u64, Origin)>| {
        (peaks.len(), peaks.values().map(|it| it.0).max())
    };
    let (workload, peaks) =
        measured.filter(|it| !it.1.is_empty()).max_by_key(|it| interest(&it.1))?;
    let mut dots = Vec::from_iter(peaks.into_iter().map(|(label, (bytes, origin))| Dot {
        label,
        at: Estimate::exact(bytes as f64),
        note: bytesize::ByteSize(bytes).display().si().to_string(),
        is_ours: origin == Origin::Lifebench,
    }));
    dots.sort_by(|a, b| a.at.value.total_cmp(&b.at.value));
    Some((workload, dots))
}

/// A sentence on what it costs to let `auto` choose, if it ran on several of the `workloads`.
pub fn cost_of_auto(workloads: &[&[Row]]) -> Option<String> {
    let cost = |rows: &&[Row]| {
        let (auto, time) = fastest(rows, is_automatic)?;
        Some((time.value / fastest(rows, is_choice)?.1.value, auto.clone()))
    };
    let mut costs = Vec::from_iter(workloads.iter().filter_map(cost));
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [_, .., (worst, row)] = &costs[..] else { return None };
    let (usual, worst) = (factor(costs[costs.len() / 2].0), factor(*worst));
    Some(format!(
        "If you leave the choice to {}, it takes {usual} the best time at the median, and {worst} at \
         worst, on {}.",
        row.label(),
        printable(&row.workload)
    ))
}
