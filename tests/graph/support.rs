//! Running every kernel, and the answers that petgraph gives.

use std::sync::LazyLock;

use lifebench::graph::*;
use lifebench::{Control, Result, Simd, thread_pool};
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::ThreadPool;

pub type Edge = (Vertex, Vertex, i64);

static POOLS: LazyLock<[ThreadPool; 2]> = LazyLock::new(|| [1, 3].map(|n| thread_pool(n).unwrap()));

pub fn parse(text: impl AsRef<[u8]>) -> Result<Loaded> {
    read(text.as_ref(), &ReadOptions::default())
}

pub fn loaded(source: &str) -> Loaded {
    load(source, &ReadOptions::default()).unwrap()
}

pub fn graph_of(loaded: &Loaded) -> &Graph {
    let Network::Graph(graph) = &loaded.network else { panic!("it is a grid") };
    graph
}

pub fn grid_of(loaded: &Loaded) -> &Grid {
    let Network::Grid(grid) = &loaded.network else { panic!("it is not a grid") };
    grid
}

pub fn edges_of(graph: &impl Arcs) -> Vec<Edge> {
    let out_of = |tail| graph.arcs(tail).map(move |(head, weight)| (tail, head, weight));
    (0..graph.vertex_count() as Vertex).flat_map(out_of).collect()
}

/// The proved distances that every kernel gives, on any threads and instruction set.
#[track_caller]
pub fn bfs<G: Arcs>(graph: &G, sources: &[Vertex]) -> Distances<u32> {
    let mut reference = Distances::new();
    BfsKernel::Queue.build().search(graph, sources, &mut reference).unwrap();
    assert_eq!(reference.verify(graph, sources), Ok(()));
    for kernel in BfsKernel::ALL {
        for (pool, simd) in
            POOLS.iter().flat_map(|pool| Simd::available().map(move |simd| (pool, simd)))
        {
            let (mut bfs, mut found) = (kernel.build_with_simd(simd).unwrap(), Distances::new());
            pool.install(|| bfs.search(graph, sources, &mut found)).unwrap();
            let flaw = || found.verify(graph, sources);
            assert!(found == reference, "{kernel} with {simd} in {pool:?}: {:?}", flaw());
        }
    }
    reference
}

/// The proved distances that every kernel gives, or else a proved cycle from each.
#[track_caller]
pub fn sssp<G: Arcs>(graph: &G, sources: &[Vertex]) -> Result<Distances<i64>, Vec<NegativeCycle>> {
    let (mut answers, mut cycles) = (Vec::new(), Vec::new());
    for kernel in BellmanFordKernel::ALL {
        for pool in POOLS.iter() {
            let mut found = Distances::new();
            let search = || kernel.build().search(graph, sources, &mut found, &Control::new());
            let proof = match pool.install(search).unwrap() {
                Outcome::Settled => {
                    answers.push(found.clone());
                    found.verify(graph, sources)
                }
                Outcome::NegativeCycle(cycle) => {
                    assert!(found.as_slice().is_empty(), "{kernel} left distances behind");
                    cycles.push(cycle.clone());
                    cycle.verify(graph, sources)
                }
            };
            assert_eq!(proof, Ok(()), "{kernel}");
        }
    }
    assert!(answers.is_empty() || cycles.is_empty());
    assert!(answers.windows(2).all(|pair| pair[0] == pair[1]));
    answers.pop().ok_or(cycles)
}

pub fn listed<D: Distance>(found: &Distances<D>) -> Vec<Option<i64>> {
    (0..found.as_slice().len() as Vertex)
        .map(|vertex| found.distance(vertex).map(Into::into))
        .collect()
}

/// The graph with one more vertex, which leads to each source at no cost.
fn rooted(vertices: usize, edges: &[Edge], sources: &[Vertex]) -> (DiGraph<(), f64>, NodeIndex) {
    let mut graph = DiGraph::new();
    let root = (0..=vertices).map(|_| graph.add_node(())).max().unwrap();
    graph.extend_with_edges(edges.iter().map(|&(tail, head, weight)| (tail, head, weight as f64)));
    graph.extend_with_edges(sources.iter().map(|&source| (root, NodeIndex::from(source), 0.0)));
    (graph, root)
}

/// `None` if there is a negative cycle.
pub fn petgraph_sssp(
    vertices: usize,
    edges: &[Edge],
    sources: &[Vertex],
) -> Option<Vec<Option<i64>>> {
    let (graph, root) = rooted(vertices, edges, sources);
    let distances = petgraph::algo::bellman_ford(&graph, root).ok()?.distances;
    Some(distances[..vertices].iter().map(|&sum| sum.is_finite().then_some(sum as i64)).collect())
}

pub fn petgraph_bfs(vertices: usize, edges: &[Edge], sources: &[Vertex]) -> Vec<Option<i64>> {
    let (graph, root) = rooted(vertices, edges, sources);
    let steps = petgraph::algo::dijkstra(&graph, root, None, |_| 1i64);
    (0..vertices).map(|vertex| steps.get(&NodeIndex::new(vertex)).map(|steps| steps - 1)).collect()
}
