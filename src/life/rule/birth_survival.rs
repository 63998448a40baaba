//! The birth and survival notation: `B3/S23`, `23/3`, `B2/S34H` and `B3/S2-i34q`.

use std::sync::LazyLock;

use super::{MANY_STATES, Reason, Transition};
use crate::life::Neighbourhood;

const UNKNOWN: &str = "is unknown; write birth and survival as in B3/S23 (if it names a rule table, \
                       those are not supported, nor are rules of more than two states)";

/// Parses a rule that has been put in lower case.
pub(super) fn parse(text: &str) -> Result<Transition, Reason> {
    refuse_other_lattices(text)?;
    let (text, neighbourhood) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(text), _) => (text, Neighbourhood::Hexagonal),
        (_, Some(text)) => (text, Neighbourhood::VonNeumann),
        _ => (text, Neighbourhood::Moore),
    };
    let text = without_state_count_of_two(text);
    refuse_other_families(text)?;
    let (birth, survival) = halves(text).ok_or(UNKNOWN)?;
    // The name of a rule table, such as `Turmite_1N`, can have the shape of two halves.
    let is_list = |half: &str| {
        !half.starts_with(|c: char| !c.is_ascii_digit())
            && half.chars().all(|c| c.is_ascii_digit() || "-omp".contains(c) || LETTERS.contains(c))
    };
    if !is_list(birth) || !is_list(survival) {
        return Err(UNKNOWN.into());
    }
    let shapes = [parse_half(birth, neighbourhood)?, parse_half(survival, neighbourhood)?];
    Ok(Transition::by_shape(neighbourhood, |alive, shape| {
        shapes[usize::from(alive)][usize::from(shape)]
    }))
}

/// A Generations rule of two states, such as `23/3/2`, is an ordinary rule.
fn without_state_count_of_two(text: &str) -> &str {
    match text.rsplit_once('/') {
        Some((rule, "2" | "c2" | "g2")) if rule.contains('/') => rule,
        _ => text.strip_prefix("g2").filter(|rule| rule.starts_with('b')).unwrap_or(text),
    }
}

/// LifeViewer's triangular and tripod rules end in letters of their own, and count up to 12 as X, Y
/// and Z.
fn refuse_other_lattices(text: &str) -> Result<(), Reason> {
    let has_suffix = |suffix| {
        text.strip_suffix(suffix).is_some_and(|rest| {
            rest.chars().all(|c| "0123456789bs/xyzc".contains(c)) && rest.contains(['/', 's'])
        })
    };
    if ["l", "le", "lv", "li", "lo", "lb", "lr"].into_iter().any(has_suffix) {
        return Err("is a triangular rule, and those are not supported".into());
    }
    if has_suffix("ht") {
        return Err("is a hexagonal tripod rule, and those are not supported".into());
    }
    Ok(())
}

fn refuse_other_families(text: &str) -> Result<(), Reason> {
    let digit_after = |letter| {
        text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if digit_after('r') && text.contains(',') || text.matches(',').count() == 4 {
        return Err("is a Larger than Life rule, and those are not supported".into());
    }
    if text.starts_with('m') && text.matches([',', ';']).count() >= 15 {
        return Err("is a Margolus rule, and those are not supported".into());
    }
    if text.matches('/').count() >= 2 || digit_after('g') {
        return Err(format!("is a Generations rule: {MANY_STATES}"));
    }
    Ok(())
}

/// Splits a rule into its list for birth and its list for survival.
fn halves(text: &str) -> Option<(&str, &str)> {
    let (first, second) = match text.split_once(['/', '_']) {
        Some(halves) => halves,
        None if text.starts_with('b') => text.split_at(text.find('s').unwrap_or(text.len())),
        None if text.starts_with('s') => text.split_at(text.find('b').unwrap_or(text.len())),
        None => return None,
    };
    // Bare digits are survival and then birth.
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    Some((birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)))
}

/// For each shape of neighbours, whether a list such as `2-i34q` includes it.
fn parse_half(mut text: &str, neighbourhood: Neighbourhood) -> Result<[bool; 256], Reason> {
    let mut taken = [false; 256];
    while let Some(digit) = text.chars().next() {
        let count = digit.to_digit(10).ok_or(UNKNOWN)? as u8;
        let most = neighbourhood.size();
        if usize::from(count) > most {
            return Err(format!("counts {count} neighbours where a cell has {most}"));
        }
        let end = text[1..].find(|c: char| c.is_ascii_digit()).map_or(text.len(), |at| at + 1);
        let (letters, excluded) = match text[1..end].strip_prefix('-') {
            Some("") => return Err("has a minus sign with no letters after it".into()),
            Some(letters) => (letters, true),
            None => (&text[1..end], end == 1),
        };
        check_letters(count, letters, neighbourhood)?;
        for shape in shapes_of(count) {
            let listed = letter_of(shape).is_some_and(|letter| letters.contains(letter));
            taken[usize::from(shape)] |= listed != excluded;
        }
        text = &text[end..];
    }
    Ok(taken)
}

