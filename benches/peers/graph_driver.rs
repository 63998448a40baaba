//! Holds one graph in memory for `graphs.py`, and searches it whenever that asks.
//!
//! `graph_driver bfs|each|sssp GRAPH SOURCES` draws so many sources and then obeys lines of input:
//!
//! - `KERNEL THREADS` searches in a workspace that it keeps, and proves the first answer. For `each`,
//!   the kernel `singles` is one `parallel` search after another.
//! - `petgraph bellman_ford` and `petgraph spfa` search with petgraph.
//! - `export FOLDER` writes the sources and the graph as raw arrays, for the peers in Python.
//!
//! It answers a search with its seconds, and then the totals or `cycle`.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use lifebench::graph::{self, Arcs, BellmanFordKernel, BfsKernel, Distances, Network, Outcome};
use lifebench::graph::{ReadOptions, Totals, Vertex};
use lifebench::{Control, thread_pool};
use petgraph::algo::{bellman_ford, spfa};
use petgraph::graph::DiGraph;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
/// The seconds of a search, and its answer.
type Entrant<'a> = Box<dyn FnMut() -> Result<(f64, String)> + Send + 'a>;

fn main() -> Result<()> {
    let [_, search, source, count] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: graph_driver bfs|each|sssp GRAPH SOURCES".into());
    };
    let mut options = ReadOptions::default();
    options.ignore_weights = search != "sssp";
    match graph::load(source, &options)?.network {
        Network::Grid(grid) => serve(search, &grid, count.parse()?),
        Network::Graph(mut graph) => {
            graph.index_tails()?;
            serve(search, &graph, count.parse()?)
        }
    }
}

fn serve(search: &str, graph: &impl Arcs, count: usize) -> Result<()> {
    let sources = &graph::random_sources(graph, count, 0)?;
    let mut entrants = HashMap::new();
    for line in io::stdin().lines() {
        let line = line?;
        let (name, detail) = line.split_once(' ').ok_or("expected two words")?;
        if name == "export" {
            export(graph, sources, Path::new(detail))?;
            println!("done");
            continue;
        }
        if !entrants.contains_key(&line) {
            let entrant = match (search, name) {
                (_, "petgraph") => petgraph(detail == "spfa", graph, sources[0]),
                ("sssp", _) => by_weight(name.parse()?, graph, sources),
                ("each", "singles") => singles(graph, sources),
                ("each", _) => each(name.parse()?, graph, sources),
                _ => by_steps(name.parse()?, graph, sources),
            };
            entrants.insert(line.clone(), (thread_pool(detail.parse().unwrap_or(1))?, entrant));
        }
        let (pool, entrant) = entrants.get_mut(&line).ok_or("the entrant is missing")?;
        let (seconds, answer) = pool.install(entrant)?;
        println!("{seconds} {answer}");
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

fn spell(Totals { reached, max, sum, .. }: Totals) -> String {
    format!("{reached} {max} {sum}")
}

fn by_steps<'a>(kernel: BfsKernel, graph: &'a impl Arcs, sources: &'a [Vertex]) -> Entrant<'a> {
    let (mut kernel, mut found, mut is_proved) = (kernel.build(), Distances::new(), false);
    Box::new(move || {
        let (seconds, searched) = timed(|| kernel.search(graph, sources, &mut found));
        searched?;
        if !std::mem::replace(&mut is_proved, true) {
            found.verify(graph, sources)?;
        }
        Ok((seconds, spell(found.totals())))
    })
}

fn each<'a>(kernel: BfsKernel, graph: &'a impl Arcs, sources: &'a [Vertex]) -> Entrant<'a> {
    let mut kernel = kernel.build();
    Box::new(move || {
        let (seconds, totals) = timed(|| kernel.search_each(graph, sources));
        Ok((seconds, spell(totals?.into_iter().sum())))
    })
}

/// Adding up the distances is not timed, though `each` has to do it.
fn singles<'a>(graph: &'a impl Arcs, sources: &'a [Vertex]) -> Entrant<'a> {
    let (mut kernel, mut found) = (BfsKernel::Parallel.build(), Distances::new());
    Box::new(move || {
        let (mut seconds, mut totals) = (0.0, Vec::new());
        for &source in sources {
            let (time, searched) = timed(|| kernel.search(graph, &[source], &mut found));
            searched?;
            seconds += time;
            totals.push(found.totals());
        }
        Ok((seconds, spell(totals.into_iter().sum())))
    })
}

fn by_weight<'a>(
    kernel: BellmanFordKernel,
    graph: &'a impl Arcs,
    sources: &'a [Vertex],
) -> Entrant<'a> {
    let (mut kernel, mut found, control) = (kernel.build(), Distances::new(), Control::new());
    Box::new(move || {
        let (seconds, outcome) = timed(|| kernel.search(graph, sources, &mut found, &control));
        let answer = match outcome? {
            Outcome::Settled => found.verify(graph, sources).map(|()| spell(found.totals())),
            Outcome::NegativeCycle(cycle) => cycle.verify(graph, sources).map(|()| "cycle".into()),
        };
        Ok((seconds, answer?))
    })
}

fn petgraph<'a>(is_spfa: bool, graph: &impl Arcs, source: Vertex) -> Entrant<'a> {
    let tails = 0..graph.vertex_count() as Vertex;
    let arcs = |tail| graph.arcs(tail).map(move |(head, weight)| (tail, head, weight as f64));
    let copy = DiGraph::<(), f64>::from_edges(tails.flat_map(arcs));
    Box::new(move || {
        let (seconds, paths) = timed(|| match is_spfa {
            true => spfa(&copy, source.into(), |arc| *arc.weight()),
            false => bellman_ford(&copy, source.into()),
        });
        let Ok(paths) = paths else { return Ok((seconds, "cycle".into())) };
        let reached = paths.distances.iter().filter(|&&sum| sum < f64::MAX).map(|&sum| sum as i64);
        let (count, max) = (reached.clone().count(), reached.clone().max().unwrap_or(0));
        Ok((seconds, format!("{count} {max} {}", reached.sum::<i64>())))
    })
}

fn export(graph: &impl Arcs, sources: &[Vertex], folder: &Path) -> Result<()> {
    let vertices = 0..graph.vertex_count() as Vertex;
    let write = |name, numbers: &mut dyn Iterator<Item = u32>| {
        fs::write(folder.join(name), Vec::from_iter(numbers.flat_map(u32::to_le_bytes)))
    };
    write("sources", &mut sources.iter().copied())?;
    if let Some(grid) = graph.as_grid() {
        return Ok(write("free", &mut vertices.map(|cell| grid.is_free(cell).into()))?);
    }
    write("degrees", &mut vertices.clone().map(|tail| graph.degree(tail) as u32))?;
    Ok(write("heads", &mut vertices.flat_map(|tail| graph.heads(tail)))?)
}
