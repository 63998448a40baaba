//! The *peers*, which are other projects' engines that a benchmark can time beside ours, and how
//! each is found and run.
//!
//! Each peer is a program of its own. `benches/peers` has the small drivers that all but Golly
//! need for that.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::task::{Work, life_runner};
use crate::common::capabilities::WorkSize;
use crate::engine::graph_problem::GraphProblem;
use crate::engine::life::{Case, LifeEngine};
use crate::engine::life_program::ExternalFormat;
use crate::engine::process::{self, stated, stated_seconds};
use crate::engine::program::External;
use crate::engine::search::{Finding, Search};
use crate::engine::{Answer, Runner, Setup, Shortfall, Status, failing};
use crate::files::Scratch;
use crate::graph::{Arcs, Moves, Network, Scale, Totals, Vertex};
use crate::{Error, MemoryLimit, Options, Result, Rule};

const PYTHON_DRIVER: &str = include_str!("../../benches/peers/graph_peers.py");

const LIFE: [&str; 4] = ["golly-quicklife", "golly-hashlife", "lifelib-tiles", "lifelib-hashlife"];
const GRAPHS: [&str; 6] =
    ["petgraph-bellman-ford", "petgraph-spfa", "petgraph-dijkstra", THREADED, "scipy", "tcod"];
/// The one peer that uses threads.
const THREADED: &str = "graph-delta-stepping";

/// Where to find Golly, lifelib, petgraph, the `graph` crate, scipy and tcod. Clones share what has
/// been found.
///
/// `benches/peers/install` builds them into a folder. Golly, and a Python that has scipy or tcod,
/// are found on the `PATH` too.
#[derive(Clone, Debug)]
pub struct Peers {
    folder: PathBuf,
    /// A Python that has scipy, and one that has tcod, once they have been looked for.
    pythons: Arc<[OnceLock<Option<PathBuf>>; 2]>,
}

/// Looks in `$LIFEBENCH_PEERS`, or else in `~/.cache/lifebench/peers`.
impl Default for Peers {
    fn default() -> Self {
        let usual = || env::home_dir().unwrap_or_default().join(".cache/lifebench/peers");
        let folder = env::var_os("LIFEBENCH_PEERS").map_or_else(usual, PathBuf::from);
        Self { folder, pythons: Arc::default() }
    }
}

