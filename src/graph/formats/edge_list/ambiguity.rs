//! Tables that could be read in two ways. Each is refused with both readings, unless the file
//! proves one of them or the options choose one.

use ahash::AHashSet;

use crate::common::error::{Error, Hint, Result};
use crate::files::table::{Row, find_column, is_mostly, is_numeric, usual_width};
use crate::graph::formats::collector::{Collector, is_infinite};
use crate::graph::formats::fields::{digits, shown};
use crate::graph::formats::headings::ID_HEADINGS;

fn column(rows: &[Row], at: usize) -> impl Iterator<Item = &[u8]> {
    rows.iter().filter_map(move |row| Some(&**row.get(at)?))
}

pub fn are_unique(rows: &[Row], at: usize) -> bool {
    AHashSet::from_iter(column(rows, at)).len() == rows.len()
}

/// Refuses a table that may be an adjacency matrix. `rows` are all of the file's if `is_whole`.
pub fn refuse_matrix(header: &Row, rows: &[Row], is_whole: bool) -> Result<()> {
    let width = usual_width(rows).max(header.len());
    let is_labelled =
        header.len() > 2 && column(rows, 0).take(width - 1).eq(header[1..].iter().map(|it| &**it));
    let is_entry = |text: &Vec<u8>| text.is_empty() || is_numeric(text);
    let is_none = |text: Option<&Vec<u8>>| {
        text.is_none_or(|it| {
            it.is_empty()
                || is_infinite(it)
                || str::from_utf8(it).is_ok_and(|it| it.parse() == Ok(0.0))
        })
    };
    let has_no_loops = || rows.iter().enumerate().all(|(at, row)| is_none(row.get(at)));
    let is_symmetric = || {
        (0..width * width)
            .all(|at| rows[at / width].get(at % width) == rows[at % width].get(at / width))
    };
    // Three edges with weights, or four with times too, are square as well.
    let is_square = match is_whole {
        true => {
            rows.len() == width
                && width > 2
                && (width > 4 && header.is_empty() || has_no_loops() || is_symmetric())
        }
        false => width > rows.len(),
    };
    if is_labelled || is_square && rows.iter().flatten().all(is_entry) {
        let cause = "the table is square, so it may be an adjacency matrix or a list of edges";
        return Err(Error::invalid(cause).with_hint(Hint::MatrixOrEdges));
    }
    Ok(())
}

/// Refuses a table whose first two columns may not be the ends of its edges. Its headings do not
/// say.
pub fn refuse_other_ends(header: &Row, rows: &[Row]) -> Result<()> {
    let has_numbers = [0, 1, 2].map(|at| is_mostly(rows, at, is_numeric));
    // The ends of edges meet: a value in one of their columns turns up in the other.
    let overlap = |a, b| {
        let [a, b] = [a, b].map(|at| AHashSet::from_iter(column(rows, at)));
        a.intersection(&b).count() as f64 / a.union(&b).count() as f64
    };
    let (first_two, last_two, outer_two) = (overlap(0, 1), overlap(1, 2), overlap(0, 2));
    let is_id = |at| column(rows, at).all(|text| digits(text).is_some());
    let is_headed_as_ids = !header.is_empty() && find_column(&header[..1], ID_HEADINGS).is_some();
    let number = |row: &Row, at: usize| digits(row.get(at)?);
    let counts_up = rows.len() > 1
        && [0, 1]
            .into_iter()
            .any(|first| (first..).zip(rows).all(|(it, row)| number(row, 0) == Some(it)));
    let has_loop = |a: usize, b: usize| rows.iter().any(|row| row.get(a) == row.get(b));
    // The tails of a path or a cycle count up too, and so can those of a few edges by chance.
    let is_path = rows.windows(2).all(|pair| pair[0].get(1) == pair[1].first());
    let is_likelier = rows.len() >= 10
        || has_loop(0, 1)
        || last_two > 0.0 && last_two >= first_two && !has_loop(1, 2);
    let may_be_numbered = match has_numbers {
        [_, true, true] => is_id(1) && is_id(2) && counts_up && !is_path && is_likelier,
        [true, false, false] => counts_up,
        _ => false,
    };
    if may_be_numbered
        || is_headed_as_ids && are_unique(rows, 0)
        || !has_numbers[2] && last_two > first_two.max(outer_two)
    {
        let cause = "the first column may number or name the rows, so the vertices may be in \
                     columns 2 and 3, or in 1 and 2";
        return Err(Error::invalid(cause).with_hint(Hint::FirstColumnsOr(2)));
    }
    let is_third_a_label = match has_numbers {
        [_, true, _] | [false, false, true] => true,
        [true, false, third] => !third,
        [false, false, false] => first_two > 0.0 && outer_two == 0.0,
    };
    if !is_third_a_label {
        let cause = "the second column may be a relation, so the vertices may be in columns 1 and \
                     3, or in 1 and 2";
        return Err(Error::invalid(cause).with_hint(Hint::FirstColumnsOr(1)));
    }
    Ok(())
}

