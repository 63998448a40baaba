//! Finds the objects in one cluster of cells, by following it through time.
//!
//! An *island* is a set of cells that touch, diagonals included, within a generation or from one to
//! the next. Islands can still need each other. The two halves of an aircraft carrier do not touch,
//! but either half alone would give birth at the dead cell `x`:
//!
//! ```text
//!  a a . .
//!  a x . b
//!  . . b b
//! ```
//!
//! So each dead cell that lies between islands and stays dead is a [`Constraint`]. An *object* is a
//! set of islands that cannot be [divided](super::divide) without breaking one.
//!
//! The cluster is followed for two *spans*. The first only joins each spark to the island that it
//! comes from. The constraints and the periods are taken from the second.

use std::collections::{BTreeMap, BTreeSet};

use ahash::AHashMap;

use super::divide::{Constraint, divide};
use super::{Cluster, Object};
use crate::Cell;
use crate::life::apgcode_of;
use crate::life::orbit::{Orbit, PlainRule, hull};

/// A union-find structure. Each cell of the first generation starts as an island of its own.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Joins the sets of all `members`. The least member of a set stands for it.
    pub fn join(&mut self, members: impl Iterator<Item = usize>) {
        members.reduce(|a, b| {
            let (a, b) = (self.find(a), self.find(b));
            self.0[a.max(b)] = a.min(b);
            a.min(b)
        });
    }
}

/// What has been seen of a cluster in its second span.
struct Trace {
    islands: Sets,
    /// The live cells of each generation, with a member of their island.
    generations: Vec<AHashMap<Cell, usize>>,
    constraints: BTreeSet<Constraint>,
}

impl Trace {
    /// Returns `None` once it has used up `budget`, which counts cells times generations.
    fn new(start: &[Cell], rule: &PlainRule, span: usize, budget: &mut usize) -> Option<Self> {
        let mut cells = AHashMap::from_iter(start.iter().copied().zip(0..));
        let (mut islands, mut generations, mut constraints) =
            (Sets::new(start.len()), Vec::new(), BTreeSet::new());
        for age in 0..2 * span {
            *budget = budget.checked_sub(cells.len())?;
            let next = rule.step(&cells, age, |around| {
                let labels = around.neighbours.iter().map(|&(label, _)| label);
                if around.own.is_some() || around.will_live {
                    islands.join(labels.chain(around.own));
                } else if age >= span && around.neighbours.len() > 1 {
                    let shares = around
                        .neighbours
                        .iter()
                        .map(|&(label, weight)| (islands.find(label), weight));
                    constraints.extend(Constraint::new(shares, age % 2, rule));
                }
            });
            let old = std::mem::replace(&mut cells, next);
            generations.extend((age >= span).then_some(old));
        }
        generations.push(cells);
        Some(Self { islands, generations, constraints })
    }
}

/// The objects among the cells of `start` whose period is at most `span`, which must be even.
pub fn separate(start: &[Cell], rule: &PlainRule, span: usize, budget: &mut usize) -> Cluster {
    let Some(Trace { mut islands, generations, constraints }) =
        Trace::new(start, rule, span, budget)
    else {
        return Cluster { objects: Vec::new(), unsettled: start.to_vec() };
    };
    // Some islands have been joined since their constraints were made.
    let renamed =
        constraints.iter().filter_map(|it| it.renamed(|island| islands.find(island), rule));
    for object in divide(&Vec::from_iter(BTreeSet::from_iter(renamed)), rule) {
        islands.join(object.into_iter());
    }

    // For each candidate object, its cells at the start and in each generation of the second span.
    let mut candidates = BTreeMap::<usize, (Vec<Cell>, Vec<Vec<Cell>>)>::new();
    for (label, &cell) in start.iter().enumerate() {
        candidates.entry(islands.find(label)).or_default().0.push(cell);
    }
    for (age, cells) in generations.into_iter().enumerate() {
        for (cell, label) in cells {
            let history = &mut candidates.entry(islands.find(label)).or_default().1;
            history.resize(age + 1, Vec::new());
            history[age].push(cell);
        }
    }

    let (mut cluster, mut sparks, mut missing_sparks) = (Cluster::default(), Vec::new(), 0);
    for (own, mut history) in candidates.into_values() {
        if history.is_empty() {
            sparks.extend(own);
            continue;
        }
        history.iter_mut().for_each(|cells| cells.sort_unstable());
        // A candidate that has only just become periodic had other cells at the start.
        let at_start =
            |orbit: &Orbit| (orbit.phases.len() - span % orbit.phases.len()) % orbit.phases.len();
        let was_there = |orbit: &Orbit| {
            let cells = &orbit.phases[at_start(orbit)];
            own.len() <= cells.len()
                && (orbit.shift.is_some()
                    || cells.iter().all(|cell| start.binary_search(cell).is_ok()))
        };
        match Orbit::find(history, rule).filter(was_there) {
            Some(orbit) => {
                missing_sparks += orbit.phases[at_start(&orbit)].len() - own.len();
                cluster.objects.push(object_of(&orbit, span, rule));
            }
            None => cluster.unsettled.extend(own),
        }
    }
    // Cells that have died out are sparks, if the objects lack just as many.
    if sparks.len() != missing_sparks {
        cluster.unsettled.extend(sparks);
    }
    cluster
}

/// `orbit` begins at generation `age`.
fn object_of(orbit: &Orbit, age: usize, rule: &PlainRule) -> Object {
    let (period, shift) = (orbit.phases.len(), orbit.shift.unwrap_or_default());
    let velocity = [shift.x, shift.y].map(|cells| cells as f64 / period as f64);
    let area = hull(&orbit.phases.concat()).expect("an orbit has cells");
    // The box of a whole period holds every phase. It is grown by one shift, so that it still does
    // as it glides along.
    let path = super::Path::new(area.padded(shift.zip(shift, |by, _| by.abs())), velocity)
        .after(-(age as f64));
    Object { apgcode: apgcode_of(orbit, rule).into(), path }
}
