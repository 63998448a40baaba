//! The netlist for a 2D rule. Its inputs are the nine cells of a window, in reading order.
//!
//! A netlist's length grows with the number of cases that it must tell apart, and a window has 512.
//! So the first gates reduce the window to *features*, which hide what the rule ignores:
//!
//! - A totalistic rule needs only the cell and the sum of the window, which leaves 32 cases or fewer.
//! - An isotropic rule gives the same for a window and its mirror images. So the window is mirrored
//!   into a standard position, which leaves 192 cases.
//! - A rule that is nearly totalistic does best with the sum first, and then single cells.

use super::{Builder, Literal, Netlist, TruthTable, synthesise};
use crate::kernel::Vector;
use crate::life::{Area, Cell, Neighbourhood, Transition};

/// Whether the cell `at` an offset from the middle is alive in `case`. The bits of a case are the
/// cells in reading order.
fn is_alive(case: usize, at: Cell) -> bool {
    case >> (3 * at.y + at.x + 4) & 1 == 1
}

/// The truth tables of the nine cells.
fn window_cells() -> Vec<TruthTable> {
    let table = |at| TruthTable::from_fn(|case| is_alive(case, at));
    Area::new((-1, -1), (1, 1)).cells().map(table).collect()
}

/// The truth table of the middle cell's next state.
fn next_states(transition: &Transition) -> TruthTable {
    let weights = Vec::from_iter(transition.weights());
    TruthTable::from_fn(|case| {
        let live = weights.iter().filter(|&&(at, _)| is_alive(case, at));
        transition.next(is_alive(case, Cell::default()), live.map(|(_, weight)| weight).sum())
    })
}

pub fn for_window(transition: &Transition) -> Netlist {
    let (mut builder, cells) = Builder::new(&window_cells());
    let (target, all) = (next_states(transition), TruthTable::splat(u64::MAX));
    let mut features = sum(&mut builder, &cells, transition.neighbourhood());
    features.insert(0, cells[4]);
    if transition.is_totalistic() {
        return synthesise(&builder, &features, target, all);
    }
    features.extend([0, 1, 2, 5, 8, 7, 6, 3].map(|index| cells[index]));
    let by_sum = synthesise(&builder, &features, target, all);
    if !transition.is_isotropic() {
        return by_sum;
    }
    let features = standard_position(&mut builder, &cells);
    let by_position = synthesise(&builder, &features, target, all);
    if by_position.gates.len() < by_sum.gates.len() { by_position } else { by_sum }
}

/// Whether the sum of three bits is odd, and whether the bits are not all the same. Together those
/// determine the sum, and take one gate less than its two digits.
fn odd_and_mixed(builder: &mut Builder, [a, b, c]: [Literal; 3]) -> [Literal; 2] {
    let (first, second) = (builder.xor(a, b), builder.xor(b, c));
    [builder.xor(second, a), builder.or(first, second)]
}

/// Four signals that determine the sum of the middle cell and its neighbours.
///
/// Each row is added up on its own, because the windows above and below have the same rows.
fn sum(builder: &mut Builder, cells: &[Literal], neighbourhood: Neighbourhood) -> Vec<Literal> {
    let counted = Vec::from_iter(neighbourhood.offsets().chain([Cell::default()]));
    let rows = [-1, 0, 1].map(|y| {
        let xs = (-1..=1).filter(|&x| counted.contains(&Cell::new(x, y)));
        match Vec::from_iter(xs.map(|x| cells[(3 * y + x + 4) as usize]))[..] {
            [a, b, c] => {
                let [odd, mixed] = odd_and_mixed(builder, [a, b, c]);
                [odd, builder.xor(odd, mixed)]
            }
            [a, b] => [builder.xor(a, b), builder.and(a, b)],
            ref one => [one[0], Literal::ZERO],
        }
    });
    [1, 0]
        .into_iter()
        .flat_map(|digit| odd_and_mixed(builder, rows.map(|row| row[digit])))
        .collect()
}

/// Makes `a` into `b` where `condition` is 1. Returns that, and whether the two differ, which is
/// the same after they have changed places.
fn swap_if(builder: &mut Builder, condition: Literal, [a, b]: [Literal; 2]) -> [Literal; 2] {
    let differ = builder.xor(a, b);
    let change = builder.and(differ, condition);
    [builder.xor(a, change), differ]
}

/// The features of a window that has been mirrored until north ≥ south, west ≥ east, and north and
/// south together ≥ west and east. Its four sides then have one of six shapes, and its corners are
/// anything. They are given as one corner and three differences, which takes fewer gates.
fn standard_position(builder: &mut Builder, cells: &[Literal]) -> Vec<Literal> {
    let &[nw, north, ne, west, middle, east, sw, south, se] = cells else { unreachable!() };
    let upside_down = builder.and(south, !north);
    let [nw, down_the_west] = swap_if(builder, upside_down, [nw, sw]);
    let [ne, down_the_east] = swap_if(builder, upside_down, [ne, se]);
    let backwards = builder.and(east, !west);
    let [nw, along_the_north] = swap_if(builder, backwards, [nw, ne]);
    let [down_the_west, parity] = swap_if(builder, backwards, [down_the_west, down_the_east]);

    let (any_down, both_down) = (builder.or(north, south), builder.and(north, south));
    let (any_across, both_across) = (builder.or(west, east), builder.and(west, east));
    let more = [builder.and(any_across, !any_down), builder.and(both_across, !both_down)];
    let is_transposed = builder.or(more[0], more[1]);
    let [along_the_north, diagonal] =
        swap_if(builder, is_transposed, [along_the_north, down_the_west]);

    let sides = [
        builder.and(any_down, any_across),
        builder.or(both_down, both_across),
        builder.or(any_down, any_across),
        builder.and(both_down, both_across),
    ];
    [&sides[..], &[middle, parity, diagonal, along_the_north, nw]].concat()
}
