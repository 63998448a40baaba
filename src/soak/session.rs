//! One run of a soak: it steps from duty to duty until its goal, its time limit or a stop.

use std::time::{Duration, Instant};

use super::clock::{Clock, Reading};
use super::history::Gauge;
use super::keeper::Keeper;
use super::outcome::{Ending, Event, Mismatch, Report};
use super::repeats::Probe;
use super::spot::{Check, Checker, Verdict};
use super::start::pooled_state;
use super::state::{State, since};
use crate::error::Result;
use crate::{Control, Count, Engine, Stepper};

type Notify<'a> = dyn FnMut(Event<'_>) + 'a;

/// A soak that is ready to run. It holds its folder's lock until it is dropped.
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

impl Soak {
    pub(super) fn new(
        stepper: Box<dyn Stepper>,
        engine: Engine,
        keeper: Keeper,
        resumes: bool,
    ) -> Self {
        /// The generations of the last check. Far beyond 2^32, a leap that misses them is dear.
        const LAST_CHECK: u64 = 4;
        let (head, known) = (&keeper.head, keeper.head.state.clone());
        let (origin, generation) = (&head.origin.generation, known.generation.clone());
        let age = since(origin, &generation);
        let goal = head.plan.goal().max(age.clone());
        let last_check = goal.to_u64().filter(|goal| (LAST_CHECK..1 << 32).contains(goal));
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
            let probe = self.probe.as_ref().and_then(Probe::due);
            let stops = [Some(&self.next_sample), self.check.as_ref().map(|(it, _)| &it.due)];
            let stops =
                stops.into_iter().chain([probe.as_ref(), self.last_check.as_ref()]).flatten();
            let next =
                stops.filter(|&stop| *stop > self.generation).fold(&self.goal, Ord::min).clone();
            self.advance_to(&next, &self.clock.pace(control, self.check.is_some()))?;
        };
        self.finish(ending, reading, control, notify)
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
        // No rule, as it is stepped, has birth on 0.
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

    /// Does what is due at this generation, and says whether the run ends here.
    fn do_duties(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<Option<Ending>> {
        let ending = match reading {
            _ if self.generation == self.goal => Some(Ending::Goal),
            Reading { is_stopped: true, .. } => Some(Ending::Stopped),
            Reading { is_out_of_time: true, .. } => Some(Ending::TimeLimit),
            _ => None,
        };
        let is_last_check = self.last_check.as_ref() == Some(&self.generation);
        let is_hurried = ending.is_some() || reading.wants_checkpoint || is_last_check;
        let ended = self.check.take_if(|(check, _)| is_hurried || check.due == self.generation);
        let has_checked = ended.is_some();
        if let Some(mismatch) =
            ended.map(|check| self.conclude(check, notify)).transpose()?.flatten()
        {
            return Ok(Some(Ending::Mismatch(Box::new(mismatch))));
        }
        if self.generation == self.next_sample {
            self.sample(reading, notify)?;
        }
        self.probe_if_due(notify)?;
        if ending.is_some() {
            return Ok(ending);
        }
        // Past 2^64 generations, a step off a round number would cost a leap for each binary digit.
        let can_check = self.age().to_u64().is_some();
        // A checkpoint waits for a check, so that a backend that has gone wrong does not make one.
        if reading.wants_checkpoint && (has_checked || !can_check) {
            self.save(reading, notify)?;
            self.keeper.draw()?;
        }
        let wants_check = (reading.wants_check || reading.wants_checkpoint) && !has_checked;
        if self.check.is_none() && can_check && (wants_check || is_last_check) {
            let (began, team) = (Instant::now(), &self.keeper.team);
            let check = self.checker.begin(&*self.stepper, &self.generation, &self.known, team)?;
            self.check = Some((check, began.elapsed()));
        }
        if self.clock.has_news() {
            notify(Event::Progress(&self.clock.progress(
                &self.generation,
                &self.age(),
                reading.memory,
            )));
        }
        Ok(None)
    }

    fn conclude(
        &mut self,
        (check, cost): (Check, Duration),
        notify: &mut Notify<'_>,
    ) -> Result<Option<Mismatch>> {
        let (began, Keeper { team, head, folder, .. }) = (Instant::now(), &mut self.keeper);
        let evidence = match self.checker.conclude(check, &*self.stepper, &self.generation, team)? {
            Verdict::Failed(evidence) => evidence,
            Verdict::Passed(work) => {
                head.totals.spot_checks += 1;
                head.totals.checked_work += work;
                self.clock.checked(cost + began.elapsed(), self.stepper.as_quadtree().is_some());
                return Ok(None);
            }
        };
        let name = self.stepper.backends_used().last().copied().unwrap_or(self.engine.name());
        let saved = (team.rank() == 0).then(|| evidence.save(folder, name));
        // A full disk must not hide the mismatch.
        if let Some(Err(error)) = &saved {
            notify(Event::Warning(&format!("the evidence could not be kept: {error}")));
        }
        Ok(Some(Mismatch { evidence: saved.and_then(Result::ok), ..evidence.mismatch }))
    }

    fn sample(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<()> {
        let state = self.state()?;
        self.keeper.record(&self.gauge.sample(state, reading.memory))?;
        let head = &self.keeper.head;
        self.next_sample = &head.origin.generation + &head.plan.schedule.after(&self.age());
        self.look_for_repeat(notify)
    }

    fn look_for_repeat(&mut self, notify: &mut Notify<'_>) -> Result<()> {
        if self.probe.is_none()
            && let Some(pair) = self.keeper.equal_samples()?
        {
            let probe = Probe::new(pair, self.state()?, &self.keeper.head.rule.0);
            if probe.repetition.is_exact {
                notify(Event::Repeats(&probe.repetition));
            }
            self.probe = Some(probe);
        }
        Ok(())
    }

    fn probe_if_due(&mut self, notify: &mut Notify<'_>) -> Result<()> {
        let Some(mut probe) = self.probe.take_if(|it| it.due().as_ref() == Some(&self.generation))
        else {
            return Ok(());
        };
        probe.look(&self.state()?);
        if probe.repetition.is_exact {
            notify(Event::Repeats(&probe.repetition));
        }
        self.probe = (!probe.is_refuted()).then_some(probe);
        Ok(())
    }

    fn save(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<()> {
        if self.keeper.head.state.generation != self.generation {
            let state = self.state()?;
            self.keeper.save(&*self.stepper, state)?;
            notify(Event::Saved(&self.clock.progress(
                &self.generation,
                &self.age(),
                reading.memory,
            )));
        }
        self.clock.saved();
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
            self.keeper.draw()?;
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
            saved: head.state.generation.clone(),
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
