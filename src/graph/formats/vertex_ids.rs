//! Turning the ids or names in an edge list into vertices.
//!
//! Only the ids and names that an edge uses become vertices, and they are numbered in sorted order.
//! So large ids cost no memory, and the order of the rows does not matter.

use ahash::AHashMap;
use rayon::prelude::*;

use super::collector::Collector;
use super::decimal::Decimal;
use super::fields::{digits, shown};
use crate::common::error::{Error, Hint, Result};
use crate::common::memory::zeroed;
use crate::common::number::Numeral;
use crate::common::text::quoted;
use crate::graph::names::{Naming, decode_name, find_similar_names, normalise_name};
use crate::graph::{Loaded, Vertex};

pub enum VertexIds {
    Numbered,
    /// Each name has an id, which counts the different names that came before it in the file.
    Named(AHashMap<Vec<u8>, u64>),
}

impl VertexIds {
    pub fn new(is_numbered: bool) -> Self {
        if is_numbered { Self::Numbered } else { Self::Named(AHashMap::new()) }
    }

    #[inline]
    pub fn id(&mut self, text: &[u8], arcs: &mut Collector<'_, u64>) -> Result<u64> {
        let Self::Named(ids) = self else {
            return digits(text).map_or_else(|| id_from_float(text), Ok);
        };
        if let Some(&id) = ids.get(text) {
            return Ok(id);
        }
        // These come from stray quotes that join two rows, and from the end of a DOS file.
        if text.contains(&b'\n') || text.contains(&0x1a) {
            let cause = format!("the vertex {} holds a line break or Ctrl-Z", shown(text));
            return Err(Error::invalid(cause));
        }
        arcs.hold(bytes_for_name(text))?;
        let id = ids.len() as u64;
        ids.insert(text.to_vec(), id);
        Ok(id)
    }

    pub fn finish(self, arcs: Collector<'_, u64>) -> Result<Loaded> {
        let Self::Named(ids) = self else { return finish_numbered(arcs) };
        let mut named = Vec::from_iter(
            ids.into_iter().map(|(name, id)| (normalise_name(decode_name(name)), id)),
        );
        named.par_sort_unstable();
        let (mut names, mut vertex_of) = (Vec::<String>::new(), zeroed(named.len())?);
        for (name, id) in named {
            // One name may have come in several encodings, or with its accents stored in several
            // ways.
            if names.last() != Some(&name) {
                names.push(name);
            }
            vertex_of[id as usize] = (names.len() - 1) as Vertex;
        }
        let warning = find_similar_names(&names).map(|[one, other]| {
            format!(
                "{} and {} look alike, but are taken as two vertices",
                quoted(one),
                quoted(other)
            )
        });
        let mut loaded =
            arcs.finish(names.len() as u64, Naming::Texts(names), |id| vertex_of[id as usize])?;
        loaded.warnings.extend(warning);
        Ok(loaded)
    }
}

/// An upper bound on the memory for one name, including its key in the search for lookalikes. In
/// that key, a ligature can expand to ten times its bytes.
fn bytes_for_name(name: &[u8]) -> usize {
    224 + name.iter().map(|byte| if byte.is_ascii() { 3 } else { 24 }).sum::<usize>()
}

fn finish_numbered(arcs: Collector<'_, u64>) -> Result<Loaded> {
    let ids = [arcs.ends.as_flattened(), arcs.closed.as_flattened()];
    let highest = ids.iter().filter_map(|ids| ids.iter().copied().max()).max().unwrap_or(0);
    if highest > 2 * (ids[0].len() + ids[1].len()) as u64 {
        let mut used = ids.concat();
        used.par_sort_unstable();
        used.dedup();
        used.shrink_to_fit();
        arcs.check(used.len() as u64)?;
        let vertex_of: AHashMap<u64, Vertex> = used.iter().copied().zip(0..).collect();
        return arcs.finish(used.len() as u64, Naming::Numbers(used), |id| vertex_of[&id]);
    }
    // The ids are dense enough for a look-up table. The table first marks the ids that are used,
    // and then holds their vertices.
    let mut vertex_of = zeroed::<Vertex>(highest as usize + 1)?;
    ids.into_iter().flatten().for_each(|&id| vertex_of[id as usize] = 1);
    let mut used = Vec::new();
    for (id, vertex) in (0..).zip(&mut vertex_of).filter(|(_, is_used)| **is_used == 1) {
        *vertex = used.len() as Vertex;
        used.push(id);
    }
    let (lowest, count) = (used[0], used.len() as u64);
    if highest - lowest + 1 == count {
        return arcs
            .finish(count, Naming::Consecutive(lowest..highest + 1), |id| (id - lowest) as Vertex);
    }
    arcs.finish(count, Naming::Numbers(used), |id| vertex_of[id as usize])
}

/// Parses an id that is written as a float. Data frames and `numpy.savetxt` write 12 as `12.0` or
/// `1.200000e+01`.
fn id_from_float(text: &[u8]) -> Result<u64> {
    let cause = match Numeral::parse(text, b'.') {
        None => "is not a number, as the others are",
        Some(number) if number.decimal_places() < 0 && !is_round_id(text, &number) => {
            "may have lost digits, as spreadsheets round long numbers"
        }
        Some(number) => match Decimal::from_numeral(&number) {
            Some(Decimal { units: id @ 0.., decimals: 0, is_exact: true }) => return Ok(id as u64),
            _ => "is out of range: ids are whole numbers from 0 to 2^64 - 1",
        },
    };
    Err(Error::invalid(format!("the vertex {} {cause}", shown(text)))
        .with_hint(Hint::NamedVertices))
}

/// Whether `text` is a round number as R writes it, such as `1e+05` or `1.2e+07`. R takes that form
/// only where it is exact and the shorter one. Other programs drop digits, but then keep 6 or more.
fn is_round_id(text: &[u8], number: &Numeral<'_>) -> bool {
    let digits = number.digits().count() as i64;
    digits <= 5 && text.contains(&b'e') && (text.len() as i64) < digits - number.decimal_places()
}
