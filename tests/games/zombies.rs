//! The rules of the pursuit. The 3 x 3 and 4 x 6 cases are from Rice University's course
//! "Principles of Computing".

use std::collections::BTreeMap;

use lifebench::games::zombies::Kind::{self, Human, Zombie};
use lifebench::games::zombies::Pursuit;
use lifebench::graph::BfsKernel;
use lifebench::{MemoryLimit, Simd, thread_pool};
use rstest::rstest;

/// A map whose rows are separated by `/`.
pub fn map(rows: &str) -> Pursuit {
    Pursuit::read(rows.replace('/', "\n").as_bytes(), MemoryLimit::default()).unwrap()
}

pub fn cells(pursuit: &Pursuit, kind: Kind) -> Vec<(usize, usize)> {
    pursuit.cells(kind).collect()
}

fn populated(grid: &str, humans: usize, zombies: usize, seed: u64) -> Pursuit {
    let mut pursuit = Pursuit::load(grid, MemoryLimit::default()).unwrap();
    pursuit.set_seed(seed);
    pursuit.scatter(Human, humans).unwrap();
    pursuit.scatter(Zombie, zombies).unwrap();
    pursuit
}

fn field(pursuit: &mut Pursuit, kind: Kind) -> String {
    let (width, height) = (pursuit.grid().width(), pursuit.grid().height());
    let field = pursuit.field(kind).unwrap();
    let row = |y| Vec::from_iter((0..width).map(|x| field.distance(x, y).to_string())).join(" ");
    Vec::from_iter((0..height).map(row)).join(" / ")
}

fn step(pursuit: &mut Pursuit, kind: Kind) {
    if kind == Human { pursuit.flee() } else { pursuit.stalk() }.unwrap();
}

#[rstest]
#[case(".../.../..B", "4 3 2 / 3 2 1 / 2 1 0")]
#[case("....../.....B/....../..B...", "5 4 3 3 2 1 / 4 3 2 2 1 0 / 3 2 1 2 2 1 / 2 1 0 1 2 2")]
#[case("..B/.##/...", "2 1 0 / 3 9 9 / 4 5 6")]
#[case("###/#../.B.", "9 9 9 / 9 1 2 / 1 0 1")]
#[case("B#./#..", "0 6 6 / 6 6 6")]
fn a_field_is_the_distance_to_the_nearest(#[case] rows: &str, #[case] expected: &str) {
    assert_eq!(field(&mut map(&rows.replace('B', "H")), Human), expected);
    assert_eq!(field(&mut map(&rows.replace('B', "Z")), Zombie), expected);
}

#[rstest]
#[case(".../.H./..Z", Human, &[(0, 0)])]
#[case::an_obstacle_is_no_move("###/#H./.Z.", Human, &[(2, 1)])]
#[case(".../.Z./..H", Zombie, &[(1, 2), (2, 1)])]
#[case(".../.B./...", Zombie, &[(1, 1)])]
#[case("..H/.##/..Z", Zombie, &[(1, 2)])]
#[case::staying_is_a_move("H.Z", Human, &[(0, 0)])]
#[case::no_step_wraps_round("Z.H/.##", Human, &[(2, 0)])]
fn an_agent_takes_a_best_step(
    #[case] rows: &str,
    #[case] kind: Kind,
    #[case] ends: &[(usize, usize)],
) {
    let mut seen = Vec::from_iter((0..32).flat_map(|seed| {
        let mut pursuit = map(rows);
        pursuit.set_seed(seed);
        step(&mut pursuit, kind);
        let other = if kind == Human { Zombie } else { Human };
        assert_eq!(cells(&pursuit, other), cells(&map(rows), other));
        cells(&pursuit, kind)
    }));
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen, ends);
}