impl Peers {
    /// The name of every peer.
    pub fn names() -> impl Iterator<Item = &'static str> {
        LIFE.into_iter().chain(GRAPHS)
    }

    /// The threads that a peer uses if it is offered `most`.
    pub(super) fn threads(name: &str, most: usize) -> usize {
        if name == THREADED { most } else { 1 }
    }

    /// A runner for each peer that does this kind of `work` and that `takes_part` accepts.
    /// `takes_part` is called with the peer's name and a rough estimate of the seconds for one run.
    pub(super) fn runners<'a>(
        &self,
        work: &'a Work,
        size: &WorkSize,
        (threads, memory): (usize, MemoryLimit),
        takes_part: impl Fn(&str, f64) -> bool,
    ) -> Vec<(&'static str, Runner<'a, Answer>)> {
        let mut runners = Vec::new();
        match work {
            Work::Life(case) if case.start.rule.dimensions() == 2 => {
                let setup = Setup { threads: 1, options: Options::default().with_memory(memory) };
                for name in LIFE {
                    let program = self.life_program(name, case, memory).map(LifeEngine::Program);
                    // A peer that declines takes no time, and gets a row with its reason.
                    let seconds = program.as_ref().map_or(0.0, |_| life_seconds(name, case, size));
                    if takes_part(name, seconds) {
                        let runner =
                            program.map_or_else(failing, |it| life_runner(&it, case, setup));
                        runners.push((name, runner));
                    }
                }
            }
            Work::Search(search, problem) => {
                let names = match (search, &problem.loaded.network) {
                    (Search::Sssp, _) => &GRAPHS[..5],
                    (Search::Bfs, Network::Graph(_)) => &GRAPHS[4..5],
                    (Search::Bfs, Network::Grid(_)) => &GRAPHS[4..],
                };
                let folder = OnceLock::new();
                for &name in names
                    .iter()
                    .filter(|it| takes_part(it, graph_seconds(it, *search, problem, size)))
                {
                    let runner =
                        self.graph_command(name, *search, problem, threads).and_then(|words| {
                            let folder = folder.get_or_init(|| export(*search, problem)).clone()?;
                            Ok(graph_runner(words, folder, problem.scale(*search), memory))
                        });
                    runners.push((name, runner.unwrap_or_else(failing)));
                }
            }
            _ => {}
        }
        runners
    }

    fn life_program(
        &self,
        name: &str,
        case: &Case,
        memory: MemoryLimit,
    ) -> Result<External, Shortfall> {
        let (rule, generations) = (&case.start.rule, case.generations());
        let (is_golly, is_hashlife) = (name.starts_with("golly"), name.ends_with("hashlife"));
        let program = self.find(if is_golly { "bgolly" } else { name })?;
        match (is_golly, is_hashlife) {
            (false, _) if *rule != Rule::life() || generations.0.bits() > 62 => {
                return Err(declines(
                    "its driver takes under 2^62 generations of B3/S23 on the plane",
                ));
            }
            (false, true) if case.start.cells.population()? == 0 => {
                return Err(declines("it cannot load an empty pattern"));
            }
            (false, false) if generations.is_odd() => {
                return Err(declines("it takes two generations at a time"));
            }
            (true, true) if !rule.topology().is_unbounded() => {
                return Err(declines("on a bounded grid it goes one generation at a time"));
            }
            _ => {}
        }
        let megabytes = (memory.bytes() >> 20).min(4000);
        let arguments = match (is_golly, is_hashlife) {
            // Without `-i`, Golly takes one leap for each 1 bit in the number of generations.
            (true, true) => {
                format!("-a HashLife -M {megabytes} -q -b -m {{gens}} -o {{output}} {{input}}")
            }
            (true, false) => {
                "-a QuickLife -q -b -m {gens} -i {gens} -o {output} {input}".to_owned()
            }
            (false, _) => format!("{{input}} {{gens}} {{output}} {megabytes}"),
        };
        let words = [program.into()].into_iter().chain(arguments.split(' ').map(OsString::from));
        let format = if is_hashlife { ExternalFormat::Macrocell } else { ExternalFormat::Rle };
        let read_time = if is_golly { golly_timestamps } else { stated_seconds };
        Ok(External::peer(name, words.collect(), read_time).with_format(format))
    }

    /// The command line, without the folder of the graph's arrays, which comes last.
    fn graph_command(
        &self,
        name: &str,
        search: Search,
        problem: &GraphProblem,
        threads: usize,
    ) -> Result<Vec<OsString>, Shortfall> {
        if !["scipy", "tcod"].contains(&name) {
            let program = self.find("rust-peers")?;
            return match problem.sources.len() {
                _ if ["petgraph-dijkstra", THREADED].contains(&name)
                    && has_negative_arc(problem) =>
                {
                    Err(declines("it takes no negative arcs"))
                }
                1 => Ok(vec![program.into(), name.into(), threads.to_string().into()]),
                _ => Err(declines("it searches from one source")),
            };
        }
        let python = self.python_with(name)?;
        let arguments = match &problem.loaded.network {
            _ if name == "scipy" => format!("scipy {}", search.name()),
            Network::Grid(grid) if grid.moves() == Moves::Four => {
                format!("tcod {} 4", grid.width())
            }
            Network::Grid(grid) if grid.moves() == Moves::EightCuttingCorners => {
                format!("tcod {} 8", grid.width())
            }
            _ => return Err(declines("its diagonal steps cut corners")),
        };
        let words = ["-c", PYTHON_DRIVER].into_iter().chain(arguments.split(' '));
        Ok([python.into()].into_iter().chain(words.map(OsString::from)).collect())
    }

    fn find(&self, program: &str) -> Result<PathBuf, Shortfall> {
        let on_path = env::var_os("PATH").filter(|_| program == "bgolly").unwrap_or_default();
        let folders = [self.folder.clone()].into_iter().chain(env::split_paths(&on_path));
        let file = format!("{program}{}", env::consts::EXE_SUFFIX);
        let mut paths = folders.filter(|it| !it.as_os_str().is_empty()).map(|it| it.join(&file));
        paths.find(|path| path.is_file()).ok_or_else(|| missing(program))
    }

    fn python_with(&self, module: &str) -> Result<PathBuf, Shortfall> {
        let has_module = |python: &PathBuf| {
            let mut import = Command::new(python);
            import.args(["-c", &format!("import numpy, {module}")]).stdin(Stdio::null());
            import.output().is_ok_and(|output| output.status.success())
        };
        let pythons = [self.folder.join("python/bin/python"), "python3".into()];
        let found = &self.pythons[usize::from(module == "tcod")];
        found
            .get_or_init(|| pythons.into_iter().find(has_module))
            .clone()
            .ok_or_else(|| missing(module))
    }
}

/// A rough estimate of the seconds that a Life peer needs for one run, like those that our backends
/// declare.
fn life_seconds(name: &str, case: &Case, size: &WorkSize) -> f64 {
    let by_box_or_cells = |per_cell_of_box: f64, per_live_cell: f64| {
        (size.box_updates * per_cell_of_box).min(size.lasting_updates * per_live_cell)
    };
    match name {
        // On a grid with edges, Golly goes a generation at a time.
        "golly-quicklife" if case.start.rule.topology().is_finite() => {
            by_box_or_cells(3.7e-9, 60e-9)
        }
        "golly-quicklife" => by_box_or_cells(0.15e-9, 4.3e-9),
        "golly-hashlife" => size.chaotic_updates * 22e-9,
        "lifelib-tiles" => by_box_or_cells(0.05e-9, 1.9e-9),
        _ => size.chaotic_updates * 1.6e-9,
    }
}

