//! The rules of the game in their plainest form, on one thread.
//!
//! This is the reference that verification and the tests compare with. Its search and its moves
//! share only the random numbers with the fast implementation.

use std::collections::{HashSet, VecDeque};

use super::Kind;
use super::state::State;
use crate::graph::{Arcs, Grid, Vertex};

/// Staying is one of the choices. Ties are counted in reading order.
const FOUR_MOVES: &[(isize, isize)] = &[(0, -1), (-1, 0), (0, 0), (1, 0), (0, 1)];
const EIGHT_MOVES: &[(isize, isize)] =
    &[(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// Moves both kinds, and returns the bites.
pub fn turn(state: &mut State) -> u64 {
    step(state, Kind::Human);
    step(state, Kind::Zombie);
    let zombies = HashSet::<&Vertex>::from_iter(state.cells(Kind::Zombie));
    state.cells(Kind::Human).iter().filter(|cell| zombies.contains(cell)).count() as u64
}

fn step(state: &mut State, kind: Kind) {
    let field = field(&state.grid, state.cells(kind.other()));
    let random = state.move_stream(kind);
    let mut cells = state.agents[kind as usize].in_order_of_adding();
    for (index, cell) in (0..).zip(&mut cells) {
        let moves = if kind == Kind::Human { EIGHT_MOVES } else { FOUR_MOVES };
        let mut choices = Vec::from_iter(free_cells(&state.grid, *cell, moves));
        let distances = choices.iter().map(|&choice| field[choice as usize]);
        let best = if kind == Kind::Human { distances.max() } else { distances.min() };
        choices.retain(|&choice| Some(field[choice as usize]) == best);
        *cell = choices[random.index(index, choices.len())];
    }
    state.agents[kind as usize].move_to(cells);
}

fn field(grid: &Grid, sources: &[Vertex]) -> Vec<u32> {
    let far = grid.vertex_count() as u32;
    let mut field = vec![far; grid.vertex_count()];
    sources.iter().for_each(|&source| field[source as usize] = 0);
    let mut queue = VecDeque::from_iter(sources.iter().copied());
    while let Some(cell) = queue.pop_front() {
        for next in free_cells(grid, cell, FOUR_MOVES) {
            if field[next as usize] == far {
                field[next as usize] = field[cell as usize] + 1;
                queue.push_back(next);
            }
        }
    }
    field
}

fn free_cells(grid: &Grid, from: Vertex, moves: &[(isize, isize)]) -> impl Iterator<Item = Vertex> {
    let (x, y) = grid.cell(from);
    let cells = moves.iter().filter_map(move |&(right, down)| {
        grid.vertex(x.checked_add_signed(right)?, y.checked_add_signed(down)?)
    });
    cells.filter(|&cell| grid.is_free(cell))
}
