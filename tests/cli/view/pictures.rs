//! `--out x.png` and `--out x.gif`, read back by the decoders.

use std::fs;
use std::io::Cursor;

use rstest::{Context, rstest};

use crate::support::{assert_has, exits, lifebench};

#[derive(Clone, PartialEq)]
struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

fn written(line: &str, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    exits(0, lifebench(line).args(["--out", name]).current_dir(&folder));
    fs::read(folder.path().join(name)).unwrap()
}

fn png(line: &str) -> Picture {
    let mut decoder = png::Decoder::new(Cursor::new(written(line, "out.PNG")));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    Picture { width, pixels: bytes.as_chunks().0.to_vec() }
}

/// The frames as a browser shows them, with their delays.
fn gif(line: &str) -> Vec<(Picture, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(Cursor::new(written(line, "out.gif"))).unwrap();
    let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
    let (mut shown, mut frames) = (Picture { width, pixels: vec![[0; 3]; width * height] }, vec![]);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (index, &[red, green, blue, opacity]) in frame.buffer.as_chunks().0.iter().enumerate() {
            if opacity > 0 {
                shown.pixels[(top + index / across) * width + left + index % across] =
                    [red, green, blue];
            }
        }
        frames.push((shown.clone(), frame.delay));
    }
    frames
}

impl Picture {
    /// A letter for the colour in the middle of each square of `side` x `side` pixels.
    fn letters(&self, side: usize) -> Vec<String> {
        let letter = |&[red, green, blue]: &[u8; 3]| match [red > 120, green > 120, blue > 120] {
            [true, true, true] => '#',
            [true, false, false] => 'r',
            [false, true, _] if green > blue => 'g',
            [true, false, true] => 'p',
            [false, false, false] => '.',
            _ => 'b',
        };
        let rows = self.pixels.chunks(self.width).skip(side / 2).step_by(side);
        rows.map(|row| row.iter().skip(side / 2).step_by(side).map(letter).collect()).collect()
    }
}

#[test]
fn a_png_shows_the_cells_with_a_margin_or_in_a_window() {
    assert_eq!(png("run glider").letters(24), [".....", "..#..", "...#.", ".###.", "....."]);
    assert_eq!(png("run blinker --gens 1 --window -1..2,0..1").letters(24), [".#..", ".#.."]);
}

#[test]
fn a_large_universe_is_scaled_down() {
    let picture = png("run soup:1024x1024,density=1 --rule B3/S23:T2048,2048 --size 8x8");
    let rows = ["........", "..####.."];
    assert_eq!(picture.letters(1), [0, 0, 1, 1, 1, 1, 0, 0].map(|row| rows[row]));
}

#[test]
fn a_pattern_beyond_64_bits_is_drawn_as_far_as_they_reach() {
    let rows = png("run gosper-gun --gens 1e30 --size 8").letters(1);
    assert!(rows[..3].iter().all(|row| row == "........"), "{rows:?}");
    assert!((4..8).all(|at| rows[at].as_bytes()[at] != b'.'), "{rows:?}");
}

#[rstest]
#[case::hexagons("run hex-parity --gens 1 --size 200", 2)]
#[case::cubes("run blinker --rule 3D2,3/3 --gens 2 --size 240", 4)]
fn other_lattices_look_as_recorded(
    #[context] case: Context,
    #[case] line: &str,
    #[case] side: usize,
) {
    insta::assert_snapshot!(case.description.unwrap(), png(line).letters(side).join("\n"));
}

#[test]
fn a_gif_has_room_for_every_frame_and_ends_on_the_last_generation() {
    let frames = gif("run glider --gens 8 --frames 3 --interval 0.25");
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.1)), [25; 3]);
    let middle = [".......", ".......", "...#...", "....#..", "..###..", ".......", "......."];
    assert_eq!(frames[1].0.letters(24), middle);
    let frames = gif("run blinker --gens 7 --frames 3 --changes");
    assert_eq!(frames[2].0.letters(24), [".....", "..g..", ".r#r.", "..g..", "....."]);
}

#[rstest]
#[case("run acorn --gens 1000 --window -99..99,-99..99 --size 300")]
#[case("run hex-parity --gens 15 --size 300")]
#[case("run soup:8x8x8 --rule 3D4,5/5:T8,8,8 --gens 3 --size 100")]
#[case("zombies grid:30x20,obstacles=0.2 --humans 9 --zombies 2 --field humans --size 300")]
fn a_gif_ends_on_what_a_png_shows(#[case] line: &str) {
    let frames = gif(line);
    assert!(frames.len() > 3 && frames[0].0 != frames[1].0);
    assert!(frames.last().unwrap().0 == png(line));
}

#[test]
fn zombies_are_red_humans_green_and_both_purple() {
    let line = "zombies grid:5x1 --turns 0 --zombie 0,0 --human 1,0 --obstacle 2,0 --human 3,0 --zombie 3,0";
    assert_eq!(png(line).letters(24), ["rg#p."]);
}

#[rstest]
#[case(2, "run glider --gens 2^60 --out x.png --size 0x5", "from 8 to 8000")]
#[case(2, "run glider --out x.png --size big", "such as 800x600")]
#[case(2, "run glider --out x.png --frames 9", "need --out FILE.gif")]
#[case(2, "run glider --out x.rle --window 0..1,0..1", "--window needs")]
#[case(2, "run glider --out x.gif --until-stable", "a PNG can")]
#[case(2, "zombies --interval 1", "need --out FILE.gif")]
#[case(3, "run soup:500x500 --gens 99 --out x.gif --memory 1M", "--frames")]
fn a_refusal_gives_its_cause_and_leaves_no_file(
    #[case] status: i32,
    #[case] line: &str,
    #[case] cause: &str,
) {
    let folder = tempfile::tempdir().unwrap();
    assert_has(&exits(status, lifebench(line).current_dir(&folder)).stderr, cause);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
