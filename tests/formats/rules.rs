//! Every spelling of a rule, and the rules that are refused.

use lifebench::{Cell, Count, GridKind, Rule};
use proptest::prelude::*;
use rstest::rstest;

use crate::support::{rule, seeded};

const LIFE_AS_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

#[test]
fn spellings_of_one_rule_print_alike() {
    let families: &[(&str, &[&str])] = &[
        ("B3/S23", &["b3s23", "S23/B3", "s23b3", "B3/23", "23/3", "B33/S32", " B3 / S23 "]),
        ("B3/S23", &["Life", "Conway's Life", "LifeHistory", "B3/S23History", LIFE_AS_MAP]),
        ("B3/S23", &["23/3/2", "B3/S23/C2", "g2b3s23", "B3/S23:T0,0", "B3/S2cekain3"]),
        ("B2/S", &["/2", "B2", "b2s", "Seeds"]),
        ("B/S2", &["2/", "S2"]),
        ("B3678/S34678", &["Day & Night", "DayAndNight"]),
        ("B36/S125", &["2x2"]),
        ("B368/S245", &["Morley", "move"]),
        ("B2/S34H", &["34/2h", "b2s34H"]),
        ("B13/S012V", &["012/13v"]),
        ("B3/S2-i34q", &["tlife", "b3_s2-i34q", "B3/S4q32ceakn"]),
        ("B2ak/S", &["B2ka", "B2-cein/S", "B2a2k/S"]),
        ("W30", &["w30"]),
        ("3D5..7/6", &["3d5,6,7/6", "3D7,5..6/6M"]),
        ("3D4,5/5H", &["3d4..5/5h"]),
        ("B3/S23:T64,64", &["Life:t64", "B3/S23:T64+64,64"]),
        ("B3/S23:K10,8*", &["B3/S23:K10,8"]),
        ("B3/S23:K10*+1,8", &["B3/S23:K10*+3,8", "B3/S23:K10*-1,8"]),
        ("B3/S23:K9*,8", &["B3/S23:K9*+1,8"]),
        ("B3/S23:S30", &["B3/S23:s30"]),
        ("3D2,3/3:P8,8,8", &["3D2,3/3:P8"]),
    ];
    for &(canonical, spellings) in families {
        for spelling in spellings {
            assert_eq!(rule(spelling).to_string(), canonical, "{spelling}");
            assert_eq!(rule(spelling), rule(canonical), "{spelling}");
        }
    }
}

