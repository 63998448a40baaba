//! Divides islands into the smallest sets that each evolve alone exactly as they did together.
//!
//! A division is a colouring of the islands, under which no colour alone gives birth at any
//! [`Constraint`]. Two colours are not always enough: some still lifes fall into three or four
//! stable parts, and not into two.

use std::collections::BTreeMap;

use super::islands::Sets;
use crate::life::orbit::PlainRule;

/// A dead cell that stays dead only because some islands are there together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constraint {
    /// Each island beside the cell, and what it adds to the index of the transition. They are in
    /// rising order.
    shares: Vec<(usize, u8)>,
    /// Which of the rule's two phases applies.
    phase: usize,
}

impl Constraint {
    /// Returns `None` if the cell would stay dead with any choice of the islands.
    pub fn new(
        neighbours: impl Iterator<Item = (usize, u8)>,
        phase: usize,
        rule: &PlainRule,
    ) -> Option<Self> {
        let mut shares = Vec::from_iter(neighbours);
        shares.sort_unstable();
        shares.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        let (count, constraint) = (shares.len(), Self { shares, phase });
        let gives_birth =
            |choice: u32| constraint.gives_birth(|place, _| choice >> place & 1 == 1, rule);
        (count > 1 && (1..1 << count).any(gives_birth)).then_some(constraint)
    }

    pub fn renamed(
        &self,
        mut rename: impl FnMut(usize) -> usize,
        rule: &PlainRule,
    ) -> Option<Self> {
        Self::new(
            self.shares.iter().map(|&(island, share)| (rename(island), share)),
            self.phase,
            rule,
        )
    }

    fn islands(&self) -> impl Iterator<Item = usize> + '_ {
        self.shares.iter().map(|&(island, _)| island)
    }

    /// `is_there` is given the place of an island in this constraint, and the island.
    fn gives_birth(&self, is_there: impl Fn(usize, usize) -> bool, rule: &PlainRule) -> bool {
        let there =
            self.shares.iter().enumerate().filter(|&(place, &(island, _))| is_there(place, island));
        rule.phases[self.phase].next(false, there.map(|(_, &(_, share))| share).sum())
    }
}

/// The sets of islands that have to stay together. An island that is in none stands alone.
pub fn divide(constraints: &[Constraint], rule: &PlainRule) -> Vec<Vec<usize>> {
    let highest = constraints.iter().flat_map(Constraint::islands).max();
    let mut linked = Sets::new(highest.map_or(0, |island| island + 1));
    constraints.iter().for_each(|constraint| linked.join(constraint.islands()));
    let mut groups = BTreeMap::<usize, Vec<&Constraint>>::new();
    for constraint in constraints {
        groups.entry(linked.find(constraint.shares[0].0)).or_default().push(constraint);
    }
    groups.values().flat_map(|group| divide_linked(group, rule)).collect()
}

fn divide_linked(constraints: &[&Constraint], rule: &PlainRule) -> Vec<Vec<usize>> {
    let mut islands = Vec::from_iter(constraints.iter().flat_map(|it| it.islands()));
    islands.sort_unstable();
    islands.dedup();
    let Some(colours) = (2..=4).find_map(|most| colour(&islands, constraints, most, rule)) else {
        return vec![islands];
    };
    let of_colour = |colour| {
        let restricted = constraints.iter().filter_map(|it| {
            let shares = it.shares.iter().copied().filter(|(island, _)| colours[island] == colour);
            Constraint::new(shares, it.phase, rule)
        });
        divide(&Vec::from_iter(restricted), rule)
    };
    (0..4).flat_map(of_colour).collect()
}

/// Searches by backtracking for a colouring that uses from two to `most` colours. It gives up after
/// a million steps, which is enough for all the two-colourings of 19 islands.
fn colour(
    islands: &[usize],
    constraints: &[&Constraint],
    most: u8,
    rule: &PlainRule,
) -> Option<BTreeMap<usize, u8>> {
    const MOST_STEPS: usize = 1 << 20;
    let place = |island: usize| islands.partition_point(|&other| other < island);
    // A constraint is tested as soon as its last island has a colour.
    let mut due = vec![Vec::new(); islands.len()];
    for constraint in constraints {
        due[place(constraint.islands().max()?)].push(constraint);
    }
    let mut colours = vec![0];
    for _ in 0..MOST_STEPS {
        let breaks = |constraint: &&&Constraint| {
            (0..most).any(|colour| {
                constraint.gives_birth(|_, island| colours[place(island)] == colour, rule)
            })
        };
        if !due[colours.len() - 1].iter().any(breaks) {
            if colours.len() < islands.len() {
                colours.push(0);
                continue;
            } else if colours.contains(&1) {
                return Some(islands.iter().copied().zip(colours).collect());
            }
        }
        // Colours are first used in order, so no colouring comes twice under other names.
        loop {
            let (last, highest) = (colours.pop()?, *colours.iter().max()?);
            if last <= highest && last + 1 < most {
                colours.push(last + 1);
                break;
            }
        }
    }
    None
}
