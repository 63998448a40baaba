//! Rows of 0 and 1, as people type them and as numpy prints or saves an array. 1 is alive.

use super::coordinates::refuse_spreadsheet_notation;
use super::input::{Builder, Context, Cursor};
use super::syntax::words;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::files::table::binary_row;
use crate::life::Universe;

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let builder = Builder::new(context.choose_rule("B3/S23")?, context);
    let corner = builder.placement(0, 0);
    let (mut cursor, mut width) = (Cursor::new(builder, corner), None);
    while scanner.next_filled_line()?.is_some() {
        refuse_spreadsheet_notation(&scanner.text())?;
        if words(&scanner.text()).next().is_none() {
            continue;
        }
        let line = scanner.line()?;
        let cells = binary_row(line.as_bytes())
            .ok_or_else(|| Error::invalid(format!("{} is not a row of 0 and 1", quoted(&line))))?;
        let width = *width.get_or_insert(cells.len());
        if cells.len() != width {
            return Err(Error::invalid(format!(
                "the row has {} cells, and the first has {width}",
                cells.len()
            )));
        }
        cells.into_iter().try_for_each(|is_alive| cursor.draw(is_alive, 1))?;
        cursor.skip_rows(1)?;
    }
    Ok(cursor.finish()?.finish(context))
}
