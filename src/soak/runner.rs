//! One run of a soak.
//!
//! The run alternates between stepping and a pause for the tasks that are due: spot checks,
//! samples, the search for a period, and checkpoints. Some tasks are due at a generation and others
//! at a time, so each call to the backend has both a number of generations and a time limit.

use std::fmt;
use std::time::{Duration, Instant};

use super::history::Sampler;
use super::live::{Heartbeat, Publisher};
use super::repeats::PeriodSearch;
use super::report::{Ending, Event, Mismatch, Progress, Report};
use super::spot_check::{SpotCheck, Verdict, save_evidence};
use super::state::{State, since};
use super::store::SoakStore;
use super::timers::{Poll, Timers};
use crate::common::as_text::Text;
use crate::common::error::{Error, Result};
use crate::{Backend, Control, Count, Simulation, Stepper};

pub type Notify<'a> = dyn FnMut(Event<'_>) + 'a;

/// A soak that is ready to run. It holds the lock on its folder until it is dropped.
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
    simulation: Simulation,
    /// It is dropped before `store`, which holds the lock.
    publisher: Publisher,
    store: SoakStore,
    timers: Timers,
    sampler: Sampler,
    /// False once a backend has failed without saying how far it got. Nothing can be saved then.
    is_generation_known: bool,
    /// The last state that was worked out. That is expensive, so it is often some generations old.
    last_state: State,
    resumed_from: Option<Count>,
    /// The generation at which the soak ends.
    goal: Count,
    /// The generation of the next sample.
    next_sample: Count,
    /// The generation at which to begin the final spot check, which ends at the goal.
    final_check: Option<Count>,
    /// The spot check that is under way.
    check: Option<SpotCheck>,
    period_search: Option<PeriodSearch>,
}

impl fmt::Debug for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Soak({:?} at generation {})", self.store.folder.0, self.generation())
    }
}

impl Soak {
    /// `simulation` must hold the cells of the newest checkpoint in `store`.
    pub(super) fn new(
        simulation: Simulation,
        store: SoakStore,
        timers: Timers,
        is_resumed: bool,
    ) -> Self {
        const FINAL_CHECK_GENERATIONS: u64 = 4;
        let (head, generation) = (&store.head, simulation.generation());
        let origin = &head.origin.generation;
        let age = since(origin, generation);
        let goal = head.plan.goal().max(age.clone());
        let final_check = goal.to_u64().and_then(|goal| goal.checked_sub(FINAL_CHECK_GENERATIONS));
        // A sample is still due at the checkpoint's own generation if its row could not be written.
        let next_sample = head.last_sample.as_ref().map(|last| {
            let is_sampled = last.0 >= *generation || age == 0;
            head.plan.schedule.after(&if is_sampled { age.clone() } else { since(&1.into(), &age) })
        });
        Self {
            sampler: Sampler::new(generation),
            is_generation_known: true,
            last_state: head.state.clone(),
            resumed_from: is_resumed.then(|| generation.clone()),
            goal: origin + &goal,
            next_sample: origin + &next_sample.unwrap_or(age),
            final_check: final_check.map(|age| origin + &age.into()),
            check: None,
            period_search: None,
            publisher: Publisher::new(&store.folder, &store.team),
            simulation,
            store,
            timers,
        }
    }

