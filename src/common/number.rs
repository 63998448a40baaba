//! Whole numbers that are exact at any size.

use std::fmt;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};

use crate::common::error::{Error, Result};
use crate::common::text::quoted;

/// A number of generations or of cells.
///
/// ```
/// use lifebench::Count;
///
/// for spelling in ["1000000", "1_000_000", "1,000,000", "1e6", "10^6", "0.1e7"] {
///     assert_eq!(spelling.parse::<Count>()?, Count::from(1_000_000));
/// }
/// assert_eq!("2^70".parse::<Count>()?.to_string(), "1180591620717411303424");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

/// Longer numbers are refused, because `9^999999999` would take hours to work out.
const MOST_DIGITS: usize = 100_000;

impl Count {
    /// The number 0.
    pub const ZERO: Self = Self(BigUint::ZERO);

    /// The value, if it fits 64 bits.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }

    /// The nearest float, for rates and progress.
    pub fn to_f64(&self) -> f64 {
        let digits = self.0.iter_u64_digits().rev();
        digits.fold(0.0, |high, digit| high * 2f64.powi(64) + digit as f64)
    }

    /// Whether the number is odd.
    pub fn is_odd(&self) -> bool {
        self.0.bit(0)
    }
}

impl From<u64> for Count {
    fn from(value: u64) -> Self {
        Self(value.into())
    }
}

impl PartialEq<u64> for Count {
    fn eq(&self, other: &u64) -> bool {
        self.to_u64() == Some(*other)
    }
}

impl Add for &Count {
    type Output = Count;

    fn add(self, other: Self) -> Count {
        Count(&self.0 + &other.0)
    }
}

impl AddAssign<&Count> for Count {
    fn add_assign(&mut self, other: &Count) {
        self.0 += &other.0;
    }
}

impl FromStr for Count {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_count(text.trim()).map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a whole number of at most {MOST_DIGITS} digits, such as 1000, 1_000, \
                 1e6 or 2^40",
                quoted(text)
            ))
        })
    }
}

fn parse_count(text: &str) -> Option<BigUint> {
    let exponent = |text: &str| text.parse::<u32>().ok();
    if let Some((base, power)) = text.split_once('^') {
        return bounded_power(&parse_digits(base)?, exponent(power)?);
    }
    let Some((mantissa, power)) = text.split_once(['e', 'E']) else {
        return parse_digits(text);
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent(power)?.checked_sub(fraction.len().try_into().ok()?)?;
    let digits = format!("{whole}{fraction}");
    let fits = digits.len().saturating_add(zeros as usize) <= MOST_DIGITS;
    fits.then(|| Some(parse_digits(&digits)? * BigUint::from(10u8).pow(zeros)))?
}

fn bounded_power(base: &BigUint, exponent: u32) -> Option<BigUint> {
    let digits = Count(base.clone()).to_f64().max(1.0).log10() * f64::from(exponent);
    (digits < MOST_DIGITS as f64).then(|| base.pow(exponent))
}

fn parse_digits(text: &str) -> Option<BigUint> {
    // A comma must group thousands: `1,5` is somebody's one and a half.
    let grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace([',', '_'], "");
    let plain = digits.len() <= MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
    (grouped && plain).then(|| digits.parse().ok())?
}

/// One coordinate of a reported bound.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coordinate(pub(crate) BigInt);

impl Coordinate {
    /// The value, if it fits 64 bits.
    pub fn to_i64(&self) -> Option<i64> {
        i64::try_from(&self.0).ok()
    }
}

impl From<i64> for Coordinate {
    fn from(value: i64) -> Self {
        Self(value.into())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("0", "0")]
    #[case(" 42 ", "42")]
    #[case("2.50E3", "2500")]
    #[case("1e20", "100000000000000000000")]
    #[case("2^64", "18446744073709551616")]
    #[case("1^4000000000", "1")]
    fn spellings_of_whole_numbers_are_exact(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(text.parse::<Count>().unwrap().to_string(), expected);
    }

    #[test]
    fn no_spelling_gives_more_digits_than_can_be_read_back() {
        assert!("9e99999".parse::<Count>().is_ok() && "10e99999".parse::<Count>().is_err());
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "-1", "1.5", "1,5", "1.25e1", "1e-3", "e6", "2^", "0x10", "9^999999999"] {
            assert!(text.parse::<Count>().is_err(), "{text}");
        }
    }
}
