//! The seeded generators.

use lifebench::graph::*;
use lifebench::{ErrorKind, thread_pool};
use rstest::rstest;

use crate::support::*;

#[rstest]
#[case("mesh:7x5", 35, 2 * (6 * 5 + 7 * 4))]
#[case("random:1e3,2^12", 1000, 4096)]
fn sizes_are_as_asked(#[case] source: &str, #[case] vertices: usize, #[case] arcs: usize) {
    let loaded = loaded(source);
    assert_eq!((graph_of(&loaded).vertex_count(), graph_of(&loaded).arc_count()), (vertices, arcs));
}

#[test]
fn a_kronecker_graph_is_symmetric_and_skewed() {
    let loaded = loaded("kron:12");
    let mut edges = edges_of(graph_of(&loaded));
    assert_eq!(edges.iter().filter(|edge| edge.0 <= edge.1).count(), 16 << 12);
    let mut reversed =
        Vec::from_iter(edges.iter().map(|&(tail, head, weight)| (head, tail, weight)));
    edges.sort_unstable();
    reversed.sort_unstable();
    assert!(edges == reversed);
    // An end is vertex 0 with a chance of 0.76 for each bit.
    let expected = 0.76f64.powi(12) * f64::from(32 << 12);
    assert!((graph_of(&loaded).degree(0) as f64 / expected - 1.0).abs() < 0.06);
}

#[test]
fn weights_fill_their_range_and_obstacles_their_share() {
    let edges = edges_of(graph_of(&loaded("random:50,900,weights=-2..3")));
    assert!(
        std::collections::BTreeSet::from_iter(edges.iter().map(|edge| edge.2))
            .into_iter()
            .eq(-2..=3)
    );
    assert!(grid_of(&loaded("grid:300x300,obstacles=0.2")).free_count().abs_diff(72_000) < 500);
    assert_eq!(grid_of(&loaded("grid:9x9")).free_count(), 81);
    assert_eq!(grid_of(&loaded("grid:9x9,obstacles=1")).free_count(), 0);
}

#[test]
fn a_potential_makes_negative_arcs_but_no_negative_cycle() {
    let loaded = loaded("mesh:9x9,potential=1000");
    assert!(edges_of(graph_of(&loaded)).iter().any(|edge| edge.2 < 0));
    assert!(petgraph_sssp(81, &edges_of(graph_of(&loaded)), &[0]).is_some());
}

#[test]
fn the_seed_alone_decides() {
    let edges = |threads, source| {
        thread_pool(threads).unwrap().install(|| edges_of(graph_of(&loaded(source))))
    };
    assert!(edges(1, "random:50000,70000") == edges(3, "random:50000,70000"));
    assert!(edges(1, "kron:10,seed=5") == edges(3, "kron:10,seed=5"));
    assert!(edges(1, "kron:10,seed=5") != edges(1, "kron:10,seed=6"));
}

#[rstest]
fn nonsense_is_refused(
    #[values(
        "grid:0x5",
        "grid:5",
        "grid:5x5,obstacles=nan",
        "grid:5x5,cycle",
        "random:0,5",
        "random:5",
        "kron:x",
        "mesh:5x5,weights=9..1",
        "mesh:5x5,potential=-1"
    )]
    source: &str,
) {
    assert_eq!(load(source, &ReadOptions::default()).unwrap_err().kind(), ErrorKind::Invalid);
}

#[rstest]
fn vast_sizes_reach_a_limit(
    #[values(
        "grid:1e9x1e9",
        "mesh:1e19x1e19",
        "random:1e12,1",
        "random:5,1e18",
        "kron:40",
        "kron:9999"
    )]
    source: &str,
) {
    assert_eq!(load(source, &ReadOptions::default()).unwrap_err().kind(), ErrorKind::Limit);
}
