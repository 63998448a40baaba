//! The worker thread, which owns the model, and the messages that it exchanges with the main
//! thread.
//!
//! The main thread sends a [`Request`] and then raises the stop flag. The worker lowers the flag
//! and then reads its requests. So every request interrupts a long step, and none is missed. The
//! worker takes the rest of the step afterwards.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use lifebench::render::{Camera, Scene};
use lifebench::{Area, Control};
use ratatui::crossterm::event::Event;
use rayon::ThreadPool;

use super::model::{Action, Model};

/// The least time between frames. Steps that come faster are not all shown.
const FRAME: Duration = Duration::from_millis(16);
/// The rate is averaged over at least this long, so that it does not flicker.
const WINDOW: Duration = Duration::from_millis(500);

pub const MAX_STRIDE: u64 = 1 << 62;

/// Whether the model is playing, and how fast.
#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    pub interval: Duration,
    /// The number of generations or turns in a step.
    pub stride: u64,
    pub is_playing: bool,
}

/// A message from the main thread to the worker.
pub enum Request {
    SetCamera(Camera),
    SetPace(Pace),
    /// Drops the single steps that are queued or under way.
    CancelSteps,
    Queue(Task),
}

/// Work that the worker queues and does in order.
pub enum Task {
    Step(u64),
    Act(Action),
    FindExtent,
    Save(PathBuf),
}

/// A message to the main thread, from the worker or the input thread.
pub enum Update {
    Input(std::io::Result<Event>),
    Frame(Scene, Status),
    Status(Status),
    Extent(Area),
    Message(Result<String>),
    Saved(Result<String>),
    /// A step has failed, and play has stopped.
    StepFailed(anyhow::Error),
    Panicked,
}

#[derive(Default)]
pub struct Status {
    pub items: Vec<String>,
    pub rate: Option<Rate>,
}

#[derive(Clone, Default)]
struct Flags {
    /// Interrupts the step that is under way.
    stop: Arc<AtomicBool>,
    /// The worker writes this. The main thread uses it only to show `working`.
    is_busy: Arc<AtomicBool>,
}

/// The main thread's handle on the worker.
pub struct WorkerHandle {
    requests: Sender<Request>,
    flags: Flags,
}

impl WorkerHandle {
    /// The thread is never joined, because quitting must not wait for a slow generation.
    pub fn start(
        model: Box<dyn Model>,
        pace: Pace,
        pool: ThreadPool,
        updates: SyncSender<Update>,
    ) -> Self {
        let ((requests, inbox), flags) = (mpsc::channel(), Flags::default());
        let now = Instant::now();
        let worker = Worker {
            model,
            pace,
            updates,
            flags: flags.clone(),
            camera: None,
            tasks: VecDeque::new(),
            remaining: 0,
            next_step: now + pace.interval,
            next_frame: now,
            needs_frame: false,
            meter: RateMeter::default(),
        };
        thread::spawn(move || pool.install(move || worker.run(&inbox)));
        Self { requests, flags }
    }

    pub fn send(&self, request: Request) {
        // If the worker has ended, it has already sent the reason.
        let _ = self.requests.send(request);
        self.flags.stop.store(true, SeqCst);
    }

    pub fn is_busy(&self) -> bool {
        self.flags.is_busy.load(SeqCst)
    }
}

