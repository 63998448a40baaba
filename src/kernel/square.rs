//! One generation of 64 x 64 cells, held in eight vectors.
//!
//! Row y is lane y / 8 of vector y % 8, so the rows above and below are the same lane of the
//! vectors on either side, and only the first and last vectors need their lanes moved. The top and
//! bottom rows are neighbours, and the two side columns come out wrong.

use std::cell::Cell;

use super::{Circuit, Line, Lines, Vector, each_part};

/// The working memory of [`step_square`], for each phase.
pub type SquareScratch<V> = [Vec<<V as Vector>::Part>; 2];

#[inline(always)]
pub fn square_scratch<V: Vector>(phases: [impl Circuit; 2]) -> SquareScratch<V> {
    [phases[0].scratch::<_, 8>(), phases[1].scratch::<_, 8>()]
}

#[inline(always)]
pub fn step_square<V: Vector>(
    mut rows: [V; 8],
    generations: u32,
    phases: [impl Circuit; 2],
    scratch: &mut SquareScratch<V>,
) -> [V; 8] {
    // Rows that do not fit the registers cause fewer spills if they are known to be in memory.
    if V::LANES > V::Part::LANES {
        std::hint::black_box(&mut rows);
    }
    for generation in 0..generations as usize {
        step(&mut rows, phases[generation % 2], &mut scratch[generation % 2]);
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

#[inline(always)]
fn line<V: Vector, C: Circuit>(row: V) -> Line<V> {
    let mut line = Line::new(row.shl(1), row, row.shr(1));
    if C::ONLY_COUNTS && !V::HAS_TERNARY_GATES {
        // Shifting the differences, and not the row, a second time saves a gate.
        let differs_before = line.before.xor(row);
        let differs_after = differs_before.shr(1);
        let odd = differs_after.xor(line.before);
        line.sum = [odd, odd.xor(differs_before.or(differs_after))];
    }
    line
}
