//! The commands that take a graph.

pub mod bfs;
pub mod generate;
mod input;
mod kernels;
pub mod report;
mod scenario;
mod search;
pub mod sssp;

pub use kernels::GraphArgs;

/// Evaluates `$body` with `$graph` as the grid or the graph that `$loaded` holds, so that the
/// kernels are compiled for each.
macro_rules! with_graph {
    ($loaded:expr, |$graph:ident| $body:expr) => {
        match &$loaded.network {
            lifebench::graph::Network::Grid($graph) => $body,
            lifebench::graph::Network::Graph($graph) => $body,
        }
    };
}
pub(crate) use with_graph;
