//! Graphs that make one method or another take quadratic time. Work is counted in arcs, not timed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lifebench::graph::*;
use lifebench::{Control, ErrorKind};
use rstest::rstest;

use crate::support::*;

/// A graph that counts the arcs that are read, and raises a flag when they reach a number.
struct Counting<'a> {
    graph: &'a Graph,
    arcs: AtomicUsize,
    stop_at: usize,
    stop: Arc<AtomicBool>,
}

impl<'a> Counting<'a> {
    fn new(graph: &'a Graph, stop_at: usize) -> Self {
        Self { graph, arcs: AtomicUsize::new(0), stop_at, stop: Arc::default() }
    }

    fn control(&self) -> Control {
        Control::with_stop_flag(Arc::clone(&self.stop))
    }
}

impl Arcs for Counting<'_> {
    fn vertex_count(&self) -> usize {
        self.graph.vertex_count()
    }

    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        self.graph.arcs(tail).inspect(|_| {
            self.stop.fetch_or(self.arcs.fetch_add(1, Relaxed) >= self.stop_at, Relaxed);
        })
    }

    fn degree(&self, tail: Vertex) -> usize {
        self.graph.degree(tail)
    }
}

/// A number below `limit` that looks random.
fn scattered(index: Vertex, limit: u32) -> i64 {
    ((u64::from(index) + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as i64
        % i64::from(limit)
}

/// A graph of `2 * n + 1` vertices, with the source 0.
fn family(name: &str, n: Vertex) -> Vec<Edge> {
    let weight = |index| 1 + scattered(index, 255);
    let both = |tail, head, weight| [(tail, head, weight), (head, tail, weight)];
    // Each vertex of a path brings vertex `n` nearer.
    let approach = (0..n).flat_map(|at| [(at, n, 2 * i64::from(n - at)), (at, (at + 1) % n, 1)]);
    let leaves = n + 1..=2 * n;
    match name {
        "hub" => approach.chain(leaves.map(|leaf| (n, leaf, weight(leaf)))).collect(),
        "broom" => {
            approach.chain(leaves.map(|at| (n + (at - n - 1) / 30, at, weight(at)))).collect()
        }
        "two-way hub" => {
            let back =
                |(tail, head, weight)| [(tail, head, weight), (head, tail, 6 * i64::from(n))];
            family("hub", n).into_iter().flat_map(back).collect()
        }
        "ladder" => {
            let rails = (0..n - 2).flat_map(|at| both(at, at + 2, weight(at)));
            let rungs = (0..n / 2).flat_map(|at| both(2 * at, 2 * at + 1, weight(n + at)));
            rails.chain(rungs).chain(leaves.flat_map(|leaf| both(0, leaf, weight(leaf)))).collect()
        }
        // Dijkstra's algorithm finds each detour too late.
        "detours" => {
            let detour = |at: Vertex| {
                let far = i64::from(8 * n - at);
                [(at, at + 2, 2), (at, at + 1, far), (at + 1, at + 2, 1 - far)]
            };
            (0..2 * n).step_by(2).flat_map(detour).collect()
        }
        // The sample of arcs sees light ones, and then there are only heavy ones.
        _ => (0..2 * n).map(|at| (at, at + 1, 1 << scattered(at, 40))).collect(),
    }
}

fn build(name: &str, n: Vertex, potential: u32) -> Graph {
    let lift = |(tail, head, weight)| {
        (tail, head, weight + scattered(tail, potential) - scattered(head, potential))
    };
    Graph::from_edges(2 * n as usize + 1, family(name, n).into_iter().map(lift)).unwrap()
}

#[rstest]
fn the_default_does_linear_work(
    #[values("hub", "broom", "two-way hub", "ladder", "detours", "wide path")] name: &str,
    #[values(1, 1_000_000)] potential: u32,
) {
    let small = build(name, 300, potential);
    assert!(
        Some(listed(&sssp(&small, &[0]).unwrap())) == petgraph_sssp(601, &edges_of(&small), &[0])
    );

    let (graph, mut found) = (build(name, 70_000, potential), Distances::new());
    let counting = Counting::new(&graph, 30 * graph.arc_count());
    let outcome =
        BellmanFordKernel::Auto.build().search(&counting, &[0], &mut found, &counting.control());
    assert_eq!(outcome.expect("it stays within its arcs"), Outcome::Settled);
    assert_eq!(found.verify(&graph, &[0]), Ok(()));
}

/// A path with heavy arcs that skip ahead gets as far as the methods that take turns.
#[rstest]
fn the_last_resort_is_right(
    #[values(2, 100, 100_000)] potential: u32,
    #[values(0, 3)] short_cut: i64,
) {
    let n = 6000;
    let skip = |at: Vertex| {
        let ahead = 1 + scattered(at, n - at);
        [(at, at + ahead as Vertex, 2 * ahead + 1), (at, at + 1, 1), (at + 1, at, 1)]
    };
    let height = |at| scattered(at + 7, potential) * 3;
    let arcs = (0..n).flat_map(skip).chain([(n, n - 2, -short_cut)]);
    let graph =
        Graph::from_edges(n as usize + 1, arcs.map(|(t, h, w)| (t, h, w + height(t) - height(h))))
            .unwrap();
    let found = sssp(&graph, &[0]).ok().map(|found| found.distance(n));
    assert_eq!(found, (short_cut == 0).then_some(Some(i64::from(n) + height(0) - height(n))));
}

#[rstest]
fn the_default_finds_a_cycle_about_as_early_as_tarjan(
    #[values("random:100000,200000", "kron:14", "mesh:200x200")] generator: &str,
    #[values(0, 1, 2)] seed: u64,
) {
    let loaded = loaded(&format!("{generator},cycle,seed={seed}"));
    let [own, tarjan] = [BellmanFordKernel::Auto, BellmanFordKernel::Tarjan].map(|kernel| {
        let counting = Counting::new(graph_of(&loaded), usize::MAX);
        let outcome =
            kernel.build().search(&counting, &[0], &mut Distances::new(), &Control::new());
        assert!(matches!(outcome, Ok(Outcome::NegativeCycle(_))));
        counting.arcs.into_inner()
    });
    // This graph does not say that it has a negative arc, so one pass can go into finding it.
    assert!(
        own <= 5 * tarjan + graph_of(&loaded).arc_count(),
        "{own} arcs, and {tarjan} for tarjan"
    );
}

/// Large enough for the threads of delta-stepping to own vertices.
#[rstest]
fn threads_share_a_search_without_negative_arcs(
    #[values("mesh:500x400", "random:200000,900000")] generator: &str,
    #[values("0..3", "1..255", "0..1e12")] weights: &str,
) {
    let loaded = loaded(&format!("{generator},weights={weights}"));
    let (graph, mut found) = (graph_of(&loaded), Distances::new());
    let mut kernel = BellmanFordKernel::DeltaStepping.build();
    for (threads, sources) in [(3, 1), (2, 500), (1, 2)] {
        let sources = random_sources(graph, sources, 1).unwrap();
        let search = || kernel.search(graph, &sources, &mut found, &Control::new());
        assert_eq!(
            lifebench::thread_pool(threads).unwrap().install(search).unwrap(),
            Outcome::Settled
        );
        assert_eq!(found.verify(graph, &sources), Ok(()));
    }
}

#[test]
fn threads_share_a_narrow_frontier() {
    let found = bfs(graph_of(&loaded("mesh:701x701")), &[350 * 701 + 350]);
    assert_eq!((found.totals().max, found.totals().sum), (700, 2 * 701 * 350 * 351));
}

#[test]
fn every_kernel_stops_in_the_middle_of_a_search() {
    let loaded = loaded("mesh:600x600");
    let graph = graph_of(&loaded);
    for kernel in BellmanFordKernel::ALL {
        let (counting, mut found) = (Counting::new(graph, 100_000), Distances::new());
        let stopped = kernel.build().search(&counting, &[0], &mut found, &counting.control());
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Limit, "{kernel}");
        assert!(found.as_slice().is_empty());
    }
    for kernel in BfsKernel::ALL {
        let (counting, mut found) = (Counting::new(graph, 100_000), Distances::new());
        let mut search = kernel.build();
        assert!(search.search_with(&counting, &[0], &mut found, &counting.control()).is_err());
        assert!(found.as_slice().is_empty() && counting.arcs.load(Relaxed) < 200_000, "{kernel}");
        search.search_with(&counting, &[7], &mut found, &Control::new()).unwrap();
        assert_eq!(found.verify(graph, &[7]), Ok(()));
    }
}

#[rstest]
fn a_search_of_a_grid_stops(
    #[values("grid:99x99", "grid:99x3", "grid:99x99,obstacles=0.5")] source: &str,
) {
    let (loaded, stop) = (loaded(source), Control::with_stop_flag(Arc::new(true.into())));
    let (grid, mut found) = (grid_of(&loaded), Distances::new());
    let sources = random_sources(grid, 1, 0).unwrap();
    assert!(BfsKernel::Parallel.build().search_with(grid, &sources, &mut found, &stop).is_err());
}
