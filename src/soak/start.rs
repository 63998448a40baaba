//! Beginning a new soak, or resuming one. Nothing in the folder changes until every check has
//! passed.

use std::path::Path;
use std::time::{Duration, Instant};

use super::checkpoint::{self, Checkpoint, Head, Totals, VERSION};
use super::folder::{Folder, Lock};
use super::history::Schedule;
use super::report::Event;
use super::runner::{Notify, Soak};
use super::settings::{Plan, Settings};
use super::state::{State, since};
use super::store::SoakStore;
use super::timers::Timers;
use crate::common::as_text::Text;
use crate::common::error::Result;
use crate::life::Clipped;
use crate::{Cells, Count, ReadOptions, Simulation, Summary, Universe};

impl Soak {
    /// Resumes the soak in `folder`. If there is none, it begins a new one from `pattern`.
    ///
    /// It refuses a folder that is in use, a folder whose soak began with another pattern or rule,
    /// and a folder that has lost all its checkpoints.
    ///
    /// All ranks of a [`Team`](super::Team) must call it together. They all refuse unless they have
    /// the same folder, pattern and settings.
    pub fn start(
        folder: &Path,
        pattern: Option<Universe>,
        settings: &Settings,
        notify: &mut dyn FnMut(Event<'_>),
    ) -> Result<Self> {
        let (folder, began, mut lock) = (Folder(folder.to_owned()), Instant::now(), None);
        require_same_work(pattern.as_ref(), settings)?;
        let checkpoints = settings.team.run_on(0, || {
            if folder.has_lock_file() || !folder.checkpoints()?.is_empty() {
                lock = Some(folder.lock()?);
            }
            let checkpoints = folder.checkpoints()?;
            checkpoints.is_empty().then(|| folder.check_unused()).transpose()?;
            Ok(checkpoints)
        })?;
        let is_resumed = !checkpoints.is_empty();
        let (simulation, store) = match pattern {
            _ if is_resumed => resume(folder, lock, &checkpoints, pattern, settings, notify)?,
            Some(pattern) => begin(folder, lock, pattern, settings)?,
            None => {
                return Err(folder.error("it holds no soak to resume; name a pattern to begin one"));
            }
        };
        let age = since(&store.head.origin.generation, simulation.generation());
        // Starting has written or read a checkpoint, so its time is an estimate for the next one.
        let timers = Timers::new(&store.head.plan, &age, settings.deadline, began.elapsed());
        Ok(Self::new(simulation, store, timers, is_resumed))
    }
}

/// Fails on every rank unless all have the same pattern, and the same settings for when to pause.
fn require_same_work(pattern: Option<&Universe>, settings: &Settings) -> Result<()> {
    fn or_none(value: Option<impl ToString>) -> String {
        value.map_or_else(|| "none".to_owned(), |value| value.to_string())
    }
    let time = |time: Option<Duration>| or_none(time.map(|time| format!("{time:?}")));
    let start = pattern.map(|it| format!("{} at generation {}", it.rule, it.generation));
    let values = [
        ("rules", or_none(settings.rule.as_ref())),
        ("patterns", or_none(start)),
        ("goals", or_none(settings.generations.as_ref())),
        ("time limits", time(settings.time_limit)),
        ("times between checkpoints", time(settings.checkpoint_every)),
        ("times between spot checks", time(settings.check_every)),
        ("intervals between samples", or_none(settings.sample_every.as_ref())),
    ];
    let team = &settings.team;
    values.into_iter().try_for_each(|(what, own)| team.require_same(what, || Ok(own)))?;
    team.require_distributed(&settings.engine)?;
    pattern.map_or(Ok(()), |pattern| team.require_same_cells(pattern))
}

/// Builds the backend, and writes `pattern` as checkpoint 1.
fn begin(
    folder: Folder,
    mut lock: Option<Lock>,
    pattern: Universe,
    settings: &Settings,
) -> Result<(Simulation, SoakStore)> {
    let team = &settings.team;
    team.share_of(&pattern.rule)?;
    let simulation = team.simulate(&pattern, &settings.engine, &settings.options)?;
    drop(pattern);
    let origin = team.state_of(&simulation)?;
    let schedule = Schedule::new(None, simulation.rule(), &origin.summary.population);
    let mut head = Head {
        version: VERSION,
        rule: Text(simulation.rule().clone()),
        state: origin.clone(),
        origin: origin.clone(),
        plan: Plan { schedule, ..Plan::default() }.updated(settings, &Count::ZERO),
        last_sample: None,
        samples: 0,
        totals: Totals::default(),
        parts: Vec::new(),
    };
    team.require_shared_folder(&folder)?;
    team.run_on(0, || {
        if lock.is_none() {
            lock = Some(folder.lock()?);
            // Another soak may have come and gone while the backend was being built.
            folder.check_unused()?;
        }
        folder.prune(|_| false)
    })?;
    checkpoint::write(&folder, 1, &mut head, &simulation, || Ok(origin), team)?;
    Ok((simulation, SoakStore::open(folder, lock, 1, head, team)?.0))
}

/// Builds the backend from the newest good one of `checkpoints`.
fn resume(
    folder: Folder,
    lock: Option<Lock>,
    checkpoints: &[u64],
    mut pattern: Option<Universe>,
    settings: &Settings,
    notify: &mut Notify<'_>,
) -> Result<(Simulation, SoakStore)> {
    let team = &settings.team;
    team.require_shared_folder(&folder)?;
    let options = ReadOptions { memory: settings.options.memory, ..ReadOptions::default() };
    // The newest readable head has the latest goal, even if its cells are damaged.
    let mut latest_plan = None;
    let check_head = |head: &Head| {
        latest_plan.get_or_insert_with(|| head.plan.clone());
        require_same_soak(&folder, head, pattern.take(), settings)
    };
    let Checkpoint { number, mut head, loaded } =
        checkpoint::load_newest_good(&folder, checkpoints, &options, team, check_head)?;
    loaded.warnings.iter().for_each(|warning| notify(Event::Warning(warning)));
    let age = since(&head.origin.generation, &head.state.generation);
    if let Some(goal) = settings.generations.as_ref().filter(|&goal| *goal < age) {
        return Err(folder.error(format!(
            "its soak has taken {age} generations already, which is more than {goal}"
        )));
    }
    let simulation = team.simulate(&loaded.universe, &settings.engine, &settings.options)?;
    drop(loaded);
    if team.state_of(&simulation)? != head.state {
        return Err(folder.error(format!(
            "checkpoint {number} does not have its recorded digest in {}; try another backend",
            settings.engine.name()
        )));
    }

    let plan = latest_plan.as_ref().unwrap_or(&head.plan).updated(settings, &age);
    let has_new_plan = std::mem::replace(&mut head.plan, plan) != head.plan;
    // Store a new plan at once, or a crash before the next checkpoint would bring back the old one.
    team.run_on(0, || if has_new_plan { head.write(&folder, number) } else { Ok(()) })?;
    let (store, warnings) = SoakStore::open(folder, lock, number, head, team)?;
    warnings.iter().for_each(|warning| notify(Event::Warning(warning)));
    notify(Event::Resumed(simulation.generation()));
    Ok((simulation, store))
}

/// Fails if the soak that `head` describes began with another rule or pattern than the caller's.
fn require_same_soak(
    folder: &Folder,
    head: &Head,
    pattern: Option<Universe>,
    settings: &Settings,
) -> Result<()> {
    let refuse = |what: String| {
        Err(folder.error(format!(
            "it holds a soak of {what}; to resume that give only the folder, and for a new one use \
             another"
        )))
    };
    let mut rules = settings.rule.iter().chain(pattern.iter().map(|it| &it.rule));
    if let Some(other) = rules.find(|&rule| *rule != head.rule.0) {
        return refuse(format!("a different rule: {}, not {other}", head.rule.0));
    }
    let Some(pattern) = pattern else { return Ok(()) };
    let summary = summary_of_share(&pattern, settings);
    if settings.team.combine(summary, &pattern.generation)? != head.origin {
        let State { generation, summary: Summary { population, digest, .. } } = &head.origin;
        return refuse(format!(
            "a different pattern: {population} cells with digest {digest} at generation {generation}"
        ));
    }
    Ok(())
}

fn summary_of_share(
    Universe { cells, rule, .. }: &Universe,
    settings: &Settings,
) -> Result<Summary> {
    let team = &settings.team;
    if cells.bytes_held() == 0 {
        // A soup is generated on demand, so it can be large enough to take years. Refuse one that
        // could not be held in memory.
        let bytes = u128::from(cells.outline()?.blocks) * 512 / team.size() as u128;
        settings.options.memory.check(bytes, "the pattern")?;
    }
    match team.size() {
        1 => cells.summary(),
        _ => Clipped(&**cells, team.share_of(rule)?).summary(),
    }
}
