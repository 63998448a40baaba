//! The header that binary PBM and PGM images share.

/// Takes the header's next word, passing over blanks and comments.
pub fn word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let split_at_first = |text: &'a [u8], is_end: fn(&u8) -> bool| {
        text.split_at(text.iter().position(is_end).unwrap_or(text.len()))
    };
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest = split_at_first(rest, |byte| b"\r\n".contains(byte)).1.trim_ascii_start();
    }
    let word;
    (word, *rest) = split_at_first(rest, u8::is_ascii_whitespace);
    word
}
