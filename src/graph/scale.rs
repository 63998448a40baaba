//! Decimal weights as whole numbers.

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
        self.place_point(value.into().to_string())
    }

    /// Puts the decimal point into a whole number that is spelled out.
    pub(super) fn place_point(self, number: String) -> String {
        let decimals = self.0 as usize;
        if decimals == 0 {
            return number;
        }
        let (sign, digits) = number.split_at(number.starts_with('-').into());
        let digits = format!("{digits:0>0$}", decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        }
    }
}
