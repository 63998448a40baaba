//! The child's side of a measurement. Each message is a line of JSON.
//!
//! The parent sends a [`Job`], and the child says `null` when it has loaded it. Then the parent
//! sends an [`Order`] for each run, and gets a [`Lap`] or a [`Dropout`].

use std::fs;
use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Dropout, Lap, Local, Runner};
use crate::bench::workload::Definition;
use crate::check::external::peak_resident_bytes;
use crate::common::as_text::Text;
use crate::{Control, Engine, Error, MemoryLimit, Result, Simd};

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub definition: Definition,
    pub engine: String,
    pub threads: usize,
    pub simd: Text<Simd>,
    pub memory_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub time_limit: Duration,
}

pub type Reply = Result<Option<Lap>, Dropout>;

/// The child's side of [`Benchmark::in_children`](crate::bench::Benchmark::in_children). Give it
/// the process's standard input and output; it returns when the parent hangs up.
///
/// The messages are private, so parent and child must be the same build.
pub fn serve(mut input: impl BufRead, mut output: impl Write) -> Result<()> {
    let Some(job) = receive::<Job>(&mut input)? else { return Ok(()) };
    let memory = MemoryLimit::new(job.memory_bytes);
    let engines = Engine::all().into_iter().filter(|engine| engine.name() == job.engine);
    let task = match job.definition.load(engines.collect(), memory) {
        Ok((task, _)) => task,
        Err(error) => return send(&mut output, &Reply::Err(error.into())),
    };
    let engine = task.profiles().iter().position(|profile| profile.name == job.engine);
    let engine = engine.ok_or_else(|| Error::invalid("the job names no engine of ours"))?;
    let start = Instant::now();
    let clock = move || start.elapsed();
    let mut runner = Local::new(&*task, engine, job.threads, job.simd.0, &clock)?;

    forget_peak_memory();
    send(&mut output, &Reply::Ok(None))?;
    while let Some(Order { time_limit }) = receive(&mut input)? {
        let lap = runner.run(time_limit, &Control::new());
        let lap = lap.map(|lap| Some(Lap { peak_bytes: peak_resident_bytes("self"), ..lap }));
        send(&mut output, &lap)?;
    }
    Ok(())
}

/// What it took to read the input is not the engine's.
fn forget_peak_memory() {
    crate::common::memory::return_freed_memory(u64::MAX);
    if cfg!(target_os = "linux") {
        // If this is refused, the peak only includes the reading.
        let _ = fs::write("/proc/self/clear_refs", "5");
    }
}

pub fn send(output: &mut impl Write, message: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(message).map_err(|error| Error::invalid(error.to_string()))?;
    output.write_all(format!("{line}\n").as_bytes())?;
    Ok(output.flush()?)
}

/// `None` at the end of the input.
pub fn receive<T: DeserializeOwned>(input: &mut impl BufRead) -> Result<Option<T>> {
    let garbled =
        |error| Error::invalid(format!("a message between processes is garbled: {error}"));
    let line = input.lines().next().transpose()?;
    line.map(|line| serde_json::from_str(&line).map_err(garbled)).transpose()
}
