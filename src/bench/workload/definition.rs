//! A workload as a file spells it, and the task that it stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bench::tasks::{Rail, Search, Searching, Stepping, Task, Zombies};
use crate::common::as_text::Text;
use crate::games::rail::{Board, built_in_player};
use crate::games::zombies::{Kind, Pursuit};
use crate::graph::{self, Moves, Network, Scale, WeightColumn};
use crate::{Count, Engine, Error, Format, MemoryLimit, ReadOptions, Result, Rule};

/// Exactly one of the five kinds of work is set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    #[serde(default)]
    pub quick: bool,
    #[serde(default)]
    pub scaling: bool,
    #[serde(default)]
    pub skip: Vec<String>,
    pub expect: Option<BTreeMap<String, Text<String>>>,
    pub life: Option<LifeWork>,
    pub bfs: Option<GraphWork>,
    pub sssp: Option<GraphWork>,
    pub zombies: Option<ZombieWork>,
    pub rail: Option<RailWork>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LifeWork {
    pub pattern: PathBuf,
    #[serde(alias = "gens")]
    pub generations: Text<Count>,
    pub rule: Option<Text<Rule>>,
    pub format: Option<Text<Format>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GraphWork {
    pub graph: PathBuf,
    pub sources: Vec<Text<String>>,
    pub random_sources: Option<u32>,
    pub seed: u64,
    pub moves: Option<u8>,
    pub cut_corners: bool,
    pub undirected: bool,
    pub format: Option<Text<graph::Format>>,
    pub header: Option<bool>,
    pub weight_column: Option<Text<String>>,
    pub named: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZombieWork {
    pub map: PathBuf,
    pub humans: u32,
    pub zombies: u32,
    pub turns: u64,
    #[serde(default)]
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RailWork {
    pub players: [String; 2],
    pub games: u64,
    #[serde(default)]
    pub seed: u64,
}

/// A task, and what was guessed or dropped in reading its input.
pub type Prepared = (Box<dyn Task>, Vec<String>);

impl Definition {
    pub fn search(&self) -> Option<(Search, &GraphWork)> {
        let bfs = self.bfs.as_ref().map(|work| (Search::Bfs, work));
        bfs.or(self.sssp.as_ref().map(|work| (Search::Sssp, work)))
    }

    /// The file or generator that it reads.
    pub fn input(&mut self) -> Option<&mut PathBuf> {
        let graph = self.bfs.as_mut().or(self.sssp.as_mut()).map(|work| &mut work.graph);
        let pattern = self.life.as_mut().map(|work| &mut work.pattern);
        graph.or(pattern).or(self.zombies.as_mut().map(|work| &mut work.map))
    }

    /// `engines` are for Life.
    pub fn load(&self, engines: Vec<Engine>, memory: MemoryLimit) -> Result<Prepared> {
        let (task, warnings) = if let Some(work) = &self.life {
            work.load(engines, memory)
        } else if let Some((search, work)) = self.search() {
            work.load(search, memory)
        } else if let Some(work) = &self.zombies {
            work.load(memory)
        } else {
            self.rail.as_ref().ok_or_else(|| Error::invalid("there is no work"))?.load()
        }?;
        task.validate()?;
        Ok((task, warnings))
    }
}

impl LifeWork {
    fn load(&self, engines: Vec<Engine>, memory: MemoryLimit) -> Result<Prepared> {
        let (rule, format) = (self.rule.clone().map(|it| it.0), self.format.clone().map(|it| it.0));
        let loaded = crate::load(
            &self.pattern,
            &ReadOptions { rule, format, memory, ..ReadOptions::default() },
        )?;
        let (universe, generations) = (loaded.universe, self.generations.0.clone());
        Ok((Box::new(Stepping { universe, generations, engines, memory }), loaded.warnings))
    }
}

impl GraphWork {
    fn load(&self, search: Search, memory: MemoryLimit) -> Result<Prepared> {
        let weight_column = self.weight_column.as_ref().map(|it| it.0.parse::<WeightColumn>());
        let options = graph::ReadOptions {
            format: self.format.as_ref().map(|it| it.0),
            undirected: self.undirected,
            ignore_weights: search == Search::Bfs,
            header: self.header,
            weight_column: weight_column.transpose()?.unwrap_or_default(),
            named_vertices: self.named,
            memory,
        };
        let mut loaded = graph::load(&self.graph, &options)?;
        let named = self.sources.iter().map(|name| loaded.source(&name.0));
        let mut sources =
            named.collect::<Result<Vec<_>>>().map_err(|it| it.in_file(self.graph.display()))?;
        let scale = if search == Search::Sssp { loaded.scale } else { Scale::default() };
        loaded.network.set_moves(Moves::new(self.moves.unwrap_or(4), self.cut_corners)?)?;
        loaded.network.draw_sources(&mut sources, self.random_sources, self.seed, memory)?;
        match search {
            Search::Bfs => loaded.network.index_tails()?,
            Search::Sssp => {
                loaded.network.check_room_for_bellman_ford(memory)?;
                loaded.check_rounding(&sources).map_err(|it| it.in_file(self.graph.display()))?;
            }
        }
        let max_error = loaded.rounding.as_ref().map(graph::Rounding::max_error);
        let task: Box<dyn Task> = match loaded.network {
            Network::Grid(grid) => Box::new(Searching::owning(grid, sources, search, scale)),
            Network::Graph(graph) => {
                Box::new(Searching::owning(graph, sources, search, scale).with_max_error(max_error))
            }
        };
        Ok((task, loaded.warnings))
    }
}

impl ZombieWork {
    fn load(&self, memory: MemoryLimit) -> Result<Prepared> {
        let mut start = Pursuit::load(Path::new(&self.map), memory)?;
        memory.check((u128::from(self.humans) + u128::from(self.zombies)) * 20, "the crowd")?;
        start.set_seed(self.seed);
        start.scatter(Kind::Human, self.humans as usize)?;
        start.scatter(Kind::Zombie, self.zombies as usize)?;
        Ok((Box::new(Zombies { start, turns: self.turns }), Vec::new()))
    }
}

impl RailWork {
    fn load(&self) -> Result<Prepared> {
        let players = [built_in_player(&self.players[0])?, built_in_player(&self.players[1])?];
        let Self { games, seed, .. } = *self;
        Ok((Box::new(Rail { board: Board::usa(), players, games, seed }), Vec::new()))
    }
}
