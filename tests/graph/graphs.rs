//! Every kernel against petgraph, on random graphs.

use lifebench::graph::*;
use proptest::collection::vec;
use proptest::prelude::*;
use rstest::rstest;

use crate::support::*;

/// A number of vertices, edges and sources. Adding the vertices' heights makes some arcs negative
/// but no cycle. Only a drawn weight below 0 can make a cycle negative.
fn small_graph() -> impl Strategy<Value = (usize, Vec<Edge>, Vec<Vertex>)> {
    (1..90u32, -3..2i64).prop_flat_map(|(vertices, lightest)| {
        let edges = vec((0..vertices, 0..vertices, lightest..9), 0..3 * vertices as usize);
        (edges, vec(0..20i64, vertices as usize), vec(0..vertices, 0..4)).prop_map(
            |(mut edges, heights, sources)| {
                for (tail, head, weight) in &mut edges {
                    *weight += heights[*tail as usize] - heights[*head as usize];
                }
                (heights.len(), edges, sources)
            },
        )
    })
}

fn totals_one_by_one(graph: &Graph, sources: &[Vertex]) -> Vec<Totals> {
    BfsKernel::Queue.build().search_each(graph, sources).unwrap()
}

/// A graph that implements no more than it must, with its odd vertices cut off.
struct Masked(Graph);

impl Arcs for Masked {
    fn vertex_count(&self) -> usize {
        self.0.vertex_count()
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        self.0.arcs(tail).filter(|(head, _)| head % 2 == 0)
    }
}

proptest! {
    #[test]
    fn bellman_ford_agrees_with_petgraph((vertices, edges, sources) in small_graph()) {
        let graph = Graph::from_edges(vertices, edges.clone()).unwrap();
        let found = sssp(&graph, &sources).ok();
        prop_assert_eq!(found.as_ref().map(listed), petgraph_sssp(vertices, &edges, &sources));
        let Some(found) = found else { return Ok(()) };
        let tree = Tree::of(&graph, &found).unwrap();
        for target in 0..vertices as Vertex {
            let lightest = |pair: &[Vertex]| {
                edges.iter().filter(|edge| [edge.0, edge.1] == pair).map(|edge| edge.2).min().unwrap()
            };
            let path = tree.path_to(target);
            prop_assert!(path.iter().all(|path| sources.contains(&path[0]) && path.ends_with(&[target])));
            prop_assert_eq!(path.map(|path| path.windows(2).map(lightest).sum()), found.distance(target));
        }
    }

    #[test]
    fn bfs_agrees_with_petgraph((vertices, edges, sources) in small_graph(), is_indexed: bool) {
        let mut graph = Graph::from_edges(vertices, edges.clone()).unwrap();
        if is_indexed {
            graph.index_tails().unwrap();
        }
        let found = bfs(&graph, &sources);
        prop_assert_eq!(listed(&found), petgraph_bfs(vertices, &edges, &sources));
        let tree = Tree::of(&graph, &found).unwrap();
        for vertex in 0..vertices as Vertex {
            let steps = tree.path_to(vertex).map(|path| path.len() as u32 - 1);
            prop_assert_eq!(steps, found.distance(vertex));
        }
        // There are enough searches for the parallel kernel to run them together, one in each bit
        // lane.
        for kernel in BfsKernel::ALL {
            let each = kernel.build().search_each(&graph, &sources.repeat(40)).unwrap();
            prop_assert_eq!(each, totals_one_by_one(&graph, &sources).repeat(40));
        }
    }

    #[test]
    fn kernels_search_a_type_of_the_callers((vertices, mut edges, sources) in small_graph()) {
        let masked = Masked(Graph::from_edges(vertices, edges.clone()).unwrap());
        edges.retain(|edge| edge.1 % 2 == 0);
        prop_assert_eq!(listed(&bfs(&masked, &sources)), petgraph_bfs(vertices, &edges, &sources));
        let found = sssp(&masked, &sources).ok();
        prop_assert_eq!(found.as_ref().map(listed), petgraph_sssp(vertices, &edges, &sources));
    }
}

/// Large enough for the steps that threads share.
#[rstest]
#[case("kron:13,potential=300", 300)]
#[case("random:30001,200000,potential=300", 100)]
#[case("random:30001,45000,potential=300", 300)]
#[case("mesh:150x101,potential=300", 20)]
fn large_graphs_agree_with_petgraph(
    #[case] source: &str,
    #[case] many: usize,
    #[values(false, true)] has_many_sources: bool,
) {
    let count = if has_many_sources { many } else { 1 };
    let mut graph = graph_of(&loaded(source)).clone();
    let (vertices, edges) = (graph.vertex_count(), edges_of(&graph));
    let sources = random_sources(&graph, count, 1).unwrap();
    assert!(
        Some(listed(&sssp(&graph, &sources).unwrap())) == petgraph_sssp(vertices, &edges, &sources)
    );
    let (steps, each) =
        (petgraph_bfs(vertices, &edges, &sources), totals_one_by_one(&graph, &sources));
    for _without_and_with_tails in 0..2 {
        assert!(listed(&bfs(&graph, &sources)) == steps);
        for kernel in BfsKernel::ALL {
            assert_eq!(kernel.build().search_each(&graph, &sources).unwrap(), each, "{kernel}");
        }
        graph.index_tails().unwrap();
    }
}

#[rstest]
fn every_kernel_finds_a_planted_cycle(
    #[values("kron:12", "random:20000,100000", "random:50,20", "mesh:90x90")] generator: &str,
    #[values(0, 1)] seed: u64,
) {
    let loaded = loaded(&format!("{generator},potential=500,cycle,seed={seed}"));
    assert!(sssp(graph_of(&loaded), &[0]).is_err());
}

#[test]
fn a_cycle_through_every_vertex_is_found() {
    let ring =
        (0..3000).map(|tail| (tail, (tail + 2999) % 3000, if tail == 7 { -3000 } else { 1 }));
    let cycles = sssp(&Graph::from_edges(3000, ring).unwrap(), &[0]).unwrap_err();
    assert!(cycles.iter().all(|cycle| (cycle.vertices().len(), cycle.weight()) == (3000, -1)));
}
