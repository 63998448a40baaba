//! One run of a command, and the one way in which every command ends.
//!
//! 1. The command makes every check that it can, and returns any refusal with `?`.
//! 2. It calls [`Job::begin_work`]. From then on, a signal stops the work but not the process.
//! 3. It passes the result of writing each output to [`Job::attempt`], so that one failure does not
//!    prevent the other outputs.
//! 4. `main` calls [`Job::end`], which chooses the exit status.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use lifebench::Control;

use crate::exit::Exit;
use crate::output;
use crate::signals::{Phase, Request, Signals};

pub struct Job {
    /// Pass this to the work. A signal that asks the process to stop sets its stop flag.
    pub control: Control,
    pub signals: Signals,
    /// A file that runs this command again.
    pub program: io::Result<PathBuf>,
    /// The exit status for the first failure.
    failure: OnceLock<Exit>,
}

impl Job {
    pub fn start(program: io::Result<PathBuf>) -> Result<Self> {
        let signals = Signals::install()?;
        Ok(Self { control: signals.control(), signals, program, failure: OnceLock::new() })
    }

    /// Marks the point from which there is work to lose. A signal then stops the work instead of
    /// ending the process.
    pub fn begin_work(&self) {
        self.signals.enter(Phase::Working);
    }

    pub fn is_interrupted(&self) -> bool {
        self.control.is_stopped()
    }

    /// Unwraps the result of a `step` that the command can go on without. If the step has failed,
    /// this prints the error, records its exit status and returns `None`.
    pub fn attempt<T>(&self, step: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        let fail = |error: anyhow::Error| {
            output::note(format_args!("error: {}", crate::hints::describe(&error)));
            self.failure.get_or_init(|| Exit::from(&error));
        };
        step.map_err(|error| fail(error.into())).ok()
    }

    /// Prints a result on standard output. Returns false if that fails or the reader has left.
    pub fn print(&self, text: impl Display) -> bool {
        match output::print(text) {
            // After a hang-up there is no terminal to print to.
            Err(_) if self.signals.first_request() == Some(Request::HangUp) => false,
            printed => self.attempt(printed).unwrap_or(false),
        }
    }

    /// Prints the error in `outcome`, if there is one, and chooses the exit status. A wrong answer
    /// takes precedence, then the first failure, and then a signal.
    pub fn end(&self, outcome: Result<Exit>) -> Exit {
        let answer = self.attempt(outcome).unwrap_or(Exit::Done);
        let stop = self.signals.first_request().map(Request::explain);
        match answer {
            Exit::No => Exit::No,
            _ => self.failure.get().copied().or(stop).unwrap_or(answer),
        }
    }
}
