//! Who is faster than whom, as rows of a dot plot.

use std::collections::BTreeMap;

use super::plot::Dot;
use super::{Estimate, fastest};
use crate::bench::results::table::{duration, factor};
use crate::bench::{Origin, Report, Row};
use crate::common::text::printable;

/// Each engine's time as a multiple of the fastest's: the geometric mean over the workloads that
/// it finished.
pub fn overall(workloads: &[&[Row]]) -> Vec<Dot> {
    let rows = workloads.iter().copied().flatten();
    let first_simd = rows.clone().find_map(|row| row.simd);
    let names_simd = rows.clone().any(|row| row.simd.is_some() && row.simd != first_simd);
    // A thread count that is tried on only a few workloads would get a mean that is like no other.
    let mut tried = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
    for row in rows.filter(|row| row.threads > 1) {
        *tried.entry(&row.engine).or_default().entry(row.threads).or_default() += 1;
    }
    let is_usual = |row: &&Row| {
        row.threads <= 1
            || tried[&*row.engine].values().max() == tried[&*row.engine].get(&row.threads)
    };
    let mut ratios = BTreeMap::<String, (&Row, Vec<Estimate>)>::new();
    for rows in workloads {
        let Some((_, best)) = fastest(rows, |_| true) else { continue };
        for (row, time) in
            rows.iter().filter(is_usual).filter_map(|row| Some((row, Estimate::of(row)?)))
        {
            let threads = (row.threads > 1).then(|| format!(", {} threads", row.threads));
            let simd = row.simd.filter(|_| names_simd).map(|simd| format!(", {simd}"));
            let name = row.label() + &threads.unwrap_or_default() + &simd.unwrap_or_default();
            let (_, all) = ratios.entry(name).or_insert((row, Vec::new()));
            all.push(time.over(Estimate::exact(best.value)));
        }
    }
    let dot = |(label, (row, ratios)): (String, (&Row, Vec<Estimate>))| {
        let mean = |part: fn(&Estimate) -> f64| {
            (ratios.iter().map(|ratio| part(ratio).ln()).sum::<f64>() / ratios.len() as f64).exp()
        };
        let at = Estimate {
            value: mean(|it| it.value),
            low: mean(|it| it.low),
            high: mean(|it| it.high),
        };
        let note = match (workloads.len(), row.median) {
            (1, Some(median)) => format!("{}, {}", factor(at.value), duration(median)),
            (all, _) => format!("{}, on {} of {all}", factor(at.value), ratios.len()),
        };
        Dot { label, at, note, is_ours: row.origin == Origin::Lifebench }
    };
    let mut dots = Vec::from_iter(ratios.into_iter().map(dot));
    dots.sort_by(|a, b| a.at.value.total_cmp(&b.at.value));
    dots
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

/// Each engine's peak memory on the workload where it was measured for most, and the hungriest.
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
