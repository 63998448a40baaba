//! A macrocell file stays a tree in memory, so it can be measured however many cells it has.

use lifebench::{Area, Cells, Count, ErrorKind, Format, MemoryLimit, Pattern, ReadOptions, read};
use proptest::prelude::*;
use rstest::rstest;

use crate::support::{cells_in, cells_of, figures, loaded, parsed, refusal, seeded, written};

/// A square of side 2^`level` in which every cell is alive.
fn solid(level: u32) -> String {
    let branches = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n{}\n{}", "********$".repeat(8), branches.collect::<String>())
}

/// The digests are sums of geometric series, worked out in Python.
#[rstest]
#[case(60, "d722f9ec04a2421f")]
#[case(100, "3086763634d92639")]
fn a_vast_pattern_is_summarised_and_written_without_being_listed(
    #[case] level: u32,
    #[case] digest: &str,
) {
    let universe = parsed(solid(level)).universe;
    let summary = universe.cells.summary().unwrap();
    assert_eq!(summary.population, format!("4^{level}").parse::<Count>().unwrap());
    assert_eq!(summary.digest.to_string(), digest);
    let (bounds, half) = (summary.bounds.clone().unwrap(), 1i128 << (level - 1));
    assert_eq!(bounds.min.map(|at| at.to_string()), [-half, 1 - half, 0].map(|at| at.to_string()));
    assert_eq!(bounds.max.map(|at| at.to_string()), [half - 1, half, 0].map(|at| at.to_string()));

    let back = parsed(written(&universe, Format::Macrocell)).universe;
    assert_eq!(back.cells.summary().unwrap(), summary);
    let copy = universe.cells.snapshot(Area::EVERYWHERE, MemoryLimit::default());
    assert_eq!(copy.unwrap_err().kind(), ErrorKind::Limit);
    let corner = Area::new((-9, -9), (0, 0));
    assert_eq!(universe.cells.snapshot(corner, MemoryLimit::default()).unwrap().len(), 100);
}

#[test]
fn a_vast_pattern_is_clipped_to_a_small_grid() {
    let loaded = parsed(solid(100).replace("[M2]", "[M2]\n#R B3/S23:T10,8"));
    assert_eq!(figures(&*loaded.universe.cells), ["80", "10", "8"]);
    assert_eq!(loaded.warnings.len(), 1);
}

#[rstest]
fn a_vast_pattern_on_a_vast_grid_is_refused_unlisted(#[values("T1000000000", "T0,64")] grid: &str) {
    let error = refusal(solid(60).replace("[M2]", &format!("[M2]\n#R B3/S23:{grid}")));
    assert_eq!(error.kind(), ErrorKind::Limit);
}

/// The line is the first row of blocks that meet the grid, but lies in squares that do not.
#[test]
fn a_vast_line_beside_a_narrow_grid_is_refused_unlisted() {
    let branch = |level: u32| match level {
        7 | 60 => format!("{level} {0} {0} 0 0\n", level - 3),
        _ => format!("{level} 0 0 {0} {0}\n", level - 3),
    };
    let branches: String = (4..=60).map(branch).collect();
    let file = format!("[M2]\n#R B3/S23:T0,10\n$$$$$$$********$\n{branches}");
    assert_eq!(refusal(file).kind(), ErrorKind::Limit);
}

#[test]
fn counting_a_deep_tree_holds_only_the_counts_that_are_still_needed() {
    let mut options = ReadOptions::default();
    options.memory = MemoryLimit::new(2_000_000);
    let cells = read(solid(10_000).as_bytes(), &options).unwrap().universe.cells;
    assert_eq!(cells.population().unwrap(), "4^10000".parse::<Count>().unwrap());
}

#[test]
fn a_warning_is_given_once() {
    assert_eq!(parsed("[M2]\n#FRAMES\n#FRAMES\n*$\n").warnings.len(), 1);
}

#[rstest]
fn a_setting_among_the_nodes_is_refused(#[values("#R B2/S", "#G 7")] setting: &str) {
    assert_eq!(refusal(format!("[M2]\n*$\n{setting}\n4 0 0 0 1\n")).line(), Some(3));
}

#[test]
fn leaves_with_no_branch_are_a_file_cut_short() {
    assert!(parsed("[M2]\n*$\n.*$\n").warnings[0].contains("cut short"));
}

#[test]
fn a_very_deep_tree_needs_no_deep_stack() {
    let branches: String =
        (4..50_000).map(|level| format!("{level} 0 0 0 {}\n", level - 3)).collect();
    assert_eq!(figures(&*parsed(format!("[M2]\n.*$*$\n{branches}")).universe.cells), ["2"; 3]);
}

#[rstest]
#[case::no_nodes("[M2]\n#R B3/S23\n", &[])]
#[case::empty_nodes("[M2]\n$\n4 1 0 0 0\n", &[])]
#[case::lone_leaf("[M2]\n*$$$$$$$.......*$\n", &[(-4, -3), (3, 4)])]
#[case::south_east_quarter("[M2]\n*$\n4 0 0 0 1\n", &[(0, 1)])]
#[case::states("[M2]\n1 1 0 0 1\n", &[(-1, 0), (0, 1)])]
#[case::history("[M2]\n#R LifeHistory\n1 2 3 4 5\n2 0 0 0 1\n3 2 0 0 0\n", &[(-1, -1), (-1, 0)])]
fn the_root_is_centred_with_y_off_by_one(#[case] file: &str, #[case] cells: &[(i64, i64)]) {
    let expected: Pattern = cells.iter().copied().collect();
    assert_eq!(cells_in(file), expected);
    assert_eq!(parsed(file).universe.cells.summary().unwrap(), expected.summary().unwrap());
}

#[test]
fn any_window_of_a_tree_has_the_cells_of_the_same_window_of_a_pattern() {
    let soup = loaded("soup:200x200,density=0.02").universe;
    let (tree, cells) =
        (parsed(written(&soup, Format::Macrocell)).universe, cells_of(&*soup.cells));
    let edge = || prop::sample::select(vec![-1, 0, 1, 62, 63, 64, 65, 127, 128, 300]);
    proptest!(seeded(200), |(a in (edge(), edge()), b in (edge(), edge()))| {
        let window = Area::new(a, b);
        let expected: Pattern = cells.iter().filter(|&cell| window.contains(cell)).collect();
        prop_assert_eq!(tree.cells.snapshot(window, MemoryLimit::default()).unwrap(), expected);
    });
}
