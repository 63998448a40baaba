//! The result of a run as named *facts*, such as `population`, that can be stored, sent between
//! processes and compared.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::search::Finding;
use crate::common::text::{joined, printable};
use crate::graph::Scale;
use crate::{Area, Cell, Summary};

/// The facts of a result, such as its `population` and `digest`. `docs/workloads.md` lists them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Answer(BTreeMap<String, String>);

impl Answer {
    /// The value of one fact, written as it is in the JSON of the results.
    pub fn get(&self, fact: &str) -> Option<&str> {
        self.0.get(fact).map(String::as_str)
    }

    pub(crate) fn with(mut self, fact: &str, value: impl ToString) -> Self {
        self.0.insert(fact.to_owned(), value.to_string());
        self
    }

    pub(crate) fn filtered(mut self, keeps: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|fact, _| keeps(fact));
        self
    }

    /// The facts of some cells. If `is_placed` is false their position is unknown, so the digest
    /// and the corner are left out.
    pub(crate) fn of_cells(summary: &Summary, dimensions: usize, is_placed: bool) -> Self {
        let mut answer = Self::default().with("population", &summary.population);
        if is_placed {
            answer = answer.with("digest", summary.digest);
        }
        let Some(bounds) = &summary.bounds else { return answer };
        answer = answer.with("size", joined(&bounds.size()[..dimensions], "x"));
        if is_placed {
            answer = answer.with("corner", joined(&bounds.min[..dimensions], ","));
        }
        let back = |axis: usize| bounds.min[axis].to_i64()?.checked_neg();
        match [0, 1, 2].map(back) {
            [Some(x), Some(y), Some(z)] => {
                answer.with("shape", summary.digest.translated(Cell { x, y, z }))
            }
            _ => answer,
        }
    }

    pub(crate) fn of_search(finding: Finding, scale: Scale) -> Self {
        let answer = Self::default().with("negative_cycle", finding == Finding::NegativeCycle);
        let Finding::Distances(totals) = finding else { return answer };
        let answer = answer.with("reached", totals.reached);
        answer
            .with("max_distance", scale.format(totals.max))
            .with("sum_distance", scale.format(totals.sum))
    }

    pub(crate) fn is_shape_only(&self) -> bool {
        self.get("population").is_some() && self.get("digest").is_none()
    }

    /// The bounding box of the cells, if it is known and its coordinates fit in 64 bits.
    pub(crate) fn area(&self) -> Option<Area> {
        let triple = |fact, separator, mut values: [i64; 3]| {
            for (value, text) in values.iter_mut().zip(self.get(fact)?.split(separator)) {
                *value = text.parse().ok()?;
            }
            Some(values)
        };
        let (corner, size) =
            (Cell::from(triple("corner", ',', [0; 3])?), triple("size", 'x', [1; 3])?);
        Some(Area::new(corner, corner.checked_add(size.map(|side| side - 1).into())?))
    }

    /// Says how this answer differs from `other`, or returns `None` if they agree. Only facts that
    /// both have can differ, but two answers that share none do not confirm each other.
    pub(crate) fn difference_from(&self, other: &Self) -> Option<String> {
        let shared = self.0.iter().filter_map(|(fact, own)| Some((fact, own, other.get(fact)?)));
        if shared.clone().next().is_none() {
            return Some(format!("it has {self}, not {other}"));
        }
        let differing = shared.filter(|(_, own, theirs)| own != theirs);
        let (fact, own, theirs) = differing.min_by_key(|(fact, ..)| prominence(fact))?;
        Some(printable(&format!("its {fact} is {own}, not {theirs}")))
    }
}

/// The sort key for showing facts, lowest first. A count tells a reader more than a digest does.
fn prominence(fact: &str) -> u8 {
    match fact {
        "population" | "reached" | "bites" | "wins" => 0,
        "digest" | "sum_distance" => 1,
        "shape" => 2,
        _ => 3,
    }
}

/// Prints the first two facts in order of `prominence`, such as
/// `population 5, digest b42d315a37178b13`.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.get("negative_cycle") == Some("true") {
            return f.write_str("a negative cycle");
        }
        let mut facts = Vec::from_iter(&self.0);
        facts.sort_by_key(|(fact, _)| prominence(fact));
        let facts = facts.iter().take(2).map(|(fact, value)| printable(&format!("{fact} {value}")));
        f.write_str(&joined(facts, ", "))
    }
}
