//! Reads six rows, and writes the next generation of the middle four over the top four.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::row::{left_of_first, right_of_last};
use crate::kernel::{Circuit, Line, Lines, Vector, each, each_part};

/// The rows that a sweep writes. With four, its state just fits 32 registers; with 16 registers
/// it goes across twice.
pub const SWEEP: usize = 4;

/// The parts of a row's vectors, in order.
pub type Row<'a, P> = &'a [Cell<P>];

/// The cells of all six rows in one vector's position.
type Column<P> = [P; SWEEP + 2];

/// Each row has room for one vector after its own `vectors`.
#[inline(always)]
pub fn sweep<V: Vector, P: Vector, C: Circuit, const ROWS: usize>(
    rows: [Row<P>; SWEEP + 2],
    vectors: usize,
    circuit: C,
    scratch: &mut [P],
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
                Walk { rows: parts, behind: [lines::<P, ROWS>(before); 2], circuit, scratch }
                    .across();
            }
        },
    );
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

#[inline(always)]
fn lines<P: Vector, const ROWS: usize>(column: Column<P>) -> [Line<P>; ROWS] {
    each(
        #[inline(always)]
        |y| Line::new(column[y], column[y + 1], column[y + 2]),
    )
}

/// A trip from left to right that reads the first `ROWS + 2` rows, and writes the first `ROWS`.
struct Walk<'a, P, C, const ROWS: usize> {
    rows: [Row<'a, P>; SWEEP + 2],
    /// The lines of the last column that was written, and of the next.
    behind: [[Line<P>; ROWS]; 2],
    circuit: C,
    scratch: &'a mut [P],
}

impl<P: Vector, C: Circuit, const ROWS: usize> Walk<'_, P, C, ROWS> {
    #[inline(always)]
    fn across(mut self) {
        let (len, step) = (self.rows[0].len(), P::IN_LANES);
        self.behind[1] = lines(self.column(0));
        let mut at = 0;
        // Taking two at a time lets the lines stay in their registers as they fall behind.
        while C::IS_SHORT && at + 2 * step < len {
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
        self.circuit.apply::<P, ROWS>(
            Lines::Columns,
            #[inline(always)]
            |y| C::window([left[y], middle[y], right[y]], position),
            #[inline(always)]
            |y, next| self.rows[y][at].set(next),
            self.scratch,
        );
        self.behind = [middle, right];
    }
}
