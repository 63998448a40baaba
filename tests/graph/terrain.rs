//! Octile moves, water, the costs of cells, and scenario files.

use std::f64::consts::SQRT_2;

use lifebench::graph::*;
use lifebench::{Control, MemoryLimit, Result};
use petgraph::graphmap::DiGraphMap;
use proptest::prelude::*;
use proptest::sample::select;
use rstest::rstest;

use crate::support::*;

const SIDE: usize = 13;

/// The lengths from `start` by the definition, in floating point. `cells` has a letter and a cost for each.
fn reference(cells: &[(char, f64)], start: usize) -> Vec<Option<f64>> {
    let mut graph = DiGraphMap::<usize, f64>::new();
    for (from, to) in (0..SIDE.pow(4)).map(|pair| (pair / cells.len(), pair % cells.len())) {
        let ([x, y], [to_x, to_y]) = ([from % SIDE, from / SIDE], [to % SIDE, to / SIDE]);
        let touched = [to, y * SIDE + to_x, to_y * SIDE + x];
        let is_open = touched.iter().all(|&it| cells[it].0 == cells[from].0 && cells[it].0 != '@');
        if x.abs_diff(to_x).max(y.abs_diff(to_y)) == 1 && is_open {
            graph.add_edge(
                from,
                to,
                cells[to].1 * if x == to_x || y == to_y { 1.0 } else { SQRT_2 },
            );
        }
    }
    let found = petgraph::algo::dijkstra(&graph, start, None, |arc| *arc.2);
    (0..cells.len()).map(|cell| found.get(&cell).copied()).collect()
}

fn octile(map: &str) -> Loaded {
    let mut loaded = parse(map).unwrap();
    loaded.set_moves(Moves::Octile).unwrap();
    loaded
}

fn is_close(found: Option<i64>, expected: Option<f64>) -> bool {
    (found.map_or(-1.0, |it| it as f64 / 1e9) - expected.unwrap_or(-1.0)).abs() < 1e-6
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    #[test]
    fn lengths_are_those_of_the_definition(
        mut cells in prop::collection::vec((select(&['.', '.', '.', '.', 'W', 'W', '@'][..]), 0.5..9.0), SIDE * SIDE),
        start in 0..SIDE * SIDE, first in select(&['.', 'W'][..]),
    ) {
        cells[start].0 = first;
        let rows = cells.chunks(SIDE).map(|row| row.iter().map(|cell| cell.0).chain(['\n']));
        let loaded = octile(&format!("height {SIDE}\nwidth {SIDE}\nmap\n{}", String::from_iter(rows.flatten())));
        let (mut grid, sources) = (grid_of(&loaded).clone(), [start as Vertex]);
        let expected = reference(&Vec::from_iter(cells.iter().map(|cell| (cell.0, 1.0))), start);
        let found = listed(&sssp(&grid, &sources).unwrap());
        prop_assert!(found.iter().zip(&expected).all(|(&a, &b)| is_close(a, b)));
        prop_assert_eq!(bfs(&grid, &sources).totals().reached as usize, expected.iter().flatten().count());

        let goals = Vec::from_iter((0..cells.len()).filter(|&goal| cells[goal].0 != '@'));
        let line = |&goal: &usize| {
            let [from, to] = [start, goal].map(|cell| format!("{} {}", cell % SIDE, cell / SIDE));
            format!("0 m.map {SIDE} {SIDE} {from} {to} {:.8}\n", expected[goal].unwrap_or(0.0))
        };
        let scenarios = scenarios(&String::from_iter(goals.iter().map(line)), &grid).unwrap();
        let lengths = scenarios.lengths(&grid, MemoryLimit::default(), &Control::new()).unwrap();
        for ((scenario, length), goal) in scenarios.list.iter().zip(lengths).zip(goals) {
            prop_assert_eq!((length, scenario.matches(length)), (found[goal], expected[goal].is_some()));
        }

        grid.set_costs(&Vec::from_iter(cells.iter().map(|cell| cell.1))).unwrap();
        let found = sssp(&grid, &sources).unwrap();
        prop_assert!(listed(&found).into_iter().zip(reference(&cells, start)).all(|(a, b)| is_close(a, b)));
    }
}

#[test]
fn downhill_follows_the_cheapest_path() {
    let mut grid = Grid::from_fn(2, 2, |_, _| true).unwrap();
    grid.set_costs(&[1.0, 3.0, 2.0, 5.0]).unwrap();
    assert_eq!(sssp(&grid, &[0]).unwrap().downhill(&grid, 3), Some(2));
}

#[test]
fn water_is_an_obstacle_to_other_moves_and_is_written_back() {
    let (text, mut written) = ("type octile\nheight 1\nwidth 4\nmap\n.WW@\n", Vec::new());
    let mut loaded = octile(text);
    assert_eq!(grid_of(&loaded).free_count(), 3);
    loaded.set_moves(Moves::Eight).unwrap();
    assert_eq!((grid_of(&loaded).free_count(), loaded.scale.decimals()), (1, 0));
    write(&loaded, Format::Map, &mut written).unwrap();
    assert_eq!(written, text.as_bytes());
}

fn distances_with_costs(costs: &[u8]) -> Result<String> {
    let mut loaded = parse("...\n...\n").unwrap();
    loaded.read_costs(costs, MemoryLimit::default())?;
    let found = listed(&sssp(grid_of(&loaded), &[0]).unwrap());
    Ok(Vec::from_iter(found.iter().map(|it| it.map_or("-".into(), |it| loaded.scale.format(it))))
        .join(" "))
}

