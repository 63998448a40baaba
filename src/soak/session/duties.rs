//! What a soak stops stepping for: spot checks, samples, the search for a period, and checkpoints.

use std::time::{Duration, Instant};

use super::{Notify, Soak};
use crate::common::error::Result;
use crate::soak::clock::Reading;
use crate::soak::keeper::Keeper;
use crate::soak::repeats::Probe;
use crate::soak::spot::{Check, Verdict};
use crate::soak::{Ending, Event, Mismatch, Progress};

impl Soak {
    /// Does what is due at this generation, and says whether the run ends here.
    pub(super) fn do_duties(
        &mut self,
        reading: Reading,
        notify: &mut Notify<'_>,
    ) -> Result<Option<Ending>> {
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
        if let Some(check) = ended
            && let Some(mismatch) = self.conclude(check, notify)?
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
            self.draw(notify);
        }
        let wants_check = (reading.wants_check || reading.wants_checkpoint) && !has_checked;
        if self.check.is_none() && can_check && (wants_check || is_last_check) {
            let (began, team) = (Instant::now(), &self.keeper.team);
            let check = self.checker.begin(&*self.stepper, &self.generation, &self.known, team)?;
            self.check = Some((check, began.elapsed()));
        }
        if self.clock.has_news() {
            notify(Event::Progress(&self.progress(reading)));
        }
        Ok(None)
    }

    pub(super) fn conclude(
        &mut self,
        (check, cost): (Check, Duration),
        notify: &mut Notify<'_>,
    ) -> Result<Option<Mismatch>> {
        let (name, leaps) = (self.backend().to_owned(), self.leaps());
        let (began, Keeper { team, head, folder, .. }) = (Instant::now(), &mut self.keeper);
        let evidence = match self.checker.conclude(check, &*self.stepper, &self.generation, team)? {
            Verdict::Failed(evidence) => evidence,
            Verdict::Passed(work) => {
                head.totals.spot_checks += 1;
                head.totals.checked_work += work;
                self.clock.checked(cost + began.elapsed(), leaps);
                return Ok(None);
            }
        };
        let saved = (team.rank() == 0).then(|| evidence.save(folder, &name));
        // A full disk must not hide the mismatch.
        if let Some(Err(error)) = &saved {
            notify(Event::Warning(&format!("the evidence could not be kept: {error}")));
        }
        Ok(Some(Mismatch { evidence: saved.and_then(Result::ok), ..evidence.mismatch }))
    }

    pub(super) fn sample(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<()> {
        let state = self.state()?;
        self.keeper.record(&self.gauge.sample(state, reading.memory))?;
        // Stopping just short of the goal would turn one leap into a leap of every length.
        self.last_check = self.last_check.take().filter(|_| !self.leaps());
        let head = &self.keeper.head;
        self.next_sample = &head.origin.generation + &head.plan.schedule.after(&self.age());
        self.look_for_repeat(notify)
    }

    pub(super) fn look_for_repeat(&mut self, notify: &mut Notify<'_>) -> Result<()> {
        if self.probe.is_none()
            && let Some(pair) = self.keeper.equal_samples()?
        {
            let probe = Probe::new(pair, self.state()?, &self.keeper.head.rule.0);
            if probe.repetition.is_exact {
                notify(Event::Repeats(&probe.repetition));
            }
            self.probe = (!probe.is_refuted()).then_some(probe);
        }
        Ok(())
    }

    pub(super) fn probe_if_due(&mut self, notify: &mut Notify<'_>) -> Result<()> {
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

    pub(super) fn save(&mut self, reading: Reading, notify: &mut Notify<'_>) -> Result<()> {
        let began = Instant::now();
        if self.keeper.head.state.generation != self.generation {
            self.keeper.save(&*self.stepper, &self.generation, &mut self.known)?;
            notify(Event::Saved(&self.progress(reading)));
        }
        self.clock.saved(began.elapsed());
        Ok(())
    }

    /// The plot can be made again from the history, so it is no reason to end a run of days.
    pub(super) fn draw(&mut self, notify: &mut Notify<'_>) {
        if let Err(error) = self.keeper.draw() {
            notify(Event::Warning(&format!("the plot could not be drawn: {error}")));
        }
    }

    /// The one that is stepping now.
    fn backend(&self) -> &str {
        self.stepper.backends_used().last().copied().unwrap_or(self.engine.name())
    }

    /// Asking for its tree would tell too, but that makes a copy.
    fn leaps(&self) -> bool {
        self.backend().parse().is_ok_and(|it: crate::Backend| it.capabilities.leaps)
    }

    fn progress(&self, reading: Reading) -> Progress {
        self.clock.progress(&self.generation, &self.age(), reading.memory)
    }
}
