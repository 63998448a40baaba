//! The other engines that `--peers` times, and how each is found and run.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Status;
use super::runners::{Dropout, GraphProgram, LifeProgram, ReadClock, Runner, stated_seconds};
use super::tasks::{GraphSubject, Search, Subject};
use crate::check::{External, ExternalFormat, Shortfall};
use crate::files::Scratch;
use crate::graph::Moves;
use crate::{Count, Error, MemoryLimit, Rule, Universe};

const PYTHON_DRIVER: &str = include_str!("../../benches/peers/graph_peers.py");

pub(super) const LIFE: [&str; 4] =
    ["golly-quicklife", "golly-hashlife", "lifelib-tiles", "lifelib-hashlife"];
pub(super) const GRAPHS: [&str; 4] = ["petgraph-bellman-ford", "petgraph-spfa", "scipy", "tcod"];

/// Where to find Golly, lifelib, petgraph, scipy and tcod. Clones share what has been found.
///
/// `benches/peers/install` builds them into a folder. Golly, and a Python that has scipy or tcod,
/// are found on the `PATH` too.
#[derive(Clone, Debug)]
pub struct Peers {
    folder: PathBuf,
    /// For scipy and for tcod.
    pythons: Arc<[OnceLock<Option<PathBuf>>; 2]>,
}

/// In `$LIFEBENCH_PEERS`, or else in `~/.cache/lifebench/peers`.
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

    /// The peers that are made for this kind of work.
    pub(super) fn names_for(subject: &Subject<'_>) -> &'static [&'static str] {
        match subject {
            Subject::Pattern(start, _) if start.rule.dimensions() == 2 => &LIFE,
            Subject::Graph(graph) => match (graph.search, graph.grid) {
                (Search::Sssp, _) => &GRAPHS[..3],
                (Search::Bfs, None) => &GRAPHS[2..3],
                (Search::Bfs, Some(_)) => &GRAPHS[2..],
            },
            _ => &[],
        }
    }

    /// `arrays` is the folder of a graph's arrays, which the first peer to need it fills.
    pub(super) fn runner<'a>(
        &self,
        name: &str,
        subject: &Subject<'a>,
        arrays: &mut Option<Rc<Scratch>>,
        memory: MemoryLimit,
    ) -> Result<Box<dyn Runner + 'a>, Dropout> {
        match subject {
            &Subject::Pattern(start, generations) => {
                let (program, clock) = self.for_life(name, start, generations, memory)?;
                let work = (start, generations);
                Ok(Box::new(LifeProgram {
                    program,
                    clock,
                    work,
                    threads: 1,
                    memory,
                    exchange: None,
                }))
            }
            Subject::Graph(graph) => {
                let mut words = self.for_graph(name, graph)?;
                let folder = arrays.take().map_or_else(|| export(graph), Ok)?;
                words.push(folder.path().into());
                *arrays = Some(Rc::clone(&folder));
                Ok(Box::new(GraphProgram { words, folder, scale: graph.scale, memory }))
            }
            Subject::Game => Err(declines("it plays no games")),
        }
    }

    fn for_life(
        &self,
        name: &str,
        Universe { rule, .. }: &Universe,
        generations: &Count,
        memory: MemoryLimit,
    ) -> Result<(External, ReadClock), Dropout> {
        let (is_golly, is_hashlife) = (name.starts_with("golly"), name.ends_with("hashlife"));
        let program = self.find(if is_golly { "bgolly" } else { name })?;
        let is_one_leap = generations.0.count_ones() == 1 && rule.topology().is_unbounded();
        match (is_golly, is_hashlife) {
            (false, _) if *rule != Rule::life() || generations.0.bits() > 62 => {
                return Err(declines(
                    "its driver takes under 2^62 generations of B3/S23 on the plane",
                ));
            }
            (false, false) if generations.is_odd() => {
                return Err(declines("it takes two generations at a time"));
            }
            (true, true) if !is_one_leap => {
                return Err(declines(
                    "it is at its best only on the plane, in one step of a power of two",
                ));
            }
            _ => {}
        }
        let megabytes = (memory.bytes() >> 20).min(4000);
        let arguments = match (is_golly, is_hashlife) {
            (true, true) => format!(
                "-a HashLife -M {megabytes} -q -b -m {{gens}} -i {{gens}} -o {{output}} {{input}}"
            ),
            (true, false) => {
                "-a QuickLife -q -b -m {gens} -i {gens} -o {output} {input}".to_owned()
            }
            (false, _) => format!("{{input}} {{gens}} {{output}} {megabytes}"),
        };
        let words = [program.into()].into_iter().chain(arguments.split(' ').map(OsString::from));
        let format = if is_hashlife { ExternalFormat::Macrocell } else { ExternalFormat::Rle };
        let clock = if is_golly { golly_timestamps } else { stated_seconds };
        Ok((External::new(name, words.collect(), format), clock))
    }

    fn for_graph(&self, name: &str, graph: &GraphSubject<'_>) -> Result<Vec<OsString>, Dropout> {
        if let Some(routine) = name.strip_prefix("petgraph-") {
            let program = self.find("petgraph")?;
            return match graph.sources {
                1 => Ok(vec![program.into(), routine.into()]),
                _ => Err(declines("it searches from one source")),
            };
        }
        let python = self.python_with(name)?;
        let arguments = match graph.grid.map(|grid| (grid.moves(), grid.width())) {
            _ if name == "scipy" => format!("scipy {}", graph.search.name()),
            Some((Moves::Four, width)) => format!("tcod {width} 4"),
            Some((Moves::EightCuttingCorners, width)) => format!("tcod {width} 8"),
            _ => return Err(declines("its diagonal steps cut corners")),
        };
        let words = ["-c", PYTHON_DRIVER].into_iter().chain(arguments.split(' '));
        Ok([python.into()].into_iter().chain(words.map(OsString::from)).collect())
    }

    fn find(&self, program: &str) -> Result<PathBuf, Dropout> {
        let on_path = env::var_os("PATH").filter(|_| program == "bgolly").unwrap_or_default();
        let folders = [self.folder.clone()].into_iter().chain(env::split_paths(&on_path));
        let file = format!("{program}{}", env::consts::EXE_SUFFIX);
        let mut paths = folders.filter(|it| !it.as_os_str().is_empty()).map(|it| it.join(&file));
        paths.find(|path| path.is_file()).ok_or_else(|| missing(program))
    }

    fn python_with(&self, module: &str) -> Result<PathBuf, Dropout> {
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

fn export(graph: &GraphSubject<'_>) -> Result<Rc<Scratch>, Error> {
    let folder = Scratch::new()?;
    (graph.export)(folder.path())?;
    Ok(Rc::new(folder))
}

fn missing(what: &str) -> Dropout {
    let reason = format!("{what} is not installed; benches/peers/install sets it up");
    Dropout { status: Status::Missing, reason }
}

fn declines(reason: &str) -> Dropout {
    Dropout { status: Status::Unsupported, reason: reason.to_owned() }
}

/// With `-q -b`, Golly prints its clock and the generation, once after loading and once at the end.
fn golly_timestamps(printed: &str) -> Result<Option<Duration>, Shortfall> {
    let stamp = |line: &str| line.split_once(' ')?.0.parse::<f64>().ok();
    let stamps = Vec::from_iter(printed.lines().filter_map(stamp));
    let time = match stamps[..] {
        [first, .., last] => Duration::try_from_secs_f64(last - first).ok(),
        _ => None,
    };
    time.map(Some).ok_or_else(|| Shortfall::failed("it printed no timestamps"))
}
