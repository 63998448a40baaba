//! Running the command.

use assert_cmd::Command;
use lifebench::{Backend, Rule};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifebench");

/// The command with the words of `line` as its arguments.
pub fn lifebench(line: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(line.split_whitespace());
    command
}

/// The backends that run B3/S23 on the plane.
pub fn plane_backends() -> impl Iterator<Item = Backend> {
    Backend::all().filter(|backend| backend.can_run(&Rule::life()))
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command that must end with the given status.
#[track_caller]
pub fn exits(status: i32, command: &mut Command) -> Printed {
    let output = command.assert().code(status).get_output().clone();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Printed { stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Printed {
    /// Fails unless all of standard output is one JSON value.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn stdout(line: &str) -> String {
    exits(0, &mut lifebench(line)).stdout
}

#[track_caller]
pub fn json(line: &str) -> Value {
    exits(0, lifebench(line).arg("--json")).json()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
