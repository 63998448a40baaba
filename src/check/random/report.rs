//! What a run of random cases found.

use std::fmt;

use super::Coverage;
use crate::Simd;
use crate::check::disagreement::Disagreement;
use crate::common::text::{columns, counted, joined, printable, wrapped};
use crate::engine::graph_program::GraphCase;
use crate::engine::life::Case;
use crate::engine::{EngineVerdict, Shortfall, Verdict};
use crate::graph::Moves;

/// The outcome of a [`RandomCheck`](super::RandomCheck). It prints as each failure, and then a
/// summary.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RandomReport {
    /// How many cases were run, counting any that failed.
    pub cases: u64,
    /// On how many of them an answer was confirmed, by two engines or by a proof.
    pub confirmed: u64,
    /// The name of each engine or kernel, with the number of cases on which its answer was checked.
    pub compared: Vec<(String, u64)>,
    /// The programs whose output has no position, so that only shapes were compared.
    pub without_position: Vec<String>,
    /// The first case that went wrong.
    pub failure: Option<Failure>,
    /// The verdict on each of the user's engines or, if there are none, on each of ours. A backend
    /// that only serves as a judge is here only if it has gone wrong.
    pub engines: Vec<Judgement>,
    /// Whether `engines` are the user's, so that none may stay untested.
    pub(super) are_the_users: bool,
}

/// What random cases have shown about one engine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The engine's name.
    pub name: String,
    /// The verdict.
    pub verdict: EngineVerdict,
    /// How many cases it has passed.
    pub cases: u64,
    /// What those cases covered.
    pub coverage: Coverage,
    /// The case that it did not pass. It got no others after that.
    pub failure: Option<Failure>,
    /// Why it gave no answer to its last case, if it declined or reached a limit.
    pub shortfall: Option<Shortfall>,
}

/// What one engine made of one case.
pub(in crate::check) enum Trial {
    Passed {
        coverage: Coverage,
        without_position: bool,
    },
    Faulty(EngineVerdict, Fault),
    /// It gave no answer, for this reason, or nothing confirmed its answer.
    Unchecked(Option<Shortfall>),
    /// It is too slow for a case of this size.
    TooLarge,
}

/// A case that went wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The seed that makes this the first case, under the same settings. It is `None` if the case
    /// was not random.
    pub seed: Option<u64>,
    /// The size of the rayon pool that it ran in.
    pub threads: usize,
    /// The instruction set that it ran with.
    pub simd: Simd,
    /// What went wrong.
    pub fault: Fault,
}

/// The ways in which a case goes wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// Two engines gave different answers.
    Disagreement(Box<Disagreement>),
    /// An engine failed, or broke the contract of its traits.
    #[non_exhaustive]
    Broken {
        /// Its name.
        engine: String,
        /// What it did.
        reason: String,
        /// The case that it was given.
        case: Box<Case>,
    },
    /// A graph kernel failed, or its answer is refuted.
    #[non_exhaustive]
    Search {
        /// The kind of search and the kernel's name.
        kernel: String,
        /// What it did.
        reason: String,
        /// The description from which [`graph::load`](crate::graph::load) generates the graph, such
        /// as `kron:3,seed=7`.
        generator: String,
        /// The moves, if the graph is a grid.
        moves: Moves,
        /// The names of the sources.
        sources: Vec<String>,
    },
    /// A graph program failed, or its answer is wrong.
    #[non_exhaustive]
    Graph {
        /// Its name.
        engine: String,
        /// What it does on `case`.
        reason: String,
        /// A small case that shows the fault.
        case: GraphCase,
    },
}

impl RandomReport {
    /// The check in one word. It is [`Verdict::Inconclusive`] if one of the user's engines is
    /// untested.
    pub fn verdict(&self) -> Verdict {
        let any = |verdict| self.engines.iter().any(|engine| engine.verdict == verdict);
        if any(EngineVerdict::Wrong) {
            Verdict::Disagree
        } else if any(EngineVerdict::Failed) {
            Verdict::Broken
        } else if self.confirmed == 0 || self.are_the_users && any(EngineVerdict::Untested) {
            Verdict::Inconclusive
        } else {
            Verdict::Agree
        }
    }

    /// A report with no cases yet, on the `users` engines.
    pub(in crate::check) fn on(users: impl IntoIterator<Item = String>) -> Self {
        let engines = Vec::from_iter(users.into_iter().map(Judgement::new));
        Self { are_the_users: !engines.is_empty(), engines, ..Self::default() }
    }

    pub(super) fn has_failed(&self, name: &str) -> bool {
        self.engines.iter().any(|engine| engine.name == name && engine.failure.is_some())
    }

    /// Adds one case. The `seed` is `None` if the case was not random.
    pub(in crate::check) fn record(
        &mut self,
        trials: Vec<(String, Trial)>,
        seed: Option<u64>,
        simd: Simd,
    ) {
        self.cases += 1;
        self.confirmed += u64::from(trials.iter().any(|it| matches!(it.1, Trial::Passed { .. })));
        for (name, trial) in trials {
            if self.has_failed(&name) {
                continue;
            }
            let mut new = Judgement::new(name);
            match trial {
                Trial::Passed { coverage, without_position } => {
                    (new.verdict, new.cases, new.coverage) = (EngineVerdict::Pass, 1, coverage);
                    if without_position && !self.without_position.contains(&new.name) {
                        self.without_position.push(new.name.clone());
                    }
                }
                Trial::Faulty(verdict, fault) => {
                    let threads = rayon::current_num_threads();
                    (new.verdict, new.failure) =
                        (verdict, Some(Failure { seed, threads, simd, fault }));
                }
                Trial::Unchecked(why) => new.shortfall = why,
                Trial::TooLarge => new.coverage.too_large = 1,
            }
            self.count(&new.name, new.cases);
            self.add(new);
        }
    }

