//! criterion benchmarks of every graph kernel, for measuring a change to one of them.
//!
//! `cargo bench --bench graphs -- tarjan` runs one kernel, and `-- kron` one workload.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use lifebench::graph::{self, Arcs, BellmanFordKernel, BfsKernel, Distances, Network, Outcome};
use lifebench::graph::{ReadOptions, random_sources};
use lifebench::{Control, thread_pool};

fn group<'a>(criterion: &'a mut Criterion, name: String) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    group
}

fn load(source: &str) -> Network {
    let mut network = graph::load(source, &ReadOptions::default()).unwrap().network;
    if let Network::Graph(graph) = &mut network {
        graph.index_tails().unwrap();
    }
    network
}

/// criterion does not look at answers, so each is proved before it is timed.
fn time_bfs(criterion: &mut Criterion, name: &str, graph: &impl Arcs, count: usize) {
    let (pool, sources) = (thread_pool(0).unwrap(), random_sources(graph, count, 0).unwrap());
    let mut group = group(criterion, format!("bfs/{name}/{count}"));
    for choice in BfsKernel::ALL {
        let (mut kernel, mut found) = (choice.build(), Distances::new());
        kernel.search(graph, &sources, &mut found).unwrap();
        found.verify(graph, &sources).unwrap();
        group.bench_function(choice.name(), |bencher| {
            bencher.iter(|| pool.install(|| kernel.search(graph, &sources, &mut found).unwrap()));
        });
    }
    group.finish();
}

fn bfs(criterion: &mut Criterion) {
    let grid = "grid:1024x1024,obstacles=0.2";
    for (source, count) in [(grid, 1), (grid, 256), ("mesh:512x512", 1), ("kron:16", 1)] {
        match load(source) {
            Network::Grid(grid) => time_bfs(criterion, source, &grid, count),
            Network::Graph(graph) => time_bfs(criterion, source, &graph, count),
        }
    }
}

fn each(criterion: &mut Criterion) {
    let Network::Graph(graph) = &load("kron:14") else { unreachable!() };
    let (pool, sources) = (thread_pool(0).unwrap(), random_sources(graph, 256, 0).unwrap());
    let expected = BfsKernel::Queue.build().search_each(graph, &sources).unwrap();
    let mut group = group(criterion, "each/kron:14/256".to_owned());
    for choice in BfsKernel::ALL {
        let mut kernel = choice.build();
        let mut search = || pool.install(|| kernel.search_each(graph, &sources).unwrap());
        assert_eq!(search(), expected);
        group.bench_function(choice.name(), |bencher| bencher.iter(&mut search));
    }
    group.finish();
}

fn sssp(criterion: &mut Criterion) {
    let (pool, control) = (thread_pool(0).unwrap(), Control::new());
    for source in
        ["mesh:256x256,potential=1000", "random:65536,524288,potential=1000", "mesh:256x256,cycle"]
    {
        let Network::Graph(graph) = &load(source) else { unreachable!() };
        let mut group = group(criterion, format!("sssp/{source}"));
        for choice in BellmanFordKernel::ALL {
            let (mut kernel, mut found) = (choice.build(), Distances::new());
            match kernel.search(graph, &[0], &mut found, &control).unwrap() {
                Outcome::Settled => found.verify(graph, &[0]).unwrap(),
                Outcome::NegativeCycle(cycle) => cycle.verify(graph, &[0]).unwrap(),
            }
            group.bench_function(choice.name(), |bencher| {
                bencher.iter(|| {
                    pool.install(|| kernel.search(graph, &[0], &mut found, &control).unwrap())
                });
            });
        }
        group.finish();
    }
}

criterion_group!(benches, bfs, each, sssp);
criterion_main!(benches);
