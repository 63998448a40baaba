//! The format of METIS and KaHIP, for undirected graphs.
//!
//! The first line has the numbers of vertices and of edges. Then each vertex, from 1 on, has a line
//! with its neighbours, so every edge comes twice. Lines that start with `%` are comments.
//!
//! ```text
//! 3 2 1      the flag 1: each neighbour is followed by the weight of its edge
//! 2 5
//! 1 5 3 7
//! 2 7
//! ```
//!
//! The flag 10 puts weights of the vertex before its neighbours, as many as a fourth number in the
//! first line says, or else one. The flag 100 puts its size before those. Both are skipped.

use std::io::Write;

use xxhash_rust::xxh3::xxh3_64;

use super::ReadOptions;
use super::collector::Collector;
use super::fields::{digits, shown, words};
use crate::common::error::{Error, Hint, Result};
use crate::files::Scanner;
use crate::graph::names::Naming;
use crate::graph::{Arcs, Loaded, Scale, Vertex};

struct Header {
    vertices: u64,
    /// Twice the number of edges.
    arcs: u64,
    /// The numbers of a line that come before its neighbours.
    skipped: usize,
    has_weights: bool,
}

impl Header {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut numbers = words(line).map(digits);
        let [vertices, edges] = [numbers.next()??, numbers.next()??];
        let [flags, weights] =
            [numbers.next().unwrap_or(Some(0))?, numbers.next().unwrap_or(Some(1))?];
        let (1.., 0 | 1 | 10 | 11 | 100 | 101 | 110 | 111, ..1000, None) =
            (vertices, flags, weights, numbers.next())
        else {
            return None;
        };
        let skipped = (flags / 100 + flags / 10 % 10 * weights.max(1)) as usize;
        Some(Self { vertices, arcs: edges.checked_mul(2)?, skipped, has_weights: flags % 10 == 1 })
    }

    /// Calls `visit` with each neighbour on the line of the vertex `tail`, and with its weight if
    /// it has one.
    fn neighbours<'a>(
        &self,
        line: &'a [u8],
        tail: u64,
        mut visit: impl FnMut(u64, Option<&'a [u8]>) -> Result<()>,
    ) -> Result<()> {
        let mut words = words(line).skip(self.skipped);
        while let Some(word) = words.next() {
            let refusal = |cause| {
                Error::invalid(format!("the neighbour {} of vertex {tail} {cause}", shown(word)))
            };
            let Some(head) = digits(word).filter(|head| (1..=self.vertices).contains(head)) else {
                return Err(refusal(format!(
                    "is out of range: the header allows 1 to {}",
                    self.vertices
                )));
            };
            let weight = self
                .has_weights
                .then(|| words.next().ok_or_else(|| refusal("has no weight".to_owned())));
            visit(head, weight.transpose()?)?;
        }
        Ok(())
    }
}

fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"%")
}

/// Whether `head`, the start of a file, is METIS. The file has no signature, so the proof is that
/// the rows list each other, or that they have different lengths and exactly fill the header's
/// counts.
pub fn looks_like(head: &[u8]) -> bool {
    let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut lines =
        head.trim_ascii_end().split(|&byte| byte == line_end).filter(|line| !is_comment(line));
    let header = lines.find(|line| !line.trim_ascii().is_empty()).and_then(Header::parse);
    let Some(header) = header else { return false };
    let (mut arcs, mut rows, mut lengths) = (Vec::new(), 0, [usize::MAX, 0]);
    for line in lines {
        rows += 1;
        let before = arcs.len();
        let listed = header.neighbours(line, rows, |head, _| {
            arcs.push([rows, head]);
            Ok(())
        });
        if listed.is_err() || rows > header.vertices || arcs.len() as u64 > header.arcs {
            return false;
        }
        lengths = [lengths[0].min(arcs.len() - before), lengths[1].max(arcs.len() - before)];
    }
    let is_full = arcs.len() as u64 == header.arcs;
    arcs.retain(|&[_, head]| head <= rows || is_full);
    arcs.sort_unstable();
    let is_mutual =
        arcs.iter().all(|&[tail, head]| tail != head && arcs.binary_search(&[head, tail]).is_ok());
    is_mutual && (is_full && rows > 0 || arcs.len() >= 6)
        || is_full && rows == header.vertices && lengths[0] < lengths[1]
}

