//! What the engines are asked to do.

use num_bigint::BigUint;

use crate::{Count, Format, Pattern, Universe, WriteOptions};

/// A universe, and the calls of `advance` that take it to the generation to be compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// Where the run starts.
    pub start: Universe,
    /// The generations of each call. An external engine takes them all in one run.
    pub calls: Vec<Count>,
}

impl Case {
    /// The length of the whole run.
    pub fn generations(&self) -> Count {
        Count(self.calls.iter().map(|call| &call.0).sum())
    }

    /// The generation at which it ends.
    pub fn end(&self) -> Count {
        &self.start.generation + &self.generations()
    }

    /// The start as the text of a file: RLE, or xyz in 3D.
    pub fn to_text(&self) -> crate::Result<String> {
        let format = Format::usual_for(&self.start.rule);
        let mut file = Vec::new();
        crate::write(&self.start, format, &WriteOptions::default(), &mut file)?;
        Ok(String::from_utf8_lossy(&file).into_owned())
    }

    pub(super) fn in_calls(&self, calls: impl IntoIterator<Item = Count>) -> Self {
        Self { start: self.start.clone(), calls: calls.into_iter().collect() }
    }

    pub(super) fn with_cells(&self, cells: Pattern) -> Self {
        let start = Universe::new(cells, self.start.rule.clone());
        Self { start, ..self.clone() }.starting_at(self.start.generation.clone())
    }

    pub(super) fn starting_at(&self, generation: Count) -> Self {
        Self { start: self.start.clone().at_generation(generation), ..self.clone() }
    }

    /// The same calls, as far as `generations` go.
    pub(super) fn cut_at(&self, generations: &BigUint) -> Self {
        let mut left = generations.clone();
        let take = |call: &Count| {
            let taken = (&call.0).min(&left).clone();
            left -= &taken;
            Count(taken)
        };
        self.in_calls(self.calls.iter().map(take).filter(|call| *call != 0))
    }
}
