//! Whole numbers that are exact at any size, and the syntax of numbers as people write them.

use std::fmt;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};

use crate::common::error::{Error, Result};
use crate::common::text::quoted;

/// A number of generations or of cells, which is exact at any size. It parses from digits, from
/// scientific notation and from powers.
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
const MAX_DIGITS: usize = 100_000;

impl Count {
    /// The number 0.
    pub const ZERO: Self = Self(BigUint::ZERO);

    /// The value modulo 2^64.
    pub(crate) fn low_bits(&self) -> u64 {
        self.0.iter_u64_digits().next().unwrap_or(0)
    }

    /// The value, if it fits 64 bits.
    #[inline]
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
                "{} is not a whole number of at most {MAX_DIGITS} digits, such as 1000, 1_000, \
                 1e6 or 2^40",
                quoted(text)
            ))
        })
    }
}

/// A count has no sign. It has a point only together with an exponent, because `1.000` is a
/// thousand in some countries.
fn parse_count(text: &str) -> Option<BigUint> {
    if let Some((base, exponent)) = text.split_once('^') {
        let (base, exponent) = (Count(parse_count(base)?), exponent.parse::<u32>().ok()?);
        let digits = base.to_f64().max(1.0).log10() * f64::from(exponent);
        return (digits < MAX_DIGITS as f64).then(|| base.0.pow(exponent));
    }
    let text = without_grouping(text).filter(|text| !text.contains(['d', 'D']))?;
    let number = Numeral::parse(text.as_bytes(), b'.')?;
    let is_count =
        !text.starts_with(['+', '-', '−']) && (number.has_exponent || !text.contains('.'));
    number.to_whole().filter(|_| is_count)
}

/// Removes the `_` and `,` that group the digits before any point or exponent. Returns `None` if a
/// comma is not followed by three digits, because `1,5` is one and a half in some countries.
fn without_grouping(text: &str) -> Option<String> {
    let (whole, rest) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
    let groups_thousands = whole.split(',').skip(1).all(|group| group.len() == 3);
    groups_thousands.then(|| whole.replace([',', '_'], "") + rest)
}

/// Reads a signed decimal number exactly, and returns it as results print it: `-01_000.250` gives
/// `-1000.25`. It also takes the powers that a [`Count`] does, such as `2^40`.
///
/// A comma is refused, because it could group thousands or be a decimal point.
pub(crate) fn canonical_decimal(text: &str) -> Option<String> {
    let text = without_grouping(text).filter(|_| !text.contains(','))?;
    let (is_negative, magnitude) = split_sign(text.as_bytes());
    let Some(count) = parse_count(str::from_utf8(magnitude).ok()?) else {
        return Numeral::parse(text.as_bytes(), b'.')?.canonical();
    };
    Some(if is_negative { -BigInt::from(count) } else { count.into() }.to_string())
}

/// Divides `integer` by 10^`places`, as text: `-150` with 2 places gives `-1.5`.
pub(crate) fn insert_decimal_point(integer: String, places: usize) -> String {
    if places == 0 {
        return integer;
    }
    let (sign, digits) = integer.split_at(integer.starts_with('-').into());
    let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + digits;
    let (whole, fraction) = digits.split_at(digits.len() - places);
    match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    }
}

/// A number as it is written, such as `-12`, `.5` or `1.25e-3`, split into its parts.
///
/// This is the syntax that all readers share. Each reader decides which numerals it accepts.
pub(crate) struct Numeral<'a> {
    pub is_negative: bool,
    /// The digits before the decimal point.
    whole: &'a [u8],
    /// The digits after the decimal point.
    fraction: &'a [u8],
    exponent: i32,
    has_exponent: bool,
}

