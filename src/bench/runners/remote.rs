//! The parent's side of a measurement in a child process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::worker::{Job, Order, Reply, receive, send};
use super::{Dropout, Lap, Runner};
use crate::check::Shortfall;
use crate::check::external::{Family, process};
use crate::{Control, Error, MemoryLimit, Result};

/// How often a child is looked at. Each look takes a core from it for a moment.
const LOOK: Duration = Duration::from_millis(100);
/// A child keeps to its limits by itself. It is killed only well beyond them.
const GRACE: Duration = Duration::from_secs(3);
const GRACE_BYTES: u64 = 256 << 20;

/// One of our engines. Each run gets a new process, unless the task keeps state between runs.
pub struct Remote<'a> {
    command: &'a [OsString],
    job: Job,
    keeps_state: bool,
    is_warmed_up: bool,
    child: Option<Child>,
    bytes_held: u64,
}

struct Child {
    family: Family,
    orders: ChildStdin,
    replies: Receiver<Reply>,
    stderr: File,
    memory: MemoryLimit,
}

impl<'a> Remote<'a> {
    pub fn new(command: &'a [OsString], job: Job, keeps_state: bool) -> Self {
        Self { command, job, keeps_state, is_warmed_up: false, child: None, bytes_held: 0 }
    }

    fn start(&self, limit: Duration, control: &Control) -> Result<Child, Dropout> {
        let mut child = Child::start(self.command, MemoryLimit::new(self.job.memory_bytes))?;
        child.ask(&self.job, control)?;
        if self.keeps_state && self.is_warmed_up {
            child.run(limit, control)?;
        }
        Ok(child)
    }
}

impl Runner for Remote<'_> {
    fn run(&mut self, limit: Duration, control: &Control) -> Result<Lap, Dropout> {
        let start = Instant::now();
        let mut child = self.child.take().map_or_else(|| self.start(limit, control), Ok)?;
        let lap = child.run(limit, control)?;
        self.is_warmed_up = true;
        if self.keeps_state {
            (self.child, self.bytes_held) = (Some(child), lap.peak_bytes.unwrap_or(0));
        }
        Ok(Lap { cost: start.elapsed(), ..lap })
    }

    fn share_of_memory(&self) -> f64 {
        self.bytes_held as f64 / self.job.memory_bytes.max(1) as f64
    }

    fn release(&mut self) {
        (self.child, self.bytes_held) = (None, 0);
    }
}

impl Child {
    fn start(words: &[OsString], memory: MemoryLimit) -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut family =
            Family::start(command.stderr(stderr.try_clone()?).env("RUST_BACKTRACE", "0"))?;
        let pipes = family.child.stdin.take().zip(family.child.stdout.take());
        let (orders, stdout) = pipes.expect("both were asked for");
        let ((sender, replies), mut stdout) = (mpsc::channel(), BufReader::new(stdout));
        thread::Builder::new().spawn(move || {
            while let Some(reply) = receive(&mut stdout).transpose() {
                // Nobody listens once the child is being killed.
                let _ = sender.send(reply.unwrap_or_else(|garbled| Err(garbled.into())));
            }
        })?;
        Ok(Self { family, orders, replies, stderr, memory })
    }

    fn run(&mut self, time_limit: Duration, control: &Control) -> Result<Lap, Dropout> {
        let control = control.with_time_limit(time_limit.saturating_mul(2).saturating_add(GRACE));
        let lap = self.ask(&Order { time_limit }, &control)?;
        lap.ok_or_else(|| Shortfall::failed("it answered without a run").into())
    }

    fn ask(&mut self, message: &impl Serialize, control: &Control) -> Reply {
        // A child that has died shows below, with its last words.
        let _ = send(&mut self.orders, message);
        while !control.should_stop() {
            match self.replies.recv_timeout(LOOK) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Disconnected) => return Err(self.last_words()?.into()),
                Err(RecvTimeoutError::Timeout) => {
                    let peak = self.family.peak_bytes().unwrap_or(0);
                    self.memory.check(peak.saturating_sub(GRACE_BYTES).into(), "it")?;
                }
            }
        }
        Err(Shortfall::Timeout(None).into())
    }

    fn last_words(&mut self) -> Result<Shortfall, Error> {
        let status = self.family.child.wait()?;
        self.stderr.rewind()?;
        Ok(process::crash(status, &io::read_to_string(&self.stderr).unwrap_or_default()))
    }
}
