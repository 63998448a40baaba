//! `lifebench show`.

use rstest::rstest;

use crate::support::{assert_has, exits, json, lifebench, stdout};

const UPRIGHT_BLINKER: &str = "\
╔═══════╗
║   ■   ║
║   ■   ║
║   ■   ║
╚═══════╝
";

#[test]
fn a_window_may_start_with_a_minus_sign() {
    let caption = "generation 1, population 3, bounds 1 x 3 at 0..0,-1..1\n";
    let shown = stdout("show blinker --gens 1 --window -1..1,-1..1");
    assert_eq!(shown, format!("{UPRIGHT_BLINKER}{caption}"));
}

#[test]
fn the_json_has_the_picture_and_the_figures() {
    let shown = json("show blinker --gens 1 --window -1..1,-1..1");
    assert_eq!(shown["picture"], UPRIGHT_BLINKER);
    assert_eq!([&shown["generation"], &shown["population"]], ["1", "3"]);
}

#[rstest]
#[case::until_the_input_ends("\n\n", &["generation 0, population 21", "generation 1, population 18", "generation 2,"])]
#[case::until_q("\nq\n\n", &["generation 0,", "generation 1,"])]
fn return_advances_one_generation(#[case] keys: &str, #[case] expected: &[&str]) {
    let shown = exits(0, lifebench("show xkcd --step --window -3..9,-6..11").write_stdin(keys));
    let captions: Vec<_> = shown.stdout.lines().filter(|line| line.starts_with("gen")).collect();
    assert_eq!(captions.len(), expected.len());
    captions.iter().zip(expected).for_each(|(caption, start)| assert_has(caption, start));
}

#[test]
fn a_solid_pattern_is_shown_in_slices() {
    let shown = stdout("show blinker --rule 3D2,3/3 --gens 1 --window -1..1,-1..1");
    assert_has(&shown, &[-1, 0, 1].map(|z| format!("z = {z}\n{UPRIGHT_BLINKER}")).concat());
}
