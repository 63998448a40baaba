//! Beginning a soak or taking it up again. Nothing in the folder changes until all refusals are past.

use std::path::Path;
use std::time::Instant;

use super::checkpoint::{self, Head, Totals, VERSION};
use super::clock::Deadline;
use super::folder::{Folder, Lock};
use super::keeper::Keeper;
use super::session::Soak;
use super::settings::Plan;
use super::state::{State, since};
use super::{Event, Settings, Team};
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::life::Clipped;
use crate::soak::history::Schedule;
use crate::{Cells, Count, ReadOptions, Rule, Summary, Universe};

impl Soak {
    /// Resumes the soak in `folder`, or if there is none begins one from `pattern`.
    ///
    /// It refuses a folder that is in use, one whose soak began with another pattern or rule, and
    /// one that has lost all its checkpoints. All ranks of a [`Team`] call it together, and all
    /// refuse unless they have the same folder, pattern and settings.
    pub fn start(
        folder: &Path,
        pattern: Option<Universe>,
        settings: &Settings,
        notify: &mut dyn FnMut(Event<'_>),
    ) -> Result<Self> {
        let team = &settings.team;
        let (folder, began) = (Folder(folder.to_owned()), Instant::now());
        let mut start = Start { folder, lock: None, settings, team, began };
        team.require_same_work(pattern.as_ref(), settings)?;
        let checkpoints = team.ask(0, || {
            if start.folder.has_been_locked() || !start.folder.checkpoints()?.is_empty() {
                start.lock = Some(start.folder.lock()?);
            }
            let checkpoints = start.folder.checkpoints()?;
            checkpoints.is_empty().then(|| start.folder.check_unused()).transpose()?;
            Ok(checkpoints)
        })?;
        match pattern {
            _ if !checkpoints.is_empty() => start.resume(&checkpoints, pattern, notify),
            Some(pattern) => start.begin(pattern),
            None => {
                Err(start.folder.refuse("it holds no soak to resume; name a pattern to begin one"))
            }
        }
    }
}

struct Start<'a> {
    folder: Folder,
    lock: Option<Lock>,
    settings: &'a Settings,
    team: &'a Team,
    began: Instant,
}

/// The state of the whole universe, from the summary of each rank's part.
pub fn pooled_state(own: Result<Summary>, generation: &Count, team: &Team) -> Result<State> {
    let generation = generation.clone();
    let parts =
        team.gather(own.map(|summary| State { generation: generation.clone(), summary }))?;
    let summary = parts.into_iter().fold(Summary::default(), |sum, part| sum.merged(part.summary));
    Ok(State { generation, summary })
}

