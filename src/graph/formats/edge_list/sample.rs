//! What the first rows of an edge list show: their separator, their header and their kinds of field.

use super::row::{BLANKS, Row};
use crate::graph::formats::decimal::Spelling;
use crate::graph::formats::headings;

/// A header is looked for under at most so many rows of titles.
const MOST_TITLES: usize = 8;

pub type Fields = Vec<Vec<u8>>;

/// The rows that have fields. One that cannot be split is left for the reader to refuse.
pub fn rows(lines: &[&[u8]], separator: u8) -> Vec<Fields> {
    let mut row = Row::default();
    let fields = |line: &&[u8]| {
        row.split_at(line, separator).ok().filter(|()| row.width() > 0)?;
        Some((0..row.width()).map(|column| row.field(line, column).to_vec()).collect())
    };
    lines.iter().filter_map(fields).collect()
}

/// The separator that makes most rows start with two numbers, if that is most of them, or else
/// the first that splits most rows. Names may hold spaces, so blanks come last.
pub fn separator(lines: &[&[u8]]) -> u8 {
    let tallies = [b'\t', b';', b',', b'|', BLANKS].map(|separator| {
        let rows = rows(lines, separator);
        let split = rows.iter().filter(|row| row.len() > 1);
        let is_id = |text: &Vec<u8>| Spelling::of(text, b'.').is_some();
        let numeric = split.clone().filter(|row| row[..2].iter().all(is_id)).count();
        (separator, numeric, split.count(), rows.len())
    });
    let most_numeric = tallies.iter().rev().max_by_key(|&&(_, numeric, ..)| numeric);
    let splits_most =
        |&&(_, _, split, rows): &&(u8, usize, usize, usize)| split > 0 && 2 * split >= rows;
    let best = most_numeric.filter(|&&(_, numeric, _, rows)| 2 * numeric > rows);
    best.or(tallies.iter().find(splits_most)).map_or(BLANKS, |tally| tally.0)
}

/// How many rows are titles, and whether a header follows them.
pub fn leading_rows(rows: &[Fields], has_header: Option<bool>) -> (usize, bool) {
    let top = &rows[..rows.len().min(MOST_TITLES + 1)];
    let is_edge = |row: &Fields| row.len() > 1 && row[..2].iter().all(|text| is_numeric(text));
    let mut above_edges = top.iter().take_while(|row| !is_edge(row));
    let under_titles = above_edges.position(|row| named_ends(row).is_some());
    // Single letters further down are more likely to be vertices.
    match under_titles.filter(|&titles| titles == 0 || top[titles][0].len() != 1) {
        Some(titles) if has_header != Some(false) => return (titles, true),
        _ => {}
    }
    let width = usual_width(rows);
    let is_title = |&(index, row): &(usize, &Fields)| {
        let below = &rows[index + 1..];
        let is_odd = row.len() == 1 || row.len() != width && is_numbered(below, [0, 1]);
        is_odd && !is_edge(row) && !below.is_empty()
    };
    let titles = top.iter().enumerate().take_while(is_title).count();
    let [first, below @ ..] = &rows[titles..] else { return (titles, false) };
    let is_over_numbers = |(column, text): (usize, &Vec<u8>)| {
        !is_numeric(text) && is_mostly(below, column, is_numeric)
    };
    // A row of numbers with one bad field is a damaged edge.
    let is_damaged = 2 * first.iter().filter(|text| is_numeric(text)).count() > first.len();
    let looks_like_header =
        !is_edge(first) && !is_damaged && first.iter().enumerate().any(is_over_numbers);
    (titles, has_header.unwrap_or(looks_like_header))
}

pub fn named_ends(header: &Fields) -> Option<[usize; 2]> {
    headings::ends(|name| (0..header.len()).find(|&column| heading(header, column) == name))
}

pub fn heading(header: &Fields, column: usize) -> String {
    header.get(column).map(|text| headings::word(text)).unwrap_or_default()
}

pub fn is_numbered(rows: &[Fields], ends: [usize; 2]) -> bool {
    let ids = || rows.iter().flat_map(|row| ends.iter().filter_map(|&column| row.get(column)));
    // Codes such as 02134 keep their zeros.
    let is_code = ids().any(|id| matches!(id[..], [b'0', b'0'..=b'9', ..]))
        && ids().zip(ids().skip(1)).all(|(a, b)| a.len() == b.len());
    !is_code && ends.iter().all(|&column| is_mostly(rows, column, is_numeric))
}

/// Whether at least two in three of a column's fields pass, so that one bad field changes nothing.
pub fn is_mostly(rows: &[Fields], column: usize, passes: fn(&[u8]) -> bool) -> bool {
    let fields = rows.iter().filter_map(|row| row.get(column));
    let passed = fields.clone().filter(|text| passes(text)).count();
    passed > 0 && 3 * passed >= 2 * fields.count()
}

/// The commonest number of fields, and of those that tie, the largest.
pub fn usual_width(rows: &[Fields]) -> usize {
    let mut widths = Vec::from_iter(rows.iter().map(Vec::len));
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// Whether it is meant as a number, if perhaps not a valid one.
pub fn is_numeric(text: &[u8]) -> bool {
    let bare = Vec::from_iter(text.iter().copied().filter(|byte| !b",. '$%".contains(byte)));
    let is_float = || str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok());
    Spelling::of(&bare, b'.').is_some() || is_float()
}
