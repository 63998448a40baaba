//! Random rules of every family, on every kind of grid.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::Dice;
use crate::{Result, Rule};

/// `is_large` asks for a grid that is worth sharing between threads.
pub fn rule(dice: &mut Dice, is_large: bool) -> Result<Rule> {
    if dice.one_in(6) {
        return format!("{}{}", solid(dice), solid_grid(dice)).parse();
    }
    let transition = match dice.within(0..=9) {
        0..=3 => "B3/S23".to_owned(),
        4 | 5 => totalistic(dice, 8, ""),
        6 => totalistic(dice, 6, "H"),
        7 => totalistic(dice, 4, "V"),
        8 => format!("B{}/S{}", isotropic(dice), isotropic(dice)),
        _ => {
            let table = Vec::from_iter((0..dice.pick(&[4, 16, 64])).map(|_| dice.word() as u8));
            format!("MAP{}", BASE64_STANDARD_NO_PAD.encode(table))
        }
    };
    format!("{transition}{}", flat_grid(dice, is_large)).parse()
}

/// About a third of the counts from `least` to `most`.
fn counts(dice: &mut Dice, least: u8, most: u8, separator: &str) -> String {
    let chosen = (least..=most).filter(|_| dice.one_in(3)).map(|count| count.to_string());
    Vec::from_iter(chosen).join(separator)
}

fn totalistic(dice: &mut Dice, neighbours: u8, suffix: &str) -> String {
    format!("B{}/S{}{suffix}", counts(dice, 0, neighbours, ""), counts(dice, 0, neighbours, ""))
}

/// Counts with some of Hensel's letters.
fn isotropic(dice: &mut Dice) -> String {
    let mut terms = String::new();
    for count in 1..=7 {
        let letters = &"cekainyqjrtwz"[..[0, 2, 6, 10, 13][count.min(8 - count)]];
        if dice.one_in(2) {
            terms += &count.to_string();
            terms.extend(letters.chars().filter(|_| dice.one_in(2)));
        }
    }
    terms
}

fn solid(dice: &mut Dice) -> String {
    let (most, suffix) = dice.pick(&[(26, ""), (26, ""), (6, "F"), (8, "C"), (12, "E"), (12, "H")]);
    format!("3D{}/{}{suffix}", counts(dice, 0, most, ","), counts(dice, 1, most, ","))
}

/// Often just beside the edge of a word, a tile or a vector.
fn side(dice: &mut Dice) -> i64 {
    match dice.within(0..=2) {
        0 => dice.pick(&[32, 56, 64, 112, 128]) + dice.within(-1..=1),
        1 => dice.within(1..=100),
        _ => dice.size_up_to(40),
    }
}

fn flat_grid(dice: &mut Dice, is_large: bool) -> String {
    let [width, height] = match is_large {
        true => [dice.pick(&[512, 1024]) + dice.within(-1..=1), dice.within(200..=400)],
        false => [side(dice), side(dice)],
    };
    let shift = dice.within(-9..=9);
    match dice.within(0..=19) {
        0..=7 => String::new(),
        8..=10 => format!(":T{width},{height}"),
        11 | 12 => format!(":P{width},{height}"),
        13 => format!(":T{width}{shift:+},{height}"),
        14 => format!(":T{width},{height}{shift:+}"),
        15 => format!(":K{width}*{},{height}", dice.pick(&["", "+1"])),
        16 => format!(":K{width},{height}*"),
        17 => format!(":C{width},{height}"),
        18 => format!(":S{height}"),
        _ if dice.one_in(2) => format!(":{}0,{height}", dice.pick(&["P", "T"])),
        _ => format!(":{}{width},0", dice.pick(&["P", "T"])),
    }
}

fn solid_grid(dice: &mut Dice) -> String {
    let [width, height, depth] = [side(dice), dice.size_up_to(66), dice.size_up_to(20)];
    match dice.pick(&["", "T", "P"]) {
        "" => String::new(),
        kind => format!(":{kind}{width},{height},{depth}"),
    }
}