impl<'a> Numeral<'a> {
    /// Splits `text`, whose decimal point is the character `point`. The exponent may start with
    /// `e`, or with `d` as in Fortran.
    pub fn parse(text: &'a [u8], point: u8) -> Option<Self> {
        let (is_negative, magnitude) = split_sign(text);
        let marker = magnitude.iter().position(|byte| b"eEdD".contains(byte));
        let (mantissa, exponent) = match marker {
            Some(at) => {
                (&magnitude[..at], str::from_utf8(&magnitude[at + 1..]).ok()?.parse().ok()?)
            }
            None => (magnitude, 0),
        };
        let (whole, fraction) = match mantissa.iter().position(|&byte| byte == point) {
            Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
            None => (mantissa, &[][..]),
        };
        let mut digits = whole.iter().chain(fraction).peekable();
        let is_number = digits.peek().is_some() && digits.all(u8::is_ascii_digit);
        let has_exponent = marker.is_some();
        is_number.then_some(Self { is_negative, whole, fraction, exponent, has_exponent })
    }

    /// The value of each digit, from the most significant.
    pub fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).map(|digit| digit - b'0')
    }

    /// How many of the digits are decimal places once the exponent is applied. It is negative if
    /// the exponent adds zeros, as in `1.2e15`.
    pub fn decimal_places(&self) -> i64 {
        self.fraction.len() as i64 - i64::from(self.exponent)
    }

    /// Whether the point could be a thousands separator, as in `1.234` but not `0.125` or `1.5`.
    pub fn may_group_thousands(&self) -> bool {
        matches!((self.whole, self.fraction), ([b'1'..=b'9', ..], [_, _, _]))
            && self.whole.len() <= 3
            && !self.has_exponent
    }

    /// The exact value, if it is a whole number that fits the integer type `T`.
    pub fn to_whole<T: FromStr>(&self) -> Option<T> {
        self.canonical()?.parse().ok()
    }

    /// The exact value with no exponent and no needless zeros, unless it has too many digits.
    fn canonical(&self) -> Option<String> {
        let mut text = String::from(if self.is_negative { "-" } else { "" });
        text.extend(self.digits().skip_while(|&digit| digit == 0).map(|it| char::from(b'0' + it)));
        if text.is_empty() || text == "-" {
            return Some("0".to_owned());
        }
        let places = usize::try_from(self.decimal_places()).unwrap_or(0);
        let zeros = usize::try_from(-self.decimal_places()).unwrap_or(0);
        if places.max(text.len() + zeros) > MAX_DIGITS {
            return None;
        }
        text.extend(std::iter::repeat_n('0', zeros));
        Some(insert_decimal_point(text, places))
    }
}

/// Returns whether `text` starts with a minus sign, and what follows any sign. The minus sign of
/// typeset text, U+2212, counts too.
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', magnitude @ ..] | [0xe2, 0x88, 0x92, magnitude @ ..] => (true, magnitude),
        [b'+', magnitude @ ..] | magnitude => (false, magnitude),
    }
}

/// One coordinate of [`Bounds`](crate::Bounds), which is exact at any size.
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

    #[rstest]
    #[case("2.50", Some("2.5"))]
    #[case("-0.0", Some("0"))]
    #[case("-0", Some("0"))]
    #[case("-01_000.250", Some("-1000.25"))]
    #[case("+1.5e-3", Some("0.0015"))]
    #[case("-2^10", Some("-1024"))]
    #[case("258,048", None)]
    #[case("--1", None)]
    #[case("1e-999999", None)]
    #[case("banana", None)]
    fn a_decimal_has_one_canonical_form(#[case] text: &str, #[case] expected: Option<&str>) {
        assert_eq!(canonical_decimal(text).as_deref(), expected);
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "-1",
            "1.5",
            "1,5",
            "1.000",
            "1d3",
            "1.25e1",
            "1e-3",
            "e6",
            "2^",
            "2^2^2",
            "0x10",
            "9^999999999",
        ] {
            assert!(text.parse::<Count>().is_err(), "{text}");
        }
    }
}
