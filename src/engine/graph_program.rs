//! Giving a graph to an external program as a DIMACS file, and checking the distances that it
//! writes against an answer that has been proved.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::program::{External, Files};
use super::search::{Finding, Search};
use super::{Runner, Setup, Shortfall, Status};
use crate::common::number::Numeral;
use crate::common::text::quoted;
use crate::files::Scanner;
use crate::graph::{Arcs, BellmanFordKernel, Distances, Graph, Outcome, Vertex, write_dimacs};
use crate::{Control, Error, MemoryLimit, Result};

/// The search that a graph program makes, and the graphs that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct GraphClass {
    pub(crate) search: Search,
    pub(crate) has_negative_arcs: bool,
    pub(crate) has_negative_cycles: bool,
    pub(crate) max_vertices: u64,
    pub(crate) max_weight: u64,
}

impl GraphClass {
    /// Graphs of any size that have no negative arc.
    pub fn new(search: Search) -> Self {
        Self {
            search,
            has_negative_arcs: false,
            has_negative_cycles: false,
            max_vertices: u64::MAX,
            max_weight: u64::MAX,
        }
    }

    /// Negative arcs too, as long as the source reaches no negative cycle.
    pub fn with_negative_arcs(self) -> Self {
        Self { has_negative_arcs: true, ..self }
    }

    /// Negative arcs and negative cycles too.
    pub fn with_negative_cycles(self) -> Self {
        Self { has_negative_cycles: true, ..self.with_negative_arcs() }
    }

    /// No more vertices than this.
    pub fn with_max_vertices(self, max_vertices: u64) -> Self {
        Self { max_vertices, ..self }
    }

    /// No weight that is further from 0 than this.
    pub fn with_max_weight(self, max_weight: u64) -> Self {
        Self { max_weight, ..self }
    }

    /// The proved distances of `case`, or `None` for a negative cycle. It fails if the case is not
    /// in the class.
    fn solve(&self, case: &GraphCase) -> Result<Option<Distances<i64>>> {
        let weights = || case.arcs.iter().map(|&(_, _, weight)| weight);
        let refuse = |what: &str| Err(Error::unsupported(format!("it does not take {what}")));
        if case.vertices as u64 > self.max_vertices {
            return refuse(&format!("over {} vertices", self.max_vertices));
        } else if weights().any(|weight| weight.unsigned_abs() > self.max_weight) {
            return refuse(&format!("weights over {}", self.max_weight));
        } else if !self.has_negative_arcs && weights().any(i64::is_negative) {
            return refuse("negative arcs, unless it declares them");
        }
        let graph = Graph::from_edges(case.vertices, case.arcs.iter().copied())?;
        let (sources, mut found) = ([case.source], Distances::new());
        let mut kernel = BellmanFordKernel::default().build();
        let proved = match kernel.search(&graph, &sources, &mut found, &Control::new())? {
            Outcome::Settled => found.verify(&graph, &sources).map(|()| Some(found)),
            Outcome::NegativeCycle(cycle) => cycle.verify(&graph, &sources).map(|()| None),
        };
        match proved.map_err(|flaw| Error::limit(format!("no answer could be proved: {flaw}")))? {
            None if !self.has_negative_cycles => refuse("negative cycles, unless it declares them"),
            answer => Ok(answer),
        }
    }
}

/// A graph and a source, as a program gets them. Vertex v is v + 1 in its files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphCase {
    /// The number of vertices.
    pub vertices: usize,
    /// The tail, head and weight of each arc, in the order of the file.
    pub arcs: Vec<(Vertex, Vertex, i64)>,
    /// Where the search starts.
    pub source: Vertex,
}

impl GraphCase {
    /// For a breadth-first search, every weight becomes 1.
    pub(crate) fn of(
        graph: &impl Arcs,
        sources: &[Vertex],
        search: Search,
        memory: MemoryLimit,
    ) -> Result<Self> {
        let &[source] = sources else {
            return Err(Error::unsupported("a program searches from one source"));
        };
        // This allows for the list, and for the graph on which the answer is proved.
        let vertices = graph.vertex_count();
        memory.check(64 * vertices as u128 + 48 * graph.arc_count() as u128, "its input")?;
        let length = |weight| if search == Search::Bfs { 1 } else { weight };
        let arcs = graph.all_arcs().map(|(tail, head, weight)| (tail, head, length(weight)));
        Ok(Self { vertices, arcs: arcs.collect(), source })
    }

