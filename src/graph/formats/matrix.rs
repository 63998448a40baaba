//! An adjacency matrix as a table. The entry in row `i` and column `j` is the weight of the arc
//! from `i` to `j`. As in scipy, 0 and `inf` mean that there is none, and so does an empty field.

use super::ReadOptions;
use super::collector::{Collector, is_infinite};
use super::decimal::Decimal;
use super::fields::shown;
use super::number_table::{NumberTable, counts_from_0};
use super::vertex_ids::VertexIds;
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::Loaded;

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let mut table = NumberTable::new(scanner);
    let (headings, labels) = (table.headings.take(), usize::from(table.has_row_labels));
    let is_numbered = headings.as_ref().is_none_or(counts_from_0);
    let (mut arcs, mut ids) = (Collector::new(options), VertexIds::new(is_numbered));
    let (mut rows, mut width) = (0, headings.as_ref().map_or(0, Vec::len));
    // The ids of names count up too, as long as each is new.
    for (index, name) in (0..).zip(headings.iter().flatten()) {
        if ids.id(name, &mut arcs)? != index {
            return Err(Error::invalid(format!("two columns are headed {}", shown(name))));
        }
    }
    while let Some(row) = table.next_row(scanner)? {
        let heading = headings.as_ref().and_then(|headings| headings.get(rows));
        if let Some(heading) =
            heading.filter(|&heading| labels == 1 && *heading != row[0] && !is_numbered)
        {
            let (label, heading) = (shown(&row[0]), shown(heading));
            return Err(Error::invalid(format!(
                "the row of {label} stands where the columns have {heading}"
            )));
        }
        for (column, text) in (0..).zip(row.iter().skip(labels)) {
            if !text.is_empty() && !is_infinite(text) && Decimal::parse(text, b'.')?.units != 0 {
                arcs.push_weighted([rows as u64, column], text, b'.')?;
            }
        }
        arcs.push_closed([rows as u64; 2])?;
        (rows, width) = (rows + 1, width.max(row.len() - labels));
    }
    match rows == width && rows > 0 && headings.is_none_or(|headings| headings.len() == rows) {
        true => ids.finish(arcs),
        false => Err(Error::invalid(format!(
            "the matrix has {rows} rows and {width} columns, and only a square one is a graph"
        ))),
    }
}
