//! Deciding between engines that give different answers.

use std::cmp::Reverse;

use super::{Origin, Profile};

/// The different answers that have been given, each with the engines that gave it.
pub struct Vote<Answer> {
    /// In the order in which their answers were first given.
    groups: Vec<AnswerGroup<Answer>>,
    agrees: fn(&Answer, &Answer) -> bool,
}

/// The engines that gave one answer.
pub struct AnswerGroup<Answer> {
    pub answer: Answer,
    pub engines: Vec<Profile>,
}

impl<Answer> AnswerGroup<Answer> {
    /// The engines whose votes count. There is always at least one.
    pub fn voters(&self) -> Vec<&Profile> {
        independent(&self.engines)
    }
}

impl<Answer> Vote<Answer> {
    /// `agrees` says whether two answers are the same. One may say more than the other, as when
    /// only one of them gives the position of the cells.
    pub fn new(agrees: fn(&Answer, &Answer) -> bool) -> Self {
        Self { groups: Vec::new(), agrees }
    }

    /// Records an engine's answer. An answer that has been given before is not kept a second time.
    pub fn cast(&mut self, engine: &Profile, answer: Answer) {
        match self.groups.iter_mut().find(|group| (self.agrees)(&group.answer, &answer)) {
            Some(group) => group.engines.push(engine.clone()),
            None => self.groups.push(AnswerGroup { answer, engines: vec![engine.clone()] }),
        }
    }

    /// The groups, with the most votes first. Of two equal groups, the earlier comes first.
    pub fn ranked(&self) -> Vec<&AnswerGroup<Answer>> {
        let mut groups = Vec::from_iter(&self.groups);
        groups.sort_by_key(|group| Reverse(group.voters().len()));
        groups
    }

    /// The group whose answer is accepted: an answer that is proved, or else one that has at least
    /// two votes and more votes than any other.
    pub fn winner(&self) -> Option<&AnswerGroup<Answer>> {
        let ranked = self.ranked();
        let proved = ranked.iter().find(|group| group.engines.iter().any(|it| it.proves_answer));
        let votes_to_beat = ranked.get(1).map_or(1, |second| second.voters().len());
        proved.or(ranked.first().filter(|first| first.voters().len() > votes_to_beat)).copied()
    }
}

/// Those of `engines` that can confirm each other, because they do not run each other's code.
///
/// An engine counts once, although a benchmark lists it for each thread count. Of each family, only
/// the first member counts. An engine such as `auto` does not count if one that it delegates to is
/// among `engines`.
pub fn independent(engines: &[Profile]) -> Vec<&Profile> {
    let mut kept: Vec<&Profile> = Vec::new();
    for engine in engines {
        let is_kin = |other: &&Profile| {
            other.name == engine.name || (other.family.is_some() && other.family == engine.family)
        };
        let is_delegate = |other: &Profile| {
            other.origin == Origin::Lifebench
                && engine.capabilities.delegates_to.contains(&&*other.name)
        };
        if !kept.iter().any(is_kin) && !engines.iter().any(is_delegate) {
            kept.push(engine);
        }
    }
    kept
}
