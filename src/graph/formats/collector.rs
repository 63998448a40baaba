//! Collecting arcs as they are read, within the memory limit.

use super::ReadOptions;
use super::decimal::{Decimal, Weights};
use super::fields::{digits, shown};
use crate::common::error::{Error, Result};
use crate::common::memory::{MemoryLimit, reserve};
use crate::graph::csr::ArcList;
use crate::graph::loaded::check_graph;
use crate::graph::names::Naming;
use crate::graph::{Graph, Loaded, Network, Rounding, Scale, Vertex};

const ARCS_BETWEEN_CHECKS: usize = 1 << 12;

/// The arcs of a file, with their ends still given as ids of type `Id`. Memory is allocated as arcs
/// arrive, never for a count that a header claims.
pub struct Collector<'a, Id> {
    pub ends: Vec<[Id; 2]>,
    /// The arcs of infinite weight. They are left out of the graph, but their ends are vertices.
    pub closed: Vec<[Id; 2]>,
    pub is_mirrored: bool,
    weights: Weights,
    options: &'a ReadOptions,
    memory: MemoryLimit,
}

impl<'a, Id> Collector<'a, Id> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            ends: Vec::new(),
            closed: Vec::new(),
            is_mirrored: options.undirected,
            weights: Weights::default(),
            options,
            memory: options.memory,
        }
    }

    /// Adds an arc. Either every arc of a file must have a weight, or none.
    #[inline]
    pub fn push(&mut self, ends: [Id; 2], weight: Option<Decimal>) -> Result<()> {
        if self.ends.len() == self.ends.capacity() {
            let room = (2 * self.ends.len()).max(ARCS_BETWEEN_CHECKS);
            reserve(&mut self.ends, room)?;
        }
        self.ends.push(ends);
        if let Some(weight) = weight.filter(|_| !self.options.ignore_weights) {
            self.weights.push(weight);
        }
        if self.ends.len().is_multiple_of(ARCS_BETWEEN_CHECKS) { self.check(0) } else { Ok(()) }
    }

    /// Adds an arc whose weight is written as `text`, with `point` as its decimal point. If the
    /// options ignore weights, any text will do.
    #[inline]
    pub fn push_weighted(&mut self, ends: [Id; 2], text: &[u8], point: u8) -> Result<()> {
        if self.options.ignore_weights {
            return self.push(ends, None);
        }
        match Decimal::parse(text, point) {
            Err(_) if is_infinite(text) => self.push_closed(ends),
            weight => self.push(ends, Some(weight?)),
        }
    }

    pub fn push_closed(&mut self, ends: [Id; 2]) -> Result<()> {
        self.closed.push(ends);
        self.hold(4 * size_of::<[Id; 2]>())
    }

    /// Counts `bytes` against the limit. They are held elsewhere for the same graph, such as for
    /// names.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.memory = self.memory.less(bytes as u64);
        self.check(0)
    }

    /// Fails unless the arcs so far would fit in memory, in a graph with `vertices` vertices.
    pub fn check(&self, vertices: u64) -> Result<()> {
        let arcs = self.ends.len() as u128 * (1 + u128::from(self.is_mirrored));
        let memory =
            self.memory.less((size_of_val(&self.ends[..]) + self.weights.bytes_of_long()) as u64);
        check_graph(memory, vertices.into(), arcs, !self.weights.is_empty())
    }

    /// Builds the graph. `vertex_of` maps each id to a vertex below `vertices`.
    pub fn finish(
        self,
        vertices: u64,
        naming: Naming,
        vertex_of: impl Fn(Id) -> Vertex,
    ) -> Result<Loaded> {
        self.check(vertices)?;
        let (vertices, is_mirrored) = (vertices as usize, self.is_mirrored);
        let scale = Scale(self.weights.places(vertices));
        let ends = Vec::from_iter(self.ends.into_iter().map(|ends| ends.map(&vertex_of)));
        let mut list = ArcList { ends, weights: Vec::new(), is_mirrored };
        let rounding = Rounding::of(vertices, &list, &self.weights, scale, self.memory)?;
        list.weights = self.weights.scaled(scale.decimals());
        let graph = Graph::build(vertices, &list)?;
        let warnings = rounding.iter().map(Rounding::to_string).collect();
        Ok(Loaded { scale, rounding, warnings, ..Loaded::new(Network::Graph(graph), naming) })
    }
}

pub fn is_infinite(text: &[u8]) -> bool {
    let text = text.strip_prefix(b"+").unwrap_or(text);
    ["inf", "infinity", "∞"].iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// The arcs of a file whose header declares how many vertices and arcs there are. The file numbers
/// its vertices from 1.
pub struct DeclaredArcs<'a> {
    pub arcs: Collector<'a, Vertex>,
    vertices: u64,
    declared: u64,
    lines: u64,
}

impl<'a> DeclaredArcs<'a> {
    pub fn new(vertices: u64, declared: u64, options: &'a ReadOptions) -> Result<Self> {
        let arcs = Collector::new(options);
        arcs.check(vertices)?;
        Ok(Self { arcs, vertices, declared, lines: 0 })
    }

    /// Parses the two vertices of an arc, and counts the arc against the declared number.
    #[inline]
    pub fn ends(&mut self, tail: &[u8], head: &[u8]) -> Result<[Vertex; 2]> {
        self.lines += 1;
        if self.lines > self.declared {
            let cause =
                format!("there are more arcs than the {} that the header gives", self.declared);
            return Err(Error::invalid(cause));
        }
        Ok([self.vertex(tail)?, self.vertex(head)?])
    }

    #[inline]
    fn vertex(&self, word: &[u8]) -> Result<Vertex> {
        match digits(word) {
            Some(id @ 1..) if id <= self.vertices => Ok(id as Vertex - 1),
            _ => Err(Error::invalid(format!(
                "the vertex {} is out of range: the header allows 1 to {}",
                shown(word),
                self.vertices
            ))),
        }
    }

    /// Halves the declared number if that is twice the number of lines. Returns whether it has.
    pub fn allow_double_count(&mut self) -> bool {
        let is_double = self.lines > 0 && self.declared == 2 * self.lines;
        self.declared >>= u32::from(is_double);
        is_double
    }

    pub fn finish(self) -> Result<Loaded> {
        let Self { arcs, vertices, declared, lines } = self;
        if lines < declared {
            return Err(Error::invalid(format!(
                "the file is cut short: it ends after {lines} of the {declared} arcs that the \
                 header gives"
            )));
        }
        arcs.finish(vertices, Naming::Consecutive(1..vertices + 1), |vertex| vertex)
    }
}