pub fn read(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    read_rows(scanner, options).map_err(|error| match error.hint() {
        None if options.format.is_none() => error.with_hint(Hint::ReadAsEdges),
        _ => error,
    })
}

fn read_rows(scanner: &mut Scanner<'_>, options: &ReadOptions) -> Result<Loaded> {
    scanner.read_comments(b'%', |_, _| Ok(()))?;
    let line = scanner.line_bytes()?;
    let header = Header::parse(line).ok_or_else(|| {
        Error::invalid(format!("expected `VERTICES EDGES [FLAGS [WEIGHTS]]`, not {}", shown(line)))
    })?;
    let mut arcs = Collector::new(options);
    arcs.is_mirrored = false;
    arcs.check(header.vertices)?;
    // Each arc adds its hash, and its opposite takes that away again.
    let (mut tail, mut count, mut unmatched) = (0, 0, 0_u64);
    while scanner.next_line()? {
        let line = scanner.line_bytes()?;
        if is_comment(line) || tail == header.vertices && line.trim_ascii().is_empty() {
            continue;
        }
        tail += 1;
        if tail > header.vertices {
            return Err(Error::invalid(format!(
                "there are more rows than the {} vertices that the METIS header gives",
                header.vertices
            )));
        }
        header.neighbours(line, tail, |head, weight| {
            let hash = xxh3_64(&(tail.min(head) << 32 | tail.max(head)).to_le_bytes());
            unmatched =
                unmatched.wrapping_add_signed((hash as i64).wrapping_mul(tail.cmp(&head) as i64));
            count += 1;
            let ends = [tail, head].map(|vertex| vertex as Vertex - 1);
            match weight {
                Some(weight) => arcs.push_weighted(ends, weight, b'.'),
                None => arcs.push(ends, None),
            }
        })?;
    }
    if count != header.arcs {
        let cut = if tail < header.vertices { "the file is cut short: " } else { "" };
        return Err(Error::invalid(format!(
            "{cut}the METIS header gives {} edges, so the rows should list {} neighbours, and \
             they list {count}",
            header.arcs / 2,
            header.arcs
        )));
    }
    if unmatched != 0 {
        return Err(Error::invalid(
            "in METIS both ends of an edge list each other, and some here do not",
        ));
    }
    arcs.finish(header.vertices, Naming::Consecutive(1..header.vertices + 1), |vertex| vertex)
}

/// METIS has no loops and no repeated edges. So loops are left out, and of repeated arcs the
/// lightest is kept, which changes no distance.
pub fn write(graph: &impl Arcs, scale: Scale, output: &mut dyn Write) -> Result<()> {
    let mut arcs = Vec::from_iter(graph.all_arcs());
    let unit = 10_i64.checked_pow(scale.decimals()).unwrap_or(i64::MAX);
    if let Some(&(.., weight)) = arcs.iter().find(|arc| arc.2 <= 0 || arc.2 % unit != 0) {
        return Err(Error::invalid(format!(
            "METIS takes whole weights from 1 on, and one is {}",
            scale.format(weight)
        )));
    }
    arcs.retain(|&(tail, head, _)| tail != head);
    arcs.sort_unstable();
    arcs.dedup_by_key(|&mut (tail, head, _)| (tail, head));
    if arcs.iter().any(|&(tail, head, weight)| arcs.binary_search(&(head, tail, weight)).is_err()) {
        let cause = "METIS holds undirected graphs, and an arc has no opposite of the same weight";
        return Err(Error::invalid(cause).with_hint(Hint::Undirected));
    }
    let has_weights = arcs.iter().any(|arc| arc.2 != unit);
    writeln!(
        output,
        "{} {}{}",
        graph.vertex_count(),
        arcs.len() / 2,
        if has_weights { " 1" } else { "" }
    )?;
    let mut arcs = arcs.into_iter().peekable();
    for tail in 0..graph.vertex_count() as Vertex {
        let mut gap = "";
        while let Some((_, head, weight)) = arcs.next_if(|arc| arc.0 == tail) {
            write!(output, "{}{}", std::mem::replace(&mut gap, " "), head + 1)?;
            if has_weights {
                write!(output, " {}", weight / unit)?;
            }
        }
        writeln!(output)?;
    }
    Ok(())
}