struct Worker {
    model: Box<dyn Model>,
    pace: Pace,
    updates: SyncSender<Update>,
    flags: Flags,
    camera: Option<Camera>,
    tasks: VecDeque<Task>,
    /// The generations or turns that are left of the current step of play.
    remaining: u64,
    next_step: Instant,
    next_frame: Instant,
    needs_frame: bool,
    meter: RateMeter,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Request>) {
        loop {
            let wait = self.time_until_work();
            self.flags.is_busy.store(wait.is_zero(), SeqCst);
            match inbox.recv_timeout(wait) {
                Ok(request) => self.receive(request),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.flags.is_busy.store(true, SeqCst);
            self.flags.stop.store(false, SeqCst);
            inbox.try_iter().for_each(|request| self.receive(request));
            if self.needs_frame && Instant::now() >= self.next_frame {
                self.send_frame();
            }
            self.work();
        }
    }

    fn time_until_work(&self) -> Duration {
        let is_due = !self.tasks.is_empty() || self.remaining > 0;
        let times = [
            is_due.then(Instant::now),
            self.pace.is_playing.then_some(self.next_step),
            self.needs_frame.then_some(self.next_frame),
        ];
        let first = times.into_iter().flatten().min();
        first.map_or(Duration::MAX, |first| first.saturating_duration_since(Instant::now()))
    }

    fn receive(&mut self, request: Request) {
        match request {
            Request::SetCamera(camera) => {
                self.camera = Some(camera);
                self.request_frame();
            }
            Request::SetPace(pace) => {
                let wait = if self.pace.is_playing { pace.interval } else { Duration::ZERO };
                self.next_step = self.next_step.min(Instant::now() + wait);
                (self.pace, self.remaining, self.meter) = (pace, 0, RateMeter::default());
                self.request_frame();
            }
            Request::CancelSteps => {
                self.tasks.retain(|task| !matches!(task, Task::Step(_)));
                self.request_frame();
            }
            Request::Queue(task) => self.tasks.push_back(task),
        }
    }

    /// Asks for a frame at once. The next step may be long, so the effect of a request is shown
    /// before it starts.
    fn request_frame(&mut self) {
        (self.needs_frame, self.next_frame) = (true, Instant::now());
    }

    fn work(&mut self) {
        let update = match self.tasks.pop_front() {
            None => return self.play(),
            Some(Task::Step(count)) => {
                return match self.step(count) {
                    0 => self.request_frame(),
                    left => self.tasks.push_front(Task::Step(left)),
                };
            }
            Some(Task::Act(action)) => {
                self.meter = RateMeter::default();
                self.request_frame();
                Update::Message(self.model.act(action))
            }
            Some(Task::FindExtent) => {
                self.model.extent().map_or_else(|error| Update::Message(Err(error)), Update::Extent)
            }
            Some(Task::Save(path)) => Update::Saved(self.model.save(&path).map(|warnings| {
                [vec![format!("saved {}", path.display())], warnings].concat().join("; ")
            })),
        };
        self.send(update);
    }

    fn play(&mut self) {
        let now = Instant::now();
        if self.pace.is_playing
            && self.camera.is_some()
            && self.remaining == 0
            && now >= self.next_step
        {
            self.remaining = self.pace.stride;
            // Play catches up after a late step, but by no more than one frame's time.
            let earliest = now.checked_sub(FRAME).unwrap_or(now);
            self.next_step = self.next_step.max(earliest) + self.pace.interval;
        }
        if self.remaining > 0 {
            self.remaining = self.step(self.remaining);
        }
    }

    /// Takes up to `count` generations or turns, and returns how many are left to take.
    fn step(&mut self, count: u64) -> u64 {
        let start = Instant::now();
        self.needs_frame = true;
        match self.model.advance(count, &Control::with_stop_flag(Arc::clone(&self.flags.stop))) {
            Ok(done) => {
                self.meter.add(done, start);
                count - done
            }
            Err(error) => {
                self.pace.is_playing = false;
                self.receive(Request::CancelSteps);
                self.send(Update::StepFailed(error));
                0
            }
        }
    }

    fn send_frame(&mut self) {
        self.needs_frame = false;
        let Some(camera) = &self.camera else { return };
        let update = match self.model.scene(camera) {
            Ok(scene) => Update::Frame(scene, self.status(false)),
            Err(error) => Update::Message(Err(error)),
        };
        self.send(update);
        if !self.pace.is_playing && !self.tasks.iter().any(|task| matches!(task, Task::Step(_))) {
            let status = self.status(true);
            self.send(Update::Status(status));
        }
        self.next_frame = Instant::now() + FRAME;
    }

    fn status(&mut self, is_idle: bool) -> Status {
        Status { items: self.model.status_items(is_idle), rate: self.meter.rate }
    }

    fn send(&self, update: Update) {
        // If the main thread has gone, the next read of the requests ends this thread.
        let _ = self.updates.send(update);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if thread::panicking() {
            self.send(Update::Panicked);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rate {
    /// Generations or turns per second of wall time, including the waits and the drawing.
    pub per_second: f64,
    /// The seconds that one generation or turn takes, counting only the stepping.
    pub seconds_each: f64,
}

#[derive(Default)]
struct RateMeter {
    /// When the current window began. That is always the end of a step, so that every step in the
    /// window is counted together with the wait before it.
    since: Option<Instant>,
    steps: f64,
    work: Duration,
    rate: Option<Rate>,
}

impl RateMeter {
    /// Records that a call that began at `start` has just taken `done` generations or turns.
    fn add(&mut self, done: u64, start: Instant) {
        self.steps += done as f64;
        self.work += start.elapsed();
        let elapsed = self.since.map_or(self.work, |since| since.elapsed());
        if done > 0 && (self.since.is_none() || elapsed >= WINDOW) {
            let is_timed = elapsed >= WINDOW;
            let rate = Rate {
                per_second: if is_timed { self.steps / elapsed.as_secs_f64() } else { 0.0 },
                seconds_each: self.work.as_secs_f64() / self.steps,
            };
            *self = Self { since: Some(Instant::now()), rate: Some(rate), ..Self::default() };
        }
    }
}
