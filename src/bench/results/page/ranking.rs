//! Which engine is faster than which, as dot plots and as advice in words.

use std::collections::BTreeMap;

use super::estimate::{Estimate, families, fastest, group, is_automatic};
use super::plot::Dot;
use crate::bench::distinct;
use crate::bench::results::table::{duration, factor};
use crate::bench::results::{Report, Row};
use crate::common::text::printable;
use crate::engine::Origin;

/// Each engine's time as a multiple of the fastest's: the geometric mean over the workloads that
/// it finished.
pub fn overall(workloads: &[&[Row]]) -> Vec<Dot> {
    let rows = workloads.iter().copied().flatten();
    let first_simd = rows.clone().find_map(|row| row.simd);
    let names_simd = rows.clone().any(|row| row.simd.is_some() && row.simd != first_simd);
    // A thread count that is tried on only a few workloads is left out, because its mean could not
    // be compared with the others.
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

/// For each family of workloads, a sentence on each engine that wins some of them, and one on what
/// it costs to let `auto` choose.
pub fn advice(report: &Report) -> Vec<String> {
    let is_choice = |row: &Row| row.origin != Origin::Peer && !is_automatic(row);
    let mut sentences = Vec::new();
    for (family, workloads) in families(report) {
        let winners = workloads.iter().filter_map(|rows| Some(fastest(rows, is_choice)?.0));
        let winners = Vec::from_iter(winners);
        for engine in distinct(winners.iter().map(|row| row.label())) {
            sentences
                .push(format!("For {family}, choose {engine} for {}.", wins_of(&engine, &winners)));
        }

        let cost_of_auto = |rows: &&[Row]| {
            let (auto, time) = fastest(rows, is_automatic)?;
            Some((time.value / fastest(rows, is_choice)?.1.value, auto.clone()))
        };
        let mut costs = Vec::from_iter(workloads.iter().filter_map(cost_of_auto));
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let [_, .., (worst, row)] = &costs[..] {
            let (usual, worst) = (factor(costs[costs.len() / 2].0), factor(*worst));
            sentences.push(format!(
                "Or leave it to {}, which takes {usual} the best time at the median, and {worst} at \
                 worst, on {}.",
                row.label(),
                printable(&row.workload)
            ));
        }
    }
    sentences
}

/// Lists the workloads on which `engine` is the fastest. Where it wins several of one group and
/// loses none, they are named together, as in `every torus workload`.
fn wins_of(engine: &str, winners: &[&Row]) -> String {
    let name = |row: &&Row| {
        let members = Vec::from_iter(winners.iter().filter(|other| group(other) == group(row)));
        match members.len() > 1 && members.iter().all(|member| member.label() == engine) {
            true => format!("every {} workload", printable(group(row))),
            false => printable(&row.workload),
        }
    };
    match &distinct(winners.iter().filter(|row| row.label() == engine).map(name))[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}
