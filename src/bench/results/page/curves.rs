//! Time against one quantity, and where the engines overtake each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::plot::Curve;
use crate::bench::results::estimate::{Estimate, fastest, is_automatic};
use crate::bench::results::series::{Point, Quantity};
use crate::bench::results::{Report, Row};
use crate::common::text::printable;
use crate::engine::Origin;

/// A place where one engine becomes faster than another.
#[derive(Debug, PartialEq)]
pub struct Crossover {
    pub at: [f64; 2],
    pub faster_below: String,
    pub faster_above: String,
}

/// A curve for each engine along `series`. Each point is `measure` applied to the engine's fastest
/// row. `auto` is left out, because it would hide the backends that it uses.
pub fn along(
    series: &[Point<'_>],
    quantity: Quantity,
    measure: fn(&Row) -> Option<Estimate>,
) -> Vec<Curve> {
    let mut curves = BTreeMap::<_, Vec<_>>::new();
    for point in series {
        let timed =
            point.rows.iter().filter(|row| !is_automatic(row) && Estimate::of(row).is_some());
        let mut seen = HashSet::new();
        // A workload's rows are sorted by time, so an engine's first row is its fastest.
        for row in timed.filter(|row| seen.insert(row.label())) {
            let key = (row.origin == Origin::Peer, row.label());
            curves.entry(key).or_default().extend(measure(row).map(|y| (point.value(quantity), y)));
        }
    }
    let curves = curves.into_iter().filter(|(_, points)| points.len() > 1);
    curves.map(|((is_peer, name), points)| Curve { name, is_peer, points }).collect()
}

/// Finds where one engine overtakes another. That takes a point on either side at which their
/// confidence intervals do not overlap. The crossover is where the straight lines between those
/// points meet on log axes. Peers are left out, because they would crowd the plot.
pub fn crossovers(curves: &[Curve]) -> Vec<Crossover> {
    let (curves, mut found) = (Vec::from_iter(curves.iter().filter(|it| !it.is_peer)), Vec::new());
    for (index, first) in curves.iter().enumerate() {
        for second in &curves[index + 1..] {
            let clear_lead = |&(x, time): &(f64, Estimate)| {
                let ratio = time.over(second.points.iter().find(|point| point.0 == x)?.1);
                (ratio.high < 1.0 || ratio.low > 1.0)
                    .then(|| [x, time.value, ratio.value].map(f64::ln))
            };
            for pair in Vec::from_iter(first.points.iter().filter_map(clear_lead)).windows(2) {
                let [before, after] = [pair[0][2], pair[1][2]];
                if (before < 0.0) != (after < 0.0) {
                    let between = |axis: usize| {
                        pair[0][axis] + (pair[1][axis] - pair[0][axis]) * before / (before - after)
                    };
                    let (below, above) =
                        if before < 0.0 { (first, second) } else { (second, first) };
                    let at = [0, 1].map(|axis| between(axis).exp());
                    found.push(Crossover {
                        at,
                        faster_below: below.name.clone(),
                        faster_above: above.name.clone(),
                    });
                }
            }
        }
    }
    found.sort_by(|a, b| a.at[0].total_cmp(&b.at[0]));
    found
}

/// Curves of speed-up against threads, each for one workload's fastest engine and relative to its
/// lowest thread count. It keeps eight workloads: those with the most thread counts, and among
/// equals those that take longest.
pub fn scaling(report: &Report) -> Vec<Curve> {
    const MOST: usize = 8;
    let curve = |rows: &[Row]| {
        let (best, _) = fastest(rows, |row| row.threads > 1 && !is_automatic(row))?;
        let same = rows.iter().filter(|row| (&row.engine, row.simd) == (&best.engine, best.simd));
        let mut times =
            Vec::from_iter(same.filter_map(|row| Some((row.threads, Estimate::of(row)?))));
        times.sort_by_key(|&(threads, _)| threads);
        let &[(fewest, base), _, ..] = &times[..] else { return None };
        let speed_up = |&(threads, time): &(usize, Estimate)| {
            (threads as f64, if threads == fewest { Estimate::exact(1.0) } else { base.over(time) })
        };
        let name = format!("{}, {}", printable(&best.workload), best.label());
        Some((
            base.value,
            Curve { name, is_peer: false, points: times.iter().map(speed_up).collect() },
        ))
    };
    let mut curves = Vec::from_iter(report.workloads().filter_map(curve));
    curves.sort_by_key(|(time, curve)| Reverse((curve.points.len(), time.to_bits())));
    curves.into_iter().take(MOST).map(|(_, curve)| curve).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(name: &str, times: [f64; 3], noise: f64) -> Curve {
        let time = |value| Estimate { value, low: value / noise, high: value * noise };
        Curve {
            name: name.to_owned(),
            is_peer: false,
            points: [1.0, 10.0, 1000.0].into_iter().zip(times.map(time)).collect(),
        }
    }

    #[test]
    fn a_line_meets_a_constant_where_it_should_unless_that_is_noise() {
        let curves =
            |noise| [curve("flat", [100.0; 3], noise), curve("linear", [1.0, 10.0, 1000.0], noise)];
        let [Crossover { at, faster_below, faster_above }] = &crossovers(&curves(1.1))[..] else {
            panic!()
        };
        assert_eq!(
            (at.map(f64::round), &**faster_below, &**faster_above),
            ([100.0; 2], "linear", "flat")
        );
        assert_eq!(crossovers(&curves(4.0)), []);
    }
}
