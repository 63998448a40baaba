//! Tests of faults that no input can cause: panics, and an edit that never ends.
//!
//! Each test starts a copy of itself on a pseudo-terminal, and that copy runs the viewer.

#[path = "../../../tests/cli/view/terminal.rs"]
#[expect(dead_code, reason = "the tests of the whole command use the rest")]
mod pty;

use std::path::Path;
use std::sync::mpsc;
use std::{env, thread};

use lifebench::render::{Camera, Scene};
use lifebench::{Area, Control, Rule};
use portable_pty::CommandBuilder;

use super::model::{Action, ModelInfo};
use super::terminal::Terminal;
use super::*;

const FAULT: &str = "a planted fault";

/// Runs `command` in a copy of the calling test, which ends there.
fn on_a_terminal(command: fn() -> Result<Exit>) -> pty::Terminal {
    const IS_COPY: &str = "LIFEBENCH_TEST_COPY";
    if let Some(test) = env::var_os(IS_COPY) {
        assert_eq!(thread::current().name().unwrap(), test);
        std::process::exit(command().unwrap() as i32);
    }
    let (mut copy, test) = (CommandBuilder::new(env::current_exe().unwrap()), thread::current());
    copy.args(["--exact", test.name().unwrap(), "--nocapture"]);
    copy.env(IS_COPY, test.name().unwrap());
    copy.env("RUST_BACKTRACE", "0");
    pty::Terminal::spawn(copy, [100, 30])
}

/// A model whose step panics, and whose edit never ends.
struct Faulty;

impl Model for Faulty {
    fn info(&self) -> ModelInfo {
        ModelInfo {
            rule: Rule::life(),
            steps_itself: false,
            greeting: String::new(),
            is_blank: false,
            initial_cell_size: 2,
            file_name: "",
            unit: ["gen", "gen"],
            keys: "",
            key_help: &[],
        }
    }

    fn advance(&mut self, _: u64, _: &Control) -> Result<u64> {
        panic!("{FAULT}")
    }

    fn act(&mut self, _: Action) -> Result<String> {
        loop {
            thread::park();
        }
    }

    fn save(&mut self, _: &Path) -> Result<Vec<String>> {
        unreachable!()
    }

    fn scene(&mut self, camera: &Camera) -> Result<Scene> {
        Ok(Scene::of_cells(&Pattern::new(), &Rule::life(), camera)?)
    }

    fn extent(&self) -> Result<Area> {
        Ok(Area::new((0, 0), (0, 0)))
    }

    fn status_items(&mut self, _: bool) -> Vec<String> {
        Vec::new()
    }
}

fn view_faulty() -> Result<Exit> {
    let pace = Pace { interval: DEFAULT_INTERVAL, stride: 1, is_playing: false };
    App::run(
        Box::new(Faulty),
        pace,
        lifebench::thread_pool(1)?,
        &Job::start(std::env::current_exe())?,
    )
}

/// A message that was printed too early would have gone with the viewer's screen.
fn assert_panics_in_good_order(terminal: &mut pty::Terminal) {
    terminal.ends_with(101);
    terminal.wait_for("test result");
    let screen = terminal.screen().contents();
    assert!(screen.lines().any(|line| line == FAULT), "{screen}");
}

#[test]
fn the_terminal_is_restored_after_a_panic_in_a_step() {
    assert_panics_in_good_order(on_a_terminal(view_faulty).wait_for("? keys").press(" "));
}

#[test]
fn the_terminal_is_restored_after_a_panic_in_a_frame() {
    let mut terminal = on_a_terminal(|| {
        let (updates, keys) = mpsc::sync_channel(1);
        let mut terminal = Terminal::open(updates)?;
        terminal.draw(|frame| frame.render_widget("the first frame", frame.area()))?;
        keys.recv()?;
        terminal.draw(|_| panic!("{FAULT}"))?;
        Ok(Exit::Done)
    });
    assert_panics_in_good_order(terminal.wait_for("the first frame").press(" "));
}

#[test]
fn keys_work_during_a_click_that_never_ends() {
    let mut terminal = on_a_terminal(view_faulty);
    terminal.wait_for("zoom 2:1").click([9, 9]).wait_for("working");
    terminal.press("+").wait_for("zoom 4:1").press("q").ends_with(0);
}
