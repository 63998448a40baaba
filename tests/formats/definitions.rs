//! The test vectors of `docs/definitions.md`, which come from a separate program in Python.

use lifebench::{Area, Cell, Cells, MemoryLimit, Pattern, Soup};
use rstest::rstest;

use crate::support::{cells_of, loaded};

#[rstest]
#[case(&[], "0000000000000000")]
#[case(&[[0, 0, 0]], "0000000000000001")]
#[case(&[[1, 0, 0]], "6a09e667f3bcc90e")]
#[case(&[[-1, -1, -1]], "cf43e4cd4d2f3e92")]
#[case(&[[1, 0, 0], [2, 1, 0], [0, 2, 0], [1, 2, 0], [2, 2, 0]], "fe1c21dee4d40067")]
#[case(&[[i64::MAX, i64::MIN, 0]], "2bb4becf2c950413")]
fn digests_never_change(#[case] cells: &[[i64; 3]], #[case] digest: &str) {
    let pattern: Pattern = cells.iter().copied().collect();
    assert_eq!(pattern.summary().unwrap().digest.to_string(), digest);
}

#[rstest]
#[case("soup:64x1", 29, "61ab690d6483056c")]
#[case("soup:100x70", 3448, "ad8f1238131a5a47")]
#[case("soup:100x70,density=0.3,seed=7", 2056, "51c72d9112547ca6")]
#[case("soup:70x5x4,density=0.1,seed=18446744073709551615", 136, "a4885854013c2c43")]
fn soups_never_change(#[case] source: &str, #[case] population: u64, #[case] digest: &str) {
    let summary = loaded(source).universe.cells.summary().unwrap();
    assert_eq!((summary.population, &*summary.digest.to_string()), (population.into(), digest));
}

#[test]
fn a_soup_is_the_same_wherever_it_is_put() {
    let at = |x, y| cells_of(&Soup::new(Area::new((x, y), (x + 129, y + 69)), 0.3, 5).unwrap());
    for (x, y) in [(-65, -1), (1, 63), (64, -64), (i64::MAX - 129, i64::MIN)] {
        assert_eq!(at(x, y), at(0, 0).translated((x, y)).unwrap());
    }
}

#[test]
fn a_part_of_a_soup_is_made_without_the_rest() {
    let soup = |side| Soup::new(Area::new((0, 0), Cell::new(side, side)), 0.5, 1).unwrap();
    let window = Area::new((30, 70), (99, 99));
    let part = soup(1 << 60).snapshot(window, MemoryLimit::new(1 << 20)).unwrap();
    assert_eq!(part, cells_of(&soup(99)).iter().filter(|&cell| window.contains(cell)).collect());
}
