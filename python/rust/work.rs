//! Doing the library's work without the GIL, and so that Ctrl-C stops it.
//!
//! The work runs in a thread pool. The thread that Python called on waits for it, and meanwhile
//! does two things that only it can do: it runs Python's signal handlers, and it calls the user's
//! functions, so that Ctrl-C reaches those too.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lifebench::{Control, Error, ErrorKind, MemoryLimit, Options, thread_pool};
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::errors::Result;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// How long stopped work gets to save what it has. After that it is left to end in the background.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

/// It is locked only with the GIL held, so a fork never finds it locked.
static SHARED: Mutex<Shared> =
    Mutex::new(Shared { threads: 0, memory: None, idle_pools: Vec::new(), process: 0 });

struct Shared {
    /// 0 means one for each core.
    threads: usize,
    memory: Option<MemoryLimit>,
    /// Every call has a pool to itself, since a user's function may call the package in turn.
    idle_pools: Vec<ThreadPool>,
    /// The process that made those pools.
    process: u32,
}

fn shared(_gil: Python<'_>) -> MutexGuard<'static, Shared> {
    let mut shared = lock(&SHARED);
    if std::mem::replace(&mut shared.process, process::id()) != process::id() {
        // The child of a fork has the pools, but not their threads.
        std::mem::forget(std::mem::take(&mut shared.idle_pools));
    }
    shared
}

/// Locks `mutex`, even if a thread has panicked while it held the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub fn set_limits(py: Python<'_>, threads: usize, memory: Option<&str>) -> Result<()> {
    let (memory, pool) = (memory.map(str::parse).transpose()?, thread_pool(threads)?);
    let mut shared = shared(py);
    (shared.threads, shared.memory, shared.idle_pools) = (threads, memory, vec![pool]);
    Ok(())
}

/// Fails unless `size` bytes fit in memory. `what` names them in the message.
#[pyfunction]
pub fn check_room(py: Python<'_>, size: u128, what: &str) -> Result<()> {
    Ok(memory_limit(py).check(size, what)?)
}

pub fn memory_limit(py: Python<'_>) -> MemoryLimit {
    shared(py).memory.unwrap_or_default()
}

/// What the work gets from the call that started it.
#[derive(Clone)]
pub struct Call {
    pub control: Control,
    pub options: Options,
    messages: Sender<Message>,
}

enum Message {
    /// Something to do on the calling thread. An exception ends the whole call.
    Request(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Finished,
}

impl Call {
    /// Does `request` on the thread that Python called on, and waits for it.
    pub fn in_python<T: Send + 'static>(
        &self,
        request: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> lifebench::Result<T> {
        let (reply, answer) = mpsc::channel();
        let control = self.control.clone();
        let _ = self.messages.send(Message::Request(Box::new(move |py| {
            let _ = reply.send(request(py).inspect_err(|_| control.stop())?);
            Ok(())
        })));
        answer.recv().map_err(|_| Error::new(ErrorKind::Limit, "Python has raised an exception"))
    }
}

/// Does `work` in a thread pool, and returns its result. If Python raises an exception meanwhile,
/// it stops the work and returns that.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Call) -> lifebench::Result<T> + Send + 'static,
) -> Result<T> {
    Ok(run_raw(py, work)??)
}

/// Like [`run`], but leaves the work's own error as it is.
pub fn run_raw<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Call) -> T + Send + 'static,
) -> Result<T> {
    let (threads, idle) = {
        let mut shared = shared(py);
        (shared.threads, shared.idle_pools.pop())
    };
    let pool = idle.map_or_else(|| thread_pool(threads), Ok)?;
    let ((messages, inbox), (result, outcome)) = (mpsc::channel(), mpsc::channel());
    let (control, options) = (Control::new(), Options::default().with_memory(memory_limit(py)));
    let call = Call { control: control.clone(), options, messages };
    pool.spawn(move || {
        let _ = result.send(catch_unwind(AssertUnwindSafe(|| work(&call))));
        let _ = call.messages.send(Message::Finished);
    });
    py.detach(move || serve(&inbox).inspect_err(|_| stop(&control, &inbox)))?;
    if let mut shared = shared(py)
        && shared.threads == threads
    {
        shared.idle_pools.push(pool);
    }
    Ok(outcome.recv().expect("the work has finished").unwrap_or_else(|panic| resume_unwind(panic)))
}

fn serve(inbox: &Receiver<Message>) -> PyResult<()> {
    loop {
        match inbox.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
            Ok(Message::Finished) => return Ok(()),
            Ok(Message::Request(request)) => {
                Python::attach(|py| py.check_signals().and_then(|()| request(py)))?
            }
            Err(_) => Python::attach(|py| py.check_signals())?,
        }
    }
}

fn stop(control: &Control, inbox: &Receiver<Message>) {
    control.stop();
    let deadline = Instant::now() + TIME_TO_STOP;
    let next = || inbox.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    while let Ok(Message::Request(_refused)) = next() {}
}
