//! One run of a soak: it steps from duty to duty until its goal, its time limit or a stop.

mod duties;

use std::fmt;
use std::time::{Duration, Instant};

use super::clock::{Clock, Reading};
use super::history::Gauge;
use super::keeper::Keeper;
use super::outcome::{Ending, Event, Report};
use super::repeats::Probe;
use super::spot::{Check, Checker};
use super::start::pooled_state;
use super::state::{State, since};
use crate::error::Result;
use crate::{Control, Count, Engine, Stepper};

type Notify<'a> = dyn FnMut(Event<'_>) + 'a;

/// A soak that is ready to run. It holds its folder's lock until it is dropped.
///
/// ```
/// use lifebench::soak::{Settings, Soak};
/// use lifebench::{Control, ReadOptions, load};
///
/// let (folder, mut settings) = (tempfile::tempdir()?, Settings::default());
/// settings.generations = Some(1103.into());
/// let pattern = load("r-pentomino", &ReadOptions::default())?.universe;
/// let soak = Soak::start(folder.path(), Some(pattern), &settings, &mut |_| ())?;
/// assert_eq!(soak.run(&Control::new(), &mut |_| ())?.summary.population, 116);
/// # Ok::<(), lifebench::Error>(())
/// ```
pub struct Soak {
    stepper: Box<dyn Stepper>,
    engine: Engine,
    keeper: Keeper,
    checker: Checker,
    clock: Clock,
    gauge: Gauge,
    generation: Count,
    /// The state at the last generation that needed one.
    known: State,
    resumed_from: Option<Count>,
    stepping: Duration,
    /// The generations at which the run ends, and at which the next sample is taken.
    goal: Count,
    next_sample: Count,
    /// Where the check begins that ends at the goal.
    last_check: Option<Count>,
    /// The check that is under way, and its cost so far.
    check: Option<(Check, Duration)>,
    probe: Option<Probe>,
}

impl fmt::Debug for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Soak({:?} at generation {})", self.keeper.folder.0, self.generation)
    }
}

impl Soak {
    pub(super) fn new(
        stepper: Box<dyn Stepper>,
        engine: Engine,
        keeper: Keeper,
        resumes: bool,
    ) -> Self {
        /// The generations of the last check.
        const LAST_CHECK: u64 = 4;
        let (head, known) = (&keeper.head, keeper.head.state.clone());
        let (origin, generation) = (&head.origin.generation, known.generation.clone());
        let age = since(origin, &generation);
        let goal = head.plan.goal().max(age.clone());
        let last_check = goal.to_u64().filter(|&goal| goal >= LAST_CHECK);
        let next_sample = head.last_sample.as_ref().map(|_| head.plan.schedule.after(&age));
        Self {
            checker: Checker::new(&engine, &head.rule.0),
            clock: Clock::start(&head.plan, &age),
            gauge: Gauge::new(&generation),
            resumed_from: resumes.then(|| generation.clone()),
            stepping: Duration::ZERO,
            goal: origin + &goal,
            next_sample: origin + &next_sample.unwrap_or(age),
            last_check: last_check.map(|goal| origin + &(goal - LAST_CHECK).into()),
            check: None,
            probe: None,
            stepper,
            engine,
            keeper,
            generation,
            known,
        }
    }

    /// Runs until the goal, the time limit, a failed spot check or a stop from `control`.
    ///
    /// After an error, the folder still holds the last checkpoint.
    pub fn run(mut self, control: &Control, notify: &mut dyn FnMut(Event<'_>)) -> Result<Report> {
        self.clock = Clock::start(&self.keeper.head.plan, &self.age());
        self.look_for_repeat(notify)?;
        let (ending, reading) = loop {
            let reading = self.read_clocks(control)?;
            if let Some(ending) = self.do_duties(reading, notify)? {
                break (ending, reading);
            }
            let (stop, paced) = (self.next_stop(), self.clock.pace(control, self.check.is_some()));
            self.advance_to(&stop, &paced.followed_by(since(&stop, &self.goal).to_f64()))?;
        };
        self.finish(ending, reading, control, notify)
    }

    /// The next generation at which something is due.
    fn next_stop(&self) -> Count {
        let check = self.check.as_ref().map(|(check, _)| check.due.clone());
        let probe = self.probe.as_ref().and_then(Probe::due);
        let stops = [Some(self.next_sample.clone()), check, self.last_check.clone(), probe];
        let ahead = stops.into_iter().flatten().filter(|stop| *stop > self.generation);
        ahead.fold(self.goal.clone(), Ord::min)
    }

    fn age(&self) -> Count {
        since(&self.keeper.head.origin.generation, &self.generation)
    }

    fn state(&mut self) -> Result<State> {
        if self.known.generation != self.generation {
            self.known = pooled_state(self.stepper.summary(), &self.generation, &self.keeper.team)?;
        }
        Ok(self.known.clone())
    }

    fn read_clocks(&mut self, control: &Control) -> Result<Reading> {
        let readings =
            self.keeper.team.gather(Ok(self.clock.read(control, self.gauge.memory())))?;
        Ok(readings.into_iter().fold(Reading::default(), Reading::merged))
    }

    fn advance_to(&mut self, generation: &Count, control: &Control) -> Result<()> {
        let (wanted, began) = (since(&self.generation, generation), Instant::now());
        // An empty universe stays empty, because no rule is stepped with birth on 0.
        let done = match self.known.summary.population == 0 {
            true => wanted,
            false => self.keeper.team.agree(self.stepper.advance(&wanted, control))?,
        };
        self.generation += &done;
        self.stepping += began.elapsed();
        let totals = &mut self.keeper.head.totals;
        totals.stepping_seconds += began.elapsed().as_secs_f64();
        let work = (done.to_f64() * self.known.summary.population.to_f64()).max(0.0);
        totals.work = (totals.work + work).min(f64::MAX);
        Ok(())
    }

    fn finish(
        mut self,
        ending: Ending,
        reading: Reading,
        control: &Control,
        notify: &mut Notify<'_>,
    ) -> Result<Report> {
        let is_sound = !matches!(ending, Ending::Mismatch(_));
        if is_sound {
            self.save(reading, notify)?;
            // No checkpoint vouches for this closing row, so a resumed run takes it out again.
            if self.keeper.head.last_sample.as_ref().is_none_or(|last| last.0 != self.generation) {
                self.sample(reading, notify)?;
            }
            self.draw(notify);
        }
        let (State { generation, summary }, head) = (self.state()?, &self.keeper.head);
        let (totals, used) = (head.totals, self.stepper.backends_used());
        let mut report = Report {
            rule: head.rule.0.clone(),
            backends: match used {
                [] => vec![self.engine.name().to_owned()],
                used => used.iter().map(|&name| name.to_owned()).collect(),
            },
            resumed_from: self.resumed_from.take(),
            checkpoint: head.state.generation.clone(),
            repetition: None,
            spot_checks: totals.spot_checks,
            checked_share: (totals.checked_work / totals.work.max(1.0)).min(1.0),
            stepping: self.stepping,
            total_stepping: Duration::try_from_secs_f64(totals.stepping_seconds)
                .unwrap_or_default(),
            ending,
            generation,
            summary,
        };
        // The result is saved, so the cells are free to go on to the end of their period.
        let control = self.clock.overtime(control);
        while let Some(due) = self.probe.as_ref().and_then(Probe::due).filter(|_| is_sound)
            && !self.read_clocks(&control)?.is_stopped
        {
            self.advance_to(&due, &control)?;
            self.probe_if_due(notify)?;
        }
        report.repetition = self.probe.map(|probe| probe.repetition);
        Ok(report)
    }
}
