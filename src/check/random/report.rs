//! What a run of random cases found.

use std::fmt;

use crate::Simd;
use crate::check::{Case, Disagreement, Verdict};
use crate::common::text::printable;

/// The outcome of a [`RandomCheck`](super::RandomCheck) check. It prints as a summary, or as the failure.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RandomReport {
    /// How many cases were run, counting the one that failed.
    pub cases: u64,
    /// How many of them two engines agreed on, or a kernel's answer was proved on.
    pub confirmed: u64,
    /// Each engine or kernel, and on how many cases its answer was compared or proved.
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
    /// With the same settings and this seed, it is the first case. `None` for a fixed case.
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
        /// What it had been asked.
        case: Box<Case>,
    },
    /// A graph kernel failed, or its answer is refuted.
    #[non_exhaustive]
    Search {
        /// The kind of search and the kernel's name.
        kernel: String,
        /// What it did.
        reason: String,
        /// The graph and the sources, as flags of `lifebench check`.
        flags: String,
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

    pub(super) fn count(&mut self, name: &str, more: u64) {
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
    /// The pattern that shows it, unless it is a kernel's.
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
            Self::Search { kernel, reason, flags } => {
                write!(f, "{kernel} is wrong: {reason}\nto see it: lifebench check {flags}")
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
        let width = self.compared.iter().map(|(name, _)| printable(name).len()).max().unwrap_or(0);
        for (name, compared) in &self.compared {
            let unplaced = self.without_position.contains(name);
            let note = if unplaced { ", by shape alone: its output has no position" } else { "" };
            let plural = if *compared == 1 { "" } else { "s" };
            writeln!(f, "{:width$}  {compared} case{plural}{note}", printable(name))?;
        }
        match confirmed {
            0 => write!(f, "\nnothing was compared"),
            1 if *cases == 1 => write!(f, "\nall agree on the one case"),
            _ if confirmed == cases => write!(f, "\nall agree on {cases} cases"),
            _ => write!(f, "\nall agree on the {confirmed} of {cases} cases that two could run"),
        }
    }
}
