//! Setting a pursuit up, and writing it out.

use lifebench::games::zombies::Kind::{Human, Zombie};
use lifebench::games::zombies::{History, MapStyle, Pursuit};
use lifebench::{ErrorKind, MemoryLimit};
use rstest::rstest;

use crate::zombies::{cells, map};

fn written(pursuit: &Pursuit, style: MapStyle) -> (String, usize) {
    let mut text = Vec::new();
    let left_out = pursuit.write_map(style, &mut text).unwrap();
    (String::from_utf8(text).unwrap(), left_out)
}

#[test]
fn agents_on_a_map_are_added_in_reading_order() {
    let pursuit = map(".ZH/B#@/H.Z");
    assert_eq!(cells(&pursuit, Human), [(2, 0), (0, 1), (0, 2)]);
    assert_eq!(cells(&pursuit, Zombie), [(1, 0), (0, 1), (2, 2)]);
    assert_eq!(pursuit.grid().free_count(), 7);
}

#[test]
fn a_written_map_reads_back() {
    let mut pursuit = map("#ZH/B#.");
    let rows = ("#ZH\nB#.\n".to_owned(), 0);
    assert_eq!(written(&pursuit, MapStyle::Rows), rows);
    let (text, _) = written(&pursuit, MapStyle::MovingAi);
    assert_eq!(text, "type octile\nheight 2\nwidth 3\nmap\n@ZH\nB@.\n");
    assert_eq!(map(&text), pursuit);
    pursuit.add(Zombie, 1, 0).unwrap();
    assert_eq!(written(&pursuit, MapStyle::Rows), (rows.0, 1));
}

#[rstest]
#[case("", "the file is empty")]
#[case("H..\n.Z\n", "line 2: the row `.Z` has 2 cells, and the map is 3 wide")]
#[case("H..\n.x.\n", "line 2: 'x' in column 2 is not a free cell (. G S E H Z B)")]
#[case("height 3\nwidth 2\nmap\nH.\n", "line 4: the file is cut short")]
fn a_bad_map_is_refused(#[case] text: &str, #[case] cause: &str) {
    let error = Pursuit::read(text.as_bytes(), MemoryLimit::default()).unwrap_err();
    assert!(error.to_string().starts_with(cause), "{error}");
}

#[test]
fn a_bad_place_is_refused_and_changes_nothing() {
    let mut pursuit = map("H#/.Z");
    for (refusal, cause) in [
        (pursuit.add(Human, 1, 0), "the human at 1,0 is on an obstacle"),
        (pursuit.add(Zombie, 2, 0), "the zombie at 2,0 is off the grid"),
        (pursuit.add_obstacle(0, 2), "the obstacle at 0,2 is off the grid"),
        (pursuit.add_obstacle(1, 1), "the obstacle at 1,1 is on a zombie"),
        (map("##").scatter(Human, 1), "there is no free cell for a human"),
    ] {
        assert!(refusal.unwrap_err().to_string().starts_with(cause), "{cause}");
    }
    assert_eq!(pursuit.scatter(Human, usize::MAX).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(pursuit, map("H#/.Z"));
}

#[test]
fn the_history_has_a_row_for_each_turn() {
    let (mut pursuit, mut history, mut text) = (map("HH.Z"), History::default(), Vec::new());
    for _ in 0..4 {
        let bites = pursuit.turn().unwrap();
        history.record(&pursuit, bites);
    }
    history.write_csv(&mut text).unwrap();
    let expected = "turn,humans,zombies,human_cells,zombie_cells,bites,total_bites\n\
                    1,2,1,1,1,0,0\n2,2,1,1,1,0,0\n3,2,1,1,1,2,2\n4,2,1,1,1,2,4\n";
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}
