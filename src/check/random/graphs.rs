//! Random graphs and maps, on which every kernel's answer is proved.

use std::time::Duration;

use super::Rng;
use crate::check::{Finding, SearchCheck, Searcher, Shortfall};
use crate::graph::{self, Arcs, BellmanFordKernel, BfsKernel, Loaded, Moves, Network, Vertex};
use crate::{Control, Result, Simd};

pub struct GraphCase {
    /// The graph and its sources as flags of `lifebench check`.
    pub flags: String,
    loaded: Loaded,
    sources: Vec<Vertex>,
}

/// Each kernel's name, after the kind of search, and what came of its search.
pub type Runs = Vec<(String, Result<Finding, Shortfall>)>;

impl GraphCase {
    pub fn new(rng: &mut Rng) -> Result<Self> {
        let generator = generator(rng);
        let mut loaded = graph::load(&generator, &graph::ReadOptions::default())?;
        let mut flags = format!("--graph {generator}");
        let candidates = match &mut loaded.network {
            Network::Grid(grid) => {
                let (moves, flag) = rng.pick(&[
                    (Moves::Four, ""),
                    (Moves::Eight, " --moves 8"),
                    (Moves::EightCuttingCorners, " --moves 8 --cut-corners"),
                ]);
                grid.set_moves(moves);
                flags += flag;
                Vec::from_iter((0..grid.vertex_count() as Vertex).filter(|&at| grid.is_free(at)))
            }
            Network::Graph(graph) => {
                graph.index_tails()?;
                Vec::from_iter(0..graph.vertex_count() as Vertex)
            }
        };
        if candidates.is_empty() {
            return Self::new(rng);
        }
        let sources = Vec::from_iter((0..rng.size_up_to(8)).map(|_| rng.pick(&candidates)));
        flags.extend(sources.iter().map(|&at| format!(" --source {}", loaded.names.name(at))));
        Ok(Self { flags, loaded, sources })
    }

    pub fn run(&self, simd: Simd, time_limit: Duration, control: &Control) -> Result<Runs> {
        match &self.loaded.network {
            Network::Grid(grid) => self.search(grid, simd, time_limit, control),
            Network::Graph(graph) => self.search(graph, simd, time_limit, control),
        }
    }

    fn search<G: Arcs>(
        &self,
        graph: &G,
        simd: Simd,
        limit: Duration,
        control: &Control,
    ) -> Result<Runs> {
        let bfs = Vec::from_iter(BfsKernel::ALL.iter().copied().map(Searcher::from));
        let sssp = Vec::from_iter(BellmanFordKernel::ALL.iter().copied().map(Searcher::from));
        let mut runs = Runs::new();
        for (kind, kernels) in [("bfs", bfs), ("sssp", sssp)] {
            let check = SearchCheck::new(graph, &self.sources, kernels);
            let report = check.simd(simd).time_limit(limit).run(control)?;
            runs.extend(report.runs.into_iter().map(|(name, run)| (format!("{kind} {name}"), run)));
        }
        Ok(runs)
    }
}

/// Some are large enough for the kernels to use their threads.
fn generator(rng: &mut Rng) -> String {
    let seed = rng.word() as u32;
    let (width, height) = (rng.size_up_to(150), rng.size_up_to(150));
    let (shape, may_have_cycle) = match rng.within(0..=4) {
        0 | 1 => {
            let (scale, obstacles) = (rng.pick(&[1, 1, 3]), rng.pick(&[0.0, 0.1, 0.3, 0.4, 0.6]));
            let (width, height) = (width * scale, height * scale);
            return format!("grid:{width}x{height},obstacles={obstacles},seed={seed}");
        }
        2 => (format!("mesh:{width}x{height}"), (2..=1000).contains(&(width * height))),
        3 => {
            let vertices = rng.size_up_to(20_000);
            let arcs = rng.size_up_to(8 * vertices);
            (format!("random:{vertices},{arcs}"), (2..=1000).contains(&vertices))
        }
        _ => (format!("kron:{}", rng.within(1..=12)), false),
    };
    let weights = rng.pick(&["0..1", "1..255", "1..1e12"]);
    let potential = rng.pick(&["0", "1000", "1e12"]);
    // The classic kernel takes a round for each vertex to be sure of a cycle.
    let cycle = if may_have_cycle && rng.one_in(2) { ",cycle" } else { "" };
    format!("{shape},weights={weights},potential={potential}{cycle},seed={seed}")
}