/// A rough estimate of the seconds that a graph peer needs for one run. Only scipy is ever very
/// slow: with a negative arc it uses a Bellman-Ford that always makes as many rounds as there are
/// vertices.
fn graph_seconds(name: &str, search: Search, problem: &GraphProblem, size: &WorkSize) -> f64 {
    let is_quadratic = name == "scipy" && search == Search::Sssp && has_negative_arc(problem);
    if is_quadratic { size.vertices * size.arcs * 2.3e-9 } else { 0.0 }
}

fn has_negative_arc(problem: &GraphProblem) -> bool {
    matches!(&problem.loaded.network, Network::Graph(graph) if graph.negative_arcs() != Some(0))
}

/// Writes the graph and the sources into a new folder, as the arrays that the drivers read.
fn export(search: Search, GraphProblem { loaded, sources }: &GraphProblem) -> Result<Arc<Scratch>> {
    let folder = Scratch::new()?;
    write_array(&folder.path().join("sources.u32"), sources.iter().map(|it| it.to_le_bytes()))?;
    match &loaded.network {
        Network::Grid(grid) => export_arcs(grid, search, folder.path()),
        Network::Graph(graph) => export_arcs(graph, search, folder.path()),
    }?;
    Ok(Arc::new(folder))
}

fn export_arcs(graph: &impl Arcs, search: Search, folder: &Path) -> Result<()> {
    let (vertices, at) = (|| 0..graph.vertex_count() as Vertex, |name| folder.join(name));
    write_array(&at("degrees.u32"), vertices().map(|it| (graph.degree(it) as u32).to_le_bytes()))?;
    write_array(&at("heads.u32"), graph.all_arcs().map(|(_, head, _)| head.to_le_bytes()))?;
    if search == Search::Sssp {
        write_array(&at("weights.i64"), graph.all_arcs().map(|(.., weight)| weight.to_le_bytes()))?;
    }
    let Some(grid) = graph.as_grid() else { return Ok(()) };
    write_array(&at("free.u8"), vertices().map(|cell| [grid.is_free(cell).into()]))
}

fn write_array<const N: usize>(
    path: &Path,
    mut values: impl Iterator<Item = [u8; N]>,
) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    values.try_for_each(|value| file.write_all(&value))?;
    Ok(file.flush()?)
}

/// Runs a driver, which prints its seconds and the totals of its distances.
fn graph_runner<'a>(
    mut words: Vec<OsString>,
    folder: Arc<Scratch>,
    scale: Scale,
    memory: MemoryLimit,
) -> Runner<'a, Answer> {
    words.push(folder.path().into());
    Box::new(move |limits| {
        let run = process::run(&words, folder.path(), None, stated_seconds, memory, limits)?;
        run.and_then(|printed| match finding(&printed) {
            _ if stated(&printed, "exact") == Some("false") => {
                Err(declines("the distances are too large for its floating-point numbers"))
            }
            Some(finding) => Ok(Answer::of_search(finding, scale)),
            None => Err(Shortfall::failed("it printed no totals")),
        })
    })
}

fn finding(printed: &str) -> Option<Finding> {
    if stated(printed, "negative_cycle") == Some("true") {
        return Some(Finding::NegativeCycle);
    }
    Some(Finding::Distances(Totals {
        reached: stated(printed, "reached")?.parse().ok()?,
        max: stated(printed, "max")?.parse().ok()?,
        sum: stated(printed, "sum")?.parse().ok()?,
    }))
}

fn missing(what: &str) -> Shortfall {
    let reason = format!("{what} is not installed; benches/peers/install sets it up");
    Shortfall::Other(Status::Missing, reason)
}

fn declines(reason: &str) -> Shortfall {
    Shortfall::Unsupported(Error::unsupported(reason))
}

/// With `-q -b`, Golly prints its clock and the generation, after loading and after each step.
/// On a bounded grid every generation is a step.
fn golly_timestamps(printed: &str) -> Result<Option<Duration>, Shortfall> {
    let stamp = |line: &str| line.split_once(' ')?.0.parse::<f64>().ok();
    let stamps = Vec::from_iter(printed.lines().filter_map(stamp));
    let time = match stamps[..] {
        [first, .., last] => Duration::try_from_secs_f64(last - first).ok(),
        _ => None,
    };
    time.map(Some).ok_or_else(|| Shortfall::failed("it printed no timestamps"))
}