    /// The graph as the text of a DIMACS file.
    pub fn to_text(&self) -> String {
        let mut file = Vec::new();
        self.write(&mut file).expect("it goes to memory");
        String::from_utf8_lossy(&file).into_owned()
    }

    fn write(&self, file: &mut dyn Write) -> Result<()> {
        write_dimacs(self.vertices, self.arcs.len(), self.arcs.iter().copied(), file)
    }
}

/// Each vertex's distance if it has one, or `None` for a negative cycle.
type Claim = Option<Vec<Option<i64>>>;

impl External {
    /// Writes the input file, and returns a runner that checks each answer. It fails if the program
    /// cannot be given `case`, which is not its fault.
    pub(crate) fn search_runner<'a>(
        &self,
        case: &GraphCase,
        setup: Setup,
    ) -> Result<Runner<'a, Finding>> {
        let class = self.graphs.ok_or_else(|| Error::unsupported("it declares no search"))?;
        let (proved, files) = (class.solve(case)?, Files::new(["gr", "csv"])?);
        let mut input = BufWriter::new(File::create(&files.input)?);
        case.write(&mut input)?;
        input.flush()?;

        let (values, vertices) = (vec![("{source}", (case.source + 1).to_string())], case.vertices);
        let mut runner = self.runner(files, values, setup, move |path| read_claim(path, vertices));
        Ok(Box::new(move |limits| {
            let judge = |claim| judge(claim, proved.as_ref());
            runner(limits)?
                .and_then(|it| judge(it).map_err(|why| Shortfall::Other(Status::Wrong, why)))
        }))
    }
}

/// What has been found if `claim` is the `proved` answer, or else how the two differ.
fn judge(claim: Claim, proved: Option<&Distances<i64>>) -> Result<Finding, String> {
    let (claimed, proved) = match (claim, proved) {
        (None, None) => return Ok(Finding::NegativeCycle),
        (None, Some(_)) => return Err("it reports a negative cycle that is not there".to_owned()),
        (Some(_), None) => return Err("it misses a negative cycle".to_owned()),
        (Some(claimed), Some(proved)) => (claimed, proved),
    };
    let words = |distance: Option<i64>| distance.map_or("no path".into(), |it| it.to_string());
    match (0..).zip(claimed).find(|&(vertex, claimed)| claimed != proved.distance(vertex)) {
        None => Ok(Finding::Distances(proved.totals())),
        Some((vertex, claimed)) => Err(format!(
            "for vertex {} it gives {}, and the answer is {}",
            vertex + 1,
            words(claimed),
            words(proved.distance(vertex))
        )),
    }
}

/// Reads a line `vertex,distance` for each vertex, in any order, or the line `negative cycle`.
fn read_claim(path: &Path, vertices: usize) -> Result<Claim> {
    let mut scanner = Scanner::new(Box::new(File::open(path)?))?;
    let mut claims = vec![None; vertices];
    while scanner.next_filled_line()?.is_some() {
        let line = scanner.line()?;
        let refuse = |why: &str| {
            Error::invalid(format!("{} {why}", quoted(line.trim()))).at_line(scanner.line_number())
        };
        let Some((vertex, distance)) = line.split_once(',').map(|it| (it.0.trim(), it.1.trim()))
        else {
            let is_cycle = line.trim().eq_ignore_ascii_case("negative cycle");
            return if is_cycle { Ok(None) } else { Err(refuse("is not `vertex,distance`")) };
        };
        if scanner.line_number() == 1 && vertex.eq_ignore_ascii_case("vertex") {
            continue;
        }
        let index = vertex.parse::<usize>().ok().and_then(|vertex| vertex.checked_sub(1));
        let claim = index.and_then(|index| claims.get_mut(index));
        let claim = claim.ok_or_else(|| refuse(&format!("has no vertex from 1 to {vertices}")))?;
        let number = Numeral::parse(distance.as_bytes(), b'.').and_then(|it| it.to_whole());
        if number.is_none() && !distance.is_empty() {
            return Err(refuse("has no whole number as its distance; leave it empty for no path"));
        } else if claim.replace(number).is_some() {
            return Err(refuse("repeats a vertex"));
        }
    }
    match claims.iter().position(Option::is_none) {
        Some(index) => Err(Error::invalid(format!("it has no line for vertex {}", index + 1))),
        None => Ok(Some(claims.into_iter().flatten().collect())),
    }
}
