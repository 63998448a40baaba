//! The opening comments with which the collections SNAP and KONECT describe a graph.
//!
//! ```text
//! # Undirected graph: com-dblp.ungraph.txt          % bip unweighted
//! # Nodes: 317080 Edges: 1049866                    % 160 136 5
//! ```
//!
//! KONECT's first word is `asym` for directed, `sym` for undirected, or `bip` for bipartite. Its
//! second line gives the numbers of edges, and of the vertices on each side.

use super::is_comment;
use crate::common::error::{Error, Result};
use crate::graph::formats::collector::Collector;
use crate::graph::formats::fields::{digits, sample_lines, words};

#[derive(Default)]
pub struct Heading {
    /// Whether the file is from one of the collections, which put the ends of an edge first.
    pub is_known: bool,
    /// Whether a third column counts repeated edges, and holds no weights.
    pub is_unweighted: bool,
    is_undirected: bool,
    /// Whether the two columns number their vertices apart.
    is_bipartite: bool,
    edges: Option<u64>,
    left_vertices: u64,
}

impl Heading {
    pub fn read(head: &[u8]) -> Self {
        let (mut heading, mut is_konect) = (Self::default(), false);
        for line in sample_lines(head).take_while(|line| is_comment(line)) {
            let line = line.trim_ascii().to_ascii_lowercase();
            match (line[0], &Vec::from_iter(words(&line[1..]).take(8))[..]) {
                (b'%', &[kind @ (b"asym" | b"sym" | b"bip"), weights]) => {
                    (heading.is_undirected, heading.is_bipartite) =
                        (kind != b"asym", kind == b"bip");
                    (heading.is_unweighted, is_konect) = (weights == b"unweighted", true);
                }
                (b'%', &[edges, left, _]) if is_konect => {
                    (heading.edges, heading.left_vertices) =
                        (digits(edges), digits(left).unwrap_or(0));
                }
                (b'#', [b"undirected", b"graph" | b"graph:", ..]) => heading.is_undirected = true,
                (b'#', [b"bipartite", b"graph" | b"graph:", ..]) => {
                    (heading.is_undirected, heading.is_bipartite) = (true, true)
                }
                (_, words) => {
                    let after = words.iter().skip_while(|&&word| word != b"edges:").nth(1);
                    let Some(edges) = after.and_then(|word| digits(word)) else { continue };
                    heading.edges = Some(edges);
                }
            }
            heading.is_known = true;
        }
        heading
    }

    /// Makes `arcs`, which are all of the file's, what the heading says that they are. Returns
    /// warnings.
    pub fn apply(&self, arcs: &mut Collector<'_, u64>, is_numbered: bool) -> Result<Vec<String>> {
        let (found, mut warnings) = ((arcs.ends.len() + arcs.closed.len()) as u64, Vec::new());
        arcs.is_mirrored |= self.is_undirected;
        if let Some(declared) = self.edges.filter(|&declared| declared > found) {
            warnings.push(format!(
                "a comment gives {declared} edges, but there are {found}; is the file cut short?"
            ));
        }
        if self.is_bipartite && is_numbered {
            let all = || arcs.ends.iter().chain(&arcs.closed);
            let last_left = all().map(|ends| ends[0]).fold(self.left_vertices, u64::max);
            let shift = u128::from(last_left) + u128::from(all().any(|ends| ends[1] == 0));
            for [_, right] in arcs.ends.iter_mut().chain(&mut arcs.closed) {
                let too_large = |_| {
                    Error::invalid(
                        "the two sides of the bipartite graph have too large ids to be kept apart",
                    )
                };
                *right = (u128::from(*right) + shift).try_into().map_err(too_large)?;
            }
            warnings.push(format!(
                "the graph is bipartite, so {shift} is added to each vertex in the second column"
            ));
        }
        Ok(warnings)
    }
}
