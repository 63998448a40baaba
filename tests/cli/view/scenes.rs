//! What each scene looks like in a terminal.

use insta::assert_snapshot;
use rstest::{Context, rstest};
use vt100::Color;

use super::terminal::Terminal;
use crate::support::plane_backends;

const SIZE: [u16; 2] = [80, 22];
const MAP: &str = "zombies grid:10x5 --view --human 1,1 --zombie 8,3 --human 4,4 --zombie 4,4 \
                   --obstacle 5,1 --obstacle 5,2";

#[rstest]
#[case::squares("view xkcd --paused", "")]
#[case::changes("view glider --paused --changes", "+ ")]
#[case::edges("view glider --paused --rule B3/S23:T12,8", "")]
#[case::density("view soup:200x200 --gens 200 --backend tiles --paused", "")]
#[case::hexagons("view hex-parity --gens 1 --paused", "f")]
#[case::cubes("view blinker --rule 3D2,3/3 --gens 2 --paused", "")]
#[case::slice("view blinker --rule 3D2,3/3 --gens 2 --paused", "xj")]
#[case::zombies(MAP, "")]
#[case::field(MAP, "v")]
fn a_scene_looks_as_recorded(#[context] case: Context, #[case] line: &str, #[case] keys: &str) {
    let mut terminal = Terminal::open(line, SIZE);
    for key in keys.chars() {
        terminal.settle().press(&key.to_string());
    }
    assert_snapshot!(case.description.unwrap(), terminal.picture());
}

#[test]
fn every_backend_gives_the_same_picture() {
    let picture =
        |terminal: &mut Terminal| terminal.picture().rsplit_once("| gen").unwrap().0.to_owned();
    let mut terminal = Terminal::open("view acorn --gens 1000 --paused", SIZE);
    let first = picture(&mut terminal);
    assert!(first.contains(['▀', '▄']));
    for backend in plane_backends() {
        terminal.press("b").wait_for(backend.description());
        assert_eq!(picture(&mut terminal), first, "{backend}");
    }
}

#[test]
fn the_camera_moves_in_space_and_comes_back() {
    let mut terminal = Terminal::open("view soup:6x6x6 --paused", SIZE);
    let first = terminal.picture();
    let (left, right, up, down) = ("\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B");
    for (there, back) in [("w", "s"), ("a", "d"), (left, right), (up, down), ("k", "j"), ("+", "-")]
    {
        assert_ne!(terminal.press(there).picture(), first, "{there:?}");
        assert_eq!(terminal.press(back).picture(), first, "{back:?}");
    }
    assert_ne!(terminal.drag([30, 5], [50, 8]).picture(), first);
}

#[test]
fn zooming_out_to_all_coordinates_and_in_again_loses_nothing() {
    let mut terminal = Terminal::open("view glider --paused", SIZE);
    let first = terminal.picture();
    let far = terminal.press(&"-".repeat(63)).wait_for("zoom 1:2^62").picture();
    assert!(far.contains(['▀', '▄']), "{far}");
    assert_eq!(terminal.press(&"+".repeat(63)).picture(), first);
}

/// The gun adds five cells in 30 generations, and its gliders fly to the south-east.
#[test]
fn a_pattern_too_large_to_list_is_drawn() {
    let mut terminal =
        Terminal::open("view gosper-gun --gens 3e13 --paused --backend hashlife", SIZE);
    let picture = terminal.wait_for("population 5000000000036").picture();
    let starts = Vec::from_iter(picture.lines().filter_map(|line| line.find(['▀', '▄'])));
    assert!(starts.len() > 8 && starts.is_sorted(), "{picture}");
}

#[rstest]
#[case(("COLORTERM", "truecolor"), [Color::Rgb(240, 55, 50), Color::Rgb(60, 215, 90), Color::Rgb(190, 80, 240)])]
#[case(("COLORTERM", ""), [Color::Idx(203), Color::Idx(77), Color::Idx(135)])]
fn zombies_are_red_humans_green_and_both_purple(
    #[case] setting: (&str, &str),
    #[case] colours: [Color; 3],
) {
    let mut terminal = Terminal::open_with(MAP, SIZE, setting);
    let screen = terminal.settle().screen();
    let seen =
        [(8, 3), (1, 1), (4, 4)].map(|(x, y)| screen.cell(4 * y + 1, 8 * x + 3).unwrap().bgcolor());
    assert_eq!(seen, colours);
}