/// Refuses a table without a header whose fields after the `ends` may be further neighbours.
pub fn refuse_adjacency_list(rows: &[Row], ends: [usize; 2]) -> Result<()> {
    let first_extra = ends[0].max(ends[1]) + 1;
    let extras = || rows.iter().flat_map(|row| row.iter().skip(first_extra));
    let vertices = AHashSet::from_iter(ends.iter().flat_map(|&at| column(rows, at)));
    let has_names = extras().any(|text| !is_numeric(text) && vertices.contains(&**text));
    let is_ragged = rows.iter().any(|row| row.len() != rows[0].len());
    let is_mutual = || {
        let pairs = AHashSet::from_iter(
            rows.iter().flat_map(|row| row[1..].iter().map(|head| (&row[0], head))),
        );
        pairs.iter().all(|&(tail, head)| tail != head && pairs.contains(&(head, tail)))
    };
    let has_ids = ends == [0, 1]
        && extras().next().is_some()
        && rows.iter().flatten().all(|text| digits(text).is_some());
    if has_names && is_ragged || has_ids && are_unique(rows, 0) && (is_ragged || is_mutual()) {
        let cause = "the fields after the two vertices may be more neighbours, which need a row \
                     each unless the file is METIS, or they may be weights";
        return Err(Error::invalid(cause).with_hint(Hint::ChooseWeightColumn));
    }
    Ok(())
}

/// A first row that may give the size of the graph: `VERTICES EDGES`, or `ROWS COLUMNS ENTRIES` as
/// in a Matrix Market file. Only the end of the file shows whether it does.
pub struct FirstRow {
    text: String,
    line: u64,
    /// The vertices and the edges.
    counts: [u64; 2],
    /// Whether it is as wide as the other rows, so that it could be an edge. It is then read as
    /// one.
    pub is_edge: bool,
}

impl FirstRow {
    pub fn of(rows: &[Row], separator: u8, line: u64) -> Option<Self> {
        let (first, rest) = rows.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let is_edge = first.len() == usual_width(rest);
        let counts = match first.iter().map(|text| digits(text)).collect::<Option<Vec<_>>>()?[..] {
            [vertices, edges] => [vertices, edges],
            [rows, columns, entries] if rows == columns => [rows, entries],
            _ => return None,
        };
        // A wider or narrower edge among others of its kind is no size.
        let is_alone = is_edge || rest.iter().all(|row| row.len() != first.len());
        is_alone.then(|| Self { text: shown(&first.join(&separator)), line, counts, is_edge })
    }

    /// Fails if it has been read as an edge and the counts fit `arcs`, or has been skipped and they
    /// do not.
    pub fn check(&self, arcs: &Collector<'_, u64>) -> Result<()> {
        let (text, skipped) = (&self.text, usize::from(self.is_edge));
        let [vertices, edges] = self.counts;
        let fits = (arcs.ends.len() + arcs.closed.len() - skipped) as u64 == edges
            && arcs.ends.as_flattened().iter().skip(2 * skipped).all(|&id| id <= vertices);
        let (cause, hint) = match (self.is_edge, fits) {
            (true, true) => (
                "may be the counts of the vertices and edges below it, or an edge",
                Hint::CountsOrEdge,
            ),
            (false, false) => (
                "is neither an edge like those below it, with or without a weight, nor their \
                 counts",
                Hint::HasHeader,
            ),
            _ => return Ok(()),
        };
        Err(Error::invalid(format!("{text} {cause}")).with_hint(hint).at_line(self.line))
    }
}
