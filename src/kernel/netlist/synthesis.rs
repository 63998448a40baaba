//! Finds a short netlist for a truth table.
//!
//! # The plain algorithm
//!
//! Pick a variable x, and split the cases by it. Make a signal `low` that is right where x is 0.
//! Make a signal `fix` that is 1 where x is 1 and `low` is wrong. The answer is `low ^ (x & fix)`.
//! Each half is a smaller problem of the same kind, and each split costs two gates.
//!
//! # The optimisations
//!
//! **A signal only has to be right in its own cases.** After a few splits those are so few that some
//! earlier signal fits, or one gate on two earlier signals. Matthew Kwan used this for the S-boxes of
//! DES ("Reducing the Gate Count of Bitslice DES", 2000).
//!
//! **A signal that is never wrongly 1 settles its cases for one gate**, because it can be or-ed into
//! the answer. The same goes for a signal that is never wrongly 0.
//!
//! **Many orders of the variables are tried.** Each try changes the best order so far a little.

use ahash::AHashMap;

use super::{Builder, Literal, Netlist, TruthTable};
use crate::common::random::Rng;
use crate::kernel::Vector;

/// The cases in which a signal must be 1, and those in which it must be 0.
#[derive(Clone, Copy)]
struct Goal {
    ones: TruthTable,
    zeros: TruthTable,
}

impl Goal {
    fn new(table: TruthTable, cases: TruthTable) -> Self {
        Self { ones: table.and(cases), zeros: table.not().and(cases) }
    }

    fn cases(self) -> TruthTable {
        self.ones.or(self.zeros)
    }

    fn within(self, cases: TruthTable) -> Self {
        Self { ones: self.ones.and(cases), zeros: self.zeros.and(cases) }
    }

    fn inverted_if(self, condition: bool) -> Self {
        if condition { Self { ones: self.zeros, zeros: self.ones } } else { self }
    }
}

/// Extends `start` to a netlist that equals `target` in all `cases`. The new gates read only the
/// `variables`, which must determine the target. The search begins with their order as given.
pub fn synthesise(
    start: &Builder,
    variables: &[Literal],
    target: TruthTable,
    cases: TruthTable,
) -> Netlist {
    /// These bound the search to about a millisecond.
    const MOST_EFFORT: usize = 40_000;
    const MOST_TRIES: usize = 150;
    let goal = Goal::new(target, distinct_cases(start, variables, cases));
    let mut search = Search { builder: start.clone(), usable: Vec::new(), effort: 0 };
    let mut order = variables.to_vec();
    let mut best = search.with_order(start, &order, goal);
    let (mut random, last) = (Rng::new(0), order.len() as i64 - 1);
    for _ in 0..MOST_TRIES {
        if search.effort > MOST_EFFORT {
            break;
        }
        let mut changed = order.clone();
        let variable = changed.remove(random.within(0..=last) as usize);
        changed.insert(random.within(0..=last) as usize, variable.inverted_if(random.one_in(2)));
        let netlist = search.with_order(start, &changed, goal);
        if netlist.gates.len() <= best.gates.len() {
            (best, order) = (netlist, changed);
        }
    }
    best
}

/// One of `cases` for each combination of the `variables` that occurs.
fn distinct_cases(builder: &Builder, variables: &[Literal], cases: TruthTable) -> TruthTable {
    let tables = Vec::from_iter(variables.iter().map(|&variable| builder.table(variable)));
    let mut is_seen = vec![false; 1 << tables.len()];
    TruthTable::from_fn(|case| {
        let values = tables.iter().fold(0, |all, table| 2 * all + usize::from(table.bit(case)));
        cases.bit(case) && !std::mem::replace(&mut is_seen[values], true)
    })
}

struct Search {
    builder: Builder,
    /// The variables, and the signals that have been made from them.
    usable: Vec<Literal>,
    /// The number of signals that have been looked at.
    effort: usize,
}

/// A literal that is never wrongly 1, and the cases in which it is rightly 1.
type Implicant = (Literal, TruthTable);

