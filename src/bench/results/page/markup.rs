//! A page as a list of plain blocks, and writing that as HTML or as Markdown.

use crate::common::text::joined;
use crate::render::html::{escaped, page};

const TITLE: &str = "lifebench results";

/// A piece of a page. All its text is plain, and each writer escapes it in its own way.
pub enum Block {
    Section(String),
    Subsection(String),
    Paragraph(String),
    List(Vec<String>),
    /// `name` never comes from a user, so it is safe in a file name.
    Figure {
        name: String,
        description: String,
        svg: String,
    },
    /// The first column and the last are text, and those between are figures.
    Table {
        headings: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

/// One HTML file that loads nothing else.
pub fn html(blocks: &[Block]) -> String {
    let element = |tag: &str, text: &str| format!("<{tag}>{}</{tag}>", escaped(text));
    let elements =
        |tag: &str, texts: &[String]| joined(texts.iter().map(|it| element(tag, it)), "");
    let write = |block: &Block| match block {
        Block::Section(text) => element("h2", text),
        Block::Subsection(text) => element("h3", text),
        Block::Paragraph(text) => element("p", text),
        Block::List(items) => format!("<ul>{}</ul>", elements("li", items)),
        // plotters has escaped the text inside a plot.
        Block::Figure { name, description, svg } => format!(
            "<figure id=\"{name}\"><div class=\"wide\" role=\"img\" aria-label=\"{0}\" \
             tabindex=\"0\">\n{svg}</div><figcaption>{0}</figcaption></figure>",
            escaped(description)
        ),
        Block::Table { headings, rows } => format!(
            "<div class=\"wide\" tabindex=\"0\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}\n\
             </tbody></table></div>",
            elements("th", headings),
            joined(rows.iter().map(|row| format!("<tr>{}</tr>", elements("td", row))), "\n")
        ),
    };
    let body = joined(blocks.iter().map(write), "\n");
    page(TITLE, &body)
}

/// A Markdown page. `file_of` gives the name of the file that holds a figure.
pub fn markdown(blocks: &[Block], file_of: impl Fn(&str) -> String) -> String {
    let line = |cells: &Vec<String>| {
        format!("| {} |", Vec::from_iter(cells.iter().map(|it| markdown_text(it))).join(" | "))
    };
    let write = |block: &Block| match block {
        Block::Section(text) => format!("## {}", markdown_text(text)),
        Block::Subsection(text) => format!("### {}", markdown_text(text)),
        Block::Paragraph(text) => markdown_paragraph(text),
        Block::List(items) => {
            Vec::from_iter(items.iter().map(|it| format!("- {}", markdown_paragraph(it))))
                .join("\n")
        }
        Block::Figure { name, description, .. } => {
            format!("![{name}]({})\n\n{}", as_link(&file_of(name)), markdown_paragraph(description))
        }
        Block::Table { headings, rows } => {
            let rule = format!("|---|{}---|", "--:|".repeat(headings.len() - 2));
            Vec::from_iter([line(headings), rule].into_iter().chain(rows.iter().map(line)))
                .join("\n")
        }
    };
    Vec::from_iter([format!("# {TITLE}")].into_iter().chain(blocks.iter().map(write))).join("\n\n")
        + "\n"
}

/// HTML's special characters become entities, because not every renderer honours a backslash there.
fn markdown_text(text: &str) -> String {
    let escape = |character| match character {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Escapes text that starts a line. There, a leading `-` or `1.` needs escaping too, because it
/// would start a list.
fn markdown_paragraph(text: &str) -> String {
    let text = markdown_text(text.trim_start());
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let marks: &[char] = if digits.is_empty() { &['-', '+', '='] } else { &['.', ')'] };
    if rest.starts_with(marks) { format!("{digits}\\{rest}") } else { text }
}

fn as_link(file: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    file.bytes().map(encode).collect()
}
