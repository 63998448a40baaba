//! Running one of our own engines in a *worker*, which is a copy of this program.
//!
//! In a process of its own, an engine's memory can be measured, and it can be killed if it ignores
//! its limits. Parent and worker exchange lines of JSON over the worker's standard input and
//! output:
//!
//! 1. The parent sends a job, which says what to load and which engine to use.
//! 2. The worker loads the input, and replies `Ok(None)` to say that it is ready.
//! 3. For each run, the parent sends a time limit and the worker replies with a timed answer.
//!
//! After a failure, the reply is a status and a reason instead. The messages are private, so the
//! two processes must be the same build.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::process::{ProcessGroup, crash_report, peak_resident_bytes};
use super::{Answer, Limits, Runner, Shortfall, Status, Timed};
use crate::common::threads::lock;
use crate::{Control, Error, MemoryLimit, Result};

/// How often the parent reads a worker's memory. Each reading briefly takes a core from the worker,
/// so reading more often would disturb its time.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A worker enforces its own limits. The parent kills it only after twice the time limit plus
/// `GRACE_TIME`, or when it exceeds the memory limit by `GRACE_BYTES`.
const GRACE_TIME: Duration = Duration::from_secs(3);
const GRACE_BYTES: u64 = 256 << 20;

type Reply = Result<Option<Timed<Answer>>, (Status, String)>;

/// The workers of one benchmark.
pub struct Workers {
    command: [OsString; 2],
    memory: MemoryLimit,
    /// The slot of each runner. The runner owns it, so its worker ends when it is dropped.
    slots: Arc<Mutex<Vec<Weak<Slot>>>>,
}

/// Holds a worker that is waiting for its next run, and the bytes that it occupies.
type Slot = Mutex<Option<(Worker, u64)>>;

impl Workers {
    /// `command` must start a process that calls [`serve`]. `memory` is the limit of each worker.
    pub fn new(command: [OsString; 2], memory: MemoryLimit) -> Self {
        Self { command, memory, slots: Arc::default() }
    }

    /// A runner for `job`. Each run gets a new process, unless `keeps_state` says that later runs
    /// use what the first has set up, as a graph kernel does with its workspace.
    pub fn runner<'a>(
        &self,
        job: &impl Serialize,
        keeps_state: bool,
    ) -> Result<Runner<'a, Answer>> {
        let (command, memory, slots) = (self.command.clone(), self.memory, Arc::clone(&self.slots));
        let (job, slot, mut has_run) = (to_line(job)?, Arc::<Slot>::default(), false);
        lock(&slots).push(Arc::downgrade(&slot));
        Ok(Box::new(move |limits| {
            let start = Instant::now();
            let waiting = lock(&slot).take();
            let mut worker = match waiting {
                Some((worker, _)) => worker,
                None => {
                    let mut worker = Worker::start(&command, memory)?;
                    worker.ask(&job, limits.control)?;
                    if keeps_state && has_run {
                        // This worker replaces one that was ended, so it needs its own warm-up.
                        worker.run(limits)?;
                    }
                    worker
                }
            };
            let run = worker.run(limits)?;
            has_run = true;
            if keeps_state {
                *lock(&slot) = Some((worker, run.peak_bytes.unwrap_or(0)));
            }
            // Workers that wait with a graph in memory must leave room for the one that runs.
            let slots = Vec::from_iter(lock(&slots).iter().filter_map(Weak::upgrade));
            let bytes_in = |slot: &Arc<Slot>| lock(slot).as_ref().map_or(0, |(_, bytes)| *bytes);
            if slots.iter().map(bytes_in).sum::<u64>() > memory.bytes() / 2 {
                slots.iter().for_each(|slot| *lock(slot) = None);
            }
            Ok(Timed { cost: start.elapsed(), ..run })
        }))
    }
}

/// The parent's handle on one worker process. Dropping it kills the process.
struct Worker {
    process: ProcessGroup,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    stderr: File,
    memory: MemoryLimit,
}

