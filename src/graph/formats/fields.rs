//! Splitting lines into words and parsing counts, for all graph formats.

use crate::common::error::{Error, Result};
use crate::common::text::quoted;

/// The lines of `head`, the start of a file, that are not blank.
pub fn sample_lines(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    head.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.trim_ascii().is_empty())
}

#[inline]
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Splits `line` into exactly `N` words. `shape` shows in the error what they should have been.
#[inline]
pub fn exactly<'a, const N: usize>(line: &'a [u8], shape: &str) -> Result<[&'a [u8]; N]> {
    let mut words = words(line);
    let found = [(); N].map(|()| words.next().unwrap_or_default());
    if found[N - 1].is_empty() || words.next().is_some() {
        return Err(Error::invalid(format!("expected `{shape}`, not {}", shown(line))));
    }
    Ok(found)
}

/// Parses a number that is written in digits alone and is below 2^64.
#[inline]
pub fn digits(text: &[u8]) -> Option<u64> {
    if !(1..20).contains(&text.len()) {
        return str::from_utf8(text).ok()?.parse().ok();
    }
    text.iter().try_fold(0, |number, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then(|| number * 10 + u64::from(digit))
    })
}

/// Parses a size in a header.
pub fn count(word: &[u8]) -> Result<u64> {
    digits(word).ok_or_else(|| Error::invalid(format!("{} is not a count below 2^64", shown(word))))
}

/// Formats bytes from a user's file for a message.
pub fn shown(text: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(text.trim_ascii()))
}