#[test]
fn refusals_say_why() {
    let many_states = "more than two states";
    let refusals: &[(&[&str], &str)] = &[
        (&["345/2/4", "/2/3", "B2/S345/C4", "g4b2s345", "34/2/4H", "23/3/22"], many_states),
        (&["BriansBrain", "Star Wars", "LifeSuper", &format!("{LIFE_AS_MAP}/3")], many_states),
        (&["R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58"], "Larger than Life"),
        (
            &["", "23", "Langtons-Ant", "B3/B4", "B3/S23!", "B3é", "Turmite_0N11S0", "B3S23_test"],
            "is unknown",
        ),
        (&["B45/S34L", "B2x/S1LV"], "triangular"),
        (&["B9/S", "B7/SH", "B2/S5V", "3D27/1", "3D1/7F"], "neighbours where a cell has"),
        (&["B1a/S", "B0c/S", "B3t/S", "B2/S8e"], "names no shape"),
        (&["B2o/S2m34H", "B2a/SV"], "together with H or V"),
        (&["B2-/S"], "minus sign"),
        (&["W31", "W256"], "even number"),
        (&["MAPabc"], "not 86, 22 or 6"),
        (&["MAP??????"], "base64"),
        (&["3D4/0"], "birth on 0"),
        (&["3D7..5/6"], "backwards"),
        (&["B3/S23:T8+1,8+1"], "more than one axis"),
        (&["B3/S23:K0*,8", "B3/S23:T0+1,8", "B3/S23:C8,0"], "size of 0"),
        (&["B3/S23:P8+1,8", "B3/S23:T8*,8", "B3/S23:K8*,8*"], "shift or a twist"),
        (&["B3/S23:K8+1,8*"], "twisted side"),
        (&["B3/S23:S8,9"], "one size"),
        (&["B3/S23:X8,8"], "P, T, K, C or S"),
        (&["B3/S23:T8,8,8", "3D4/5:T8,8"], "sizes for this rule"),
        (&["B3/S23:T-8,8", "B3/S23:T9223372036854775807,1"], "at most 2^61"),
        (&["3D4/5:K8*,8,8"], "is 3D"),
    ];
    for &(spellings, cause) in refusals {
        for spelling in spellings {
            let message = spelling.parse::<Rule>().expect_err(spelling).to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}

#[rstest]
#[case("B3/S23", GridKind::Unbounded, [None, None, Some(1)])]
#[case("B3/S23:T0,0", GridKind::Unbounded, [None, None, Some(1)])]
#[case("3D4,5/5", GridKind::Unbounded, [None; 3])]
#[case("B3/S23:P30,20", GridKind::Box, [30, 20, 1].map(Some))]
#[case("B3/S23:T0,68", GridKind::Torus, [None, Some(68), Some(1)])]
#[case("3D4,5/5:T4,5,6", GridKind::Torus, [4, 5, 6].map(Some))]
#[case("B3/S23:T30+5,20", GridKind::ShiftedTorus, [30, 20, 1].map(Some))]
#[case("B3/S23:K30*+1,20", GridKind::KleinBottle, [30, 20, 1].map(Some))]
#[case("B3/S23:C30,20", GridKind::CrossSurface, [30, 20, 1].map(Some))]
#[case("B3/S23:S30", GridKind::Sphere, [30, 30, 1].map(Some))]
fn a_rule_tells_its_grid(
    #[case] spelling: &str,
    #[case] kind: GridKind,
    #[case] size: [Option<u64>; 3],
) {
    assert_eq!((rule(spelling).grid_kind(), rule(spelling).grid_size()), (kind, size));
}

/// Each answer follows from the rule's definition. The offsets are those of the live neighbours.
#[rstest]
#[case::birth("B3/S23", false, &[[-1, -1, 0], [1, 0, 0], [0, 1, 0]], true)]
#[case::too_few_for_birth("B3/S23", false, &[[-1, -1, 0], [1, 0, 0]], false)]
#[case::survival("B3/S23", true, &[[-1, -1, 0], [1, 0, 0]], true)]
#[case::shape_2i_is_left_out("B3/S2-i34q", true, &[[0, -1, 0], [0, 1, 0]], false)]
#[case::shape_2e_is_kept("B3/S2-i34q", true, &[[0, -1, 0], [1, 0, 0]], true)]
#[case::north_west_touches_a_hexagon("B1/SH", false, &[[-1, -1, 0]], true)]
#[case::north_east_does_not("B1/SH", false, &[[1, -1, 0]], false)]
#[case::rule_30_has_100("W30", false, &[[-1, -1, 0]], true)]
#[case::rule_30_has_011("W30", false, &[[0, -1, 0], [1, -1, 0]], true)]
#[case::rule_30_lacks_110("W30", false, &[[-1, -1, 0], [0, -1, 0]], false)]
#[case::faces("3D/2F", false, &[[0, 0, 1], [0, 0, -1], [1, 1, 1]], true)]
#[case::all_26("3D/2", false, &[[0, 0, 1], [0, 0, -1], [1, 1, 1]], false)]
fn the_next_state_follows_the_definition(
    #[case] spelling: &str,
    #[case] alive: bool,
    #[case] neighbours: &[[i64; 3]],
    #[case] expected: bool,
) {
    let is_alive = |offset: Cell| neighbours.contains(&offset.to_array());
    assert_eq!(rule(spelling).next_state(&Count::ZERO, alive, is_alive), expected);
}

/// Golly's manual gives the rules without birth on 0 that stand in for these two.
#[rstest]
#[case("B03/S23", 0, "B1245678/S0145678")]
#[case("B03/S23", 1, "B56/S58")]
#[case("B0123478/S01234678", 0, "B3/S23")]
#[case("B0123478/S01234678", 1, "B3/S23")]
fn birth_on_0_is_relative_to_the_background(
    #[case] spelling: &str,
    #[case] generation: u64,
    #[case] equivalent: &str,
) {
    let (birth, survival) = equivalent.split_once('/').unwrap();
    let (rule, generation) = (rule(spelling), Count::from(generation));
    for (alive, counts) in [(false, birth), (true, survival)] {
        for count in 0..=8 {
            let live = Vec::from_iter(rule.neighbourhood().offsets().take(count));
            let next = rule.next_state(&generation, alive, |offset| live.contains(&offset));
            assert_eq!(next, counts.contains(&count.to_string()), "{alive} with {count}");
        }
    }
}

/// Rules of every 2D family, in spellings that Golly takes too.
pub fn any_2d_rule() -> impl Strategy<Value = String> {
    let letters = "(1-?[ce])?(2(-?[cek][ain])?)?(3(-?[cekai][nyqjr])?)?(4-?[cekain][yqjrtwz])?\
                   (5-?[cekai][nyqjr])?(6-?[cek][ain])?(7[ce])?8?";
    let regex = |pattern: &str| prop::string::string_regex(pattern).unwrap();
    prop_oneof![
        "B0?1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
        "B0?1?2?3?4?5?6?/S0?1?2?3?4?5?6?H",
        "B0?1?2?3?4?/S0?1?2?3?4?V",
        regex(&format!("B0?{letters}/S0?{letters}")),
        "MAP[A-Za-z0-9+/]{85}[AQgw]",
        "MAP[A-Za-z0-9+/]{21}[AQgw]",
        "MAP[A-Za-z0-9+/]{5}[AQgw]",
        (0..128).prop_map(|half| format!("W{}", 2 * half)),
    ]
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_rule_reads_back_from_its_spelling(
        spelling in prop_oneof![any_2d_rule(), "3D([0-3](,[4-6]|\\.\\.[4-6])?)?/([1-6],[1-6])?[FCEH]?"],
    ) {
        prop_assert_eq!(rule(&rule(&spelling).to_string()), rule(&spelling));
    }
}
