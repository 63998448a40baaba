//! One sweep, which goes across six rows and writes the next generation of four.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::row::{left_of_first, right_of_last};
use crate::kernel::life::{self, Line};
use crate::kernel::{BATCH, Circuit, Program, Vector, each, each_part};

/// The number of rows that a sweep writes. With four, its state just fits 32 registers. A processor
/// with 16 registers goes across twice, and writes two rows each time.
pub const SWEEP: usize = 4;

/// The parts of a row's vectors, in order.
pub type Row<'a, P> = &'a [Cell<P>];

/// The vectors at the same position in all six rows.
type Column<P> = [P; SWEEP + 2];

/// Reads six rows, and writes the next generation of the middle four over the top four. Each row
/// must have space for one more vector after its own `vectors`. The `circuit` is for the
/// transposed rule, because it walks along the rows. The `buffers` may start empty.
#[inline(always)]
pub fn sweep<V: Vector, P: Vector, const ROWS: usize>(
    rows: [Row<P>; SWEEP + 2],
    vectors: usize,
    circuit: &Circuit,
    buffers: &mut [Vec<P>; 3],
) {
    // With one length for all rows, the loops' conditions are the only bounds checks.
    let len = vectors * P::IN_LANES + 1;
    let mut rows = rows;
    for row in &mut rows {
        *row = &row[..len + P::IN_LANES - 1];
    }
    let before_first: Column<V> = each(
        #[inline(always)]
        |y| {
            let after_last = right_of_last(vector::<V, P>(rows[y], 0));
            each_part::<V, P>(
                #[inline(always)]
                |part| rows[y][vectors * P::IN_LANES + part].set(after_last.part(part)),
            );
            left_of_first(vector(rows[y], vectors - 1))
        },
    );
    if let Circuit::Other(programs) = circuit {
        return sweep_with_program(rows, &before_first, &programs.for_columns, buffers);
    }
    each::<(), 2>(
        #[inline(always)]
        |half| {
            let top = half * ROWS;
            if top == SWEEP {
                return;
            }
            for part in 0..P::IN_LANES {
                let (mut before, mut parts) = (Column::<P>::zeroed(), rows);
                for y in 0..ROWS + 2 {
                    before[y] = before_first[top + y].part(part);
                    parts[y] = &rows[top + y][part..][..len];
                }
                Walk { rows: parts, behind: [lines::<P, ROWS>(before); 2] }.across();
            }
        },
    );
}

/// A program reads plain arrays. So the rows are copied end to end, one part after the other and
/// each with the cells beyond its ends, and the program walks along them all.
#[inline(always)]
fn sweep_with_program<V: Vector, P: Vector>(
    rows: [Row<P>; SWEEP + 2],
    before_first: &Column<V>,
    program: &Program,
    [from, to, scratch]: &mut [Vec<P>; 3],
) {
    let vectors = rows[0].len() / P::IN_LANES - 1;
    let (length, pitch) = (vectors + 2, (vectors + 2) * P::IN_LANES);
    from.resize((SWEEP + 2) * pitch + BATCH, P::zeroed());
    to.resize((SWEEP * pitch - 2).next_multiple_of(BATCH), P::zeroed());
    for (index, copy) in from.chunks_exact_mut(length).take((SWEEP + 2) * P::IN_LANES).enumerate() {
        let (y, part) = (index / P::IN_LANES, index % P::IN_LANES);
        copy[0] = before_first[y].part(part);
        for (copy, vector) in copy[1..].iter_mut().zip(rows[y].chunks_exact(P::IN_LANES)) {
            *copy = vector[part].get();
        }
    }
    program.run([from, &from[pitch..], &from[2 * pitch..]], to, scratch);
    for (index, next) in to.chunks(length).take(SWEEP * P::IN_LANES).enumerate() {
        let (y, part) = (index / P::IN_LANES, index % P::IN_LANES);
        for (&next, vector) in next[..vectors].iter().zip(rows[y].chunks_exact(P::IN_LANES)) {
            vector[part].set(next);
        }
    }
}

#[inline(always)]
fn vector<V: Vector, P: Vector>(row: Row<P>, x: usize) -> V {
    let mut vector = V::zeroed();
    each_part::<V, P>(
        #[inline(always)]
        |part| vector.set_part(part, row[x * P::IN_LANES + part].get()),
    );
    vector
}

/// For each of `ROWS` rows, the vertical line of three cells around it.
#[inline(always)]
fn lines<P: Vector, const ROWS: usize>(column: Column<P>) -> [Line<P>; ROWS] {
    each(
        #[inline(always)]
        |y| Line::new(column[y], column[y + 1], column[y + 2]),
    )
}

/// One walk of B3/S23 from left to right, which reads the first `ROWS + 2` rows and writes the first `ROWS`.
struct Walk<'a, P, const ROWS: usize> {
    rows: [Row<'a, P>; SWEEP + 2],
    /// The lines of the last column that was written, and of the next.
    behind: [[Line<P>; ROWS]; 2],
}

impl<P: Vector, const ROWS: usize> Walk<'_, P, ROWS> {
    #[inline(always)]
    fn across(mut self) {
        let (len, step) = (self.rows[0].len(), P::IN_LANES);
        self.behind[1] = lines(self.column(0));
        let mut at = 0;
        // Two columns in each iteration let the lines stay in their registers from one column to
        // the next.
        while at + 2 * step < len {
            self.write(at, 0);
            self.write(at + step, 1);
            at += 2 * step;
        }
        while at + step < len {
            self.write(at, 0);
            at += step;
        }
    }

    #[inline(always)]
    fn column(&self, at: usize) -> Column<P> {
        each(
            #[inline(always)]
            |y| if y < ROWS + 2 { self.rows[y][at].get() } else { P::zeroed() },
        )
    }

    #[inline(always)]
    fn write(&mut self, at: usize, position: usize) {
        let ([left, middle], right) = (self.behind, lines(self.column(at + P::IN_LANES)));
        each::<(), ROWS>(
            #[inline(always)]
            |y| self.rows[y][at].set(life::next([left[y], middle[y], right[y]], position)),
        );
        self.behind = [middle, right];
    }
}
