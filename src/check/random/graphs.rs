//! Generated graphs and maps for our own kernels, whose every answer is proved.

use std::time::Duration;

use super::Coverage;
use crate::check::search::SearchCheck;
use crate::common::random::Rng;
use crate::engine::Shortfall;
use crate::engine::search::{Finding, Search};
use crate::graph::{self, Arcs, Loaded, Moves, Network, Vertex};
use crate::{Control, Result, Simd};

pub struct KernelCase {
    pub generator: String,
    pub moves: Moves,
    pub source_names: Vec<String>,
    loaded: Loaded,
    sources: Vec<Vertex>,
}

/// A name such as `sssp tarjan` for each kernel, and what came of its search.
pub type Runs = Vec<(String, Result<Finding, Shortfall>)>;

impl KernelCase {
    pub fn new(rng: &mut Rng) -> Result<Self> {
        let generator = generator(rng);
        let mut loaded = graph::load(&generator, &graph::ReadOptions::default())?;
        let mut moves = Moves::default();
        let candidates = match &mut loaded.network {
            Network::Grid(grid) => {
                moves = rng.pick(&[Moves::Four, Moves::Eight, Moves::EightCuttingCorners]);
                grid.set_moves(moves);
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
        let source_names = sources.iter().map(|&source| loaded.names.name(source)).collect();
        Ok(Self { generator, moves, source_names, loaded, sources })
    }

    pub fn run(
        &self,
        searches: &[Search],
        simd: Simd,
        limit: Duration,
        control: &Control,
    ) -> Result<Runs> {
        match &self.loaded.network {
            Network::Grid(grid) => self.search(grid, searches, simd, limit, control),
            Network::Graph(graph) => self.search(graph, searches, simd, limit, control),
        }
    }

    pub fn coverage(&self) -> Coverage {
        match &self.loaded.network {
            Network::Grid(grid) => Coverage::of_graph_size(grid.vertex_count(), grid.arc_count()),
            Network::Graph(graph) => {
                Coverage::of_graph_size(graph.vertex_count(), graph.arc_count())
            }
        }
    }

    fn search<G: Arcs>(
        &self,
        graph: &G,
        searches: &[Search],
        simd: Simd,
        limit: Duration,
        control: &Control,
    ) -> Result<Runs> {
        let mut runs = Runs::new();
        for search in searches {
            let (kind, check) =
                (search.name(), SearchCheck::new(graph, &self.sources, search.kernels()));
            let report = check.simd(simd).time_limit(limit).run(control)?;
            runs.extend(report.runs.into_iter().map(|(name, run)| (format!("{kind} {name}"), run)));
        }
        Ok(runs)
    }
}

/// A random description of a generated graph, such as `kron:3,seed=7`. Some of the graphs are large
/// enough for the kernels to use threads.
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
    // Only small graphs get a cycle, because the classic kernel may need a round for each vertex to
    // find it.
    let cycle = if may_have_cycle && rng.one_in(2) { ",cycle" } else { "" };
    format!("{shape},weights={weights},potential={potential}{cycle},seed={seed}")
}
