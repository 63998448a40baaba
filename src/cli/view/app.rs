//! The main thread: its state, and its loop.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lifebench::render::{Camera, Scene};
use rayon::ThreadPool;

use super::controls::Drag;
use super::pixels::Colours;
use super::prompt::Prompt;
use super::remote::{Order, Pace, Remote, Report, Status};
use super::screen::picture_size;
use super::terminal::Terminal;
use super::world::{Traits, World};
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

/// How often a signal or a hang-up is looked for.
const TICK: Duration = Duration::from_millis(50);
/// A worker that is silent for longer is said to be working.
const PATIENCE: Duration = Duration::from_millis(400);
/// The worker waits when so many reports are unread, as when the terminal is slow.
const BACKLOG: usize = 64;

pub struct App {
    pub(super) traits: Traits,
    pub(super) worker: Remote,
    pub(super) pace: Pace,
    pub(super) camera: Camera,
    pub(super) colours: Colours,
    pub(super) scene: Option<Scene>,
    pub(super) status: Status,
    /// Shown until the next key.
    pub(super) message: String,
    pub(super) prompt: Option<Prompt>,
    pub(super) drag: Option<Drag>,
    pub(super) shows_help: bool,
    pub(super) is_waiting: bool,
    pub(super) unfinished_saves: usize,
    pub(super) exit: Option<Exit>,
    last_frame: Instant,
}

impl App {
    pub fn run(world: Box<dyn World>, pace: Pace, pool: ThreadPool, job: &Job) -> Result<Exit> {
        let (traits, extent) = (world.traits(), job.waiting("measuring", || world.extent())?);
        let (sender, reports) = mpsc::sync_channel(BACKLOG);
        let mut app = Self {
            camera: Camera::new(&traits.rule, [0; 2]),
            traits,
            worker: Remote::start(world, pace, pool, sender.clone()),
            pace,
            colours: Colours::detect(),
            scene: None,
            status: Status::default(),
            message: String::new(),
            prompt: None,
            drag: None,
            shows_help: false,
            is_waiting: false,
            unfinished_saves: 0,
            exit: None,
            last_frame: Instant::now(),
        };
        let exit = job.signals.holding_terminal(|| {
            let mut terminal = Terminal::open(sender)?;
            app.camera.resize(picture_size(terminal.size()?));
            app.open_on(extent);
            let exit = app.show(&mut terminal, &reports, job);
            exit.or_else(|error| terminal.has_hung_up().then_some(Exit::Interrupted).ok_or(error))
        })?;
        if !matches!(exit, Ok(Exit::Done)) {
            // A save must not wait behind a step that the user is no longer there for.
            app.worker.order(Order::Halt);
        }
        app.finish_saving(&reports)?;
        exit
    }

    fn show(
        &mut self,
        terminal: &mut Terminal,
        reports: &Receiver<Report>,
        job: &Job,
    ) -> Result<Exit> {
        let (mut asked_for, mut has_changed) = (None, true);
        loop {
            let is_interrupted = job.is_interrupted() || terminal.has_hung_up();
            if let Some(exit) = self.exit.or(is_interrupted.then_some(Exit::Interrupted)) {
                return Ok(exit);
            }
            if has_changed {
                self.camera.resize(picture_size(terminal.size()?));
                if asked_for.as_ref() != Some(&self.camera) {
                    self.worker.order(Order::Look(with_margin(&self.camera)));
                    asked_for = Some(self.camera.clone());
                }
                terminal.draw(|frame| self.draw(frame))?;
            }
            has_changed = false;
            let first = reports.recv_timeout(TICK).ok();
            for report in first.into_iter().chain(reports.try_iter().take(BACKLOG)) {
                has_changed |= self.receive(report)?;
                // A save that fails from here on must be told outside the viewer.
                if self.exit.is_some() {
                    break;
                }
            }
            if !self.worker.is_busy() {
                self.last_frame = Instant::now();
            }
            let is_waiting = self.last_frame.elapsed() > PATIENCE;
            has_changed |= std::mem::replace(&mut self.is_waiting, is_waiting) != is_waiting;
        }
    }

    /// Returns whether the screen may have changed.
    fn receive(&mut self, report: Report) -> Result<bool> {
        let tell = |outcome: Result<String>| {
            outcome.unwrap_or_else(|error| crate::hints::describe(&error))
        };
        match report {
            Report::Input(event) => return Ok(self.handle(event.context("the terminal")?)),
            Report::Frame(scene, status) => {
                (self.scene, self.status, self.last_frame) = (Some(scene), status, Instant::now());
            }
            Report::Status(status) => self.status = status,
            Report::Extent(extent) => self.fit(extent),
            Report::Acted(outcome) => self.message = tell(outcome),
            Report::Saved(outcome) => {
                self.unfinished_saves -= 1;
                self.message = tell(outcome);
            }
            Report::Stuck(error) => {
                (self.pace.is_playing, self.message) = (false, tell(Err(error)))
            }
            Report::Panicked => pass_on_panic(),
        }
        Ok(true)
    }

    /// To leave in the middle of a save would lose the file.
    fn finish_saving(&mut self, reports: &Receiver<Report>) -> Result<()> {
        while self.unfinished_saves > 0 {
            match reports.recv()? {
                Report::Saved(outcome) => {
                    self.unfinished_saves -= 1;
                    output::note(outcome?);
                }
                Report::Panicked => pass_on_panic(),
                _ => {}
            }
        }
        Ok(())
    }
}

/// The worker's message has been printed.
fn pass_on_panic() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

/// A scene that reaches past the screen can be panned over before the next one comes.
fn with_margin(camera: &Camera) -> Camera {
    let mut wider = camera.clone();
    wider.resize(camera.size().map(|side| side + side / 2));
    wider
}
