//! What `bfs` and `sssp` share: their flags, and the steps around a search.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lifebench::MemoryLimit;
use lifebench::bench::{GraphProblem, GraphSpec};
use lifebench::graph::{Arcs, Distance, Distances, Format, Grid, Loaded, Network, Tree, Vertex};
use lifebench::render::{self, PictureFormat};
use serde_json::json;

use super::input::{self, GRAPH_HELP, Input};
use super::report::{Report, route};
use crate::args::Processor;
use crate::destination::{Destination, print_report};
use crate::exit::Exit;
use crate::job::Job;

/// The memory for one vertex's name, which the report holds both as text and as JSON.
const BYTES_PER_NAME: u128 = 200;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[arg(help = GRAPH_HELP)]
    pub graph: OsString,

    /// Also print the distance of this vertex, and a shortest path to it; repeat the flag for more
    /// targets
    #[arg(long, value_name = "VERTEX", allow_hyphen_values = true)]
    to: Vec<String>,

    /// Prove the answer with a check that shares no code with the kernels
    #[arg(long)]
    pub verify: bool,

    /// Write the distances to a .csv file, - for standard output, or on a grid a .png heat map
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Read the graph in this format instead of detecting it; `lifebench list` names them
    #[arg(long)]
    format: Option<Format>,

    /// The most memory to use, such as 2G [default: three quarters of what the machine allows]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    #[command(flatten)]
    pub processor: Processor,

    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    input: Input,
}

/// What a kernel needs of the graph.
pub struct Needs {
    pub weights: bool,
    /// An index of the arcs into each vertex.
    pub tails: bool,
}

/// A graph that is ready to be searched.
pub struct Search<'a> {
    pub args: &'a Args,
    pub loaded: Loaded,
    pub sources: Vec<Vertex>,
    pub job: &'a Job,
    targets: Vec<Vertex>,
    out: Option<Destination>,
    load_time: Duration,
}

impl Args {
    pub fn memory(&self) -> MemoryLimit {
        self.memory.unwrap_or_default()
    }

    /// The graph and its sources, as the flags describe them.
    pub fn spec(&self) -> Result<GraphSpec> {
        self.input.spec(&self.graph, self.format)
    }

    /// Loads the graph and finds the sources. Every input that can be refused is refused here,
    /// before the search starts.
    pub fn prepare<'a>(&'a self, needs: Needs, job: &'a Job) -> Result<Search<'a>> {
        ensure!(
            self.input.has_sources(),
            "say where to start with --source, --sources or --random-sources"
        );
        let out = self.out.as_deref().map(|path| self.destination(path)).transpose()?;
        let (spec, start) = (self.spec()?, Instant::now());
        let GraphProblem { loaded, sources } = job.waiting("loading", || {
            let mut problem = input::load(&spec, needs.weights, self.memory())?;
            if needs.tails {
                problem.loaded.network.index_tails()?;
            }
            anyhow::Ok(problem)
        })?;
        let load_time = start.elapsed();
        if out.as_ref().is_some_and(is_heat_map) && matches!(loaded.network, Network::Graph(_)) {
            bail!("only a grid has a heat map; write this graph's distances to a .csv file");
        }
        let targets =
            self.to.iter().map(|name| loaded.names.vertex(name)).collect::<Result<_, _>>();
        let targets = targets.map_err(|error| error.in_file(Path::new(&self.graph).display()))?;
        Ok(Search { args: self, loaded, sources, job, targets, out, load_time })
    }

    fn destination(&self, path: &Path) -> Result<Destination> {
        let out = Destination::new("--out", path)?;
        out.refuse_json(self.json)?;
        out.refuse_inputs("the graph", [&self.graph])?;
        out.refuse_inputs("the sources or the costs", self.input.files())?;
        ensure!(
            out.is_plain_stream() || is_heat_map(&out) || out.ends_in(".csv"),
            "{path:?} does not end in .csv, .csv.gz or .png"
        );
        Ok(out)
    }
}

fn is_heat_map(out: &Destination) -> bool {
    PictureFormat::from_path(out.path()) == Some(PictureFormat::Png)
}

