//! Decimal weights, and how they are scaled exactly to whole numbers.

use super::fields::{digits, shown};
use crate::common::error::{Error, Result};
use crate::common::number::Numeral;

/// The most decimal places that are kept. It is more than an `f64` has, and few enough to print.
const MAX_DECIMALS: u32 = 400;

/// The number `units` × 10^-`decimals`. It has up to 36 digits, and the part before the point fits
/// in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    pub units: i128,
    pub decimals: u16,
    /// It is false if digits were dropped. The number was then rounded up.
    pub is_exact: bool,
}

impl Decimal {
    pub const fn whole(units: i64) -> Self {
        Self { units: units as i128, decimals: 0, is_exact: true }
    }

    /// The value in units of 10^-`places`, rounded up.
    fn at_places(self, places: u32) -> i64 {
        let decimals = u32::from(self.decimals);
        let units = match decimals.checked_sub(places) {
            Some(excess @ 1..) => divided_rounding_up(self.units, excess),
            _ => self.units.saturating_mul(10i128.saturating_pow(places - decimals)),
        };
        units.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// Reads `-12`, `.5` or `1.25e-3`, with `point` as the decimal point.
    #[inline]
    pub fn parse(text: &[u8], point: u8) -> Result<Self> {
        match digits(text).map(i64::try_from) {
            Some(Ok(units)) => Ok(Self::whole(units)),
            _ => Self::parse_in_full(text, point),
        }
    }

    fn parse_in_full(text: &[u8], point: u8) -> Result<Self> {
        let refusal = |cause| Error::invalid(format!("the weight {} {cause}", shown(text)));
        let number =
            Numeral::parse(text, point).ok_or_else(|| refusal("is not a finite number"))?;
        Self::from_numeral(&number).ok_or_else(|| refusal("does not fit in 64 bits"))
    }

    /// Keeps the first 36 or so digits of `number`. Returns `None` if the part before the point
    /// does not fit in 64 bits.
    pub fn from_numeral(number: &Numeral<'_>) -> Option<Self> {
        let (mut units, mut is_exact) = (0i128, true);
        let mut decimals = number.decimal_places();
        for digit in number.digits() {
            if units < i128::MAX / 100 {
                units = units * 10 + i128::from(digit);
            } else {
                (decimals, is_exact) = (decimals - 1, is_exact && digit == 0);
            }
        }
        units = if number.is_negative { -units } else { units + i128::from(!is_exact) };
        if units == 0 {
            return Some(Decimal::whole(0));
        }
        if decimals < 0 {
            units = units.checked_mul(10i128.checked_pow((-decimals).try_into().ok()?)?)?;
            decimals = 0;
        }
        while decimals > 0 && units % 10 == 0 {
            (units, decimals) = (units / 10, decimals - 1);
        }
        if let Ok(excess @ 1..) = u32::try_from(decimals - i64::from(MAX_DECIMALS)) {
            (units, decimals, is_exact) =
                (divided_rounding_up(units, excess), MAX_DECIMALS.into(), false);
        }
        let decimals = u16::try_from(decimals).ok()?;
        let fits = i64::try_from(units).is_ok()
            || i64::try_from(divided_rounding_up(units, decimals.into())).is_ok();
        fits.then_some(Decimal { units, decimals, is_exact })
    }
}

/// Divides `units` by 10^`places`. Rounding up never makes a cycle lighter, so it cannot make one
/// negative.
fn divided_rounding_up(units: i128, places: u32) -> i128 {
    match 10i128.checked_pow(places) {
        Some(divisor) => units.div_euclid(divisor) + i128::from(units.rem_euclid(divisor) != 0),
        None => i128::from(units > 0),
    }
}

/// The weights of a file before scaling, each with its own number of decimal places. They are
/// stored compactly, so that a whole weight takes only 8 bytes.
#[derive(Default)]
pub struct Weights {
    units: Vec<i64>,
    /// The decimal places of each weight. The list ends at the last weight that has any.
    decimals: Vec<u16>,
    /// The weights that have too many digits for `units`, with their indices, in order.
    long: Vec<(usize, Decimal)>,
}

impl Weights {
    #[inline]
    pub fn push(&mut self, weight: Decimal) {
        if weight.decimals > 0 {
            self.decimals.resize(self.units.len(), 0);
            self.decimals.push(weight.decimals);
        }
        let units = i64::try_from(weight.units).ok().filter(|_| weight.is_exact);
        if units.is_none() {
            self.long.push((self.units.len(), weight));
        }
        self.units.push(units.unwrap_or(0));
    }

    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// The bytes that the weights of more than 18 digits may occupy.
    pub fn bytes_of_long(&self) -> usize {
        2 * size_of_val(&self.long[..])
    }

    /// The weights as they were written.
    pub fn iter(&self) -> impl Iterator<Item = Decimal> + '_ {
        let mut long = self.long.iter().peekable();
        self.units.iter().enumerate().map(move |(index, &units)| {
            let decimals = self.decimals.get(index).copied().unwrap_or(0);
            let short = Decimal { decimals, ..Decimal::whole(units) };
            long.next_if(|(at, _)| *at == index).map_or(short, |&(_, weight)| weight)
        })
    }

    /// The most decimal places that any weight has.
    pub fn max_places(&self) -> u32 {
        self.decimals.iter().copied().max().unwrap_or(0).into()
    }

    /// The decimal places to scale to. It is as many as the weights have, unless the weight of a
    /// path in a graph with `vertices` vertices could then overflow 64 bits.
    pub fn places(&self, vertices: usize) -> u32 {
        if self.decimals.is_empty() {
            return 0;
        }
        let weights = || self.iter().filter(|weight| weight.units != 0);
        // Sizes are in units of 10^-`min_places`, because an `f64` cannot hold 1e-400.
        let min_places = weights().map(|weight| weight.decimals).min().unwrap_or(0);
        let sizes = weights().map(|Decimal { units, decimals, .. }| {
            units.unsigned_abs() as f64 * 0.1f64.powi((decimals - min_places).into())
        });
        let (sum, largest) =
            sizes.fold((0.0, 0.0), |(sum, largest), size| (sum + size, size.max(largest)));
        let heaviest = f64::min(sum, largest * vertices as f64);
        self.max_places().min((9e18f64.log10() - heaviest.log10() + f64::from(min_places)) as u32)
    }

    /// How many weights change when they are scaled to `places`.
    pub fn count_rounded(&self, places: u32) -> usize {
        if self.decimals.is_empty() && self.long.is_empty() {
            return 0;
        }
        let is_rounded = |weight: &Decimal| u32::from(weight.decimals) > places || !weight.is_exact;
        self.iter().filter(is_rounded).count()
    }

    /// The weights in units of 10^-`places`, rounded up.
    pub fn scaled(mut self, places: u32) -> Vec<i64> {
        if !self.decimals.is_empty() {
            self.decimals.resize(self.units.len(), 0);
        }
        for (units, &decimals) in self.units.iter_mut().zip(&self.decimals) {
            *units = Decimal { decimals, ..Decimal::whole(*units) }.at_places(places);
        }
        for (index, weight) in self.long {
            self.units[index] = weight.at_places(places);
        }
        self.units
    }
}
