//! Timing other people's programs.

use std::ffi::OsString;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Dropout, Lap, Runner};
use crate::bench::{Answer, Timing};
use crate::check::external::Exchange;
use crate::check::external::process::{self, Finished};
use crate::check::{External, Finding, Shortfall};
use crate::common::text::quoted;
use crate::files::Scratch;
use crate::graph::{Scale, Totals};
use crate::{Control, Count, MemoryLimit, Universe};

/// Finds a program's own timing in what it printed.
pub type ReadClock = fn(&str) -> Result<Option<Duration>, Shortfall>;

/// The last `seconds=S`, if there is one.
pub fn stated_seconds(printed: &str) -> Result<Option<Duration>, Shortfall> {
    let parse = |text: &str| {
        let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        time.ok_or_else(|| Shortfall::failed(format!("it printed {} as its seconds", quoted(text))))
    };
    stated(printed, "seconds").map(parse).transpose()
}

fn stated<'a>(printed: &'a str, name: &str) -> Option<&'a str> {
    printed.split_whitespace().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

fn lap(
    answer: Answer,
    process: &Finished,
    clock: ReadClock,
    start: Instant,
) -> Result<Lap, Dropout> {
    let (time, timing) = match clock(&process.printed)? {
        Some(time) if time > process.time => {
            let cause = format!("it says that it took {time:?}, but it ran for {:?}", process.time);
            return Err(Shortfall::failed(cause).into());
        }
        Some(time) => (time, Timing::Own),
        None => (process.time, Timing::Process),
    };
    Ok(Lap { answer, time, cost: start.elapsed(), timing, peak_bytes: process.peak_bytes })
}

pub struct LifeProgram<'a> {
    pub program: External,
    pub clock: ReadClock,
    pub work: (&'a Universe, &'a Count),
    pub threads: usize,
    pub memory: MemoryLimit,
    /// Made at the first run.
    pub exchange: Option<Exchange>,
}

impl Runner for LifeProgram<'_> {
    fn run(&mut self, limit: Duration, control: &Control) -> Result<Lap, Dropout> {
        let exchange = match &mut self.exchange {
            Some(exchange) => exchange,
            none => {
                none.insert(Exchange::new(&self.program, self.work.0, self.work.1, self.memory)?)
            }
        };
        let start = Instant::now();
        let reply = exchange.run(self.threads, &control.with_time_limit(limit))?;
        let answer = Answer::of_cells(&reply.cells.summary()?, 2, reply.is_placed);
        lap(answer, &reply.process, self.clock, start)
    }
}

/// A driver that reads arrays from a folder, and prints its seconds and its totals.
pub struct GraphProgram {
    pub words: Vec<OsString>,
    pub folder: Rc<Scratch>,
    pub scale: Scale,
    pub memory: MemoryLimit,
}

impl Runner for GraphProgram {
    fn run(&mut self, limit: Duration, control: &Control) -> Result<Lap, Dropout> {
        let (start, control) = (Instant::now(), control.with_time_limit(limit));
        let process = process::run(&self.words, self.folder.path(), None, self.memory, &control)?;
        let finding =
            finding(&process.printed).ok_or_else(|| Shortfall::failed("it printed no totals"))?;
        lap(Answer::of_search(finding, self.scale), &process, stated_seconds, start)
    }
}

fn finding(printed: &str) -> Option<Finding> {
    if stated(printed, "negative_cycle") == Some("true") {
        return Some(Finding::NegativeCycle);
    }
    Some(Finding::Distances(Totals {
        reached: stated(printed, "reached")?.parse().ok()?,
        max: stated(printed, "max")?.parse().ok()?,
        sum: stated(printed, "sum")?.parse().ok()?,
    }))
}
