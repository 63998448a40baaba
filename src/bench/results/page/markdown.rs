//! A page as Markdown, with its plots in files beside it.

use super::{Block, TITLE};

pub fn page(blocks: &[Block], file_of: impl Fn(&str) -> String) -> String {
    let line = |cells: &Vec<String>| {
        format!("| {} |", Vec::from_iter(cells.iter().map(|it| escaped(it))).join(" | "))
    };
    let spell = |block: &Block| match block {
        Block::Section { text } => format!("## {}", escaped(text)),
        Block::Subsection { text } => format!("### {}", escaped(text)),
        Block::Paragraph { text } => opening(text),
        Block::List { items } => {
            Vec::from_iter(items.iter().map(|it| format!("- {}", opening(it)))).join("\n")
        }
        Block::Figure { name, description, .. } => {
            format!("![{name}]({})\n\n{}", as_link(&file_of(name)), opening(description))
        }
        Block::Table { headings, rows } => {
            let rule = format!("|---|{}---|", "--:|".repeat(headings.len() - 2));
            Vec::from_iter([line(headings), rule].into_iter().chain(rows.iter().map(line)))
                .join("\n")
        }
    };
    Vec::from_iter([format!("# {TITLE}")].into_iter().chain(blocks.iter().map(spell))).join("\n\n")
        + "\n"
}

/// Entities stand for the characters of HTML, because not every renderer honours a backslash there.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

/// At the start of a line, more could be taken for a list or a rule.
fn opening(text: &str) -> String {
    let text = escaped(text.trim_start());
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let marks: &[char] = if digits.is_empty() { &['-', '+', '='] } else { &['.', ')'] };
    if rest.starts_with(marks) { format!("{digits}\\{rest}") } else { text }
}

fn as_link(file: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    file.bytes().map(spell).collect()
}
