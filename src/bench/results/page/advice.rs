//! Which backend to choose for what, in words.

use std::collections::HashSet;

use super::{families, fastest, group};
use crate::bench::distinct;
use crate::bench::results::table::factor;
use crate::bench::{Origin, Report, Row, Workload};
use crate::common::text::printable;

/// What the groups of the built-in suite stand for.
const TOPICS: [(&str, &str); 10] = [
    ("size", "soups of any size"),
    ("density", "soups of any density"),
    ("generations", "a gun at any age"),
    ("chaotic", "chaotic patterns"),
    ("sparse", "sparse patterns"),
    ("regular", "regular patterns"),
    ("torus", "tori"),
    ("rules", "other rules"),
    ("hexagonal", "hexagonal lattices"),
    ("3d", "3D"),
];

/// For each family of workloads, a sentence on each engine that wins some, and one on `auto`.
pub fn sentences(report: &Report) -> Vec<String> {
    let mut sentences = Vec::new();
    for (family, workloads) in families(report) {
        let is_choice = |row: &Row| row.origin != Origin::Peer && row.engine != "auto";
        let winners =
            Vec::from_iter(workloads.iter().filter_map(|rows| Some(fastest(rows, is_choice)?.0)));
        for engine in distinct(winners.iter().map(|row| row.label())) {
            let wins = winners.iter().filter(|row| row.label() == engine).count();
            sentences.push(match wins == winners.len() && wins > 1 {
                true => format!(
                    "For {family}, choose {engine}: it is the fastest on all {wins} workloads."
                ),
                false => {
                    format!("For {family}, choose {engine} for {}.", topics(&engine, &winners))
                }
            });
        }

        let cost_of_auto = |rows: &&[Row]| {
            let (auto, time) =
                fastest(rows, |row| row.origin == Origin::Lifebench && row.engine == "auto")?;
            Some((time.value / fastest(rows, is_choice)?.1.value, printable(&auto.workload)))
        };
        let mut costs = Vec::from_iter(workloads.iter().filter_map(cost_of_auto));
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let [_, .., (worst, workload)] = &costs[..] {
            let (usual, worst) = (factor(costs[costs.len() / 2].0), factor(*worst));
            sentences.push(format!(
                "Or leave it to auto, which takes {usual} the best time at the median, and \
                 {worst} at worst, on {workload}."
            ));
        }
    }
    sentences
}

/// Names the groups of the suite that `engine` wins all of, and its other workloads one by one.
fn topics(engine: &str, winners: &[&Row]) -> String {
    let (won, lost): (Vec<&Row>, Vec<&Row>) = winners.iter().partition(|row| row.label() == engine);
    let (lost, mut seen) = (HashSet::<_>::from_iter(lost.into_iter().map(group)), HashSet::new());
    let (suite, names) =
        (Workload::suite(), HashSet::<_>::from_iter(won.iter().map(|row| &*row.workload)));
    let wins_all = |group: &str| {
        let is_member = |name: &&str| name.split('/').next() == Some(group);
        let mut members = suite.iter().map(Workload::name).filter(is_member);
        !lost.contains(group) && members.all(|name| names.contains(name))
    };
    let topic = |row: &Row| {
        let known = TOPICS.iter().find(|(name, _)| *name == group(row) && wins_all(name));
        known.map_or_else(|| printable(&row.workload), |(_, topic)| (*topic).to_owned())
    };
    match &Vec::from_iter(won.iter().copied().map(topic).filter(|it| seen.insert(it.clone())))[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}
