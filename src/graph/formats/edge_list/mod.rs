//! Edge lists: SNAP, KONECT, CSV and TSV, as programs and spreadsheets save them.
//!
//! The [`Layout`] is worked out once, from the first rows. Every later row must keep to it, so a
//! damaged row is an error and is never taken for a new kind of vertex. A table that has two
//! plausible readings is refused by [`ambiguity`].

mod ambiguity;
mod collection;
mod layout;

use super::collector::Collector;
use super::decimal::Decimal;
use super::fields::shown;
use super::vertex_ids::VertexIds;
use super::{ReadOptions, WeightColumn};
use crate::common::error::{Error, Hint, Result};
use crate::files::Scanner;
use crate::files::table::{self, RowReader};
use crate::graph::Loaded;
use collection::Heading;
use layout::Layout;

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let heading = Heading::read(scanner.whole_lines());
    let mut layout = Layout::find(scanner, &heading, options)?;
    let (mut arcs, mut ids) = (Collector::new(options), VertexIds::new(layout.is_numbered));
    let (mut reader, mut rows_to_skip) = (RowReader::new(layout.separator), layout.preamble_rows);
    let may_be_wider = options.weight_column != WeightColumn::Guess;
    let mut first_doubtful_comment = None;
    while let Some((row, _)) = reader.next_row(scanner, |line, number| {
        if let Some((ends, weight)) = plain_edge(line, &layout).filter(|_| rows_to_skip == 0) {
            return arcs.push(ends, weight).map(|()| true);
        }
        if first_doubtful_comment.is_none() && is_comment(line) && layout.could_be_an_edge(line) {
            first_doubtful_comment = Some(number);
        }
        Ok(is_comment(line))
    })? {
        if rows_to_skip > 0 {
            rows_to_skip -= 1;
            continue;
        }
        let field = |column| row.get(column).unwrap_or_default();
        let text = || shown(&Vec::from_iter(row).join(&layout.separator));
        let [tail, head] = layout.ends.map(field);
        if row.len() > layout.width && !may_be_wider {
            return Err(layout.too_many_fields(&text()));
        } else if tail.is_empty() || head.is_empty() {
            return Err(layout.missing_vertex(&text()));
        } else if layout.repeats_header(tail, head) {
            continue;
        }
        let ends = [ids.id(tail, &mut arcs)?, ids.id(head, &mut arcs)?];
        match layout.weight {
            Some(at) => arcs
                .push_weighted(ends, field(at), layout.decimal_point)
                .map_err(|error| layout.bad_weight(error, field(at), at))?,
            None => arcs.push(ends, None)?,
        }
    }

    if arcs.ends.is_empty() && arcs.closed.is_empty() {
        return Err(Error::invalid("there are no edges in the file").with_hint(Hint::ReadAsMap));
    }
    layout.first_row.iter().try_for_each(|row| row.check(&arcs))?;
    layout
        .warnings
        .extend(heading.apply(&mut arcs, layout.is_numbered)?.into_iter().map(|it| (it, None)));
    if let Some(line) = first_doubtful_comment {
        let warning = format!("line {line} is taken as a comment");
        layout.warn(warning + "; quote a name that starts with #, % or //", None);
    }
    Ok(ids.finish(arcs)?.with_first_warnings(layout.warnings))
}

/// The fast path for the rows of most large files: two or three whole numbers, with one separator
/// between them. Returns `None` for any other line, which then takes the general path.
#[inline]
fn plain_edge(line: &[u8], layout: &Layout) -> Option<([u64; 2], Option<Decimal>)> {
    const MAX_DIGITS: usize = 18;
    let mut at = 0;
    let mut number = || {
        let (start, mut value) = (at, 0u64);
        while let Some(digit @ 0..10) = line.get(at).map(|byte| byte.wrapping_sub(b'0')) {
            (value, at) = (value.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
        }
        let is_alone = line.get(at).is_none_or(|&byte| byte == layout.separator);
        at += 1;
        (is_alone && (1..=MAX_DIGITS).contains(&(at - 1 - start))).then_some(value)
    };
    let edge = match (layout.is_numbered, layout.ends, layout.weight) {
        (true, [0, 1], None) => ([number()?, number()?], None),
        (true, [0, 1], Some(2)) => ([number()?, number()?], Some(Decimal::whole(number()? as i64))),
        _ => return None,
    };
    (at >= line.len()).then_some(edge)
}

#[inline]
fn is_comment(line: &[u8]) -> bool {
    table::is_comment(line) || matches!(line.trim_ascii_start(), [b'%', ..] | [b'/', b'/', ..])
}
