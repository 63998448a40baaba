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

use bytemuck::Zeroable;

use super::life::{self, Line};
use super::{Circuit, CompiledRule, Program, Vector, each, each_part};

/// Steps `rows` by `generations`. Generation g is followed by a call of `after` with g and the new
/// rows. `scratch` is working memory, and may start empty.
#[inline(always)]
pub fn step_square<V: Vector>(
    mut rows: [V; 8],
    generations: u32,
    rule: &CompiledRule,
    scratch: &mut Vec<V::Part>,
    mut after: impl FnMut(usize, &mut [V; 8]),
) -> [V; 8] {
    // Rows that do not fit the registers cause fewer spills if they are known to be in memory.
    if V::LANES > V::Part::LANES {
        std::hint::black_box(&mut rows);
    }
    for generation in 0..generations as usize {
        match rule.circuit(generation) {
            Circuit::Life => step_life(
                &mut rows,
                #[inline(always)]
                |last| last.previous_lanes(last),
                #[inline(always)]
                |first| first.next_lanes(first),
            ),
            Circuit::Other(program) => step_other(&mut rows, program, scratch),
        }
        after(generation, &mut rows);
    }
    rows
}

/// Steps 32 x 32 cells by `generations` under B3/S23. They are laid out like the 64 x 64 above,
/// in the eight 32-bit halves of four lanes: row y is half y / 4 of vector y % 4.
#[inline(always)]
pub fn step_small_square<H: Vector>(mut rows: [H; 4], generations: u32) -> [H; 4] {
    for _ in 0..generations {
        step_life(
            &mut rows,
            #[inline(always)]
            |last| last.shl(32).or(last.previous_lanes(last).shr(32)),
            #[inline(always)]
            |first| first.shr(32).or(first.next_lanes(first).shl(32)),
        );
    }
    rows
}

/// `up` gives the rows above the first vector from the last, and `down` does the opposite.
#[inline(always)]
fn step_life<V: Vector, const N: usize>(
    rows: &mut [V; N],
    up: impl Fn(V) -> V,
    down: impl Fn(V) -> V,
) {
    let (first, last) = (line(rows[0]), line(rows[N - 1]));
    let (above, below) = (last.map(up), first.map(down));
    each_part::<V, V::Part>(
        #[inline(always)]
        |part| {
            let mut behind = [above.part(part), first.part(part)];
            each::<(), N>(
                #[inline(always)]
                |j| {
                    let ahead = match N - j {
                        2 => last.part(part),
                        1 => below.part(part),
                        _ => line(rows[j + 1].part(part)),
                    };
                    let [first, middle] = behind;
                    behind = [middle, ahead];
                    rows[j].set_part(part, life::next([first, middle, ahead], j));
                },
            );
        },
    );
}

/// Each cell of `row` with its left and right neighbours.
#[inline(always)]
fn line<V: Vector>(row: V) -> Line<V> {
    let mut line = Line::new(row.shl(1), row, row.shr(1));
    if !V::HAS_TERNARY_GATES {
        // The differences to the right are those to the left, shifted by one. That saves a gate.
        let differs_before = line.before.xor(row);
        let differs_after = differs_before.shr(1);
        let odd = differs_after.xor(line.before);
        line.sum = [odd, odd.xor(differs_before.or(differs_after))];
    }
    line
}

/// Lays each part out as three columns, which the program walks down.
#[inline(always)]
fn step_other<V: Vector>(rows: &mut [V; 8], program: &Program, scratch: &mut Vec<V::Part>) {
    let (above, below) = (rows[7].previous_lanes(rows[7]), rows[0].next_lanes(rows[0]));
    each_part::<V, V::Part>(
        #[inline(always)]
        |part| {
            let mut columns = <[[V::Part; 10]; 3]>::zeroed();
            put_row(&mut columns, 0, above.part(part));
            each::<(), 8>(
                #[inline(always)]
                |j| put_row(&mut columns, j + 1, rows[j].part(part)),
            );
            put_row(&mut columns, 9, below.part(part));
            let mut next = <[V::Part; 8]>::zeroed();
            program.run([&columns[0], &columns[1], &columns[2]], &mut next, scratch);
            each::<(), 8>(
                #[inline(always)]
                |j| rows[j].set_part(part, next[j]),
            );
        },
    );
}

#[inline(always)]
fn put_row<P: Vector>([left, middle, right]: &mut [[P; 10]; 3], index: usize, row: P) {
    (left[index], middle[index], right[index]) = (row.shl(1), row, row.shr(1));
}
