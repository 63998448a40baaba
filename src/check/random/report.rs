//! What a run of random cases found.

use std::fmt;

use super::graphs::{GraphCase, Runs};
use crate::Simd;
use crate::check::disagreement::Disagreement;
use crate::check::pattern::Report;
use crate::common::text::{columns, counted, printable};
use crate::engine::life::Case;
use crate::engine::{Shortfall, Verdict};
use crate::graph::Moves;

/// The outcome of a [`RandomCheck`](super::RandomCheck). It prints as a summary, or as the failure.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RandomReport {
    /// How many cases were run, counting the one that failed.
    pub cases: u64,
    /// On how many of them the answer was confirmed, by two engines or by a proof.
    pub confirmed: u64,
    /// The name of each engine or kernel, with the number of cases on which its answer was checked.
    pub compared: Vec<(String, u64)>,
    /// The programs whose output has no position, so that only shapes were compared.
    pub without_position: Vec<String>,
    /// The case at which the run ended early.
    pub failure: Option<Failure>,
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
}

impl RandomReport {
    /// The check in one word.
    pub fn verdict(&self) -> Verdict {
        match self.failure.as_ref().map(|failure| &failure.fault) {
            Some(Fault::Broken { .. }) => Verdict::Broken,
            Some(_) => Verdict::Disagree,
            None if self.confirmed == 0 => Verdict::Inconclusive,
            None => Verdict::Agree,
        }
    }

    /// Adds one Life case to the totals, and returns its fault if it has one.
    pub(in crate::check) fn record(&mut self, report: Report, case: Case) -> Option<Fault> {
        self.cases += 1;
        let is_confirmed = report.verdict() == Verdict::Agree;
        self.confirmed += u64::from(is_confirmed);
        let mut broken = None;
        for run in report.runs {
            self.count(&run.engine, (is_confirmed && run.outcome.is_ok()).into());
            if run.without_position && !self.without_position.contains(&run.engine) {
                self.without_position.push(run.engine.clone());
            }
            if let Err(Shortfall::Failed(error)) = run.outcome {
                broken.get_or_insert((run.engine, error.to_string()));
            }
        }
        let broken =
            broken.map(|(engine, reason)| Fault::Broken { engine, reason, case: Box::new(case) });
        report.disagreement.map(|found| Fault::Disagreement(Box::new(found))).or(broken)
    }

    /// Adds one graph case to the totals, and returns its fault if it has one.
    pub(super) fn record_searches(&mut self, runs: Runs, case: GraphCase) -> Option<Fault> {
        self.cases += 1;
        runs.iter().for_each(|(kernel, outcome)| self.count(kernel, outcome.is_ok().into()));
        let is_proved = runs.iter().any(|(_, outcome)| outcome.is_ok());
        let wrong = runs.into_iter().find_map(|(kernel, outcome)| match outcome {
            Err(why @ (Shortfall::Wrong(_) | Shortfall::Failed(_))) => {
                Some((kernel, why.to_string()))
            }
            _ => None,
        });
        self.confirmed += u64::from(is_proved && wrong.is_none());
        let GraphCase { generator, moves, source_names: sources, .. } = case;
        wrong.map(|(kernel, reason)| Fault::Search { kernel, reason, generator, moves, sources })
    }

    fn count(&mut self, name: &str, more: u64) {
        match self.compared.iter_mut().find(|(known, _)| known == name) {
            Some((_, cases)) => *cases += more,
            None => self.compared.push((name.to_owned(), more)),
        }
    }

    pub(in crate::check) fn absorb(&mut self, later: Self) {
        later.compared.iter().for_each(|(name, cases)| self.count(name, *cases));
        self.cases += later.cases;
        self.confirmed += later.confirmed;
        self.failure = later.failure;
    }
}

impl Fault {
    /// The Life case that shows the fault. It is `None` for the fault of a graph kernel.
    pub fn case(&self) -> Option<&Case> {
        match self {
            Self::Disagreement(found) => Some(&found.counterexample),
            Self::Broken { case, .. } => Some(case),
            Self::Search { .. } => None,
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
        }
    }
}

impl fmt::Display for RandomReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, confirmed, .. } = self;
        if let Some(Failure { seed, threads, simd, fault }) = &self.failure {
            let seed = seed.map(|seed| format!("seed {seed}, ")).unwrap_or_default();
            return write!(f, "case {cases} fails ({seed}threads {threads}, {simd})\n{fault}");
        }
        let line = |(name, cases): &(String, u64)| {
            let is_unplaced = self.without_position.contains(name);
            let note =
                if is_unplaced { ", by shape alone: its output has no position" } else { "" };
            [printable(name), counted(cases, "case") + note]
        };
        writeln!(f, "{}", columns(&Vec::from_iter(self.compared.iter().map(line)), &[]))?;
        match confirmed {
            0 => write!(f, "\nnothing was compared"),
            1 if *cases == 1 => write!(f, "\nall agree on the one case"),
            _ if confirmed == cases => write!(f, "\nall agree on {cases} cases"),
            _ => write!(f, "\nall agree on the {confirmed} of {cases} cases that two could run"),
        }
    }
}
