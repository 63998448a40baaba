//! Edge lists with Python's values in them, as networkx writes them or as `print` shows its edges.
//!
//! ```text
//! a b {'weight': 2.5, 'kind': 'toll'}
//! (0, 0) (0, 1) 4
//! ('a', 'b', {'weight': 2.5}),
//! ```

use super::collector::Collector;
use super::fields::{digits, sample_lines, shown};
use super::headings::WEIGHT_HEADINGS;
use super::vertex_ids::VertexIds;
use super::{Column, ReadOptions, WeightColumn};
use crate::common::error::{Error, Hint, Result};
use crate::files::Scanner;
use crate::files::table::{SAMPLE_LINES, is_comment, is_numeric};
use crate::graph::Loaded;

/// Splits `text` at each of `separators` that is outside brackets, and outside the quotes of a
/// value. It returns `None` if a bracket or a quote does not close.
fn split<'a>(text: &'a [u8], separators: &[u8]) -> Option<Vec<&'a [u8]>> {
    let (mut parts, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    let mut bytes = text.iter().copied().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if quote.is_some() => _ = bytes.next(),
            _ if quote.is_some() => quote = quote.filter(|&open| open != byte),
            // The apostrophe of O'Brien opens nothing.
            b'\'' | b'"'
                if !text[..at]
                    .last()
                    .is_some_and(|it| it.is_ascii_alphanumeric() || !it.is_ascii()) =>
            {
                quote = Some(byte)
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && separators.contains(&byte) => {
                parts.push(&text[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    let parts = parts.into_iter().map(<[u8]>::trim_ascii).filter(|part| !part.is_empty());
    (depth == 0 && quote.is_none()).then(|| parts.collect())
}

/// A value without its quotes, or without the `np.float64(...)` that numpy puts around a number.
fn bare(value: &[u8]) -> &[u8] {
    match value {
        [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] => inner,
        [b'n', b'p', b'.', call @ .., b')'] => {
            call.splitn(2, |&byte| byte == b'(').nth(1).map_or(value, bare)
        }
        _ => value,
    }
}

struct Edge<'a> {
    ends: [&'a [u8]; 2],
    /// A dictionary or a weight.
    data: Option<&'a [u8]>,
}

impl<'a> Edge<'a> {
    /// Names may hold spaces, so blanks are the last separator that is tried.
    fn parse(line: &'a [u8]) -> Option<Self> {
        let whole = split(line, b",")?;
        let fields = match whole[..] {
            [tuple @ [b'(', inner @ .., b')']] if split(tuple, b" \t")?.len() == 1 => {
                split(inner, b",")?
            }
            _ => [b"\t", b";", b",", b"|", b" "]
                .iter()
                .find_map(|&it| split(line, it).filter(|fields| fields.len() > 1))?,
        };
        let (&[tail, head], data) =
            fields.split_first_chunk().filter(|(_, data)| data.len() < 2)?;
        (!head.starts_with(b"{"))
            .then(|| Self { ends: [tail, head].map(bare), data: data.first().copied() })
    }

    /// The keys and values of its dictionary, if it has one.
    fn attributes(&self) -> Option<Vec<[&'a [u8]; 2]>> {
        let [b'{', inner @ .., b'}'] = self.data? else { return None };
        let pair = |entry| <[_; 2]>::try_from(split(entry, b":")?).ok().map(|pair| pair.map(bare));
        split(inner, b",")?.into_iter().map(pair).collect()
    }
}

/// Whether the first row of `head` ends in a dictionary, or is made of tuples.
pub fn looks_like(head: &[u8]) -> bool {
    let first = sample_lines(head).find(|line| !is_comment(line)).unwrap_or_default().trim_ascii();
    let is_tuple = |text: &[u8]| {
        matches!(text, [b'(', .., b')'] | [b'(', .., b')', b',']) && text.contains(&b',')
    };
    first.ends_with(b"}") && !first.starts_with(b"{") && first.contains(&b'{')
        || Edge::parse(first)
            .is_some_and(|edge| is_tuple(first) || edge.ends.into_iter().all(is_tuple))
}

/// The attribute that holds the weights, and a warning if others might.
fn weight_key(
    sample: &[Edge<'_>],
    options: &ReadOptions,
) -> Result<(Option<Vec<u8>>, Option<String>)> {
    let attributes = Vec::from_iter(sample.iter().filter_map(Edge::attributes).flatten());
    let has = |key: &str| attributes.iter().any(|pair| pair[0] == key.as_bytes());
    let key = match options.columns.as_ref().map(|columns| (&columns.ends, &columns.weight)) {
        None | Some(([Column::Number(1), Column::Number(2)], None)) => {
            WEIGHT_HEADINGS.iter().copied().find(|key| has(key))
        }
        Some(([Column::Number(1), Column::Number(2)], Some(Column::Heading(key)))) if has(key) => {
            Some(&**key)
        }
        _ => {
            return Err(Error::invalid(
                "the columns of this file are 1,2 and then the name of an attribute that it has",
            ));
        }
    };
    let other = attributes.iter().find(|[_, value]| key.is_none() && is_numeric(value));
    let warning = other.map(|[name, _]| {
        let name = shown(name);
        format!("no attribute is called `weight`, so every arc weighs 1, though {name} has numbers")
    });
    Ok((Some(key.unwrap_or("weight").into()), warning))
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let lines = sample_lines(scanner.whole_lines()).filter(|line| !is_comment(line));
    let sample = Vec::from_iter(lines.take(SAMPLE_LINES).filter_map(Edge::parse));
    let is_numbered = !options.named_vertices
        && sample.iter().flat_map(|edge| edge.ends).all(|end| digits(end).is_some());
    let has_weights = !options.ignore_weights && options.weight_column != WeightColumn::None;
    let (key, warning) = if has_weights { weight_key(&sample, options)? } else { (None, None) };
    let has_data = sample.first().is_some_and(|edge| edge.data.is_some());

    let (mut arcs, mut ids) = (Collector::new(options), VertexIds::new(is_numbered));
    while scanner.next_filled_line()?.is_some() {
        if is_comment(scanner.piece()) {
            continue;
        }
        let line = scanner.line_bytes()?;
        let edge = Edge::parse(line).filter(|edge| edge.data.is_some() == has_data).ok_or_else(|| {
            let data = if has_data { " and a dictionary or a weight" } else { "" };
            Error::invalid(format!(
                "expected two vertices{data}, not {}; if names have spaces, separate the fields \
                 with tabs",
                shown(line)
            ))
        })?;
        let ends = [ids.id(edge.ends[0], &mut arcs)?, ids.id(edge.ends[1], &mut arcs)?];
        let weight = match (&key, edge.data, edge.attributes()) {
            (None, ..) | (_, None, _) => None,
            // networkx too takes a missing weight as 1.
            (Some(key), _, Some(pairs)) => {
                Some(pairs.iter().find(|it| it[0] == key).map_or(&b"1"[..], |it| it[1]))
            }
            (_, Some(weight), None) => Some(bare(weight)),
        };
        match weight {
            Some(weight) => arcs.push_weighted(ends, weight, b'.')?,
            None => arcs.push(ends, None)?,
        }
    }
    if arcs.ends.is_empty() && arcs.closed.is_empty() {
        return Err(Error::invalid("there are no edges in the file"));
    }
    let warnings = Vec::from_iter(warning.map(|warning| (warning, Some(Hint::ChooseColumns))));
    Ok(ids.finish(arcs)?.with_first_warnings(warnings))
}