impl Search {
    fn with_order(&mut self, start: &Builder, order: &[Literal], goal: Goal) -> Netlist {
        self.builder.clone_from(start);
        self.usable = [&[Literal::ZERO], order].concat();
        let output = self.reach(goal, order);
        let reached = goal.within(self.builder.table(output));
        assert!(reached.zeros.is_zero() && reached.ones.xor(goal.ones).is_zero());
        self.builder.finish(output)
    }

    fn reach(&mut self, goal: Goal, order: &[Literal]) -> Literal {
        self.effort += self.usable.len() + 16;
        // The implicants of the goal, and those of its inverse.
        let mut implicants: [Vec<Implicant>; 2] = Default::default();
        for &signal in &self.usable {
            for literal in [signal, !signal] {
                let table = self.builder.table(literal);
                let met = goal.within(table);
                match (met.ones.is_zero(), met.zeros.is_zero()) {
                    (_, true) if met.ones.xor(goal.ones).is_zero() => return literal,
                    (false, true) => implicants[0].push((literal, met.ones)),
                    (true, false) => implicants[1].push((literal, met.zeros)),
                    _ => {}
                }
            }
        }
        if let Some(found) = self.one_or(goal, &implicants).or_else(|| self.one_xor(goal)) {
            return found;
        }
        // An implicant is worth its gate if it settles a tenth of the cases.
        let sides = implicants.iter().zip([false, true]);
        let all =
            sides.flat_map(|(list, is_inverted)| list.iter().map(move |&it| (it, is_inverted)));
        match all.max_by_key(|((_, met), _)| met.count_ones()) {
            Some(((literal, met), is_inverted))
                if 10 * met.count_ones() >= goal.cases().count_ones() =>
            {
                let rest = self.reach(goal.within(met.not()).inverted_if(is_inverted), order);
                self.add(Builder::or, literal, rest).inverted_if(is_inverted)
            }
            _ => self.split(goal, order),
        }
    }

    /// Two implicants that together cover the goal, or its inverse.
    fn one_or(&mut self, goal: Goal, implicants: &[Vec<Implicant>; 2]) -> Option<Literal> {
        for (list, is_inverted) in implicants.iter().zip([false, true]) {
            for (index, &(a, met)) in list.iter().enumerate() {
                let rest = goal.inverted_if(is_inverted).ones.xor(met);
                let covers_rest = |(_, met): &&Implicant| rest.and(met.not()).is_zero();
                if let Some(&(b, _)) = list[..index].iter().find(covers_rest) {
                    return Some(self.add(Builder::or, a, b).inverted_if(is_inverted));
                }
            }
        }
        None
    }

    /// Two signals whose exclusive or is the goal, or its inverse. Each signal determines what the
    /// other must be, so that one is looked up.
    fn one_xor(&mut self, goal: Goal) -> Option<Literal> {
        let mut seen = AHashMap::with_capacity(self.usable.len());
        for &a in &self.usable {
            let own = self.builder.table(a).and(goal.cases());
            for (ones, is_inverted) in [(goal.ones, false), (goal.zeros, true)] {
                if let Some(&b) = seen.get(&own.xor(ones).lanes().0) {
                    return Some(self.add(Builder::xor, a, b).inverted_if(is_inverted));
                }
            }
            seen.insert(own.lanes().0, a);
        }
        None
    }

    fn split(&mut self, goal: Goal, order: &[Literal]) -> Literal {
        let (&variable, rest) = order.split_first().expect("the variables determine the target");
        let table = self.builder.table(variable);
        let (low, high) = (goal.within(table.not()), goal.within(table));
        if low.cases().is_zero() || high.cases().is_zero() {
            return self.split(goal, rest);
        }
        let low = self.reach(low, rest);
        let wrong = self.builder.table(low).xor(goal.ones);
        let fix = self.reach(Goal::new(wrong, high.cases()), rest);
        let fix = self.add(Builder::and, variable, fix);
        self.add(Builder::xor, low, fix)
    }

    fn add(
        &mut self,
        gate: fn(&mut Builder, Literal, Literal) -> Literal,
        a: Literal,
        b: Literal,
    ) -> Literal {
        let made = gate(&mut self.builder, a, b);
        self.usable.push(made);
        made
    }
}
