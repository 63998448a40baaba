//! Reading routes and tickets from CSV files.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Board;
use super::sheet::{Schema, Sheet};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::common::text::quoted;
use crate::files::load_source;
use crate::graph::find_similar_names;

const ROUTES: Schema = Schema {
    rows: "routes",
    number: &["length", "distance", "trains", "weight", "cost"],
    colours: &["colours", "colour", "colors", "color"],
};
const TICKETS: Schema =
    Schema { rows: "tickets", number: &["points", "value", "score"], colours: &[] };

impl Board {
    /// The USA board: 36 cities, 78 routes and 30 tickets.
    pub fn usa() -> Self {
        const USA_ROUTES: &[u8] = include_bytes!("../../../data/rail/usa-routes.csv");
        const USA_TICKETS: &[u8] = include_bytes!("../../../data/rail/usa-tickets.csv");
        let (mut board, memory) = (Self::new(), MemoryLimit::new(u64::MAX));
        board.read_routes(USA_ROUTES, memory).expect("the built-in routes are sound");
        board.read_tickets(USA_TICKETS, memory).expect("the built-in tickets are sound");
        board
    }

    /// Adds routes and their cities from a table with the rows `from,to,length[,colours]`. The
    /// colours of parallel tracks are joined by `+`.
    ///
    /// Returns warnings for the user. After an error the board is unchanged.
    pub fn read_routes(&mut self, input: impl Read, memory: MemoryLimit) -> Result<Vec<String>> {
        let mut board = self.clone();
        let mut warnings = Sheet::read(input, memory)?.for_each(&ROUTES, |row| {
            let ([from, to], colours) = (row.cities, row.colours);
            if colours.parse::<f64>().is_ok() {
                return Err(Error::invalid(format!("{} is not a colour", quoted(colours))));
            }
            board.add_city(from)?;
            board.add_city(to)?;
            colours.split('+').try_for_each(|colour| {
                let colour = if colour.is_empty() { "grey" } else { colour };
                board.add_route(from, to, row.number, colour).map(drop)
            })
        })?;
        if let Some([a, b]) = find_similar_names(board.cities()) {
            warnings.push(format!("{} and {} are taken as two cities", quoted(a), quoted(b)));
        }
        *self = board;
        Ok(warnings)
    }

    /// Replaces the tickets with those of a table with the rows `from,to,points`.
    ///
    /// Returns warnings for the user. After an error the board is unchanged.
    pub fn read_tickets(&mut self, input: impl Read, memory: MemoryLimit) -> Result<Vec<String>> {
        let sheet = Sheet::read(input, memory)?;
        let old = std::mem::take(&mut self.tickets);
        let added = sheet.for_each(&TICKETS, |row| {
            self.add_ticket(row.cities[0], row.cities[1], row.number).map(drop)
        });
        added.inspect_err(|_| self.tickets = old)
    }

    /// [`Self::read_routes`] from a file, or from standard input if `source` is `-`.
    pub fn load_routes(
        &mut self,
        source: impl AsRef<OsStr>,
        memory: MemoryLimit,
    ) -> Result<Vec<String>> {
        with_input(source.as_ref(), |input| self.read_routes(input, memory))
    }

    /// [`Self::read_tickets`] from a file, or from standard input if `source` is `-`.
    pub fn load_tickets(
        &mut self,
        source: impl AsRef<OsStr>,
        memory: MemoryLimit,
    ) -> Result<Vec<String>> {
        with_input(source.as_ref(), |input| self.read_tickets(input, memory))
    }
}

fn with_input<T>(source: &OsStr, read: impl FnMut(&mut dyn Read) -> Result<T>) -> Result<T> {
    let read = RefCell::new(read);
    let from_file = |path: &Path| read.borrow_mut()(&mut File::open(path)?);
    load_source(source, |mut input| read.borrow_mut()(&mut input), from_file)
}