    /// Runs until the goal, the time limit, a failed spot check or a stop from `control`.
    ///
    /// After an error, such as the memory limit, it saves the generation that it has reached if it
    /// can. It then passes [`Event::Failed`] with the report to `notify`, and returns the error.
    pub fn run(mut self, control: &Control, notify: &mut dyn FnMut(Event<'_>)) -> Result<Report> {
        self.timers.began = Instant::now();
        let ending = match self.step_to_the_end(control, notify) {
            Ok(ending) => ending,
            Err(error) => return self.fail(error, control, notify),
        };
        let mut report = self.report(ending)?;
        // The result is saved and the report is true, so an error from here on is only a warning.
        if !matches!(report.ending, Ending::Mismatch(_))
            && let Err(error) = self.finish_period_search(control, notify)
        {
            notify(Event::Warning(&format!("the exact period could not be found: {error}")));
        }
        report.repetition = self.period_search.map(|search| search.repetition);
        Ok(report)
    }

    /// The main loop. When the run ends it saves, unless a spot check has failed.
    fn step_to_the_end(&mut self, control: &Control, notify: &mut Notify<'_>) -> Result<Ending> {
        self.begin_period_search(notify)?;
        loop {
            let poll = self.poll(control)?;
            match self.do_due_tasks(poll, notify)? {
                Some(ending @ Ending::Mismatch(_)) => return Ok(ending),
                Some(ending) => return self.save_at_end(poll, notify).map(|()| ending),
                None => {}
            }
            let pause = self.next_pause();
            self.simulation.plan_ahead(&since(&pause, &self.goal));
            self.advance_to(&pause, &self.timers.until_next(control, self.check.is_some()))?;
        }
    }

    /// Does whatever is due at this generation. Returns the reason if the run ends here.
    fn do_due_tasks(&mut self, poll: Poll, notify: &mut Notify<'_>) -> Result<Option<Ending>> {
        let generation = self.generation().clone();
        let ending = match poll {
            _ if generation == self.goal => Some(Ending::Goal),
            Poll { is_stopped: true, .. } => Some(Ending::Stopped),
            Poll { is_out_of_time: true, .. } => Some(Ending::TimeLimit),
            _ => None,
        };
        let wants_final_check = self.final_check.as_ref() == Some(&generation);
        let cannot_wait = ending.is_some() || poll.wants_checkpoint || wants_final_check;
        let check = self.check.take_if(|check| cannot_wait || check.due == generation);
        let has_checked = check.is_some();
        if let Some(check) = check
            && let Some(mismatch) = self.finish_check(check, notify)?
        {
            return Ok(Some(mismatch));
        }
        if generation == self.next_sample {
            self.sample(poll, notify)?;
        }
        self.continue_period_search(notify)?;
        if ending.is_some() {
            return Ok(ending);
        }
        // Past 2^64 generations there are no checks. Getting back to a round generation after one
        // would cost `hashlife` a leap for each binary digit.
        let can_check = self.age().to_u64().is_some();
        // A checkpoint waits for a spot check, so that a faulty backend does not get to save.
        if poll.wants_checkpoint && (has_checked || !can_check) {
            self.save(poll, notify)?;
            self.save_plot(notify);
        }
        let wants_check = (poll.wants_check || poll.wants_checkpoint) && !has_checked;
        if self.check.is_none() && can_check && (wants_check || wants_final_check) {
            let (number, team) = (self.store.head.totals.spot_checks, &self.store.team);
            self.check = Some(SpotCheck::begin(&self.simulation, &self.last_state, number, team)?);
        }
        if poll.wants_plot {
            self.save_plot(notify);
        }
        if poll.wants_publishing {
            self.publish(poll)?;
        }
        if self.timers.take_progress_due() {
            notify(Event::Progress(&self.progress(poll)));
        }
        Ok(None)
    }

    /// The next generation at which a task is due. A timer may end the stepping sooner.
    fn next_pause(&self) -> Count {
        let check = self.check.as_ref().map(|check| check.due.clone());
        let search = self.period_search.as_ref().and_then(PeriodSearch::next_generation);
        let pauses = [Some(self.next_sample.clone()), check, self.final_check.clone(), search];
        let ahead = pauses.into_iter().flatten().filter(|pause| pause > self.generation());
        ahead.fold(self.goal.clone(), Ord::min)
    }

    /// Steps to `generation`, or until `control` stops the backend.
    fn advance_to(&mut self, generation: &Count, control: &Control) -> Result<()> {
        let wanted = since(self.generation(), generation);
        let population = &self.last_state.summary.population;
        // An empty universe stays empty, because no rule is stepped with birth on 0.
        if *population == 0 {
            self.simulation.skip(&wanted);
            return Ok(());
        }
        let began = Instant::now();
        let outcome = self.store.team.agree(self.simulation.advance(&wanted, control));
        match outcome.as_ref().map_or_else(Error::generations_taken, Some) {
            Some(taken) => {
                let totals = &mut self.store.head.totals;
                totals.stepping_seconds += began.elapsed().as_secs_f64();
                let work = (taken.to_f64() * population.to_f64()).max(0.0);
                totals.work = (totals.work + work).min(f64::MAX);
            }
            None => self.is_generation_known = false,
        }
        outcome.map(drop)
    }

    /// Compares the window of `check`. If it differs, this saves the evidence and returns
    /// [`Ending::Mismatch`].
    fn finish_check(
        &mut self,
        check: SpotCheck,
        notify: &mut Notify<'_>,
    ) -> Result<Option<Ending>> {
        let (began, setup_time, team) = (Instant::now(), check.setup_time, &self.store.team);
        let (mismatch, evidence) = match check.finish(&self.simulation, team)? {
            Verdict::Failed(failure) => *failure,
            Verdict::Passed(work) => {
                self.store.head.totals.spot_checks += 1;
                self.store.head.totals.checked_work += work;
                self.timers.check_done(setup_time + began.elapsed(), self.backend_leaps());
                return Ok(None);
            }
        };
        let saved = (team.rank() == 0)
            .then(|| save_evidence(&self.store.folder, &mismatch, &evidence, self.backend()));
        // A full disk must not hide the mismatch.
        if let Some(Err(error)) = &saved {
            notify(Event::Warning(&format!("the evidence could not be kept: {error}")));
        }
        let mismatch = Mismatch { evidence: saved.and_then(Result::ok), ..mismatch };
        Ok(Some(Ending::Mismatch(Box::new(mismatch))))
    }

    fn sample(&mut self, poll: Poll, notify: &mut Notify<'_>) -> Result<()> {
        let state = self.state()?;
        self.store.record(&self.sampler.sample(state, poll.memory))?;
        // Pausing just short of the goal would turn one leap into a leap of every length.
        self.final_check = self.final_check.take().filter(|_| !self.backend_leaps());
        let head = &self.store.head;
        self.next_sample = &head.origin.generation + &head.plan.schedule.after(&self.age());
        self.begin_period_search(notify)
    }

    /// Begins the search for the period, if the history has two equal samples.
    fn begin_period_search(&mut self, notify: &mut Notify<'_>) -> Result<()> {
        if self.period_search.is_none()
            && let Some(pair) = self.store.equal_samples()?
        {
            let search = PeriodSearch::new(pair, self.state()?, self.simulation.rule());
            self.set_period_search(search, notify);
        }
        Ok(())
    }

    /// Gives the current state to the search for the period, if the search is waiting for it.
    fn continue_period_search(&mut self, notify: &mut Notify<'_>) -> Result<()> {
        let now = Some(self.simulation.generation());
        if let Some(mut search) =
            self.period_search.take_if(|it| it.next_generation().as_ref() == now)
        {
            search.compare(&self.state()?);
            self.set_period_search(search, notify);
        }
        Ok(())
    }

    fn set_period_search(&mut self, search: PeriodSearch, notify: &mut Notify<'_>) {
        if search.repetition.is_exact {
            notify(Event::Repeats(&search.repetition));
        }
        self.period_search = (!search.is_refuted()).then_some(search);
    }

    /// Steps past the end of the run until the period is known. The result is saved by then, so
    /// these extra generations change nothing.
    fn finish_period_search(&mut self, control: &Control, notify: &mut Notify<'_>) -> Result<()> {
        let control = self.timers.until_end(control);
        while let Some(next) = self.period_search.as_ref().and_then(PeriodSearch::next_generation)
            && !self.poll(&control)?.is_stopped
        {
            self.advance_to(&next, &control)?;
            self.continue_period_search(notify)?;
        }
        Ok(())
    }

    /// Writes a checkpoint, unless the current generation has one.
    fn save(&mut self, poll: Poll, notify: &mut Notify<'_>) -> Result<()> {
        let began = Instant::now();
        if self.store.head.state.generation != *self.generation() {
            self.store.save(&self.simulation, &mut self.last_state)?;
            notify(Event::Saved(&self.progress(poll)));
        }
        self.timers.checkpoint_done(began.elapsed());
        Ok(())
    }

    /// A failure is only a warning, because the plot can be made again from the history.
    #[cfg_attr(not(feature = "report"), allow(unused_variables))]
    fn save_plot(&mut self, notify: &mut Notify<'_>) {
        let began = Instant::now();
        #[cfg(feature = "report")]
        if let Err(error) = self.store.save_plot() {
            notify(Event::Warning(&format!("the plot could not be drawn: {error}")));
            return self.timers.plot_failed();
        }
        self.timers.plot_done(began.elapsed());
    }

    /// Tells other processes how far the soak has got, and sends its viewers their pictures.
    fn publish(&mut self, poll: Poll) -> Result<()> {
        let (began, Progress { generation, rate, time_left, memory, .. }) =
            (Instant::now(), self.progress(poll));
        let (sample, totals) = (self.last_state.clone(), self.store.head.totals);
        let rate = rate.min(f64::MAX);
        let heartbeat =
            Heartbeat { generation: Text(generation), sample, rate, time_left, memory, totals };
        self.publisher.publish(&heartbeat, &self.simulation)?;
        self.timers.publishing_done(began.elapsed());
        Ok(())
    }

    /// Brings the checkpoint, the history and the plot up to the last generation.
    fn save_at_end(&mut self, poll: Poll, notify: &mut Notify<'_>) -> Result<()> {
        self.save(poll, notify)?;
        // This closing row comes after the checkpoint, so a resumed run removes it again.
        if self.store.head.last_sample.as_ref().is_none_or(|last| last.0 != *self.generation()) {
            self.sample(poll, notify)?;
        }
        self.save_plot(notify);
        Ok(())
    }

    /// Saves and reports what it can after `error`, and then returns `error`. Further errors are
    /// dropped: they mostly have the same cause, and the report shows which generation is saved.
    fn fail(mut self, error: Error, control: &Control, notify: &mut Notify<'_>) -> Result<Report> {
        if !self.is_generation_known {
            return Err(error);
        }
        if let Some(check) = self.check.take()
            && let Ok(Some(mismatch)) = self.finish_check(check, notify)
        {
            return self.report(mismatch);
        }
        let _ = self.poll(control).and_then(|poll| self.save_at_end(poll, notify));
        if let Ok(report) = self.report(Ending::Failed(error.clone())) {
            notify(Event::Failed(&report));
        }
        Err(error)
    }

    fn report(&mut self, ending: Ending) -> Result<Report> {
        let State { generation, summary } = self.state()?;
        let totals = self.store.head.totals;
        Ok(Report {
            ending,
            rule: self.simulation.rule().clone(),
            backends: self.simulation.backend_names().into_iter().map(str::to_owned).collect(),
            generation,
            summary,
            resumed_from: self.resumed_from.clone(),
            checkpoint: self.store.head.state.generation.clone(),
            repetition: self.period_search.as_ref().map(|search| search.repetition.clone()),
            spot_checks: totals.spot_checks,
            checked_share: totals.checked_share(),
            stepping: self.simulation.stepping_time(),
            total_stepping: Duration::try_from_secs_f64(totals.stepping_seconds)
                .unwrap_or_default(),
        })
    }

    /// Polls the timers and `control` on every rank, and merges the results.
    fn poll(&mut self, control: &Control) -> Result<Poll> {
        let polls = self.store.team.gather(Ok(self.timers.poll(control, self.sampler.memory())))?;
        Ok(polls.into_iter().fold(Poll::default(), Poll::merged))
    }

    /// The current state of the whole universe.
    fn state(&mut self) -> Result<State> {
        if self.last_state.generation != *self.generation() {
            self.last_state = self.store.team.state_of(&self.simulation)?;
        }
        Ok(self.last_state.clone())
    }

    fn generation(&self) -> &Count {
        self.simulation.generation()
    }

    fn age(&self) -> Count {
        since(&self.store.head.origin.generation, self.generation())
    }

    fn progress(&self, poll: Poll) -> Progress {
        self.timers.progress(self.generation(), &self.age(), poll.memory)
    }

    /// The name of the backend that is stepping at the moment.
    fn backend(&self) -> &str {
        self.simulation.backend_names().pop().unwrap_or_default()
    }

    /// Whether that backend takes many generations in one leap, which makes each pause expensive.
    fn backend_leaps(&self) -> bool {
        self.backend().parse().is_ok_and(|backend: Backend| backend.capabilities.leaps)
    }
}
