//! Rules that are written as a table: `MAP` followed by base64, or a Wolfram number such as `W30`.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bitvec::prelude::*;

use super::transition::compass_bit;
use super::{MANY_STATES, Reason, Transition};
use crate::life::{Cell, Neighbourhood};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Parses what follows `MAP`.
pub(super) fn parse(text: &str) -> Result<Transition, Reason> {
    let digits = text.trim_end_matches('=');
    let neighbourhood = match digits.len() {
        86 => Neighbourhood::Moore,
        22 => Neighbourhood::Hexagonal,
        6 => Neighbourhood::VonNeumann,
        _ if has_state_count(text) => return Err(format!("is a Generations rule: {MANY_STATES}")),
        length => return Err(format!("has {length} characters after MAP, not 86, 22 or 6")),
    };
    let bytes = BASE64.decode(digits).map_err(|_| "is not base64 after MAP")?;
    let (table, order) = (bytes.view_bits::<Msb0>(), index_order(neighbourhood));
    Ok(Transition::by_shape(neighbourhood, |alive, shape| {
        let is_alive = |&bit: &u8| if bit == 0 { alive } else { shape & bit != 0 };
        table[order.iter().fold(0, |index, bit| 2 * index + usize::from(is_alive(bit)))]
    }))
}

fn has_state_count(text: &str) -> bool {
    text.rsplit_once('/').is_some_and(|(table, states)| {
        states.parse::<u16>().is_ok() && [86, 22, 6].contains(&table.trim_end_matches('=').len())
    })
}

/// The cells that make up an index into the table, from the most significant bit. Each is given as
/// its [`compass_bit`], which is 0 for the centre.
fn index_order(neighbourhood: Neighbourhood) -> Vec<u8> {
    let mut cells: Vec<Cell> = neighbourhood.offsets().chain([Cell::default()]).collect();
    cells.sort();
    let mut order: Vec<u8> = cells.into_iter().map(compass_bit).collect();
    if neighbourhood == Neighbourhood::Hexagonal {
        // Golly's two-state engines read S, SE, W, centre, E, NW, N.
        order.swap(0, 5);
        order.swap(1, 6);
    }
    order
}

/// Wolfram's elementary automaton `number` as a 2D rule, in which each row is the next generation
/// of the row above.
pub(super) fn wolfram(number: u32) -> Result<Transition, Reason> {
    if number > 254 || number % 2 == 1 {
        return Err("needs an even number from 0 to 254 after W".into());
    }
    Ok(Transition::by_shape(Neighbourhood::Moore, |alive, shape| {
        let above = |x| u32::from(shape & compass_bit(Cell::new(x, -1)) != 0);
        alive || number >> (4 * above(-1) + 2 * above(0) + above(1)) & 1 == 1
    }))
}

/// Formats a rule that is not totalistic.
pub(super) fn format(transition: &Transition) -> String {
    let row_above = |index: u32| -> u8 {
        let live = (-1..=1).filter(|x| index >> (1 - x) & 1 == 1);
        live.map(|x| compass_bit(Cell::new(x, -1))).sum()
    };
    let births = (0..8).filter(|&index| transition.next(false, row_above(index)));
    let number = births.map(|index| 1 << index).sum();
    if wolfram(number).as_ref() == Ok(transition) {
        return format!("W{number}");
    }
    let order = index_order(transition.neighbourhood());
    let table: BitVec<u8, Msb0> = (0..1 << order.len())
        .map(|index: usize| {
            let live = order.iter().rev().enumerate().filter(|(place, _)| index >> place & 1 == 1);
            let live: Vec<u8> = live.map(|(_, &bit)| bit).collect();
            transition.next(live.contains(&0), live.iter().sum())
        })
        .collect();
    format!("MAP{}", BASE64.encode(table.as_raw_slice()))
}
