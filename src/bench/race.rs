//! The one measuring loop.

use std::time::Duration;

use super::distinct;
use super::entrant::Entrant;
use super::noise::Ticks;
use super::tasks::{Clock, Description, Profile};
use super::{Answer, Report, Status};
use crate::check::{Camp, Vote};
use crate::{Control, Error, Result, Simd};

const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;

pub struct Settings<'a> {
    pub name: String,
    pub threads: Vec<usize>,
    pub simd: Vec<Simd>,
    pub time_limit: Duration,
    pub runs: Option<usize>,
    pub time_per_row: Duration,
    pub clock: Box<Clock<'a>>,
}

/// An answer as the vote sees it: a peer that gives fewer facts agrees if those are the same.
struct Claim(Answer);

impl PartialEq for Claim {
    fn eq(&self, other: &Self) -> bool {
        self.0.difference_from(&other.0).is_none()
    }
}

pub fn run(
    description: &Description,
    mut entrants: Vec<Entrant<'_>>,
    expected: Option<&Answer>,
    settings: &Settings<'_>,
    control: &Control,
) -> Report {
    let start = Ticks::now();
    for index in 0..entrants.len() {
        entrants[index].warm_up(expected, settings, control);
        limit_memory_at_rest(&mut entrants);
    }
    let (confirmed, is_unanimous) = judge(&mut entrants, expected.is_some());

    let is_due = |entrant: &Entrant<'_>| {
        entrant.progress().is_some_and(|(runs, spent)| settings.wants_more(runs, spent))
    };
    while entrants.iter().any(is_due) && !control.should_stop() {
        for index in 0..entrants.len() {
            if is_due(&entrants[index]) {
                entrants[index].sample(settings, control);
                limit_memory_at_rest(&mut entrants);
            }
        }
    }

    let params = description.params(entrants.iter().find_map(Entrant::answer));
    let confirmed = confirmed.map(|answer| as_far_as_confirmed(answer, &entrants, expected));
    let rows = entrants.into_iter().filter_map(|entrant| entrant.into_row(&settings.name, &params));
    let rows = rows.collect();
    let ticks = Ticks::now().since(start);
    let mut report = Report::of_race(&settings.name, rows, confirmed, is_unanimous, ticks);
    report.partial = control.should_stop();
    report
}

/// Holds the answers against each other. Returns the one that counts, and whether it had no rival.
fn judge(entrants: &mut [Entrant<'_>], all_match_a_stored_answer: bool) -> (Option<Answer>, bool) {
    // An engine has one vote, however many rows it has.
    let profiles = Vec::from_iter(entrants.iter().map(|entrant| entrant.profile.clone()));
    let voter = |name: &str| profiles.iter().take_while(|profile| profile.name != name).count();
    let mut vote = Vote::new();
    for entrant in entrants.iter() {
        if let Some(answer) = entrant.answer() {
            vote.cast(voter(&entrant.profile.name), Claim(answer.clone()));
        }
    }
    vote.discount(|engine, other| profiles[engine].draws_on.contains(&profiles[other].name));

    let is_proved = |camp: &&Camp<Claim>| camp.engines.iter().any(|&at| profiles[at].proves_answer);
    let confirmed = match vote.camps() {
        [only] if all_match_a_stored_answer => Some(only),
        camps => camps.iter().find(is_proved).or(vote.confirmed()),
    };
    let names = |camp: &Camp<Claim>| {
        Vec::from_iter(camp.engines.iter().map(|&at| profiles[at].name.as_str())).join(", ")
    };
    for entrant in entrants {
        let Some(answer) = entrant.answer() else { continue };
        let objection = |camp: &Camp<Claim>| {
            let difference = answer.difference_from(&camp.answer.0)?;
            Some(format!("disagrees with {}: {difference}", names(camp)))
        };
        match confirmed.map(objection) {
            Some(None) => entrant.confirm(),
            Some(Some(reason)) => entrant.retire(Status::Wrong, reason),
            // Without a majority nobody is known to be wrong, but nobody gets a time either.
            None => {
                if let Some(reason) = vote.camps().iter().find_map(objection) {
                    entrant.retire(Status::Unverified, reason);
                }
            }
        }
    }
    (confirmed.map(|camp| camp.answer.0.clone()), vote.camps().len() <= 1)
}

/// Leaves out the facts that only one engine gave, such as a position that no peer reports.
fn as_far_as_confirmed(
    answer: Answer,
    entrants: &[Entrant<'_>],
    expected: Option<&Answer>,
) -> Answer {
    let has = |answer: Option<&Answer>, fact: &str| answer.is_some_and(|it| it.get(fact).is_some());
    answer.filtered(|fact| {
        let givers = entrants.iter().filter(|entrant| has(entrant.answer(), fact));
        let givers = Vec::from_iter(givers.map(|entrant| &entrant.profile));
        let is_independent =
            |it: &&&Profile| !givers.iter().any(|other| it.draws_on.contains(&other.name));
        let witnesses = distinct(givers.iter().filter(is_independent).map(|it| &it.name)).len();
        // A digest vouches for everything else.
        let is_stored = has(expected, fact) || has(expected, "digest");
        is_stored || witnesses > 1 || givers.iter().any(|it| it.proves_answer)
    })
}

/// Engines that wait with a graph in memory must leave room for the one that runs.
fn limit_memory_at_rest(entrants: &mut [Entrant<'_>]) {
    if entrants.iter().map(|entrant| entrant.runner.share_of_memory()).sum::<f64>() > 0.5 {
        entrants.iter_mut().for_each(|entrant| entrant.runner.release());
    }
}

impl Settings<'_> {
    pub fn validate(&self) -> Result<()> {
        if self.runs == Some(0) {
            return Err(Error::invalid("a benchmark needs at least one run"));
        }
        if self.threads.is_empty() || self.threads.contains(&0) || self.simd.is_empty() {
            return Err(Error::invalid(
                "a benchmark needs at least one thread and instruction set",
            ));
        }
        self.simd.iter().try_for_each(|simd| simd.require())
    }

    fn wants_more(&self, runs: usize, spent: Duration) -> bool {
        runs < self.runs.unwrap_or(if spent < self.time_per_row { MOST_RUNS } else { FEWEST_RUNS })
    }
}
