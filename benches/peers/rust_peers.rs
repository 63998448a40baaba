//! Times petgraph or the `graph` crate on the arrays that `lifebench bench --peers` has put in a
//! folder.
//!
//! `rust-peers ROUTINE THREADS FOLDER` prints its seconds, and the totals of the distances.

use std::error::Error;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{env, fs, iter};

use graph::prelude::{DeltaSteppingConfig, DirectedCsrGraph, GraphBuilder, delta_stepping};
use petgraph::algo::{bellman_ford, dijkstra, spfa};
use petgraph::graph::DiGraph;

type Arc = (u32, u32, i64);
/// The distances, with anything from `f32::MAX` up where there is none. `None` is a negative cycle.
type Found = Option<Vec<f64>>;

fn read<T, const N: usize>(path: &Path, parse: fn([u8; N]) -> T) -> std::io::Result<Vec<T>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(parse).collect())
}

fn timed<T>(search: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let found = search();
    (start.elapsed(), found)
}

fn with_petgraph(routine: &str, vertices: usize, arcs: &[Arc], source: u32) -> (Duration, Found) {
    // Its `bellman_ford` takes only floats.
    let mut graph = DiGraph::<(), f64>::with_capacity(vertices, arcs.len());
    (0..vertices).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(arcs.iter().map(|&(tail, head, weight)| (tail, head, weight as f64)));
    if routine == "petgraph-dijkstra" {
        let (time, found) = timed(|| dijkstra(&graph, source.into(), None, |arc| *arc.weight()));
        return (time, Some(found.into_values().collect()));
    }
    let (time, paths) = timed(|| match routine {
        "petgraph-spfa" => spfa(&graph, source.into(), |arc| *arc.weight()),
        _ => bellman_ford(&graph, source.into()),
    });
    (time, paths.ok().map(|paths| paths.distances))
}

/// The crate leaves the step to its user. So this tries several, and takes the best time.
fn with_delta_stepping(arcs: &[Arc], source: u32) -> (Duration, Found) {
    // The loop makes sure that the graph includes the source.
    let edges = arcs.iter().map(|&(tail, head, weight)| (tail, head, weight as f32));
    let graph: DirectedCsrGraph<u32, (), f32> =
        GraphBuilder::new().edges_with_values(edges.chain([(source, source, 0.0)])).build();
    let mean = arcs.iter().map(|arc| arc.2 as f64).sum::<f64>() / arcs.len() as f64;
    let search = |power: i32| {
        // Its buckets are exact only if the step is a power of two.
        let step = (mean.log2().round() + f64::from(power)).exp2().max(1.0) as f32;
        timed(|| delta_stepping(&graph, DeltaSteppingConfig::new(source as usize, step)))
    };
    let (time, found) = [-6, -4, -2, 0, 2].into_iter().map(search).min_by_key(|it| it.0).unwrap();
    (time, Some(found.iter().map(|distance| distance.load(Relaxed).into()).collect()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, routine, threads, folder] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: rust-peers ROUTINE THREADS FOLDER".into());
    };
    let numbers = |name| read(&Path::new(folder).join(name), u32::from_le_bytes);
    let (source, degrees, heads) =
        (numbers("sources.u32")?[0], numbers("degrees.u32")?, numbers("heads.u32")?);
    let weights = read(&Path::new(folder).join("weights.i64"), i64::from_le_bytes)?;
    let tails =
        (0..).zip(&degrees).flat_map(|(tail, &degree)| iter::repeat_n(tail, degree as usize));
    let arcs = tails.zip(heads).zip(weights).map(|((tail, head), weight)| (tail, head, weight));
    let arcs = Vec::from_iter(arcs);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build()?;
    let ((time, found), exact_bits) = match routine.as_str() {
        "graph-delta-stepping" => (pool.install(|| with_delta_stepping(&arcs, source)), 24),
        _ => (with_petgraph(routine, degrees.len(), &arcs, source), 53),
    };
    println!("seconds={}", time.as_secs_f64());

    let Some(found) = found else {
        println!("negative_cycle=true");
        return Ok(());
    };
    let reached = found.iter().filter(|&&sum| sum < f32::MAX.into()).map(|&sum| sum as i128);
    let (count, max) = (reached.clone().count(), reached.clone().max().unwrap_or(0));
    println!("reached={count} max={max} sum={}", reached.sum::<i128>());
    println!("exact={}", max >> exact_bits == 0);
    Ok(())
}
