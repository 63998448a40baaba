//! Times petgraph on the arrays that `lifebench bench --peers` has put in a folder.
//!
//! `petgraph bellman-ford|spfa FOLDER` prints its seconds, and the totals of the distances.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, iter};

use petgraph::algo::{bellman_ford, spfa};
use petgraph::graph::DiGraph;

fn read<T, const N: usize>(path: &Path, parse: fn([u8; N]) -> T) -> std::io::Result<Vec<T>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(parse).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, routine, folder] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: petgraph bellman-ford|spfa FOLDER".into());
    };
    let numbers = |name| read(&Path::new(folder).join(name), u32::from_le_bytes);
    let (source, degrees, heads) =
        (numbers("sources.u32")?[0], numbers("degrees.u32")?, numbers("heads.u32")?);
    let weights = read(&Path::new(folder).join("weights.i64"), i64::from_le_bytes)?;

    // Its `bellman_ford` takes only floats.
    let mut graph = DiGraph::<(), f64>::with_capacity(degrees.len(), heads.len());
    degrees.iter().for_each(|_| _ = graph.add_node(()));
    let tails =
        (0..).zip(&degrees).flat_map(|(tail, &degree)| iter::repeat_n(tail, degree as usize));
    let arcs = tails.zip(heads).zip(weights);
    graph.extend_with_edges(arcs.map(|((tail, head), weight)| (tail, head, weight as f64)));

    let start = Instant::now();
    let paths = match routine.as_str() {
        "spfa" => spfa(&graph, source.into(), |arc| *arc.weight()),
        _ => bellman_ford(&graph, source.into()),
    };
    println!("seconds={}", start.elapsed().as_secs_f64());

    let Ok(paths) = paths else {
        println!("negative_cycle=true");
        return Ok(());
    };
    let reached = paths.distances.iter().filter(|&&sum| sum < f64::MAX).map(|&sum| sum as i128);
    let (count, max) = (reached.clone().count(), reached.clone().max().unwrap_or(0));
    println!("reached={count} max={max} sum={}", reached.sum::<i128>());
    Ok(())
}
