//! Finding the Life workloads that differ in only one quantity, and what they say about which
//! engine to choose.
//!
//! It goes by each workload's parameters. Two times are joined by a line only if the pattern, the
//! rule, the kind of grid and the other two quantities are the same.

use std::cmp::Reverse;

use super::estimate::{Estimate, fastest, group};
use super::{Report, Row};
use crate::bench::distinct;
use crate::common::text::{joined, printable};
use crate::life::SoupDescription;
use crate::{GridKind, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// The cells of the grid, or of the pattern's box at the start.
    Size,
    Density,
    Generations,
}

impl Quantity {
    pub const ALL: [Self; 3] = [Self::Size, Self::Density, Self::Generations];
}

/// One workload.
#[derive(Clone)]
pub struct Point<'a> {
    /// All that is not a quantity, in words, such as `soups on the torus`.
    pub setting: String,
    values: [f64; 3],
    sides: Vec<u64>,
    pub rows: &'a [Row],
}

impl<'a> Point<'a> {
    pub fn all(report: &'a Report) -> Vec<Self> {
        report
            .workloads()
            .filter(|rows| fastest(rows, |_| true).is_some())
            .filter_map(Self::of)
            .collect()
    }

    fn of(rows: &'a [Row]) -> Option<Self> {
        let (params, group) = (&rows[0].params, group(&rows[0]));
        let (rule, mut sides) = (params.rule.as_ref()?.parse::<Rule>().ok()?, params.size.clone()?);
        // A pattern's measured density is rough, unless its name says that density is the point.
        let digits = usize::from(group == "density");
        let mut density = format!("{:.digits$e}", params.density.unwrap_or(0.0)).parse().ok()?;

        let soup = rows[0]
            .pattern
            .as_ref()
            .and_then(|it| SoupDescription::parse(it.strip_prefix("soup:")?).ok());
        let soup =
            soup.map(|it| (Vec::from_iter(it.sides.iter().map(|&side| side as u64)), it.density));
        let pattern = match (
            soup.filter(|it| rule.topology().is_unbounded() || it.0 == sides),
            &rows[0].pattern,
        ) {
            (Some(soup), _) => {
                (sides, density) = soup;
                "soups".to_owned()
            }
            _ if ["size", "density"].contains(&group) => "patterns".to_owned(),
            (None, Some(name)) => printable(name),
            (None, None) => format!("the {} patterns", printable(group)),
        };
        let place = match rule.grid_kind() {
            GridKind::Box => "in a box".to_owned(),
            GridKind::Unbounded if rule.dimensions() == 3 => "in space".to_owned(),
            kind => format!("on the {kind}"),
        };
        let rule = Some(rule.without_grid()).filter(|rule| *rule != Rule::life());
        let details = [
            rule.map(|it| format!(" under {it}")),
            params.calls.map(|it| format!(" in {it} calls")),
        ];
        let setting =
            format!("{pattern} {place}{}", String::from_iter(details.into_iter().flatten()));
        let cells = sides.iter().map(|&side| side as f64).product();
        let values = [
            cells,
            density,
            params.generations.as_ref()?.parse().ok().filter(|it: &f64| it.is_finite())?,
        ];
        Some(Self { setting, values, sides, rows })
    }

    pub fn value(&self, quantity: Quantity) -> f64 {
        self.values[quantity as usize]
    }

    /// Its value of `quantity` without a unit, such as `64 x 48` or `2^20`.
    pub fn label(&self, quantity: Quantity) -> String {
        let value = self.value(quantity);
        match quantity {
            Quantity::Size => joined(&self.sides, " x "),
            Quantity::Generations if value > 9999.0 && value.log2().fract() == 0.0 => {
                format!("2^{}", value.log2())
            }
            _ => value.to_string(),
        }
    }

    /// Its setting and its value of each quantity but those that `vary`, in words.
    pub fn describe(&self, vary: &[Quantity]) -> String {
        let is_soup = self.setting.starts_with("soups ") || self.setting.starts_with("patterns ");
        let fixed =
            Quantity::ALL.into_iter().filter(|it| !vary.contains(it) && self.value(*it) > 0.0);
        let fixed = fixed.filter(|&it| is_soup || it == Quantity::Generations);
        let details = joined(fixed.map(|it| with_unit(it, &self.label(it))), ", ");
        if details.is_empty() {
            self.setting.clone()
        } else {
            format!("{} ({details})", self.setting)
        }
    }
}

fn with_unit(quantity: Quantity, label: &str) -> String {
    match quantity {
        Quantity::Size => format!("{label} cells"),
        Quantity::Density => format!("density {label}"),
        Quantity::Generations => {
            format!("{label} generation{}", if label == "1" { "" } else { "s" })
        }
    }
}

