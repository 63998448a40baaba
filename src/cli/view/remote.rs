//! What the main thread and the worker say to each other.
//!
//! An order raises the stop flag after it is sent, and the worker lowers the flag before it reads
//! its orders. So a long step is cut short for each order, and none is missed. What is left of the
//! step is taken afterwards.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use lifebench::Area;
use lifebench::render::{Camera, Scene};
use ratatui::crossterm::event::Event;
use rayon::ThreadPool;

use super::meter::Rate;
use super::worker::Worker;
use super::world::{Action, World};

#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    pub interval: Duration,
    /// The generations or turns of a step.
    pub stride: u64,
    pub is_playing: bool,
}

impl Pace {
    pub const LONGEST_INTERVAL: Duration = Duration::from_secs(600);
    pub const LONGEST_STRIDE: u64 = 1 << 62;
}

pub enum Order {
    Look(Camera),
    SetPace(Pace),
    /// Gives up the single steps that are still to be taken.
    Halt,
    Do(Task),
}

/// These are done in turn.
pub enum Task {
    Step(u64),
    Act(Action),
    Measure,
    Save(PathBuf),
}

/// All that the main thread waits for.
pub enum Report {
    Input(std::io::Result<Event>),
    Frame(Scene, Status),
    Status(Status),
    Extent(Area),
    Acted(Result<String>),
    Saved(Result<String>),
    /// A step has failed, and play has stopped.
    Stuck(anyhow::Error),
    Panicked,
}

#[derive(Default)]
pub struct Status {
    pub figures: Vec<String>,
    pub rate: Option<Rate>,
}

#[derive(Clone, Default)]
pub struct Flags {
    pub stop: Arc<AtomicBool>,
    /// Written by the worker, and only ever shown.
    pub is_busy: Arc<AtomicBool>,
}

/// The main thread's hold on the worker.
pub struct Remote {
    orders: Sender<Order>,
    flags: Flags,
}

impl Remote {
    /// The thread is never joined, because quitting must not wait for a slow generation.
    pub fn start(
        world: Box<dyn World>,
        pace: Pace,
        pool: ThreadPool,
        reports: SyncSender<Report>,
    ) -> Self {
        let ((orders, inbox), flags) = (mpsc::channel(), Flags::default());
        let worker = Worker::new(world, pace, reports, flags.clone());
        thread::spawn(move || pool.install(move || worker.run(&inbox)));
        Self { orders, flags }
    }

    pub fn order(&self, order: Order) {
        // A worker that has gone has reported why.
        let _ = self.orders.send(order);
        self.flags.stop.store(true, SeqCst);
    }

    pub fn is_busy(&self) -> bool {
        self.flags.is_busy.load(SeqCst)
    }
}