#[rstest]
#[case::csv(b"1,10,2\n3,4,5\n", "0 10 12 3 7 12")]
#[case::excel(b"\xef\xbb\xbf1;10,5;2\r\n3;4;5\r\n;;\r\n", "0 10.5 12.5 3 7 12")]
#[case::numpy(b"# costs\n1.0e+00 inf 2.0e-01\n3.0e+00 4.0e+00 5.0e+00\n", "0 - 12.2 3 7 12")]
#[case::pandas(b",0,1,2\n0,1,10,2\n1,3,4,5\n", "0 10 12 3 7 12")]
#[case::pandas_without_index(b"0,1,2\n1,10,2\n3,4,5\n", "0 10 12 3 7 12")]
#[case::costs_that_count(b"0,1,2\n3,4,5\n", "0 1 3 3 5 8")]
#[case::r(b"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,Inf,2\n\"2\",3,4,5\n", "0 - 14 3 7 12")]
#[case::pandas_with_tabs(b"\t0\t1\t2\n0\t1\t10\t2\n1\t3\t4\t5\n", "0 10 12 3 7 12")]
#[case::r_table(b"\"V1\" \"V2\" \"V3\"\n\"1\" 1 10 2\n\"2\" 3 4 5\n", "0 10 12 3 7 12")]
#[case::tiny(b"1,1e-12,1\n0,0,0\n", "0 0.000000000001 1 0 0 0")]
#[case::plain_image(b"P2\n# GIMP\n3 2\n255\n1 10\n2 3 4 5\n", "0 10 12 3 7 12")]
#[case::binary_image(b"P5 3 2 255\n\x0a\x0a\x02\x03\x04\x05", "0 10 12 3 7 12")]
#[case::deep_image(b"P5 3 2 999\n\0\0\x01\0\0\x02\0\x03\0\x04\0\x05", "0 256 14 3 7 12")]
#[case::huge(b"1,1e15,2\n3,4,5\n", "0 1000000000000000 14 3 7 12")]
fn costs_are_read_as_programs_save_them(#[case] file: &[u8], #[case] expected: &str) {
    assert_eq!(distances_with_costs(file).unwrap(), expected);
}

#[rstest]
#[case(b"1,1,1\n1,-2,1\n", Some(2), "`-2` in column 2 is negative")]
#[case(b"P2 3 2 9\n1 1 1\n1 1 -1\n", Some(3), "is negative")]
#[case(b"1,2,3\n4,5,6\n7,8,9\n", Some(3), "more than 2 rows")]
#[case(b"1,1,1\n#N/A,1,1\n", Some(2), "is not a number")]
#[case(b"1,1e15,1\n0.0004,1,1\n", None, "too far apart")]
#[case(b"1,,1\n1,1,1\n", Some(1), "is not a number")]
#[case(b"1,nan,1\n1,1,1\n", Some(1), "is not a number")]
#[case(b"1\t1,000\t1\n1\t1\t1\n", Some(1), "thousands")]
#[case(b"1,1,1\n1,1\n", Some(2), "the row has 2 costs, and the grid is 3 x 2")]
#[case(b"1,1,1\n1,1,1\n1,1,1\n", Some(3), "more than 2 rows")]
#[case(b"1,1,1\n", Some(1), "end after row 1")]
#[case(b"P5 2 3 255\n123456", None, "the image is 2 x 3")]
#[case(b"P5 3 2 255\n12345", None, "5 bytes of pixels, not 6")]
#[case(b"1,1e300,1\n1,1,1\n", None, "too large")]
fn bad_costs_are_refused(#[case] file: &[u8], #[case] line: Option<u64>, #[case] cause: &str) {
    let error = distances_with_costs(file).unwrap_err();
    assert!(error.to_string().contains(cause) && error.line() == line, "{error}");
}

fn scenarios(text: &str, grid: &Grid) -> Result<Scenarios> {
    Scenarios::read(text.as_bytes(), grid, MemoryLimit::default())
}

#[rstest]
#[case("2.41", true)]
#[case("2.41421", true)]
#[case("2.41421356", true)]
#[case("2.42", false)]
#[case("2.41431", false)]
#[case("2.4", false)]
#[case("2", false)]
fn a_length_is_compared_as_far_as_it_is_given(#[case] published: &str, #[case] matches: bool) {
    let loaded = octile("...\n...\n");
    let read = scenarios(
        &format!("version 1\n0\tmy map.map\t3\t2\t0\t0\t2\t1\t{published}\n"),
        grid_of(&loaded),
    );
    assert_eq!(read.unwrap().list[0].matches(Some(2_414_213_562)), matches);
}

#[rstest]
#[case("0 a.map 2 3 0 0 1 1 1", "another map: `a.map` is 2 x 3, and this one is 3 x 2")]
#[case("0 b.map 3 2 0 0 1 1 1", "another map: it names `b.map`")]
#[case("0 a.map 3 2 0 0 2 1 1", "2,1 is an obstacle")]
#[case("0 a.map 3 2 0 0 3 1 1", "outside the map")]
#[case("0 a.map 3 2 0 0 1 1 -1", "not a length")]
#[case("0 a.map 3 2 0 0 1 1", "expected `bucket map")]
fn a_bad_scenario_is_refused(#[case] line: &str, #[case] cause: &str) {
    let text = format!("version 1\n0 a.map 3 2 0 0 1 0 1\n{line}\n");
    let error = scenarios(&text, grid_of(&octile("...\n..@\n"))).unwrap_err();
    assert!(error.to_string().contains(cause) && error.line() == Some(3), "{error}");
}