/// The sets of points that have all in common but the quantities that `vary`, and have at least two
/// values of each of those. Each setting gives only its largest set, and the largest come first.
pub fn slices<'a>(points: &[Point<'a>], vary: &[Quantity]) -> Vec<Vec<Point<'a>>> {
    let values = |point: &Point<'_>, are_varied: bool| {
        Quantity::ALL.map(|it| if vary.contains(&it) == are_varied { point.value(it) } else { 0.0 })
    };
    let mut slices: Vec<Vec<Point<'a>>> = Vec::new();
    for point in points.iter().filter(|point| vary.iter().all(|&it| point.value(it) > 0.0)) {
        let is_alike = |it: &Point<'_>| {
            it.setting == point.setting && values(it, false) == values(point, false)
        };
        match slices.iter_mut().find(|slice| is_alike(&slice[0])) {
            Some(slice) if slice.iter().any(|it| it.values == point.values) => {}
            Some(slice) => slice.push(point.clone()),
            None => slices.push(vec![point.clone()]),
        }
    }
    slices.retain(|slice| {
        vary.iter().all(|&it| distinct(slice.iter().map(|point| point.value(it))).len() > 1)
    });
    // Of two sets with as many points, the one with more work says more.
    let work = |slice: &[Point<'_>]| slice[0].values.iter().product::<f64>().to_bits();
    slices.sort_by_key(|slice| Reverse((slice.len(), work(slice))));
    let mut settings = Vec::new();
    slices.retain(|slice| {
        settings.push(slice[0].setting.clone());
        settings.iter().filter(|it| **it == slice[0].setting).count() == 1
    });
    slices
        .iter_mut()
        .for_each(|slice| slice.sort_by(|a, b| a.value(vary[0]).total_cmp(&b.value(vary[0]))));
    slices
}

/// A sentence that says which of the `wanted` engines is fastest along a `series` of points, and
/// where that changes. It is `None` if there is nothing to choose between.
///
/// The lead changes only where noise cannot explain it.
pub fn rule_of_thumb(
    series: &[Point<'_>],
    quantity: Quantity,
    wanted: fn(&Row) -> bool,
) -> Option<String> {
    let has_choice = |point: &&Point<'_>| fastest(point.rows, wanted).is_some();
    let points = Vec::from_iter(series.iter().filter(has_choice));
    let engines = points.iter().flat_map(|it| it.rows).filter(|it| wanted(it)).map(|it| &it.engine);
    if points.len() < 2 || distinct(engines).len() < 2 {
        return None;
    }
    let time = |point: &Point<'_>, engine: &Row| {
        fastest(point.rows, |it| it.engine == engine.engine).map(|it| it.1)
    };
    let mut leader = fastest(points[0].rows, wanted)?.0;
    let mut phrases = Vec::new();
    for pair in points.windows(2) {
        let (best, best_time) = fastest(pair[1].rows, wanted)?;
        if time(pair[1], leader).is_some_and(|time| time.low <= best_time.high) {
            continue;
        }
        let ratio =
            |point| Some(Estimate::over(time(point, leader)?, time(point, best)?).value.ln());
        let place = match ratio(pair[0]).zip(ratio(pair[1])) {
            Some((before, after)) => {
                let [from, to] = [0, 1].map(|end| pair[end].value(quantity));
                let share = (before / (before - after)).clamp(0.0, 1.0);
                format!(
                    "about {}",
                    rough(quantity, from * (to / from).powf(share), pair[0].sides.len())
                )
            }
            // One of the two was not timed at one of the points, so the crossover is not known.
            None => with_unit(quantity, &pair[0].label(quantity)),
        };
        let verb = if phrases.is_empty() { " is fastest" } else { "" };
        phrases.push(format!("{}{verb} up to {place}", leader.label()));
        leader = best;
    }
    let [first, last] =
        [points[0], points[points.len() - 1]].map(|it| with_unit(quantity, &it.label(quantity)));
    let advice = match phrases.is_empty() {
        true => format!("{} is fastest all the way from {first} to {last}", leader.label()),
        false => format!("{}, and {} from there to {last}", phrases.join(", "), leader.label()),
    };
    Some(format!("for {}, {advice}.", series[0].describe(&[quantity])))
}

/// A `value` to two digits, with its unit. A size becomes a square or a cube.
fn rough(quantity: Quantity, value: f64, dimensions: usize) -> String {
    let label = match quantity {
        Quantity::Size => {
            joined(vec![two_digits(value.powf(1.0 / dimensions as f64).round()); dimensions], " x ")
        }
        Quantity::Density => two_digits(value),
        Quantity::Generations => two_digits(value.round()),
    };
    with_unit(quantity, &label)
}

pub fn two_digits(value: f64) -> String {
    format!("{value:.1e}").parse::<f64>().unwrap_or(value).to_string()
}

/// A rule of thumb for each quantity, in up to `settings` settings.
pub fn rules_of_thumb(
    points: &[Point<'_>],
    settings: usize,
    wanted: fn(&Row) -> bool,
) -> Vec<String> {
    let along = |quantity| {
        let series = slices(points, &[quantity]).into_iter();
        series.filter_map(move |series| rule_of_thumb(&series, quantity, wanted)).take(settings)
    };
    Quantity::ALL.into_iter().flat_map(along).collect()
}
