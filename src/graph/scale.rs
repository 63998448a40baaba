//! Decimal weights as whole numbers.

use crate::common::number::insert_decimal_point;

/// The number of decimal places in a graph's weights and distances. The kernels work on whole
/// numbers, so with 2 places the stored weight 150 stands for 1.5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scale(pub(super) u32);

impl Scale {
    /// The number of decimal places.
    pub fn decimals(self) -> u32 {
        self.0
    }

    /// Formats a stored weight or distance in the file's own unit, exactly and with no trailing
    /// zeros.
    pub fn format(self, value: impl Into<i128>) -> String {
        insert_decimal_point(value.into().to_string(), self.0 as usize)
    }
}