fn check_letters(count: u8, letters: &str, neighbourhood: Neighbourhood) -> Result<(), Reason> {
    match letters.chars().find(|&letter| !letters_for(count).contains(letter)) {
        Some('-') => Err(UNKNOWN.into()),
        _ if !letters.is_empty() && neighbourhood != Neighbourhood::Moore => {
            Err("has letters, which are not supported together with H or V".into())
        }
        Some(letter) => Err(format!("has the letter {letter} after {count}, which names no shape")),
        None => Ok(()),
    }
}

/// Formats a rule in its canonical form. Returns `None` if this notation cannot express it.
pub(super) fn format(transition: &Transition) -> Option<String> {
    let neighbourhood = transition.neighbourhood();
    let half = |alive| -> Option<String> {
        let counts = 0..=neighbourhood.size() as u8;
        if transition.is_totalistic() {
            let taken = counts.filter(|&count| transition.next(alive, count));
            return Some(taken.map(|count| count.to_string()).collect());
        }
        let terms = counts.map(|count| format_term(count, |shape| transition.next(alive, shape)));
        terms.collect::<Option<_>>().filter(|_| neighbourhood == Neighbourhood::Moore)
    };
    Some(format!("B{}/S{}{}", half(false)?, half(true)?, neighbourhood.suffix()))
}

/// Formats the shapes of `count` neighbours for which `taken` holds, such as `2-i`. Returns `None`
/// if the choice is not the same under rotation and reflection.
fn format_term(count: u8, taken: impl Fn(u8) -> bool) -> Option<String> {
    let letters = |wanted: bool| -> String {
        let shapes = shapes_of(count).filter(|&shape| taken(shape) == wanted);
        let letters: std::collections::BTreeSet<char> = shapes.filter_map(letter_of).collect();
        letters.into_iter().collect()
    };
    let (with, without) = (letters(true), letters(false));
    if with.contains(|letter| without.contains(letter)) {
        None
    } else if !shapes_of(count).any(&taken) {
        Some(String::new())
    } else if without.is_empty() {
        Some(count.to_string())
    } else if without.len() + 1 < with.len() {
        Some(format!("{count}-{without}"))
    } else {
        Some(format!("{count}{with}"))
    }
}

/// Alan Hensel's letters, which name the shapes of a cell's neighbours up to rotation and
/// reflection.
const LETTERS: &str = "cekainyqjrtwz";

/// One shape for each letter, for 1 to 4 neighbours, in the order of `LETTERS`.
const SHAPES: [&[u8]; 4] = [
    &[0x02, 0x01],
    &[0x0a, 0x05, 0x09, 0x03, 0x11, 0x22],
    &[0x2a, 0x15, 0x25, 0x07, 0x0e, 0x0b, 0x29, 0x23, 0x0d, 0x13],
    &[0xaa, 0x55, 0x2d, 0x0f, 0x1b, 0x2e, 0x2b, 0x27, 0x35, 0x17, 0x39, 0x36, 0x33],
];

/// The letter of a shape. The shapes with no neighbours and with all eight have no letter.
fn letter_of(shape: u8) -> Option<char> {
    static TABLE: LazyLock<[Option<char>; 256]> = LazyLock::new(|| {
        let mut table = [None; 256];
        for (&shape, letter) in SHAPES.iter().flat_map(|row| row.iter().zip(LETTERS.chars())) {
            // Bits run round the compass: two places are a quarter turn, and reversal is a mirror.
            let mirrored = shape.reverse_bits().rotate_left(1);
            for turn in [0, 2, 4, 6] {
                for image in [shape.rotate_left(turn), mirrored.rotate_left(turn)] {
                    table[usize::from(image)] = Some(letter);
                    if image.count_ones() < 4 {
                        table[usize::from(!image)] = Some(letter);
                    }
                }
            }
        }
        table
    });
    TABLE[usize::from(shape)]
}

/// The letters that exist for a number of neighbours.
fn letters_for(count: u8) -> &'static str {
    match count.min(8 - count) {
        0 => "",
        fewer => &LETTERS[..SHAPES[usize::from(fewer) - 1].len()],
    }
}

/// All shapes that have `count` live neighbours.
fn shapes_of(count: u8) -> impl Iterator<Item = u8> {
    (0..=255u8).filter(move |shape| shape.count_ones() == u32::from(count))
}
