//! One workload as it is written in a file, and loading its input.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bench::task::{Work, census_profiles, rail_profiles, zombie_profiles};
use crate::common::as_text::Text;
use crate::common::text::joined;
use crate::engine::declaration::Size;
use crate::engine::graph_problem::GraphSpec;
use crate::engine::life::Case;
use crate::engine::search::Search;
use crate::ensemble::Census;
use crate::games::rail::{Board, built_in_player};
use crate::games::zombies::{Kind, Pursuit};
use crate::{
    Backend, Count, Error, Format, GridKind, MemoryLimit, ReadOptions, Result, Rule, Symmetry,
};

/// A `[[workload]]` table. Exactly one of `life`, `bfs`, `sssp`, `zombies`, `rail` and `census` is
/// set.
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
    pub life: Option<LifeSpec>,
    pub bfs: Option<GraphSpec>,
    pub sssp: Option<GraphSpec>,
    pub zombies: Option<ZombieSpec>,
    pub rail: Option<RailSpec>,
    pub census: Option<CensusSpec>,
}

/// The table `life` of a workload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct LifeSpec {
    /// In a file it may be left out, and the next four fields then describe a soup.
    pub pattern: Option<PathBuf>,
    pub size: Option<Text<Size>>,
    pub density: Option<f64>,
    pub seed: Option<u64>,
    pub grid: Option<Text<GridKind>>,
    #[serde(alias = "gens")]
    pub generations: Text<Count>,
    /// The number of calls that the generations are split into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    pub rule: Option<Text<Rule>>,
    pub format: Option<Text<Format>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZombieSpec {
    pub map: PathBuf,
    pub humans: u32,
    pub zombies: u32,
    pub turns: u64,
    #[serde(default)]
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RailSpec {
    pub players: [String; 2],
    pub games: u64,
    #[serde(default)]
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CensusSpec {
    pub root: String,
    pub soups: NonZeroU64,
    pub symmetry: Option<Text<Symmetry>>,
}

impl Definition {
    pub fn search(&self) -> Option<(Search, &GraphSpec)> {
        let bfs = self.bfs.as_ref().map(|spec| (Search::Bfs, spec));
        bfs.or(self.sssp.as_ref().map(|spec| (Search::Sssp, spec)))
    }

    /// The files or generators that it reads.
    pub fn inputs(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let search = self.bfs.as_mut().or(self.sssp.as_mut());
        let (graph, costs) = search.map(|spec| (&mut spec.graph, spec.costs.as_mut())).unzip();
        let pattern = self.life.as_mut().and_then(|spec| spec.pattern.as_mut());
        graph
            .or(pattern)
            .or(self.zombies.as_mut().map(|spec| &mut spec.map))
            .into_iter()
            .chain(costs.flatten())
    }

    /// The names of all our engines for this kind of work. Nothing is loaded.
    pub fn engine_names(&self) -> Vec<String> {
        let names = match self.search() {
            Some((search, _)) => search.kernel_names(),
            None if self.life.is_some() => Backend::all().map(Backend::name).collect(),
            None => {
                let profiles = match self {
                    Self { zombies: Some(_), .. } => zombie_profiles(),
                    Self { census: Some(_), .. } => census_profiles(),
                    _ => rail_profiles(),
                };
                return profiles.into_iter().map(|profile| profile.name).collect();
            }
        };
        names.into_iter().map(str::to_owned).collect()
    }

    /// Reads the input. Returns the work, and warnings about what was guessed or dropped.
    pub fn load(&self, memory: MemoryLimit) -> Result<(Work, Vec<String>)> {
        if let Some(spec) = &self.life {
            let ((pattern, rule), calls) = (spec.pattern_and_rule()?, spec.calls()?);
            let format = spec.format.clone().map(|it| it.0);
            let options = ReadOptions { rule, format, memory, ..ReadOptions::default() };
            let loaded = crate::load(&pattern, &options)?;
            let case = Case { start: loaded.universe, calls };
            Ok((Work::Life(case), loaded.warnings))
        } else if let Some((search, spec)) = self.search() {
            let mut problem = spec.load(search == Search::Sssp, memory, |_| ())?;
            problem.prepare(search, spec, memory)?;
            let warnings = problem.loaded.warnings.clone();
            Ok((Work::Search(search, Box::new(problem)), warnings))
        } else if let Some(spec) = &self.zombies {
            Ok((spec.load(memory)?, Vec::new()))
        } else if let Some(CensusSpec { root, soups, symmetry }) = &self.census {
            let symmetry = symmetry.as_ref().map_or_else(Symmetry::default, |it| it.0);
            Ok((
                Work::Census(Census::new(root, 0..=soups.get() - 1).with_symmetry(symmetry)),
                Vec::new(),
            ))
        } else {
            let spec = self.rail.as_ref().ok_or_else(|| Error::invalid("there is no work"))?;
            let players = [built_in_player(&spec.players[0])?, built_in_player(&spec.players[1])?];
            let RailSpec { games, seed, .. } = *spec;
            Ok((Work::Rail { board: Box::new(Board::usa()), players, games, seed }, Vec::new()))
        }
    }
}

impl LifeSpec {
    /// Steps `pattern`, or else a soup that is yet to be described, in one call.
    pub fn new(pattern: Option<PathBuf>, options: &ReadOptions, generations: Count) -> Self {
        let (rule, format) = (options.rule.clone().map(Text), options.format.map(Text));
        let generations = Text(generations);
        Self {
            pattern,
            size: None,
            density: None,
            seed: None,
            grid: None,
            generations,
            calls: None,
            rule,
            format,
        }
    }

    /// What to load, and the rule to load it with.
    pub(super) fn pattern_and_rule(&self) -> Result<(PathBuf, Option<Rule>)> {
        let Self { pattern, size, density, seed, grid, .. } = self;
        let rule = self.rule.clone().map(|rule| rule.0);
        let has_soup = size.is_some() || density.is_some() || seed.is_some() || grid.is_some();
        let [width, height] = match (pattern, size) {
            (Some(pattern), _) if !has_soup => return Ok((pattern.clone(), rule)),
            (None, Some(size)) => size.0.0,
            _ => {
                let cause = "`life` has either a `pattern`, or a soup's `size` with any `density`, \
                             `seed` and `grid`";
                return Err(Error::invalid(cause));
            }
        };
        let mut rule = rule.unwrap_or_default();
        let sides = &[width, height, height][..rule.dimensions()];
        if let Some(Text(kind)) = grid {
            if !rule.topology().is_unbounded() {
                return Err(Error::invalid(format!(
                    "{rule} has a grid already, so it cannot be put on the {kind}"
                )));
            }
            rule = rule.on_grid(*kind, sides)?;
        }
        let (density, seed) = (density.unwrap_or(0.5), seed.unwrap_or(0));
        Ok((
            format!("soup:{},density={density},seed={seed}", joined(sides, "x")).into(),
            Some(rule),
        ))
    }

    /// The generations of each call. They differ by at most one.
    fn calls(&self) -> Result<Vec<Count>> {
        const MOST: u64 = 1_000_000;
        let (Text(Count(total)), calls) = (&self.generations, self.calls.unwrap_or(1));
        if !(1..=MOST).contains(&calls) || (calls > 1 && *total < calls.into()) {
            return Err(Error::invalid(format!(
                "`calls` is {calls}, but must be from 1 to {MOST}, and no more than the generations"
            )));
        }
        Ok((0..calls)
            .map(|call| Count(total * (call + 1) / calls - total * call / calls))
            .collect())
    }
}

impl ZombieSpec {
    fn load(&self, memory: MemoryLimit) -> Result<Work> {
        let mut start = Pursuit::load(Path::new(&self.map), memory)?;
        memory.check((u128::from(self.humans) + u128::from(self.zombies)) * 20, "the crowd")?;
        start.set_seed(self.seed);
        start.scatter(Kind::Human, self.humans as usize)?;
        start.scatter(Kind::Zombie, self.zombies as usize)?;
        Ok(Work::Zombies { start: Box::new(start), turns: self.turns })
    }
}