#[test]
fn the_order_of_adding_survives_moves() {
    let mut pursuit = Pursuit::new(20, 1).unwrap();
    [12, 3, 15, 7].into_iter().for_each(|x| pursuit.add(Human, x, 0).unwrap());
    [10, 9].into_iter().for_each(|x| pursuit.add(Zombie, x, 0).unwrap());
    pursuit.turn().unwrap();
    assert_eq!(cells(&pursuit, Human), [(13, 0), (2, 0), (16, 0), (6, 0)]);
    assert_eq!(cells(&pursuit, Zombie), [(11, 0), (8, 0)]);
}

#[test]
fn agents_added_later_come_last() {
    let mut pursuit = populated("grid:30x30", 50, 5, 0);
    pursuit.turn().unwrap();
    let before = cells(&pursuit, Human);
    pursuit.add(Human, 0, 0).unwrap();
    assert_eq!(cells(&pursuit, Human), [before, vec![(0, 0)]].concat());
    // Another thread can read the pursuit.
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(|| pursuit.count(Human)).join()).unwrap(),
        51
    );
}

#[test]
fn nobody_stands_on_an_obstacle_or_jumps() {
    let mut pursuit = populated("grid:61x47,obstacles=0.4", 300, 60, 1);
    for _ in 0..50 {
        let before = pursuit.clone();
        pursuit.turn().unwrap();
        for kind in [Human, Zombie] {
            for ((x, y), (old_x, old_y)) in pursuit.cells(kind).zip(before.cells(kind)) {
                assert!(pursuit.grid().is_free(pursuit.grid().vertex(x, y).unwrap()));
                let (across, down) = (x.abs_diff(old_x), y.abs_diff(old_y));
                assert!(if kind == Human { across.max(down) } else { across + down } <= 1);
            }
        }
    }
}

#[rstest]
#[case::four_corners(".../.B./...", Human, 4)]
#[case::two_ways(".../.Z./..H", Zombie, 2)]
#[case::no_zombies(".../.H./...", Human, 9)]
#[case::no_humans(".../.Z./...", Zombie, 5)]
fn a_pack_spreads_out_evenly(#[case] rows: &str, #[case] kind: Kind, #[case] ways: usize) {
    const PACK: usize = 18_000;
    let (mut pursuit, mut counts) = (map(rows), BTreeMap::new());
    (1..PACK).for_each(|_| pursuit.add(kind, 1, 1).unwrap());
    step(&mut pursuit, kind);
    pursuit.cells(kind).for_each(|cell| *counts.entry(cell).or_insert(0usize) += 1);
    assert_eq!(counts.len(), ways);
    // The slack is over four standard deviations.
    let slack = 4 * (PACK / ways).isqrt();
    assert!(counts.values().all(|count| count.abs_diff(PACK / ways) < slack), "{counts:?}");
}

#[test]
fn a_human_escapes_through_a_diagonal_gap_that_zombies_cannot_pass() {
    let mut pursuit = map("Z.#./.H#./##../....");
    pursuit.flee().unwrap();
    assert_eq!(cells(&pursuit, Human), [(2, 2)]);
    for _ in 0..100 {
        assert_eq!(pursuit.turn().unwrap(), 0);
        assert!(pursuit.cells(Zombie).all(|(x, y)| x < 2 && y < 2));
    }
}

#[test]
fn each_cornered_human_is_bitten_once_a_turn_and_lives_on() {
    let mut pursuit = map("H.Z");
    pursuit.add(Human, 0, 0).unwrap();
    (0..2).for_each(|_| pursuit.add(Zombie, 2, 0).unwrap());
    assert_eq!([(); 3].map(|()| pursuit.turn().unwrap()), [0, 2, 2]);
    assert_eq!((pursuit.turns(), pursuit.bites(), pursuit.count(Human)), (3, 4, 2));
}

#[rstest]
fn either_kind_may_be_missing(#[values((0, 0), (9, 0), (0, 9))] counts: (usize, usize)) {
    let mut pursuit = populated("grid:40x30", counts.0, counts.1, 0);
    (0..5).for_each(|_| assert_eq!(pursuit.turn().unwrap(), 0));
    assert_eq!((pursuit.count(Human), pursuit.count(Zombie)), counts);
    let missing = if counts.0 == 0 { Human } else { Zombie };
    assert_eq!(pursuit.field(missing).unwrap().distance(7, 7), 1200);
}

