//! Deciding between engines that give different answers.

/// The distinct answers, each with the engines that gave it.
pub(crate) struct Vote<Answer> {
    camps: Vec<Camp<Answer>>,
}

pub(crate) struct Camp<Answer> {
    pub answer: Answer,
    /// Indices into the caller's engines, each once: an engine cannot confirm itself.
    pub engines: Vec<usize>,
    /// Those, and the ones whose votes [`Vote::discount`] withdrew. It is empty until then.
    pub members: Vec<usize>,
}

impl<Answer: PartialEq> Vote<Answer> {
    pub fn new() -> Self {
        Self { camps: Vec::new() }
    }

    pub fn cast(&mut self, engine: usize, answer: Answer) {
        match self.camps.iter_mut().find(|camp| camp.answer == answer) {
            Some(camp) if camp.engines.contains(&engine) => {}
            Some(camp) => camp.engines.push(engine),
            None => self.camps.push(Camp { answer, engines: vec![engine], members: Vec::new() }),
        }
        self.rank();
    }

    /// Withdraws the vote of each engine that only `repeats` another in its camp.
    pub fn discount(&mut self, repeats: impl Fn(usize, usize) -> bool) {
        for camp in &mut self.camps {
            let Camp { engines, members, .. } = camp;
            members.clone_from(engines);
            engines.retain(|&engine| !members.iter().any(|&other| repeats(engine, other)));
        }
        self.rank();
    }

    fn rank(&mut self) {
        self.camps.sort_by_key(|camp| {
            (std::cmp::Reverse(camp.engines.len()), camp.engines.first().copied())
        });
    }

    /// The largest first, and of equals the one with the earliest engine.
    pub fn camps(&self) -> &[Camp<Answer>] {
        &self.camps
    }

    /// The answer of at least two engines, if more gave it than any other.
    pub fn confirmed(&self) -> Option<&Camp<Answer>> {
        let runner_up = self.camps.get(1).map_or(1, |camp| camp.engines.len());
        self.camps.first().filter(|camp| camp.engines.len() > runner_up)
    }
}
