//! One run of a command, and the one way in which it ends.
//!
//! A command first refuses what it can, with `?`. Then it calls [`Job::begin_work`], and from there
//! on it does not give up: a signal only stops the work, and each output goes through
//! [`Job::attempt`], so that one failure does not cost the others. [`Job::end`] gives the status.

use std::fmt::Display;
use std::sync::OnceLock;

use anyhow::Result;
use lifebench::Control;

use crate::exit::Exit;
use crate::output;
use crate::signals::{Phase, Request, Signals};

pub struct Job {
    /// It stops when a signal asks the process to.
    pub control: Control,
    pub signals: Signals,
    /// The status for the first failure.
    failure: OnceLock<Exit>,
}

impl Job {
    pub fn start() -> Result<Self> {
        let signals = Signals::install()?;
        Ok(Self { control: signals.control(), signals, failure: OnceLock::new() })
    }

    /// Says that there is now work to lose, so that a signal no longer ends the process at once.
    pub fn begin_work(&self) {
        self.signals.enter(Phase::Working);
    }

    pub fn is_interrupted(&self) -> bool {
        self.control.is_stopped()
    }

    /// The value of a step that the command can go on without. If the step failed, the user is told
    /// now and the exit status will say so.
    pub fn attempt<T>(&self, step: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        let fail = |error: anyhow::Error| {
            output::note(format_args!("error: {}", crate::hints::describe(&error)));
            self.failure.get_or_init(|| Exit::from(&error));
        };
        step.map_err(|error| fail(error.into())).ok()
    }

    /// Prints a result on standard output. Returns whether anybody is still reading.
    pub fn print(&self, text: impl Display) -> bool {
        match output::print(text) {
            // After a hang-up there is no terminal to print to.
            Err(_) if self.signals.first_request() == Some(Request::HangUp) => false,
            printed => self.attempt(printed).unwrap_or(false),
        }
    }

    /// The exit status. A wrong answer matters most, then a failure, and then a signal.
    pub fn end(&self, outcome: Result<Exit>) -> Exit {
        let answer = self.attempt(outcome).unwrap_or(Exit::Done);
        let stop = self.signals.first_request().map(Request::explain);
        match answer {
            Exit::No => Exit::No,
            _ => self.failure.get().copied().or(stop).unwrap_or(answer),
        }
    }
}
