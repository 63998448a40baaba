//! Lists and ranges of densities, as users write them.

use crate::common::text::quoted;
use crate::{Error, Result};

/// Parses a list such as `0.25,0.5`, any item of which may be a range such as `0.05..0.95:0.05`. A
/// range includes both of its ends, even if the steps do not land on the second.
pub fn parse_densities(text: &str) -> Result<Vec<f64>> {
    /// A soup's density is rounded to a multiple of this.
    const LEAST_STEP: f64 = 1.0 / 65536.0;
    let mut densities = Vec::new();
    for item in text.split(',').map(str::trim) {
        let refuse = |why: &str| Error::invalid(format!("{} {why}", quoted(item)));
        let number = |text: &str| {
            let number = text.trim().parse::<f64>().ok().filter(|it| (0.0..=1.0).contains(it));
            number.map(f64::abs).ok_or_else(|| {
                refuse("is not a density from 0 to 1, or a range such as 0.05..0.95:0.05")
            })
        };
        let Some((first, rest)) = item.split_once("..") else {
            densities.push(number(item)?);
            continue;
        };
        let (last, step) =
            rest.split_once(':').ok_or_else(|| refuse("needs a step, as in 0.1..0.9:0.1"))?;
        let (first, last, step) = (number(first)?, number(last)?, number(step)?);
        if first > last {
            return Err(refuse("is an empty range"));
        }
        if step < LEAST_STEP {
            return Err(refuse("has a step below 1/65536, which is the finest that a soup has"));
        }
        // The rounding makes 0.1 + 2 x 0.1 print as 0.3.
        let nth = |n: u32| ((first + f64::from(n) * step) * 1e12).round() / 1e12;
        densities.extend((0..).map(nth).take_while(|&density| density < last).chain([last]));
    }
    Ok(densities)
}
