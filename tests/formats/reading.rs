//! Valid files are read as the right cells. These cases add to those of `cases.tsv`.

use lifebench::{Format, Pattern, ReadOptions, read};
use rstest::rstest;

use crate::support::{cells_in, cells_of, parsed, rule, under};

#[rstest]
#[case::capital_header("X = 2, Y = 1, RULE = B3/S23\n2o!", &[(0, 0), (1, 0)])]
#[case::other_keys("x = 1, y = 1, h = 5, rule = B3/S23,\no!", &[(0, 0)])]
#[case::comment_in_data("x = 1, y = 2\no$\n#C 3o\no!", &[(0, 0), (0, 1)])]
#[case::split_count("x = 1, y = 1\n  1 \n#C\n  0\n  bo!", &[(10, 0)])]
#[case::marked_cells("x = 3, y = 1\nxby!", &[(0, 0), (2, 0)])]
#[case::no_header_or_digit("bo$o!", &[(1, 0), (0, 1)])]
#[case::late_position("#N name\n#CXRLE Pos=5,-6\nx = 1, y = 1\no!", &[(5, -6)])]
#[case::old_position("#R -7 8\nx = 1, y = 1\no!", &[(-7, 8)])]
#[case::newer_position_wins("#CXRLE Pos=1,1\n#P 2 2\no!", &[(1, 1)])]
#[case::dead_cells_may_overflow("#CXRLE Pos=9223372036854775807,0\no99b!", &[(i64::MAX, 0)])]
#[case::centred_by_header("x = 5, y = 3, rule = B3/S23:P20,20\no!", &[(-2, -1)])]
#[case::rule_table_after_end("x = 1, y = 1\no!\n@RULE x\n", &[(0, 0)])]
#[case::history_of_another_rule("x = 5, y = 1, rule = B36/S23History\nABCDE!", &[(0, 0), (2, 0), (4, 0)])]
#[case::plaintext_symbols("\n!c\nO.*\n!c\n.o\n", &[(0, 0), (2, 0), (1, 1)])]
#[case::plaintext_first_row_dead("!c\n\nO\n", &[(0, 1)])]
#[case::plaintext_hash_comments("#C c\n.O\n!c\n", &[(1, 0)])]
#[case::life105_bare_position("#Life 1.05\n#N\n#P\n.*\n\n*\n", &[(1, 0), (0, 1)])]
#[case::life105_unsigned("#P 3 4\n.*\n#P -1 0\n*\n", &[(4, 4), (-1, 0)])]
#[case::brackets("# cells\n(1, 2)\n[-3,4],  # one more\n{5;−6}\n", &[(1, 2), (-3, 4), (5, -6)])]
#[case::spreadsheet("\"x\",\"y\"\n1,2\n,\n3,4\n", &[(1, 2), (3, 4)])]
#[case::floats("1.0 -2.500000000000000000e+01 # see (1)\n", &[(1, -25)])]
#[case::count_before_end("x = 1, y = 1\no3!", &[(0, 0)])]
#[case::dblife("! c\n2k1h@!\n10.2O\n.\nO", &[(9, -2), (10, -2), (-1, 0)])]
#[case::hash_alive("# a pair\n#.\n.#", &[(0, 0), (1, 1)])]
#[case::board("0100\n0001", &[(1, 0), (3, 1)])]
#[case::spreadsheet_board("0,1E+00,0,0\n,,,\n0,0,0,1", &[(1, 0), (3, 1)])]
#[case::printed_array("[[0. 1. 0. 0.]\n [0. 0. 0. 1.]]", &[(1, 0), (3, 1)])]
#[case::rows_and_columns("row,col\n1,2", &[(2, 1)])]
#[case::data_frame(",y,x\n7,1,2\n3,4,5", &[(2, 1), (5, 4)])]
#[case::glider_code("xq4_153", &[(0, 0), (1, 0), (2, 0), (2, 1), (1, 2)])]
#[case::gaps_in_a_code("xp2_1w1x1y01yz1zzg", &[(0, 0), (3, 0), (7, 0), (12, 0), (52, 0), (0, 14)])]
fn cells_are_where_the_file_says(#[case] file: &str, #[case] cells: &[(i64, i64)]) {
    assert_eq!(cells_in(file), cells.iter().copied().collect());
}

