//! Whole runs of the viewer.

use std::fs;

use rstest::rstest;

use super::terminal::Terminal;
use crate::support::{assert_has, exits, json, lifebench};

const SIZE: [u16; 2] = [120, 30];

#[test]
fn a_user_draws_steps_saves_and_resets() {
    let mut terminal = Terminal::open("view", SIZE);
    terminal.wait_for("population 0 · B3/S23:P60,28");
    // The board fills the picture, at two columns and a row to a cell. One click is taken back.
    for [x, y] in [[1, 0], [2, 1], [9, 9], [0, 2], [1, 2], [2, 2], [9, 9]] {
        terminal.click([2 * x, y]);
    }
    terminal.press("  \r\r").wait_for("generation 4 · population 5");
    terminal.press("oglider.xyz\r").wait_for("saved glider.xyz");
    let saved = terminal.folder.path().join("glider.xyz");
    let file = fs::read_to_string(&saved).unwrap();
    let cells = Vec::from_iter(file.lines().filter(|line| !line.starts_with('#')));
    assert_eq!(cells, ["-28 -13", "-27 -12", "-29 -11", "-28 -11", "-27 -11"]);

    terminal.press(" oglider.xyz\r").wait_for("glider.xyz exists").press("\x1b").wait_for("? keys");
    assert_eq!(fs::read_to_string(&saved).unwrap(), file);
    terminal.press("c").wait_for("generation 0 · population 0");
    terminal.press("r").wait_for("generation 0 · population 5");
    terminal.press(">>> ").wait_for("generation 8 ·");
    // The glider ends as a block against the far edge.
    terminal
        .press("]]]]p")
        .wait_for("population 4 ·")
        .wait_for("gen/s")
        .press("p")
        .wait_for("paused");
    terminal.press("?").wait_for("toggle a cell").press("olast.png\rq").ends_with(0);
    assert!(fs::read(terminal.folder.path().join("last.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_run_goes_on_across_backends() {
    let mut terminal =
        Terminal::open("view r-pentomino --paused --stride 1103 --backend dense", SIZE);
    terminal.press("b ").wait_for("generation 1103 · population 116 · B3/S23 · sparse-set");
    terminal.press("BBoend.rle\r").wait_for("saved end.rle").wait_for("auto");
    let saved = json(&format!("run {}", terminal.folder.path().join("end.rle").display()));
    assert_eq!(saved["digest"], json("run r-pentomino --gens 1103")["digest"]);
}

#[test]
fn a_user_sets_up_and_steers_a_pursuit() {
    let mut terminal = Terminal::open("zombies grid:15x1 --view", SIZE);
    // A cell is eight columns wide.
    terminal.wait_for("a click adds an obstacle").click([8 * 14, 13]).press("2").click([8 * 3, 13]);
    terminal.press("3").click([0, 13]).click([8 * 14, 13]).wait_for("is on an obstacle");
    let mut map_after = |keys: &str, name: &str| {
        terminal.press(&format!("{keys}o{name}\r")).wait_for(&format!("saved {name}"));
        fs::read_to_string(terminal.folder.path().join(name)).unwrap()
    };
    assert_eq!(map_after("hh", "fled.txt"), "Z....H........#\n");
    assert_eq!(map_after("z", "stalked.txt"), ".Z...H........#\n");
    assert_eq!(map_after("   ", "played.txt"), "....Z...H.....#\n");
    assert_eq!(map_after("r", "reset.txt"), "Z..H..........#\n");
    assert_eq!(map_after("c", "cleared.txt"), "...............\n");
    terminal.press("q").ends_with(0);
}

#[test]
fn keys_work_during_a_step_that_never_ends() {
    let mut terminal = Terminal::open("view soup:200x200 --backend sparse-set --stride 2^60", SIZE);
    terminal.wait_for("working").press("+").wait_for("zoom 1:2");
    terminal.press("?").wait_for("play or pause").press("q").ends_with(0);
}

#[test]
fn a_limit_stops_play_and_not_the_viewer() {
    let mut terminal = Terminal::open(
        "view soup:20x20 --rule B1/S1 --backend dense --memory 30K --stride 1e6",
        SIZE,
    );
    terminal.wait_for("--memory").wait_for("generation 50 ·").wait_for("paused");
    terminal.press("r").wait_for("generation 0 ·").press("q").ends_with(0);
}

/// The step before the save never ends, so the save can only fail once the viewer has closed.
#[test]
fn control_c_stops_a_step_but_not_the_save_behind_it() {
    let line = "view acorn --stride 2^60 --backend sparse-set --paused";
    let mut terminal = Terminal::open(line, SIZE);
    terminal.press(" ono/such/folder.rle\r\x03").ends_with(2);
    terminal.wait_for("error: no/such/folder.rle");
    let mut terminal = Terminal::open(line, SIZE);
    terminal.press(" okept.rle\r\x03").ends_with(130);
    assert!(terminal.folder.path().join("kept.rle").exists());
}

#[rstest]
#[case("view glider", "`show`")]
#[case("zombies --view", "needs a terminal")]
#[case("zombies --view --json", "cannot be used with")]
#[case("view glider --interval -1", "not a time")]
#[case("view glider --stride 0", "from 1 to 2^62")]
fn a_refusal_gives_its_cause(#[case] line: &str, #[case] cause: &str) {
    assert_has(&exits(2, &mut lifebench(line)).stderr, cause);
}
