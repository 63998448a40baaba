//! A cost for each cell of a grid: a table with a row for each of the grid's, or a PGM image.

use std::io::Read;

use super::fields::{count, shown, words};
use super::number_table::{NumberTable, counts_from_0};
use crate::common::error::{Error, Result};
use crate::common::number::Numeral;
use crate::files::{Scanner, decode, netpbm, read_more, refuse_foreign_file};

/// The most bytes before the pixels of a binary image.
const MAX_HEADER_BYTES: usize = 1 << 16;

/// Reads the costs in reading order. `size` is the grid's width and height.
pub fn read(input: impl Read, size: [usize; 2], warnings: &mut Vec<String>) -> Result<Vec<f64>> {
    let (mut input, mut start) = (decode(Box::new(input))?, Vec::new());
    read_more(&mut input, 2, &mut start)?;
    if start == b"P5" {
        read_more(&mut input, MAX_HEADER_BYTES + 2 * size[0] * size[1], &mut start)?;
        return read_binary_image(&start[2..], size);
    }
    let mut scanner = Scanner::non_empty(Box::new(start[..].chain(input)))?;
    let costs = match netpbm::word(&mut scanner.head()) {
        b"P2" => read_plain_image(&mut scanner, size),
        [b'P', b'1'..=b'7'] => {
            Err(Error::invalid("the image is not in shades of grey; save it as PGM"))
        }
        _ => refuse_foreign_file(scanner.head())
            .and_then(|()| read_table(&mut scanner, size, warnings)),
    };
    costs.map_err(|error| error.at_line(scanner.line_number()))
}

/// Checks the width, the height and the largest value that an image's header gives. Returns the
/// last.
fn check_header(header: [u64; 3], [width, height]: [usize; 2]) -> Result<u64> {
    match header {
        [across, down, _] if [across, down] != [width as u64, height as u64] => {
            Err(Error::invalid(format!(
                "the image is {across} x {down}, and the grid is {width} x {height}"
            )))
        }
        [.., largest @ 1..=65535] => Ok(largest),
        _ => Err(Error::invalid("the largest value of a PGM image is from 1 to 65535")),
    }
}

fn read_binary_image(mut rest: &[u8], size: [usize; 2]) -> Result<Vec<f64>> {
    let [width, height, largest] = [(); 3].map(|()| count(netpbm::word(&mut rest)));
    let bytes = if check_header([width?, height?, largest?], size)? < 256 { 1 } else { 2 };
    // Exactly one blank ends the header, because the first pixel may look like another.
    let (pixels, wanted) = (rest.get(1..).unwrap_or_default(), bytes * size[0] * size[1]);
    if pixels.len() != wanted {
        return Err(Error::invalid(format!(
            "it has {} bytes of pixels, not {wanted}",
            pixels.len()
        )));
    }
    let value = |pixel: &[u8]| pixel.iter().fold(0.0, |high, &low| 256.0 * high + f64::from(low));
    Ok(pixels.chunks(bytes).map(value).collect())
}

fn read_plain_image(scanner: &mut Scanner<'_>, size: [usize; 2]) -> Result<Vec<f64>> {
    let (mut header, mut costs, cells) = (Vec::new(), Vec::new(), size[0] * size[1]);
    while scanner.next_filled_line()?.is_some() && costs.len() <= cells {
        let line = scanner.line_bytes()?.split(|&byte| byte == b'#').next().unwrap_or_default();
        for word in words(line) {
            match header[..] {
                [] => header.push(0),
                [_, width, height] => {
                    header.push(check_header([width, height, count(word)?], size)?)
                }
                [_] | [_, _] => header.push(count(word)?),
                _ => costs.push(cost(word, costs.len(), size[0])?),
            }
        }
    }
    match costs.len() == cells {
        true => Ok(costs),
        false => {
            Err(Error::invalid(format!("the image does not have the {cells} pixels of the grid")))
        }
    }
}

fn read_table(
    scanner: &mut Scanner<'_>,
    [width, height]: [usize; 2],
    warnings: &mut Vec<String>,
) -> Result<Vec<f64>> {
    let (mut table, mut costs) = (NumberTable::new(scanner), Vec::new());
    let (labels, has_headings) = (usize::from(table.has_row_labels), table.headings.is_some());
    // Only the number of rows tells the headings 0, 1, 2 from costs.
    let mut may_be_headings = false;
    let wrong_size = |what| Error::invalid(format!("{what}, and the grid is {width} x {height}"));
    while let Some(row) = table.next_row(scanner)? {
        may_be_headings |= costs.is_empty() && !has_headings && counts_from_0(row);
        if row.len() != width + labels {
            return Err(wrong_size(format!("the row has {} costs", row.len() - labels)));
        }
        if costs.len() == width * height {
            if !std::mem::take(&mut may_be_headings) {
                return Err(wrong_size(format!("there are more than {height} rows")));
            }
            warnings.push(
                "the first row of the costs counts the columns, and is taken as headings"
                    .to_owned(),
            );
            costs.drain(..width);
        }
        for field in row.iter().skip(labels) {
            costs.push(cost(field, costs.len(), width)?);
        }
    }
    match costs.len() / width {
        rows if rows < height => Err(wrong_size(format!("the costs end after row {rows}"))),
        _ => Ok(costs),
    }
}

/// Parses the cost of the cell with this `index`. It may have a decimal comma.
fn cost(text: &[u8], index: usize, width: usize) -> Result<f64> {
    let refusal = |cause| {
        Error::invalid(format!("the cost {} in column {} {cause}", shown(text), index % width + 1))
    };
    if text.contains(&b',') && Numeral::parse(text, b',').is_some_and(|it| it.may_group_thousands())
    {
        return Err(refusal(
            "may have a decimal comma or thousands; write it with a point or none",
        ));
    }
    match String::from_utf8_lossy(text).replace(',', ".").parse::<f64>() {
        Ok(cost) if cost >= 0.0 => Ok(cost),
        Ok(cost) if cost < 0.0 => Err(refusal("is negative; the cost of an obstacle is inf")),
        _ => Err(refusal("is not a number; the cost of an obstacle is inf")),
    }
}
