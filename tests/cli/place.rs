//! A scratch folder to run commands in, and processes that run in the background.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{BINARY, Printed, exits, lifebench};

/// A universe that stays chaotic for ever, so that any lost or repeated step shows.
pub const TORUS: &str = "soup:300x203 --rule B34/S34:T300,203";

/// What two runs share if they reached the same universe.
pub fn state(report: &Value) -> [&Value; 5] {
    ["rule", "generation", "population", "bounds", "digest"].map(|field| &report[field])
}

pub struct Place(TempDir);

impl Place {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = lifebench(line);
        command.current_dir(&self.0);
        command
    }

    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> Printed {
        exits(status, &mut self.command(line))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.exits(0, &format!("{line} --json")).json()
    }

    /// Runs a line of `sh`, in which `lifebench` is the command under test.
    #[cfg(unix)]
    #[track_caller]
    pub fn shell(&self, status: i32, script: &str) -> Printed {
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &script.replace("lifebench", "\"$0\""), BINARY]);
        exits(status, shell.current_dir(&self.0).timeout(Duration::from_secs(300)))
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// How many lines a file has so far. It need not exist yet.
    pub fn lines_in(&self, name: &str) -> usize {
        fs::read_to_string(self.path(name)).unwrap_or_default().lines().count()
    }

    pub fn names(&self) -> Vec<String> {
        self.files(".").into_keys().collect()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The name and the bytes of everything in a folder.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let read = |entry: fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
        };
        entries.map(read).collect()
    }

    /// The rows of a history, without the rate and the memory.
    pub fn history(&self, name: &str) -> Vec<Vec<String>> {
        let rows = csv::Reader::from_path(self.path(name)).unwrap().into_records();
        rows.map(|row| row.unwrap().iter().take(9).map(str::to_owned).collect()).collect()
    }

    /// The highest number of a checkpoint's file in `d` whose name has this ending.
    pub fn newest(&self, ending: &str) -> u64 {
        let entries = fs::read_dir(self.path("d")).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().into_string().unwrap());
        let number = |name: String| name.strip_suffix(ending)?.get(11..17)?.parse().ok();
        names.filter_map(number).max().unwrap_or(0)
    }

    /// Starts the command in the background, with its standard output going to the file `stdout`.
    pub fn start(&self, line: &str) -> Running {
        let mut command = Command::new(BINARY);
        command.args(line.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command.stdout(fs::File::create(self.path("stdout")).unwrap());
        Running(command.stderr(Stdio::null()).spawn().unwrap())
    }

    /// The JSON that a command from [`Self::start`] has printed.
    pub fn printed_json(&self) -> Value {
        serde_json::from_str(&self.read("stdout")).unwrap()
    }

    pub fn spawn(&self, command: &mut Command) -> Running {
        let command = command.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::null());
        Running(command.stderr(Stdio::null()).spawn().unwrap())
    }
}

/// A process that a failed test does not leave behind.
pub struct Running(pub Child);

impl Running {
    #[cfg(unix)]
    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    /// Waits for it to end. It is `None` if a signal killed it.
    pub fn status(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }

    #[track_caller]
    pub fn wait_until(&mut self, mut is_ready: impl FnMut() -> bool) {
        let began = Instant::now();
        while !is_ready() {
            assert_eq!(self.0.try_wait().unwrap(), None, "it has ended");
            assert!(began.elapsed() < Duration::from_secs(120), "it has made no progress");
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}
