//! Compares each backend, instruction set and thread count with the reference, over many rules and
//! edges. Every case takes its backends from the registry.

use lifebench::{Area, Backend, Pattern, Rule};
use rstest::rstest;

use crate::support::{assert_all_match_reference, patches, soup};

/// Random tables that are not isotropic: without birth on 0, and with it.
const MAP: &str =
    "MAPAhYOWhQmaKkYVqSBcpCIRBKYJFGkwpAhSYgGMEKAkBQkkFKJBEiiEIoRlAAjRIApEkGIBFCCIQhEgCIAkQQIQA";
const STROBING_MAP: &str =
    "MAPl7ZOWtQ2bKk5VqSZcpeIRVKYp1Gkw5ChSYtmMeKbkNQkk1KJvEiiEYoRlNAjRI8pE0GIxFCCoQhEmSIVkQQIQA";

/// The generations of each call. They end at 1, 4, 8, 13 and 46, so calls start at both parities.
const CALLS: [u64; 5] = [1, 3, 4, 5, 33];

#[rstest]
fn flat_rules_and_edges(
    #[values(
        "B3/S23",
        "B36/S23",
        "B3678/S34678",
        "B2/S",
        "B18/S08",
        "B2/S2H",
        "B245/S3H",
        "B13/S024V",
        "B3/S2-i34q",
        "B0123478/S01234678",
        "B026/S13",
        "B013/S2H",
        "B02/S14V",
        MAP,
        STROBING_MAP
    )]
    rule: &str,
    #[values(
        "",
        ":P21,14",
        ":T21,14",
        ":T0,9",
        ":T10,0",
        ":P0,9",
        ":P10,0",
        ":T20+7,13",
        ":T13,20-3",
        ":K15*,12",
        ":K12,15*",
        ":K14*+1,11",
        ":K11,14*+1",
        ":C17,12",
        ":S15"
    )]
    grid: &str,
) {
    let rule = format!("{rule}{grid}");
    assert_taken_as_documented(&rule);
    for generation in [0, 1] {
        let calls = &CALLS[..CALLS.len() - generation as usize];
        assert_all_match_reference(&rule, &patches(&rule, 6, generation), generation, calls);
    }
}

#[rstest]
fn solid_rules_and_edges(
    #[values(
        "3D2,3/3",
        "3D4..7/6..8",
        "3D0,13..26/4,17..19,26",
        "3D0..2,6/1,3F",
        "3D1,2,8/2,3C",
        "3D3,4,12/3E",
        "3D2..4/3H"
    )]
    rule: &str,
    #[values("", ":T9,8,7", ":P9,8,7", ":T0,6,5", ":T6,5,0", ":P7,0,5")] grid: &str,
) {
    let rule = format!("{rule}{grid}");
    assert_taken_as_documented(&rule);
    assert_all_match_reference(&rule, &patches(&rule, 3, 0), 0, &[1, 3, 5]);
}

/// On these grids a cell is its own neighbour, or has the same neighbour more than once.
#[rstest]
fn tiny_grids(
    #[values("B3/S23", "B1357/S02468", "B12/S36H", "B13/S024V", "B026/S13", MAP)] rule: &str,
) {
    for (width, height) in Area::new((1, 1), (4, 3)).cells().map(|size| (size.x, size.y)) {
        let mut grids = ["P", "T", "C"].map(|kind| format!("{kind}{width},{height}")).to_vec();
        grids.extend([format!("K{width}*,{height}"), format!("T{width}+1,{height}")]);
        grids.extend((height == 1).then(|| format!("S{width}")));
        for grid in grids {
            assert_whole_grid_matches(&format!("{rule}:{grid}"), &[0.5, 1.0], &[1, 1, 5]);
        }
    }
}

#[rstest]
fn tiny_solid_grids(#[values("3D2,8,26/3,9,18", "3D0,2,6/1,2F")] rule: &str) {
    for size in Area::new((1, 1, 1), (3, 3, 3)).cells() {
        for kind in ['P', 'T'] {
            let rule = format!("{rule}:{kind}{},{},{}", size.x, size.y, size.z);
            assert_whole_grid_matches(&rule, &[0.5, 1.0], &[1, 1, 5]);
        }
    }
}