    /// Adds the cases of a `later` check of the same engines.
    pub(in crate::check) fn absorb(&mut self, later: Self) {
        later.compared.iter().for_each(|(name, cases)| self.count(name, *cases));
        self.cases += later.cases;
        self.confirmed += later.confirmed;
        later.engines.into_iter().for_each(|engine| self.add(engine));
    }

    fn count(&mut self, name: &str, more: u64) {
        match self.compared.iter_mut().find(|(known, _)| known == name) {
            Some((_, cases)) => *cases += more,
            None => self.compared.push((name.to_owned(), more)),
        }
    }

    fn add(&mut self, later: Judgement) {
        self.failure = self.failure.take().or(later.failure.clone());
        match self.engines.iter_mut().find(|engine| engine.name == later.name) {
            Some(known) => {
                known.cases += later.cases;
                known.coverage.add(&later.coverage);
                if known.failure.is_none() && later.verdict != EngineVerdict::Untested {
                    (known.verdict, known.failure) = (later.verdict, later.failure);
                }
                known.shortfall = later.shortfall;
            }
            None if self.are_the_users && later.failure.is_none() => {}
            None => self.engines.push(later),
        }
    }

    /// The verdicts, what the engines that passed were tried on, and a conclusion.
    pub fn summary(&self) -> String {
        let line = |engine: &Judgement| {
            [printable(&engine.name), engine.verdict.name().to_owned(), self.remark(engine)]
        };
        let mut parts = vec![columns(&Vec::from_iter(self.engines.iter().map(line)), &[])];
        let passed = self.engines.iter().filter(|engine| engine.verdict == EngineVerdict::Pass);
        let lists = |it: &Judgement| [it.coverage.covered(), it.coverage.not_covered()];
        let mut shown = Vec::new();
        for [covered, gaps] in passed.clone().map(lists) {
            let alike = passed.clone().filter(|it| lists(it) == [covered.clone(), gaps.clone()]);
            let names = joined(alike.map(|engine| printable(&engine.name)), ", ");
            if !shown.contains(&names) {
                let [covered, gaps] = [("covered", covered), ("not covered", gaps)]
                    .map(|(title, list)| wrapped("  ", &format!("{title}: {}", list.join("; "))));
                parts.push(format!("{names}\n{covered}\n{gaps}"));
                shown.push(names);
            }
        }
        let Self { cases, confirmed, .. } = *self;
        parts.push(match self.verdict() {
            _ if confirmed == 0 && self.failure.is_none() => "nothing was compared".to_owned(),
            Verdict::Agree if confirmed == cases => {
                format!("all agree on {}", counted(cases, "case"))
            }
            Verdict::Agree => {
                format!("all agree on the {confirmed} of {cases} cases that two could run")
            }
            _ => format!("{} of {} passed", passed.count(), counted(self.engines.len(), "engine")),
        });
        parts.join("\n\n")
    }

    fn remark(&self, engine: &Judgement) -> String {
        let cases = counted(engine.cases, "case");
        match (engine.verdict, &engine.shortfall) {
            (EngineVerdict::Pass, _) if self.without_position.contains(&engine.name) => {
                format!("{cases}, by shape alone: its output has no position")
            }
            (EngineVerdict::Pass, _) => cases,
            (EngineVerdict::Untested, Some(why)) => why.to_string(),
            (EngineVerdict::Untested, None) => "nothing confirmed its answers".to_owned(),
            _ => format!("after passing {cases}"),
        }
    }
}

impl Judgement {
    fn new(name: String) -> Self {
        let (verdict, coverage) = (EngineVerdict::Untested, Coverage::default());
        Self { name, verdict, cases: 0, coverage, failure: None, shortfall: None }
    }
}

impl Fault {
    /// The Life case that shows the fault. It is `None` for a fault on a graph.
    pub fn case(&self) -> Option<&Case> {
        match self {
            Self::Disagreement(found) => Some(&found.counterexample),
            Self::Broken { case, .. } => Some(case),
            Self::Search { .. } | Self::Graph { .. } => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disagreement(found) => found.fmt(f),
            Self::Broken { engine, reason, .. } => {
                write!(f, "{} is broken: {reason}", printable(engine))
            }
            Self::Search { kernel, reason, generator, .. } => {
                write!(f, "{kernel} is wrong on {generator}: {reason}")
            }
            Self::Graph { engine, reason, case } => {
                let (vertices, arcs) = (case.vertices, counted(case.arcs.len(), "arc"));
                let size = format!(
                    "{vertices} {} and {arcs}",
                    if vertices == 1 { "vertex" } else { "vertices" }
                );
                write!(f, "{} goes wrong on {size}: {reason}", printable(engine))
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, threads, simd, fault } = self;
        let seed = seed.map(|seed| format!("seed {seed}, ")).unwrap_or_default();
        write!(f, "a case fails ({seed}threads {threads}, {simd})\n{fault}")
    }
}

impl fmt::Display for RandomReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for failure in self.engines.iter().filter_map(|engine| engine.failure.as_ref()) {
            write!(f, "{failure}\n\n")?;
        }
        f.write_str(&self.summary())
    }
}
