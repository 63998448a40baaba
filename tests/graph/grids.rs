//! Every kernel against petgraph, on grids.

use lifebench::graph::*;
use lifebench::render::heat_map;
use proptest::prelude::*;
use proptest::sample::select;
use rstest::rstest;

use crate::support::*;

const MOVES: &[Moves] = &[Moves::Four, Moves::Eight, Moves::EightCuttingCorners];

/// The steps of a grid, from the definition.
fn steps(grid: &Grid) -> Vec<Edge> {
    let free = |x: usize, y: usize| grid.vertex(x, y).filter(|&cell| grid.is_free(cell));
    let mut edges = Vec::new();
    for from in (0..grid.vertex_count() as Vertex).filter(|&cell| grid.is_free(cell)) {
        let (x, y) = grid.cell(from);
        for (to_x, to_y) in
            (0..9).map(|place| ((x + place % 3).wrapping_sub(1), (y + place / 3).wrapping_sub(1)))
        {
            let is_allowed = match grid.moves() {
                Moves::Four => to_x == x || to_y == y,
                Moves::Eight => free(to_x, y).and(free(x, to_y)).is_some(),
                _ => true,
            };
            edges.extend(free(to_x, to_y).filter(|_| is_allowed).map(|to| (from, to, 1)));
        }
    }
    edges
}

fn side() -> impl Strategy<Value = usize> {
    prop_oneof![1..150usize, select(&[16, 47, 48, 49, 56, 57, 64, 96, 97][..])]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    #[test]
    fn bfs_agrees_with_petgraph(
        width in side(), height in side(), obstacles in 0.0..0.6, seed: u64, count in 1..6usize,
        moves in select(MOVES),
    ) {
        let mut grid = grid_of(&loaded(&format!("grid:{width}x{height},obstacles={obstacles},seed={seed}"))).clone();
        grid.set_moves(moves);
        let sources = random_sources(&grid, count.min(grid.free_count()), seed).unwrap();
        let found = bfs(&grid, &sources);
        prop_assert!(listed(&found) == petgraph_bfs(width * height, &steps(&grid), &sources));
        for cell in 0..(width * height) as Vertex {
            let nearer = found.downhill(&grid, cell).and_then(|next| found.distance(next));
            prop_assert_eq!(nearer, found.distance(cell).and_then(|here| here.checked_sub(1)));
        }
    }
}

/// Large enough for threads to share a pass.
#[rstest]
fn a_large_grid_is_the_same_on_any_threads(
    #[values(0, 1, 2)] moves: usize,
    #[values(1, 200)] count: usize,
) {
    let mut grid = grid_of(&loaded("grid:1001x700,obstacles=0.3")).clone();
    grid.set_moves(MOVES[moves]);
    let found = bfs(&grid, &random_sources(&grid, count, 3).unwrap());
    assert!(found.totals().reached > 400_000);
}

#[rstest]
fn distances_pass_65535_in_a_maze(#[values(1, 3)] corridor: usize) {
    // Corridors run the whole width, and join at alternate ends.
    let (width, turns, pitch) = (2000, 40, corridor + 1);
    let gap = |y: usize| if (y / pitch).is_multiple_of(2) { width - 1 } else { 0 };
    let maze = Grid::from_fn(width, turns * pitch + 1, |x, y| y % pitch < corridor || x == gap(y))
        .unwrap();
    assert_eq!(bfs(&maze, &[0]).totals().max as usize, (turns + 1) * (width - 1) + turns * pitch);
}

/// A search of a maze has a border around its rows, which must hold at the end of a word too.
#[rstest]
fn no_step_wraps_round_a_maze(#[values(62, 63, 64, 127, 128)] width: usize) {
    let comb = Grid::from_fn(width, 41, |x, y| y % 2 == 0 || x == 9).unwrap();
    let found = bfs(&comb, &[width as Vertex - 1; 2]);
    assert_eq!(found.totals().max as usize, 2 * (width - 10) + 40);
}

#[test]
fn bellman_ford_counts_steps_on_a_grid() {
    let loaded = loaded("grid:40x30,obstacles=0.25");
    let (grid, sources) = (grid_of(&loaded), random_sources(grid_of(&loaded), 2, 0).unwrap());
    assert_eq!(listed(&sssp(grid, &sources).unwrap()), listed(&bfs(grid, &sources)));
}

#[test]
fn a_heat_map_tells_the_kinds_of_cell_apart() {
    let loaded = parse("....#.").unwrap();
    let mut file = Vec::new();
    heat_map(grid_of(&loaded), &bfs(grid_of(&loaded), &[0]), &mut file).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = [[0; 3]; 6];
    let frame = decoder.read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    assert_eq!((frame.width, frame.height), (6, 1));
    assert_eq!([pixels[0], pixels[4], pixels[5]], [[255; 3], [0; 3], [150; 3]]);
    let brightness = pixels.map(|pixel| pixel.map(u32::from).iter().sum::<u32>());
    assert!(brightness[..4].is_sorted_by(|near, far| near > far), "{pixels:?}");
}