#[test]
fn a_field_follows_every_change() {
    let mut pursuit = map("Z...H");
    assert_eq!(field(&mut pursuit, Zombie), "0 1 2 3 4");
    pursuit.add_obstacle(2, 0).unwrap();
    assert_eq!(field(&mut pursuit, Zombie), "0 1 5 5 5");
    pursuit.remove_obstacle(2, 0).unwrap();
    assert_eq!(field(&mut pursuit, Zombie), "0 1 2 3 4");
    pursuit.stalk().unwrap();
    assert_eq!(field(&mut pursuit, Zombie), "1 0 1 2 3");
    pursuit.reference_turn();
    assert_eq!(field(&mut pursuit, Zombie), "2 1 0 1 2");
    pursuit.add(Zombie, 0, 0).unwrap();
    assert_eq!(field(&mut pursuit, Zombie), "0 1 0 1 2");
    pursuit.add_obstacle(1, 0).unwrap();
    pursuit.clear();
    assert_eq!(field(&mut pursuit, Zombie), "5 5 5 5 5");
    assert_eq!(pursuit, Pursuit::new(5, 1).unwrap());
}

#[rstest]
#[case("grid:1x1", 2, 2)]
#[case("grid:1x40", 9, 2)]
#[case("grid:40x1", 9, 2)]
#[case("grid:2x2", 9, 1)]
#[case("grid:64x64,obstacles=0.45", 900, 40)]
#[case("grid:515x390,obstacles=0.3", 9_000, 5_000)]
fn every_kernel_and_thread_count_agrees_with_the_reference(
    #[case] grid: &str,
    #[case] humans: usize,
    #[case] zombies: usize,
) {
    let start = populated(grid, humans, zombies, 7);
    let mut expected = start.clone();
    let bites = [(); 8].map(|()| expected.reference_turn());
    for threads in [1, 2, 3] {
        let pool = thread_pool(threads).unwrap();
        let with_each_simd = |&kernel| Simd::available().map(move |simd| (kernel, simd));
        for (kernel, simd) in BfsKernel::ALL.iter().flat_map(with_each_simd) {
            let mut pursuit = start.clone();
            pursuit.set_kernel(kernel, simd).unwrap();
            assert_eq!(pool.install(|| [(); 8].map(|()| pursuit.turn().unwrap())), bites);
            assert!(pursuit == expected, "{kernel} with {simd} on {threads} threads");
        }
    }
}

#[test]
fn moves_follow_every_change_of_obstacles() {
    let mut pursuit = populated("grid:9x7,obstacles=0.5", 5, 2, 3);
    for round in 0..300 {
        let (x, y) = (round * 5 % 9, round * 3 % 7);
        if round == 200 {
            pursuit.clear();
            pursuit.scatter(Human, 9).unwrap();
        } else if round % 2 == 0 || pursuit.add_obstacle(x, y).is_err() {
            pursuit.remove_obstacle(x, y).unwrap();
        }
        let mut expected = pursuit.clone();
        assert_eq!(pursuit.turn().unwrap(), expected.reference_turn());
        assert_eq!(pursuit, expected);
    }
}

/// The values are from a separate implementation of docs/zombies.md in Python.
#[test]
fn a_seed_keeps_its_outcome_between_releases() {
    let outcome = |seed| {
        let mut pursuit = populated("grid:40x30", 20, 4, seed);
        (0..100).for_each(|_| _ = pursuit.turn().unwrap());
        (pursuit.bites(), pursuit.digest())
    };
    assert_eq!([0, 1].map(outcome), [(15, 0xad10_6534_94e7_de1e), (27, 0x26ed_644e_1478_525c)]);
}
