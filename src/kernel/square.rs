//! Steps 64 x 64 cells that are held in eight vectors. Tiles of the plane and leaves of HashLife
//! both use this.
//!
//! Row y is lane y / 8 of vector y % 8, and bit x of that lane is column x:
//!
//! ```text
//!             lane 0   lane 1  ...  lane 7
//! vector 0    row 0    row 8        row 56
//! vector 1    row 1    row 9        row 57
//!   ...
//! vector 7    row 7    row 15       row 63
//! ```
//!
//! So the rows above and below a vector's are simply the vectors before and after it. Only vectors
//! 0 and 7 need their lanes moved. The top and bottom rows count as neighbours, and nothing is
//! known beyond the sides, so each generation makes one more cell wrong along every edge.

use std::cell::Cell;

use super::{Circuit, Line, Lines, Vector, each_part};

/// The working memory of [`step_square`], for each phase.
pub type SquareScratch<V> = [Vec<<V as Vector>::Part>; 2];

#[inline(always)]
pub fn square_scratch<V: Vector>(phases: [impl Circuit; 2]) -> SquareScratch<V> {
    [phases[0].scratch::<_, 8>(), phases[1].scratch::<_, 8>()]
}

/// Steps `rows` by `generations`. Generation g uses the circuit `phases[g % 2]`, and is followed by
/// a call of `after` with g and the new rows.
#[inline(always)]
pub fn step_square<V: Vector>(
    mut rows: [V; 8],
    generations: u32,
    phases: [impl Circuit; 2],
    scratch: &mut SquareScratch<V>,
    mut after: impl FnMut(usize, &mut [V; 8]),
) -> [V; 8] {
    // Rows that do not fit the registers cause fewer spills if they are known to be in memory.
    if V::LANES > V::Part::LANES {
        std::hint::black_box(&mut rows);
    }
    for generation in 0..generations as usize {
        step(&mut rows, phases[generation % 2], &mut scratch[generation % 2]);
        after(generation, &mut rows);
    }
    rows
}

#[inline(always)]
fn step<V: Vector, C: Circuit>(rows: &mut [V; 8], circuit: C, scratch: &mut [V::Part]) {
    let (first, last) = (line::<V, C>(rows[0]), line::<V, C>(rows[7]));
    let above = last.map(
        #[inline(always)]
        |vector| vector.previous_lanes(vector),
    );
    let below = first.map(
        #[inline(always)]
        |vector| vector.next_lanes(vector),
    );
    let parts = Cell::from_mut(bytemuck::cast_slice_mut(rows)).as_slice_of_cells();
    each_part::<V, V::Part>(
        #[inline(always)]
        |part| {
            let row = |j: usize| &parts[j * (V::LANES / V::Part::LANES) + part];
            let mut behind = [above.part(part), first.part(part)];
            circuit.apply::<_, 8>(
                Lines::Rows,
                #[inline(always)]
                |j| {
                    let ahead = match j {
                        6 => last.part(part),
                        7 => below.part(part),
                        _ => line::<_, C>(row(j + 1).get()),
                    };
                    let [first, middle] = behind;
                    behind = [middle, ahead];
                    C::window([first, middle, ahead], j)
                },
                #[inline(always)]
                |j, next| row(j).set(next),
                scratch,
            );
        },
    );
}

/// Each cell of `row` with its left and right neighbours.
#[inline(always)]
fn line<V: Vector, C: Circuit>(row: V) -> Line<V> {
    let mut line = Line::new(row.shl(1), row, row.shr(1));
    if C::ONLY_COUNTS && !V::HAS_TERNARY_GATES {
        // The differences to the right are those to the left, shifted by one. That saves a gate.
        let differs_before = line.before.xor(row);
        let differs_after = differs_before.shr(1);
        let odd = differs_after.xor(line.before);
        line.sum = [odd, odd.xor(differs_before.or(differs_after))];
    }
    line
}