fn assert_whole_grid_matches(rule: &str, densities: &[f64], calls: &[u64]) {
    let grid = rule.parse::<Rule>().unwrap().topology().area();
    for &density in densities {
        assert_all_match_reference(rule, &soup(grid, density, 1), 0, calls);
    }
}

/// Words, vectors, tiles and bands end at these sizes.
#[rstest]
fn sides_around_a_boundary(
    #[values(56, 62, 64, 112, 128, 256, 512, 4096)] boundary: i64,
    #[values('P', 'T')] kind: char,
) {
    // Under the parity rule a wrong cell spreads, whereas under Life it might die out.
    let rules = [("B3/S23", &CALLS[..]), ("B1357/S02468", &CALLS[..3])];
    for (rule, calls) in rules {
        for side in boundary - 1..=boundary + 1 {
            let calls = if side > 1000 { &calls[..calls.len().min(4)] } else { calls };
            for (width, height) in [(side, 3), (5, side)] {
                let rule = format!("{rule}:{kind}{width},{height}");
                assert_whole_grid_matches(&rule, &[0.35], calls);
            }
        }
    }
}

#[rstest]
fn solid_sides_around_a_boundary(
    #[values(56, 62, 64, 128, 256, 512)] boundary: i64,
    #[values('P', 'T')] kind: char,
) {
    for side in boundary - 1..=boundary + 1 {
        for size in [format!("{side},3,4"), format!("4,{side},3"), format!("3,4,{side}")] {
            let rule = format!("3D4..7/6..8:{kind}{size}");
            assert_all_match_reference(&rule, &patches(&rule, 12, 0), 0, &[1, 4]);
        }
    }
}

#[rstest]
fn large_grids_with_life_at_their_corners(
    #[values("B3/S23", "B2/S34H", "B3/S2-i34q")] rule: &str,
    #[values("T129,257", "P513,300", "T1024,600", "T0,130", "K200*,131", "T300+70,120")] grid: &str,
) {
    let rule = format!("{rule}:{grid}");
    assert_all_match_reference(&rule, &patches(&rule, 10, 3), 0, &[70, 1, 33]);
}

/// Enough cells for a backend to share among threads.
#[rstest]
#[case("B3/S23", Area::new((-200, -190), (199, 150)))]
#[case("B3/S23:T330,520", Area::new((-165, -260), (164, 259)))]
#[case("B2/S34H:P520,330", Area::new((-260, -165), (259, 164)))]
#[case("3D4..7/6..8", Area::new((-35, -35, -3), (34, 34, 3)))]
#[case("3D4..7/6..8:T70,12,40", Area::new((-35, -6, -20), (34, 5, 19)))]
fn large_soups(#[case] rule: &str, #[case] area: Area) {
    assert_all_match_reference(rule, &soup(area, 0.2, 5), 0, &[9]);
}

#[rstest]
fn an_empty_universe_stays_empty(
    #[values("B3/S23", "B026/S13", "B2/S2H:T1,1", "B1/S:K9*,8", "3D2,3/3", "3D/1:T4,4,4")]
    rule: &str,
) {
    assert_all_match_reference(rule, &Pattern::new(), 0, &[0, 1, 70]);
}

/// The other tests skip a backend that declines a rule, so a wrong refusal would go unnoticed
/// there. A backend that is not named here is taken at its word.
fn assert_taken_as_documented(rule: &str) {
    let rule: Rule = rule.parse().unwrap();
    for backend in Backend::all() {
        let expected = match backend.name() {
            "dense" | "sparse-set" | "sparse-count" | "changes" | "tiles" | "auto" => true,
            "hashlife" => rule.dimensions() == 2 && rule.topology().is_unbounded(),
            "gpu" => is_counted_on_a_plain_grid(&rule),
            _ => continue,
        };
        assert_eq!(backend.can_run(&rule), expected, "{backend} under {rule}");
    }
}

/// Whether `gpu` must run `rule`. This reads the rule's text, so that it does not rely on the
/// backend.
fn is_counted_on_a_plain_grid(rule: &Rule) -> bool {
    let spelling = rule.to_string();
    let Some((counts, grid)) = spelling.split_once(':') else { return false };
    let is_made_of = |text: &str, others: &str| {
        text.chars().all(|character| character.is_ascii_digit() || others.contains(character))
    };
    is_made_of(counts, "B/SHV") && is_made_of(grid, "PT,") && rule.topology().is_finite()
}
