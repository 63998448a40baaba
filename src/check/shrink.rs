//! Making a counterexample small. Every change is kept only if the engines still differ on it.

use num_bigint::BigUint;

use super::Case;
use super::locate::{Dispute, Witness};
use crate::{Area, Block, Cell, Control, Count, Pattern};

/// A counterexample of more cells gets the slower attempts too.
const HANDFUL: u64 = 8;

struct Shrinker<'a> {
    dispute: &'a Dispute<'a>,
    patience: Control,
    best: Witness,
    /// The cells that `best` starts from.
    cells: Pattern,
}

/// Takes up to three times the check's time limit, and returns the best that it has by then.
pub(super) fn shrink(dispute: &Dispute<'_>, witness: Witness) -> Witness {
    let check = dispute.check;
    // Lists of coordinates take far more room than bits.
    let has_room = |cells: &Pattern| {
        let lists = u128::from(cells.len()) * 4 * size_of::<Cell>() as u128;
        check.options.memory.check(lists, "shrinking").is_ok()
    };
    let listed = witness.case.start.cells.snapshot(Area::EVERYWHERE, check.options.memory);
    let Some(cells) = listed.ok().filter(has_room) else { return witness };
    let patience = dispute.control.with_time_limit(check.time_limit.saturating_mul(3));
    let mut shrinker = Shrinker { dispute, patience, best: witness, cells };
    loop {
        let before = shrinker.size();
        shrinker.start_later();
        shrinker.crop_to_light_cone();
        shrinker.drop_cells(|cell| (cell.z, cell.y, cell.x));
        shrinker.drop_cells(|cell| (cell.x, cell.y, cell.z));
        shrinker.join_calls();
        if !shrinker.patience.should_stop() {
            shrinker.best = dispute.locate(shrinker.best);
        }
        if shrinker.size() >= before && !shrinker.try_parts_of_its_future() {
            break;
        }
    }
    shrinker.move_towards_origin();
    shrinker.best
}

impl Shrinker<'_> {
    fn size(&self) -> (Count, usize, u64) {
        (self.best.case.generations(), self.best.case.calls.len(), self.cells.len())
    }

    fn attempt(&mut self, frame: &Case, cells: Pattern) -> bool {
        let case = (!self.patience.should_stop()).then(|| frame.with_cells(cells.clone()));
        let Some(witness) = case.and_then(|case| self.dispute.reproduce(case)) else {
            return false;
        };
        (self.best, self.cells) = (witness, cells);
        true
    }

    fn attempt_cells(&mut self, cells: Pattern) -> bool {
        self.attempt(&self.best.case.clone(), cells)
    }

    /// The cells after so many generations, by the engine with the commonest answer.
    fn future(&self, generations: &Count) -> Option<Pattern> {
        let Dispute { check, engines, .. } = self.dispute;
        let case = self.best.case.in_calls([generations.clone()]);
        let state = check.finish(engines[0], &case, 0, &self.patience).ok()?;
        state.is_placed.then_some(state.cells)
    }

    /// Most faults show in one step from the last good generation. Others need a run-up.
    fn start_later(&mut self) {
        let (case, mut kept) = (self.best.case.clone(), BigUint::from(self.dispute.stride()));
        while kept < case.generations().0 {
            let skipped = Count(case.generations().0 - &kept);
            let Some(cells) = self.future(&skipped) else { return };
            let later = case.in_calls([Count(kept.clone())]);
            if self.attempt(&later.starting_at(&case.start.generation + &skipped), cells) {
                return;
            }
            kept *= 2u8;
        }
    }

    /// Only cells within a generation's reach of the wrong one ought to matter.
    fn crop_to_light_cone(&mut self) {
        let reach = self.best.case.generations().to_u64().and_then(|reach| reach.try_into().ok());
        let Some((wrong, reach)) = self.best.first_difference().zip(reach) else { return };
        let cone = Area::from(wrong).padded(Cell::new_3d(reach, reach, reach));
        let kept = Pattern::from_iter(self.cells.iter().filter(|&cell| cone.contains(cell)));
        if kept != self.cells {
            self.attempt_cells(kept);
        }
    }

    /// Delta debugging: drops runs of cells in the order of `key`, halving their length down to one.
    fn drop_cells(&mut self, key: fn(&Cell) -> (i64, i64, i64)) {
        let mut cells = Vec::from_iter(self.cells.iter());
        cells.sort_by_key(key);
        let mut length = cells.len();
        while length > 0 {
            let mut at = 0;
            while at < cells.len() && !self.patience.should_stop() {
                let end = cells.len().min(at + length);
                if self.attempt_cells(cells[..at].iter().chain(&cells[end..]).copied().collect()) {
                    cells.drain(at..end);
                } else {
                    at = end;
                }
            }
            length = if length == 1 { 0 } else { length.min(cells.len()).div_ceil(2) };
        }
    }

    fn join_calls(&mut self) {
        let patience = self.patience.clone();
        for at in (1..self.best.case.calls.len()).rev().take_while(|_| !patience.should_stop()) {
            let mut joined = self.best.case.clone();
            let call = joined.calls.remove(at);
            joined.calls[at - 1] += &call;
            self.attempt(&joined, self.cells.clone());
        }
    }

    /// In a long run every cell of a chaotic start can matter. What it turns into later falls
    /// apart more easily.
    fn try_parts_of_its_future(&mut self) -> bool {
        let most = self.cells.len();
        if most <= HANDFUL {
            return false;
        }
        for strides in (0..10).map(|power| 1u64 << power) {
            let later = Count(BigUint::from(self.dispute.stride()) * strides);
            let Some(cells) = self.future(&later) else { return false };
            let case = self.best.case.with_cells(cells.clone());
            let Some(best) = self.dispute.reproduce(case) else { continue };
            let mut other = Self { best, cells, patience: self.patience.clone(), ..*self };
            other.drop_cells(|cell| (cell.z, cell.y, cell.x));
            if other.cells.len() < most {
                *self = other;
                return true;
            }
        }
        false
    }

    /// All the way if possible, or else by whole words, or else to the word before the origin.
    fn move_towards_origin(&mut self) {
        let grid = self.best.case.start.rule.topology().area();
        for axis in 0..3 {
            let Some(bounds) = self.cells.bounds() else { return };
            let from = bounds.min().to_array()[axis];
            let in_word = from.rem_euclid(Block::SIDE);
            let targets = [0, in_word, in_word - Block::SIDE].into_iter();
            for to in targets.filter(|to| to.unsigned_abs() < from.unsigned_abs()) {
                let mut offset = [0; 3];
                offset[axis] = to.saturating_sub(from);
                let is_inside =
                    |cells: &Pattern| cells.bounds().is_some_and(|at| grid.encloses(at));
                let moved = self.cells.translated(offset).ok().filter(is_inside);
                if moved.is_some_and(|moved| self.attempt_cells(moved)) {
                    break;
                }
            }
        }
    }
}
