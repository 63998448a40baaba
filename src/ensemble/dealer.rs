//! Deals jobs to threads, and passes on their results in the order of the jobs.
//!
//! One mutex guards everything. A thread locks it to take a job, and again to hand in the result.
//! Results that come early wait in a queue, whose length is limited. So the memory does not grow
//! with the number of jobs, and the output is the same for any number of threads.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use crate::common::threads::lock;
use crate::{Control, Error, Result};

/// The most jobs that may be begun beyond the oldest unfinished one.
const MOST_AHEAD: usize = 1 << 14;

/// Receives the results, in order.
pub trait Sink<R>: Send {
    fn add(&mut self, result: R) -> Result<()>;

    /// Makes what it has received survive a kill. It is called five times a second.
    fn save(&mut self) -> Result<()>;
}

/// The place of a job in the order.
pub struct Ticket(u64);

pub struct Dealer<'a, J, R> {
    state: Mutex<State<'a, J, R>>,
    /// The caller's control, without its progress counter.
    pub control: Control,
}

struct State<'a, J, R> {
    jobs: &'a mut (dyn Iterator<Item = J> + Send),
    sink: &'a mut dyn Sink<R>,
    /// An entry for each job from the oldest unfinished one to the newest that was taken.
    queue: VecDeque<Option<R>>,
    /// The number of results that have gone to the sink.
    passed_on: u64,
    failure: Option<Error>,
}

impl<J, R> Dealer<'_, J, R> {
    /// The next job, or `None` if the work is over. It waits while the queue is full.
    pub fn take(&self) -> Option<(Ticket, J)> {
        loop {
            match self.try_take() {
                Some(answer) => return answer,
                None => thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// Like [`Self::take`], for a thread that has unfinished jobs and so must not wait.
    pub fn take_another(&self) -> Option<(Ticket, J)> {
        self.try_take().flatten()
    }

    /// Returns `None` if the queue is full.
    fn try_take(&self) -> Option<Option<(Ticket, J)>> {
        let mut state = lock(&self.state);
        if state.failure.is_some() || self.control.should_stop() {
            return Some(None);
        }
        let ticket = Ticket(state.passed_on + state.queue.len() as u64);
        (state.queue.len() < MOST_AHEAD).then(|| {
            let job = state.jobs.next()?;
            state.queue.push_back(None);
            Some((ticket, job))
        })
    }

    pub fn hand_in(&self, Ticket(number): Ticket, result: R) -> Result<()> {
        let mut state = lock(&self.state);
        let place = (number - state.passed_on) as usize;
        state.queue[place] = Some(result);
        while let Some(result) = state.queue.front_mut().and_then(Option::take) {
            // After a failure the empty entry stays, so nothing more is passed on.
            state.sink.add(result)?;
            state.queue.pop_front();
            state.passed_on += 1;
        }
        Ok(())
    }

    fn record(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            lock(&self.state).failure.get_or_insert(error);
        }
    }
}

/// Calls `work` on up to `threads` threads of the current pool. Each takes jobs until there are
/// none. The results so far are saved at the end, even after an error or a stop.
pub fn deal<J: Send, R: Send>(
    mut jobs: impl Iterator<Item = J> + Send,
    sink: &mut dyn Sink<R>,
    threads: usize,
    control: &Control,
    work: impl Fn(&Dealer<'_, J, R>) -> Result<()> + Sync,
) -> Result<()> {
    let state =
        State { jobs: &mut jobs, sink, queue: VecDeque::new(), passed_on: 0, failure: None };
    let dealer = &Dealer { state: state.into(), control: control.without_progress() };
    let save = || {
        let saved = lock(&dealer.state).sink.save();
        dealer.record(saved);
    };
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, move || {
            while finished.recv_timeout(Duration::from_millis(200)) == Err(Timeout) {
                save();
            }
        })?;
        // Dropping the sender ends that thread, even after a panic.
        let _working = working;
        rayon::broadcast(|thread| {
            if thread.index() < threads {
                // A stop ends the jobs that are under way with an error, which is no failure.
                let stop_is_fine = |error| if control.should_stop() { Ok(()) } else { Err(error) };
                dealer.record(work(dealer).or_else(stop_is_fine));
            }
        });
        Result::<()>::Ok(())
    })?;
    save();
    lock(&dealer.state).failure.take().map_or(Ok(()), Err)
}
