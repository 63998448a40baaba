//! Drawing cells as text in a frame, as `show` does.

use lifebench::render::{parse_window, text};
use lifebench::{Area, ErrorKind, Hint, Loaded, MemoryLimit, Result};

use crate::support::{loaded, parsed};

fn picture(Loaded { universe, .. }: Loaded, window: Option<&str>) -> Result<String> {
    let window = window.map(parse_window).transpose()?;
    text(&*universe.cells, &universe.rule, window, MemoryLimit::default())
}

#[test]
fn a_window_includes_both_of_its_ends() {
    let expected = "\
        ╔═════════╗\n\
        ║         ║\n\
        ║ ■ ■     ║\n\
        ║   ■     ║\n\
        ╚═════════╝\n";
    assert_eq!(picture(loaded("spaceship"), Some("-1..2,-1..1")).unwrap(), expected);
}

#[test]
fn the_six_neighbours_of_a_hexagon_make_a_ring() {
    let expected = "\
        ╔═════════╗\n\
        ║   ■ ■   ║\n\
        ║  ■   ■  ║\n\
        ║   ■ ■   ║\n\
        ╚═════════╝\n";
    let ring = parsed("q r s\n1 -1 0\n-1 1 0\n1 0 -1\n-1 0 1\n0 1 -1\n0 -1 1");
    assert_eq!(picture(ring, None).unwrap(), expected);
}

#[test]
fn each_plane_with_cells_gets_a_frame() {
    let cubes = || parsed("0 0 -1\n1 0 1000000000000");
    let near = "z = -1\n╔═════╗\n║ ■   ║\n╚═════╝\n";
    let far = "z = 1000000000000\n╔═════╗\n║   ■ ║\n╚═════╝\n";
    assert_eq!(picture(cubes(), None).unwrap(), [near, far].concat());
    assert_eq!(picture(cubes(), Some("0..1,0")).unwrap(), [near, far].concat());
    assert_eq!(picture(cubes(), Some("0..1,0,-5..5")).unwrap(), near);
}

#[test]
fn an_empty_universe_is_an_empty_frame() {
    assert_eq!(picture(parsed("x = 0, y = 0\n!"), None).unwrap(), "╔═══╗\n║   ║\n╚═══╝\n");
}

#[test]
fn a_picture_too_large_to_print_is_refused() {
    let error = picture(loaded("soup:1e9x1e9"), None).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.hint() == Some(Hint::SmallerWindow));
    let everything = format!("{0}..{1},{0}..{1}", i64::MIN, i64::MAX);
    assert_eq!(picture(loaded("hexlife"), Some(&everything)).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn windows_parse() {
    assert_eq!(parse_window("-3..9, -6..=11, 4").unwrap(), Area::new((-3, -6, 4), (9, 11, 4)));
    for text in ["", "1..2", "2..1,0..0", "1..,2..3", "1,2,3,4", "0..9223372036854775808,0"] {
        assert_eq!(parse_window(text).unwrap_err().kind(), ErrorKind::Invalid, "{text}");
    }
}
