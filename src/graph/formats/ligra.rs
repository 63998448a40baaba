//! The adjacency format of Ligra, GBBS and the Problem Based Benchmark Suite.
//!
//! After the word `AdjacencyGraph` come the numbers of vertices and of arcs, where each vertex's
//! arcs start, and the head of each arc. Vertices are numbered from 0. A `WeightedAdjacencyGraph`
//! then has the weight of each arc.

use super::ReadOptions;
use super::collector::Collector;
use super::fields::{count, shown, words};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::graph::loaded::check_graph;
use crate::graph::names::Naming;
use crate::graph::{Loaded, Vertex};

/// Whether a file that starts with `word` has weights, if it is in this format.
pub fn has_weights(word: &[u8]) -> Option<bool> {
    let words = [&b"AdjacencyGraph"[..], b"WeightedAdjacencyGraph"];
    words.iter().position(|&it| it == word).map(|index| index == 1)
}

/// The words of a file, whatever lines they are on.
struct Words<'a, 'b> {
    scanner: &'a mut Scanner<'b>,
    /// The bytes of the current line that have been taken.
    taken: usize,
}

impl Words<'_, '_> {
    fn next(&mut self) -> Result<Option<&[u8]>> {
        while self.scanner.piece()[self.taken..].trim_ascii_start().is_empty() {
            self.taken = 0;
            if !self.scanner.next_line()? {
                return Ok(None);
            }
        }
        let line = self.scanner.line_bytes()?;
        let rest = line[self.taken..].trim_ascii_start();
        let word = words(rest).next();
        self.taken = line.len() - rest.len() + word.map_or(0, <[u8]>::len);
        Ok(word)
    }

    fn expect(&mut self, what: &str) -> Result<&[u8]> {
        self.next()?.ok_or_else(|| {
            Error::invalid(format!("the file is cut short: it ends among the {what}"))
        })
    }
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    let mut words = Words { scanner, taken: 0 };
    let first = words.expect("counts")?;
    let not_ligra = || Error::invalid(format!("expected `AdjacencyGraph`, not {}", shown(first)));
    let has_weights = has_weights(first).ok_or_else(not_ligra)?;
    let (vertices, arc_count) = (count(words.expect("counts")?)?, count(words.expect("counts")?)?);
    check_graph(options.memory, vertices.into(), arc_count.into(), has_weights)?;

    let mut starts = Vec::new();
    for _ in 0..vertices {
        let (start, allowed) = (
            count(words.expect("offsets")?)?,
            starts.last().map_or(0..=0, |&last| last..=arc_count),
        );
        if !allowed.contains(&start) {
            return Err(Error::invalid(format!(
                "the offset {start} is not from {} to {}",
                allowed.start(),
                allowed.end()
            )));
        }
        starts.push(start);
    }
    let (mut ends, mut tail) = (Vec::new(), 0);
    for arc in 0..arc_count {
        let head = count(words.expect("heads")?)?;
        if head >= vertices {
            return Err(Error::invalid(format!(
                "the vertex {head} is out of range: there are {vertices}, from 0 on"
            )));
        }
        tail += starts[tail + 1..].iter().take_while(|&&start| start <= arc).count();
        ends.push([tail as Vertex, head as Vertex]);
    }
    let mut arcs = Collector::new(options);
    for ends in ends {
        match has_weights {
            true => arcs.push_weighted(ends, words.expect("weights")?, b'.')?,
            false => arcs.push(ends, None)?,
        }
    }
    if words.next()?.is_some() {
        return Err(Error::invalid("there are more numbers than the header gives"));
    }
    arcs.finish(vertices, Naming::Consecutive(0..vertices), |vertex| vertex)
}