#[rstest]
#[case("#R 23/36\no!", "B36/S23")]
#[case("#Reference: 23/36\no!", "B3/S23")]
#[case("#r 23/36\nx = 1, y = 1, rule = B2/S\no!", "B2/S")]
#[case("x = 1, y = 1, rule = B2/S\n#r 23/36\no!", "B2/S")]
#[case("x = 1, y = 1, rule = B36 / S23\no!", "B36/S23")]
#[case("x = 1, y = 1, rule = Day & Night\no!", "B3678/S34678")]
#[case("x = 1, y = 1, rule =\no!", "B3/S23")]
#[case("# rule=MAPAAAAAQ== gen=3\n0 0\n", "B/S4V")]
#[case("# the rule = whatever\n0 0\n", "B3/S23")]
#[case("0 0 0\n", "3D2,3/3")]
#[case("q,r\n0,0\n", "B2/S2H")]
#[case("3D size=7\no!", "3D5..7/6:T7,7,7")]
#[case("3D new_key2=a\nx=1 y=1 z=1 rule=3D4,5/5F\no!", "3D4,5/5F:T100,100,100")]
fn the_rule_is_the_one_that_the_file_means(#[case] file: &str, #[case] expected: &str) {
    assert_eq!(parsed(file).universe.rule, rule(expected));
}

#[rstest]
#[case("x = 1, y = 2\no$o", None)]
#[case("x = 1, y = 3\no$o!", None)]
#[case("x = 1, y = 3\no$o", Some("only 2 of the header's 3 rows"))]
#[case("x = 1, y = 3\n", Some("cut short"))]
#[case("3D size=5\no/o", Some("cut short"))]
#[case("[M2]\n*$\n4 1 0 0 0\n4 0 1 0 0\n", Some("cut short"))]
#[case("x = 1, y = 1, rule = LifeHistory\nA!", Some("marks are dropped"))]
#[case("#CXRLE Pos=4,0\nx = 2, y = 1, rule = B3/S23:T10,8\n2o!", Some("outside are dropped"))]
#[case("xs5_33", Some("5 cells but holds 4"))]
#[case("3o!", Some("read as RLE"))]
#[case("OOO", Some("read as plaintext"))]
#[case("1 2 3", Some("xyz coordinates under 3D2,3/3"))]
fn guesses_and_losses_are_reported(#[case] file: &str, #[case] expected: Option<&str>) {
    let warnings = parsed(file).warnings;
    assert_eq!(warnings.len(), expected.iter().len(), "{warnings:?}");
    assert!(expected.is_none_or(|expected| warnings[0].contains(expected)), "{warnings:?}");
}

#[test]
fn the_callers_rule_replaces_the_files_and_places_the_cells() {
    let file = b"x = 5, y = 3, rule = Unheard:T9,9\no!";
    let loaded = read(&file[..], &under("B2/S:P20,20")).unwrap();
    assert_eq!(loaded.universe.rule, rule("B2/S:P20,20"));
    assert_eq!(cells_of(&*loaded.universe.cells), Pattern::from_iter([(-2, -1)]));
    assert!(loaded.warnings[0].contains("Unheard"));
}

#[test]
fn the_callers_format_overrides_recognition() {
    let mut options = ReadOptions::default();
    options.format = Some(Format::Cube);
    let universe = read(&b"2 1 1"[..], &options).unwrap().universe;
    assert_eq!(cells_of(&*universe.cells), Pattern::from_iter([(3, 1)]));
    assert_eq!(universe.rule, rule("B2/S2H"));
}

#[test]
fn runs_of_every_length_start_at_every_offset_in_a_word() {
    for (gap, length) in (1..=130).flat_map(|gap| (1..=130).map(move |length| (gap, length))) {
        let expected = (gap..gap + length).chain([gap + length + 1]).map(|x| (x - 3, 0));
        assert_eq!(cells_in(format!("#CXRLE Pos=-3,0\n{gap}b{length}obo!")), expected.collect());
    }
}
