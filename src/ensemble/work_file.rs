//! The CSV file in which a sweep or a census keeps its work: locking it, and reading it back.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::ByteRecord;

use crate::common::text::{joined, quoted};
use crate::files::table::{self, RowReader};
use crate::files::{Scanner, Target, check_writable};
use crate::{Error, Result};

/// Keeps a second process from working in the same file. The lock is on a hidden file beside it,
/// because the file itself may be replaced.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn new(path: &Path) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::invalid(cause).in_file(path.display()));
        let Target::File(real) = check_writable(path)? else {
            return refuse("work can be resumed only from a regular file");
        };
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let path = real.with_file_name(format!(".{name}.lock"));
        let file = File::options().append(true).create(true).open(&path);
        let file = file.map_err(|error| Error::from(error).in_file(path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                refuse("another process is working in it; give each shard a file of its own")
            }
            // The file systems of some clusters have no locks, which must not prevent the work.
            _ => Ok(Self { path, _file: file }),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that is left behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

/// Opens the file at `path`, or returns `None` if there is none.
pub fn open_if_there(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).map_err(|error| Error::from(error).in_file(path.display())),
    }
}

/// The fields of a row, by their headings.
pub struct Fields<'a> {
    headings: &'a [&'a str],
    /// The column of each heading.
    columns: &'a [usize],
    record: &'a ByteRecord,
}

impl Fields<'_> {
    pub fn text(&self, heading: &str) -> Result<&str> {
        let index =
            self.headings.iter().position(|&it| it == heading).expect("the heading is known");
        let field = self.record.get(self.columns[index]).unwrap_or_default();
        str::from_utf8(field).map_err(|_| Error::invalid(format!("its {heading} is not UTF-8")))
    }

    pub fn get<T: FromStr>(&self, heading: &str) -> Result<T> {
        self.parse(heading, |text| text.parse().ok())
    }

    /// A whole number, which pandas may have written as `76.0`. One such as `1.2E+07` is refused,
    /// because it has been rounded.
    pub fn whole<T: FromStr>(&self, heading: &str) -> Result<T> {
        self.parse(heading, |text| text.strip_suffix(".0").unwrap_or(text).parse().ok())
    }

    pub fn parse<T>(&self, heading: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text = self.text(heading)?;
        parse(text).ok_or_else(|| {
            Error::invalid(format!("{} is not a value for the column {heading}", quoted(text)))
        })
    }
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Merging,
    /// The file will be written again, which would lose any column that its user has added.
    Resuming,
}

/// Visits the rows of a table that has the given `headings`, in any order. `kind` names what writes
/// such a table. Another program may have saved it again, and several may have been joined end to
/// end.
pub fn read_rows(
    input: impl io::Read,
    (kind, headings): (&str, &[&str]),
    purpose: Purpose,
    mut visit: impl FnMut(&Fields<'_>) -> Result<()>,
) -> Result<()> {
    let mut scanner = Scanner::new(Box::new(input))?;
    let separator =
        table::guess_separator(&scanner.sample_lines(), table::DELIMITERS, headings.len());
    let (mut reader, mut columns, mut width) = (RowReader::new(separator), Vec::new(), 0);
    while let Some((record, line)) =
        reader.next_row(&mut scanner, |line, _| Ok(table::is_comment(line)))?
    {
        let refuse = |cause: String| Err(Error::invalid(cause).at_line(line));
        if let Some(found) = find_columns(record, headings) {
            let named = record.iter().filter(|field| !field.is_empty()).count();
            if purpose == Purpose::Resuming && named > headings.len() {
                return refuse(format!(
                    "it has a column that a {kind} would not keep; write to another file"
                ));
            }
            (columns, width) = (found, record.len());
        } else if record.len() > width {
            return refuse(format!(
                "this is not from a {kind}, whose columns are {}",
                joined(headings, ", ")
            ));
        } else {
            visit(&Fields { headings, columns: &columns, record })
                .map_err(|error| error.at_line(line))?;
        }
    }
    Ok(())
}

/// The column of each of `headings`, if `record` is a header that has them all.
fn find_columns(record: &ByteRecord, headings: &[&str]) -> Option<Vec<usize>> {
    // Each of several joined files may start with a byte order mark.
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let names = || record.iter().map(|field| field.strip_prefix(MARK).unwrap_or(field));
    headings
        .iter()
        .map(|it| names().position(|name| name.eq_ignore_ascii_case(it.as_bytes())))
        .collect()
}