impl Start<'_> {
    /// Starting has written or read a checkpoint, so it tells how long one takes.
    fn deadline(&self) -> Deadline {
        Deadline::new(self.settings.deadline, self.began.elapsed())
    }

    fn begin(mut self, pattern: Universe) -> Result<Soak> {
        let Self { settings, team, .. } = self;
        team.share_of(&pattern.rule)?;
        let (stepper, engine) = team.build(&pattern, &settings.engine, &settings.options)?;
        let Universe { rule, generation, .. } = { pattern };
        let origin = pooled_state(stepper.summary(), &generation, team)?;
        let schedule = Schedule::new(None, &rule, &origin.summary.population);
        let mut head = Head {
            version: VERSION,
            rule: Text(rule),
            state: origin.clone(),
            origin: origin.clone(),
            plan: Plan { schedule, ..Plan::default() }.updated(settings, &Count::ZERO),
            last_sample: None,
            samples: 0,
            totals: Totals::default(),
            parts: Vec::new(),
        };
        team.require_shared_folder(&self.folder)?;
        team.ask(0, || {
            if self.lock.is_none() {
                self.lock = Some(self.folder.lock()?);
                // Another soak may have come and gone while the backend was being built.
                self.folder.check_unused()?;
            }
            self.folder.prune(|_| false)
        })?;
        checkpoint::write(&self.folder, 1, &mut head, &*stepper, || Ok(origin), team)?;
        let deadline = self.deadline();
        let (keeper, _) = Keeper::open(self.folder, self.lock, 1, head, team)?;
        Ok(Soak::new(stepper, engine, keeper, deadline, false))
    }

    fn resume(
        self,
        checkpoints: &[u64],
        mut pattern: Option<Universe>,
        notify: &mut dyn FnMut(Event<'_>),
    ) -> Result<Soak> {
        let Self { settings, team, ref folder, .. } = self;
        team.require_shared_folder(folder)?;
        let options = ReadOptions { memory: settings.options.memory, ..ReadOptions::default() };
        // The newest sound head has the latest goal, even if its cells are damaged.
        let mut latest_plan = None;
        let vet = |head: &Head| {
            latest_plan.get_or_insert_with(|| head.plan.clone());
            self.vet(head, pattern.take())
        };
        let checkpoint::Found { checkpoint, mut head, loaded } =
            checkpoint::newest_good(folder, checkpoints, &options, team, vet)?;
        loaded.warnings.iter().for_each(|warning| notify(Event::Warning(warning)));
        let age = since(&head.origin.generation, &head.state.generation);
        if let Some(goal) = settings.generations.as_ref().filter(|&goal| *goal < age) {
            return Err(folder.refuse(format!(
                "its soak has taken {age} generations already, which is more than {goal}"
            )));
        }
        let (stepper, engine) =
            team.build(&{ loaded }.universe, &settings.engine, &settings.options)?;
        if pooled_state(stepper.summary(), &head.state.generation, team)? != head.state {
            return Err(folder.refuse(format!(
                "checkpoint {checkpoint} does not have its recorded digest in {}; try another \
                 backend",
                engine.name()
            )));
        }

        let plan = latest_plan.as_ref().unwrap_or(&head.plan).updated(settings, &age);
        let is_replanned = std::mem::replace(&mut head.plan, plan) != head.plan;
        // So that a crash before the next checkpoint does not bring back the old goal.
        team.ask(0, || if is_replanned { head.write(folder, checkpoint) } else { Ok(()) })?;
        let deadline = self.deadline();
        let (keeper, warnings) = Keeper::open(self.folder, self.lock, checkpoint, head, team)?;
        warnings.iter().for_each(|warning| notify(Event::Warning(warning)));
        notify(Event::Resumed(&keeper.head.state.generation));
        Ok(Soak::new(stepper, engine, keeper, deadline, true))
    }

    /// Fails if the soak of `head` is not the one that was asked for.
    fn vet(&self, head: &Head, pattern: Option<Universe>) -> Result<()> {
        let refuse = |what: String| {
            self.folder.refuse(format!(
                "it holds a soak of {what}; to resume that give only the folder, and for a new \
                 one use another"
            ))
        };
        let mut rules = self.settings.rule.iter().chain(pattern.iter().map(|it| &it.rule));
        if let Some(other) = rules.find(|&rule| *rule != head.rule.0) {
            return Err(refuse(format!("a different rule: {}, not {other}", head.rule.0)));
        }
        let Some(Universe { cells, rule, generation }) = pattern else { return Ok(()) };
        let own = self.summary_of_share(&*cells, &rule);
        if pooled_state(own, &generation, self.team)? != head.origin {
            let State { generation, summary: Summary { population, digest, .. } } = &head.origin;
            return Err(refuse(format!(
                "a different pattern: {population} cells with digest {digest} at generation \
                 {generation}"
            )));
        }
        Ok(())
    }

    fn summary_of_share(&self, cells: &dyn Cells, rule: &Rule) -> Result<Summary> {
        if cells.bytes_held() == 0 {
            // A soup takes no memory until it is made, and so can be large enough to take years.
            let bytes = u128::from(cells.outline()?.blocks) * 512 / self.team.size() as u128;
            self.settings.options.memory.check(bytes, "the pattern")?;
        }
        match self.team.size() {
            1 => cells.summary(),
            _ => Clipped(cells, self.team.share_of(rule)?).summary(),
        }
    }
}
