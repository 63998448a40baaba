//! One run of a soak: it steps from duty to duty until its goal, its time limit or a stop.

mod duties;

use std::fmt;
use std::time::{Duration, Instant};

use super::clock::{Clock, Deadline, Reading};
use super::history::Gauge;
use super::keeper::Keeper;
use super::outcome::{Ending, Event, Report};
use super::repeats::Probe;
use super::spot::{Check, Checker};
use super::start::pooled_state;
use super::state::{State, since};
use crate::common::error::{Error, Result};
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
    /// False once the stepper has failed without saying how far it got.
    is_generation_known: bool,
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
        deadline: Deadline,
        resumes: bool,
    ) -> Self {
        /// The generations of the last check.
        const LAST_CHECK: u64 = 4;
        let (head, known) = (&keeper.head, keeper.head.state.clone());
        let (origin, generation) = (&head.origin.generation, known.generation.clone());
        let age = since(origin, &generation);
        let goal = head.plan.goal().max(age.clone());
        let last_check = goal.to_u64().filter(|&goal| goal >= LAST_CHECK);
        // A sample is still due at the checkpoint's own generation if its row could not be written.
        let next_sample = head.last_sample.as_ref().map(|last| {
            let is_sampled = last.0 >= generation || age == 0;
            head.plan.schedule.after(&if is_sampled { age.clone() } else { since(&1.into(), &age) })
        });
        Self {
            checker: Checker::new(&engine, &head.rule.0),
            clock: Clock::start(&head.plan, &age, deadline),
            is_generation_known: true,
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
    /// At an error, such as the memory limit, it saves the generation that it has reached if it
    /// can, and sends [`Event::Failed`] with the report before it returns the error.
    pub fn run(mut self, control: &Control, notify: &mut dyn FnMut(Event<'_>)) -> Result<Report> {
        self.clock.restart();
        let ending = match self.step_to_the_end(control, notify) {
            Ok(ending) => ending,
            Err(error) => return self.fail(error, control, notify),
        };
        let mut report = self.report(ending)?;
        if !matches!(report.ending, Ending::Mismatch(_)) {
            // All is saved and the report is true, with or without an exact period.
            if let Err(error) = self.find_exact_period(control, notify) {
                notify(Event::Warning(&format!("the exact period could not be found: {error}")));
            }
        }
        report.repetition = self.probe.map(|probe| probe.repetition);
        Ok(report)
    }

    /// Steps until the run ends, and then saves unless a spot check has failed.
    fn step_to_the_end(&mut self, control: &Control, notify: &mut Notify<'_>) -> Result<Ending> {
        self.look_for_repeat(notify)?;
        loop {
            let reading = self.read_clocks(control)?;
            match self.do_duties(reading, notify)? {
                Some(ending @ Ending::Mismatch(_)) => return Ok(ending),
                Some(ending) => return self.close(reading, notify).map(|()| ending),
                None => {}
            }
            let (stop, paced) = (self.next_stop(), self.clock.pace(control, self.check.is_some()));
            self.stepper.plan_ahead(&since(&stop, &self.goal));
            self.advance_to(&stop, &paced)?;
        }
    }

    /// Brings the checkpoint, the history and the plot up to the last generation.
    fn close(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<()> {
        self.save(reading, notify)?;
        // No checkpoint vouches for this closing row, so a resumed run takes it out again.
        if self.keeper.head.last_sample.as_ref().is_none_or(|last| last.0 != self.generation) {
            self.sample(reading, notify)?;
        }
        self.draw(notify);
        Ok(())
    }

    /// Saves and reports what it can after `error`. Later errors mostly have the same cause, and
    /// the report's `checkpoint` shows what they have cost, so only the first is returned.
    fn fail(mut self, error: Error, control: &Control, notify: &mut Notify<'_>) -> Result<Report> {
        if !self.is_generation_known {
            return Err(error);
        }
        if let Some(check) = self.check.take()
            && let Ok(Some(mismatch)) = self.conclude(check, notify)
        {
            return self.report(Ending::Mismatch(Box::new(mismatch)));
        }
        let _ = self.read_clocks(control).and_then(|reading| self.close(reading, notify));
        if let Ok(report) = self.report(Ending::Failed(error.clone())) {
            notify(Event::Failed(&report));
        }
        Err(error)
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
        let outcome = match self.known.summary.population == 0 {
            true => Ok(wanted),
            false => self.keeper.team.agree(self.stepper.advance(&wanted, control)),
        };
        let Some(done) = outcome.as_ref().map_or_else(Error::generations_taken, Some) else {
            self.is_generation_known = false;
            return outcome.map(drop);
        };
        self.generation += done;
        self.stepping += began.elapsed();
        let totals = &mut self.keeper.head.totals;
        totals.stepping_seconds += began.elapsed().as_secs_f64();
        let work = (done.to_f64() * self.known.summary.population.to_f64()).max(0.0);
        totals.work = (totals.work + work).min(f64::MAX);
        outcome.map(drop)
    }

    fn report(&mut self, ending: Ending) -> Result<Report> {
        let (State { generation, summary }, head) = (self.state()?, &self.keeper.head);
        let (totals, used) = (head.totals, self.stepper.backends_used());
        Ok(Report {
            rule: head.rule.0.clone(),
            backends: match used {
                [] => vec![self.engine.name().to_owned()],
                used => used.iter().map(|&name| name.to_owned()).collect(),
            },
            resumed_from: self.resumed_from.clone(),
            checkpoint: head.state.generation.clone(),
            repetition: self.probe.as_ref().map(|probe| probe.repetition.clone()),
            spot_checks: totals.spot_checks,
            checked_share: (totals.checked_work / totals.work.max(1.0)).min(1.0),
            stepping: self.stepping,
            total_stepping: Duration::try_from_secs_f64(totals.stepping_seconds)
                .unwrap_or_default(),
            ending,
            generation,
            summary,
        })
    }

    /// The result is saved, so the cells are free to go on to the end of their period.
    fn find_exact_period(&mut self, control: &Control, notify: &mut Notify<'_>) -> Result<()> {
        let control = self.clock.overtime(control);
        while let Some(due) = self.probe.as_ref().and_then(Probe::due)
            && !self.read_clocks(&control)?.is_stopped
        {
            self.advance_to(&due, &control)?;
            self.probe_if_due(notify)?;
        }
        Ok(())
    }
}
