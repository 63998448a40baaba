//! Random rules of every family, on every kind of grid.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::Rng;
use crate::{Result, Rule};

/// `is_large` asks for a grid that is worth sharing between threads.
pub fn rule(rng: &mut Rng, is_large: bool) -> Result<Rule> {
    if rng.one_in(6) {
        return format!("{}{}", solid(rng), solid_grid(rng)).parse();
    }
    let transition = match rng.within(0..=9) {
        0..=3 => "B3/S23".to_owned(),
        4 | 5 => totalistic(rng, 8, ""),
        6 => totalistic(rng, 6, "H"),
        7 => totalistic(rng, 4, "V"),
        8 => format!("B{}/S{}", isotropic(rng), isotropic(rng)),
        _ => {
            let table = Vec::from_iter((0..rng.pick(&[4, 16, 64])).map(|_| rng.word() as u8));
            format!("MAP{}", BASE64_STANDARD_NO_PAD.encode(table))
        }
    };
    format!("{transition}{}", flat_grid(rng, is_large)).parse()
}

/// About a third of the counts from `least` to `most`.
fn counts(rng: &mut Rng, least: u8, most: u8, separator: &str) -> String {
    let chosen = (least..=most).filter(|_| rng.one_in(3)).map(|count| count.to_string());
    Vec::from_iter(chosen).join(separator)
}

fn totalistic(rng: &mut Rng, neighbours: u8, suffix: &str) -> String {
    format!("B{}/S{}{suffix}", counts(rng, 0, neighbours, ""), counts(rng, 0, neighbours, ""))
}

/// Counts with some of Hensel's letters.
fn isotropic(rng: &mut Rng) -> String {
    let mut terms = String::new();
    for count in 1..=7 {
        let letters = &"cekainyqjrtwz"[..[0, 2, 6, 10, 13][count.min(8 - count)]];
        if rng.one_in(2) {
            terms += &count.to_string();
            terms.extend(letters.chars().filter(|_| rng.one_in(2)));
        }
    }
    terms
}

fn solid(rng: &mut Rng) -> String {
    let (most, suffix) = rng.pick(&[(26, ""), (26, ""), (6, "F"), (8, "C"), (12, "E"), (12, "H")]);
    format!("3D{}/{}{suffix}", counts(rng, 0, most, ","), counts(rng, 1, most, ","))
}

/// Often just beside the edge of a word, a tile or a vector.
fn side(rng: &mut Rng) -> i64 {
    match rng.within(0..=2) {
        0 => rng.pick(&[32, 56, 64, 112, 128]) + rng.within(-1..=1),
        1 => rng.within(1..=100),
        _ => rng.size_up_to(40),
    }
}

fn flat_grid(rng: &mut Rng, is_large: bool) -> String {
    let [width, height] = match is_large {
        true => [rng.pick(&[512, 1024]) + rng.within(-1..=1), rng.within(200..=400)],
        false => [side(rng), side(rng)],
    };
    let shift = rng.within(-9..=9);
    match rng.within(0..=19) {
        0..=7 => String::new(),
        8..=10 => format!(":T{width},{height}"),
        11 | 12 => format!(":P{width},{height}"),
        13 => format!(":T{width}{shift:+},{height}"),
        14 => format!(":T{width},{height}{shift:+}"),
        15 => format!(":K{width}*{},{height}", rng.pick(&["", "+1"])),
        16 => format!(":K{width},{height}*"),
        17 => format!(":C{width},{height}"),
        18 => format!(":S{height}"),
        _ if rng.one_in(2) => format!(":{}0,{height}", rng.pick(&["P", "T"])),
        _ => format!(":{}{width},0", rng.pick(&["P", "T"])),
    }
}

fn solid_grid(rng: &mut Rng) -> String {
    let [width, height, depth] = [side(rng), rng.size_up_to(66), rng.size_up_to(20)];
    match rng.pick(&["", "T", "P"]) {
        "" => String::new(),
        kind => format!(":{kind}{width},{height},{depth}"),
    }
}