impl Search<'_> {
    /// Runs `search`, and returns its result and the time that it took. A partial search is of no
    /// use, so a signal ends the process at once until the search is over.
    pub fn timed<T>(&self, search: impl FnOnce() -> lifebench::Result<T>) -> Result<(T, Duration)> {
        let timed = self.job.waiting("searching", || {
            let start = Instant::now();
            Ok((search()?, start.elapsed()))
        });
        self.job.begin_work();
        timed
    }

    /// A report that names the kernel and gives the size of the graph.
    pub fn report(&self, kernel: &str, graph: &impl Arcs) -> Report {
        let vertices = graph.as_grid().map_or(graph.vertex_count(), Grid::free_count);
        let (mut report, edges) = (Report::default(), graph.arc_count());
        report.add(json!({ "kernel": kernel }), "kernel", kernel.to_owned());
        let size = format!("{vertices} vertices, {edges} arcs");
        report.add(json!({ "vertices": vertices, "edges": edges }), "graph", size);
        report
    }

    /// Adds the totals, the paths and the verdict for `found` to `report`. Then it writes the
    /// distances to `--out`, unless they failed verification.
    pub fn report_distances<D: Distance>(
        &self,
        graph: &impl Arcs,
        found: &Distances<D>,
        report: &mut Report,
    ) {
        let scale = self.loaded.scale_of::<D>();
        report.add_totals(found.totals(), scale);
        let paths = self.job.attempt(self.report_targets(graph, found, report)).unwrap_or_default();
        if self.args.verify {
            report.add_proof(self.job.waiting("verifying", || found.verify(graph, &self.sources)));
        }
        if let Some(out) = self.out.as_ref().filter(|_| !report.is_wrong) {
            self.job.attempt(out.save(|file| match graph.as_grid() {
                Some(grid) if is_heat_map(out) => {
                    render::heat_map_with_routes(grid, found, &paths, file)
                }
                _ => self.loaded.write_csv(found, file),
            }));
        }
    }

    /// Adds the distance of each target and a shortest path to it. Returns the paths.
    fn report_targets<D: Distance>(
        &self,
        graph: &impl Arcs,
        found: &Distances<D>,
        report: &mut Report,
    ) -> Result<Vec<Vec<Vertex>>> {
        if self.targets.is_empty() {
            return Ok(Vec::new());
        }
        let (tree, scale) = (Tree::of(graph, found)?, self.loaded.scale_of::<D>());
        let (mut entries, mut paths, mut steps) = (Vec::new(), Vec::new(), 0);
        for &target in &self.targets {
            let name = self.loaded.names.name(target);
            if self.targets.len() > 1 {
                report.add_line("to", route(std::slice::from_ref(&name)));
            }
            let distance = found.distance(target).map(|distance| scale.format(distance.into()));
            report
                .add_line("distance", distance.clone().unwrap_or_else(|| "unreachable".to_owned()));
            if entries.is_empty() {
                report.add_fields(json!({ "distance": distance }));
            }
            let path = tree.path_to(target);
            steps += path.as_ref().map_or(0, Vec::len) as u128;
            self.memory_left().check(steps * BYTES_PER_NAME, "printing the path")?;
            let names =
                path.as_deref().map(|path| self.names(path, "printing the path")).transpose()?;
            report.add_line("path", names.as_deref().map_or_else(|| "none".to_owned(), route));
            entries.push(json!({ "to": name, "distance": distance, "path": names }));
            paths.extend(path);
        }
        report.add_fields(json!({ "path": entries[0]["path"], "targets": entries }));
        Ok(paths)
    }

    pub fn memory_left(&self) -> MemoryLimit {
        self.loaded.network.memory_left(self.args.memory())
    }

    pub fn names(&self, vertices: &[Vertex], purpose: &str) -> Result<Vec<String>> {
        self.memory_left().check(vertices.len() as u128 * BYTES_PER_NAME, purpose)?;
        Ok(vertices.iter().map(|&vertex| self.loaded.names.name(vertex)).collect())
    }

    /// Prints `report`. Returns `exit`, or `Exit::No` if the answer failed verification.
    pub fn finish(&self, report: Report, time: Duration, exit: Exit) -> Exit {
        let exit = if report.is_wrong { Exit::No } else { exit };
        let text = report.finish(time, self.load_time, self.args.json);
        print_report(self.job, &self.out, self.args.json, text);
        exit
    }
}
