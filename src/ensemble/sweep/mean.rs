//! Means with confidence intervals.

use num_bigint::BigUint;

use crate::Count;

/// The mean of some runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The mean itself.
    pub mean: f64,
    /// Half the width of its 95% confidence interval, from Student's t. It is `None` for one run.
    pub margin: Option<f64>,
}

impl Mean {
    /// The ends of the confidence interval.
    pub fn interval(self) -> Option<[f64; 2]> {
        self.margin.map(|margin| [self.mean - margin, self.mean + margin])
    }

    pub(super) fn over(self, divisor: f64) -> Self {
        Self { mean: self.mean / divisor, margin: self.margin.map(|margin| margin / divisor) }
    }
}

/// The sums that a [`Mean`] needs. They are exact, so the order of the values cannot matter.
#[derive(Clone, Default)]
pub struct Moments {
    pub count: u64,
    sum: BigUint,
    squares: BigUint,
}

impl Moments {
    pub fn add(&mut self, Count(value): &Count) {
        self.count += 1;
        self.sum += value;
        self.squares += value * value;
    }

    pub fn mean(&self) -> Option<Mean> {
        let count = self.count as f64;
        let spread = Count(&self.squares * self.count - &self.sum * &self.sum).to_f64();
        let standard_error = (spread / (count - 1.0)).sqrt() / count;
        (self.count > 0).then(|| Mean {
            mean: Count(self.sum.clone()).to_f64() / count,
            margin: (self.count > 1).then(|| student_t(self.count - 1) * standard_error),
        })
    }
}

/// The 97.5th percentile of Student's t. Beyond the table it is Fisher's expansion in powers of
/// 1 / `freedom`, which is right to four digits there.
fn student_t(freedom: u64) -> f64 {
    const TABLE: [f64; 5] = [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582];
    const SERIES: [f64; 5] = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let expansion = || SERIES.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term);
    TABLE.get(freedom as usize - 1).copied().unwrap_or_else(expansion)
}

#[cfg(test)]
mod tests {
    /// The values are from `scipy.stats.t.ppf(0.975, freedom)`.
    #[test]
    fn the_percentile_agrees_with_scipy() {
        for (freedom, expected) in [(2, 4.30265), (6, 2.44691), (9, 2.26216), (999, 1.96234)] {
            assert!((super::student_t(freedom) - expected).abs() < 2e-4, "{freedom}");
        }
    }
}
