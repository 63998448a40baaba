//! Moving AI maps, and bare rows of the same characters or of 0 and 1.

use bitvec::vec::BitVec;

use super::ReadOptions;
use super::fields::{count, sample_lines, shown, words};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::files::{Scanner, table};
use crate::graph::loaded::check_grid;
use crate::graph::{Grid, Loaded, Vertex};

/// Ground, swamp and a warehouse's stations can be walked on. Walls and trees cannot, and water is
/// a case of its own.
fn is_free(cell: u8) -> Option<bool> {
    match cell {
        b'.' | b'G' | b'S' | b'E' => Some(true),
        b'#' | b'@' | b'O' | b'T' | b'W' => Some(false),
        _ => None,
    }
}

/// Whether `head`, the start of a file, has the header of a map or is mostly rows of cells.
pub fn looks_like(head: &[u8]) -> bool {
    let lines = Vec::from_iter(sample_lines(head).take(100).map(<[u8]>::trim_ascii));
    let has_key = |key: &[u8]| {
        let first_words = lines.iter().take(5).filter_map(|line| words(line).next());
        first_words.into_iter().any(|word| word.eq_ignore_ascii_case(key))
    };
    // An edge needs a separator. So a line without one counts as a row, even if it has a stray
    // character.
    let is_row = |line: &&&[u8]| {
        line.iter().any(|&cell| is_free(cell).is_some())
            && !line.iter().any(|byte| b" \t,;|".contains(byte))
    };
    let has_free_cell = lines.iter().filter(is_row).any(|row| row.contains(&b'.'));
    let has_edge = lines.iter().any(|line| !is_row(&line) && line[0].is_ascii_digit());
    has_key(b"height") && has_key(b"width")
        || lines.first().is_some_and(|line| line.eq_ignore_ascii_case(b"type octile"))
        || has_free_cell && !has_edge && 2 * lines.iter().filter(is_row).count() > lines.len()
}

#[derive(Default)]
struct Rows<'a> {
    /// Further letters that stand for free cells.
    marks: &'a [u8],
    /// The cells that have one of those letters, each with its letter.
    marked: Vec<(Vertex, u8)>,
    /// The size that the header gives. Without a header, the first row sets the width.
    width: Option<u64>,
    height: Option<u64>,
    count: u64,
    free: BitVec<u64>,
    water: BitVec<u64>,
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let rows = read_rows(scanner, &[], options.memory)?;
    let mut grid = rows.grid()?;
    rows.water.iter_ones().for_each(|cell| grid.add_water(cell as Vertex));
    Ok(Loaded::of_grid(grid))
}

/// Reads a map on which the letters in `marks` are free cells too. Also returns the cells that have
/// such a letter, in reading order. Water is an obstacle.
pub fn read_marked(
    scanner: &mut Scanner<'_>,
    marks: &[u8],
    memory: MemoryLimit,
) -> Result<(Grid, Vec<(Vertex, u8)>)> {
    let rows = read_rows(scanner, marks, memory)?;
    Ok((rows.grid()?, rows.marked))
}

fn read_rows<'a>(
    scanner: &mut Scanner<'_>,
    marks: &'a [u8],
    memory: MemoryLimit,
) -> Result<Rows<'a>> {
    let mut rows = Rows { marks, ..Rows::default() };
    while scanner.next_filled_line()?.is_some() {
        let line = scanner.line_bytes()?.trim_ascii();
        if rows.count > 0 || !rows.take_heading(line)? {
            let cells = table::binary_row(line);
            let symbols = cells
                .map(|cells| Vec::from_iter(cells.iter().map(|&it| if it { b'@' } else { b'.' })));
            rows.push(symbols.as_deref().unwrap_or(line))?;
        }
        let claimed = u128::from(rows.width.unwrap_or(0)) * u128::from(rows.height.unwrap_or(0));
        // The caller copies the marks into lists of its own.
        let memory = memory.less(2 * size_of_val(&rows.marked[..]) as u64);
        check_grid(memory, claimed.max(rows.free.len() as u128))?;
    }
    if let Some(height) = rows.height.filter(|&height| rows.count < height) {
        return Err(Error::invalid(format!(
            "the file is cut short: it ends after {} of the {height} rows that the header gives",
            rows.count
        )));
    }
    Ok(rows)
}

impl Rows<'_> {
    fn grid(&self) -> Result<Grid> {
        let (width, height) = (self.width.unwrap_or(0) as usize, self.count as usize);
        Grid::from_fn(width, height, |x, y| self.free[y * width + x])
    }

    /// Records what a line of the header says. Returns false if `line` is not part of the header.
    fn take_heading(&mut self, line: &[u8]) -> Result<bool> {
        match Vec::from_iter(words(&line.to_ascii_lowercase()).take(3))[..] {
            [b"width", width] => self.width = Some(count(width)?),
            [b"height", height] => self.height = Some(count(height)?),
            [b"type", _] | [b"map"] => {}
            [b"#", word, ..] if word.iter().any(u8::is_ascii_alphanumeric) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Records the cell at `column` of `row` as marked, or fails if its letter is not one of the
    /// marks.
    fn mark(&mut self, row: &[u8], column: usize) -> Result<()> {
        if self.marks.contains(&row[column]) {
            self.marked.push((self.free.len() as Vertex, row[column]));
            return Ok(());
        }
        let marks = String::from_iter(self.marks.iter().flat_map(|&mark| [' ', mark.into()]));
        Err(Error::invalid(format!(
            "{:?} in column {} is not a free cell (. G S E{marks}) or an obstacle (# @ O T W)",
            String::from_utf8_lossy(&row[column..]).chars().next().unwrap_or_default(),
            column + 1
        )))
    }

    fn push(&mut self, row: &[u8]) -> Result<()> {
        for (column, &cell) in row.iter().enumerate() {
            let is_free =
                is_free(cell).map_or_else(|| self.mark(row, column).map(|()| true), Ok)?;
            if cell == b'W' {
                self.water.resize(self.free.len(), false);
                self.water.push(true);
            }
            self.free.push(is_free);
        }
        self.count += 1;
        let width = *self.width.get_or_insert(row.len() as u64);
        if row.len() as u64 != width {
            let cause = format!(
                "the row {} has {} cells, and the map is {width} wide",
                shown(row),
                row.len()
            );
            return Err(Error::invalid(cause));
        }
        match self.height.filter(|&height| self.count > height) {
            Some(height) => Err(Error::invalid(format!(
                "there are more rows than the {height} that the header gives"
            ))),
            None => Ok(()),
        }
    }
}
