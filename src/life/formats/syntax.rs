//! Tags, `key=value` settings and lists of numbers, which several pattern formats share.

use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use crate::common::error::{Error, Result};
use crate::common::number::split_sign;
use crate::common::text::quoted;

/// The rest of `text` after `prefix`, which may be in either case.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(tail)
}

/// The rest of `line` after a tag such as `#R`, provided that the tag is a word of its own.
pub(super) fn after_tag<'a>(line: &'a str, tag: &str) -> Option<&'a str> {
    after(line, tag).filter(|rest| !rest.starts_with(char::is_alphabetic)).map(str::trim)
}

/// The `key=value` pairs of a line, with keys in lower case. A value runs up to the next key.
pub(super) fn settings(line: &str) -> impl Iterator<Item = (String, String)> {
    /// Splits text that stands before an `=` into the last value and the next key.
    fn split_key(text: &str) -> (&str, &str) {
        let text = text.trim_end();
        let value = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        (value, &text[value.len()..])
    }
    // The `==` that may pad a MAP rule separates nothing.
    let parts: Vec<String> = line.replace("==", "").split('=').map(str::to_owned).collect();
    (1..parts.len()).map(move |index| {
        let is_last = index + 1 == parts.len();
        let value = if is_last { &parts[index] } else { split_key(&parts[index]).0 };
        let key = split_key(&parts[index - 1]).1.to_ascii_lowercase();
        (key, value.trim().trim_end_matches([',', ';']).trim_end().to_owned())
    })
}

/// The part of `line` before any `#`.
pub(super) fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before)
}

/// The words of a line of coordinates, however they are bracketed and separated.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| {
        matches!(c, ',' | ';' | '"' | '(' | ')' | '[' | ']' | '{' | '}') || c.is_whitespace()
    };
    uncommented(line).split(is_separator).filter(|word| !word.is_empty())
}

/// Whether `word` is a whole number, of any size.
pub(super) fn is_integer(word: &str) -> bool {
    let (_, digits) = split_sign(word.as_bytes());
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

pub(super) fn integer(word: &str) -> Result<i64> {
    // Typeset text has a minus sign of its own.
    let parsed = word.parse().or_else(|_| word.replace('−', "-").parse::<i64>());
    parsed.map_err(|error| match error.kind() {
        PosOverflow | NegOverflow => {
            Error::invalid(format!("the number {} does not fit in 64 bits", quoted(word)))
        }
        _ => Error::invalid(format!("{} is not a whole number", quoted(word))),
    })
}

/// Parses exactly `N` whole numbers.
pub(super) fn integers<const N: usize>(text: &str) -> Result<[i64; N]> {
    numbers(text, integer)
}

/// Splits `text` into exactly `N` words, and parses each with `parse`.
pub(super) fn numbers<const N: usize>(
    text: &str,
    parse: impl Fn(&str) -> Result<i64>,
) -> Result<[i64; N]> {
    let miscounted = || Error::invalid(format!("expected {N} whole numbers in {}", quoted(text)));
    let (mut words, mut numbers) = (words(text), [0; N]);
    for number in &mut numbers {
        *number = parse(words.next().ok_or_else(miscounted)?)?;
    }
    words.next().map_or(Ok(numbers), |_| Err(miscounted()))
}

/// The error for a stray character at the start of `text`. `allowed` describes what may stand
/// there.
pub(super) fn unexpected(text: &[u8], allowed: &str) -> Error {
    let character: String =
        String::from_utf8_lossy(&text[..text.len().min(4)]).chars().take(1).collect();
    Error::invalid(format!("{} has no meaning in {allowed}", quoted(&character)))
}
