//! Decimal weights as whole numbers.

use crate::common::number::insert_decimal_point;

/// The decimal places that a graph's weights and distances have: with 2, the weight 150 is 1.5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scale(pub(super) u32);

impl Scale {
    /// The number of places.
    pub fn decimals(self) -> u32 {
        self.0
    }

    /// A weight or a sum in the file's own unit, exactly and with no trailing zeros.
    pub fn spell(self, value: impl Into<i128>) -> String {
        insert_decimal_point(value.into().to_string(), self.0 as usize)
    }
}
