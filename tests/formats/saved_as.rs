//! However an editor, a browser or a compressor has saved a file, it holds the same universe.

use std::io::{self, Read};

use lifebench::{Loaded, Pattern, ReadOptions, read};
use rstest::rstest;

use crate::mangled::PATTERNS;
use crate::support::{cells_in, cells_of, gzip, parsed, refusal};

fn essence(Loaded { universe, warnings, .. }: Loaded) -> impl PartialEq + std::fmt::Debug {
    (cells_of(&*universe.cells), universe.rule, universe.generation, warnings)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn each_line(text: &str, before: &str, after: &str) -> Vec<u8> {
    text.lines().flat_map(|line| [before, line, after]).collect::<String>().into()
}

#[rstest]
#[case::crlf(|text: &str| each_line(text, "", "\r\n"))]
#[case::cr(|text: &str| each_line(text, "", "\r"))]
#[case::no_last_line_end(|text: &str| text.trim_end().into())]
#[case::trailing_blanks(|text: &str| each_line(text, "", " \t\n"))]
#[case::indented(|text: &str| each_line(text, "    ", "\n"))]
#[case::blank_lines_around(|text: &str| format!("\n\n{text}\n\n").into())]
#[case::bom(|text: &str| format!("\u{feff}{text}").into())]
#[case::utf16le(|text: &str| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes))]
#[case::utf16be(|text: &str| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes))]
#[case::gzipped(|text: &str| gzip(text))]
#[case::gzipped_utf16(|text: &str| gzip(utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)))]
#[case::gzip_members(|text: &str| text.as_bytes().chunks(5).flat_map(gzip).collect())]
fn every_format_survives(#[case] save: fn(&str) -> Vec<u8>) {
    for sample in PATTERNS {
        assert_eq!(essence(parsed(save(sample))), essence(parsed(sample)), "{sample}");
    }
}

#[rstest]
fn utf16_without_a_byte_order_mark_is_named(
    #[values(u16::to_le_bytes, u16::to_be_bytes)] to_bytes: fn(u16) -> [u8; 2],
) {
    for sample in PATTERNS {
        let message = refusal(utf16(sample, to_bytes)).to_string();
        assert!(message.contains("UTF-16 with no byte order mark"), "{message}");
    }
}

#[rstest]
#[case::no_break_spaces(|text: &str| text.replace(' ', "\u{a0}").into())]
#[case::no_break_indent(|text: &str| each_line(text, "\u{a0}", "\n"))]
#[case::ctrl_z(|text: &str| format!("{text}\x1a").into())]
fn stray_characters_never_change_the_universe(#[case] save: fn(&str) -> Vec<u8>) {
    for sample in PATTERNS {
        if let Ok(loaded) = read(&save(sample)[..], &ReadOptions::default()) {
            assert_eq!(essence(loaded), essence(parsed(sample)), "{sample}");
        }
    }
}

#[test]
fn a_pipe_may_deliver_a_byte_at_a_time() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(1).read(buffer)
        }
    }
    for sample in PATTERNS {
        for file in [sample.into(), format!("\u{feff}{sample}").into(), gzip(sample)] {
            let trickled = read(Trickle(&file), &ReadOptions::default()).unwrap();
            assert_eq!(essence(trickled), essence(parsed(sample)));
        }
    }
}

#[test]
fn comments_may_hold_any_bytes_and_be_of_any_length() {
    let long = [b"#O Andr\xe9 \0\xff\n#C ", &b"o".repeat(3 << 20)[..], b"\nx = 1, y = 1\nbo!"];
    assert_eq!(cells_in(long.concat()), Pattern::from_iter([(1, 0)]));
}

#[test]
fn data_may_be_one_line_of_megabytes() {
    let every_other = |cells: i64| (0..cells).map(|x| (2 * x, 0)).collect::<Pattern>();
    let line = every_other(530_000);
    assert_eq!(cells_in(format!("x=0,y=0\n{}!", "1o1b".repeat(530_000))), line);
    assert_eq!(cells_in("ob".repeat(530_000) + "!"), line);
    assert_eq!(cells_in("O.".repeat(530_000)), line);
    let facts: String = (0..60_000).map(|x| format!("(alive ({0} Z -{0})) ", 2 * x)).collect();
    assert_eq!(cells_in(facts), every_other(60_000));
}

#[test]
fn lines_are_counted_rightly_wherever_a_read_splits_a_crlf() {
    for padding in 0..3 {
        let file = format!("!{}\r\n{}?", "-".repeat(padding), ".\r\n".repeat(400_000));
        assert_eq!(refusal(file).line(), Some(400_002));
    }
}
