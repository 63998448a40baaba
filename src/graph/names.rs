//! The names that a file gives to its vertices.

use std::ops::Range;

use ahash::AHashMap;
use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use super::Vertex;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;

/// The names of a graph's vertices: numbers, text, or `x,y` on a grid.
#[derive(Clone, Debug)]
pub struct Names(pub(super) Naming);

#[derive(Clone, Debug)]
pub(super) enum Naming {
    /// The vertices have the numbers in this range.
    Consecutive(Range<u64>),
    /// The number of each vertex, in rising order.
    Numbers(Vec<u64>),
    /// The name of each vertex, in sorted order.
    Texts(Vec<String>),
    Cells {
        width: u64,
        height: u64,
    },
    /// The vertices are numbered from 0, but `x,y` is understood too.
    Mesh {
        width: u64,
        height: u64,
    },
}

impl Names {
    /// The name of a vertex. It may hold any character that was in the file, including control
    /// characters.
    ///
    /// # Panics
    /// It may panic if the graph has no such vertex.
    pub fn name(&self, vertex: Vertex) -> String {
        let index = u64::from(vertex);
        match &self.0 {
            Naming::Consecutive(numbers) => (numbers.start + index).to_string(),
            Naming::Numbers(numbers) => numbers[vertex as usize].to_string(),
            Naming::Texts(texts) => texts[vertex as usize].clone(),
            Naming::Cells { width, .. } => format!("{},{}", index % width, index / width),
            Naming::Mesh { .. } => index.to_string(),
        }
    }

    /// The vertex called `name`. If there is none, the error says what names the graph has.
    pub fn vertex(&self, name: &str) -> Result<Vertex> {
        let bare = name.trim().trim_matches('"');
        let number = bare.parse::<u64>().ok();
        let index = match &self.0 {
            Naming::Consecutive(numbers) => {
                number.filter(|number| numbers.contains(number)).map(|n| n - numbers.start)
            }
            Naming::Numbers(numbers) => number.and_then(|number| position(numbers, &number)),
            Naming::Texts(texts) => {
                [name, bare].iter().find_map(|&name| position(texts, &normalise_name(name.into())))
            }
            &Naming::Cells { width, height } => cell(bare, width, height),
            &Naming::Mesh { width, height } => {
                number.filter(|&number| number < width * height).or(cell(bare, width, height))
            }
        };
        let outside = || format!("{} is outside the graph; {}", quoted(name), self.describe());
        index.map(|index| index as Vertex).ok_or_else(|| Error::invalid(outside()))
    }

    /// Says what names the vertices have, for an error message.
    fn describe(&self) -> String {
        match &self.0 {
            Naming::Consecutive(numbers) if !numbers.is_empty() => {
                format!("its vertices are {} to {}", numbers.start, numbers.end - 1)
            }
            Naming::Numbers(numbers) if !numbers.is_empty() => format!(
                "its vertices are the numbers that its edges use, from {} to {}",
                numbers[0],
                numbers[numbers.len() - 1]
            ),
            Naming::Texts(texts) if !texts.is_empty() => {
                format!("its vertices have names such as {}", quoted(&texts[0]))
            }
            Naming::Cells { width, height } => {
                format!("its cells are x,y from 0,0 to {},{}", width - 1, height - 1)
            }
            Naming::Mesh { width, height } => {
                format!("its vertices are 0 to {}", width * height - 1)
            }
            _ => "it has no vertices".to_owned(),
        }
    }
}

/// Reads `name` as UTF-8 if it is valid, and otherwise as Windows-1252, which spreadsheets on
/// Windows save by default.
pub(crate) fn decode_name(name: Vec<u8>) -> String {
    String::from_utf8(name)
        .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
}

/// Normalises a name: accents are composed (Unicode NFC), and a run of spaces becomes one space.
pub(crate) fn normalise_name(mut name: String) -> String {
    while name.contains("  ") {
        name = name.replace("  ", " ");
    }
    if name.is_ascii() { name } else { name.nfc().collect() }
}

/// Two names that differ only in case, accents, width, spaces or punctuation, if there are any.
pub(crate) fn find_similar_names(names: &[String]) -> Option<[&str; 2]> {
    let mut seen = AHashMap::new();
    names.iter().find_map(|name| {
        let letters = name.nfkd().filter(|letter| letter.is_alphanumeric());
        let key = String::from_iter(letters.flat_map(char::to_lowercase));
        let has_letters = key.contains(char::is_alphabetic);
        seen.insert(key, name.as_str()).filter(|_| has_letters).map(|earlier| [earlier, name])
    })
}

fn position<T: Ord>(sorted: &[T], wanted: &T) -> Option<u64> {
    sorted.binary_search(wanted).ok().map(|index| index as u64)
}

/// Parses `3,4`, `3 4` or `(3, 4)`, and returns the cell's index in a grid of `width` x `height`.
fn cell(text: &str, width: u64, height: u64) -> Option<u64> {
    let words = text.split([',', ';', ' ', '\t', '"', '(', ')', '[', ']']);
    let mut numbers = words.filter(|word| !word.is_empty()).map(|word| word.parse::<u64>().ok());
    let (x, y) = (numbers.next()??, numbers.next()??);
    (numbers.next().is_none() && x < width && y < height).then(|| y * width + x)
}
