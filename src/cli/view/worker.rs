//! The thread that owns the world: it steps it, edits it and looks at it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use lifebench::Control;
use lifebench::render::Camera;

use super::meter::Meter;
use super::remote::{Flags, Order, Pace, Report, Status, Task};
use super::world::World;

/// Steps that come faster than this are not all shown.
const FRAME: Duration = Duration::from_millis(16);

pub struct Worker {
    world: Box<dyn World>,
    pace: Pace,
    reports: SyncSender<Report>,
    flags: Flags,
    camera: Option<Camera>,
    tasks: VecDeque<Task>,
    /// What is left of the step that play is in.
    owed: u64,
    next_step: Instant,
    next_frame: Instant,
    has_news: bool,
    meter: Meter,
}

impl Worker {
    pub fn new(
        world: Box<dyn World>,
        pace: Pace,
        reports: SyncSender<Report>,
        flags: Flags,
    ) -> Self {
        let now = Instant::now();
        Self {
            world,
            pace,
            reports,
            flags,
            camera: None,
            tasks: VecDeque::new(),
            owed: 0,
            next_step: now + pace.interval,
            next_frame: now,
            has_news: false,
            meter: Meter::default(),
        }
    }

    pub fn run(mut self, inbox: &Receiver<Order>) {
        loop {
            let wait = self.wait();
            self.flags.is_busy.store(wait.is_zero(), SeqCst);
            match inbox.recv_timeout(wait) {
                Ok(order) => self.take(order),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.flags.is_busy.store(true, SeqCst);
            self.flags.stop.store(false, SeqCst);
            inbox.try_iter().for_each(|order| self.take(order));
            if self.has_news && Instant::now() >= self.next_frame {
                self.send_frame();
            }
            self.work();
        }
    }

    fn wait(&self) -> Duration {
        let is_due = !self.tasks.is_empty() || self.owed > 0;
        let times = [
            is_due.then(Instant::now),
            self.pace.is_playing.then_some(self.next_step),
            self.has_news.then_some(self.next_frame),
        ];
        let first = times.into_iter().flatten().min();
        first.map_or(Duration::MAX, |first| first.saturating_duration_since(Instant::now()))
    }

    fn take(&mut self, order: Order) {
        match order {
            Order::Look(camera) => {
                self.camera = Some(camera);
                self.hurry();
            }
            Order::SetPace(pace) => {
                let wait = if self.pace.is_playing { pace.interval } else { Duration::ZERO };
                self.next_step = self.next_step.min(Instant::now() + wait);
                (self.pace, self.owed, self.meter) = (pace, 0, Meter::default());
                self.hurry();
            }
            Order::Halt => {
                self.tasks.retain(|task| !matches!(task, Task::Step(_)));
                self.hurry();
            }
            Order::Do(task) => self.tasks.push_back(task),
        }
    }

    /// The next step may be long, so what the user has asked for is shown before it.
    fn hurry(&mut self) {
        (self.has_news, self.next_frame) = (true, Instant::now());
    }

    fn work(&mut self) {
        let report = match self.tasks.pop_front() {
            None => return self.play(),
            Some(Task::Step(count)) => {
                return match self.step(count) {
                    0 => self.hurry(),
                    left => self.tasks.push_front(Task::Step(left)),
                };
            }
            Some(Task::Act(action)) => {
                self.meter = Meter::default();
                self.hurry();
                Report::Acted(self.world.act(action))
            }
            Some(Task::Measure) => {
                self.world.extent().map_or_else(|error| Report::Acted(Err(error)), Report::Extent)
            }
            Some(Task::Save(path)) => Report::Saved(self.world.save(&path).map(|warnings| {
                [vec![format!("saved {}", path.display())], warnings].concat().join("; ")
            })),
        };
        self.send(report);
    }

    fn play(&mut self) {
        let now = Instant::now();
        if self.pace.is_playing && self.camera.is_some() && self.owed == 0 && now >= self.next_step
        {
            self.owed = self.pace.stride;
            // Play makes up for a late step, but not for more than a frame.
            let earliest = now.checked_sub(FRAME).unwrap_or(now);
            self.next_step = self.next_step.max(earliest) + self.pace.interval;
        }
        if self.owed > 0 {
            self.owed = self.step(self.owed);
        }
    }

    /// Returns how many are still to be taken.
    fn step(&mut self, count: u64) -> u64 {
        let start = Instant::now();
        self.has_news = true;
        match self.world.advance(count, &Control::with_stop_flag(Arc::clone(&self.flags.stop))) {
            Ok(done) => {
                self.meter.add(done, start);
                count - done
            }
            Err(error) => {
                self.pace.is_playing = false;
                self.take(Order::Halt);
                self.send(Report::Stuck(error));
                0
            }
        }
    }

    fn send_frame(&mut self) {
        self.has_news = false;
        let Some(camera) = &self.camera else { return };
        let report = match self.world.scene(camera) {
            Ok(scene) => Report::Frame(scene, self.status(false)),
            Err(error) => Report::Acted(Err(error)),
        };
        self.send(report);
        if !self.pace.is_playing && !self.tasks.iter().any(|task| matches!(task, Task::Step(_))) {
            let status = self.status(true);
            self.send(Report::Status(status));
        }
        self.next_frame = Instant::now() + FRAME;
    }

    fn status(&mut self, at_rest: bool) -> Status {
        Status { figures: self.world.figures(at_rest), rate: self.meter.rate }
    }

    fn send(&self, report: Report) {
        // If nobody listens, the next look at the orders ends the thread.
        let _ = self.reports.send(report);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if thread::panicking() {
            self.send(Report::Panicked);
        }
    }
}