impl Worker {
    fn start(words: &[OsString], memory: MemoryLimit) -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(stderr.try_clone()?).env("RUST_BACKTRACE", "0");
        let mut process = ProcessGroup::start(&mut command)?;
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (requests, stdout) = pipes.expect("both were asked for");
        // A thread reads the replies, so that the parent can wait for one with a time-out.
        let ((sender, replies), mut stdout) = (mpsc::channel(), BufReader::new(stdout));
        thread::Builder::new().spawn(move || {
            while let Some(reply) = receive(&mut stdout).transpose() {
                // Sending fails only if the parent has dropped the worker.
                let _ = sender.send(reply.unwrap_or_else(|garbled| Err(in_words(garbled))));
            }
        })?;
        Ok(Self { process, requests, replies, stderr, memory })
    }

    fn run(&mut self, limits: &Limits<'_>) -> Result<Timed<Answer>, Shortfall> {
        let patience = limits.time_limit.saturating_mul(2).saturating_add(GRACE_TIME);
        let request = to_line(&limits.time_limit)?;
        let run = self.ask(&request, &limits.control.with_time_limit(patience))?;
        run.ok_or_else(|| Shortfall::failed("it answered without a run"))
    }

    fn ask(&mut self, line: &str, control: &Control) -> Result<Option<Timed<Answer>>, Shortfall> {
        // If the worker has died, the loop below reports that, with the last line of its standard
        // error.
        let _ = self.requests.write_all(line.as_bytes());
        while !control.should_stop() {
            match self.replies.recv_timeout(POLL_INTERVAL) {
                Ok(reply) => return reply.map_err(|(status, why)| Shortfall::Other(status, why)),
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_death()?),
                Err(RecvTimeoutError::Timeout) => {
                    let peak = self.process.peak_bytes().unwrap_or(0);
                    self.memory.check(peak.saturating_sub(GRACE_BYTES).into(), "it")?;
                }
            }
        }
        Err(Shortfall::Timeout(None))
    }

    fn cause_of_death(&mut self) -> Result<Shortfall> {
        let status = self.process.child.wait()?;
        self.stderr.rewind()?;
        Ok(crash_report(status, &io::read_to_string(&self.stderr).unwrap_or_default()))
    }
}

/// The worker's side. `load` turns the job into a runner. This returns when the parent closes
/// `input`.
pub fn serve<Job: DeserializeOwned>(
    mut input: impl BufRead,
    mut output: impl Write,
    load: impl FnOnce(Job) -> Result<Runner<'static, Answer>>,
) -> Result<()> {
    let mut reply = |reply: Reply| {
        output.write_all(to_line(&reply)?.as_bytes())?;
        Ok(output.flush()?)
    };
    let Some(job) = receive(&mut input)? else { return Ok(()) };
    let mut runner = match load(job) {
        Ok(runner) => runner,
        Err(error) => return reply(Err(in_words(error))),
    };
    reset_peak_memory();
    reply(Ok(None))?;
    while let Some(time_limit) = receive(&mut input)? {
        let run = runner(&Limits::new(time_limit, &Control::new())).map_err(in_words);
        reply(run.map(|run| Some(Timed { peak_bytes: peak_resident_bytes("self"), ..run })))?;
    }
    Ok(())
}

/// Resets this process's peak resident size, so that the memory for reading the input does not
/// count against the engine.
fn reset_peak_memory() {
    crate::common::memory::return_freed_memory(u64::MAX);
    if cfg!(target_os = "linux") {
        // Writing 5 resets the peak. If that fails, the peak includes the reading too.
        let _ = fs::write("/proc/self/clear_refs", "5");
    }
}

fn in_words(why: impl Into<Shortfall>) -> (Status, String) {
    let why = why.into();
    (why.status(), why.to_string())
}

fn to_line(message: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(message).map_err(|error| Error::invalid(error.to_string()))?;
    Ok(json + "\n")
}

/// Reads one message, or `None` at the end of the input.
fn receive<T: DeserializeOwned>(input: &mut impl BufRead) -> Result<Option<T>> {
    let garbled =
        |error| Error::invalid(format!("a message between processes is garbled: {error}"));
    let line = input.lines().next().transpose()?;
    line.map(|line| serde_json::from_str(&line).map_err(garbled)).transpose()
}
